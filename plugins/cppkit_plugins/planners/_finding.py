"""Which of a library's titles is the task that a user asks for.

An encoder alone ranks well and cannot say no: "iPod nano speaker" is as near to "iPod Nano Battery"
as a true rewording is. So it proposes, and the words that each side leaves unanswered decide.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cppkit import Encoder, digest
from cppkit.text import words
from cppkit_plugins._disk_cache import DiskCache
from cppkit_plugins.planners._terms import ACTIONS, OPPOSITES, Terms, terms

CANDIDATES = 12
SYNONYMS = (0.45, 0.75)  # the cosine of two words that are unrelated, and of two that are one
GOOD = 0.68  # the least score of a match
TIE = 0.04


@dataclass(frozen=True)
class Match:
    tasks: list[str] = field(default_factory=list)  # the titles that are this task, best first
    nearest: str | None = None
    warning: str | None = None  # where there is no match, or only a close or ambiguous one


@dataclass(frozen=True)
class _Fit:
    title: str
    score: float
    is_sure: bool


class TaskIndex:
    def __init__(self, tasks: Sequence[str], encoder: Encoder) -> None:
        self._titles = list(dict.fromkeys(tasks))
        self._encoder = encoder
        self._found: dict[str, Match] = {}

    def find(self, task: str) -> Match:
        if task not in self._found:
            self._found[task] = self._find(task)
        return self._found[task]

    def _find(self, task: str) -> Match:
        if exact := self._spellings.get(_spelling(task)):
            exact = sorted(exact, key=lambda title: title != task)
            return Match(exact, exact[0])
        if not self._titles or not task.strip():
            return Match(warning=f'No procedure is for "{task}".')
        best, *others = self.ranked(task)
        if best.score < GOOD:
            return Match(
                nearest=best.title,
                warning=f'No procedure is for "{task}". The nearest is "{best.title}".',
            )
        meaning = self._terms[best.title].spelt.keys()
        same = [fit.title for fit in others if self._terms[fit.title].spelt.keys() == meaning]
        rivals = [f.title for f in others if f.title not in same and f.score > best.score - TIE]
        warning = None
        if rivals:
            named = " or ".join(f'"{title}"' for title in rivals[:2])
            warning = f'Took "{best.title}" for "{task}", which could also be {named}.'
        elif not best.is_sure:
            warning = f'Took "{best.title}" as the closest procedure to "{task}".'
        return Match([best.title, *same], best.title, warning)

    def ranked(self, task: str) -> list[_Fit]:
        """The likeliest titles, best first."""
        asked = terms(task)
        cosines = self._title_vectors @ self._vectors([task])[0]
        overlaps = [
            self._share(asked, dict.fromkeys(asked.shared_with(self._terms[title]), 1.0))
            for title in self._titles
        ]
        places = np.argsort(-(cosines + overlaps), kind="stable")[:CANDIDATES]
        titles = {self._titles[place]: float(cosines[place]) for place in places}
        named = [asked, *(self._terms[title] for title in titles)]
        spelt = sorted({word for each in named for word in each.spelt.values()})
        vectors = dict(zip(spelt, self._vectors(spelt), strict=True))
        fits = [self._fit(asked, title, cosine, vectors) for title, cosine in titles.items()]
        return sorted(fits, key=lambda fit: -fit.score)

    def _fit(
        self, asked: Terms, title: str, cosine: float, vectors: dict[str, NDArray[np.float32]]
    ) -> _Fit:
        offered = self._terms[title]
        answered = dict.fromkeys(asked.shared_with(offered), 1.0)
        wanted = dict.fromkeys(offered.shared_with(asked), 1.0)
        unanswered = [term for term in asked.spelt if term not in answered]
        unwanted = [term for term in offered.spelt if term not in wanted]
        for ours in unanswered:
            for theirs in unwanted:
                a, b = asked.spelt[ours], offered.spelt[theirs]
                alike = _likeness(ours, theirs, float(vectors[a] @ vectors[b]))
                answered[ours] = max(answered.get(ours, 0), alike)
                wanted[theirs] = max(wanted.get(theirs, 0), alike)
        recall, precision = self._share(asked, answered), self._share(offered, wanted)
        score = 0.45 * recall + 0.15 * precision + 0.2 * wanted.get(offered.head, 0) + 0.2 * cosine
        if _conflict(unanswered, unwanted):
            score -= 0.3
        is_sure = set(unanswered) <= ACTIONS and precision >= 0.6
        return _Fit(title, score, is_sure and not any(map(str.isdecimal, unwanted)))

    def _share(self, name: Terms, met: dict[str, float]) -> float:
        weights = {term: self._weight(term) for term in name.spelt}
        return sum(w * met.get(term, 0) for term, w in weights.items()) / (
            sum(weights.values()) or 1
        )

    def _weight(self, term: str) -> float:
        """Rare terms say more. In a small library all weigh about the same."""
        rarity = math.log((len(self._titles) + 50) / (self._counts[term] + 3))
        return rarity * (0.3 if term in ACTIONS or (len(term) < 3 and term.isalpha()) else 1)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for title in self._titles:
            found.setdefault(_spelling(title), []).append(title)
        return found

    @cached_property
    def _terms(self) -> dict[str, Terms]:
        return {title: terms(title) for title in self._titles}

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(term for each in self._terms.values() for term in each.spelt)

    @cached_property
    def _title_vectors(self) -> NDArray[np.float32]:
        return self._vectors(self._titles)

    def _vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        cache = DiskCache("text-vectors", digest(self._encoder))
        keys = {text: digest(text) for text in texts}
        kept = cache.get(keys.values())
        if new := [text for text, key in keys.items() if key not in kept]:
            rows = np.asarray(self._encoder.embed(new), np.float32)
            made = {keys[text]: row.tobytes() for text, row in zip(new, rows, strict=True)}
            cache.put(made)
            kept |= made
        return np.array([np.frombuffer(kept[keys[text]], np.float32) for text in texts])


def _spelling(name: str) -> str:
    return " ".join(words(name)) or name


def _likeness(a: str, b: str, cosine: float) -> float:
    """From 0 to 1, how well one term stands for another."""
    if a in ACTIONS and b in ACTIONS:
        return 0.5
    if a.isdecimal() or b.isdecimal() or min(len(a), len(b)) < 3:
        return 0
    if SequenceMatcher(None, a, b).ratio() >= 0.85:  # a slip in typing
        return 0.9
    low, high = SYNONYMS
    return 0.9 * min(max((cosine - low) / (high - low), 0), 1)


def _conflict(ours: list[str], theirs: list[str]) -> bool:
    """Whether each has a model number, or a side, that the other lacks."""
    if any(map(str.isdecimal, ours)) and any(map(str.isdecimal, theirs)):
        return True
    return any(group.intersection(ours) and group.intersection(theirs) for group in OPPOSITES)
