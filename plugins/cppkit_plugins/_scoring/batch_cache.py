"""Keeps a model's recent outputs, so that each distinct text costs one pass."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from cachetools import LRUCache

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class BatchCache(Generic[K, V]):
    """A batched function whose latest results are kept, up to a total `size`."""

    def __init__(
        self,
        compute: Callable[[list[K]], Iterable[V]],
        size: int,
        size_of: Callable[[V], int] | None = None,
    ) -> None:
        self._compute = compute
        self._kept: LRUCache[K, V] = LRUCache(size, size_of)

    def __call__(self, keys: Sequence[K]) -> list[V]:
        found = {key: self._kept[key] for key in keys if key in self._kept}
        if new := [key for key in dict.fromkeys(keys) if key not in found]:
            computed = dict(zip(new, self._compute(new), strict=True))
            self._kept.update(computed)
            found |= computed
        return [found[key] for key in keys]
