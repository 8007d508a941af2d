"""Chooses the weights that learn, adds the adapters, and makes their optimizer."""

import re
from functools import partial
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer

from cppkit import InputError, monitor
from cppkit_plugins.planners.vlm.options import Training
from cppkit_plugins.planners.vlm.parts import LANGUAGE, PROJECTOR, TOWER, parts_of


def make_trainable(model: Any, training: Training, with_pictures: bool) -> None:
    """Layers are picked by where they lie: the tower's have the same names as the others."""
    model.requires_grad_(False)
    for module in model.modules():
        # In a validation, bitsandbytes would repack for a CPU kernel that passes no gradient.
        if hasattr(module, "support_avx512bf16_for_cpu"):
            module.support_avx512bf16_for_cpu = False
    if training.method == "lora":
        _add_adapters(model, training)
    top = _top_layers(model, training.layers)
    parts, counts = parts_of(model), dict.fromkeys([LANGUAGE, PROJECTOR, TOWER], 0)
    for name, weight in model.named_parameters():
        if parts[name] == PROJECTOR:
            weight.requires_grad_(training.projector and with_pictures)
        elif parts[name] == LANGUAGE and training.method == "full":
            weight.requires_grad_(training.layers is None or _layer(name) in top)
        if weight.requires_grad:
            weight.data = weight.data.float()  # 16 bits would round small updates away
            counts[parts[name]] += weight.numel()
    listed = ", ".join(f"{part} {count:,}" for part, count in counts.items())
    monitor().notice(f"Trainable parameters: {listed}.")
    if training.checkpointing:
        model.get_decoder().activation_checkpointing_enable()
        model.get_decoder().disable_input_require_grads()


def make_optimizer(model: Any, training: Training) -> torch.optim.Optimizer:
    parts = parts_of(model)
    weights = [(name, weight) for name, weight in model.named_parameters() if weight.requires_grad]
    peaks = {
        LANGUAGE: training.learning_rate,
        PROJECTOR: training.projector_learning_rate or training.learning_rate,
    }
    groups = [
        {"params": [weight for name, weight in weights if parts[name] == part], "peak": peak}
        for part, peak in peaks.items()
    ]
    return torch.optim.AdamW(groups, weight_decay=training.weight_decay, fused=True)


def _add_adapters(model: Any, training: Training) -> None:
    inside, top = set(model.get_decoder().modules()), _top_layers(model, training.layers)
    targets = [
        name
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear) and module in inside and _layer(name) in top
    ]
    if not targets:
        raise InputError("This model has no layers that LoRA fits.", "Set train.method to full.")
    config = LoraConfig(
        r=training.rank,
        lora_alpha=training.lora_scale * training.rank,
        lora_dropout=training.dropout,
        target_modules="|".join(map(re.escape, targets)),
    )
    with torch.device(model.device):
        inject_adapter_in_model(config, model)
    for module in model.modules():
        if isinstance(module, LoraLayer):
            module.forward = partial(_adapted, module, training.lora_scale)


def _adapted(layer: Any, scale: float, inputs: torch.Tensor) -> torch.Tensor:
    """What peft computes, without its 32-bit copy of the input and two passes over the output."""
    rows = inputs.flatten(0, -2)
    output: torch.Tensor = layer.base_layer(rows)
    low = layer.lora_A["default"](layer.lora_dropout["default"](rows))
    up = layer.lora_B["default"].weight.T.to(output.dtype)
    # bitsandbytes may give a view, which autograd does not let us write to.
    add = output.addmm_ if type(layer.base_layer) is torch.nn.Linear else output.addmm
    return add(low.to(output.dtype), up, alpha=scale).view(*inputs.shape[:-1], -1)


def _top_layers(model: Any, count: int | None) -> range:
    depth = model.config.get_text_config().num_hidden_layers
    return range(depth - (count or depth), depth)


def _layer(name: str) -> int | None:
    found = re.search(r"\.layers\.(\d+)\.", name)
    return int(found[1]) if found else None
