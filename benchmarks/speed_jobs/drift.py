"""Whether it is rounding that sends cppkit's losses away from the baseline's in bfloat16.

The control is the baseline with other rows in each pass: the same sums in another order. Rounding
is the cause if the control drifts as far as cppkit does, and neither drifts in float32.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from cppkit import Monitor
from cppkit_plugins.planners.vlm import VLM
from cppkit_plugins.planners.vlm.training.data import batches
from speed_jobs import backbones
from speed_jobs.harness import empty_cache
from speed_jobs.stock_training import as_rows, train_stock
from speed_jobs.train import TRAINING, largest_gap, train_ours, untrained

FRAMES = {"tiny": 4, "cpu": 4, "7b": 14}


def run(size: str) -> dict[str, Any]:
    return {str(dtype): _gaps(size, dtype) for dtype in (torch.bfloat16, torch.float32)}


def _gaps(size: str, dtype: torch.dtype) -> dict[str, list[float]]:
    """At each step, the larger of the relative gaps in the loss and in the gradient's norm."""
    model, processor = backbones.random_backbone("llava-1.5", size)
    model.to(dtype)
    with TemporaryDirectory() as name, empty_cache():
        examples = backbones.draw_examples(Path(name), FRAMES[size])
        training = {"epochs": 1, "tokens_per_pass": 1400, **TRAINING[size]}
        planner = VLM(prompt=backbones.write_prompt(Path(name)), train=training)
        steps = [b.examples for b in batches(examples, planner.train.batch_size, 1, planner.seed)]

        def stock(rows: int) -> Any:
            ready = [
                [as_rows(processor, planner, s[at : at + rows]) for at in range(0, len(s), rows)]
                for s in steps
            ]
            return train_stock(untrained(model), Monitor(), planner, ready)

        baseline, curves = stock(2), {"control": stock(1)}
        curves["cppkit"] = train_ours(untrained(model), Monitor(), processor, planner, examples)
    return {
        who: [largest_gap([a], [b]) for a, b in zip(baseline, curve, strict=True)]
        for who, curve in curves.items()
    }
