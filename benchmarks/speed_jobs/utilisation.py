"""How much of a device's arithmetic a training uses."""

import time
from typing import Any

import torch


def peak_flops(model: Any) -> float:
    """The best rate of a large matrix product, on the model's device and in its type."""
    side = 8192 if model.device.type == "cuda" else 2048
    matrix = torch.randn(side, side, device=model.device, dtype=model.dtype)
    product, seconds = torch.empty_like(matrix), []
    for _ in range(10):
        start = time.perf_counter()
        torch.mm(matrix, matrix, out=product)[0, 0].item()  # reading it waits for a GPU
        seconds.append(time.perf_counter() - start)
    return 2 * side**3 / min(seconds)


def flops_a_token(model: Any, rank: int) -> int:
    """Of the language model's linear layers under LoRA. The rest is left out, so it is a floor.

    A weight is multiplied and added once forwards and once backwards, and again if it learns.
    """
    layers = [each for each in model.get_decoder().modules() if isinstance(each, torch.nn.Linear)]
    return sum(4 * layer.weight.numel() + 6 * rank * sum(layer.weight.shape) for layer in layers)
