"""The `order` and `overlap` mappers: a judge says which pairs match, and code applies the rules."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from cppkit import (
    Case,
    Component,
    Failure,
    Judge,
    Matches,
    Registries,
    StepMap,
    hookimpl,
    inherited_judge,
)
from cppkit.text import same_text


class OrderMapper(Component):
    """Each reference step in turn takes the first matching plan step after the last one taken."""

    judge: Judge = inherited_judge()
    """Says which pairs of steps match."""

    def map(self, cases: Sequence[Case]) -> list[StepMap | Failure]:
        return _apply(_in_order, self.judge, cases)


class OverlapMapper(Component):
    """Maps as many reference steps as it can, to as many plan steps as it can, in any order.

    Different reference steps may share a plan step. Identical ones may not.
    """

    judge: Judge = inherited_judge()
    """Says which pairs of steps match."""

    def map(self, cases: Sequence[Case]) -> list[StepMap | Failure]:
        return _apply(_in_any_order, self.judge, cases)


def _apply(
    rule: Callable[[Case, Matches], StepMap], judge: Judge, cases: Sequence[Case]
) -> list[StepMap | Failure]:
    return [
        matches if isinstance(matches, Failure) else rule(case, matches)
        for case, matches in zip(cases, judge.match(cases), strict=True)
    ]


def _in_order(case: Case, matches: Matches) -> StepMap:
    taken: list[int | None] = [None] * len(case.reference)
    last = -1
    for i, j in sorted(matches.pairs):
        if taken[i] is None and j > last:
            taken[i] = last = j
    return StepMap(taken=taken)


def _in_any_order(case: Case, matches: Matches) -> StepMap:
    from cppkit_plugins._scoring.grids import as_grid, one_to_one

    # No mapping uses more plan steps than the largest one-to-one matching does. Each group of
    # identical reference steps keeps its plan steps from that matching, and adds all that it can.
    grid = as_grid(case, matches)
    spread = one_to_one(grid)
    groups = defaultdict(list)
    for i, step in enumerate(case.reference):
        groups[same_text(step)].append(i)
    taken: list[int | None] = [None] * len(case.reference)
    for group in groups.values():
        weights = grid[group] * (len(group) + 1)  # one more mapped step outweighs every bonus
        kept = [spread[i] for i in group if i in spread]
        weights[:, kept] += grid[group][:, kept]
        for row, j in one_to_one(weights).items():
            taken[group[row]] = j
    return StepMap(taken=taken)


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.mappers.add("order", OrderMapper)
    registries.mappers.add("overlap", OverlapMapper)
