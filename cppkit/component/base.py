"""The base class of every plugin's components."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel

from cppkit.component.fingerprint import fingerprint, result_fields
from cppkit.component.options import Options

# For each component of a `close` under way, whether it dropped anything.
_closed: ContextVar[list[bool]] = ContextVar("closed")


class Component(Options):
    """A frozen model whose fields are its options.

    Constructing one does no I/O. Load weights in a `functools.cached_property`; `close` frees them.
    """

    version: ClassVar[int] = 1  # raise it when the same options start to give other results

    @property
    def fingerprint(self) -> str:
        """Covers its registered name, its version, its options and the content of its files."""
        return fingerprint(self)

    @property
    def shipped_files(self) -> Sequence[Path]:
        """Files of its package that its results rest on, and that no option names."""
        return ()

    @property
    def batch_hint(self) -> int:
        """How many items to hand over at once. Results are journaled after each batch."""
        return max((inner.batch_hint for inner in children(self)), default=1)

    def close(self) -> None:
        """Drop all that was loaded, here and in the slots. It loads again when needed."""
        close_within(self)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        # pydantic copies cached properties too, which would keep the old options' weights.
        copy = super().model_copy(update=update, deep=deep)
        _forget(copy)
        return copy


def close_within(value: Any) -> None:
    """Close what `value` holds. Garbage is collected once at the end, since that takes a second."""
    outermost = _closed.get(None) is None
    dropped = _closed.get([])
    token = _closed.set(dropped)
    try:
        dropped.append(isinstance(value, Component) and _forget(value))
        for inner in children(value):
            inner.close()
    finally:
        _closed.reset(token)
    if outermost and any(dropped):
        gc.collect()


def children(value: Any) -> Iterator[Component]:
    """The components in the slots of a component or a group of options."""
    if isinstance(value, BaseModel):
        value = [getattr(value, name) for name in type(value).model_fields]
    elif isinstance(value, Mapping):
        value = list(value.values())
    for item in value if isinstance(value, list | tuple) else []:
        if isinstance(item, Component):
            yield item
        else:
            yield from children(item)


def descendants(value: Any) -> Iterator[Component]:
    for inner in children(value):
        yield inner
        yield from descendants(inner)


def substitute(value: Any, kind: type, stand_in: Callable[[Any], Any]) -> Any:
    """A copy of `value` with `stand_in(c)` in the place of each outermost component of a kind."""
    if isinstance(value, Component) and isinstance(value, kind):
        return stand_in(value)
    if isinstance(value, Options):
        if not any(isinstance(inner, kind) for inner in descendants(value)):
            return value
        fields = {name: getattr(value, name) for name in type(value).model_fields}
        return value.model_copy(update=substitute(fields, kind, stand_in))
    if isinstance(value, Mapping):
        return {key: substitute(item, kind, stand_in) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(substitute(item, kind, stand_in) for item in value)
    return value


def forwarding(stand_in: type[Any], original: object, kept_as: str) -> type[Any]:
    """A subclass of `stand_in` that also has the public members of the object in `kept_as`.

    `__getattr__` would lose its abilities, since runtime protocols ignore that from Python 3.12.
    """
    names = set(dir(original)) - {*dir(stand_in), *stand_in.__annotations__}
    members = {n: property(attrgetter(f"{kept_as}.{n}")) for n in names if not n.startswith("_")}
    return type(stand_in.__name__, (stand_in,), {"__module__": stand_in.__module__, **members})


def with_runtime_of(stored: Any, configured: Any) -> Any:
    """`stored`, with the options that cannot change a result taken from `configured`."""
    if not isinstance(stored, Options) or type(stored) is not type(configured):
        return stored
    affecting = result_fields(stored)
    update = {name: value for name, value in configured if name in type(stored).model_fields}
    update |= {name: with_runtime_of(value, update[name]) for name, value in affecting.items()}
    return stored.model_copy(update=update)


def trait(component: object, name: str, default: Any = None) -> Any:
    """An optional attribute such as `scale`. An option that happens to have its name is not it."""
    is_option = name in getattr(type(component), "model_fields", ())
    return default if is_option else getattr(component, name, default)


def _forget(component: Component) -> bool:
    cached = component.__dict__.keys() - type(component).model_fields.keys()
    for name in cached:
        del component.__dict__[name]
    return bool(cached)
