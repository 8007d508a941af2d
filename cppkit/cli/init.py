"""`cppkit init`."""

from pathlib import Path
from typing import Annotated

import typer

from cppkit.cli.console import print_lines
from cppkit.errors import InputError
from cppkit.registry import discover


def command(
    where: Annotated[
        str, typer.Argument(metavar="[FOLDER | plugin]", help="The pipeline's folder, or `plugin`.")
    ] = ".",
    name: Annotated[str | None, typer.Argument(help="After `plugin`: its name.")] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="What the plugin adds: a planner (the default), dataset, metric, judge, ..."
        ),
    ] = None,
) -> None:
    """Start a pipeline for your own videos, or with `init plugin NAME` a plugin package."""
    from cppkit.starters import start_pipeline, start_plugin

    if (where == "plugin") != (name is not None) or (kind and name is None):
        raise InputError(
            "Expected `cppkit init [FOLDER]` or `cppkit init plugin NAME [--kind KIND]`.",
            "For example: cppkit init plugin my-planner",
        )
    if name is not None:
        folder = start_plugin(name, Path(), discover(), kind or "planner")
        print_lines(f"Wrote {folder}/. Next:", f"  pip install -e ./{folder}", f"  pytest {folder}")
    else:
        file = start_pipeline(Path(where), discover())
        videos = file.parent / "videos"
        print_lines(
            f"Wrote {file}. Put your videos in {videos}/, and their steps in {videos}/steps.csv.",
            f"  cppkit annotate {videos}    (proposes the steps, if you have none)",
            f"  cppkit run {file}",
        )
