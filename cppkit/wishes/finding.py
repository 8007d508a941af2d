"""Where a text calls for a thing, or for one that belongs to it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from cppkit.wishes.knowledge import Group, Key, Knowledge, key, knowledge
from cppkit.wishes.negation import REACH, is_negated
from cppkit.wishes.spans import WORD, PhraseSet

Role = Literal["kind", "hidden", "mixture", "action"]
_BEFORE_VERB = re.compile(r"(?:^|[.;:!]|\b(?:then|now|first|next|finally|\w+ly),?)\W*$", re.I)
_AFTER_VERB = re.compile(r"\s+(?:the|an?|it|them|each|both|your)\b", re.I)
_AFTER_NOUN = ("and", "or", "is", "are", "can", "should", "to", "of", "as")


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    role: Role
    verb: bool  # "butter the pan"
    groups: tuple[str, ...]  # from the wish's own down to the one that lists it
    tool: bool


@dataclass(frozen=True, eq=False)
class _Rule:
    """One group, ready to be looked for."""

    known: Knowledge
    groups: tuple[str, ...]
    tool: bool
    members: dict[Role, PhraseSet]
    lookalikes: PhraseSet
    labels: PhraseSet
    unless: PhraseSet


def find(thing: str, text: str, before: Sequence[str] | None = None) -> list[Mention]:
    """Each place that calls for the thing, in order.

    Given the steps `before`, a mention that only points back to a harmless one is left out.
    """
    return _longest(
        mention
        for rule in _rules(thing, knowledge())
        for mention in _called_for(rule, text)
        if before is None or not _points_back(rule, mention, text, before)
    )


def is_refused(thing: str, text: str) -> bool:
    """Whether the text has the thing's name, and only to do without it."""
    spans = PhraseSet([thing]).spans(text)
    return bool(spans) and all(is_negated(text, *span, knowledge()) for span in spans)


@lru_cache(maxsize=2**14)
def _called_for(rule: _Rule, text: str) -> list[Mention]:
    return [
        mention
        for mention in _mentions(rule, text)
        if not _is_harmless(rule, mention, text)
        and not is_negated(text, mention.start, mention.end, rule.known)
    ]


def _mentions(rule: _Rule, text: str) -> list[Mention]:
    return _longest(
        Mention(a, b, text[a:b], role, _is_verb(text, a, b, rule.known), rule.groups, rule.tool)
        for role, phrases in rule.members.items()
        for a, b in phrases.spans(text)
    )


def _points_back(rule: _Rule, mention: Mention, text: str, before: Sequence[str]) -> bool:
    """To what went into "the dough", or with "the milk" to the oat milk."""
    if mention.role == "mixture":
        return any(rule.members["kind"].spans(step) for step in [*before, text])
    lead = WORD.findall(text[max(0, mention.start - REACH) : mention.start].casefold())
    if [word for word in lead if word not in rule.known.words.modifiers][-1:] != ["the"]:
        return False
    own = key(mention.text)
    here = _substituted(rule, text).get(own, len(text)) < mention.start
    return here or any(own in _substituted(rule, step) for step in before)


@lru_cache(maxsize=2**14)
def _substituted(rule: _Rule, text: str) -> dict[Key, int]:
    """The plain names that its substitutes may go by from now on, each with its first place."""
    found: dict[Key, int] = {}
    for mention in _mentions(rule, text):
        own, names = key(mention.text), []
        if _is_labelled(rule, mention, text):
            names = [own, own[-1:], *map(key, rule.groups[-1:])]
        else:
            listed = (each.text.partition(" (")[0] for each in rule.known.substitutes.get(own, []))
            ending = key(text[max(0, mention.start - REACH) : mention.end])
            for other in (key(each.removeprefix("a ")) for each in listed):
                names += [own] if len(other) > len(own) and ending[-len(other) :] == other else []
        found = dict.fromkeys(names, mention.start) | found
    return found


def _is_harmless(rule: _Rule, mention: Mention, text: str) -> bool:
    start, end = mention.start, mention.end
    lead = text[max(0, start - REACH) : start]
    # With no commas, "cumin seeds butter" is a list, and "seed butter" is one thing.
    listed = re.search(r"[^s\W]s $", lead)
    around = [a for a, b in rule.lookalikes.spans(text) if a <= start and end <= b]
    if any(a == start or not listed for a in around) or _is_labelled(rule, mention, text):
        return True
    if mention.role != "action":
        return mention.verb and key(mention.text) in rule.known.harmless_verbs
    # "Roasted peppers" and "the roast" need no oven, nor does "bake it in the air fryer".
    if mention.text.endswith("ed"):
        return not re.search(r"\b(?:until|be|is|are|fully)\s+$", lead)
    clause = re.split(r"[.;!?]\s|\bthen\b", lead)[-1]
    clause += re.split(r"[.,;!?]\s|\b(?:then|while|or)\b", text[start : end + REACH])[0]
    return bool(re.search(r"\b(?:the|an?)\s+$", lead, re.I) or rule.unless.spans(clause))


def _is_labelled(rule: _Rule, mention: Mention, text: str) -> bool:
    """As in "dairy-free Greek yogurt", and not in "dairy-free yogurt and butter"."""
    for start, end in rule.labels.spans(text):
        if not mention.start - REACH <= start <= mention.start:
            continue
        between = re.sub(r",? ?(?:\w+-free|vegan)", "", text[end : mention.start].casefold())
        others = [word for word in WORD.findall(between) if word not in rule.known.modifiers]
        if (
            key(mention.text) in rule.known.parts
            and others
            and key(others[-1]) in rule.known.holders
        ):
            others.pop()  # "vegan feta cheese"
        if not others and not re.search(r"[,;:.()]", between):
            return True
    return False


def _is_verb(text: str, start: int, end: int, known: Knowledge) -> bool:
    lead, own = text[max(0, start - REACH) : start], key(text[start:end])
    if own in known.harmless_verbs and text[start:end].casefold().endswith(("ed", "ing")):
        return True
    if own in map(key, known.words.mostly_verbs):
        return not re.search(r"\b(?:the|an?|each|your) $", lead, re.I)
    can_be = own in known.harmless_verbs or ("to", *own) in known.substitutes
    if len(own) > 1 or (not can_be and (own in known.holders or own in known.named)):
        return False
    if _BEFORE_VERB.search(lead):
        word = re.match(r",? (\w+)", text[end : end + REACH])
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
def _rules(thing: str, known: Knowledge) -> list[_Rule]:
    if name := known.named.get(key(thing)):
        return [_rule(path, known.groups[path[-1]], known) for path in known.paths(name)]
    # Any other thing goes by its own words, and has the lookalikes of the groups that list it.
    holders = [known.groups[name] for name in known.holders.get(key(thing), [])]
    own = Group.model_construct(
        kinds=[
            thing,
            *(n for names in known.words.synonyms if key(thing) in map(key, names) for n in names),
        ],
        lookalikes=[phrase for group in holders for phrase in group.lookalikes],
        labels=[label for group in holders for label in group.labels],
    )
    return [_rule((), own, known)]


def _rule(path: tuple[str, ...], group: Group, known: Knowledge) -> _Rule:
    above = [known.groups[name] for name in path] or [group]
    members: dict[Role, list[str]] = {
        "hidden": group.hidden_in,
        "kind": [*group.kinds, *([] if group.diet else path[-1:])],
        "mixture": group.mixtures,
        "action": group.actions,
    }
    labels = [*(f"{name}-free" for name in path), *(p for each in above for p in each.labels)]
    return _Rule(
        known=known,
        groups=path,
        tool=group.tool,
        members={role: PhraseSet(phrases) for role, phrases in members.items()},
        lookalikes=PhraseSet(phrase for each in above for phrase in each.lookalikes),
        labels=PhraseSet(labels),
        unless=PhraseSet(group.unless),
    )
