"""`cppkit.run`, `cppkit.estimate` and `cppkit.plan`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cppkit.component.base import descendants
from cppkit.config.loading import Overrides, load_pipeline
from cppkit.config.schema import Pipeline
from cppkit.config.specs import build
from cppkit.errors import CppkitError, InputError, suggest
from cppkit.media import picture
from cppkit.pipeline.dry_run import Estimate, dry_run
from cppkit.pipeline.runner import STAGES, Runner
from cppkit.protocols import Collective, Planner
from cppkit.records.base import Failure
from cppkit.records.plans import Plan, Query
from cppkit.records.results import Stage
from cppkit.registry import DEFAULT_PLANNER, Registries, discover
from cppkit.report import Report
from cppkit.store import RunFolder

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_KEYWORDS = 20
MAX_TEXT = 1000  # characters in a task or a keyword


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
    media: "str | Path | Image",
    task: str,
    keywords: Sequence[str] = (),
    *,
    at: float | None = None,
    planner: Planner | str | Path | dict[str, Any] = DEFAULT_PLANNER,
) -> Plan:
    """The remaining steps, from a photo or from a video's frame at `at` seconds.

    A planner given as a spec is loaded for this call. To plan many times, `build` it once.
    """
    wanted = [keywords] if isinstance(keywords, str) else keywords
    wanted = list(dict.fromkeys(filter(None, map(str.strip, wanted))))
    if not task.strip():
        raise InputError("The task is empty.", 'Name it, as in --task "make French toast".')
    if len(wanted) > MAX_KEYWORDS or max(map(len, [task, *wanted])) > MAX_TEXT:
        raise InputError(
            f"The limits are {MAX_KEYWORDS} keywords, and {MAX_TEXT:,} characters in each of them "
            "and in the task."
        )
    image = picture(Path(media) if isinstance(media, str) else media, at)
    chosen = planner if isinstance(planner, Planner) else build(Planner, planner)
    result = chosen.plan([Query(task=task.strip(), keywords=wanted, image=image)])[0]
    if isinstance(result, Failure):
        raise CppkitError(f"The planner failed: {result.message}", "Try again, or another planner.")
    return result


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
