"""Changing the steps that break a wish, and no others: by the knowledge file, then by a model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cppkit import ChatModel, Failure, Plan
from cppkit.chat import ask
from cppkit.text import words
from cppkit.wishes import Wish, adapted, breaches, checked, is_used, mendable, read_wish
from cppkit_plugins.planners.grounded.rewriting import TEMPLATES, Rewrite, sentences

FILES = TEMPLATES  # results also rest on `cppkit.wishes.knowledge_files()`
ATTEMPTS = 2
MOST_REWRITES = 12  # of one plan, which bounds the wait


@dataclass(frozen=True)
class TailorRequest:
    task: str
    keywords: Sequence[str]
    plan: Plan
    supplies: Sequence[str] = ()  # the procedure's lines of ingredients and tools
    is_guess: bool = False  # the plan's earlier steps come from a frame alone


def tailor(chat: ChatModel | None, requests: Sequence[TailorRequest]) -> list[Plan]:
    """Checked plans. What could not be put right stays as it was, with a warning."""
    drafts = [_Tailoring(request) for request in requests]
    for _ in range(MOST_REWRITES if chat else 0):
        # One rewrite of a plan at a time, since two may fall on the same step.
        jobs = [(draft, job) for draft in drafts if (job := draft.next_rewrite())]
        if chat is None or not jobs:
            break
        _rewrite(chat, jobs)
    return [draft.finished() for draft in drafts]


class _Tailoring:
    def __init__(self, request: TailorRequest) -> None:
        self.request = request
        self.wishes = [read_wish(keyword) for keyword in request.keywords if keyword.strip()]
        plan = self._with_earlier_adapted(request.plan) if request.is_guess else request.plan
        self.plan = adapted(plan, self.wishes, request.task, request.supplies)
        self.tried: set[tuple[str, str]] = set()

    def _with_earlier_adapted(self, plan: Plan) -> Plan:
        """The frame may be placed too late, and whoever has the wish needs the substitute then."""
        avoiding = [wish for wish in self.wishes if breaches(wish, plan.earlier)]
        if not avoiding:
            return plan
        earlier = adapted(Plan(steps=plan.earlier), self.wishes, self.request.task).steps
        changed = " ".join(f'"{step}"' for step in earlier if step not in plan.earlier)
        wishes = " and ".join(f'"{wish.text}"' for wish in avoiding)
        warning = (
            f"For {wishes}, steps taken as done were changed too: {changed} "
            "If you did them the usual way, it is too late to change that."
        )
        update = {"earlier": earlier, "warnings": [*plan.warnings, warning]}
        return plan.model_copy(update=update) if changed else plan

    def next_rewrite(self) -> Rewrite | None:
        steps, earlier = self.plan.steps, self.plan.earlier
        todo = [
            (mention.text, sentence)
            for wish in self.wishes
            for index, mention in mendable(wish, self.plan, self.request.task)
            for start, sentence in sentences(steps[index])
            if start <= mention.start < start + len(sentence)
        ]
        todo += [
            (thing, "")
            for wish in self.wishes
            for thing in wish.wanted
            if words(" ".join(steps)) and not is_used(thing, [*earlier, *steps])
            if not any(breaches(other, [thing]) for other in self.wishes)  # the allergy wins
        ]
        for thing, sentence in todo:
            if (thing, sentence) not in self.tried:
                self.tried.add((thing, sentence))
                return Rewrite(self.request.task, self.wishes, steps, thing, sentence)
        return None

    def finished(self) -> Plan:
        notes = [
            f'The steps were not changed for "{wish.text}".'
            for wish in self.wishes
            if wish.kind == "remark" and not (self._has_word(wish) or self._is_warned_of(wish))
        ]
        notes += [
            f'The steps were not changed for "{wish.text}": none names "{thing}", and nothing '
            "else was looked for."
            for wish in self.wishes
            for thing in self._never_found(wish)
        ]
        warnings = list(dict.fromkeys([*self.plan.warnings, *notes]))
        return checked(self.plan.model_copy(update={"warnings": warnings}), self.request.keywords)

    def _never_found(self, wish: Wish) -> list[str]:
        """Things known by name alone, which may be there under another: EtBr, or a brand."""
        plan = self.request.plan
        lines = [*self.request.supplies, *plan.earlier, *plan.steps]
        return [] if breaches(wish, lines) or self._is_warned_of(wish) else wish.unlisted

    def _is_warned_of(self, wish: Wish) -> bool:
        return bool(checked(self.plan.model_copy(update={"warnings": []}), [wish.text]).warnings)

    def _has_word(self, wish: Wish) -> bool:
        """Steps that fry "until crispy" need no change for "crispy"."""
        said = words(" ".join(self.plan.steps))
        return bool(re.fullmatch(r"\w+", wish.text)) and wish.text.casefold() in said


def _rewrite(chat: ChatModel, jobs: list[tuple[_Tailoring, Rewrite]]) -> None:
    requests = [job.request() for _, job in jobs]
    results = ask(chat, requests, lambda at, reply: jobs[at][1].applied(reply.text), ATTEMPTS)
    for (draft, job), steps in zip(jobs, results, strict=True):
        if not isinstance(steps, Failure):
            # Words show that the thing is gone, and not that its substitute is fit for the job.
            caution = f"A model chose what replaces the {job.thing.lower()}. Check that it suits."
            warnings = [*draft.plan.warnings, *([caution] if job.sentence else [])]
            draft.plan = draft.plan.model_copy(update={"steps": steps, "warnings": warnings})
