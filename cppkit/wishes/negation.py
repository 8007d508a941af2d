"""Whether a text names a thing only to do without it, or to warn of it."""

import re

from cppkit.wishes.knowledge import Knowledge, key

REACH = 80  # characters around a word that can change its sense
# Only these may stand between a cue and its thing: "without burning the butter" has butter.
_FILLERS = (
    r"(?:(?:the|an?|any|some|of|\d\S*|cups?|tbsp|tsp|use|using|add|adding|need|for|to|regular|usual"
    r"|normal|real|ordinary|traditional|cow's|dairy|wheat|grated|shredded|chopped|sour|heavy|whole"
    r"|electric|power|contains?|containing) )*"
)
_CUE = re.compile(
    r"\b(?:(?P<swap>instead of|in place of|rather than"
    r"|(?:substitut\w+|alternatives?)(?: [\w-]+){0,4} (?:for|to))"
    r"|(?<!until )(?<!sure )no|not|never|without|skip\w*|omit\w*|avoid\w*|leav\w+ (?:out|off)"
    r"|free (?:of|from)|do ?n.t(?: have)?|not have|allerg\w+ to)[ -]",
    re.I,
)
_CUE_BEFORE = re.compile(rf"{_CUE.pattern}{_FILLERS}$", re.I)
_CUE_AFTER = re.compile(
    r"[ -](?:free\b(?![ -]range)|(?:substitute|alternative|replacer|replacement|style)s?\b|allerg)",
    re.I,
)
_SWAP_BEFORE = re.compile(
    rf"\b(?:(?P<two_ways>substitut)|replac|swap)\w* (?:out )?{_FILLERS}$", re.I
)
# "Do not add the milk yet", "no flour lumps"
_STILL_THERE = re.compile(
    r" (?:remains?|is (?:left|visible)|lumps?|streaks?|shells?|gets?|yet|until|before|too|all at"
    r"|at once|directly|(?:break|burn|boil|stick|curdl|brown|splitt)ing)\b"
)
_ADVICE = re.compile(
    r"\b(?:check|read|ensure|make sure|verify|confirm)\b.*(?:\blabels?\b|(?:is|are) \w+-free"
    r"|hidden)"
    r"|\b(?:since|because|as|which) .*\b(?:contains?|(?:it|they) ha(?:s|ve))\b",
    re.I,
)
_LINK = re.compile(r",? (?:and|or|nor) |, |/")


def is_negated(text: str, start: int, end: int, known: Knowledge) -> bool:
    lead, rest = text[max(0, start - REACH) : start], text[end : end + REACH]
    if _CUE_AFTER.match(rest) or _is_swapped_out(lead, rest):
        return True
    opening = re.split(r"[.,;(]|\bthen\b", lead)[-1]
    advice = _ADVICE.search(opening + re.split(r"[.,;)]|\bthen\b", text[start : end + REACH])[0])
    if advice and advice.start() < len(opening):
        return True
    if _CUE_BEFORE.search(lead):
        return not _STILL_THERE.match(rest)
    return _ends_refused_list(lead, rest, known)


def _is_swapped_out(lead: str, rest: str) -> bool:
    """To swap butter for oil does without butter, and to substitute butter for oil does not."""
    cue = _SWAP_BEFORE.search(lead)
    links = "with|by" if cue and cue["two_ways"] else "with|by|for"
    return bool(cue and re.match(rf"(?: \w+| and(?: \w+){{1,3}})? (?:{links}) ", rest))


def _ends_refused_list(lead: str, rest: str, known: Knowledge) -> bool:
    """As in "skip the ham, cheese and cream", for as long as the list has only things."""
    for cue in _CUE.finditer(lead):
        between = lead[cue.end() :]
        *items, last = _LINK.split(between)
        things = [key(re.sub(f"^{_FILLERS}", "", item)) for item in items]
        is_list = "," not in between or (
            not cue["swap"] and re.search(r" (?:and|n?or) ", between + rest[:20])
        )
        if things and is_list and last in ("", "the ", "any ") and not rest.startswith(" the "):
            return all(thing in known.holders or thing in known.named for thing in things)
    return False
