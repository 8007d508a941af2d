"""A chat model as the judge of plans."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pydantic import Field

from cppkit import (
    Case,
    ChatModel,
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
        asked = [case for case in cases if case.reference and case.plan]
        requests = []
        for case in asked:
            # A repeated step is asked about once, so that it cannot get two verdicts.
            reference, plan = _distinct(case.reference), _distinct(case.plan)
            question = shots.question(case.task, reference=reference, plan=plan)
            limit = VERDICT_TOKENS + len(reference) * (30 + 2 * len(plan))
            requests.append(shots.request(self._matching, question, Matching, limit))
        found = iter(ask(self.chat, requests, lambda i, r: _matches(asked[i], r), self.attempts))
        return [next(found) if c.reference and c.plan else Matches(pairs=[]) for c in cases]

    def rate(self, cases: Sequence[Case]) -> list[float | Failure]:
        questions = (
            shots.question(c.task, c.keywords, plan=c.plan) for c in cases if c.plan and c.keywords
        )
        requests = [shots.request(self._rating, q, Rating, VERDICT_TOKENS) for q in questions]
        found = iter(ask(self.chat, requests, lambda _, reply: _rating(reply), self.attempts))
        unrated = Failure(message="A plan without keywords cannot be rated.")
        return [unrated if not c.keywords else next(found) if c.plan else 1.0 for c in cases]

    def prefer(self, comparisons: Sequence[Comparison]) -> list[Preference | Failure]:
        plain = [_plain_preference(each) for each in comparisons]
        questions = (
            shots.question(each.task, each.keywords, plan_a=each.a, plan_b=each.b)
            for each, known in zip(comparisons, plain, strict=True)
            if known is None
        )
        requests = [shots.request(self._choosing, q, Choice, VERDICT_TOKENS) for q in questions]
        found = iter(ask(self.chat, requests, lambda _, reply: _choice(reply), self.attempts))
        return [known or next(found) for known in plain]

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


def _rating(reply: Reply) -> float:
    return float(Rating.model_validate(find_json(reply.text)).rating)


def _choice(reply: Reply) -> Preference:
    return Choice.model_validate(find_json(reply.text)).better


def _plain_preference(comparison: Comparison) -> Preference | None:
    """The verdict where it takes no model."""
    if comparison.a == comparison.b:
        return "tie"
    return "a" if not comparison.b else "b" if not comparison.a else None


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
