"""`seeds`: a planner that has a seed runs once for each, every time in a folder of its own."""

from typing import Any

from cppkit.config.schema import Pipeline
from cppkit.config.trials import Trials, candidates
from cppkit.store.folder import folder_names


def seeds_of(pipeline: Pipeline, name: str) -> list[int]:
    """Empty for a planner that has no seed, and so runs once."""
    has_one = any(map(_has_seed, candidates(pipeline.planners[name])))
    return pipeline.seeds if has_one else []


def by_folder(pipeline: Pipeline) -> dict[str, Any]:
    """Every planner that the pipeline runs."""
    found: dict[str, Any] = {}
    for name, planner in pipeline.planners.items():
        seeds = seeds_of(pipeline, name)
        seeded = [_seeded(planner, seed) for seed in seeds] or [planner]
        found |= zip(folder_names(name, seeds), seeded, strict=True)
    return found


def _has_seed(planner: Any) -> bool:
    return "seed" in type(planner).model_fields


def _seeded(planner: Any, seed: int) -> Any:
    if isinstance(planner, Trials):
        return Trials(candidates=[_seeded(each, seed) for each in planner.candidates])
    return planner.model_copy(update={"seed": seed}) if _has_seed(planner) else planner
