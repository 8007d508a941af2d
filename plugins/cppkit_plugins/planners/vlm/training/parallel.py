"""Wraps a model for several ranks: a whole copy for each (DDP), or a shard each (FSDP)."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from accelerate.utils import parse_flag_from_env
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import FSDPModule, MixedPrecisionPolicy, fully_shard
from torch.distributed.tensor import DTensor, distribute_tensor
from torch.nn.parallel import DistributedDataParallel

from cppkit import InputError
from cppkit_plugins.planners.vlm.distributed import ProcessGroup
from cppkit_plugins.planners.vlm.parts import AUDIO, TOWER, weights_of
from cppkit_plugins.planners.vlm.scoring import Scorer


def wrap(scorer: Scorer, group: ProcessGroup, fsdp: bool) -> torch.nn.Module:
    if group.world_size == 1:
        return scorer
    if fsdp or parse_flag_from_env("ACCELERATE_USE_FSDP"):
        return _shard(scorer, group)
    # A model that cppkit does not know may have weights that no picture reaches.
    unknown = not scorer.backbone.shares_prefix
    return DistributedDataParallel(
        scorer,
        broadcast_buffers=False,
        find_unused_parameters=unknown,
        gradient_as_bucket_view=True,
    )


def describe(module: torch.nn.Module, group: ProcessGroup) -> str:
    """Says what was done, which is not always what was asked for."""
    if isinstance(module, DistributedDataParallel):
        return f"DDP over {group.world_size} processes"
    weights, count = list(module.parameters()), group.world_size
    if any(isinstance(weight, DTensor) for weight in weights):
        held = sum(w.to_local().numel() if isinstance(w, DTensor) else w.numel() for w in weights)
        share = held / sum(weight.numel() for weight in weights)
        return f"FSDP over {count} processes, of which this holds {share:.0%} of the weights"
    return "one process"


def accumulating(module: torch.nn.Module, last: bool) -> AbstractContextManager[None]:
    """DDP exchanges gradients after a step's last pass. FSDP has no room to hold them back."""
    held = isinstance(module, DistributedDataParallel) and not last
    return module.no_sync() if held else nullcontext()  # type: ignore[operator]


@contextmanager
def unsharded(module: torch.nn.Module) -> Iterator[None]:
    """Gathers a sharded model, so that each process can write plans at its own pace."""
    shards = [each for each in module.modules() if isinstance(each, FSDPModule)]
    for shard in shards:
        shard.unshard()
    hooks = [(s._forward_pre_hooks, s._forward_hooks) for s in shards]
    _set_hooks(shards, [({}, {}) for _ in shards])  # they would shard it again after each pass
    try:
        yield
    finally:
        _set_hooks(shards, hooks)
        for shard in shards:
            shard.reshard()


def full_tensor(tensor: torch.Tensor) -> torch.Tensor:
    """The whole of a tensor that may be sharded. Every process must ask for it."""
    return (tensor.full_tensor() if isinstance(tensor, DTensor) else tensor).detach()


def sharded_like(tensor: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """This process's part of a whole tensor."""
    if not isinstance(weight, DTensor):
        return tensor.to(weight.device)
    return distribute_tensor(tensor, weight.device_mesh, weight.placements, src_data_rank=None)


def _shard(scorer: Scorer, group: ProcessGroup) -> Scorer:
    backbone = scorer.backbone
    if backbone.settings.four_bit:
        raise InputError("4-bit weights cannot be sharded.", "Leave out four_bit, or use DDP.")
    options: dict[str, Any] = {
        "mesh": init_device_mesh(backbone.device.type, (group.world_size,)),
        "mp_policy": MixedPrecisionPolicy(backbone.dtype, torch.float32, cast_forward_inputs=False),
    }
    for layer in backbone.model.get_decoder().layers:
        fully_shard(layer, **options)
    # The tower stays whole: it runs outside the forward pass, and only for frames not yet cached.
    tower = set(weights_of(backbone.model, TOWER, AUDIO))
    fully_shard(scorer, ignored_params=tower, reshard_after_forward=True, **options)
    return scorer


def _set_hooks(shards: list[Any], hooks: list[tuple[Any, Any]]) -> None:
    for shard, (before, after) in zip(shards, hooks, strict=True):
        shard._forward_pre_hooks, shard._forward_hooks = before, after
