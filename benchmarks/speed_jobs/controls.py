"""The CPU time of each control at one size and at ten times that: in tasks, steps and videos.

A control is timed from its windows to its plans: `fit`, and `plan` for each test window. Windows
have history and run to the end of their video, so ten times the steps is a hundred times the text.
`consensus` gets a bag of words for an encoder, since a model's cost would hide its own.
"""

import gc
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cppkit
from cppkit import Example
from cppkit.testing import FakeEncoder

CONTROLS = ("typical", "all-steps", "keywords-only", "markov", "consensus")
# Tasks, videos of each, and steps of each. With a task for each video, every test task is unseen.
SIZES = {
    "tasks": ((240, 1, 8), (2400, 1, 8)),
    "steps": ((1, 3, 50), (1, 3, 500)),
    "videos": ((1, 240, 8), (1, 2400, 8)),
}
FEWEST_TURNS = 3
VERBS = ("wash", "chop", "fry", "serve", "peel", "mix", "boil", "season")
SYLLABLES = [first + second for first in "bdfgklmnprt" for second in "aiou"]


def measure(turns: int) -> dict[str, Any]:
    """The quickest turn counts, since other work on the machine only ever adds."""
    chance = random.Random(0)
    found: dict[str, Any] = {}
    for grown, sizes in SIZES.items():
        found[grown] = {}
        for name in CONTROLS:
            # Each turn has new words, or a cache of stems would favour the size that fits in it.
            seconds = [[_seconds(name, _windows(chance, *s)) for s in sizes] for _ in range(turns)]
            usual, large = map(min, zip(*seconds, strict=True))
            found[grown][name] = {
                "cpu_seconds": [round(usual, 4), round(large, 4)],
                "growth": round(large / usual, 1),
            }
            print(f"{grown}, {name}: {usual:.4f} and {large:.4f} s", file=sys.stderr)
    return found


def _seconds(name: str, windows: list[Example]) -> float:
    options = {"encoder": FakeEncoder()} if name == "consensus" else {}
    planner: Any = cppkit.build(cppkit.Planner, {"use": name, **options})
    train = [window for window in windows if window.split == "train"]
    queries = [window.query for window in windows if window.split == "test"]
    with TemporaryDirectory() as workdir:
        gc.freeze()  # or the collector's walks over the benchmark's own data would be timed
        start = time.process_time()
        if isinstance(planner, cppkit.Trainable):
            planner = planner.fit(train, [], Path(workdir))
        plans = planner.plan(queries)
        seconds = time.process_time() - start
        gc.unfreeze()
    if not all(plan.steps for plan in plans):
        raise SystemExit(f"{name} gave an empty plan, which takes no work.")
    return seconds


def _windows(chance: random.Random, tasks: int, videos: int, steps: int) -> list[Example]:
    """A third of the videos are for testing. Steps are free text, so their wordings grow too."""

    def word() -> str:
        return "".join(chance.choices(SYLLABLES, k=3))

    windows = []
    for task in range(tasks):
        title, things = f"make {word()} {word()}", [word() for _ in range(steps)]
        for video in range(task * videos, (task + 1) * videos):
            plan = [f"{chance.choice(VERBS)} the {thing} with {word()}" for thing in things]
            windows += [
                Example(
                    id=f"{video}:{start}",
                    video=str(video),
                    split="train" if video % 3 else "test",
                    step=start,
                    task=title,
                    keywords=things[-2:],
                    generic=plan[start:],
                    customized=plan[start:],
                    done=plan[:start],
                )
                for start in range(steps)
            ]
    return windows
