"""Puts a plan together from retrieved steps, to overlap most with the weighted plans."""

from collections.abc import Sequence

import numpy as np

from cppkit import Encoder, Example, Query
from cppkit.text import mentions
from cppkit_plugins.planners._overlap import GrowingPlan, agreement
from cppkit_plugins.planners.retrieval.memory import Placed, done, placed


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
    agreeing = agreement(vectors @ vectors.T, threshold)
    is_done = np.zeros(len(pool), bool)
    if query.done:
        is_done = (vectors @ np.asarray(encoder.embed(query.done)).T).max(1) >= threshold

    ends = np.cumsum([len(plan) for plan in plans])
    runs = [range(end - len(plan), end) for end, plan in zip(ends, plans, strict=True)]
    videos, weights = [step.video for step in pool], [weight for _, weight in neighbours]
    plan_so_far = GrowingPlan(agreeing, videos, runs, weights)
    for keyword, found, span in zip(query.keywords, carriers, spans, strict=True):
        so_far = [*query.done, *(pool[index].text for index in plan_so_far.chosen)]
        if not mentions("\n".join(so_far), keyword) and not _is_past(found, neighbours):
            shares = np.array([weight for _, weight in found])
            sure = plan_so_far.votes[:, span] @ shares / max(shares.sum(), 1)
            has_it = ~is_done & [mentions(step.text, keyword) for step in pool]
            overlaps = np.where(has_it, plan_so_far.overlaps_with_each(sure), -1)
            best = int(overlaps.argmax()) if any(has_it) else span.stop
            plan_so_far.add(best, sure[best])
    while len(plan_so_far.chosen) < (query.horizon or len(pool)):
        overlaps = plan_so_far.overlaps_with_each()
        overlaps[plan_so_far.chosen] = overlaps[is_done] = -1
        if query.horizon:  # every place is to be filled, and an equal text would fill none
            texts = {pool[index].text for index in plan_so_far.chosen}
            overlaps[[step.text in texts for step in pool]] = -1
        if overlaps.max() <= (-1 if query.horizon else plan_so_far.overlap()):
            break
        plan_so_far.add(int(overlaps.argmax()))
    alike = agreeing[plan_so_far.chosen]
    places = alike @ [step.place for step in pool] / alike.sum(1)
    ordered = (pool[plan_so_far.chosen[index]].text for index in np.argsort(places))
    return list(dict.fromkeys(ordered))[: query.horizon]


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
