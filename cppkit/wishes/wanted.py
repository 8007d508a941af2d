"""What a wanted thing takes the place of, where the wish does not say."""

import re
from collections.abc import Iterable, Iterator, Sequence

from cppkit.text import STOP_WORDS, words
from cppkit.wishes import editing
from cppkit.wishes.checking import breaches, is_used
from cppkit.wishes.finding import find
from cppkit.wishes.knowledge import key, knowledge
from cppkit.wishes.reading import Wish


def with_implied_swaps(
    wishes: Sequence[Wish], steps: Sequence[str], supplies: Sequence[str]
) -> list[Wish]:
    """Each that implies one, as a swap: "oat milk" is "oat milk instead of milk"."""
    swaps = []
    for wish in wishes:
        is_open = not wish.unwanted and len(wish.wanted) == 1 and not is_used(wish.wanted[0], steps)
        is_open = is_open and not any(breaches(other, wish.wanted) for other in wishes)
        old = next(_replaced(wish, steps, supplies), None) if is_open else None
        swaps.append(wish.model_copy(update={"unwanted": (old,)}) if old else wish)
    return swaps


def _replaced(wish: Wish, steps: Sequence[str], supplies: Sequence[str]) -> Iterator[str]:
    known, [wanted] = knowledge(), wish.wanted

    def is_among(others: Iterable[str]) -> bool:
        return key(wanted) in (key(other.removeprefix("a ")) for other in others)

    # "Use tofu" replaces the chicken. A bare "tofu" may be meant beside it.
    if re.search(r"\buse\b", wish.text, re.I):
        for name, group in known.groups.items():
            if group.tool and is_among(group.instead) and _has(steps, name):
                yield name
        if is_among(known.words.mains):
            # Turkey cannot replace "the meat", which it is too.
            yield from (meat for meat in _main_meats(steps) if not find(meat, wanted))
    plain = words(wanted)[-1]
    if key(plain) in map(key, known.words.vague):  # peanut butter is no sort of butter
        others = (each.text for each in known.substitutes.get(key(plain), []))
        if is_among(others) and _has([*steps, *supplies], plain):
            yield plain
    elif len(words(wanted)) > 1 and _has(supplies, plain) and not _has(steps, plain):
        yield plain  # in a step, `narrowed` sees to it


def _main_meats(steps: Sequence[str]) -> Iterator[str]:
    """Not stock or bacon, which have substitutes of their own."""
    for meat in (mention for step in steps for mention in find("meat", step)):
        if meat.role == "kind" and not meat.verb and key(meat.text) not in knowledge().substitutes:
            yield meat.text


def _has(lines: Sequence[str], thing: str) -> bool:
    return any(key(m.text) == key(thing) for line in lines for m in find(thing, line))


def narrowed(step: str, wanted: str) -> str:
    """The step with "ciabatta" for its "bread", or "cherry tomatoes" for its "tomatoes"."""
    known = knowledge()
    general = [name for name in known.holders.get(key(wanted), []) if name in known.words.general]
    general = [name for name in general if any(m.role == "kind" for m in find(name, wanted))]
    general += [
        last for last in words(wanted)[1:][-1:] if key(last) not in map(key, known.words.vague)
    ]
    for name in general:
        for mention in reversed(find(name, step)):
            lead, rest = words(step[: mention.start]), step[mention.end :]
            bare = len(lead) == 1 or (lead and lead[-1] in (*STOP_WORDS, *known.words.modifiers))
            ends = (
                re.match(r"\W*$|[,.;]| (?:slices?|pieces?)\b", rest) or words(rest)[0] in STOP_WORDS
            )
            if key(mention.text) == key(name) and bare and ends and not mention.verb:
                step = editing.replace_noun(step, mention.start, mention.end, wanted)
    return step
