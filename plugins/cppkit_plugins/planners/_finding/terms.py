"""The words of a task's name that say which task it is, in a form that survives rewording."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from cppkit.text import STOP_WORDS, stems, words
from cppkit_plugins.planners._finding import vocabulary

_SAME = {stem: stems(line)[0] for line in vocabulary.SAME.splitlines() for stem in stems(line)}
_FILLERS = frozenset(stems(vocabulary.FILLERS))
_YEARS = re.compile(r"\b((?:19|20)\d\d) ?[-\u2013] ?((?:19|20)\d\d)\b")
_FILING_CODE = re.compile(r"^(?:SOP|WI|DOC|PROC|KB)(?:[- ][A-Z]+)?[- #]?\d[\d.-]*:? ")
_PREPOSITIONS = frozenset({"with", "in", "on", "for", "from", "of", "to"})
_LONGEST = 40  # words of a name that are read


def _term(word: str) -> str:
    stem = "".join(stems(word))
    return _SAME.get(stem, stem)


def _term_set(text: str) -> frozenset[str]:
    return frozenset(map(_term, text.split()))


ACTIONS, JOBS = _term_set(vocabulary.ACTIONS), _term_set(vocabulary.JOBS)
LIGHT = ACTIONS | _term_set(vocabulary.VAGUE)
WEAK = LIGHT - _term_set("disassemble")
UNTELLING = LIGHT | _term_set(vocabulary.UNTELLING)
RIVALS = [_term_set(line) for line in vocabulary.RIVALS.splitlines()]
_SENSES: dict[tuple[str, ...], list[int]] = {}
for _sense, _line in enumerate(vocabulary.CLOSE.splitlines()):
    for _name in _line.split(","):
        _SENSES.setdefault(tuple(map(_term, _name.split())), []).append(_sense)


@dataclass
class Terms:
    spelt: dict[str, str] = field(default_factory=dict)  # in order, each with its word
    forms: dict[str, set[str]] = field(default_factory=dict)  # "wifi" for the terms of "Wi-Fi"
    senses: dict[int, set[str]] = field(default_factory=dict)  # by line of `vocabulary.CLOSE`
    heads: set[str] = field(default_factory=set)  # the raita of "cucumber raita with mint"
    verb: str = ""  # of a name such as "iron a shirt"
    minor: set[str] = field(default_factory=set)  # in brackets, or saying little
    names: set[str] = field(default_factory=set)  # written with a capital, unlike the others

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each term with the next."""
        return list(pairwise(term for term in self.spelt if term not in LIGHT))

    def met_by(self, other: "Terms") -> dict[str, float]:
        """Its terms that the other has too (1), or has another name for (a little less)."""
        close = {
            t for sense in self.senses.keys() & other.senses.keys() for t in self.senses[sense]
        }
        same = {t for form in self.forms.keys() & other.forms.keys() for t in self.forms[form]}
        return {t: 1.0 if t in same else 0.85 for t in self.spelt if t in same or t in close}


def terms(text: str) -> Terms:
    found, text = Terms(), " ".join(text.split()[:_LONGEST])
    text = _FILING_CODE.sub("", text).removeprefix("- ")
    text = re.sub(r"(?i)(^|(?<= to )|(?<= I ))fit ", "install ", text)  # and not in "Gear Fit"
    for clause in re.split(r"[(),;:]| - | (?:or|and|&) ", text):
        _add_clause(found, _pieces(clause))
    if verb := re.match(r"(?i)(?:how (?:to|do I) )?(\w+) (?:\w+ )?(?:an?|the|my|your) ", text):
        found.verb = _term(verb[1])
    outside = set(map(_term, _pieces(re.sub(r"\(.*?\)| - .*", " ", text))))
    found.minor = {t for t in found.spelt if t in WEAK or t not in outside or _is_initial(t)}
    for first, last in _YEARS.findall(text):
        for year in map(str, range(int(first), int(last) + 1)):
            found.forms.setdefault(year, set()).update((first, last))
    for year in [form for form in found.forms if re.fullmatch(r"(19|20)\d\d", form)]:
        found.senses[-int(year[2:]) - 1] = found.forms[year]
    for short in [form for form in found.forms if re.fullmatch(r"[089]\d", form)]:  # a '97 Subaru
        found.senses[-int(short) - 1] = found.forms[short]
    if not text.istitle() and any(word.islower() for word in text.split()):
        capitalized = " ".join(
            word for word in text.split()[1:] if word not in (word.lower(), word.upper())
        )
        found.names = set(map(_term, _pieces(capitalized)))
    return found


def _is_initial(term: str) -> bool:
    return len(term) < 3 and term.isascii() and term.isalpha()


def _pieces(text: str) -> list[str]:
    # "C3180", "c-3180" and "3180" name one printer, and "5th" is "5".
    return re.findall(r"\d+|[^\d ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", " ".join(words(text))))


def _add_clause(found: Terms, pieces: list[str]) -> None:
    head, is_qualifying = "", False
    clause = [_term(word) for word in pieces]
    for place, (word, term) in enumerate(zip(pieces, clause, strict=True)):
        is_qualifying |= bool(head) and word in _PREPOSITIONS
        if word not in STOP_WORDS and term not in _FILLERS:
            found.spelt.setdefault(term, word)
            found.forms.setdefault(term, set()).add(term)
            if not is_qualifying and term not in LIGHT and len(term) > 2 and not term.isdecimal():
                head = term
        pair = tuple(clause[place : place + 2])
        if len(pair) == 2 and (compound := word + pieces[place + 1]).isalpha():
            found.forms.setdefault(_term(compound), set()).update(pair)
            for sense in _SENSES.get((_term(compound),), []):
                found.senses.setdefault(sense, set()).update(pair)
        for name in ((term,), pair):
            for sense in _SENSES.get(name, []):
                found.senses.setdefault(sense, set()).update(name)
    found.heads |= {head} - {""}
