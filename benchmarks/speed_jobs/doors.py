"""CPU seconds of each command and library call, in a new process, at one size and at ten times it.

`cold` has an empty cache, with the models downloaded and converted before. `warm` is the same
again. `limit` is what a cold call cannot avoid: starting Python, and the time inside the models'
own kernels, which `kernel_clock.py` takes. `growth` is the large cold time over the usual one.
For a server, `cold` runs to its first answer, with the loading of all its models. `warm` is the
wall time of a later answer, since it embeds its library meanwhile.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from speed_jobs import arguments
from speed_jobs.door_inputs import Inputs
from speed_jobs.workload import models_only

TIMES = 10
USUAL = {"recipes": 200, "plans": 250, "videos": 30, "narrations": 1}
LATER_ANSWERS = 10
CLOCK = Path(__file__).with_name("kernel_clock.py")
LIBRARY_PLAN = "import cppkit, sys; cppkit.plan(None, sys.argv[1], procedures=sys.argv[2])"
LIBRARY_RUN = "import cppkit, sys; cppkit.run(sys.argv[1])"


@dataclass(frozen=True)
class Door:
    name: str
    size: str
    words: Sequence[object]  # what follows `python`
    output: Path | None = None  # deleted before each call, so that none finds its work done


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(repeats=1)
    parser.add_argument("--only", nargs="+", metavar="DOOR", help="such as read, score or serve")
    parser.add_argument("--times", type=arguments.count, default=TIMES, help="the large size")


def run(options: argparse.Namespace) -> dict[str, Any]:
    def is_wanted(name: str) -> bool:
        return not options.only or name in options.only

    start = _cpu_seconds([sys.executable, "-c", "pass"])
    table: dict[str, dict[str, Any]] = {}
    with TemporaryDirectory() as scratch:
        for label, times in (("usual", 1), ("large", options.times)):
            inputs = Inputs(Path(scratch, label))
            recipes = inputs.recipes(USUAL["recipes"] * times)
            for door in _doors(inputs, recipes, times, is_wanted):
                if label == "usual":  # downloads and converts too
                    table[door.name] = {"limit": round(start + _kernel_seconds(door), 2)}
                turns = [_cold_and_warm(door) for _ in range(options.repeats)]
                table[door.name][label] = _row(door.size, turns)
                print(f"{door.name}: {table[door.name][label]}", file=sys.stderr)
            if is_wanted("serve"):
                turns = [_served(inputs.tasks, recipes) for _ in range(options.repeats)]
                size = f"{USUAL['recipes'] * times} recipes"
                table.setdefault("serve", {})[label] = _row(size, turns)
    if not table:
        raise SystemExit(f"There is no door {options.only[0]}.")
    for row in table.values():
        row["growth"] = round(row["large"]["cold"] / row["usual"]["cold"], 1)
    return {"doors": table}


def _doors(
    inputs: Inputs, recipes: Path, times: int, is_wanted: Callable[[str], bool]
) -> Iterator[Door]:
    count = {name: usual * times for name, usual in USUAL.items()}
    library, plans, videos = (f"{count[name]} {name}" for name in ("recipes", "plans", "videos"))
    pipeline, folder, task = inputs.pipeline(count["videos"]), inputs.folder, inputs.tasks[3]
    cli, output = ["-m", "cppkit"], folder / "run"
    plan = [*cli, "plan", "--task", f"make some {task}", "--procedures", recipes]
    doors = [
        Door("plan", library, [*plan, "--done", "chopped everything"]),
        Door("plan-photo", library, [*plan, inputs.photo(), "-k", "no dairy"]),
        Door("cppkit.plan", library, ["-c", LIBRARY_PLAN, task, recipes]),
        Door("read", library, [*cli, "read", recipes]),
        Door("score", plans, [*cli, "score", inputs.plans(count["plans"])]),
        Door("dry-run", videos, [*cli, "run", pipeline, "--dry-run"], output),
        Door("cppkit.run", videos, ["-c", LIBRARY_RUN, pipeline], output),
        Door("run", videos, [*cli, "run", pipeline], output),
    ]
    yield from (door for door in doors if is_wanted(door.name))
    after_a_run = [
        Door("resume", videos, [*cli, "run", pipeline]),
        Door("rate", videos, [*cli, "rate", output]),
        Door("export", videos, [*cli, "export", output], output / "export"),
    ]
    for door in (door for door in after_a_run if is_wanted(door.name)):
        if not (output / "report.json").exists():
            with models_only():
                _cpu_seconds([sys.executable, *cli, "run", pipeline])
        yield door
    if is_wanted("annotate"):
        clips = inputs.videos(count["narrations"])
        size = f"{count['narrations']} narrations"
        yield Door("annotate", size, [*cli, "annotate", clips], clips / "steps.csv")


def _row(size: str, turns: list[tuple[float, float]]) -> dict[str, Any]:
    cold, warm = (round(median(each), 3) for each in zip(*turns, strict=True))
    return {"size": size, "cold": cold, "warm": warm}


def _cold_and_warm(door: Door) -> tuple[float, float]:
    with models_only():
        return _call(door), _call(door)


def _kernel_seconds(door: Door) -> float:
    with models_only() as folder:
        _call(door, CLOCK, folder / "seconds")
        return float((folder / "seconds").read_text())


def _call(door: Door, *runner: Path) -> float:
    if door.output and door.output.is_dir():
        shutil.rmtree(door.output)
    elif door.output:
        door.output.unlink(missing_ok=True)
    return _cpu_seconds([sys.executable, *runner, *door.words])


def _cpu_seconds(command: Sequence[object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _served(tasks: list[str], recipes: Path) -> tuple[float, float]:
    from tests.server.serving import launched

    with models_only(), launched("--procedures", recipes) as server:

        def answer_seconds(task: str) -> float:
            start = time.perf_counter()
            server.post(
                "/v1/plan", json={"task": task, "keywords": ["no dairy"]}
            ).raise_for_status()
            return time.perf_counter() - start

        answer_seconds(tasks[0])
        first = sum(psutil.Process(server.process.pid).cpu_times()[:2])
        return first, median(map(answer_seconds, tasks[1 : 1 + LATER_ANSWERS]))
