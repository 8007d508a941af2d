"""`cppkit plan`."""

from pathlib import Path
from typing import Annotated

import typer

import cppkit
from cppkit.cli.arguments import AsJson, PlannerSpec, Procedures
from cppkit.cli.console import print_json, print_lines
from cppkit.registry import DEFAULT_PLANNER

SHOWN_SOURCES = 5


def command(
    media: Annotated[
        Path | None, typer.Argument(metavar="[MEDIA]", help="A photo or a video.")
    ] = None,
    task: Annotated[str, typer.Option(help='What is being done, as in "make French toast".')] = ...,  # type: ignore[assignment]
    keywords: Annotated[
        list[str] | None,
        typer.Option("-k", "--keyword", help='A wish, such as "no dairy". Repeat it.'),
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="SECONDS", help="The moment in a video: 83.5 or 1:23.5.")
    ] = None,
    planner: PlannerSpec = DEFAULT_PLANNER,
    as_json: AsJson = False,
    done: Annotated[
        list[str] | None, typer.Option(metavar="STEP", help="A step that is done. Repeat it.")
    ] = None,
    procedures: Procedures = None,
) -> None:
    """Write the remaining steps from a photo, a moment of a video, or the steps that are done."""
    plan = cppkit.plan(
        media,
        task,
        keywords or [],
        at=_seconds(at),
        planner=planner,
        done=done or [],
        procedures=procedures,
    )
    if as_json:
        print_json(plan.model_dump(exclude_defaults=True))
    else:
        _show(plan)
    for warning in plan.warnings:
        cppkit.monitor().warn(warning)
    if not (plan.steps or plan.earlier):
        raise cppkit.CppkitError("The planner wrote no steps.", "Try another with --planner.")


def _show(plan: cppkit.Plan) -> None:
    """Standard output has the steps alone, so that it can be piped."""
    from cppkit.text import format_plan

    notice = cppkit.monitor().notice
    if plan.sources:
        more = len(plan.sources) - SHOWN_SOURCES
        notice(
            f"From: {', '.join(plan.sources[:SHOWN_SOURCES])}" + f" and {more} more" * (more > 0)
        )
    if plan.seen:
        notice(f"Seen in the frame: {plan.seen}")
    if plan.earlier:
        notice("Taken as done (if that is wrong, say what is with --done):")
        for step in plan.earlier:
            notice(f"  - {' '.join(step.split())}")
    if plan.steps:
        print_lines(format_plan(plan.steps))


def _seconds(time: str | None) -> float | None:
    from cppkit.media import parse_time

    try:
        return None if time is None else parse_time(time)
    except ValueError as error:
        raise cppkit.InputError(f"--at: {error}.") from None
