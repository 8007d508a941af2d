"""A transcript as timed words, so that it matters little how it was cut into cues."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cppkit import Step

SLOWEST = 0.6  # seconds a word. A cue that stays longer is silent for the rest.
PAUSE = 1.0  # seconds
STOPS = frozenset(".!?;:\u3002\uff01\uff1f")
_SOUNDS = re.compile(r"\[[^\[\]]*\]|\u266a[^\u266a]*\u266a|^\([^()]*\)$")  # [Music], and lyrics
_DETACHED = re.compile(r" (?=n't\b|'(?:s|m|re|ll|ve|d)\b)")  # "we 're", as some recognizers write
_TOKEN = re.compile(r"\w+(?:(?:['/-]|(?<=\d)[.,:](?=\d))\w+)*[%\u00b0]?|[,.!?;:\u3002\uff01\uff1f]")
_SLURRED = {"gonna": "going to", "wanna": "want to", "gotta": "got to", "kinda": "kind of"}


class Word(NamedTuple):
    """A word or a punctuation mark."""

    text: str
    key: str  # in lower case
    time: float
    opens: bool = False  # it is the first of its cue
    pause: float = 0  # the silence before it


def timed_words(cues: Sequence[Step]) -> list[Word]:
    words: list[Word] = []
    spoken_until = 0.0
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        text = _DETACHED.sub("", _SOUNDS.sub(" ", cue.text.replace("\u2019", "'")))
        tokens = [
            t for each in _TOKEN.findall(text) for t in _SLURRED.get(each.lower(), each).split()
        ]
        count = sum(token[0].isalnum() for token in tokens)
        if cue.start is None or not count:
            continue
        ends = [cue.start + SLOWEST * count, cue.end, following and following.start]
        pace = (min(end for end in ends if end and end > cue.start) - cue.start) / count
        time = cue.start
        for index, token in enumerate(tokens):
            pause = 0 if index else max(cue.start - spoken_until, 0)
            words.append(Word(token, token.lower(), time, index == 0, pause))
            time += pace * token[0].isalnum()
        spoken_until = time
    return words


def phrases(words: Sequence[Word], longest: int = 14) -> list[list[Word]]:
    """Runs of words that end at a full stop or a pause, or at a joint where they grow long."""
    found: list[list[Word]] = [[]]
    for word in words:
        size = len(found[-1])
        joint = word.key in {",", "and", "then", "so", "now", "but", "next"} and size >= 6
        if size and (word.key in STOPS or word.pause > PAUSE or joint or size >= longest):
            found.append([])
        if word.key[0].isalnum():
            found[-1].append(word)
    return [phrase for phrase in found if phrase]


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words).replace(" ,", ",")
