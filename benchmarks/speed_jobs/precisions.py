"""Trains and plans in each precision, and resumes a training that was killed."""

import multiprocessing
import signal
import time
from importlib.util import find_spec
from pathlib import Path
from shutil import rmtree
from typing import Any

import torch
from safetensors.torch import load_file

from cppkit import TrainingPoint
from cppkit.files import read_rows
from cppkit.testing import FakeJudge
from cppkit_plugins.planners.vlm import VLM
from cppkit_plugins.planners.vlm.weights import read_facts
from speed_jobs import backbones

TRAINING = {"epochs": 2, "batch_size": 14, "rank": 128, "checkpointing": True}
JUDGED = {"customization_loss": {"judge": FakeJudge(), "every": 4, "max_tokens": 8}}
WAYS = {
    "float16": {"dtype": "float16", "train": TRAINING},
    "4-bit": {"four_bit": True, "train": TRAINING | JUDGED},
    "full, 8 layers": {"train": TRAINING | JUDGED | {"method": "full", "layers": 8}},
    "plain path": {"train": TRAINING | {"shared_prefix": False}},
}


def run(folder: Path, size: str) -> dict[str, Any]:
    lacking = {} if find_spec("bitsandbytes") else {"4-bit": "not run: it needs bitsandbytes"}
    return {way: lacking.get(way) or _train(folder, size, way, **WAYS[way]) for way in WAYS}


def kill_and_resume(folder: Path, size: str) -> dict[str, Any]:
    """A GPU adds in no fixed order, so a second unbroken run shows what gap to expect."""
    for name in ("unbroken", "again", "killed"):
        rmtree(folder / name, ignore_errors=True)
    found = {name: _train(folder, size, name, train=TRAINING) for name in ("unbroken", "again")}
    checkpoint = folder / "killed" / "checkpoint.safetensors"

    def step() -> int:
        return read_facts(checkpoint)["position"]["step"] if checkpoint.exists() else 0

    options = {"train": TRAINING | {"save_minutes": 0}}
    spawn = multiprocessing.get_context("spawn")
    process = spawn.Process(target=_train, args=(folder, size, "killed"), kwargs=options)
    process.start()
    while process.is_alive() and step() < 2:
        time.sleep(0.1)
    process.kill()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    found["resumed"] = {"from_step": step(), **_train(folder, size, "killed", train=TRAINING)}
    unbroken, again, resumed = (_moves(folder / n) for n in ("unbroken", "again", "killed"))
    gaps = [float((other - unbroken).norm() / unbroken.norm()) for other in (again, resumed)]
    assert gaps[1] <= 2 * gaps[0] + 0.01, (gaps, found)
    return found | {"gap_of_a_second_run": gaps[0], "gap_of_the_resumed_run": gaps[1]}


def _moves(run: Path) -> torch.Tensor:
    """These weights start at zero, so they are how far training moved."""
    weights = load_file(next(run.glob("weights/stage*")))
    return torch.cat([weights[name].flatten() for name in weights if "lora_B" in name]).double()


def _train(folder: Path, size: str, name: str, **options: Any) -> dict[str, Any]:
    model = folder / f"model-{size}"
    if not model.exists():
        for part in backbones.random_backbone("llava-1.5", size):
            part.save_pretrained(folder / "draft")
        (folder / "draft").rename(model)
    examples = backbones.draw_examples(folder, frames=8 if size == "7b" else 4)
    planner = VLM(model=model, prompt=backbones.write_prompt(folder), max_tokens=8, **options)
    if on_gpu := torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()
    trained = planner.fit(examples, examples[:7], folder / name)
    found = {"peak_gb": round(torch.cuda.max_memory_allocated() / 1e9, 1)} if on_gpu else {}
    planner.close()
    (plan,) = trained.plan([examples[0].query])
    trained.close()
    backbones.free_gpu()
    points = read_rows(folder / name / "training.jsonl", TrainingPoint)
    losses = [round(point.values["loss"], 4) for point in points]
    assert losses[-1] < losses[0], losses
    return found | {"losses": losses, "plan": plan.steps}
