"""Runs a language model on one packed row of embeddings, for decoding and for training.

Qwen3-VL adds features of its tower's earlier layers to its own first layers. Those ride beside a
picture's embeddings as further columns, which are zero for text.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch.nn.functional import pad, rms_norm


def with_pictures(text: torch.Tensor, places: torch.Tensor, pictures: torch.Tensor) -> torch.Tensor:
    """The text's embeddings, with the pictures' in these places."""
    return _widened(text, pictures.shape[1]).index_copy(0, places, pictures.to(text))


def joined(parts: Sequence[torch.Tensor]) -> torch.Tensor:
    width = max(part.shape[1] for part in parts)
    return torch.cat([_widened(part, width) for part in parts])


def row_logits(
    model: Any,
    inputs: torch.Tensor,
    positions: torch.Tensor,
    keep: torch.Tensor | int,
    **options: Any,
) -> torch.Tensor:
    """The logits at the places to `keep`, or at all for 0. Tokens are the positions' last axis."""
    inputs, *deeper = inputs.split(model.config.get_text_config().hidden_size, 1)
    options |= {"inputs_embeds": inputs[None], "position_ids": positions.unsqueeze(-2)}
    if deeper:
        everywhere = torch.ones(1, len(inputs), dtype=torch.bool, device=inputs.device)
        options |= {"visual_pos_masks": everywhere, "deepstack_visual_embeds": deeper}
        logits = model.lm_head(model.get_decoder()(**options).last_hidden_state[:, keep])
    else:
        logits = model(**options, logits_to_keep=keep).logits
    row: torch.Tensor = logits.squeeze(0)  # indexing would make a copy of their gradient
    return row


def fuse_norms(model: Any) -> list[Any]:
    """Give a Llama-like model torch's own RMSNorm: one kernel on a GPU, where its own is eight."""
    norms = [
        module
        for module in model.get_decoder().modules()
        if type(module).__name__.endswith("RMSNorm")
        and hasattr(module, "variance_epsilon")
        and "forward" not in vars(module)
    ]
    for norm in norms:
        norm.forward = partial(_normed, norm)
    return norms


@contextmanager
def fused_norms(model: Any) -> Iterator[None]:
    norms = fuse_norms(model)
    try:
        yield
    finally:
        for norm in norms:
            del norm.forward


def _normed(norm: Any, inputs: torch.Tensor) -> torch.Tensor:
    weight = norm.weight.to(inputs.dtype)
    # Under a GPU's autocast the result has 32 bits, and each layer that reads it would cast it.
    return rms_norm(inputs, weight.shape, weight, norm.variance_epsilon).to(inputs.dtype)


def _widened(embeddings: torch.Tensor, width: int) -> torch.Tensor:
    missing = width - embeddings.shape[1]
    return pad(embeddings, (0, missing)) if missing else embeddings
