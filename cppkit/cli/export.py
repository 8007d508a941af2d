"""cppkit export."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from cppkit import Component, Exportable, Planner
from cppkit.cli.arguments import AsJson
from cppkit.errors import InputError, suggest


def command(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    output: Annotated[
        Path | None, typer.Option(help="The folder to write.", show_default="RUN/export")
    ] = None,
    only: Annotated[
        Literal["examples", "models"] | None, typer.Option(help="Write just one of the two.")
    ] = None,
    planner: Annotated[
        list[str] | None, typer.Option(help="Write this planner's model only. May be repeated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a run's examples for TRL and LLaMA-Factory, and its trained models for a server."""
    from cppkit.cli.console import print_json
    from cppkit.cli.table import say
    from cppkit.export.examples import claim_folder, export_examples
    from cppkit.store import load_results

    results = load_results(run)
    trained = {} if only == "examples" else _models(run, planner or ())
    if only == "models" and not trained:
        raise InputError(
            f"{run} has no trained model to export.", "Give a planner `train` options."
        )
    folder = output or run / "export"
    claim_folder(folder)
    counts = {} if only == "models" else export_examples(results.examples, folder)
    models = {name: folder / "models" / name for name in trained}
    for name, target in models.items():
        _write_model(trained[name], target)
    if as_json:
        return print_json({"folder": folder, "examples": counts, "models": models})
    if counts:
        splits = ", ".join(f"{number:,} {split}" for split, number in counts.items())
        say(f"Wrote the examples ({splits}) to {folder}.")
    for name, target in models.items():
        say(f"Wrote the model of {name} to {target}.")


def _models(run: Path, wanted: Sequence[str]) -> dict[str, Exportable]:
    from cppkit import build
    from cppkit.config.specs import PLANNER_FILE

    folders = {file.parent.name: file.parent for file in run.glob(f"planners/*/{PLANNER_FILE}")}
    for name in wanted:
        if name not in folders:
            raise InputError(f"{run} has no fitted planner '{name}'.", suggest(name, folders))
    # A zero-shot planner's model would be a copy of the hub's.
    names = wanted or [name for name in sorted(folders) if _has_learnt(folders[name])]
    models = {}
    for name in names:
        planner = build(Planner, folders[name])
        if isinstance(planner, Exportable):
            models[name] = planner
        elif wanted:
            raise InputError(f"The planner '{name}' has no model to export.")
    return models


def _has_learnt(folder: Path) -> bool:
    """Whether the planner's latest fit wrote files. Earlier fits are kept beside it."""
    from cppkit.config.specs import PLANNER_FILE
    from cppkit.config.yaml_text import read_yaml

    latest = read_yaml(folder / PLANNER_FILE).get("fit")
    return any(folder.glob(f"fits/{latest}/*"))


def _write_model(planner: Exportable, target: Path) -> None:
    """A model is many files, and a server must never find half of them."""
    draft = target.with_name(f".{target.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        planner.export(draft)
        shutil.rmtree(target, ignore_errors=True)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        if isinstance(planner, Component):
            planner.close()
