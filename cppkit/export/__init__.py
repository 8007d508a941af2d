"""A run's examples for other trainers, and its trained models for servers."""

from collections.abc import Sequence
from pathlib import Path

from cppkit.component.base import close_within
from cppkit.errors import InputError
from cppkit.export.examples import PARTS, write_examples
from cppkit.export.folder import claim_folder, replacing_parts
from cppkit.export.models import trained_models
from cppkit.records.base import Record
from cppkit.store import RunFolder, load_results


class Export(Record):
    folder: Path
    examples: dict[str, int]  # by split
    models: dict[str, Path]


def export_run(run: Path, folder: Path, only: str | None, planners: Sequence[str]) -> Export:
    examples = load_results(run).examples
    models = {} if only == "examples" else trained_models(run, planners)
    if only == "models" and not models:
        raise InputError(
            f"{run} has no trained model to export.", "Give a planner `train` options."
        )
    claim_folder(folder)
    parts = [] if only == "models" else [*PARTS]
    if only != "examples":
        every = [each.name for each in run.glob("planners/*")]  # the removed ones too
        parts += [f"models/{name}" for name in (models if planners else every)]
    unfitted = RunFolder(run).read_manifest().unfitted
    for old in (folder / part for part in parts if part.startswith("models/")):
        if old.exists() and old.name in unfitted:
            raise InputError(
                f"The latest run has not trained '{old.name}' yet, so {old} would be lost.",
                "Finish the run, or export with --only examples.",
            )
    with replacing_parts(folder, parts) as draft:
        counts = {} if only == "models" else write_examples(examples, draft, folder)
        for name, planner in models.items():
            (draft / "models" / name).mkdir(parents=True)
            try:
                planner.export(draft / "models" / name)
            finally:
                close_within([planner])
    return Export(folder=folder, examples=counts, models={n: folder / "models" / n for n in models})
