"""A plan's expected overlap with weighted plans, any of which may be the true one."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.floating[Any]]
SOFTNESS = 0.06  # of the threshold, so that a near miss counts for something
OWN_VOTE = 0.3  # a step agrees with its own video in any case, which says less


def agreement(cosines: Vectors, threshold: float) -> Vectors:
    """The chance that two steps are the same action."""
    return np.asarray(1 / (1 + np.exp((threshold - cosines) / SOFTNESS)))


class GrowingPlan:
    """`agreeing` and `owners` are of the steps to choose from, and `plans` are runs of them."""

    def __init__(
        self,
        agreeing: Vectors,
        owners: Sequence[Any],
        plans: Sequence[range],
        weights: Sequence[float],
    ) -> None:
        self.votes = agreeing * np.where(np.equal.outer(owners, owners), OWN_VOTE, 1)
        self._lengths = np.array([len(plan) for plan in plans])
        self._weights = np.array(weights) / sum(weights)
        offsets = np.arange(self._lengths.max())[:, None]
        self._exists = offsets < self._lengths
        steps = np.where(self._exists, offsets + [plan.start for plan in plans], 0)
        self._votes = self.votes.astype(np.float32)[:, steps]  # by step, offset and plan
        self.restart()

    def restart(self, steps: Iterable[int] = ()) -> "GrowingPlan":
        self.chosen: list[int] = []
        self._free = self._exists.astype(np.float32)  # how far each step is still without a partner
        self._shared = np.zeros(len(self._lengths))
        for step in steps:
            self.add(step)
        return self

    def overlap(self) -> float:
        return float(self._overlap(self._shared, len(self.chosen)))

    def overlaps_with_each(self, sure: Vectors | float = 0) -> Vectors:
        """`sure` is a step's chance of being right that does not come from these plans."""
        gains = 1 - (1 - (self._votes * self._free).max(1)) * (1 - np.reshape(sure, (-1, 1)))
        return self._overlap(self._shared + gains, len(self.chosen) + 1)

    def add(self, index: int, sure: float = 0) -> None:
        self.chosen.append(index)
        claims = self._votes[index] * self._free
        best = claims.max(0)
        self._shared += 1 - (1 - best) * (1 - sure)
        self._free[claims.argmax(0), np.arange(len(best))] -= best

    def _overlap(self, shared: Vectors, size: int) -> Vectors:
        shared = np.minimum(shared, self._lengths)
        return np.asarray(shared / (self._lengths + size - shared) @ self._weights)
