"""Loss curves: training.jsonl for the report, and accelerate's trackers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from cppkit import InputError, TrainingPoint
from cppkit.files import write_rows


@contextmanager
def curves(
    workdir: Path, step: int, trackers: Sequence[str]
) -> Iterator[Callable[[TrainingPoint], None]]:
    """Gives a function that logs a point. Points after `step` were lost with a stopped run."""
    path = workdir / "training.jsonl"
    points = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError):  # a damaged line costs a point of the curve, and no more
            points.append(TrainingPoint.model_validate_json(line))
    write_rows(path, [point for point in points if point.step <= step])
    with ExitStack() as stack:
        file = stack.enter_context(path.open("a", encoding="utf-8", buffering=1))
        started = [stack.enter_context(_tracker(name, workdir)) for name in trackers]

        def log(point: TrainingPoint) -> None:
            file.write(point.model_dump_json() + "\n")
            for tracker in started:
                tracker.log(point.values, step=point.step)

        yield log


@contextmanager
def _tracker(name: str, workdir: Path) -> Iterator[Any]:
    from accelerate import PartialState
    from accelerate.tracking import LOGGER_TYPE_TO_CLASS, filter_trackers

    if name not in LOGGER_TYPE_TO_CLASS:
        known = ", ".join(sorted(LOGGER_TYPE_TO_CLASS))
        raise InputError(f"There is no tracker '{name}'.", f"Choose from: {known}.")
    PartialState()  # accelerate's logging refuses to work before this
    if not filter_trackers([name], workdir):
        raise InputError(f"The tracker {name} is not installed.", f"Run: pip install {name}")
    kind = LOGGER_TYPE_TO_CLASS[name]
    tracker = kind("cppkit", *[str(workdir)] * kind.requires_logging_directory)
    tracker.start()
    try:
        yield tracker
    finally:
        tracker.finish()
