"""Where words cannot show that a wish is kept, though no step is seen to break it."""

import re
from collections.abc import Iterator, Sequence

from cppkit.records.plans import Plan
from cppkit.text import STOP_WORDS, mentions, words
from cppkit.text.keywords import is_alphabetic
from cppkit.wishes.finding import find, is_refused
from cppkit.wishes.knowledge import key, knowledge
from cppkit.wishes.reading import Wish, is_about_health, named_groups
from cppkit.wishes.spans import PhraseSet

_FOREIGN = frozenset(
    words("le la les et du avec el los las y con en de il di e der die das und mit het")
)
_VAGUE = re.compile(
    r"\b(?P<rest>(?:remaining|other|rest of the) )?(?:\w+ )?ingredients\b(?! ?[(:])"
    r"|\b(?:put|add|combine|mix|blend|whisk) everything\b",
    re.I,
)
_LENIENT = re.compile(
    r"\b(?:less|fewer|low|lower|reduced?|half|halve|double|easy|light|much|too|fine|ok|okay|not)\b",
    re.I,
)


def doubts(wish: Wish, plan: Plan) -> Iterator[str]:
    """Each completes the sentence "The wish is at risk: ..."."""
    if not wish.unwanted and is_about_health(wish.text):
        yield "what it rules out is not known, so nothing was checked. Name the things to avoid"
    elif wish.kind == "remark" and not _LENIENT.search(wish.text):  # "the drill has given up"
        yield from _first_step_with(named_groups(wish.text), plan.steps)
    if wish.unwanted and not is_english(plan.steps):
        yield "the steps do not read as English, so they cannot be checked"
    for thing in wish.unlisted:
        yield from _unlisted(thing, wish, plan.steps)
    yield from _mixed(wish, [*plan.earlier, *plan.steps])
    if is_about_health(wish.text):
        yield from _kindred(wish, plan.steps)
    # For a procedure, whoever has its list of supplies knows better.
    if not plan.sources and (step := vague_step(wish, plan)):
        yield f'"{step}" does not say what goes in, so check each ingredient'


def is_english(steps: Sequence[str]) -> bool:
    said = words(" ".join(steps))
    foreign = sum(word in _FOREIGN or (is_alphabetic(word) and not word.isascii()) for word in said)
    return foreign <= max(1, sum(word in STOP_WORDS for word in said))


def vague_step(wish: Wish, plan: Plan) -> str | None:
    """The first that adds ingredients which no step has named, where the wish is about those."""
    known = knowledge()
    groups = [known.groups.get(known.named.get(key(thing), "")) for thing in wish.unwanted]
    if all(group and group.tool for group in groups):
        return None
    foods = [name for name, group in known.groups.items() if not (group.tool or group.diet)]
    named = PhraseSet([*foods, *(kind for name in foods for kind in known.groups[name].kinds)])
    for step in [*plan.earlier, *plan.steps]:
        vague = _VAGUE.search(step)
        if vague and (vague["rest"] or not named.spans(step)):
            return step
        if named.spans(step):  # from here on, "the ingredients" may be those
            return next((s for s in plan.steps if (v := _VAGUE.search(s)) and v["rest"]), None)
    return None


def _mixed(wish: Wish, steps: Sequence[str]) -> Iterator[str]:
    """A diet may allow two things and not both at once, as kosher does meat and dairy."""
    known = knowledge()
    for name in filter(None, (known.named.get(key(thing)) for thing in wish.unwanted)):
        apart = known.groups[name].apart
        if apart and all(any(find(each, step) for step in steps) for each in apart):
            yield f"the steps have {' and '.join(apart)} together"


def _kindred(wish: Wish, steps: Sequence[str]) -> Iterator[str]:
    """Pesto holds some nut, and it may be the one that the person is allergic to."""
    known = knowledge()
    for thing in (thing for thing in wish.unwanted if key(thing) not in known.named):
        groups = known.holders.get(key(thing), [])
        groups = [name for name in groups if key(thing) in map(key, known.groups[name].kinds)]
        for number, step in enumerate(steps, 1):
            for mention in (mention for name in groups for mention in find(name, step)):
                if mention.role == "hidden" or key(mention.text) in known.named:
                    yield f'the {mention.text.lower()} in step {number} ("{step}") may hold {thing}'


def _unlisted(thing: str, wish: Wish, steps: Sequence[str]) -> list[str]:
    if any(find(thing, step) for step in steps):  # a plain breach
        return []
    # "No raw egg" is about the eggs, and "can't drill holes" about "Drill four holes".
    heads = [name for name in named_groups(thing) if thing.endswith(name)]
    found = _first_step_with(heads, steps, scattered=thing)
    if not found and is_about_health(wish.text):
        return [f'only the name "{thing}" was looked for, since what holds it is not known']
    return found


def _first_step_with(groups: list[str], steps: Sequence[str], scattered: str = "") -> list[str]:
    return [
        f'step {number} ("{step}") may go against it'
        for number, step in enumerate(steps, 1)
        if any(find(group, step) for group in groups)
        or (mentions(step, scattered) and not is_refused(scattered, step))
    ][:1]
