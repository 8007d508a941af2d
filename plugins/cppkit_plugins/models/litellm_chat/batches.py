"""OpenAI's and Gemini's batch APIs: requests go up in a file, and replies come back within a day.

A batch is noted in the cache folder as soon as it is made, so a run that is stopped finds it again.
"""

import json
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from cppkit import ChatRequest, CppkitError, Failure, InputError, Reply, digest, meter, monitor
from cppkit.chat import ReplyCache
from cppkit.files import cache_dir, write_text
from cppkit_plugins.models.litellm_chat import batch_rows
from cppkit_plugins.models.litellm_chat.answers import Answer
from cppkit_plugins.models.litellm_chat.client import AGAIN, Client
from cppkit_plugins.models.litellm_chat.content import delete, files_api, upload
from cppkit_plugins.models.litellm_chat.deadlines import deadline
from cppkit_plugins.models.litellm_chat.estimates import estimate
from cppkit_plugins.models.litellm_chat.faults import PASSING, Fault, as_faults
from cppkit_plugins.models.litellm_chat.library import litellm
from cppkit_plugins.models.litellm_chat.profile import Profile

FILE_BYTES = 100 * 10**6  # half of OpenAI's limit; a file is held in memory
VIDEO_BYTES = 10 * 10**9  # half of what Gemini stores for a project
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 60.0  # seconds between looks at a batch
RESENDS = 2  # at most, of a request that failed, since each can take a day
DOWNLOAD_SECONDS = 3600
_OVER = ("completed", "failed", "expired", "cancelled")


class Sent(BaseModel):
    """A batch, and the requests whose replies have not yet been taken from it."""

    id: str
    file: str
    uploads: dict[str, dict[Path, str]]  # the videos of each request, by its key


class Batches:
    """Sees one list of requests through as many batches as it takes."""

    def __init__(self, client: Client, profile: Profile, fingerprint: str) -> None:
        self._client, self._profile, self._settings = client, profile, profile.settings
        self._key_of = ReplyCache(fingerprint).key
        self._folder = cache_dir() / "batches" / fingerprint
        self._api = files_api(self._settings, client.key)
        self._waiting: dict[str, tuple[int, ChatRequest]] = {}
        self._tries: Counter[str] = Counter()
        self._size = self._settings.batch_size

    def answer(
        self, requests: dict[int, ChatRequest], deliver: Callable[[int, Reply | Failure], None]
    ) -> None:
        self._waiting = {self._key_of(each): (at, each) for at, each in requests.items()}
        label = f"Batches at {self._settings.model}"
        with monitor().progress(label, len(requests)) as advance:

            def finish(key: str, result: Reply | Failure) -> None:
                deliver(self._waiting.pop(key)[0], result)
                advance(1)

            self._finish = finish
            try:
                while self._waiting:
                    batches = self._noted()
                    sent = {key for batch in batches for key in batch.uploads}
                    # What is out is not yet charged, so under a budget nothing is added to it.
                    if not (batches and meter().left < math.inf):
                        unsent = [key for key in self._waiting if key not in sent]
                        batches += self._send(unsent[: max(self._size - len(sent), 0)])
                    for batch in batches:
                        self._collect(batch)
            except Fault as fault:
                if fault.is_lasting:
                    raise self._client.error(fault) from None
                raise CppkitError(
                    f"The batch API of {self._settings.model} failed: {fault.said}.",
                    f"Wait, lower `batch_size` or leave out `batch`, and {AGAIN}",
                ) from None

    def _noted(self) -> list[Sent]:
        """The batches that hold a request which is waiting."""
        found = []
        for file in sorted(self._folder.glob("*.json")):
            with suppress(OSError, ValidationError):  # another run has just collected it
                found.append(Sent.model_validate_json(file.read_bytes()))
        return [batch for batch in found if batch.uploads.keys() & self._waiting.keys()]

    def _note(self, batch: Sent) -> None:
        file = self._folder / f"{digest(batch.id)}.json"
        if batch.uploads:
            write_text(file, batch.model_dump_json())
        else:
            file.unlink(missing_ok=True)

    def _send(self, keys: list[str]) -> list[Sent]:
        batches, rows = [], bytearray()
        uploads: dict[str, dict[Path, str]] = {}  # those that are in no batch yet
        try:
            for key, row, videos in self._rows(keys):
                uploads[key] = videos
                if rows and len(rows) + len(row) > FILE_BYTES:
                    earlier = {each: uploads[each] for each in uploads if each != key}
                    batches.append(self._create(bytes(rows), earlier))
                    rows, uploads = bytearray(), {key: videos}
                rows += row
            return [*batches, self._create(bytes(rows), uploads)] if rows else batches
        except (Fault, CppkitError):
            delete([file for videos in uploads.values() for file in videos.values()], self._api)
            raise

    def _rows(self, keys: list[str]) -> Iterator[tuple[str, bytes, dict[Path, str]]]:
        """As many as the budget and the room for videos allow. Unsendable media fail here."""
        meter().check()
        budget, room = meter().left, VIDEO_BYTES
        for key in keys:
            if budget <= 0 or room <= 0:
                return
            request = self._waiting[key][1]
            content = self._client.content(request, threading.Event())
            try:
                messages = self._call(content.messages)
                row = self._call(batch_rows.row_of, key, request, messages, self._profile)
            except (InputError, Fault) as error:
                delete(content.uploads.values(), self._api)
                if isinstance(error, Fault):
                    raise
                self._finish(key, Failure(kind="media", message=error.message))
                continue
            if budget < math.inf:
                budget -= estimate(self._profile, request).cost or 0
            room -= sum(path.stat().st_size for path in content.uploads)
            yield key, row, content.uploads

    def _create(self, rows: bytes, uploads: dict[str, dict[Path, str]]) -> Sent:
        file = self._call(upload, ("batch.jsonl", rows, "application/jsonl"), "batch", self._api)
        try:
            # Only once: a call that seemed to fail may have made a batch, which is billed.
            with as_faults(self._client.key), deadline(self._settings.timeout):
                made = litellm.create_batch(
                    completion_window="24h",
                    endpoint=batch_rows.ENDPOINT,
                    input_file_id=file,
                    model=self._profile.route,
                    **self._api,
                )
        except Fault:
            delete([file], self._api)
            raise
        self._note(batch := Sent(id=made.id, file=file, uploads=uploads))
        return batch

    def _collect(self, batch: Sent) -> None:
        monitor().notice(
            f"Waiting for batch {batch.id}, of {len(batch.uploads):,} requests to "
            f"{self._settings.model}. It can take a day, and goes on if you stop this command."
        )
        try:
            state = self._await(batch)
            files = [file for file in (state.output_file_id, state.error_file_id) if file]
            rows = {batch_rows.key_of(row): row for file in files for row in self._download(file)}
        except Fault as fault:
            if fault.status != 404 or self._tries[batch.id]:
                raise
            # Providers keep results for some weeks.
            self._tries[batch.id] += 1
            state, files, rows = None, [], {}
        ours = [key for key in batch.uploads if key in self._waiting]
        served = [key for key in ours if key in rows and not batch_rows.has_expired(rows[key])]
        faults = [found for key in served if (found := self._take(key, rows[key], batch))]
        for key in ours:
            if (videos := batch.uploads.pop(key, None)) and key in self._waiting:
                self._client.hold(self._waiting[key][1], videos)
        self._note(batch)
        if not batch.uploads:
            delete([batch.file, *files], self._api)
        if lasting := next((fault for fault in faults if fault.is_lasting), None):
            raise lasting
        if state and (state.status == "cancelled" or not served):
            self._check_end(state, ours)

    def _check_end(self, state: Any, keys: list[str]) -> None:
        """A batch that served nothing is sent again if it ran out of time, but not for ever."""
        errors = (state.errors and state.errors.data) or []
        # OpenAI tells how many tokens an account may queue only by failing a larger batch.
        if len(keys) > 1 and any(error.code == "token_limit_exceeded" for error in errors):
            self._size = min(self._size, len(keys) // 2)
            return
        self._tries.update(keys)
        is_spent = any(self._tries[key] > min(self._settings.retries, RESENDS) for key in keys)
        if state.status in ("failed", "cancelled") or is_spent:
            said = self._client.key.hide((errors and errors[0].message) or "no reason is given")
            raise CppkitError(
                f"The batch {state.id} ended as {state.status}: {said.rstrip('.')}.",
                f"If it was too large, lower `batch_size`. Then {AGAIN}",
            )

    def _take(self, key: str, row: dict[str, Any], batch: Sent) -> Fault | None:
        """Finish a request, unless its fault may pass or is not its own."""
        request = self._waiting[key][1]
        if request.response_schema:
            request = request.model_copy(update={"stop": None})
        result: Reply | Failure
        try:
            with as_faults(self._client.key):
                response = batch_rows.response_in(row)
        except Fault as fault:
            self._tries[key] += 1
            may_pass = fault.cause in PASSING
            if fault.cause == "parameter":
                self._profile.refused.add(fault.parameter)
                may_pass = True
            if fault.is_lasting or (
                may_pass and self._tries[key] <= min(self._settings.retries, RESENDS)
            ):
                return fault
            result = self._client.give_up(request, fault, threading.Event())
        else:
            answer = Answer(request, self._profile, self._client.key, batch=True)
            answer.add(response, streamed=False)
            meter().charge(self._settings.model, answer.usage())
            self._client.breaker.succeeded()
            result = answer.reply()
        self._finish(key, result)
        self._client.release(request, batch.uploads.pop(key), result)
        return None

    def _await(self, batch: Sent) -> Any:
        def look() -> Any:
            with deadline(self._settings.timeout):
                return litellm.retrieve_batch(batch.id, model=self._profile.name, **self._api)

        pause = FIRST_PAUSE
        while (state := self._call(look)).status not in _OVER:
            time.sleep(pause)
            pause = min(1.5 * pause, LONGEST_PAUSE)
        return state

    def _download(self, file: str) -> list[dict[str, Any]]:
        def rows() -> list[dict[str, Any]]:
            with deadline(DOWNLOAD_SECONDS):
                lines = litellm.file_content(file_id=file, **self._api).content.splitlines()
            return [json.loads(line) for line in lines if line.strip()]

        return list(self._call(rows))

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        def once() -> Any:
            with as_faults(self._client.key):
                return function(*arguments)

        return self._client.retrying(threading.Event())(once)
