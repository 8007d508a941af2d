"""What a keyword asks for, however a person typed it."""

import re
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal

from cppkit.records.base import Record
from cppkit.text import STOP_WORDS, words
from cppkit.wishes.idioms import plainly
from cppkit.wishes.knowledge import Knowledge, key, knowledge
from cppkit.wishes.spans import WORD, PhraseSet

_SPEAKER = (
    r"(?:(?:i|we|he|she|they)(?:'?m|'re|'s|'ve| am| is| are)? "
    r"|(?:(?:my|our|a|the|one) )?\w+ (?:is|are|has|have|wants?|likes?) )?"
)
_NOT = (
    r"(?:(?:do|does|did|ca|could|would|should|have|has|must) ?n[o']?t|can ?not|(?:wo|ai) ?n'?t"
    r"|never)"
)
# Not just any verb: "don't burn the garlic" is no wish to do without it.
_HAVE = (
    r"(?:have|own|eat|use|like|want|add|drink|do|got|get|buy|keep|take|tolerate|digest|stand|touch"
    r"|enjoy|find|need|include|put|care for|go near|turn on|know how to|(?:cook|bake|work) with)"
)
_AVOID = re.compile(
    rf"\b(?:{_NOT} (?:(?:want|like) to )?(?:{_HAVE}\b)?"
    r"|(?:allerg\w+|intoleran\w+|sensitiv\w+)(?: to\b|:)|free (?:of|from)\b"
    r"|(?:ran |run |all |'m |'re |am |are |was |were |^)out of\b|leave (?:out|off)\b"
    r"|(?:no|not|without|w/o|sans|sin|ohne|avoid\w*|skip|omit|exclude|hold the|hates?|dislikes?"
    r"|lacks?|missing|minus|zero|nothing|neither|except|lost|forgot(?: to \w+)?|broke(?= my| the)"
    r"|ditch|rid of|cut(?:ting)? out|(?:^remove|^drop|^lose|^take out)(?= the| all| any)|epi-?pen"
    r"|away from|gave up|reacts? (?:badly )?to)\b(?!-?stick))[ :-]*(?P<things>.+)"
)
_AVOID_AFTER = re.compile(
    r"(?P<things>.+?)[ -](?:(?P<allergy>allerg\w+|intoleran\w+|sensitiv\w+)"
    r"|(?:is |are |has )?(?:broken?|forbidden|not (?:working|available|ok|okay)|unavailable|ran out"
    r"|died|dead|busted|kaput|missing|ban)$|(?:has|have|is|are) gone\b|(?:could|can|will) kill"
    r"|(?:is|are|=) (?:a problem|bad|dangerous|off.limits|out|forbidden|banned|gross|disgusting)\b"
    r"|(?:makes?|gives?) (?:me|him|her|us|them)\b|upsets?\b"
    r"|(?:is|are) not (?:my thing|an option)|tastes? (?:like soap|soapy|bad|awful|horrible)"
    rf"|{_NOT} (?:work(?! with)|heat up$|agree with))"
)
_FREE = re.compile(r"(?P<things>.+?)[ -]?free\b(?![ -]range)(?P<rest>.*)")
# What may stand before a diet, in any sentence about it: "this needs to be", "trying to go".
_UP_TO_DIET = re.compile(
    r"(.*\b(?:be|is|are|am|it|this|them|go|goes|going|gone|eats?|eating|needs?|for)(?: an?)?) "
)
_SWAPS = [
    re.compile(r"(?P<new>.+?),? (?:instead of|in place of|rather than) (?P<old>.+)"),
    re.compile(r"use (?P<new>[\w -]+?),? (?:and )?not (?!too\b)(?P<old>.+)"),
    re.compile(r"instead of (?P<old>.+?)(?:,| use) (?P<new>.+)"),
    re.compile(r"(?:replace|swap|substitute|sub|switch) (?P<old>.+?) (?:with|by) (?P<new>.+)"),
    re.compile(r"(?:swap|switch|change) (?P<old>.+?) (?:for|to) (?P<new>.+)"),
    re.compile(r"(?:substitute|sub|use) (?P<new>.+?) for (?P<old>(?!the \w+ing).+)"),
]
_WAY = re.compile(r"(.*)\b(?:it|them|this) (?:over|with|in|on) ")  # "serve it over rice"
_LEAD = re.compile(
    rf"{_SPEAKER}(?:(?:please|only|just|have|has|got|want|would like|like|love|prefer|to|use|using"
    r"|up|add|adding|include|with|in|on|make it|make them|keep it|it|must be|should be|be"
    r"|extra|more|lots of|plenty of|some|any|an?|the|my|our|leftover|severe|strict(?:ly)?|very"
    r"|real(?:ly)?|suitable|safe|for|too|containing|access to) )*"
)
_TAIL = re.compile(
    r"(?:[ -](?:please|thanks|only|instead|at all|at home|here|today|left|available|allowed|needed"
    r"|diet|version|option|recipe|meal|friendly|products?|foods?|disease|ingredients?|on hand"
    r"|on top|in it|of any kind|to use up|guests?|coming|too))+$"
)
_LIST = re.compile(r"\s*(?:,|/|&|\+|\b(?:and|or|nor|(?<=\w )no)\b)\s*")
_CLAUSES = re.compile(
    r"[;.!()]| - |,? (?:but|because|since|so) "
    r"|,(?= *(?:use|add|with|i|we|my|have|got|just|only|it|he|she|they|that|this)\b)"
)
_SUBJECT = re.compile(r"(?:(?:my|our|the) )?(.+?) (?:is|are|has|have) ")
_ASKS_FOR = re.compile(r"^(?:please )?(?:add|use|include|with|extra|more|lots of)\b")
_ALLOWED = re.compile(r"\b(?:is|are) (?:fine|ok|okay|allowed)$")
_ONLY = re.compile(r"\b(?:only|just)\b|\ball (?:i|we) have\b")
_COOKERS = ("oven", "stove", "microwave", "grill")
_REMARK = re.compile(
    r"\b(?:\d+|one|two|three|four|five|six|eight|ten|twelve|an?)[ -]?"
    r"(?:people|persons?|guests?|servings?|portions?|kids|adults|min(?:ute)?s?|hours?)\b"
    r"|^(?:for|serves?|feeds?|makes|less|fewer|low|lower|reduced?|under|before|double|halve"
    r"|half the|go easy|easy on|light on|not too|not so|not much|as)\b|\b(?:i|we|it|is|are|am)\b"
    r"|\bcut(?:ting)? (?:down|back)\b"
)
_BEYOND_NAME = re.compile(
    r"[ -](?:in|on|for|at|to|when|if|as|whatsoever|ever|anywhere|anymore|stuff|either|except"
    r"|unless|that|due)\b(?!-)"
)
_ABOUT_ONESELF = re.compile(r"(?:for|i am|i'?m|we are|we're)\b(?! using)")
_OF_A_SENTENCE = (STOP_WORDS - {"of", "all"}) | {"my", "our", "me", "him", "her", "us"}
_NEVER_PART_OF_A_NAME = ("dairy", "gluten")
_MOST_WORDS = 4  # in the name of a thing


class Wish(Record):
    """A swap, such as "oat milk instead of milk", is of kind "use" and has both lists."""

    text: str
    kind: Literal["use", "avoid", "remark"]
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()

    @property
    def unlisted(self) -> list[str]:
        """The things to avoid that can be looked for only by their own words."""
        return [thing for thing in self.unwanted if not knowledge().lists(thing)]


def read_wish(keyword: str) -> Wish:
    return _read(keyword, knowledge())


def named_groups(text: str) -> list[str]:
    """The words in it that name an allergen, a diet or a tool."""
    found, reached = [], 0
    for start, end in sorted(_group_names(knowledge()).spans(text), key=lambda s: (s[0], -s[1])):
        if start >= reached:
            found.append(text[start:end])
            reached = end
    return found


@lru_cache(maxsize=4)
def _group_names(known: Knowledge) -> PhraseSet:
    return PhraseSet(each for name, group in known.groups.items() for each in [name, *group.names])


def is_about_health(keyword: str) -> bool:
    return any(word.startswith(tuple(knowledge().words.health)) for word in words(keyword))


@lru_cache(maxsize=2**14)
def _read(keyword: str, known: Knowledge) -> Wish:
    wanted: list[str] = []
    unwanted: list[str] = []
    for clause in _CLAUSES.split(plainly(keyword)):
        new, old = _clause(clause.strip(" ,:?\"'"), known)
        cookers = [known.named.get(key(thing)) for thing in new]
        if new and _ONLY.search(clause) and set(cookers) <= set(_COOKERS):
            new, old = [], [*old, *(each for each in _COOKERS if each not in cookers)]
        wanted += new
        unwanted += old
    return Wish(
        text=keyword,
        kind="use" if wanted else "avoid" if unwanted else "remark",
        wanted=tuple(dict.fromkeys(wanted)),
        unwanted=tuple(dict.fromkeys(unwanted)),
    )


def _clause(text: str, known: Knowledge) -> tuple[list[str], list[str]]:
    """The things that it wants, and those that it does not."""
    if _is_diet(_bare(text), known):  # but "add nuts" is no wish to avoid them
        return ([_bare(text)], []) if _ASKS_FOR.search(text) else ([], [_bare(text)])
    if (key(text) in known.holders or key(text) in known.substitutes) and not _FREE.match(text):
        return [text], []
    if text.startswith("not ") and _is_diet(text[4:], known):
        return [], []
    if _ALLOWED.search(text) and not _AVOID.search(text) and "," not in text:
        return [], []
    for pattern in _SWAPS:
        if swap := pattern.fullmatch(text):
            lead, names = _split_lead(_WAY, swap["new"])
            return _things(names, known), _refused(swap["old"], known) + _clause(lead, known)[1]
    after = _AVOID_AFTER.match(text)
    before = _AVOID.search(text)
    if before and not (after and not after["allergy"]):
        if re.match(r"not (?:too|so|much)\b", before[0]) and key(before["things"]) != key(
            "too spicy"
        ):
            return [], []
        new, old = _clause(text[: before.start()].strip(" ,"), known)
        new = [thing for thing in new if key(thing) in known.holders]
        allergy = bool(re.match("allerg|intoleran", before[0]))
        return new, old + _refused(before["things"], known, allergy)
    if after:
        rest = _clause(text[after.end() :].strip(" ,"), known)[1]
        return [], _refused(after["things"], known, bool(after["allergy"])) + rest
    if free := _FREE.match(text):
        new, old = _clause(free["rest"].strip(" ,"), known)
        new = [thing for thing in new if key(thing) in known.holders]
        lead, names = _split_lead(_UP_TO_DIET, free["things"])
        return new, _clause(lead, known)[1] + _refused(names, known, allergy=True) + old
    bare = re.sub(r"^non[ -]?|-?less$", "", _bare(text))
    if bare != _bare(text) and (key(bare) in known.named or key(bare) in known.holders):
        return [], [bare]
    if (about := _SUBJECT.match(text)) and known.lists(about[1]):  # "the drill is on loan"
        return [], []
    things = _things(text, known)
    named = [*things, _bare(_split_lead(_UP_TO_DIET, text)[1])]
    diets = [thing for thing in named if _is_diet(thing, known)]
    if diets or _REMARK.search(_LEAD.sub("", text, 1)) or _ABOUT_ONESELF.match(text):
        return [], diets or [word for word in text.split() if _is_diet(word, known)]
    # What reads as a sentence is never taken for a thing to add: it may be about an allergy.
    remark = any(key(word) in known.remarks for word in words(text)) or is_about_health(text)
    remark |= any(word in _OF_A_SENTENCE for thing in things for word in words(thing))
    listed = [t for t in things if key(t) in known.holders or key(t) in known.named]
    return listed if remark or any(len(t.split()) > _MOST_WORDS for t in things) else things, []


def _split_lead(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    """The pattern's group, and what follows its match. The lead may name things to avoid too."""
    lead = pattern.match(text)
    return (lead[1].strip(), text[lead.end() :]) if lead else ("", text)


def _things(text: str, known: Knowledge) -> list[str]:
    found = []
    for part in _LIST.split(text):
        thing = _bare(re.sub(r"^(?:no|not|without) ", "", part.strip(" -")))
        thing = _bare(_BEYOND_NAME.split(thing)[0])
        if key(thing) and key(thing) not in known.remarks:
            found.append(thing)
    return found


def _refused(text: str, known: Knowledge, allergy: bool = False) -> list[str]:
    """A name that matches nothing would pass every plan, so each is brought to a listed one."""
    things = [_listed(thing, known) for thing in _things(text, known)]
    things = [each for thing in things for each in _groups_in(thing, known, allergy) or [thing]]
    # A "milk allergy" rules out more than "no milk" does.
    return [known.named.get(key(f"{t} allergy"), t) if allergy else t for t in things]


def _listed(thing: str, known: Knowledge) -> str:
    """Without padding or a slip: fish for "all kinds of fish", shellfish for "shelfish"."""
    if known.lists(thing):
        return thing
    said, padding = WORD.findall(thing), {*STOP_WORDS, *known.words.padding}
    telling = [at for at, word in enumerate(said) if word not in padding]
    if telling and len(telling) < len(said):
        thing = " ".join(said[telling[0] : telling[-1] + 1])
    if known.lists(thing) or len(thing) < 6:
        return thing
    names = [name for name in known.groups if name[0] == thing[0]]
    return next(iter(get_close_matches(thing, names, 1, cutoff=0.88)), thing)


def _groups_in(thing: str, known: Knowledge, allergy: bool) -> list[str]:
    """Such as those of "allergic to nuts eggs milk". "No garlic press" is not about garlic."""
    if known.lists(thing):
        return []
    found, rest = [], thing
    for name in named_groups(thing):
        if allergy or _is_diet(name, known) or name in _NEVER_PART_OF_A_NAME:
            found.append(name)
            rest = rest.replace(name, ",", 1)
    others = [_listed(each, known) for each in _things(rest, known)] if found and allergy else []
    return found + [each for each in others if key(each) not in known.remarks]


def _bare(text: str) -> str:
    return _TAIL.sub("", _LEAD.sub("", f"{text} ", 1).strip())


def _is_diet(text: str, known: Knowledge) -> bool:
    return key(text) in known.named and known.groups[known.named[key(text)]].diet
