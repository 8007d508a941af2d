"""Things to avoid that only a procedure's list of supplies names, as with "the wet ingredients"."""

import re
from collections.abc import Iterator, Sequence

from cppkit.records.plans import Plan
from cppkit.text import words
from cppkit.wishes import editing
from cppkit.wishes.checking import breaches
from cppkit.wishes.doubts import vague_step
from cppkit.wishes.finding import Mention, find
from cppkit.wishes.knowledge import key, knowledge
from cppkit.wishes.reading import Wish
from cppkit.wishes.substitutes import NOTHING, substitutes

_WET = ("dairy", "egg", "honey", "alcohol", "oil", "sauce", "stock")
_ON_THE_SIDE = re.compile(r"\b(?:grease|brush|dust)\b[^.]*$|ed$", re.I)


def with_supplies_named(
    plan: Plan, wishes: Sequence[Wish], supplies: Sequence[str], procedure: str
) -> Plan:
    """The step that hides such a thing names its substitute. Where none does, a warning does."""
    steps, warnings = list(plan.steps), list(plan.warnings)
    for wish in wishes:
        if plan.sources and not supplies and (vague := vague_step(wish, plan)):
            warnings.append(
                f'The procedure lists no ingredients for "{vague}", so check each against '
                f'"{wish.text}".'
            )
        for line, mention in _unnamed(wish, supplies, [*plan.earlier, *steps]):
            other = next(iter(substitutes(mention, wishes, procedure)), NOTHING)
            advice = _advice(mention.text.lower(), other)
            # Among all steps, or the advice would move on to another once its own is done.
            place = _hiding_step(line, mention, [*plan.earlier, *steps])
            index = -1 if place is None else place - len(plan.earlier)
            if index >= 0:
                steps[index] = _advised(steps[index], advice)
            said = any(key(mention.text) == key(m.text) for _, m in breaches(wish, plan.steps))
            if (index < 0 and not said) or _hiding_step(line, mention, plan.earlier) is not None:
                warnings.append(
                    f'The procedure lists "{line}", which goes against "{wish.text}" and may be '
                    f"in already. {advice}"
                )
    return plan.model_copy(update={"steps": steps, "warnings": list(dict.fromkeys(warnings))})


def _unnamed(
    wish: Wish, supplies: Sequence[str], steps: list[str]
) -> Iterator[tuple[str, Mention]]:
    # The butter that greases the dish is not the butter of the list.
    named = [
        mention
        for index, mention in breaches(wish, steps, settle=False)
        if not (mention.verb or _ON_THE_SIDE.search(steps[index][: mention.end]))
    ]
    for line in supplies:
        found = [m for _, m in breaches(wish, [line]) if not m.tool and m.role != "action"]
        found = [m for m in found if m.start - 1 not in (other.end for other in found)]
        # A line is one thing, such as "butter or ghee", unless it has a list.
        for item in [[m] for m in found] if re.search(r",| and ", line) else [found]:
            if item and not any(_same_thing(one, other) for one in item for other in named):
                named.append(item[0])
                yield line, item[0]


def _same_thing(listed: Mention, said: Mention) -> bool:
    """A step may say "the cheese" for the cheddar."""
    ours, theirs = key(listed.text), key(said.text)
    general = [key(group)[-1:] for group in listed.groups if listed.role == "kind"]
    # It may say "panko" for panko breadcrumbs, and not "almonds" for almond flour.
    others = knowledge().substitutes
    if listed.role == said.role and ours[:-1] == theirs and others.get(ours) == others.get(theirs):
        return True
    return ours[-len(theirs) :] == theirs or theirs[-len(ours) :] == ours or theirs in general


def _hiding_step(line: str, mention: Mention, steps: Sequence[str]) -> int | None:
    """The step that says "the stock" for the beef stock, or else "the wet ingredients"."""
    start, end = editing.whole_name(line, mention.start, mention.end)
    own, other = ("wet", "dry") if any(find(g, mention.text) for g in _WET) else ("dry", "wet")
    name = words(line[start:end])
    patterns = [
        rf"\b(?:the|your) (?:(?:{'|'.join(map(re.escape, name))}) )*{re.escape(name[-1])}\b",
        rf"\b{own} ingredients\b",
        rf"(?<!{other} )\bingredients\b|\b(?:everything|the rest|it all|all of them)\b",
        rf"\b{re.escape(words(line)[-1])}\b",
    ]
    hits = (i for p in patterns for i, step in enumerate(steps) if re.search(p, step, re.I))
    return next(hits, None)


def _advice(old: str, new: str) -> str:
    if new == NOTHING:
        return f"Leave out the {old}."
    use = editing.replace_noun(f"Use {old}", 4, 4 + len(old), new, single=not old.endswith("s"))
    return f"{use} instead of the {old}."


def _advised(step: str, advice: str) -> str:
    if re.search(r"\. Use [^.]* instead of the [^.,]*\.$", step) and advice.startswith("Use "):
        return f"{step[:-1]}, and {advice.removeprefix('Use ')}"
    step = step.rstrip(". ")
    return f"{step} {advice}" if step.endswith(("!", "?")) else f"{step}. {advice}"
