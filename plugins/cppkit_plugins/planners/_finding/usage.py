"""How a library's titles use their words, which shows what tells its tasks apart."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping

from cppkit_plugins.planners._finding.terms import Terms


class TitleUsage:
    def __init__(self, titles: Collection[Terms]) -> None:
        self._size = len(titles)
        self._pairs = {(left, _kind(right)) for title in titles for left, right in title.pairs}
        self._places: dict[str, set[int]] = defaultdict(set)
        for place, title in enumerate(titles):
            for term in title.spelt:
                self._places[term].add(place)

    def share(self, name: Terms, met: Mapping[str, float]) -> float:
        """How much of a name is met. Rare terms count more, though hardly in a small library."""
        weights = {
            term: math.log((self._size + 50) / (len(self._places.get(term, ())) + 3))
            * (0.3 if term in name.minor else 1)
            for term in name.spelt
        }
        return sum(w * met.get(t, 0) for t, w in weights.items()) / (sum(weights.values()) or 1)

    def count(self, terms: Collection[str]) -> int:
        """The titles that have all of these terms."""
        return len(set.intersection(*(self._places[t] for t in terms))) if terms else self._size

    def follows(self, left: str, right: str) -> bool:
        """Whether some title has this pair, with any number for a number."""
        return (left, _kind(right)) in self._pairs


def _kind(term: str) -> str:
    return "#" if term.isdecimal() else term
