"""The CrossTask data set (Zhukov et al. 2019)."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

from cppkit import InputError, Registries, Step, Video, hookimpl
from cppkit.files import read_text
from cppkit_plugins.datasets._published import YOUTUBE, PublishedDataset

TASKS = "tasks_primary.txt"
_LINES_A_TASK = 5  # id, name, wikiHow page, number of steps, steps


class _Task(NamedTuple):
    name: str
    steps: list[str]


class CrossTask(PublishedDataset):
    """CrossTask: instructional videos of 18 tasks, with steps from a fixed list for each task."""

    known_by: ClassVar[str] = TASKS
    downloads: ClassVar[list[str]] = [
        "https://www.di.ens.fr/~dzhukov/crosstask/crosstask_release.zip"
    ]
    licence: ClassVar[str] = "CrossTask is by Zhukov et al. (2019), who state no licence for it."

    def annotated(self) -> Iterator[Video]:
        tasks = _read_tasks(self.file(TASKS))
        seen: dict[str, Path] = {}
        for path in sorted(self.file("annotations").glob("[!.]*.csv")):
            task, _, video = path.stem.partition("_")  # a video's id may hold "_" too
            if task not in tasks or not video:
                raise InputError(f"{path} is not named <task>_<video>.csv for a task in {TASKS}.")
            if seen.setdefault(video, path) != path:
                raise InputError(f"{seen[video]} and {path} annotate the same video.")
            yield Video(
                id=video,
                task=tasks[task].name,
                steps=list(_read_steps(path, tasks[task].steps)),
                url=YOUTUBE + video,
            )


def _read_tasks(path: Path) -> dict[str, _Task]:
    lines = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    tasks = {}
    for first in range(0, len(lines), _LINES_A_TASK):
        match lines[first : first + _LINES_A_TASK]:
            case [task, name, _, count, steps] if count == str(steps.count(",") + 1):
                tasks[task] = _Task(name, [step.strip() for step in steps.split(",")])
            case _:
                raise InputError(
                    f"{path}: the task {lines[first][:40]!r} is not in the published layout.",
                    "A task has five lines: id, name, address, number of steps, and the steps.",
                )
    return tasks


def _read_steps(path: Path, names: list[str]) -> Iterator[Step]:
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        try:
            step, start, end = line.split(",")
            if not (1 <= int(step) <= len(names) and 0 <= float(start) < math.inf):
                raise ValueError(line)
            yield Step(text=names[int(step) - 1], start=float(start), end=float(end))
        except ValueError:
            raise InputError(
                f"{path}, line {number}: this is not a step from 1 to {len(names)}, "
                "a start and an end."
            ) from None


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.datasets.add("crosstask", CrossTask)
