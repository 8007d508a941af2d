"""Faster float32 products on a CPU, for the few rows of a decoding step.

From four rows on, torch's usual library (MKL) copies the weights into a layout of its own in
every call, which takes longer than the product. oneDNN reads them where they lie.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import nn

ROWS = range(4, 65)
SMALLEST = 2**17  # weights; a call to oneDNN costs more than it saves on fewer


@contextmanager
def onednn_linear(model: Any) -> Iterator[None]:
    """Inside the block, the model's plain linear layers choose their kernel by their input."""
    # The operator is private to torch, so a release without it takes the plain path.
    usable = torch.backends.mkl.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    layers = [module for module in model.modules() if usable and _is_plain(module)]
    for layer in layers:
        layer.forward = partial(_product, layer)
    try:
        yield
    finally:
        for layer in layers:
            del layer.forward


def _is_plain(module: nn.Module) -> bool:
    return (
        type(module) is nn.Linear
        and "forward" not in vars(module)
        and type(module.weight) is nn.Parameter
        and (module.weight.device.type, module.weight.dtype) == ("cpu", torch.float32)
        and module.weight.numel() >= SMALLEST
    )


def _product(layer: nn.Linear, inputs: torch.Tensor) -> torch.Tensor:
    plain = not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
    if not plain or inputs.numel() // layer.in_features not in ROWS:
        return nn.functional.linear(inputs, layer.weight, layer.bias)
    outputs: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
        inputs, layer.weight, layer.bias, "none", [], ""
    )
    return outputs
