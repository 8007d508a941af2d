"""The closed-vocabulary originals. Steps are compared as the `exact` judge compares them."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from cppkit import Case, Component
from cppkit.text import same_text
from cppkit_plugins._scoring import BATCH


class ClosedMetric(Component):
    batch_hint: ClassVar[int] = BATCH

    def score(self, cases: Sequence[Case]) -> list[float | None]:
        return [
            self.value(list(map(same_text, case.reference)), list(map(same_text, case.plan)))
            if case.reference
            else None
            for case in cases
        ]

    @abstractmethod
    def value(self, reference: list[str], plan: list[str]) -> float: ...


class SuccessRate(ClosedMetric):
    """1 if the plan is the reference, step for step."""

    def value(self, reference: list[str], plan: list[str]) -> float:
        return float(plan == reference)


class MeanAccuracy(ClosedMetric):
    """The share of reference steps that the plan has at the same position."""

    def value(self, reference: list[str], plan: list[str]) -> float:
        return sum(a == b for a, b in zip(reference, plan, strict=False)) / len(reference)


class MeanIoU(ClosedMetric):
    """The Jaccard index of the two sets of steps, for each example."""

    def value(self, reference: list[str], plan: list[str]) -> float:
        return len(set(reference) & set(plan)) / len(set(reference) | set(plan))
