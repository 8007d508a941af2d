"""How well a judge agrees with labels: of step matches, of ratings and of preferences."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

from cppkit.errors import InputError
from cppkit.evaluate.rows import AnyRow, PreferenceRow, RatingRow, StepRow, groups, read
from cppkit.records.base import Failure, Record
from cppkit.records.plans import Case, Comparison, Matches, Preference
from cppkit.report.columns import mean
from cppkit.stages.work import Job, Tally, Work
from cppkit.stats import ALPHA, RESAMPLES

SWAPPED = {"a": "b", "b": "a", "tie": "tie"}


class Agreement(Record):
    """A figure that is undefined, such as kappa where every answer is the same, is None."""

    n: int  # rows that the judge answered
    unscored: int


class StepAgreement(Agreement):
    kappa: float | None
    low: float | None  # of kappa's 95% interval, over groups
    high: float | None
    accuracy: float | None
    precision: float | None
    recall: float | None


class RatingAgreement(Agreement):
    spearman: float | None
    kendall: float | None
    mean_absolute_error: float | None
    bias: float | None  # the judge's mean minus the labels'


class PreferenceAgreement(Agreement):
    """Each pair is judged in both orders, and both verdicts count."""

    kappa: float | None
    low: float | None
    high: float | None
    accuracy: float | None
    consistency: float | None  # the share of pairs with one verdict in both orders
    position_bias: float | None  # the share of verdicts for the first plan minus the second's


def agree_file(path: Path, judge: Any) -> Agreement:
    """The label on the rows, `match`, `rating` or `preferred`, says what is measured."""
    fields = {name for row in read(path, AnyRow) for name in row.model_fields_set}
    match [label for label in ("match", "rating", "preferred") if label in fields]:
        case ["match"]:
            return on_steps(read(path, StepRow), judge)
        case ["rating"]:
            return on_ratings(read(path, RatingRow), judge)
        case ["preferred"]:
            return on_preferences(read(path, PreferenceRow), judge)
        case []:
            raise InputError(
                f"{path} has no labels.", "Give each row a `match`, a `rating` or a `preferred`."
            )
        case labels:
            raise InputError(
                f"{path} mixes the labels {' and '.join(labels)}.", "Keep one kind in each file."
            )


def on_steps(rows: list[StepRow], judge: Any) -> StepAgreement:
    # Each pair goes alone. Its neighbours in the file would hint at its label.
    cases = [Case(reference=[row.reference], plan=[row.step], task=row.task) for row in rows]
    verdicts = _ask(judge, "match", cases, Matches)
    answered = [
        (row.match, bool(verdict.pairs), group)
        for row, verdict, group in zip(rows, verdicts, groups(rows), strict=True)
        if verdict is not None
    ]
    return StepAgreement(
        n=len(answered),
        unscored=len(rows) - len(answered),
        precision=mean([label for label, verdict, _ in answered if verdict]),
        recall=mean([verdict for label, verdict, _ in answered if label]),
        **_kappa_and_accuracy(answered),
    )


def on_ratings(rows: list[RatingRow], judge: Any) -> RatingAgreement:
    from scipy.stats import kendalltau, spearmanr

    cases = [Case(reference=[], plan=r.plan, task=r.task, keywords=r.keywords) for r in rows]
    verdicts = _ask(judge, "rate", cases, float)
    labels = [row.rating for row, given in zip(rows, verdicts, strict=True) if given is not None]
    ratings = [given for given in verdicts if given is not None]
    errors = [given - label for given, label in zip(ratings, labels, strict=True)]
    ranked = len(set(labels)) > 1 and len(set(ratings)) > 1
    return RatingAgreement(
        n=len(ratings),
        unscored=len(rows) - len(ratings),
        spearman=spearmanr(labels, ratings).statistic if ranked else None,
        kendall=kendalltau(labels, ratings).statistic if ranked else None,
        mean_absolute_error=mean([abs(error) for error in errors]),
        bias=mean(errors),
    )


def on_preferences(rows: list[PreferenceRow], judge: Any) -> PreferenceAgreement:
    comparisons = [
        Comparison(task=row.task, keywords=row.keywords, a=first, b=second)
        for row in rows
        for first, second in ((row.a, row.b), (row.b, row.a))
    ]
    verdicts = _ask(judge, "prefer", comparisons, Preference)
    answered = [
        (row.preferred, shown, swapped, group)
        for row, shown, swapped, group in zip(
            rows, verdicts[::2], verdicts[1::2], groups(rows), strict=True
        )
        if shown and swapped
    ]
    picks = [pick for _, shown, swapped, _ in answered for pick in (shown, swapped)]
    return PreferenceAgreement(
        n=len(answered),
        unscored=len(rows) - len(answered),
        consistency=mean([shown == SWAPPED[swapped] for _, shown, swapped, _ in answered]),
        position_bias=mean([(pick == "a") - (pick == "b") for pick in picks]),
        **_kappa_and_accuracy(
            [
                (label, verdict, group)
                for label, shown, swapped, group in answered
                for verdict in (shown, SWAPPED[swapped])
            ]
        ),
    )


def _ask(judge: Any, method: str, items: Sequence[Any], result_type: Any) -> list[Any]:
    """The judge's answers, with None for a failure."""
    job = f"judge: {method}"
    answers = Work().compute(Job(job, judge, getattr(judge, method), result_type), items)
    Tally().add(job, [f"item {i + 1}" for i in range(len(items))], answers)  # warns of failures
    return [None if isinstance(answer, Failure) else answer for answer in answers]


def _kappa_and_accuracy(answers: Sequence[tuple[Hashable, Hashable, str]]) -> dict[str, Any]:
    """From (label, verdict, group): Cohen's kappa, with a bootstrap interval over groups."""
    import numpy as np

    if not answers:
        return dict.fromkeys(["kappa", "low", "high", "accuracy"])
    labels, verdicts, members = zip(*answers, strict=True)
    classes, codes = np.unique([labels, verdicts], return_inverse=True)
    names, group = np.unique(members, return_inverse=True)
    tables = np.zeros((len(names), len(classes), len(classes)))
    np.add.at(tables, (group, *codes.reshape(2, -1)), 1)

    def kappa(table: Any) -> float | None:
        share = table / table.sum()
        chance = share.sum(axis=0) @ share.sum(axis=1)
        return float((share.trace() - chance) / (1 - chance)) if chance < 1 else None

    random = np.random.default_rng(0)
    draws = (random.integers(len(names), size=len(names)) for _ in range(RESAMPLES))
    resampled = [value for draw in draws if (value := kappa(tables[draw].sum(0))) is not None]
    low = high = None
    if len(names) > 1 and resampled:
        low, high = np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2]).tolist()
    accuracy = mean([label == verdict for label, verdict, _ in answers])
    return {"kappa": kappa(tables.sum(0)), "low": low, "high": high, "accuracy": accuracy}
