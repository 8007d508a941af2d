"""Where a text has any of some phrases, in any case and inflection."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from cppkit.text.keywords import VOWEL_SIGNS
from cppkit.wishes.knowledge import Key, key, spellings

WORD = re.compile(rf"(?:[^\W_]|[\u0300-\u036f{VOWEL_SIGNS}])+")
Span = tuple[int, int]


class _Word(NamedTuple):
    stem: str
    start: int
    end: int


class PhraseSet:
    def __init__(self, phrases: Iterable[str]) -> None:
        self.by_first: dict[str, set[Key]] = {}
        for found in filter(None, (each for phrase in phrases for each in spellings(phrase))):
            self.by_first.setdefault(found[0], set()).add(found)

    def spans(self, text: str) -> list[Span]:
        return _spans(self, text)


@lru_cache(maxsize=2**14)
def _spans(phrases: PhraseSet, text: str) -> list[Span]:
    """No phrase runs across punctuation: "peanuts, butter" is not peanut butter."""
    words, found = _words(text), []
    for index, word in enumerate(words):
        for phrase in phrases.by_first.get(word.stem, ()):
            run = words[index : index + len(phrase)]
            parted = re.search(r"[,;:.()/]", text[word.start : run[-1].end])
            if tuple(each.stem for each in run) == phrase and not parted:
                found.append((word.start, run[-1].end))
    return found


@lru_cache(maxsize=2**12)
def _words(text: str) -> list[_Word]:
    return [_Word("".join(key(word[0])), *word.span()) for word in WORD.finditer(text)]
