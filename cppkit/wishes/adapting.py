"""Keeping wishes without a model, wherever a plain substitution reads right."""

import re
from collections.abc import Sequence

from cppkit.records.plans import Plan
from cppkit.text import mentions, words
from cppkit.wishes import editing
from cppkit.wishes.checking import breaches, echoes, is_used, mendable
from cppkit.wishes.doubts import is_english
from cppkit.wishes.finding import Mention, find
from cppkit.wishes.knowledge import key, knowledge, phrases
from cppkit.wishes.reading import Wish
from cppkit.wishes.spans import Span
from cppkit.wishes.substitutes import NOTHING, substitutes
from cppkit.wishes.supplies import with_supplies_named
from cppkit.wishes.wanted import narrowed, with_implied_swaps

_GETTING_READY = re.compile(
    r"(?<!\ba )(?<!\bthe )"  # not "a warm iron"
    r"\b(?:pre-?heat|heat|warm|set|turn|switch|plug)(?: on| off| in| up)? (?:(?:the|your|an?) )?$",
    re.I,
)
_ADDING = re.compile(
    r"\b(?:add|sprinkle|garnish|top|season|serve|mix|stir|fold|toss)\b[^.]*$", re.I
)
_MOST_EDITS = 40  # of one step


def adapted(plan: Plan, wishes: Sequence[Wish], task: str, supplies: Sequence[str] = ()) -> Plan:
    """The plan with what the knowledge file can put right. Other steps stay word for word."""
    if not is_english(plan.steps):
        return plan
    steps = [new for step in plan.steps if (new := _without_echo(step, wishes))]
    wishes = with_implied_swaps(wishes, [*plan.earlier, *steps], supplies)
    procedure = "\n".join([task, *supplies, *plan.earlier, *steps])
    named = with_supplies_named(
        plan.model_copy(update={"steps": steps}), wishes, supplies, procedure
    )
    behind = _Editor(Plan(steps=plan.earlier), wishes, task, procedure, [])
    behind.all_edited()
    steps = _Editor(named, wishes, task, procedure, behind.made).all_edited()
    for thing in (thing for wish in wishes for thing in wish.wanted):
        if not is_used(thing, [*plan.earlier, *steps]):
            changed = [narrowed(step, thing) for step in steps]
            if all(len(breaches(w, changed)) <= len(breaches(w, steps)) for w in wishes):
                steps = changed
    return named.model_copy(update={"steps": steps or plan.steps})


class _Editor:
    """Goes through the steps in order, and remembers what it has put in."""

    def __init__(
        self,
        plan: Plan,
        wishes: Sequence[Wish],
        task: str,
        procedure: str,
        made_earlier: list[tuple[Mention, str]],
    ) -> None:
        self.steps, self.wishes, self.task, self.procedure = plan.steps, wishes, task, procedure
        # Judged on the steps as they came: once one "milk" is oat milk, the next would pass for it.
        self.faults = [each for wish in wishes for each in mendable(wish, plan, task)]
        self.made: list[tuple[Mention, str]] = []
        self.made_earlier = made_earlier  # apart, since whoever joins late has not read their notes

    def all_edited(self) -> list[str]:
        return [step for step in map(self._edited, range(len(self.steps))) if step]

    def _edited(self, index: int) -> str:
        """Empty where nothing is left of the step."""
        step = self.steps[index]
        own = [mention for at, mention in self.faults if at == index]
        # Without an oven, the baking sheet of another step has to go too.
        concerned = [m for at, m in self.faults if at == index or m.tool]
        for name in dict.fromkeys(name for mention in concerned for name in mention.groups):
            for old, new in knowledge().groups[name].rewording.items():
                step = editing.reword(step, phrases(old), new)
        # Only an oven can be set to the same degrees.
        tools = [substitutes(mention, self.wishes)[:1] for mention in own if mention.tool]
        if any(not find("oven", "".join(other)) for other in tools):
            step = editing.remove_temperature(step)
        things = {key(mention.text) for mention in own}
        for _ in range(_MOST_EDITS if own else 0):
            found = [m for wish in self.wishes for _, m in breaches(wish, [step], settle=False)]
            found = [mention for mention in found if key(mention.text) in things]
            # A tool's name goes before its action, which then has no "in the oven" to trip over.
            found.sort(key=lambda m: (_is_action(m), m.start, -m.end))
            edits = (self._edit(step, mention, found) for mention in found)
            before, step = step, next((e for e in edits if e is not None and e != step), step)
            if step == before:
                break
        return step

    def _edit(self, step: str, mention: Mention, found: list[Mention]) -> str | None:
        preheats = key(mention.text) == key("preheat to")
        if preheats or (mention.tool and _GETTING_READY.search(step[: mention.start])):
            return editing.remove_clause(step, mention.start)
        others = substitutes(mention, self.wishes, self.procedure)
        if mention.verb or mention.role == "action":
            return self._done_otherwise(step, mention, others[0]) if others else None
        others = [*self._said_before(mention), *others]
        if NOTHING in others and is_used(others[0].removeprefix("a "), [step]):
            others.insert(0, NOTHING)  # no zucchini for the mushrooms beside the courgettes
        if re.search(r"[^e]ed$", mention.text):  # "a sugared rim" has no noun to replace
            return None
        span = (editing.whole_tool if mention.tool else editing.whole_name)(step, *mention[:2])
        if re.match(r"/[^\W\d]", step[mention.end :]):  # "fish/oyster sauce" has its own substitute
            return step[: mention.start] + step[mention.end + 1 :]
        is_spare = mention.tool and re.search(r" or (?:an? |the )?$", step[: span[0]])
        if is_spare and (shorter := editing.remove_from_list(step, *span)):
            return shorter
        actions = [m for m in found if _is_action(m) and m.groups == mention.groups]
        if actions and actions[0].start < mention.start and substitutes(actions[0], self.wishes):
            return editing.remove_phrase(step, *span) or self._first(step, mention, span, others)
        return (
            self._first(step, mention, span, others)
            if others
            else self._dropped(step, mention, span)
        )

    def _said_before(self, mention: Mention) -> list[str]:
        """What "the meat" stands for, once the minced beef has been replaced."""
        return [
            new
            for old, new in [*self.made_earlier, *self.made]
            if key(mention.text) in map(key, old.groups) and {"mince", "ground"} & set(words(new))
        ]

    def _done_otherwise(self, step: str, mention: Mention, other: str) -> str:
        said = [new for old, new in self.made if old.groups == mention.groups]
        if any(new in step[: mention.start] for new in said):  # "Put it in a pan and cook"
            other = other.partition(" *")[0]
        new = self._noted_once(mention, other, step)
        return editing.replace_verb(step, mention.start, mention.end, new, told=bool(said))

    def _dropped(self, step: str, mention: Mention, span: Span) -> str | None:
        """A thing that we do not know goes only where it is plainly a small extra."""
        places = [at for at, other in self.faults if key(other.text) == key(mention.text)]
        if len(places) > 1 or mentions(self.task, mention.text):
            return None
        if _ADDING.search(step[: span[0]]):
            return editing.remove_from_list(step, *span) or editing.remove_clause_about(step, *span)
        return None

    def _first(self, step: str, mention: Mention, span: Span, others: list[str]) -> str | None:
        edits = (self._replaced(step, mention, span, other) for other in others)
        return next((edit for edit in edits if edit is not None), None)

    def _replaced(self, step: str, mention: Mention, span: Span, other: str) -> str | None:
        if other == NOTHING:
            ways = [editing.remove_from_list, editing.remove_clause_about, editing.remove_phrase]
            edits = (way(step, *span) for way in [*ways, editing.remove_from_bare_list])
            return next((edit for edit in edits if edit is not None), None)
        # No "tofu and tofu".
        link, name = r"s?(?:,|,? and| or)? (?:the )?", re.escape(other.removeprefix("a "))
        if re.search(rf"{name}{link}$", step[: span[0]]) or re.match(link + name, step[span[1] :]):
            shorter = editing.remove_from_list(step, *span)
            if shorter := shorter or editing.remove_from_bare_list(step, *span):
                return shorter
        is_unknown = not mention.groups and key(mention.text) not in knowledge().holders
        end = mention.end if other.endswith(f" {mention.text}") else span[1]
        is_new = all(other != new for _, new in self.made) or not step[: span[0]].endswith("the ")
        new = self._noted_once(mention, other, step)
        return editing.replace_noun(
            step, span[0], end, new, is_new and (mention.tool or is_unknown)
        )

    def _noted_once(self, mention: Mention, other: str, step: str) -> str:
        plain, _, note = other.partition(" (")
        given = note in step or any(note in new for _, new in self.made)
        self.made.append((mention, other))
        return plain if given else other


def _is_action(mention: Mention) -> bool:
    return mention.role == "action" or (mention.tool and mention.verb)


def _without_echo(step: str, wishes: Sequence[Wish]) -> str:
    for wish in wishes:
        if echoes(wish, step):
            rest = re.sub(rf",? {re.escape(wish.text)}", "", step, flags=re.I)
            step = rest if wish.kind == "remark" and step.lower().startswith("serve") else ""
    return step
