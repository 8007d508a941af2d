"""Runs a language model's matrix products in 8-bit integers, on x86 CPUs.

A few channels of a language model's activations are far larger than the rest, and rounding them
all on one scale ruins it. So weights and activations are both rotated by a Hadamard matrix first,
which leaves their product as it is and spreads each outlier over 64 channels.
"""

import platform
from collections.abc import Callable
from functools import reduce
from typing import Any

import torch
from torch import nn

BLOCK = 64
# Activations get 7 bits: CPUs without VNNI add pairs of products in 16, which 8 would overflow.
LEVELS = 63
CHUNK = 128  # rows of weights rounded at a time
SLICE = 2**29  # weights read from the checkpoint before its pages are let go
HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]])] * 6) / BLOCK**0.5
IN_FLOAT32: tuple[Any, ...] = (1.0, 0, torch.float32, "none", [], "")  # oneDNN's output, as it is
Kernel = Callable[[torch.Tensor], torch.Tensor]


def available(device: str) -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return device == "cpu" and is_x86 and torch.backends.mkldnn.is_available()


class Int8Linear(nn.Module):
    """A linear layer with one scale for each row of weights, and one for each token."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        levels = torch.empty(linear.weight.shape, dtype=torch.int8)
        self.scales, self.shift = torch.empty(2, len(levels))
        # The same few rows of memory serve every chunk: new pages cost more than the arithmetic.
        wide, rotated = torch.empty(2, CHUNK, linear.in_features)
        for start in range(0, len(levels), CHUNK):
            rows = slice(start, start + CHUNK)
            stored = linear.weight.detach()[rows]
            rounded, scales = _rounded(
                wide[: len(stored)].copy_(stored), 127, rotated[: len(stored)]
            )
            levels[rows], self.scales[rows] = rounded, scales[:, 0]
            # The kernels take unsigned activations. This takes back what shifting them adds.
            self.shift[rows] = -LEVELS * rounded.sum(1) * scales[:, 0]
        self.multiply = (_as_product if _has_fast_product() else _as_convolution)(
            levels, self.scales
        )
        self.bias = None if linear.bias is None else linear.bias.detach().float().clone()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.detach().reshape(-1, inputs.shape[-1])
        rounded, scales = _rounded(rows, LEVELS, rows.new_empty(rows.shape))
        outputs = self.multiply(rounded.add_(LEVELS).to(torch.uint8)).add_(self.shift).mul_(scales)
        if self.bias is not None:
            outputs += self.bias
        return outputs.reshape(*inputs.shape[:-1], -1)


def quantized(load: Callable[[], Any]) -> Any:
    """The model that `load` maps from disk, with its language model in int8 and the rest float32.

    Mapped pages count as memory once they are read. So the weights are read a slice at a time,
    each through a mapping of its own, and the checkpoint is never in memory as a whole.
    """
    model = load()
    language = {*model.get_decoder().modules(), model.get_output_embeddings()}
    names = [
        name
        for name, module in model.named_modules()
        if module in language and type(module) is nn.Linear and module.in_features % BLOCK == 0
    ]
    source, read = load(), 0
    for name in names:
        if read > SLICE:
            source.to("meta")  # lets the mapping go now, and not at the next garbage collection
            source, read = load(), 0
        read += source.get_submodule(name).weight.numel()
        model.set_submodule(name, Int8Linear(source.get_submodule(name)))
    # A prompt reads few rows of the embedding table, so it stays on disk as it is.
    table = model.get_input_embeddings()
    table.register_forward_hook(lambda module, inputs, output: output.float())
    for module in model.modules():
        for name, weight in module.named_parameters(recurse=False):
            if module is not table:
                setattr(module, name, nn.Parameter(weight.float(), requires_grad=False))
    return model


def _rounded(
    rows: torch.Tensor, levels: int, out: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """`out` with each row rotated and rounded to whole numbers within ±`levels`, and its scale."""
    torch.mm(rows.reshape(-1, BLOCK), HADAMARD, out=out.view(-1, BLOCK))
    largest = torch.maximum(out.amax(1, keepdim=True), out.amin(1, keepdim=True).neg_())
    scales = largest.clamp_(min=1e-20).div_(levels)
    return out.div_(scales).round_(), scales


def _has_fast_product() -> bool:
    """On plain AVX2, oneDNN packs a product's weights again in every call, but not a filter's."""
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bw") or features.get("avx_vnni"))


def _as_product(levels: torch.Tensor, scales: torch.Tensor) -> Kernel:
    packed = torch.ops.onednn.qlinear_prepack(levels, None)
    weights = packed, scales, torch.zeros(len(scales), dtype=torch.long)
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, 1.0, 0, *weights, None, *IN_FLOAT32
    )


def _as_convolution(levels: torch.Tensor, scales: torch.Tensor) -> Kernel:
    """The same product, as a 1 by 1 filter over a picture with a pixel for each token."""
    window = [1, 1], [0, 0], [1, 1], 1  # stride, padding, dilation, groups
    packed = torch.ops.onednn.qconv_prepack(levels[:, :, None, None], scales, 1.0, 0, *window, None)
    weights = packed, scales, torch.zeros(len(scales), dtype=torch.long)
    return lambda rows: (
        torch.ops.onednn.qconv_pointwise(
            rows[None, None].permute(0, 3, 1, 2), 1.0, 0, *weights, None, *window, *IN_FLOAT32
        )[0, :, 0].T
    )
