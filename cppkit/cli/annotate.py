"""`cppkit annotate`: propose timed steps for raw videos."""

from pathlib import Path
from typing import Annotated

import typer

from cppkit.cli.arguments import Spec
from cppkit.cli.console import print_lines
from cppkit.errors import CppkitError, InputError
from cppkit.monitoring import Meter, monitor, watching


def command(
    folder: Annotated[Path, typer.Argument(help="A folder of videos.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", dir_okay=False, help="The table. Default: FOLDER/steps.csv."
        ),
    ] = None,
    annotator: Spec = "narration",
    task: Annotated[
        str, typer.Option(help="The task of every video that has none in the table.")
    ] = "",
    limit: Annotated[
        int | None, typer.Option(min=1, help="Annotate at most this many more videos.")
    ] = None,
    max_cost: Annotated[
        float | None, typer.Option(min=0, help="Stop once this many dollars are spent.")
    ] = None,
    procedures: Annotated[
        Path | None,
        typer.Option(
            help="Written procedures, whose steps are timed in the videos that follow them."
        ),
    ] = None,
) -> None:
    """Propose the task and timed steps of raw videos, as a table to correct.

    They come from a video's subtitles or speech, and in a silent one from its frames. An untimed
    list of steps gets its times. What is in the table is never changed.
    """
    import cppkit
    from cppkit.annotating import annotate_folder
    from cppkit.config.specs import dataset_at

    path = output or folder / "steps.csv"
    table = cppkit.build(cppkit.Dataset, {"use": "table", "path": path})
    with watching(meter := Meter(max_cost=max_cost)):
        chosen = cppkit.build(cppkit.Annotator, annotator)
        if procedures:
            if "procedures" not in type(chosen).model_fields:
                raise InputError("This annotator takes no --procedures.", "Use `narration`.")
            chosen = chosen.model_copy(update={"procedures": dataset_at(procedures)})
        outcome = annotate_folder(folder, table, chosen, task.strip(), limit)

    for name, annotation in outcome.proposed.items():
        steps = (f"{_seconds(step.start):>9}  {step.text}" for step in annotation.steps)
        used = f" (from {' and '.join(annotation.sources)})" if annotation.sources else ""
        print_lines(f"{name}: {annotation.task}{used}", *steps)
        for warning in annotation.warnings:
            monitor().warn(f"{name}: {warning}")
    print_lines(f"{path}: {len(outcome.proposed):,} new, {outcome.kept:,} kept as they were.")
    if outcome.proposed:
        monitor().notice("These are a model's proposals. Check them in a spreadsheet before use.")
    for model, usage in meter.usage.get("", {}).items():
        if usage.cost != 0:
            cost = "price unknown" if usage.cost is None else f"${usage.cost:.4f}"
            monitor().notice(f"{model}: {usage.calls:,} calls, {cost}.")
    for name, failure in outcome.failed.items():
        monitor().warn(f"{name}: {failure.message}")
    if outcome.failed:
        hint = "The others are in the table. Run the same command again to retry these."
        raise CppkitError(f"{len(outcome.failed):,} of the videos could not be annotated.", hint)


def _seconds(time: float | None) -> str:
    return "-" if time is None else f"{time:.1f} s"
