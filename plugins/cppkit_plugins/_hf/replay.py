"""A decoding step as a CUDA graph. Launching a step's kernels takes longer than running them."""

import os
from collections.abc import Callable
from typing import Any

import torch

from cppkit_plugins._hf.shared_cache import SharedCache

STEPS = 64  # that one recording has room for

# From embeddings, positions and a boolean mask to logits.
Forward = Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]


def can_replay(model: Any) -> bool:
    """Plain weights on one GPU, and no code that looks at a tensor's values."""
    # Opt-in until its test has passed on a GPU: a wrong replay would give wrong plans silently.
    if os.environ.get("CPPKIT_CUDA_GRAPHS") != "1":
        return False
    if model.device.type != "cuda" or model.training or torch.is_autocast_enabled("cuda"):
        return False
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    return (
        rope.get("rope_type") not in ("dynamic", "longrope")
        and not (torch.distributed.is_available() and torch.distributed.is_initialized())
        and all(
            type(weight) is torch.nn.Parameter and weight.device == model.device
            for weight in model.parameters()
        )
    )


class Replay:
    """A graph's shapes are fixed, so rows that have finished go on writing to one spare slot."""

    def __init__(self, forward: Forward, cache: SharedCache, like: torch.Tensor) -> None:
        rows, device = len(like), like.device
        self._cache = cache
        self._spare = (cache.used + STEPS * rows) | 15  # kernels want a width of whole sixteens
        self._inputs = torch.zeros_like(like)
        self._positions = torch.zeros(rows, dtype=torch.long, device=device)
        self._slots = torch.full_like(self._positions, self._spare)
        self._mask = torch.zeros(rows, self._spare + 1, dtype=torch.bool, device=device)
        self._mask[:, 0] = True  # a row that sees nothing may come out as NaN
        cache.fix(self._slots, self._spare + 1)
        self._graph = torch.cuda.CUDAGraph()
        stream = torch.cuda.Stream(device)
        stream.wait_stream(torch.cuda.current_stream(device))
        with torch.cuda.stream(stream):
            forward(self._inputs, self._positions, self._mask)  # libraries set themselves up
            # Another thread may be running the vision tower meanwhile.
            self._graph.capture_begin(capture_error_mode="thread_local")
            try:
                self._logits = forward(self._inputs, self._positions, self._mask)
            finally:
                self._graph.capture_end()
        torch.cuda.current_stream(device).wait_stream(stream)

    def has_room(self, rows: int) -> bool:
        return rows <= len(self._inputs) and self._cache.used + rows <= self._spare

    def step(
        self, inputs: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        rows, width = mask.shape
        self._inputs[:rows] = inputs
        self._positions[:rows] = positions
        self._mask[:rows, :width] = mask
        self._slots[:rows] = torch.arange(width - rows, width, device=mask.device)
        self._slots[rows:] = self._spare
        self._cache.used = width
        self._graph.replay()
        return self._logits[:rows]
