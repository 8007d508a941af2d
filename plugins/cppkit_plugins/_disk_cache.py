"""Small results that are slow to compute, such as vectors, kept across runs in one SQLite file."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from cppkit.files import cache_dir


class DiskCache:
    """Bytes by key. Everything in it can be computed again, so a fault only costs time."""

    def __init__(self, *name: str) -> None:
        self._path = cache_dir().joinpath(*name).with_suffix(".sqlite")

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        """Those of the keys that it has."""
        found: dict[str, bytes] = {}
        with self._tolerant(), self._opened() as database:
            for key in keys:
                found.update(database.execute("SELECT * FROM kept WHERE key = ?", [key]))
        return found

    def put(self, values: Mapping[str, bytes]) -> None:
        with self._tolerant(), self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", values.items())

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, value BLOB)")
            database.execute("BEGIN")
            yield database

    @contextmanager
    def _tolerant(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if type(error) is sqlite3.DatabaseError:  # damaged, and not just locked or full
                with suppress(OSError):
                    self._path.unlink()
            logging.getLogger("cppkit").info("The cache %s is not used: %s.", self._path, error)
