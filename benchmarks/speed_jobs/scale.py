"""A whole run at one size and at ten times that, each in a process of its own.

The videos are made up, and their tasks stay the same, so that work which compares a task's videos
with each other shows. The models are tiny ones of the real classes: a real model's cost is the
same for every example, and would hide the rest. Start-up is measured by a very small run and
taken off, since it would flatter the large one. `ratio` is 1 where time grows linearly.

The controls are also timed alone, as `controls.py` describes. Their `growth` is 10 where linear.
"""

import argparse
import csv
import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from PIL import Image

import cppkit
from cppkit_plugins._scoring import MINILM
from cppkit_plugins.models.sentence_encoder import SentenceEncoder
from speed_jobs import arguments, controls
from speed_jobs.harness import empty_cache, peak_memory, require

TIMES, FEWEST = 10, 8
TASKS = ("make soup", "make salad")
VERBS = ("wash", "chop", "season", "serve")
WIDTH, HEIGHT = 640, 360


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(repeats=1)
    parser.add_argument(
        "--videos", type=arguments.count, default=50, help="in the usual run; 4 frames each"
    )
    parser.add_argument("--only", choices=("run", "controls"), help="one of the two parts")


def run(options: argparse.Namespace) -> dict[str, Any]:
    if options.videos < 2 * FEWEST:
        raise SystemExit(f"--videos must be at least {2 * FEWEST}, to stand out from start-up.")
    found = {} if options.only == "controls" else _whole_runs(options)
    if options.only != "run":
        found["controls"] = controls.measure(max(options.repeats, controls.FEWEST_TURNS))
    return found


def _whole_runs(options: argparse.Namespace) -> dict[str, Any]:
    SentenceEncoder(model=MINILM).embed(["a step"])  # no run pays for a download
    sizes = {"start_up": FEWEST, "usual": options.videos, "ten_times": TIMES * options.videos}
    with (
        TemporaryDirectory() as name,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        pipeline = _write_project(Path(name))
        measured = {}
        for size, videos in sizes.items():
            _write_videos(Path(name), videos)
            turns = [pool.submit(_whole_run, pipeline).result() for _ in range(options.repeats)]
            seconds, peak = sorted(turns)[len(turns) // 2]
            frames = videos * len(VERBS)
            measured[size] = {
                "frames": frames,
                "frames_decoded_mb": round(frames * WIDTH * HEIGHT * 3 / 1e6),
                "median_seconds": round(seconds, 1),
                "peak_memory_mb": round(peak / 1e6),
            }
            print(f"{size}: {seconds:.1f} s", file=sys.stderr)

    def a_frame(size: str) -> float:
        seconds, frames = (
            measured[size][key] - measured["start_up"][key] for key in ("median_seconds", "frames")
        )
        measured[size]["ms_a_further_frame"] = round(1000 * seconds / frames, 1)
        return float(seconds / frames)

    grown, frames = (
        measured["ten_times"][key] - measured["usual"][key]
        for key in ("peak_memory_mb", "frames_decoded_mb")
    )
    if grown > frames / 2:
        raise SystemExit(f"Memory grew by {grown} MB, as if the frames ({frames} MB) were held.")
    return {**measured, "ratio": round(a_frame("usual") / a_frame("ten_times"), 2)}


def _whole_run(pipeline: Path) -> tuple[float, int]:
    with empty_cache(), TemporaryDirectory() as output, peak_memory() as peak:
        start = time.perf_counter()
        cppkit.run(pipeline, [f"output={output}"])
        seconds = time.perf_counter() - start
        require(not Path(output, "failures.jsonl").read_text(), "some items failed")
    return seconds, peak[0]


def _write_project(folder: Path) -> Path:
    from tests.projects import tiny_dino
    from tests.tiny import save_tiny

    (folder / "prompt.jinja").write_text("{{ task }}: {{ keywords | join(' ') }}")
    pipeline = {
        "dataset": {"use": "table", "path": "steps.csv"},
        "label": {"extractor": {"use": "distinctive-terms", "count": 2}, "customizer": "reference"},
        "planners": {
            "typical": "typical",
            "retrieval": {"use": "retrieval", "frame_model": str(tiny_dino(folder))},
            "fine-tuned": {
                "use": "vlm",
                "model": str(save_tiny("llava", folder / "llava")),
                "prompt": "prompt.jinja",
                "max_tokens": 16,
                "train": {"epochs": 1},
            },
        },
        "judge": "cosine",
        "metrics": ["strict-miou", "a-sr", "abert", "keyword-coverage"],
    }
    (folder / "pipeline.yaml").write_text(yaml.safe_dump(pipeline))
    return folder / "pipeline.yaml"


def _write_videos(folder: Path, videos: int) -> None:
    """Every frame differs from the others, so no cache spares the large run any."""
    chance = random.Random(0)
    things = ["".join(chance.choices(controls.SYLLABLES, k=3)) for _ in range(videos)]
    with (folder / "steps.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["video", "task", "step", "image"])
        for video in range(videos):
            for verb in VERBS:
                image = f"{video}-{verb}.jpg"
                blots = Image.frombytes("RGB", (16, 9), chance.randbytes(16 * 9 * 3))
                blots.resize((WIDTH, HEIGHT), Image.Resampling.NEAREST).save(folder / image)
                step = f"{verb} the {chance.choice(things)}"
                table.writerow([video, TASKS[video % len(TASKS)], step, image])
