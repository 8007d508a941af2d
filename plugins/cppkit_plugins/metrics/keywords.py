"""Metrics of how well a plan follows its keywords. A case without any is left out."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import ClassVar

from cppkit import ApproximateJudge, Case, Component, Failure, Judge, Plan, Scale, inherited_judge
from cppkit.text import mentions
from cppkit.wishes import knowledge_files, read_wish, unmet
from cppkit_plugins._scoring import BATCH


class KeywordCoverage(Component):
    """The share of the keywords that the plan mentions, inflections allowed. Needs no model."""

    version: ClassVar[int] = 2
    batch_hint: ClassVar[int] = BATCH

    def score(self, cases: Sequence[Case]) -> list[float | None]:
        return [
            fmean(mentions("\n".join(case.plan), keyword) for keyword in case.keywords)
            if case.keywords
            else None
            for case in cases
        ]


class WishesKept(Component):
    """The share of the keywords that the plan meets: "no dairy" by using none. Needs no model."""

    batch_hint: ClassVar[int] = BATCH

    @property
    def shipped_files(self) -> list[Path]:
        return knowledge_files()

    def score(self, cases: Sequence[Case]) -> list[float | None]:
        return [self._share(case) for case in cases]

    def _share(self, case: Case) -> float | None:
        """Remarks, which words cannot check, are left out. An empty plan keeps no wish."""
        wishes = [wish for wish in map(read_wish, case.keywords) if wish.kind != "remark"]
        plan = Plan(steps=case.plan)
        return fmean(bool(case.plan) and not unmet(w, plan) for w in wishes) if wishes else None


class Relevance(Component):
    """The judge's rating, from 1 to 5, of how well the plan works its keywords in."""

    judge: Judge = inherited_judge()
    """Gives the rating."""

    scale: ClassVar[Scale] = "rating"

    @property
    def note(self) -> str | None:
        return self.judge.rating_note if isinstance(self.judge, ApproximateJudge) else None

    def score(self, cases: Sequence[Case]) -> list[float | Failure | None]:
        ratings = iter(self.judge.rate([case for case in cases if case.keywords]))
        return [next(ratings) if case.keywords else None for case in cases]
