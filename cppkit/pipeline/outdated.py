"""Removes what a run folder shows of an earlier run, where this run would show something else.

Journals and fits stay, so that an edit which is undone costs no call and no training.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from cppkit.component.base import descendants
from cppkit.component.fingerprint import digest
from cppkit.config.schema import Pipeline
from cppkit.config.specs import PLANNER_FILE, Pretrained
from cppkit.stages.examples import Selection
from cppkit.store import RunFolder
from cppkit.store.manifest import Manifest


def inputs_of(pipeline: Pipeline, selection: Selection, notes: list[str]) -> dict[str, str]:
    """A digest of all that each part of the folder rests on."""
    videos = [(v.id, v.split, v.task, v.steps, v.keywords, v.media) for v in selection.videos]
    corpus = [(video.id, video.task, video.plan) for video in selection.corpus]
    data = digest(videos, selection.starts, corpus, pipeline.label)
    inputs = {"examples": data}
    for name, planner in pipeline.planners.items():
        fit = inputs[f"fit/{name}"] = digest(data, planner)
        plans = digest(fit, pipeline.evaluate, pipeline.seed, sorted(pipeline.probes))
        inputs[f"plans/{name}"] = plans
    inputs["scores"] = digest(pipeline.metrics, pipeline.judge, pipeline.reference, notes)
    report = digest(inputs, list(pipeline.planners), pipeline.seed, selection.coverage)
    return {**inputs, "report": report}


def outdated(
    folder: RunFolder, manifest: Manifest, pipeline: Pipeline, inputs: dict[str, str]
) -> tuple[dict[str, Any], list[Path]]:
    """The manifest's changes and the files to remove, in that order, lest it name one that is gone.

    A folder of format 1 does not say what its parts rest on. They stay until they are rewritten.
    """

    def changed(part: str) -> bool:
        return bool(manifest.inputs) and manifest.inputs.get(part) != inputs.get(part)

    changes: dict[str, Any] = {"inputs": inputs, "planners": []}
    files = []
    if changed("examples") or (pipeline.label is None and folder.labels.exists()):
        changes |= {"coverage": None, "label_models": {}}
        files += [folder.examples, folder.labels]
    in_use = [e.folder.resolve() for e in descendants(pipeline) if isinstance(e, Pretrained)]
    for own in sorted(folder.path.glob("planners/*/")):
        name = own.name
        is_removed = name not in pipeline.planners
        # What a removed planner learnt stays usable: a trial without it must not cost a model.
        is_replaced = not (own / "fits").exists() if is_removed else changed(f"fit/{name}")
        if is_replaced and own.resolve() not in in_use:
            files.append(own / PLANNER_FILE)
        if is_removed or changed(f"plans/{name}") or folder.examples in files:
            files += folder.predictions(name) + folder.scores(name)
        elif changed("scores"):
            files += folder.scores(name)
        else:
            files += folder.probe_files(name, but=pipeline.probes)
            changes["planners"] += [name] * (name in manifest.planners)
    changes["planners"].sort(key=list(pipeline.planners).index)
    files = [file for file in files if file.exists()]
    return changes, files + (folder.reports() if files or changed("report") else [])


def remove(files: list[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            file.parent.rmdir()  # that of a removed planner, if it is empty now
