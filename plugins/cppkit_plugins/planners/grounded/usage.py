"""How a library's procedures use a thing: in which steps, and with which words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from cppkit import Video
from cppkit.text import STOP_WORDS, mentions, stems, words

MOST_USES = 60
PREPOSITIONS = frozenset({"at", "for", "from", "in", "into", "on", "onto", "over", "until", "with"})


class Usage:
    def __init__(self, procedures: Sequence[Video]) -> None:
        self._procedures = procedures

    def steps_with(self, thing: str) -> list[str]:
        having = min((self._by_stem.get(stem, []) for stem in stems(thing)), key=len, default=[])
        return [step for step in having if mentions(step, thing)][:MOST_USES]

    def verb(self, thing: str, steps: Sequence[str], weights: Sequence[float]) -> str | None:
        """What these steps mostly do with it, such as "season with" or "add"."""
        leads: dict[str, float] = defaultdict(float)
        for step, weight in zip(steps, weights, strict=True):
            if lead := self._lead(step, thing):
                leads[lead] += weight
        return max(leads, key=lambda lead: leads[lead]) if leads else None

    def _lead(self, step: str, thing: str) -> str | None:
        """The verb before the thing, with the preposition between them."""
        own = set(stems(thing))
        at = next(i for i, stem in enumerate(stems(step)) if stem in own)
        before = words(step)[:at]
        verb = max((i for i, word in enumerate(before) if word in self._verbs), default=None)
        if verb is None:
            return None
        between = [word for word in before[verb:] if word in PREPOSITIONS or word == "to"]
        if between[-1:] == ["to"]:  # it is what another thing is added to
            return None
        return " ".join([before[verb], *between[-1:]])

    @cached_property
    def _steps(self) -> list[str]:
        return list(dict.fromkeys(step for each in self._procedures for step in each.plan))

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for step in self._steps:
            for stem in set(stems(step)):
                found[stem].append(step)
        return found

    @cached_property
    def _verbs(self) -> set[str]:
        """Steps are commands, so a word that often begins one is a verb."""
        first = Counter(word for step in self._steps for word in words(step)[:1])
        anywhere = Counter(word for step in self._steps for word in words(step))
        verbs = {word for word in first if first[word] > anywhere[word] / 4} - STOP_WORDS
        return {word for word in verbs if not word.endswith("ly") or word == "apply"}
