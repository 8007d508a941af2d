"""The words of a task's name that say which task it is, in a form that survives rewording."""

import re
from dataclasses import dataclass
from itertools import pairwise

from cppkit.text import STOP_WORDS, stems, words

# Words that a request may have or lack, and still be the same task.
_FILLERS = """i me my mine our we want wanna need needs would like please help how what way show
    tell trying try going get getting make making cook prepare recipe guide tutorial instruction
    procedure technique step diy easy simple basic quick best perfect classic homemade home good
    nice delicious fresh own proper old broken dead worn faulty bad cracked damaged failed failing
    busted blown burnt stuck tonight today dinner lunch breakfast scratch batch s t m d ll don
    won not no should could model series put fit take give whip bake myself style"""
# Each line is one meaning, which its first word stands for.
_SAME = """replace replacement swap change exchange renew new install installation
    repair fix mend
    remove removal detach
    disassemble disassembly dismantle teardown apart
    assemble build
    clean wash
    generation gen
    bicycle bike
    tyre tire
    screen display lcd
    motherboard mainboard logicboard
    case casing housing shell enclosure
    cord cable
    rear back
    1 first
    2 second
    3 third
    4 fourth
    5 fifth
    6 sixth
    7 seventh
    8 eighth
    9 ninth"""
FILLERS = frozenset(stems(_FILLERS))
SAME = {stem: line.split()[0] for line in _SAME.splitlines() for stem in stems(line)}
# A title often leaves these out, and people use one for another.
ACTIONS = frozenset({"replace", "repair", "remove", "disassemble", "assemble"})
# An encoder takes the words of each line for near synonyms.
OPPOSITES = [
    set(line.split())
    for line in ("front rear side", "left right", "upper lower", "top bottom", "inner outer")
]
_YEARS = re.compile(r"\b((?:19|20)\d\d) ?[-\u2013] ?((?:19|20)\d\d)\b")
_PREPOSITIONS = frozenset({"with", "in", "on", "for", "from", "of"})


@dataclass(frozen=True)
class Terms:
    spelt: dict[str, str]  # each term, with the word that it came from
    joined: dict[str, tuple[str, ...]]  # "wifi" for the terms of "Wi-Fi"
    years: frozenset[str]  # those within a range such as 2003-2007
    head: str  # what the name is of: the raita of "cucumber raita with mint"

    def shared_with(self, other: "Terms") -> set[str]:
        """Those of its terms that the other has too."""
        theirs = other.spelt.keys() | other.joined.keys() | other.years
        shared = self.spelt.keys() & theirs
        shared.update(t for whole in self.joined.keys() & theirs for t in self.joined[whole])
        if self.years & other.spelt.keys():
            shared |= self.years
        return shared & self.spelt.keys()


def terms(text: str) -> Terms:
    # "C3180", "c-3180" and "3180" name one printer, and "5th" is "5".
    pieces = re.findall(
        r"\d+|[^\d ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", " ".join(words(text)))
    )
    spelt: dict[str, str] = {}
    head, is_qualifying = "", False
    for word in pieces:
        term = _term(word)
        is_qualifying |= bool(head) and word in _PREPOSITIONS
        if word not in STOP_WORDS and term not in FILLERS:
            spelt.setdefault(term, word)
            if not (is_qualifying or term in ACTIONS or term.isdecimal()):
                head = term
    joined: dict[str, tuple[str, ...]] = {
        _term(a + b): (_term(a), _term(b)) for a, b in pairwise(pieces) if (a + b).isalpha()
    }
    years = (range(int(first), int(last) + 1) for first, last in _YEARS.findall(text))
    return Terms(spelt, joined, frozenset(str(year) for span in years for year in span), head)


def _term(word: str) -> str:
    stem = "".join(stems(word))
    return SAME.get(stem, stem)
