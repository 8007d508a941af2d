"""Where a text calls for a thing, or for one that belongs to it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from cppkit.wishes.knowledge import Group, Key, Knowledge, key, knowledge

Role = Literal["kind", "hidden", "mixture", "action"]
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_CLAUSE_START = re.compile(r"[.;!?]\s|\bthen\b")
_CLAUSE_END = re.compile(r"[.,;!?]\s|\b(?:then|while|or)\b")
_BEFORE_VERB = re.compile(r"(?:^|[.;:!]|\b(?:then|now|first|next|finally|\w+ly),?)\W*$", re.I)
_AFTER_NOUN = ("and", "or", "is", "are", "can", "should", "to", "of", "as")
_AFTER_VERB = re.compile(r"\s+(?:the|it|them|each|both|your)\b", re.I)
_FILLER = (
    r"(?:the|an?|any|some|of|\d\S*|cups?|tbsp|tsp|use|using|add|adding|need|for|to|regular|usual"
    r"|normal|real|ordinary|traditional|cow's|dairy|wheat|grated|shredded|chopped|sour|heavy|whole"
    r"|electric|power|contains?|containing)"
)
# Only fillers may stand between: "without burning the butter" does call for butter.
_REPLACED = (
    r"instead of|in place of|rather than"
    r"|(?:substitut\w+|alternatives?)(?: [\w-]+){0,4} (?:for|to)"
)
_REFUSED = (
    r"(?<!until )(?<!sure )no|not|never|without|skip\w*|omit\w*|avoid\w*|leav\w+ (?:out|off)"
    r"|free (?:of|from)|do ?n.t(?: have)?|not have|allerg\w+ to"
)
_REFUSAL = re.compile(rf"\b(?:(?P<swap>{_REPLACED})|{_REFUSED})[ -]", re.I)
_NEGATION = re.compile(rf"{_REFUSAL.pattern}(?:{_FILLER} )*$", re.I)
_SUBSTITUTE = re.compile(
    rf"\b(?:(?P<ambiguous>substitut)|replac|swap)\w* (?:out )?(?:{_FILLER} )*$", re.I
)
_NEGATED_AFTER = re.compile(
    r"[ -](?:free\b(?![ -]range)|substitutes?\b|alternatives?\b|replace(?:r|ments?)\b|allerg)", re.I
)
_STILL_THERE = re.compile(r"\s+(?:remains?|is (?:left|visible)|lumps?|streaks?|shells?|gets?)\b")
_LINK = re.compile(r",? (?:and|or|nor) |, |/")
_REACH = 80  # characters before a word that can change its sense


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    role: Role
    verb: bool  # "butter the pan"
    groups: tuple[str, ...]  # from the wish's own down to the one that lists it

    @property
    def tool(self) -> bool:
        return bool(self.groups) and knowledge().groups[self.groups[-1]].tool


class _Word(NamedTuple):
    stem: str
    start: int
    end: int


class _Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self.by_first: dict[str, set[Key]] = {}
        for found in filter(None, map(key, phrases)):
            self.by_first.setdefault(found[0], set()).add(found)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """No phrase runs across punctuation: "peanuts, butter" is not peanut butter."""
        words = _words(text)
        for index, word in enumerate(words):
            for phrase in self.by_first.get(word.stem, ()):
                run = words[index : index + len(phrase)]
                span = text[word.start : run[-1].end]
                if tuple(w.stem for w in run) == phrase and not re.search(r"[,;:.()/]", span):
                    yield word.start, run[-1].end


@dataclass(frozen=True)
class _Rule:
    """One group, ready to be looked for."""

    groups: tuple[str, ...]
    members: dict[Role, _Phrases]
    lookalikes: _Phrases
    labels: _Phrases
    unless: _Phrases


def find(thing: str, text: str, before: Sequence[str] | None = None) -> list[Mention]:
    """Each place that calls for the thing, in order.

    Given the steps `before`, a mention that only points back to a harmless one is left out.
    """
    known = knowledge()
    return _longest(
        mention
        for rule in _rules(thing, known)
        for mention, called_for in _mentions(rule, text, known)
        if called_for and (before is None or not _is_settled(rule, mention, text, before, known))
    )


def is_refused(thing: str, text: str) -> bool:
    """Whether the text has the thing's name, and only to do without it."""
    spans = list(_Phrases([thing]).spans(text))
    return bool(spans) and all(_is_negated(text, *span, knowledge()) for span in spans)


def _is_settled(
    rule: _Rule, mention: Mention, text: str, before: Sequence[str], known: Knowledge
) -> bool:
    """Whether it only points back: to what went into "the dough", or to the oat milk."""
    so_far = [*before, text[: mention.start]]
    if mention.role == "mixture":
        return any(any(rule.members["kind"].spans(step)) for step in [*before, text])
    lead = _WORD.findall(so_far[-1][-_REACH:].casefold())
    if [word for word in lead if word not in known.words.modifiers][-1:] != ["the"]:
        return False
    own = key(mention.text)
    safe = [s.text.split(" (")[0].removeprefix("a ") for s in known.substitutes.get(own, [])]
    safe = [phrase for phrase in safe if key(phrase)[-len(own) :] == own]
    return any(
        key(other.text)[-len(own) :] == own
        and (
            _is_labelled(rule, other, step, known)
            or (not called_for and any(b == other.end for _, b in _Phrases(safe).spans(step)))
        )
        for step in so_far
        for other, called_for in _mentions(rule, step, known)
    )


def _mentions(rule: _Rule, text: str, known: Knowledge) -> Iterator[tuple[Mention, bool]]:
    found = _longest(
        Mention(start, end, text[start:end], role, _is_verb(text, start, end, known), rule.groups)
        for role, phrases in rule.members.items()
        for start, end in phrases.spans(text)
    )
    for mention in found:
        harmless = _is_negated(text, mention.start, mention.end, known)
        yield mention, not (harmless or _is_harmless(rule, mention, text, known))


def _is_negated(text: str, start: int, end: int, known: Knowledge) -> bool:
    lead, rest = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    if _NEGATED_AFTER.match(rest) or _is_swapped_out(lead, rest):
        return True
    if _NEGATION.search(lead):
        return not _STILL_THERE.match(rest)
    # "Skip the ham, cheese and cream" goes on for as long as the list has only things.
    for cue in _REFUSAL.finditer(lead):
        *items, last = _LINK.split(lead[cue.end() :])
        things = [key(re.sub(rf"^(?:{_FILLER} )*", "", item)) for item in items]
        if things and re.fullmatch(r"(?:the |any )?", last) and not _AFTER_VERB.match(rest):
            goes_on = "," not in lead[cue.end() :] or re.search(r" (?:and|n?or) ", lead + rest[:20])
            if goes_on and all(thing in known.holders or thing in known.named for thing in things):
                return not (cue["swap"] and "," in lead[cue.end() :])
    return False


def _is_swapped_out(lead: str, rest: str) -> bool:
    """ "Swap butter for oil" does without butter, and "substitute butter for oil" does not."""
    cue = _SUBSTITUTE.search(lead)
    links = "with|by" if cue and cue["ambiguous"] else "with|by|for"
    return bool(cue and re.match(rf"(?: \w+| and(?: \w+){{1,3}})? (?:{links}) ", rest))


def _is_harmless(rule: _Rule, mention: Mention, text: str, known: Knowledge) -> bool:
    start, end = mention.start, mention.end
    if any(a <= start and end <= b for a, b in rule.lookalikes.spans(text)):
        return True
    if _is_labelled(rule, mention, text, known):
        return True
    if mention.role != "action":
        return mention.verb and key(mention.text) in known.harmless_verbs
    # "Roasted peppers" and "the roast" need no oven, nor does "bake it in the air fryer".
    lead = text[max(0, start - _REACH) : start]
    if mention.text.endswith("ed"):
        return not re.search(r"\b(?:until|be|is|are|fully)\s+$", lead)
    clause = _CLAUSE_START.split(lead)[-1] + _CLAUSE_END.split(text[start:])[0]
    return bool(re.search(r"\b(?:the|an?)\s+$", lead, re.I)) or any(rule.unless.spans(clause))


def _is_labelled(rule: _Rule, mention: Mention, text: str, known: Knowledge) -> bool:
    """As in "dairy-free Greek yogurt", and not in "dairy-free yogurt and butter"."""
    for start, end in rule.labels.spans(text):
        between = re.sub(r",? ?(?:\w+-free|vegan)", "", text[end : mention.start].casefold())
        if start <= mention.start and not re.search(r"[,;:.()]", between):
            others = [word for word in _WORD.findall(between) if word not in known.modifiers]
            if not others or (len(others) == 1 and key(mention.text) in known.parts):
                return True
    return False


def _is_verb(text: str, start: int, end: int, known: Knowledge) -> bool:
    lead, own = text[max(0, start - _REACH) : start], key(text[start:end])
    if own in known.harmless_verbs and text[start:end].casefold().endswith(("ed", "ing")):
        return True
    can_be = own in known.harmless_verbs or ("to", *own) in known.substitutes
    if len(own) > 1 or (not can_be and (own in known.holders or own in known.named)):
        return False
    if _BEFORE_VERB.search(lead):
        word = re.match(r",? (\w+)", text[end:])
        goes_on = word[1].casefold() if word else "and"
        is_noun = goes_on in _AFTER_NOUN or key(goes_on) in known.parts
        return not is_noun and (text[end] != "," or goes_on.endswith("ing"))
    return bool(_AFTER_VERB.match(text, end) and re.search(r"(?:\b(?:and|to)|,) $", lead))


def _longest(mentions: Iterable[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda m: (m.start, -m.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


@lru_cache(maxsize=2**12)
def _words(text: str) -> list[_Word]:
    return [_Word("".join(key(w[0])), w.start(), w.end()) for w in _WORD.finditer(text)]


@lru_cache(maxsize=2**12)
def _rules(thing: str, known: Knowledge) -> list[_Rule]:
    if name := known.named.get(key(thing)):
        return [_rule(path, known.groups[path[-1]], known) for path in known.paths(name)]
    # Any other thing goes by its own words, and has the lookalikes of the groups that list it.
    holders = known.holders.get(key(thing), [])
    own = Group.model_construct(
        kinds=[thing],
        lookalikes=[phrase for name in holders for phrase in known.groups[name].lookalikes],
        labels=[f"{thing}-free", *(label for n in holders for label in known.groups[n].labels)],
    )
    return [_rule((), own, known)]


def _rule(path: tuple[str, ...], group: Group, known: Knowledge) -> _Rule:
    above = [known.groups[name] for name in path]
    labels = [*group.labels, *(label for each in above for label in each.labels)]
    members: dict[Role, list[str]] = {
        "hidden": group.hidden_in,
        "kind": [*group.kinds, *([] if group.diet else path[-1:])],
        "mixture": group.mixtures,
        "action": group.actions,
    }
    return _Rule(
        groups=path,
        members={role: _Phrases(phrases) for role, phrases in members.items()},
        lookalikes=_Phrases([*group.lookalikes, *(p for each in above for p in each.lookalikes)]),
        labels=_Phrases([*labels, *(f"{name}-free" for name in path)]),
        unless=_Phrases(group.unless),
    )
