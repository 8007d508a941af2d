"""How alike texts are by their words, with no model, and without a loop over every pair."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cppkit.text import content_stems

MOST_SPELT = 16  # names whose spelling is compared with a task's, which is slow


def _words(text: str) -> set[str]:
    return set(content_stems(text)) or {""}


def _trigrams(text: str) -> set[str]:
    padded = f"  {text.casefold()} "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}


class Likeness:
    """An index of texts by their parts."""

    def __init__(self, texts: Sequence[str], parts: Callable[[str], set[str]] = _words) -> None:
        self._parts = parts
        having = defaultdict(list)
        sizes = []
        for index, text in enumerate(texts):
            sizes.append(len(own := parts(text)))
            for part in own:
                having[part].append(index)
        self._having = {part: np.array(indices) for part, indices in having.items()}
        self._sizes = np.array(sizes)

    def to(self, text: str) -> NDArray[np.float64]:
        """Dice's coefficient of this text with each."""
        own, shared = self._parts(text), np.zeros(len(self._sizes))
        for part in own & self._having.keys():
            shared[self._having[part]] += 1
        return np.asarray(2 * shared / (self._sizes + len(own)))


class TaskNames:
    """Finds the known task that stands in for an unseen one: by shared words, then by spelling."""

    def __init__(self, known: Sequence[str]) -> None:
        self._known = known
        self._nearest = {task: task for task in known}

    def nearest(self, task: str) -> str:
        if task not in self._nearest and self._known:
            alike = self._by_words.to(task)
            tied = np.flatnonzero(alike == alike.max())
            if len(tied) > MOST_SPELT:
                unlike = -self._by_letters.to(task)[tied]
                tied = np.sort(tied[np.argsort(unlike, kind="stable")[:MOST_SPELT]])
            self._nearest[task] = max(
                (self._known[int(index)] for index in tied),
                key=lambda name: SequenceMatcher(a=task.casefold(), b=name.casefold()).ratio(),
            )
        return self._nearest.get(task, task)

    @cached_property
    def _by_words(self) -> Likeness:
        return Likeness(self._known)

    @cached_property
    def _by_letters(self) -> Likeness:
        return Likeness(self._known, _trigrams)
