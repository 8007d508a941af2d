"""Puts a plan together from retrieved steps, to overlap most with the weighted plans."""

from collections.abc import Sequence

import numpy as np

from cppkit import Encoder, Example, Query
from cppkit.text import mentions
from cppkit_plugins.planners.retrieval.frames import Vectors
from cppkit_plugins.planners.retrieval.memory import Placed, done, placed

SOFTNESS = 0.06  # of the threshold, so that a near miss counts for something
OWN_VOTE = 0.3  # a step agrees with its own video in any case, which says less


class GrowingPlan:
    """A growing plan, and its overlap with each retrieved plan, any of which may be the true one.

    `votes` has a row for each step to choose from. Its first columns are the plans' steps.
    """

    def __init__(self, votes: Vectors, lengths: list[int], weights: list[float]) -> None:
        self.chosen: list[int] = []
        self._lengths = np.array(lengths)
        self._starts = np.cumsum(lengths) - lengths
        self._votes = votes[:, : sum(lengths)]
        self._weights = np.array(weights) / sum(weights)
        self._free = np.ones(sum(lengths))  # how far each retrieved step is still without a partner
        self._shared = np.zeros(len(lengths))

    def overlap(self) -> float:
        return float(self._overlap(self._shared, len(self.chosen)))

    def overlaps_with_each(self, sure: Vectors | float = 0) -> Vectors:
        """`sure` is a step's chance of being right that does not come from these plans."""
        return self._overlap(self._shared + self._gains(sure), len(self.chosen) + 1)

    def add(self, index: int, sure: Vectors | float = 0) -> None:
        self.chosen.append(index)
        self._shared += self._gains(sure)[index]
        claims = self._votes[index] * self._free
        for start, length in zip(self._starts, self._lengths, strict=True):
            partner = start + claims[start : start + length].argmax()
            self._free[partner] -= claims[partner]

    def _gains(self, sure: Vectors | float) -> Vectors:
        best = np.maximum.reduceat(self._votes * self._free, self._starts, axis=1)
        return np.asarray(1 - (1 - best) * (1 - np.reshape(sure, (-1, 1))))

    def _overlap(self, shared: Vectors, size: int) -> Vectors:
        shared = np.minimum(shared, self._lengths)
        return np.asarray(shared / (self._lengths + size - shared) @ self._weights)


def compose(
    query: Query,
    neighbours: Sequence[tuple[Example, float]],
    carriers: Sequence[Sequence[tuple[Placed, float]]],
    encoder: Encoder,
    threshold: float,
) -> list[str]:
    """First a step for each keyword, then others for as long as they help, in their usual order."""
    plans = [placed(window) for window, _ in neighbours]
    pool = [step for plan in plans for step in plan]
    spans = []
    for keyword, found in zip(query.keywords, carriers, strict=True):
        spans.append(slice(len(pool), len(pool) + len(found)))
        # The plain step serves where training has none with this keyword, or none that is typical.
        pool += [*(step for step, _ in found), Placed(f"add the {keyword}", "", query.task, 0.5)]
    vectors = np.asarray(encoder.embed([step.text for step in pool]))
    agreement = 1 / (1 + np.exp((threshold - vectors @ vectors.T) / SOFTNESS))
    videos = np.array([step.video for step in pool])
    votes = agreement * np.where(videos[:, None] == videos, OWN_VOTE, 1)

    is_done = np.zeros(len(pool), bool)
    if query.done:
        is_done = (vectors @ np.asarray(encoder.embed(query.done)).T).max(1) >= threshold

    plan_so_far = GrowingPlan(
        votes, [len(plan) for plan in plans], [weight for _, weight in neighbours]
    )
    for keyword, found, span in zip(query.keywords, carriers, spans, strict=True):
        so_far = [*query.done, *(pool[index].text for index in plan_so_far.chosen)]
        if not mentions("\n".join(so_far), keyword) and not _is_past(found, neighbours):
            shares = np.array([weight for _, weight in found])
            sure = votes[:, span] @ shares / max(shares.sum(), 1)
            has_it = ~is_done & [mentions(step.text, keyword) for step in pool]
            overlaps = np.where(has_it, plan_so_far.overlaps_with_each(sure), -1)
            plan_so_far.add(int(overlaps.argmax()) if any(has_it) else span.stop, sure)
    while True:
        overlaps = plan_so_far.overlaps_with_each()
        overlaps[plan_so_far.chosen] = overlaps[is_done] = -1
        if overlaps.max() <= plan_so_far.overlap():
            break
        plan_so_far.add(int(overlaps.argmax()))
    alike = agreement[plan_so_far.chosen]
    places = alike @ [step.place for step in pool] / alike.sum(1)
    return list(dict.fromkeys(pool[plan_so_far.chosen[index]].text for index in np.argsort(places)))


def _is_past(
    carriers: Sequence[tuple[Placed, float]], neighbours: Sequence[tuple[Example, float]]
) -> bool:
    """Whether a keyword's step is behind us, which can be only where windows keep those."""
    windows, weights = zip(*neighbours, strict=True)
    if not carriers or all(
        mentions("\n".join(w.customized), k) for w in windows for k in w.keywords
    ):
        return False
    now = np.average([done(window) for window in windows], weights=weights)
    due = np.average([step.place for step, _ in carriers], weights=[w for _, w in carriers])
    return bool(due < now)
