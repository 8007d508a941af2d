"""Chat replies, kept across runs so that nothing is paid for twice."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from cppkit.component.fingerprint import digest, fingerprint_keys
from cppkit.errors import CppkitError
from cppkit.files import cache_dir
from cppkit.records.chat import ChatRequest, Reply

FORMAT = 1
_SET_UP = f"""PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, model TEXT, text TEXT);
PRAGMA user_version = {FORMAT};"""


class FollowUp(ChatRequest):
    """Another try at a request. Its reply is kept as the reply to the first."""

    first: ChatRequest


class ReplyCache:
    """The replies of the chat model with this fingerprint. Threads and processes may share it."""

    def __init__(self, fingerprint: str) -> None:
        self._fingerprints = fingerprint_keys(fingerprint)
        self._path = cache_dir() / "replies.sqlite"
        self._lock = threading.Lock()
        with self._guarded():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                self._path, timeout=60, isolation_level=None, check_same_thread=False
            )
            weakref.finalize(self, self._database.close).atexit = False  # threads may outlive us
            if self._database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise CppkitError(
                    f"The reply cache {self._path} was written by a newer cppkit.",
                    "Upgrade cppkit, or point CPPKIT_CACHE at another folder.",
                )
            # SQLite does not wait for another process that is switching the journal mode.
            with FileLock(self._path.with_suffix(".lock")):
                self._database.executescript(_SET_UP)

    def get(self, request: ChatRequest) -> Reply | None:
        for age, key in enumerate(self._keys(request)):
            with self._guarded():
                query = "SELECT model, text FROM replies WHERE key = ?"
                row = self._database.execute(query, [key]).fetchone()
            if row and (request.accept is None or request.accept(row[1])):
                reply = Reply(model=row[0], text=row[1])
                if age:
                    self.put(request, reply)  # the old key lasts only until its plugin changes
                return reply
        return None

    def put(self, request: ChatRequest, reply: Reply) -> None:
        """Keep a reply, unless the request does not accept it."""
        if request.accept is None or request.accept(reply.text):
            row = [next(self._keys(request)), reply.model, reply.text]
            with self._guarded():
                self._database.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", row)

    def _keys(self, request: ChatRequest) -> Iterator[str]:
        """The key to store under, and then those of format 1."""
        first = request.first if isinstance(request, FollowUp) else request
        # A reply that a hook ended early is no answer to a request for the whole of it.
        stopped = ["stopped"] if first.stop else []
        yield from (digest(each, first, *stopped) for each in self._fingerprints)
        if stopped:  # where format 1's local models kept these
            yield from (digest(f"{e} stopped", first, *stopped) for e in self._fingerprints[1:])

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            raise CppkitError(
                f"The reply cache {self._path} cannot be used: {error}.",
                "Free some disk space, or point CPPKIT_CACHE at another folder.",
            ) from None
