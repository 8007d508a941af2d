"""What speaks for and against a title being the task that was asked for."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from cppkit_plugins.planners._finding.terms import ACTIONS, JOBS, LIGHT, RIVALS, Terms
from cppkit_plugins.planners._finding.usage import TitleUsage

UNRELATED, SYNONYMOUS = 0.45, 0.8  # cosines of two words


class Evidence(NamedTuple):
    """Each is from 0 to 1, but for `gain`, which is from -1."""

    cosine: float  # of the two whole names
    recall: float  # how much of the request the title answers
    precision: float  # and how much of the title was asked for
    title_head: float  # whether what the title is of was asked for
    request_head: float
    weakest: float  # how well the request's least answered word is
    singled_out: float  # one over the number of titles that have all that was asked of this one
    other_kind: float  # the library knows the request's "iPod shuffle", and this is not it
    other_thing: float  # each has a word that the other lacks, in the same place: Blaze, Surge
    other_name: float  # the request has a name or number that the title lacks
    lead: float  # over the next title's cosine: a small library has one candidate, or none
    gain: float  # in cosine, from the title's other words: "risotto" adds to "rice with mushrooms"
    other_model: float  # each has a number, a side, a meat or a job that the other lacks


# The log-odds of a match, from `benchmarks/finding/fit.py`. The last three fields have rules.
WEIGHTS = (6.9, 3.4, 6.1, 2.1, 1.8, 2.0, 3.9, -0.3, -0.7, -3.1)
BIAS = -16.8
CLEAR_LEAD = 0.18
REWORDED_LEAD = 0.15


def weigh(evidence: Evidence) -> float:
    """Above 0 for a match, and higher for a better one."""
    odds = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, evidence, strict=False))
    if evidence.other_model:  # however alike the rest is
        return min(odds - 10, -1)
    return max(odds, 0) if _stands_alone(evidence) or _is_reworded(evidence) else odds


def _stands_alone(e: Evidence) -> bool:
    """Where just one title is about the thing, "my knife is blunt" need share few of its words."""
    is_about_it = e.title_head > 0.8 and e.lead > CLEAR_LEAD
    return e.singled_out == 1 and (is_about_it or e.weakest > 0.8) and not _is_opposed(e)


def _is_reworded(e: Evidence) -> bool:
    """A title far ahead by the meaning of its other words: "Mow the lawn" for "cut the grass"."""
    return e.lead > REWORDED_LEAD and e.gain > 0 and not _is_opposed(e)


def _is_opposed(e: Evidence) -> bool:
    return max(e.other_kind, e.other_thing, e.other_name) > 0.5


def compare(
    asked: Terms,
    title: Terms,
    cosine: float,
    lead: float,
    gain: float,
    usage: TitleUsage,
    word_cosine: Callable[[str, str], float],
) -> Evidence:
    ours, theirs = asked.met_by(title), title.met_by(asked)
    spare = [t for t in asked.spelt if t not in ours], [t for t in title.spelt if t not in theirs]
    for a, b in product(*spare):
        alike = _likeness(a, b, word_cosine(asked.spelt[a], title.spelt[b]))
        ours[a], theirs[b] = max(ours.get(a, 0), alike), max(theirs.get(b, 0), alike)
    for left, right in asked.pairs[-1:]:  # the "toaster" of "a new cord for my Oster 6329 toaster"
        is_model = left not in spare[0] and (
            left in asked.names or not left.isalpha() or len(left) < 4
        )
        is_common = right.isalpha() and right not in asked.names | asked.heads
        if is_model and is_common and not usage.follows(left, right):
            ours[right] = max(ours.get(right, 0), 0.8)
    swapped = (
        1 - max(ours[a], theirs[b])
        for (a, place), (b, other) in product(_places(asked, spare[0]), _places(title, spare[1]))
        if place == other
    )
    kinds = (
        1 - ours.get(right, 0)
        for left, right in asked.pairs
        if left not in spare[0] and right in spare[0] and usage.follows(left, right)
    )
    names = [t for t in spare[0] if (t in asked.names or t.isdecimal()) and t not in LIGHT]
    return Evidence(
        cosine=cosine,
        lead=lead,
        gain=gain,
        recall=usage.share(asked, ours),
        precision=usage.share(title, theirs),
        title_head=max((theirs.get(head, 0) for head in title.heads), default=0),
        request_head=max((ours.get(head, 0) for head in asked.heads), default=0),
        weakest=min((ours.get(t, 0) for t in asked.spelt if t not in asked.minor), default=0),
        singled_out=1 / usage.count([t for t in theirs if theirs[t] > 0.5 and t not in LIGHT]),
        other_kind=max(kinds, default=0),
        other_thing=max(swapped, default=0),
        other_model=_are_rivals(*spare),
        other_name=max((1 - ours.get(name, 0) for name in names), default=0),
    )


def _places(name: Terms, spare: list[str]) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each spare term with the neighbour that it follows, and that it precedes."""
    for left, right in name.pairs:
        if left in spare and right not in spare:
            yield left, ("done to" if left == name.verb else "before", right)
        if right in spare and left not in spare:
            yield right, ("after", left)


def _likeness(a: str, b: str, cosine: float) -> float:
    if a in ACTIONS and b in ACTIONS:
        return 0.5
    if a.isdecimal() or b.isdecimal() or min(len(a), len(b)) < 3 or _are_rivals([a], [b]):
        return 0
    spelling = SequenceMatcher(None, a, b).ratio()
    if (a[0] == b[0] and spelling >= 0.87 and a not in b and b not in a) or (
        spelling >= 0.7 and cosine > 0.65
    ):
        return 0.9  # a slip, or another spelling
    if ((a in b or b in a) and cosine > 0.5) or {a, b} in ({a, f"re{a}"}, {b, f"re{b}"}):
        return 0.8  # "mayo", "slaw", "restring"
    return 0.8 * min(max((cosine - UNRELATED) / (SYNONYMOUS - UNRELATED), 0), 1)


def _are_rivals(ours: list[str], theirs: list[str]) -> bool:
    if any(map(str.isdecimal, ours)) and any(map(str.isdecimal, theirs)):
        return True
    return any(group.intersection(ours) and group.intersection(theirs) for group in [*RIVALS, JOBS])
