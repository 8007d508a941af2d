"""A chat model as the judge of plans."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pydantic import Field

from cppkit import (
    Case,
    ChatModel,
    ChatRequest,
    Comparison,
    Component,
    Failure,
    Matches,
    Preference,
    Reply,
    use,
)
from cppkit.chat import ask, find_json
from cppkit.text import same_text
from cppkit_plugins.judges.llm import shots
from cppkit_plugins.judges.llm.shots import HERE, FewShot, RatingShot, StepShot
from cppkit_plugins.judges.llm.verdicts import Choice, Match, Matching, Rating, check_rows

VERDICT_TOKENS = 200


class LLMJudge(Component):
    """Asks a chat model which steps match, and how well a plan fits its keywords.

    A verdict that cannot be read is unscored, and is asked for again on the next run.
    """

    chat: ChatModel = use("litellm", model="openai/gpt-6.1-terra")
    """The model that judges: best a stronger one than wrote the labels."""
    few_shot: FewShot = "crosstask"
    """The shipped, model-labelled examples to use: plans like CrossTask's or like COIN's."""
    step_examples: Path | None = None
    """Your own examples, as JSON Lines: `task`, `reference`, `plan` and `matches`."""
    rating_examples: Path | None = None
    """Your own examples, as JSON Lines: `task`, `keywords`, `plan`, `reason` and `rating`."""
    match_prompt: Path = HERE / "match.jinja"
    """Says when two steps are the same action."""
    rate_prompt: Path = HERE / "rate.jinja"
    """The rubric from 1 to 5."""
    prefer_prompt: Path = HERE / "prefer.jinja"
    """Says how to choose between two plans."""
    attempts: int = Field(default=3, ge=1, le=10)
    """How often to ask, in all, for a verdict that can be read."""

    @property
    def shipped_files(self) -> list[Path]:
        return [*shots.TEMPLATES, *(shots.shipped(self.few_shot, k) for k in ("steps", "ratings"))]

    def match(self, cases: Sequence[Case]) -> list[Matches | Failure]:
        asked = [self._to_match(case) for case in cases]
        return ask(self.chat, asked, lambda at, reply: _matches(cases[at], reply), self.attempts)

    def rate(self, cases: Sequence[Case]) -> list[float | Failure]:
        return ask(self.chat, [self._to_rate(case) for case in cases], _rating, self.attempts)

    def prefer(self, comparisons: Sequence[Comparison]) -> list[Preference | Failure]:
        return ask(self.chat, [self._to_pick(each) for each in comparisons], _choice, self.attempts)

    # Each of these gives a request, or the verdict where that takes no model.

    def _to_match(self, case: Case) -> ChatRequest | Matches:
        if not (case.reference and case.plan):
            return Matches(pairs=[])
        # A repeated step is asked about once, so that it cannot get two verdicts.
        reference, plan = _distinct(case.reference), _distinct(case.plan)
        question = shots.question(case.task, reference=reference, plan=plan)
        limit = VERDICT_TOKENS + len(reference) * (30 + 2 * len(plan))
        return shots.request(self._matching, question, Matching, limit)

    def _to_rate(self, case: Case) -> ChatRequest | float | Failure:
        if not case.keywords:
            return Failure(message="A plan without keywords cannot be rated.")
        question = shots.question(case.task, case.keywords, plan=case.plan)
        return shots.request(self._rating, question, Rating, VERDICT_TOKENS) if case.plan else 1.0

    def _to_pick(self, each: Comparison) -> ChatRequest | Preference:
        if each.a == each.b or not (each.a and each.b):
            return "tie" if each.a == each.b else "a" if each.a else "b"
        question = shots.question(each.task, each.keywords, plan_a=each.a, plan_b=each.b)
        return shots.request(self._choosing, question, Choice, VERDICT_TOKENS)

    @cached_property
    def _matching(self) -> str:
        path = self.step_examples or shots.shipped(self.few_shot, "steps")
        form = '{"matches": [{"reference": 1, "plan": [numbers]}, ...]}, one entry a reference step'
        return shots.instructions(self.match_prompt, form, shots.worked(path, StepShot, _matched))

    @cached_property
    def _rating(self) -> str:
        path = self.rating_examples or shots.shipped(self.few_shot, "ratings")
        form = '{"reason": "one sentence", "rating": a whole number from 1 to 5}'
        return shots.instructions(self.rate_prompt, form, shots.worked(path, RatingShot, _rated))

    @cached_property
    def _choosing(self) -> str:
        form = '{"reason": "one sentence", "better": "a", "b" or "tie"}'
        return shots.instructions(self.prefer_prompt, form, [])


def _distinct(steps: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for step in steps:
        first.setdefault(same_text(step), step)
    return list(first.values())


def _numbers(steps: list[str]) -> list[int]:
    """The number that each step has among the distinct ones."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(same_text(step), len(numbers) + 1) for step in steps]


def _matches(case: Case, reply: Reply) -> Matches:
    rows = Matching.model_validate(find_json(reply.text)).matches
    reference, plan = _numbers(case.reference), _numbers(case.plan)
    check_rows(rows, max(reference), max(plan))
    return Matches(
        pairs=[
            (i, j)
            for i, wanted in enumerate(reference)
            for j, step in enumerate(plan)
            if step in rows[wanted - 1].plan
        ]
    )


def _rating(_: int, reply: Reply) -> float:
    return float(Rating.model_validate(find_json(reply.text)).rating)


def _choice(_: int, reply: Reply) -> Preference:
    return Choice.model_validate(find_json(reply.text)).better


def _matched(shot: StepShot) -> str:
    if shot.matches is None:
        raise ValueError("it has no `matches`")
    rows = [Match(reference=number, plan=plan) for number, plan in enumerate(shot.matches, 1)]
    check_rows(rows, len(shot.reference), len(shot.plan))
    question = shots.question(shot.task, reference=shot.reference, plan=shot.plan)
    return shots.example(question, Matching(matches=rows), shot.note)


def _rated(shot: RatingShot) -> str:
    question = shots.question(shot.task, shot.keywords, plan=shot.plan)
    return shots.example(question, Rating(reason=shot.reason, rating=shot.rating))
