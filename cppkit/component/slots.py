"""Slots: fields typed with a protocol, which take a component or a spec of one."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from pydantic_core import CoreSchema, core_schema

if TYPE_CHECKING:
    from abc import ABCMeta as ProtocolType
else:
    ProtocolType = type(Protocol)


@dataclass(frozen=True)
class Scope:
    """What a spec is read against."""

    build: Callable[[type, Any], Any] | None = None  # turns a protocol and a spec into a component
    base: Path = Path()  # where relative paths start
    seed: int | None = None  # the pipeline's, for planners that set none
    judge: object | None = None  # the nearest judge named around this point


scope: ContextVar[Scope] = ContextVar("scope", default=Scope())  # noqa: B039 (it is frozen)


@contextmanager
def scoped(**changes: Any) -> Iterator[None]:
    token = scope.set(replace(scope.get(), **changes))
    try:
        yield
    finally:
        scope.reset(token)


@dataclass(frozen=True)
class Default:
    spec: Mapping[str, Any] = field(default_factory=dict)
    inherits: bool = False


def use(name: str, **options: Any) -> Any:
    """A slot's default, by name, so that plugins need not import each other."""
    return Default({"use": name, **options})


def inherited_judge() -> Any:
    """A judge slot's default: the judge of the enclosing component or pipeline, else `local`."""
    return Default({"use": "local"}, inherits=True)


class Slot(ProtocolType):
    """The protocols' metaclass. Hooks defined here are no part of what a component must have."""

    if TYPE_CHECKING:  # at run time, Python 3.11 would count it among each protocol's members
        # For components that are made in Python. The registry, a layer above, sets these.
        build_installed: Callable[[type, Any], Any]
        discover_once: Callable[[], object]

    def fill(cls, value: Any) -> Any:
        current = scope.get()
        if isinstance(value, Default):
            if value.inherits and current.judge is not None:
                return current.judge
            value = value.spec
        if not isinstance(value, str | Mapping) and isinstance(value, cls):
            return value
        return (current.build or Slot.build_installed)(cls, value)

    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(cls.fill)

    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        return {"x-slot": cls.__name__}
