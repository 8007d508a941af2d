"""Writes a Llama-like language model as an ONNX graph whose products are in 8-bit integers.

A few channels of a language model's activations are far larger than the rest, and rounding them
all on one scale ruins it. So weights and activations are both rotated by a Hadamard matrix first,
which leaves their product as it is and spreads each outlier over up to 2,048 channels. Each token
is then rounded on a scale of its own, so the batch around it moves only close calls. The exporters
that come with ONNX Runtime do neither, and take no mask for prompts that share a prefix.
"""

from collections.abc import Callable
from math import gcd
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from scipy.linalg import hadamard

# One large rotation is done as two small ones: within each block of channels, then across blocks.
BLOCK, BLOCKS = 64, 32
EXACT_SUM = 64 * 254 * 127  # of the trial in `_activation_levels`
CHUNK = 128  # rows of weights rounded at a time
PAGE = 2**16  # weights begin at a multiple of this, so that they can be mapped
OWN = "com.microsoft"  # ONNX Runtime's own operators
INPUTS = {
    "inputs": TensorProto.FLOAT,  # (1, tokens, width)
    "cos": TensorProto.FLOAT,  # of the rotary positions: (1, tokens, half a head)
    "sin": TensorProto.FLOAT,
    "mask": TensorProto.FLOAT,  # additive: (1, 1, tokens, slots in use)
    "used": TensorProto.INT32,  # the slots in use, with these tokens'
    "keep": TensorProto.INT64,  # the tokens whose logits are wanted
}


def write_graph(model: Any, path: Path, advance: Callable[[int], None]) -> None:
    """Beside `INPUTS`, it takes each layer's keys and values as `past0` on, and adds to them."""
    with path.with_suffix(".weights").open("wb") as weights:
        graph = _Graph(weights)
        decoder, config = model.get_decoder(), model.config.get_text_config()
        hidden = graph.scaled("inputs", getattr(config, "embedding_multiplier", 1))
        for index, layer in enumerate(decoder.layers):
            hidden = graph.layer(layer, index, hidden, getattr(config, "residual_multiplier", 1))
            advance(1)
        last = graph.norm(decoder.norm, graph.add("Gather", hidden, "keep", axis=1))
        [logits] = graph.linear(last, model.get_output_embeddings())
        logits = graph.scaled(logits, 1 / getattr(config, "logits_scaling", 1))
        graph.add("Identity", logits, outputs=["logits"])
    buffers = range(2 * len(decoder.layers))
    inputs = INPUTS | {f"past{index}": TensorProto.FLOAT for index in buffers}
    outputs = ["logits", *(f"present{index}" for index in buffers)]
    whole = helper.make_graph(
        graph.nodes,
        "language",
        [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    versions = [helper.make_opsetid("", 23), helper.make_opsetid(OWN, 1)]
    onnx.save(helper.make_model(whole, opset_imports=versions, ir_version=11), path)


class _Graph:
    """Values are known by their names. Weights go to the file as they are made."""

    def __init__(self, weights: BinaryIO) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._weights = weights
        self._last_slot = self.add("Sub", "used", np.ones(1, np.int32))
        levels = self._activation_levels()
        self._step = self.add("Reciprocal", levels)
        self._zero = self.add("Cast", levels, to=TensorProto.UINT8)

    def add(self, kind: str, *inputs: Any, outputs: list[str] | None = None, **options: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        outputs = outputs or [f"value{len(self.nodes)}"]
        self.nodes.append(helper.make_node(kind, names, outputs, **options))
        return outputs[0]

    def layer(self, layer: Any, index: int, hidden: str, share: float) -> str:
        middle = layer.post_attention_layernorm
        if hasattr(layer, "post_feedforward_layernorm"):  # OLMo 2 normalizes afterwards
            change = self.norm(middle, self._attention(layer.self_attn, index, hidden))
            hidden = self.add("Add", hidden, change)
            change = self._feed_forward(layer.mlp, hidden)
            return self.add("Add", hidden, self.norm(layer.post_feedforward_layernorm, change))
        change = self._attention(layer.self_attn, index, self.norm(layer.input_layernorm, hidden))
        hidden = self.add("Add", hidden, self.scaled(change, share))
        change = self._feed_forward(layer.mlp, self.norm(middle, hidden))
        return self.add("Add", hidden, self.scaled(change, share))

    def norm(self, norm: Any, hidden: str) -> str:
        """Over as many channels at a time as it has weights: in Qwen3, over each head."""
        groups = self.add("Reshape", hidden, [0, 0, -1, len(norm.weight)])
        normed = self.add("RMSNormalization", groups, norm.weight, epsilon=norm.variance_epsilon)
        return self.add("Reshape", normed, [0, 0, -1])

    def scaled(self, hidden: str, factor: float) -> str:
        return hidden if factor == 1 else self.add("Mul", hidden, np.float32(factor))

    def linear(self, hidden: str, *layers: Any) -> list[str]:
        """Each layer's output for the one input, which is rounded once."""
        width = layers[0].in_features
        within = _rotation(gcd(BLOCK, width))
        across = _rotation(gcd(BLOCKS, width // len(within)))
        blocks = self.add("Reshape", hidden, [-1, len(across), len(within)])
        blocks = self.add("MatMul", across, self.add("MatMul", blocks, within))
        rotated = self.add("Reshape", blocks, [1, -1, width])
        largest = self.add("ReduceMax", self.add("Abs", rotated), [-1])
        largest = self.add("Add", largest, np.float32(1e-20))
        step, zero = self._step, self._zero
        rounded = self.add("QuantizeLinear", self.add("Div", rotated, largest), step, zero)
        outputs = []
        for layer in layers:
            levels, steps = _rounded(layer.weight.detach(), within, across)
            operands = rounded, self._stored(levels), step, steps, zero
            output = self.add(
                "Mul", self.add("MatMulIntegerToFloat", *operands, domain=OWN), largest
            )
            outputs.append(output if layer.bias is None else self.add("Add", output, layer.bias))
        return outputs

    def _activation_levels(self) -> str:
        """127, or 63 where 8 bits overflow: CPUs without VNNI add pairs of products in 16 bits.

        The graph tries the largest products as it opens, so that any machine may share it.
        """
        activations, weights = np.full((4, 64), 254, np.uint8), np.full((64, 16), 127, np.int8)
        sums = self.add("MatMulInteger", activations, weights)
        is_exact = self.add("Equal", self.add("ReduceMin", sums, keepdims=0), np.int32(EXACT_SUM))
        return self.add("Where", is_exact, np.float32(127), np.float32(63))

    def _attention(self, layer: Any, index: int, hidden: str) -> str:
        queries, keys, values = self.linear(hidden, layer.q_proj, layer.k_proj, layer.v_proj)
        heads, shared = (
            each.out_features // layer.head_dim for each in (layer.q_proj, layer.k_proj)
        )
        if hasattr(layer, "q_norm"):
            queries, keys = self.norm(layer.q_norm, queries), self.norm(layer.k_norm, keys)
        if getattr(layer, "use_rope", True):
            queries = self.add("RotaryEmbedding", queries, "cos", "sin", num_heads=heads)
            keys = self.add("RotaryEmbedding", keys, "cos", "sin", num_heads=shared)
        own = 2 * index, 2 * index + 1
        mixed = self.add(
            "GroupQueryAttention",
            *(queries, keys, values, *(f"past{each}" for each in own)),
            *(self._last_slot, "used", "", "", "", "mask"),
            outputs=[f"mixed{index}", *(f"present{each}" for each in own)],
            domain=OWN,
            num_heads=heads,
            kv_num_heads=shared,
            scale=float(layer.scaling),
        )
        return self.linear(mixed, layer.o_proj)[0]

    def _feed_forward(self, mlp: Any, hidden: str) -> str:
        gate, up = self.linear(hidden, mlp.gate_proj, mlp.up_proj)
        silu = self.add("Mul", gate, self.add("Sigmoid", gate))
        return self.linear(self.add("Mul", silu, up), mlp.down_proj)[0]

    def _constant(self, values: Any) -> str:
        if isinstance(values, torch.Tensor):
            values = values.detach().float().numpy()
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def _stored(self, levels: torch.Tensor) -> str:
        name = f"weights{len(self.constants)}"
        tensor = TensorProto(name=name, data_type=TensorProto.INT8, dims=levels.shape)
        tensor.data_location = TensorProto.EXTERNAL
        self._weights.write(bytes(-self._weights.tell() % PAGE))
        place = {"location": Path(self._weights.name).name, "offset": self._weights.tell()}
        for key, value in (place | {"length": levels.numel()}).items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(levels.numpy().data)
        self.constants.append(tensor)
        return name


def _rotation(size: int) -> torch.Tensor:
    return torch.from_numpy(hadamard(size, np.float32)).div(size**0.5)


def _rounded(
    weights: torch.Tensor, within: torch.Tensor, across: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The rotated weights as whole numbers, transposed, and the step between them in each row."""
    levels = torch.empty(weights.shape[::-1], dtype=torch.int8)
    steps = torch.empty(len(weights))
    # A few rows at a time stay in the CPU's cache, and need no new pages of memory.
    for start in range(0, len(weights), CHUNK):
        rows = weights[start : start + CHUNK]
        blocks = rows.float().reshape(-1, len(across), len(within))
        rotated = (across @ (blocks @ within)).reshape(rows.shape)
        step = rotated.abs().amax(1).clamp_(min=1e-20) / 127
        steps[start : start + CHUNK] = step
        levels[:, start : start + CHUNK] = rotated.div_(step[:, None]).round_().to(torch.int8).T
    return levels, steps
