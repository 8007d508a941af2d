"""The `llm` planner: the paper's zero-shot and few-shot baselines."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import Field

from cppkit import (
    Example,
    Failure,
    InputError,
    Message,
    Picker,
    Picture,
    Plan,
    Planner,
    Query,
    Trainable,
    monitor,
)
from cppkit.text import PLAN_PROMPT, plan_prompt, render
from cppkit_plugins.planners._examples import load_examples, save_examples
from cppkit_plugins.planners.llm.shots import choose_shots
from cppkit_plugins.planners.llm.writing import HERE, Writer, answer

SHOTS = "shots.jsonl"


class LLMPlanner(Writer):
    """Any chat model, shown the frame, with `shots` worked examples from the training videos."""

    shots: int = Field(default=0, ge=0, le=100)
    """How many examples. The paper's baselines have 0 and 10."""
    picker: Planner | None = None
    """`retrieval` picks the examples nearest to each query. Without it, all get the same ones."""
    seed: int = 0
    """Decides which examples those are."""
    frames: bool = True
    """Show the frames. Turn it off for a model that reads text only."""
    instructions: Path | None = HERE / "llm.jinja"
    """The template of the system message. `null` sends none, as a fine-tuned model expects."""
    prompt: Path = PLAN_PROMPT
    """The template of each request. It gets `task` and `keywords`."""
    examples: Path | None = None
    """The folder of chosen examples, which training sets."""

    def fit(self, train: Sequence[Example], validation: Sequence[Example], workdir: Path) -> Self:
        if not self.shots or self.examples:
            return self
        if not train:
            raise InputError(
                f"There are no training examples for shots: {self.shots}.",
                "Add training videos, or set shots to 0.",
            )
        if len(train) < self.shots:
            monitor().warn(f"There are only {len(train)} examples for shots: {self.shots}.")
        if self.picker is None:
            save_examples(choose_shots(train, self.shots, self.seed), workdir / "shots" / SHOTS)
            return self.model_copy(update={"examples": workdir / "shots"})
        picker = self.picker
        if isinstance(picker, Trainable):
            (workdir / "picker").mkdir(parents=True, exist_ok=True)
            picker = picker.fit(train, validation, workdir / "picker")
        return self.model_copy(update={"picker": _checked(picker)})

    def plan(self, queries: Sequence[Query]) -> list[Plan | Failure]:
        system = []
        if self.instructions:
            system = [Message(role="system", parts=[render(self.instructions)])]
        conversations = []
        for query, examples in zip(queries, self._examples(queries), strict=True):
            turns = [(self._question(each.query), answer(each.customized)) for each in examples]
            shown = [message for turn in turns for message in turn]
            conversations.append([*system, *shown, self._question(query)])
        return self._write(queries, conversations)

    def _examples(self, queries: Sequence[Query]) -> list[Sequence[Example]]:
        if self.shots and self.picker:
            nearest = _checked(self.picker).nearest(queries, self.shots)
            return [examples[::-1] for examples in nearest]  # the nearest next to the query
        return [self._chosen if self.shots else [] for _ in queries]

    @cached_property
    def _chosen(self) -> list[Example]:
        if self.examples is None:
            raise InputError(
                f"With shots: {self.shots}, this planner has to choose its examples first.",
                "Use it in a pipeline, and then give its folder: <run>/planners/<name>.",
            )
        return load_examples(self.examples / SHOTS)[: self.shots]

    def _question(self, query: Query) -> Message:
        text = plan_prompt(query.task, query.keywords, self.prompt, query.done, query.horizon)
        if self.frames and query.image:
            return Message(parts=[Picture(path=query.image), text])
        return Message(parts=[text])


def _checked(picker: Planner) -> Picker:
    if not isinstance(picker, Picker):
        raise InputError("This picker cannot choose examples.", "Set picker: retrieval.")
    return picker
