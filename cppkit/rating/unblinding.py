"""From the files that people saved on a rating page to results by planner."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path

from pydantic import ConfigDict, Field

from cppkit.errors import InputError
from cppkit.files import read_rows, require_rows
from cppkit.rating.blinding import Key, Question, key_file
from cppkit.records.base import Record
from cppkit.records.plans import Preference
from cppkit.report import numbers
from cppkit.report.columns import Column, Resampler, mean
from cppkit.report.summary import Contrast
from cppkit.report.tables import Cell, Table, contrast_table
from cppkit.stats import Mean, paired_test

RATING = "rating"


class Answer(Record):
    model_config = ConfigDict(extra="ignore")  # the task and the plans, which `agree` reads

    id: str = Field(pattern=r"^[0-9a-f]+-[0-9]{1,9}$")
    rating: float | None = Field(default=None, ge=1, le=5)
    preferred: Preference | None = None


class Duel(Record):
    """How often people picked planner `a` or planner `b`, and whether that is chance."""

    a: str
    b: str
    wins: int
    ties: int
    losses: int
    p: float | None


class HumanResults(Record):
    ratings: dict[str, Mean] = {}
    tests: list[Contrast] = []
    preferences: list[Duel] = []


def unblind(run: Path, files: Sequence[Path], seed: int) -> HumanResults:
    """Several files pool their answers. A plan's ratings by several people are averaged."""
    given: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    picks: defaultdict[tuple[str, str], list[tuple[float, str]]] = defaultdict(list)
    videos = {}
    for question, answer in _answers(run, files):
        example = question.example
        videos[example.id] = example.video
        if answer.rating is not None:
            for name in question.authors[0]:
                given[name][example.id].append(answer.rating)
        else:
            (left,), (right,) = question.authors
            lead = {"a": 1, "b": -1}.get(answer.preferred or "", 0) * (1 if left < right else -1)
            picks[min(left, right), max(left, right)].append((lead, example.video))
    resampler = Resampler(videos, seed)
    columns: dict[str, Column] = {n: {i: mean(r) for i, r in given[n].items()} for n in given}
    order = sorted(columns, key=lambda name: (-(mean(columns[name].values()) or 0), name))
    tests = {
        (a, b): resampler.test(columns[a], columns[b], list(columns[a]))
        for a, b in combinations(order, 2)
    }
    return HumanResults(
        ratings={name: resampler.estimate(columns[name]) for name in order},
        tests=[Contrast(**t.model_dump(), metric=RATING, a=a, b=b) for (a, b), t in tests.items()],
        preferences=[_duel(*pair, picks[pair], seed) for pair in sorted(picks)],
    )


def human_tables(found: HumanResults) -> list[Table]:
    ratings = [
        [
            Cell(name),
            Cell(numbers.score(r.mean, "rating"), numbers.interval(r.low, r.high, "rating")),
            Cell(f"{r.scored:,}"),
        ]
        for name, r in found.ratings.items()
    ]
    duels = [
        [Cell(str(text)) for text in (d.a, d.b, d.wins, d.ties, d.losses, numbers.p_value(d.p))]
        for d in found.preferences
    ]
    tables = [
        Table(["Planner", "Rating", "Plans"], ratings),
        contrast_table(found.tests, RATING, "rating"),
        Table(["Planner", "Against", "Wins", "Ties", "Losses", "p"], duels, labels=2),
    ]
    return [table for table in tables if table.rows]


def _answers(run: Path, files: Sequence[Path]) -> Iterator[tuple[Question, Answer]]:
    @cache
    def read_key(page: str) -> Key | None:
        file = key_file(run, page)
        return next(iter(read_rows(file, Key)), None) if file.exists() else None

    hint = "Give a file that `Save answers` wrote on a rating page."
    for file in files:
        for answer in require_rows(file, Answer, "holds no answers", hint):
            page, number = answer.id.split("-")
            key = read_key(page)
            if key is None or not 1 <= int(number) <= len(key.questions):
                raise InputError(
                    f"{file}: {answer.id} is not from a rating page of {run}.",
                    "Give the run that the page was made from.",
                )
            field = "rating" if key.mode == "rate" else "preferred"
            if set(answer.model_dump(exclude_none=True)) != {"id", field}:
                raise InputError(f"{file}: {answer.id} must have `{field}`, and no other answer.")
            yield key.questions[int(number) - 1], answer


def _duel(a: str, b: str, picks: list[tuple[float, str]], seed: int) -> Duel:
    leads = [lead for lead, _ in picks]
    test = paired_test(leads, [0] * len(leads), [video for _, video in picks], seed)
    return Duel(
        a=a, b=b, wins=leads.count(1), ties=leads.count(0), losses=leads.count(-1), p=test.p
    )
