"""Whether a text mentions a keyword, inflections allowed."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

STOP_WORDS = frozenset(
    """a about after again all also an and any are as at be been before both but by can do each
    few for from has have if in into is it its just more most of off on once onto or other out over
    so some than that the their them then there these they this those through to too under until
    up use using very was we were when which while will with you your""".split()  # noqa: SIM905
)
_FILLERS = frozenset({"a", "an", "the", "of", "and"})
_IRREGULAR = {
    "chilies": "chili",
    "chillies": "chili",
    "chilli": "chili",
    "feet": "foot",
    "halves": "half",
    "knives": "knife",
    "leaves": "leaf",
    "loaves": "loaf",
    "shelves": "shelf",
    "teeth": "tooth",
}


def words(text: str) -> list[str]:
    """Lower-case words and numbers, without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def stems(text: str) -> list[str]:
    return [_stem(word) for word in words(text)]


def content_stems(text: str) -> list[str]:
    """The stems of all but the stop words, in order."""
    return [_stem(word) for word in words(text) if word not in STOP_WORDS]


def mentions(text: str, keyword: str) -> bool:
    """True if one line of the text has every word of the keyword, in any order and inflection.

    "Glaze with cream cheese" mentions "cream cheese glaze", and "eggplant" does not mention "egg".
    """
    wanted = _stem_set(keyword) - _FILLERS or _stem_set(keyword)
    return bool(wanted) and any(wanted <= _stem_set(line) for line in text.splitlines())


def same_text(step: str) -> str:
    """The form in which two steps are compared as text: no case, outer spaces or final stop."""
    return step.strip().removesuffix(".").strip().casefold()


@lru_cache(maxsize=2**15)
def _stem_set(text: str) -> frozenset[str]:
    return frozenset(stems(text))


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(_IRREGULAR.get(word, word)))
