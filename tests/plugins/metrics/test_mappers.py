from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from cppkit import Case, Failure, Matches
from cppkit.testing import FakeJudge
from cppkit.testing.contracts import check_mapper
from cppkit_plugins.judges.exact import ExactJudge
from cppkit_plugins.metrics.mapped import StrictIoU
from cppkit_plugins.metrics.mappers import OrderMapper, OverlapMapper


class Scripted(FakeJudge):
    verdict: Matches | Failure

    def match(self, cases):
        return [self.verdict for _ in cases]


@st.composite
def judged(draw):
    """Few distinct steps, so that they repeat, under a judge that need not be consistent."""
    reference = draw(st.lists(st.sampled_from("abc"), min_size=1, max_size=5))
    plan = ["step"] * draw(st.integers(0, 4))
    cells = product(range(len(reference)), range(len(plan)))
    pairs = draw(st.permutations([cell for cell in cells if draw(st.booleans())]))
    return Case(reference=reference, plan=plan), Scripted(verdict=Matches(pairs=pairs))


def mappings(case, judge):
    """Every way to give each reference step a matching plan step, or none."""
    rows = range(len(case.reference))
    return list(product(*([None, *(j for i, j in judge.verdict.pairs if i == r)] for r in rows)))


def used(mapping):
    return [j for j in mapping if j is not None]


@given(judged())
def test_order_is_the_earliest_of_all_increasing_mappings(drawn):
    case, judge = drawn
    increasing = [m for m in mappings(case, judge) if used(m) == sorted(set(used(m)))]
    earliest = min(increasing, key=lambda m: [len(case.plan) if j is None else j for j in m])
    assert tuple(OrderMapper(judge=judge).map([case])[0].taken) == earliest


@given(judged())
def test_overlap_is_the_best_of_all_legal_mappings(drawn):
    case, judge = drawn

    def is_legal(mapping):
        taken = [pair for pair in zip(case.reference, mapping, strict=True) if pair[1] is not None]
        return len(taken) == len(set(taken))

    def merit(mapping):
        return len(used(mapping)), len(set(used(mapping)))

    legal = list(filter(is_legal, mappings(case, judge)))
    found = tuple(OverlapMapper(judge=judge).map([case])[0].taken)
    assert found in legal
    assert merit(found) == max(map(merit, legal))


@given(judged())
def test_strict_miou_counts_the_largest_one_to_one_matching(drawn):
    case, judge = drawn
    k = max(len(set(used(mapping))) for mapping in mappings(case, judge))
    assert StrictIoU(judge=judge).score([case]) == [k / (len(case.reference) + len(case.plan) - k)]


def test_steps_that_differ_in_case_alone_may_not_share_a_plan_step():
    case = Case(reference=["Stir.", "stir"], plan=["stir"])
    assert used(OverlapMapper(judge=ExactJudge()).map([case])[0].taken) == [0]


def test_a_judges_failure_is_passed_on():
    judge = Scripted(verdict=Failure(message="no answer", kind="provider"))
    for mapper in (OrderMapper, OverlapMapper):
        assert mapper(judge=judge).map([Case(reference=["a"], plan=["a"])]) == [judge.verdict]


def test_both_keep_the_contract():
    check_mapper(OrderMapper(judge=ExactJudge()))
    check_mapper(OverlapMapper(judge=ExactJudge()))
