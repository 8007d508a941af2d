"""A tiny data set: a frame's colour shows how far the job is, and keywords change the steps."""

import json
import random
import socket
from contextlib import contextmanager
from itertools import combinations

from PIL import Image
from safetensors.torch import load_file

from cppkit import Example, Monitor

COLOURS = [(220, 30, 30), (30, 220, 30), (30, 30, 220)]
STEPS = ["cut", "fry", "eat"]
KEYWORDS = ["hot", "oil", "rye"]
SUBSETS = [list(s) for size in (1, 2, 3) for s in combinations(KEYWORDS, size)]


def examples(folder, videos=1, split="train", subsets=SUBSETS):
    folder.mkdir(parents=True, exist_ok=True)
    made = []
    for video in range(videos):
        for step, colour in enumerate(COLOURS):
            chance = random.Random(f"{split} {video} {step}")
            image = folder / f"{split}-{video}-{step}.png"
            shade = tuple(level + chance.randint(-25, 25) for level in colour)
            Image.new("RGB", (40 + 10 * step, 30), shade).save(image)
            made += [
                Example(
                    id=f"{split}-{video}:{step}:{number}",
                    video=f"{split}-{video}",
                    split=split,
                    step=step,
                    task="toast",
                    keywords=keywords,
                    image=image,
                    generic=STEPS[step:],
                    customized=[*STEPS[step:-1], " ".join([STEPS[-1], *keywords])],
                )
                for number, keywords in enumerate(subsets)
            ]
    return made


def write_table(path, lessons):
    """The lessons' frames as a `table` data set, once to train on and once to test."""
    rows = [
        {
            "video": split,
            "split": split,
            "task": e.task,
            "step": e.generic[0],
            "image": str(e.image),
        }
        for split in ("train", "test")
        for e in lessons[:: len(SUBSETS)]
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return {"use": "table", "path": str(path)}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def learnt(planner):
    return load_file(max(planner.weights.glob("*.safetensors")))


def logged(workdir, name):
    rows = map(json.loads, (workdir / "training.jsonl").read_text().splitlines())
    return {row["step"]: row["values"][name] for row in rows if name in row["values"]}


class Listener(Monitor):
    def __init__(self):
        self.notices, self.warnings, self.steps = [], [], []

    def notice(self, text):
        self.notices.append(text)

    def warn(self, text):
        self.warnings.append(text)

    def step(self, text):
        self.steps.append(text)


class Killed(BaseException):
    """Like `kill -9`, this gives the loop no chance to save."""


class Killer(Monitor):
    def __init__(self, steps):
        self.left = steps

    @contextmanager
    def progress(self, label, total, done=0):
        def advance(count):
            self.left -= label == "Training"
            if not self.left:
                raise Killed

        yield advance
