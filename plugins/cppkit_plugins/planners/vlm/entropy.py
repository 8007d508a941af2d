"""Cross-entropy that needs no more memory than its logits.

torch's own makes three more tensors of their size, and five where the logits have 16 bits.
"""

from typing import Any

import torch


def token_losses(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Each row's loss, in float32. The backward pass overwrites `logits` with their gradient."""
    losses: torch.Tensor = _InPlace.apply(logits, targets)  # type: ignore[no-untyped-call]
    return losses


class _InPlace(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(logits, targets)
        parts = zip(logits.split(_rows(logits)), targets.split(_rows(logits)), strict=True)
        return -torch.cat(
            [part.float().log_softmax(1).gather(1, own[:, None])[:, 0] for part, own in parts]
        )

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        logits, targets = context.saved_tensors
        logits = logits.detach()
        columns = logits, targets[:, None], gradients[0][:, None]
        for part, own, weights in zip(
            *(each.split(_rows(logits)) for each in columns), strict=True
        ):
            chances = part.float().softmax(1)
            chances.scatter_add_(1, own, torch.full_like(weights, -1))
            torch.mul(chances, weights, out=part)
        return logits, None


def _rows(logits: torch.Tensor) -> int:
    """Taken at a time: what fits a CPU's cache, or keeps a GPU busy."""
    return max(1, (2**19 if logits.is_cpu else 2**25) // logits.shape[1])
