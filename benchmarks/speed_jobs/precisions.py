"""Trains a LLaVA with random weights in each way that the tests cannot try without a GPU.

python benchmarks/gpu_check.py FOLDER [--backbone llava-next]
"""

import argparse
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

import torch
from safetensors.torch import load_file
from speed_jobs import backbones

from cppkit import TrainingPoint
from cppkit.files import read_rows
from cppkit.testing import FakeJudge
from cppkit_plugins.planners.vlm import VLM
from cppkit_plugins.planners.vlm.weights import read_facts

TRAINING = {"epochs": 2, "batch_size": 14, "rank": 128, "checkpointing": True}
JUDGED = {"customization_loss": {"judge": FakeJudge(), "every": 4, "max_tokens": 8}}
WAYS = {
    "bfloat16": {"train": TRAINING},
    "killed": {"train": TRAINING},
    "float16": {"dtype": "float16", "train": TRAINING},
    "4-bit": {"four_bit": True, "train": TRAINING | JUDGED},
    "full, 8 layers": {"train": TRAINING | JUDGED | {"method": "full", "layers": 8}},
    "plain path": {"train": TRAINING | {"shared_prefix": False}},
}


def train(folder: Path, way: str, save_minutes: float = 10) -> None:
    examples = backbones.draw_examples(folder, frames=8)
    prompt = backbones.write_prompt(folder)
    options = WAYS[way] | {"train": WAYS[way]["train"] | {"save_minutes": save_minutes}}
    planner = VLM(model=folder / "model", prompt=prompt, max_tokens=8, **options)
    torch.cuda.reset_peak_memory_stats()
    trained = planner.fit(examples, examples[:7], folder / way)
    peak = torch.cuda.max_memory_allocated()
    planner.close()
    (plan,) = trained.plan([examples[0].query])
    trained.close()
    points = read_rows(folder / way / "training.jsonl", TrainingPoint)
    losses = [round(point.values["loss"], 4) for point in points]
    found = {"way": way, "losses": losses, "peak_gb": round(peak / 1e9, 1), "plan": plan.steps}
    print(json.dumps(found), flush=True)
    assert losses[-1] < losses[0]


def kill_and_resume(folder: Path) -> None:
    checkpoint = folder / "killed" / "checkpoint.safetensors"

    def step() -> int:
        return read_facts(checkpoint)["position"]["step"] if checkpoint.exists() else 0

    process = subprocess.Popen([sys.executable, __file__, folder, "--victim"])
    while process.poll() is None and step() < 2:
        time.sleep(0.1)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    print(json.dumps({"resumed_from_step": step()}), flush=True)
    train(folder, "killed")
    ways = ("bfloat16", "killed")
    unbroken, resumed = (load_file(next((folder / way).glob("weights/stage*"))) for way in ways)
    # These start at zero, so their size is how far training moved them.
    names = [name for name in unbroken if "lora_B" in name]
    a, b = (torch.cat([each[n].flatten() for n in names]) for each in (unbroken, resumed))
    gap = float((a - b).double().norm() / a.double().norm())
    print(json.dumps({"relative_gap_between_unbroken_and_resumed_adapters": gap}), flush=True)
    assert gap < 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the model and the runs: 35 GB")
    parser.add_argument("--backbone", choices=["llava-1.5", "llava-next"], default="llava-1.5")
    parser.add_argument("--way", choices=list(WAYS), action="append", help="only these")
    parser.add_argument("--victim", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not (options.folder / "model").exists():
        for part in backbones.random_backbone(options.backbone, "7b"):
            part.save_pretrained(options.folder / "model")
    if options.victim:
        return train(options.folder, "killed", save_minutes=0)
    for way in options.way or WAYS:
        kill_and_resume(options.folder) if way == "killed" else train(options.folder, way)


if __name__ == "__main__":
    main()
