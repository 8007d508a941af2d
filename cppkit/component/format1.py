"""How format 1 made its keys, so that what it stored is still found.

It counted a class's module and every field. format1.json has those of each class that it shipped,
and the digests of shipped files that it did not count. Never edit it, except to rename a class.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cppkit.contents import content


def later_fields(kind: type[BaseModel]) -> set[str]:
    """The fields that cppkit has since added to this class, or to the one that it extends."""
    ours, entry = _entry(kind)
    return ours.model_fields.keys() - set(entry["fields"].split()) if entry else set()


def fingerprint(component: Any, options: dict[str, Any], digest: Any) -> str:
    kind = type(component)
    ours, entry = _entry(kind)
    module = entry["module"] if entry and ours is kind else kind.__module__
    # What format 1 stored does not hold for a shipped file that has been edited since.
    edited = sorted({*map(content, component.shipped_files)} - {*entry.get("files", [])})
    found = digest(f"{module}.{kind.__qualname__}", component.version, options, *edited)
    return str(digest(found, *entry["files"]) if entry.get("wrapped") else found)


def _entry(kind: type[BaseModel]) -> tuple[type[BaseModel], dict[str, Any]]:
    for base in kind.__mro__:
        if base.__module__.split(".")[0] in ("cppkit", "cppkit_plugins"):
            return base, _table().get(base.__name__, {})
    return kind, {}


@cache
def _table() -> Any:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())
