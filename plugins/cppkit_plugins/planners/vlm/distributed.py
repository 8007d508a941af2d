"""The processes of one `torchrun` or `accelerate launch`, or a single process on its own.

Rank 0 runs the pipeline. It sends each call that it makes to the others, and all do their share.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

from cppkit_plugins._hf.hub import pick_device

T = TypeVar("T")
# The other ranks wait while rank 0 labels videos or scores plans.
TIMEOUT = timedelta(days=30)


@dataclass
class ProcessGroup:
    device: str
    rank: int = 0
    world_size: int = 1
    gloo: Any = None  # carries Python objects, beside the default group that carries gradients
    out_of_sync: bool = False  # a call on all ranks has begun here, and not ended

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def shard(self, items: Sequence[T]) -> Sequence[T]:
        """This rank's items. Neighbours stay together, and none is given out twice."""
        start, end = (len(items) * n // self.world_size for n in (self.rank, self.rank + 1))
        return items[start:end]

    def all_gather(self, items: Sequence[T]) -> list[T]:
        """The items of all ranks in their order, on every rank."""
        shards = [items] * self.world_size
        if self.world_size > 1:
            _distributed().all_gather_object(shards, items, group=self.gloo)
        return [item for shard in shards for item in shard]

    def broadcast(self, value: T) -> T:
        """Rank 0's value, on every rank."""
        box = [value]
        if self.world_size > 1:
            _distributed().broadcast_object_list(box, src=0, group=self.gloo)
        return box[0]

    def follow(self) -> None:
        current: Any = None
        order: Any
        while order := self.broadcast(None):
            planner, method, arguments = order
            if planner != current:  # else its weights are loaded already
                if current:
                    current.close()
                current = planner
            getattr(current, method)(*arguments)
        _distributed().destroy_process_group()

    def dismiss(self) -> None:
        # After a fault the other ranks wait for something else. The launcher ends them.
        if self.world_size > 1 and not self.out_of_sync:
            self.broadcast(None)
            _distributed().destroy_process_group()


def world_size() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def process_group(device: str) -> ProcessGroup:
    """This process's place in the group. A launcher's processes each take a GPU of their own."""
    return ProcessGroup(pick_device(device)) if world_size() == 1 else _launched()


@cache
def _launched() -> ProcessGroup:
    import torch
    from accelerate import PartialState
    from accelerate.utils import parse_flag_from_env

    # Unless it is told, accelerate makes every process on a CPU a rank 0 of its own.
    cpu = parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.cuda.is_available()
    # Every process loads the whole model. A launcher may ask transformers to leave that to rank 0.
    os.environ["FSDP_CPU_RAM_EFFICIENT_LOADING"] = "false"
    state = PartialState(cpu=cpu, timeout=TIMEOUT)
    gloo = _distributed().new_group(backend="gloo", timeout=TIMEOUT)
    device = "cpu" if cpu else str(state.device)
    return ProcessGroup(device, state.process_index, state.num_processes, gloo)


def _distributed() -> Any:
    import torch.distributed

    return torch.distributed
