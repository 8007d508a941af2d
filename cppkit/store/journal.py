"""Append-only files, which keep every finished line whenever the process dies."""

from pathlib import Path
from typing import Any

from cppkit.files import append_lines, read_lines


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
