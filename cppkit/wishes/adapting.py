"""Keeping wishes without a model, wherever a plain substitution reads right."""

import re
from collections.abc import Sequence

from cppkit.records.plans import Plan
from cppkit.text import STOP_WORDS, mentions, words
from cppkit.wishes import editing
from cppkit.wishes.checking import breaches, echoes, is_used
from cppkit.wishes.finding import Mention, find
from cppkit.wishes.knowledge import key, knowledge, phrases
from cppkit.wishes.reading import Wish
from cppkit.wishes.substitutes import NOTHING, substitutes

_COLLECTIVE = re.compile(
    r"\b(?:ingredients|everything|the rest|all (?:of )?(?:it|them)|it all)\b", re.I
)
_WET = ("dairy", "egg", "honey", "alcohol", "oil", "sauce", "stock")
_GETTING_READY = re.compile(
    r"\b(?:pre-?heat|heat|warm|set|turn|switch|plug|light)(?: on| in| up)? (?:(?:the|your|an?) )?$",
    re.I,
)
_MOST_EDITS = 40  # of one step


def adapted(plan: Plan, wishes: Sequence[Wish], task: str, supplies: Sequence[str] = ()) -> Plan:
    """The plan with what the knowledge file can put right. Other steps stay word for word."""
    steps = [new for step in plan.steps if (new := _without_echo(step, wishes))]
    procedure = "\n".join([task, *supplies, *plan.earlier, *steps])
    warnings = list(plan.warnings)
    for wish in wishes:
        for line, mention in _unnamed(wish, supplies, [*plan.earlier, *steps]):
            index = _hiding_step(line, mention, steps)
            if index is None or _hiding_step(line, mention, plan.earlier) is not None:
                warnings.append(
                    f'The procedure lists "{line}", which goes against "{wish.text}". '
                    "Check whether it has been used already."
                )
            if index is not None:
                other = next(iter(substitutes(mention, wishes, procedure)), NOTHING)
                steps[index] = _naming(steps[index], mention.text, other)
    edited = [
        _edited(step, [*plan.earlier, *steps[:index]], wishes, task, procedure)
        for index, step in enumerate(steps)
    ]
    steps = _notes_once([step for step in edited if words(step)], plan.steps)
    for thing in (thing for wish in wishes for thing in wish.wanted):
        if not is_used(thing, [*plan.earlier, *steps]):
            narrowed = [_narrowed(step, thing) for step in steps]
            if all(len(breaches(w, narrowed)) <= len(breaches(w, steps)) for w in wishes):
                steps = narrowed
    changes = {"steps": steps or plan.steps, "warnings": list(dict.fromkeys(warnings))}
    return plan.model_copy(update=changes)


def _without_echo(step: str, wishes: Sequence[Wish]) -> str:
    for wish in wishes:
        if echoes(wish, step):
            rest = re.sub(rf",? {re.escape(wish.text)}", "", step, flags=re.I)
            step = rest if wish.kind == "remark" and step.lower().startswith("serve") else ""
    return step


def _edited(step: str, before: list[str], wishes: Sequence[Wish], task: str, procedure: str) -> str:
    # Judged on the step as it came: once one "milk" is oat milk, the next would pass for it.
    faults = {key(m.text) for wish in wishes for _, m in breaches(wish, [step], before)}
    groups: set[str] = set()
    for _ in range(_MOST_EDITS):
        found = [m for wish in wishes for _, m in breaches(wish, [step], settle=False)]
        found = [mention for mention in found if key(mention.text) in faults]
        # A tool's name goes before its action, which then has no "in the oven" to trip over.
        found.sort(key=lambda m: (m.role == "action", m.start, -m.end))
        edits = ((m, _edit(step, m, found, wishes, task, procedure)) for m in found)
        mention, new = next(((m, e) for m, e in edits if e not in (None, step)), (None, None))
        if mention is None or new is None:
            break
        step = new
        groups.update(mention.groups)
    for group in (knowledge().groups[name] for name in sorted(groups)):
        step = editing.remove_temperature(step) if group.tool else step
        for old, new in group.rewording.items():
            step = editing.reword(step, phrases(old), new)
    return step


def _edit(
    step: str,
    mention: Mention,
    found: list[Mention],
    wishes: Sequence[Wish],
    task: str,
    procedure: str,
) -> str | None:
    others = substitutes(mention, wishes, procedure)
    if mention.verb or mention.role == "action":
        if mention.text.casefold() == "preheat":
            return editing.remove_clause(step, mention.start)
        return editing.replace_verb(step, mention.start, mention.end, others[0]) if others else None
    tool = bool(mention.groups) and knowledge().groups[mention.groups[-1]].tool
    if tool and _GETTING_READY.search(step[: mention.start]):
        return editing.remove_clause(step, mention.start)
    labelled = others and others[0].endswith(f" {mention.text}")
    span = (
        (mention.start, mention.end)
        if tool
        else editing.whole_name(step, mention.start, mention.end)
    )
    if any(m.role == "action" and m.groups == mention.groups for m in found):
        if shorter := editing.remove_phrase(step, *span):
            return shorter
    for other in others or ([] if mentions(task, mention.text) else [None]):
        if other in (None, NOTHING):
            # Of a thing that we do not know, "with a chisel" cannot just be dropped.
            shorter = editing.remove_from_list(step, *span)
            shorter = shorter or editing.remove_clause_about(step, *span)
            shorter = editing.remove_phrase(step, *span) if shorter is None and other else shorter
            if shorter is not None:
                return shorter
        elif other:
            twice = re.search(
                rf"(?:,| and| or) {re.escape(other)}\b|\b{re.escape(other)}(?:,| and| or) ", step
            )
            if twice and (shorter := editing.remove_from_list(step, *span)):
                return shorter
            if labelled:
                span = span[0], mention.end
            return editing.replace_noun(step, *span, other, tool or not mention.groups)
    return None


def _unnamed(wish: Wish, supplies: Sequence[str], steps: list[str]) -> list[tuple[str, Mention]]:
    """What the list of supplies has against the wish, and no step calls by its name."""
    named = [m for _, m in breaches(wish, steps)]
    found = {
        key(mention.text): (line, mention)
        for line in supplies
        for _, mention in breaches(wish, [line])
        if mention.role in ("kind", "hidden")
        and not (mention.groups and knowledge().groups[mention.groups[-1]].tool)
        and not any(_same_thing(mention, other) for other in named)
    }
    return list(found.values())


def _same_thing(listed: Mention, said: Mention) -> bool:
    """A step may say "the cheese" for the cheddar."""
    ours, theirs = set(key(listed.text)), set(key(said.text))
    return (
        ours <= theirs or theirs <= ours or key(said.text) in [key(g)[-1:] for g in listed.groups]
    )


def _hiding_step(line: str, mention: Mention, steps: Sequence[str]) -> int | None:
    """The step that says "the stock" for the beef stock, or else "the wet ingredients"."""
    start, end = editing.whole_name(line, mention.start, mention.end)
    last = words(line[start:end])[-1]
    other_half = "dry" if any(find(group, mention.text) for group in _WET) else "wet"
    own_half = "wet" if other_half == "dry" else "dry"
    tests = [
        lambda step: re.search(rf"\bthe {last}\b", step, re.I),
        lambda step: re.search(rf"\b{own_half} ingredients", step, re.I),
        lambda step: _COLLECTIVE.search(re.sub(rf"{other_half} ingredients", "", step, flags=re.I)),
    ]
    return next((i for test in tests for i, step in enumerate(steps) if test(step)), None)


def _naming(step: str, old: str, new: str) -> str:
    many = old.endswith("s")
    new = editing.replace_noun(f"use {old}", 4, 4 + len(old), new, not many).removeprefix("use ")
    advice = f"Leave out the {old}." if new == NOTHING else f"Use {new} instead of the {old}."
    if advice in step:
        return step
    if re.search(r"\. Use [^.]* instead of the [^.,]*\.$", step) and new != NOTHING:
        return f"{step[:-1]}, and {advice.removeprefix('Use ')}"
    return f"{step.rstrip('. ')}. {advice}"


def _notes_once(steps: list[str], original: Sequence[str]) -> list[str]:
    seen: set[str] = set()
    theirs = "\n".join(original)

    def once(note: re.Match[str]) -> str:
        again = note[0] in seen and note[0] not in theirs
        seen.add(note[0])
        return "" if again else note[0]

    return [re.sub(r" \([^()]*\)", once, step) for step in steps]


def _narrowed(step: str, wanted: str) -> str:
    """The step with "ciabatta" for its "bread", or "cherry tomatoes" for its "tomatoes"."""
    known = knowledge()
    general = [
        name for name in known.holders.get(key(wanted), []) if wanted in known.groups[name].kinds
    ]
    general = [name for name in general if name in known.words.general]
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
