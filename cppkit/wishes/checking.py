"""Whether a plan keeps its wishes, and the warnings where it does not."""

import re
from collections.abc import Iterator, Sequence

from cppkit.records.plans import Plan
from cppkit.text import content_stems, mentions, stems
from cppkit.wishes.doubts import doubts
from cppkit.wishes.finding import Mention, find, is_refused
from cppkit.wishes.knowledge import key, knowledge
from cppkit.wishes.reading import Wish, read_wish

_OURS = re.compile(r'The wish ".*" is (?:not kept|only repeated|at risk): ', re.S)
_IDLE = frozenset(
    stems("serve make sure keep ensure enjoy remember note dish recipe needed no not")
)


def checked(plan: Plan, keywords: Sequence[str]) -> Plan:
    """The plan with `missing_keywords` and this check's warnings set afresh. Others stay."""
    wishes = [read_wish(keyword) for keyword in dict.fromkeys(keywords)]
    warnings = [warning for warning in plan.warnings if not _OURS.match(warning)]
    warnings += [warning for wish in wishes for warning in _warnings(wish, plan)]
    missing = [wish.text for wish in wishes if unmet(wish, plan)]
    return plan.model_copy(update={"missing_keywords": missing, "warnings": warnings})


def unmet(wish: Wish, plan: Plan) -> bool:
    """False for a remark, which words cannot check."""
    return bool(breaches(wish, plan.steps, plan.earlier) or _unused(wish, plan))


def breaches(
    wish: Wish, steps: Sequence[str], earlier: Sequence[str] = (), settle: bool = True
) -> list[tuple[int, Mention]]:
    """Each mention of a thing to avoid, with the index of its step.

    Without `settle`, "the milk" counts even after oat milk was named.
    """
    found = {}
    for index, step in enumerate(steps):
        before = [*earlier, *steps[:index]] if settle else None
        for thing in wish.unwanted:
            # In "brown rice instead of rice", the brown rice is no breach.
            sorts = [w for w in wish.wanted if set(key(thing)) < set(key(w))]
            allowed = [m for sort in sorts for m in find(sort, step)]
            for mention in find(thing, step, before):
                if not any(m.start <= mention.start < m.end for m in allowed):
                    found[index, mention.start] = mention
    return [(index, mention) for (index, _), mention in sorted(found.items())]


def mendable(wish: Wish, plan: Plan, task: str) -> list[tuple[int, Mention]]:
    """The breaches but for the dish's own name, once it is too late to call it "dairy-free"."""
    too_late = breaches(wish, plan.earlier)
    return [
        (index, mention)
        for index, mention in breaches(wish, plan.steps, plan.earlier)
        if not (too_late and mention.role in ("hidden", "mixture") and mentions(task, mention.text))
    ]


def is_used(thing: str, steps: Sequence[str]) -> bool:
    """A step that is only the thing's name does not use it, nor does one that refuses it."""
    known, own = knowledge(), key(thing)
    is_command = own not in known.holders and (
        own[:1] in map(key, known.words.verbs) or ("to", *own) in known.substitutes
    )
    for step in steps:
        if key(step) == own and not is_command:  # "cut" is a whole step, and "ciabatta" is none
            continue
        if any(mention.role in ("kind", "action") for mention in find(thing, step)):
            return True
        # "Glaze with cream cheese" uses "cream cheese glaze", and "vegan butter" does use butter.
        if mentions(step, thing) and not is_refused(thing, step):
            return True
    return False


def echoes(wish: Wish, step: str) -> bool:
    """Whether the step says the wish again, and has next to nothing else to do."""
    said, own = stems(step), stems(wish.text)
    if wish.kind == "use" or not own or f" {' '.join(own)} " not in f" {' '.join(said)} ":
        return False
    rest = [stem for stem in content_stems(step) if stem not in own]
    busy = [stem for stem in rest if stem not in _IDLE]
    if wish.kind == "remark":
        return not busy or (len(own) > 1 and rest[0] in _IDLE and len(busy) <= 2)
    return len(busy) <= 1 and (said[: len(own)] == own or said[-len(own) :] == own or not busy)


def _unused(wish: Wish, plan: Plan) -> list[str]:
    return [thing for thing in wish.wanted if not is_used(thing, [*plan.earlier, *plan.steps])]


def _warnings(wish: Wish, plan: Plan) -> Iterator[str]:
    head = f'The wish "{wish.text}" is'
    faults = _faults("step", plan.steps, breaches(wish, plan.steps, plan.earlier))
    faults += [f"no step uses {thing}" for thing in _unused(wish, plan)]
    if faults:
        yield f"{head} not kept: {'; '.join(faults)}."
    if done := _faults("earlier step", plan.earlier, breaches(wish, plan.earlier)):
        yield f"{head} at risk: {'; '.join(done)}. If that is done, it is too late to change."
    yield from (f"{head} at risk: {doubt}." for doubt in doubts(wish, plan))
    for number, step in enumerate(plan.steps, 1):
        if echoes(wish, step):
            yield f'{head} only repeated: step {number} ("{step}") changes nothing.'


def _faults(label: str, steps: Sequence[str], found: list[tuple[int, Mention]]) -> list[str]:
    things: dict[int, dict[str, None]] = {}
    for index, mention in found:
        things.setdefault(index, {})[_named(mention)] = None
    return [
        f'{label} {index + 1} ("{steps[index]}") calls for {" and ".join(named)}'
        for index, named in things.items()
    ]


def _named(mention: Mention) -> str:
    if mention.role == "kind":
        return mention.text.lower()
    if mention.role == "action":
        return f'the {mention.groups[-1]} ("{mention.text.lower()}")'
    return f"{mention.text.lower()} (which usually has {mention.groups[-1]})"
