"""One plan from several procedures of a task.

Steps picked freely from all of them score well and cannot be followed. So the plan is the rest of
one procedure, in the wording that the others agree on, with what they have and it lacks.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cppkit import Encoder, Video
from cppkit.text import content_stems
from cppkit_plugins.planners._overlap import GrowingPlan, Vectors, agreement

Mask = NDArray[np.bool_]
AGREE = 0.6  # the cosine at which two steps are as likely as not the same action
SAME = 0.65  # the least cosine of two wordings of a step
NEW = 0.6  # the greatest cosine of a step that a procedure lacks, with any that it has
ESSENTIAL = 0.4  # the share of procedures that have a step which none may lack
HAD = 0.25  # the share of a step's wordings that make it one that a procedure has
GOING_ON = 0.6  # the share of procedures that go on past a step, where it is no ending
KEPT = 0.33  # the share of their words that two wordings have in common
REPEAT = 0.85  # the cosine of a step that is said again
MOST_PROCEDURES = 40
MOST_STEPS = 1000  # in all of them
MOST_STARTS = 100
LIKELY = 0.1  # the least chance of a step to start from, against the likeliest
TRIED = 3  # the procedures that are worked on, of which the best is kept
WORKED = 60  # the steps of a plan that are compared. A longer one is taken as it is written.
SHORT = 1e-3  # the odds of a start that has fewer steps left than are wanted


def affordable(procedures: Sequence[Video]) -> list[Video]:
    """The first of them, where a task has very many: each step is compared with every other."""
    sizes = np.cumsum([len(each.steps) for each in procedures[:MOST_PROCEDURES]])
    return list(procedures[: max(1, int((sizes <= MOST_STEPS).sum()))])


class Pool:
    """The steps of a task's procedures, numbered through."""

    def __init__(self, procedures: Sequence[Sequence[str]], encoder: Encoder) -> None:
        self.texts = [step for steps in procedures for step in steps]
        lengths = np.array([len(steps) for steps in procedures])
        self.owners = np.repeat(np.arange(len(procedures)), lengths)
        self.spans = [range(e - n, e) for e, n in zip(np.cumsum(lengths), lengths, strict=True)]
        self.places = np.concatenate([np.linspace(0, 1, length) for length in lengths])
        self.vectors = np.asarray(encoder.embed(self.texts))
        self.cosines = self.vectors @ self.vectors.T
        self.agreeing = agreement(self.cosines, AGREE)
        # Each step's likest in each procedure, and the share of the others that have the step.
        self._likest = np.stack([s.start + self.cosines[:, s].argmax(1) for s in self.spans], 1)
        self.alike = (self.cosines > SAME).astype(np.float32)
        having = np.take_along_axis(self.cosines, self._likest, 1) > SAME
        self.support = (having.sum(1) - 1) / max(len(procedures) - 1, 2)

    def before(self, step: int) -> range:
        return range(self.spans[self.owners[step]].start, step)

    def rest(self, step: int) -> range:
        return range(step, self.spans[self.owners[step]].stop)

    def twins(self, step: int) -> list[int]:
        """The steps that do in other procedures what it does in its own."""
        return [
            int(twin)
            for twin in self._likest[step]
            if twin != step
            and self._likest[twin, self.owners[step]] == step
            and self.cosines[step, twin] > SAME
            and abs(self.places[twin] - self.places[step]) < 0.4
        ]

    def wordings(self, step: int) -> list[int]:
        """Its twins that can stand for it. To an encoder, frying is very like taking out of oil."""
        own = content_stems(self.texts[step])
        theirs = {twin: content_stems(self.texts[twin]) for twin in self.twins(step)}
        return [
            twin
            for twin, words in theirs.items()
            if words != own
            and words[:1] == own[:1]
            and len({*words} & {*own}) >= KEPT * len({*words, *own})
        ]

    def slot(self, step: int, plan: Sequence[int]) -> int:
        """Where in the plan a step goes, by the order of the procedures that have both.

        Only a step that ends its own procedure may follow one that ends another.
        """
        ours, theirs = self._likest[step], self._likest[list(plan)]
        sure = self.agreeing[step, ours] * self.agreeing[np.array(plan)[:, None], theirs]
        later = (sure * np.sign(ours - theirs)).sum(1) + self.places[step] - self.places[list(plan)]
        is_closed = self.places[plan[-1]] == 1 > self.places[step]
        return min(int(np.argmax([0, *np.cumsum(later)])), len(plan) - int(is_closed))


def compose(
    pool: Pool,
    weights: Vectors,
    allowed: Mask | None = None,
    done: Mask | None = None,
    horizon: int | None = None,
) -> tuple[int, list[int]]:
    """The step that the plan starts from, and the plan.

    `weights` has each step's chance of being under way. Steps that are not `allowed` come only
    with their own procedure, and those that are `done` never.
    """
    allowed = np.ones(len(weights), bool) if allowed is None else allowed
    done = np.zeros(len(weights), bool) if done is None else done
    if horizon:
        is_short = np.array([len(pool.rest(step)) < horizon for step in range(len(weights))])
        weights = weights * np.where(is_short, SHORT, 1)
    starts = [int(s) for s in np.argsort(-weights, kind="stable")[:MOST_STARTS] if weights[s] > 0]
    rests = [pool.rest(start)[:WORKED][:horizon] for start in starts]
    growing = GrowingPlan(pool.agreeing, pool.owners.tolist(), rests, weights[starts].tolist())
    likely = [rest for rest in rests if weights[rest.start] >= LIKELY * weights.max()]
    likely.sort(key=lambda rest: -growing.restart(rest).overlap())
    plans = []
    for rest in likely[:TRIED]:
        left = [step for step in pool.rest(rest.start) if not done[step]]
        plan = _improved(pool, growing, left, allowed) if len(left) <= WORKED else left
        plans.append((left[0], plan[:horizon]))
    return max(plans, key=lambda found: growing.restart(found[1][:WORKED]).overlap())


def _improved(pool: Pool, growing: GrowingPlan, rest: list[int], allowed: Mask) -> list[int]:
    plan = [s for at, s in enumerate(rest) if not (pool.cosines[s, rest[:at]] > REPEAT).any()]
    for at, step in enumerate(plan):
        others = plan[:at] + plan[at + 1 :]
        is_new = pool.cosines[others].max(0, initial=0) < np.minimum(pool.cosines[step], REPEAT)
        choices = [step, *(each for each in pool.wordings(step) if allowed[each] and is_new[each])]
        if len(choices) > 1:
            plan[at] = choices[growing.restart(others).overlaps_with_each()[choices].argmax()]
    taken = [*pool.spans[pool.owners[rest[0]]], *plan]
    while True:
        # A procedure has a step if it has it in any of its usual wordings.
        alike = pool.cosines[taken].max(0)
        is_had = (alike >= NEW) | ((pool.alike @ (alike > SAME)) > HAD * pool.alike.sum(1))
        if not (is_lacking := allowed & ~is_had & (pool.support >= ESSENTIAL)).any():
            break
        best = int(np.where(is_lacking, growing.restart(plan).overlaps_with_each(), -1).argmax())
        taken.append(best)
        if (slot := pool.slot(best, plan)) > 0:  # else it is behind us
            plan.insert(slot, best)
    return plan + _ending(pool, plan[-1], allowed & ~is_had)


def _ending(pool: Pool, last: int, is_new: Mask) -> list[int]:
    """What comes next in most procedures that have the last step: some stop short of the oven."""
    rests = [pool.rest(twin)[1:] for twin in pool.twins(last)]
    following = [step for rest in rests for step in rest if is_new[step]]
    if not following or sum(map(bool, rests)) < max(2, GOING_ON * len(rests)):
        return []
    votes = sum(pool.agreeing[following][:, rest].max(1) for rest in rests if rest)
    return [following[int(np.argmax(votes))]] if np.max(votes) > 1.3 else []
