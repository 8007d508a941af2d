"""The `draft` option: another planner's plan, which the model is shown and revises.

The draft is made without the keywords, so that following them is the model's own work.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path

from cppkit import CppkitError, Example, Failure, Plan, Planner, Query, Trainable, monitor
from cppkit.files import read_rows, write_rows

FOLDS = 10  # a training frame's draft comes from a planner that was fitted on the other folds


class DraftedQuery(Query):
    draft: list[str]


class DraftedExample(Example):
    draft: list[str]

    @property
    def query(self) -> DraftedQuery:
        return DraftedQuery(**dict(super().query), draft=self.draft)


def without_keywords(query: Query) -> Query:
    return query.model_copy(update={"keywords": [], "avoid": []})


def drafts_for(planner: Planner, queries: Sequence[Query]) -> list[Plan | Failure]:
    """A query that the planner has nothing for gets an empty draft, with the reason."""
    bare = [without_keywords(query) for query in queries]
    distinct = {query.model_dump_json(): query for query in bare}
    drafts = dict(zip(distinct, planner.plan(list(distinct.values())), strict=True))
    for key, draft in drafts.items():
        if isinstance(draft, Failure) and draft.kind == "input":
            drafts[key] = Plan(steps=[], warnings=[f"There was no draft: {draft.message}"])
    return [drafts[query.model_dump_json()] for query in bare]


def fit_drafter(
    planner: Planner, train: Sequence[Example], validation: Sequence[Example], workdir: Path
) -> Planner:
    if not isinstance(planner, Trainable):
        return planner
    workdir.mkdir(parents=True, exist_ok=True)
    return planner.fit(train, validation, workdir)


def training_drafts(
    planner: Planner, train: Sequence[Example], examples: Sequence[Example], workdir: Path
) -> list[list[str]]:
    """A draft for each of `examples`, by a planner that was fitted without the example's video.

    A draft that knew the video would be its answer, and the model would learn only to copy.
    """
    drafts: dict[str, list[str]] = {}
    videos = sorted({(example.task, example.video) for example in examples})
    with monitor().progress("Drafting", len(examples)) as advance:
        for number in range(min(FOLDS, len(videos))):
            fold = {video for _, video in videos[number::FOLDS]}  # each task is spread over all
            held_out = [example for example in examples if example.video in fold]
            others = [example for example in train if example.video not in fold]
            plans = _fold_drafts(planner, others, held_out, workdir / f"fold-{number}")
            drafts |= {e.id: plan.steps for e, plan in zip(held_out, plans, strict=True)}
            advance(len(held_out))
    return [drafts[example.id] for example in examples]


def _fold_drafts(
    planner: Planner, train: Sequence[Example], held_out: Sequence[Example], workdir: Path
) -> list[Plan]:
    """They are kept, so that a stopped training goes on with the drafts that it began with."""
    stored = workdir.with_suffix(".jsonl")
    if not stored.exists():
        # As validation examples, their videos are also left out of a planner's own `procedures`.
        fitted = fit_drafter(planner, train, held_out, workdir)
        write_rows(stored, [Plan(steps=steps) for steps in steps_for(fitted, held_out)])
        shutil.rmtree(workdir, ignore_errors=True)
    return read_rows(stored, Plan)


def steps_for(drafter: Planner, examples: Sequence[Example]) -> list[list[str]]:
    """The drafts for examples to learn from, none of which may fail or know its own video."""
    drafts = []
    plans = drafts_for(drafter, [example.query for example in examples])
    for example, plan in zip(examples, plans, strict=True):
        if isinstance(plan, Failure):
            raise CppkitError(
                f"The draft for {example.id} failed: {plan.message}",
                "Run the same command again: the drafts so far are kept.",
            )
        if example.video in plan.sources:
            raise CppkitError(
                f"The draft for {example.id} was made from that very video.",
                "Give `draft` a planner that this pipeline fits, and not a trained folder.",
            )
        drafts.append(plan.steps)
    return drafts


def with_drafts(examples: Sequence[Example], drafts: Sequence[list[str]]) -> list[DraftedExample]:
    return [
        DraftedExample.model_validate(dict(example, draft=draft))
        for example, draft in zip(examples, drafts, strict=True)
    ]
