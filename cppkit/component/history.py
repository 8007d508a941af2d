"""Each option's default as it first was, which is how a changed default is told from a new option.

The cache folder has those that this machine has seen, and a run folder carries its own along.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any

from cppkit.files import append_lines, cache_dir, read_lines

_folder: ContextVar[tuple[dict[str, Any], dict[str, str]]] = ContextVar("history")


@contextmanager
def remembering(defaults: dict[str, Any], aliases: dict[str, str]) -> Iterator[None]:
    """Use and add to what a run folder has seen."""
    token = _folder.set((defaults, aliases))
    try:
        yield
    finally:
        _folder.reset(token)


def first_default(option: str, default: Any) -> Any:
    own = _folder.get(({}, {}))[0]
    if option not in own:
        seen = _seen(file := cache_dir() / "defaults.jsonl")
        if option not in seen:
            seen[option] = default
            with suppress(OSError):  # a run needs no cache
                append_lines(file, [{option: default}])
        own[option] = seen[option]
    return own[option]


def first_alias(key: str, former: str) -> str:
    """A key's form in format 1, which a plugin that has moved since can no longer give."""
    return _folder.get(({}, {}))[1].setdefault(key, former)


@lru_cache(maxsize=8)
def _seen(file: Path) -> dict[str, Any]:
    with suppress(OSError):
        rows = reversed(list(read_lines(file)))
        return {option: default for row in rows for option, default in row.items()}
    return {}
