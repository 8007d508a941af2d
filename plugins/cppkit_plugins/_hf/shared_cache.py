"""A key-value cache in which many sequences lie in one row, and share their common prefixes."""

from typing import Any

import torch
from transformers import DynamicCache


class SharedCache(DynamicCache):  # type: ignore[misc]
    """Each token has a slot, given out in order of arrival. A sequence is a list of slots.

    To the model it looks empty, so positions and masks are the caller's to give.
    """

    def __init__(self, capacity: int) -> None:
        super().__init__()
        self.used = 0
        self._capacity = capacity
        self._buffers: dict[int, list[torch.Tensor]] = {}  # keys and values, by layer
        self._new: slice | torch.Tensor = slice(0, 0)
        self.visible: slice | torch.Tensor = slice(0, 0)

    def expect(self, count: int, visible: slice | torch.Tensor) -> None:
        """The next forward pass fills `count` slots, and attends over the `visible` ones."""
        self._new, self.visible = slice(self.used, self.used + count), visible
        if self.used + count > self._capacity:
            self._grow((self.used + count) * 5 // 4)
        self.used += count

    def fix(self, slots: torch.Tensor, width: int) -> None:
        """For a CUDA graph: each pass fills whichever `slots` then holds, and attends over all."""
        self._new, self.visible = slots, slice(0, width)
        if width > self._capacity:
            self._grow(width)
        for buffers in self._buffers.values():
            for buffer in buffers:
                buffer[:, :, self.used : width] = 0  # no mask hides a NaN

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, layer: int, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if layer not in self._buffers:
            self._buffers[layer] = [self._empty(keys), self._empty(values)]
        buffers = self._buffers[layer]
        for buffer, states in zip(buffers, (keys, values), strict=True):
            if isinstance(self._new, slice):
                buffer[:, :, self._new] = states
            else:
                buffer.index_copy_(2, self._new, states)
        return buffers[0][:, :, self.visible], buffers[1][:, :, self.visible]

    def buffers(self, layers: int, heads: int, width: int) -> list[torch.Tensor]:
        """Each layer's keys and values, whole, for an engine that fills the slots itself."""
        for layer in range(len(self._buffers), layers):
            self._buffers[layer] = [torch.empty(1, heads, self._capacity, width) for _ in range(2)]
        return [buffer for pair in self._buffers.values() for buffer in pair]

    def extract(self, slots: list[int], capacity: int = 0) -> "SharedCache":
        """A cache that begins with these slots. This one is spent: it may be the result."""
        capacity = max(capacity, len(slots))
        # A lone reply's slots lie in order already, and a copy would double their memory.
        if slots == list(range(len(slots))) and self._capacity < 2 * capacity:
            self.used = len(slots)
            if capacity > self._capacity:
                self._grow(capacity)
            return self
        copy = SharedCache(capacity)
        copy.expect(len(slots), slice(0, 0))
        for layer in list(self._buffers):
            keys, values = self._buffers.pop(layer)
            copy.update(keys[:, :, slots], values[:, :, slots], layer)
        return copy

    def _grow(self, capacity: int) -> None:
        self._capacity = capacity
        for buffers in self._buffers.values():
            for index, old in enumerate(buffers):
                buffers[index] = self._empty(old)
                buffers[index][:, :, : self.used] = old[:, :, : self.used]

    def _empty(self, like: torch.Tensor) -> torch.Tensor:
        return like.new_empty(1, like.shape[1], self._capacity, like.shape[3])
