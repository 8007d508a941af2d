"""Where a training step's time goes: how much of it the GPU is busy, and with what."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch.autograd import DeviceType

from cppkit_plugins.planners.vlm import VLM
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.distributed import ProcessGroup
from cppkit_plugins.planners.vlm.training.trainer import Trainer
from speed_jobs import backbones
from speed_jobs.harness import empty_cache
from speed_jobs.train import TRAINING


def run(size: str) -> dict[str, Any]:
    model, processor = backbones.random_backbone("llava-1.5", size)
    with TemporaryDirectory() as name, empty_cache():
        examples = backbones.draw_examples(Path(name), frames=2)
        planner = VLM(prompt=backbones.write_prompt(Path(name)), train=TRAINING[size])
        group = ProcessGroup(str(model.device))
        trainer = Trainer(Backbone(model, processor, planner), planner.train, group)

        def step() -> float:
            start = time.perf_counter()
            trainer.backward(trainer.samples(examples, 0, 0)[0])
            trainer.update(1.0)
            if model.device.type == "cuda":
                torch.cuda.synchronize()
            return time.perf_counter() - start

        first, seconds = step(), step()  # the first also loads kernels and runs the tower
        with torch.profiler.profile() as profile:
            step()
    events = profile.key_averages()
    kernels = [event for event in events if event.device_type == DeviceType.CUDA]
    return {
        "first_step_seconds": round(first, 3),
        "step_seconds": round(seconds, 3),
        "kernel_seconds": round(sum(each.self_device_time_total for each in kernels) / 1e6, 3),
        "kernels": sum(each.count for each in kernels),
        "milliseconds_on_the_gpu": _longest(kernels, "self_device_time_total"),
        "milliseconds_on_the_host": _longest(events, "self_cpu_time_total"),
    }


def _longest(events: Any, measure: str) -> list[tuple[float, str]]:
    times = [(round(getattr(event, measure) / 1e3, 1), event.key[:100]) for event in events]
    return sorted(times, reverse=True)[:15]
