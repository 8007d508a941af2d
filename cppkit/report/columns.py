"""Scores arranged by metric, with the video that each example came from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cppkit.records.plans import Example
from cppkit.records.results import Results, Scores
from cppkit.stats import Mean, PairedTest, estimate, paired_test

Column = dict[str, float | None]  # one metric's scores by example id; None is unscored


def columns(rows: Iterable[Scores]) -> defaultdict[str, Column]:
    found: defaultdict[str, Column] = defaultdict(dict)
    for row in rows:
        for metric, score in row.scores.items():
            found[metric][row.id] = score
    return found


def over_seeds(runs: Iterable[Iterable[Scores]]) -> defaultdict[str, Column]:
    """Each example's mean over the runs that scored it."""
    found, *others = each = list(map(columns, runs))
    for metric, column in found.items() if others else ():
        found[metric] = {id: mean(run[metric].get(id) for run in each) for id in column}
    return found


def shared_ids(candidates: Iterable[Column]) -> list[str]:
    """The examples that all have scored. A column without any score does not empty the list."""
    scored = [{id for id, score in column.items() if score is not None} for column in candidates]
    return sorted(set.intersection(*filter(None, scored))) if any(scored) else []


def mean(scores: Iterable[float | None]) -> float | None:
    known = sorted(score for score in scores if score is not None)
    return sum(known) / len(known) if known else None


def tested(results: Results) -> list[Example]:
    return [example for example in results.examples if example.split == results.evaluated]


def reference(results: Results, example: Example) -> list[str]:
    return example.customized if results.reference == "customized" else example.generic


@dataclass(frozen=True)
class Resampler:
    """Intervals and tests on columns, over the videos of one run."""

    videos: dict[str, str]  # by example id
    seed: int

    def estimate(self, column: Mapping[str, float | None]) -> Mean:
        return estimate(list(column.values()), [self.videos[id] for id in column], self.seed)

    def test(self, a: Column, b: Column, ids: Sequence[str]) -> PairedTest:
        videos = [self.videos[id] for id in ids]
        return paired_test([a.get(id) for id in ids], [b.get(id) for id in ids], videos, self.seed)
