"""`cppkit.run`, `cppkit.estimate` and `cppkit.plan`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from cppkit.component.base import Component, descendants
from cppkit.config.loading import Overrides, load_pipeline
from cppkit.config.schema import Pipeline
from cppkit.config.specs import build, dataset_at
from cppkit.errors import CppkitError, InputError, suggest
from cppkit.media import picture
from cppkit.pipeline.dry_run import Estimate, dry_run
from cppkit.pipeline.runner import STAGES, Runner
from cppkit.protocols import Collective, Dataset, Planner
from cppkit.records.base import Failure
from cppkit.records.plans import Plan, Query
from cppkit.records.results import Stage
from cppkit.records.videos import MAX_STEPS
from cppkit.registry import DEFAULT_PLANNER, Registries, discover
from cppkit.report import Report
from cppkit.store import RunFolder
from cppkit.wishes import checked

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_KEYWORDS = 20
MAX_TEXT = 1000  # characters in a task or a keyword
MAX_STEP = 10_000  # characters in a step that is done: a document's steps can be whole paragraphs


def run(
    pipeline: str | Path | Pipeline,
    overrides: Overrides = (),
    *,
    until: Stage = "report",
    limit: int | None = None,
    registries: Registries | None = None,
) -> Report:
    """Run or resume a pipeline, and give its report.

    Under `torchrun` or `accelerate launch`, every rank but 0 lends its device and then exits.
    """
    registries = registries or discover()
    loaded = _prepared(pipeline, overrides, until, limit, registries)
    several = int(os.environ.get("WORLD_SIZE", "1")) > 1
    sharers = [each for each in descendants(loaded) if several and isinstance(each, Collective)]
    if several and int(os.environ.get("RANK", "0")) > 0:
        if sharers:
            sharers[0].follow()
        raise SystemExit(0)
    try:
        with RunFolder(loaded.output).locked():
            return Runner(loaded, registries).run(until)
    finally:
        if sharers:
            sharers[0].dismiss()


def estimate(
    pipeline: str | Path | Pipeline,
    overrides: Overrides = (),
    *,
    until: Stage = "report",
    limit: int | None = None,
    registries: Registries | None = None,
) -> Estimate:
    """Count a run's examples, calls, tokens and dollars, without calling a chat model."""
    registries = registries or discover()
    loaded = _prepared(pipeline, overrides, until, limit, registries)
    return dry_run(loaded, registries, until)


def plan(
    media: "str | Path | bytes | Image | None",
    task: str,
    keywords: Sequence[str] = (),
    *,
    at: float | None = None,
    planner: Planner | str | Path | dict[str, Any] = DEFAULT_PLANNER,
    done: Sequence[str] = (),
    procedures: Dataset | str | Path | None = None,
) -> Plan:
    """The remaining steps, from a photo, a video's frame at `at` seconds, or the steps done.

    A planner given as a spec is loaded for this call. To plan many times, `build` it once.
    """
    wanted, said = list(dict.fromkeys(_texts(keywords))), _texts(done)
    if not task.strip():
        raise InputError("The task is empty.", 'Name it, as in --task "make French toast".')
    is_long = max(map(len, [task, *wanted])) > MAX_TEXT or any(len(s) > MAX_STEP for s in said)
    if is_long or len(wanted) > MAX_KEYWORDS or len(said) > MAX_STEPS:
        raise InputError(
            f"The limits are {MAX_KEYWORDS} keywords, {MAX_TEXT:,} characters in each of them and "
            f"in the task, and {MAX_STEPS} steps done of {MAX_STEP:,} characters each."
        )
    with _frame(media, at) as image:
        chosen = planner if isinstance(planner, Planner) else build(Planner, planner)
        query = Query(task=task.strip(), keywords=wanted, image=image, done=said)
        [result] = _with_procedures(chosen, procedures).plan([query])
    if isinstance(result, Failure):
        raise CppkitError(f"The planner failed: {result.message}", "Try again, or another planner.")
    return checked(result, wanted)  # whatever the planner says of its own work


def _texts(texts: Sequence[str] | None) -> list[str]:
    return list(filter(None, map(str.strip, [texts] if isinstance(texts, str) else texts or ())))


@contextmanager
def _frame(media: Any, at: float | None) -> Iterator[Path | None]:
    if media is None:
        if at is not None:
            raise InputError("A time was given, and no video.", "Give one, or leave out --at.")
        yield None
    elif isinstance(media, bytes | bytearray | memoryview):
        with TemporaryDirectory() as folder:
            # Its format is read from its content. The ending only says that it is a video.
            file = Path(folder, "bytes" if at is None else "bytes.mp4")
            file.write_bytes(media)
            yield picture(file, at)
    else:
        yield picture(Path(media) if isinstance(media, str) else media, at)


def _with_procedures(planner: Any, procedures: Dataset | str | Path | None) -> Any:
    if procedures is None:
        return planner
    if not (isinstance(planner, Component) and "procedures" in type(planner).model_fields):
        hint = f"Leave out --planner: the default, `{DEFAULT_PLANNER}`, does."
        raise InputError("This planner takes no procedures.", hint)
    if isinstance(procedures, str | Path):
        procedures = dataset_at(Path(procedures).expanduser().absolute(), discover())
    return planner.model_copy(update={"procedures": procedures})


def _prepared(
    pipeline: str | Path | Pipeline,
    overrides: Overrides,
    until: str,
    limit: int | None,
    registries: Registries,
) -> Pipeline:
    if until not in STAGES:
        raise InputError(f"There is no stage '{until}'.", suggest(until, STAGES))
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")
    if not isinstance(pipeline, Pipeline):
        pipeline = load_pipeline(pipeline, overrides, registries)
    elif overrides:
        raise InputError("Overrides apply to a pipeline file.", "Pass the options to Pipeline().")
    return pipeline if limit is None else pipeline.model_copy(update={"limit": limit})
