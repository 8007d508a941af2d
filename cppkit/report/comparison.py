"""Several runs as one: their planners side by side, on the examples that all of them have."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from cppkit.errors import InputError, suggest
from cppkit.records.plans import Example
from cppkit.records.results import (
    Coverage,
    MetricInfo,
    PlannerResults,
    Prediction,
    Results,
    Scores,
)
from cppkit.report import remarks
from cppkit.report.columns import reference, tested
from cppkit.report.data import describe_data
from cppkit.report.numbers import count

OfExample = TypeVar("OfExample", Prediction, Scores)


def run_names(folders: Sequence[Path]) -> list[str]:
    """The folders' names, with as many parent folders as it takes to tell them apart."""
    paths = [folder.resolve().parts[1:] for folder in folders]
    for depth in range(1, max(map(len, paths)) + 1):
        names = ["/".join(parts[-depth:]) for parts in paths]
        if len(set(names)) == len(set(paths)):
            break
    return [f"{n} ({i + 1})" if names.count(n) > 1 else n for i, n in enumerate(names)]


def merge_runs(runs: Mapping[str, Results], metrics: Sequence[str] = ()) -> Results:
    """`metrics` picks some of those that the runs share. Different signatures are refused."""
    for name, run in runs.items():
        if not run.planners:
            raise InputError(f"The run {name} has no scored planner.", "Run it to the end first.")
    chosen = _shared_metrics(runs, metrics)
    examples = {name: {_identity(run, e): e for e in tested(run)} for name, run in runs.items()}
    first = next(iter(runs))
    shared = {k: e for k, e in examples[first].items() if all(k in o for o in examples.values())}
    if not shared:
        raise InputError(
            "These runs have no scored example in common: the same video and step, "
            "with the same task, keywords and reference.",
            "Compare runs of one data set, with the same split, labels and `reference`.",
        )
    planners, notes = {}, []
    for name, run in runs.items():
        ids = {examples[name][key].id: example.id for key, example in shared.items()}
        for planner, found in run.planners.items():
            planners[f"{name}/{planner}" if len(runs) > 1 else planner] = _cut(found, ids)
        notes.append(f"{name}: {remarks.coverage(describe_data(run))}")
        if left := len(tested(run)) - len(ids):
            notes.append(f"{name}: left out {count(left, 'example')} that another run lacks.")
    others = dict.fromkeys(m for run in runs.values() for m in run.metrics if m not in chosen)
    if others and not metrics:
        notes.append(f"Left out, since not every run has them: {', '.join(others)}.")
    return Results(
        seed=runs[first].seed,
        coverage=Coverage(
            videos=len({example.video for run in runs.values() for example in tested(run)}),
            with_media=len({example.video for example in shared.values() if example.image}),
            used=len({example.video for example in shared.values()}),
        ),
        examples=list(shared.values()),
        evaluated=runs[first].evaluated,
        reference=runs[first].reference,
        metrics=chosen,
        planners=planners,
        notes=[*notes, *_own_notes(runs)],
    )


def _shared_metrics(runs: Mapping[str, Results], wanted: Sequence[str]) -> dict[str, MetricInfo]:
    (first_name, first), *others = runs.items()
    shared = [m for m in first.metrics if all(m in run.metrics for _, run in others)]
    if not shared:
        raise InputError("These runs have no metric in common.", "Give them the same `metrics`.")
    for metric in wanted:
        if metric not in shared:
            raise InputError(f"Not every run has the metric '{metric}'.", suggest(metric, shared))
    clashes = {
        metric: f"{first_name} has {first.metrics[metric].signature}, "
        f"and {name} has {run.metrics[metric].signature}"
        for metric in shared
        for name, run in others
        if not _comparable(run.metrics[metric], first.metrics[metric])
    }
    for metric in wanted or shared:
        if metric in clashes:
            fine = " ".join(f"--metric {m}" for m in shared if m not in clashes)
            raise InputError(
                f"The runs' signatures of {metric} differ: {clashes[metric]}.",
                "Score them with the same judge and options"
                + (f", or compare the rest with {fine}." if fine else "."),
            )
    return {metric: first.metrics[metric] for metric in wanted or shared}


def _own_notes(runs: Mapping[str, Results]) -> Iterator[str]:
    """Each note once. One that does not hold for all the runs says whose it is."""
    for note in dict.fromkeys(note for run in runs.values() for note in run.notes):
        names = [name for name, run in runs.items() if note in run.notes]
        yield note if len(names) == len(runs) else f"{', '.join(names)}: {note}"


def _identity(run: Results, example: Example) -> Hashable:
    """Equal ids prove nothing: other labels give other keywords and references under them."""
    steps = tuple(reference(run, example))
    return example.video, example.step, example.task, tuple(example.keywords), steps


def _cut(planner: PlannerResults, ids: Mapping[str, str]) -> PlannerResults:
    def renamed(rows: Iterable[OfExample]) -> list[OfExample]:
        return [row.model_copy(update={"id": ids[row.id]}) for row in rows if row.id in ids]

    return PlannerResults(
        control=planner.control,
        predictions=renamed(planner.predictions),
        scores=renamed(planner.scores),
        probes={probe: renamed(rows) for probe, rows in planner.probes.items()},
        floor=renamed(planner.floor),
        training=planner.training,
    )


def _comparable(a: MetricInfo, b: MetricInfo) -> bool:
    """A signature ends in a digest that a plugin's move changes, and its fingerprint does not."""
    named_alike = a.signature.rpartition("|")[0] == b.signature.rpartition("|")[0]
    return a.signature == b.signature or (named_alike and a.fingerprint == b.fingerprint != "")
