"""Append-only files, which keep every finished line whenever the process dies."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any


def read_lines(path: Path) -> Iterator[Any]:
    """The object on each line. One that is torn by a kill or a full disk is passed over."""
    if path.exists():
        with path.open("rb") as file:
            for line in file:
                with suppress(ValueError):
                    if isinstance(row := json.loads(line), dict):
                        yield row


def append_lines(path: Path, rows: Iterable[Any]) -> None:
    text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        if file.tell():
            file.seek(-1, 2)
            text = text if file.read(1) == b"\n" else "\n" + text  # end a torn line first
        file.write(text.encode())


class Journal:
    """Finished results by key. Without a path, or when not `writable`, new ones stay in memory."""

    def __init__(self, path: Path | None = None, writable: bool = True) -> None:
        self._path = path if writable else None
        rows = read_lines(path) if path else ()
        self.results: dict[str, Any] = {
            str(row["key"]): row["value"] for row in rows if {"key", "value"} <= row.keys()
        }

    def add(self, results: dict[str, Any]) -> None:
        if self._path and results:
            append_lines(self._path, ({"key": k, "value": v} for k, v in results.items()))
        self.results.update(results)
