"""The feed-forward blocks of a Llama-like model, for the same gradients in less memory and time.

Their activations are the widest in the model, so each one that is not made or kept counts.
"""

from functools import partial
from typing import Any

import torch
from torch.nn.functional import silu


def use_lean_blocks(model: Any) -> None:
    """The language model then takes `predicting`: the only places whose output will be read."""
    decoder = model.get_decoder()
    if decoder.config.hidden_act != "silu":
        return
    for layer in decoder.layers:
        layer.mlp.places = None
        layer.mlp.forward = partial(_feed_forward, layer.mlp)
    # Nothing attends to the last block's output, so it can leave out the picture and the prompt.
    # The hook is inside the layer, so that it runs again when checkpointing repeats the layer.
    last = decoder.layers[-1]
    last.self_attn.register_forward_pre_hook(partial(_note_places, last.mlp), with_kwargs=True)


def _note_places(block: Any, attention: Any, inputs: Any, options: dict[str, Any]) -> None:
    block.places = options.get("predicting")


def _feed_forward(block: Any, inputs: torch.Tensor) -> torch.Tensor:
    places = block.places
    read = inputs if places is None else inputs.index_select(1, places)
    gated = _Gate.apply(block.gate_proj(read), block.up_proj(read))  # type: ignore[no-untyped-call]
    outputs: torch.Tensor = block.down_proj(gated)
    if places is None:
        return outputs
    return outputs.new_zeros(inputs.shape).index_copy_(1, places, outputs)


class _Gate(torch.autograd.Function):
    """silu(gate) * up. The backward pass writes the two gradients over the two inputs."""

    @staticmethod
    def forward(context: Any, gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(gate, up)
        return silu(gate).mul_(up)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        gate, up = (each.detach() for each in context.saved_tensors)
        of_gate = torch.ops.aten.silu_backward(up.mul_(gradients[0]), gate, grad_input=up)
        return of_gate, silu(gate, inplace=True).mul_(gradients[0])
