"""Planners that never look at the frame. A score that they reach shows no skill."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import ClassVar, Self

from pydantic import Field

from cppkit import (
    MAX_STEPS,
    Component,
    Dataset,
    Encoder,
    Example,
    InputError,
    Plan,
    Query,
    Record,
    Registries,
    Video,
    hookimpl,
    monitor,
    use,
)
from cppkit.files import read_rows, write_rows
from cppkit.text import content_stems, same_text
from cppkit_plugins.planners._procedures import held_out_of, videos_of
from cppkit_plugins.planners._stand_in import stand_in_warnings

Steps = tuple[str, ...]
SHARED_WORDS = 0.3
MAX_CANDIDATES = 200  # the commonest plans of a task; comparing them all would take quadratic time


class TaskPlan(Record):
    task: str
    steps: list[str]


class PlanByTask(Component):
    """Learns one plan for each task. An unseen task gets that of the task with the nearest name."""

    plans: Path | None = None
    """The learnt plans, which training sets."""

    control: ClassVar[bool] = True

    @property
    def batch_hint(self) -> int:
        return 1024

    def _learn(
        self, train: Sequence[Example], workdir: Path, choose: Callable[[list[Example]], Steps]
    ) -> Self:
        if not train:
            monitor().warn("There are no training videos, so a control's plans will be empty.")
        tasks = defaultdict(list)
        for window in {(example.video, example.step): example for example in train}.values():
            tasks[window.task].append(window)
        rows = [TaskPlan(task=task, steps=list(choose(tasks[task]))) for task in sorted(tasks)]
        write_rows(workdir / "plans.jsonl", rows)
        return self.model_copy(update={"plans": workdir / "plans.jsonl"})

    @cached_property
    def _by_task(self) -> dict[str, list[str]]:
        if self.plans is None:
            raise InputError(
                "This planner has to learn from training videos first.",
                "Use it in a pipeline, and then give its folder: <run>/planners/<name>.",
            )
        return {row.task: row.steps for row in read_rows(self.plans, TaskPlan)}

    def _plan(self, task: str, repeat: int = 1) -> Plan:
        nearest = self._known(task)
        # In free text, a task's distinct steps grow with its videos.
        steps = self._by_task.get(nearest, [])[:MAX_STEPS]
        return Plan(steps=(steps * repeat)[:MAX_STEPS], warnings=stand_in_warnings(task, nearest))

    def _known(self, task: str) -> str:
        known = self._by_task
        if task in known or not known:
            return task
        if task not in self._nearest:
            self._nearest[task] = max(known, key=lambda other: _likeness(task, other))
        return self._nearest[task]

    @cached_property
    def _nearest(self) -> dict[str, str]:
        """The known task that stands in for each unseen one."""
        return {}


class Typical(PlanByTask):
    """A control: the task's training plan that agrees best with the others."""

    def fit(self, train: Sequence[Example], validation: Sequence[Example], workdir: Path) -> Self:
        return self._learn(train, workdir, _most_typical)

    def plan(self, queries: Sequence[Query]) -> list[Plan]:
        return [self._plan(query.task) for query in queries]


class Consensus(PlanByTask):
    """A control: the plan that agrees best with all of the task's training windows.

    It is composed as `grounded` composes its plans, and sees neither frame nor keywords.
    """

    procedures: Dataset | None = None
    """Procedures to compose from in place of the training videos, as for `grounded`."""
    encoder: Encoder = use("sentence-transformers")
    """Embeds steps, to tell which of them agree."""

    learns_from_text: ClassVar[bool] = True

    def fit(self, train: Sequence[Example], validation: Sequence[Example], workdir: Path) -> Self:
        given = defaultdict(list)
        if self.procedures:
            unseen = held_out_of(self.procedures, validation)
            for video in self.procedures.videos():
                if video.steps and video.id not in unseen:
                    given[video.task].append(video)
        return self._learn(
            train, workdir, lambda own: self._composed(given[own[0].task] or videos_of(own), own)
        )

    def plan(self, queries: Sequence[Query]) -> list[Plan]:
        return [self._plan(query.task) for query in queries]

    def _composed(self, procedures: list[Video], windows: list[Example]) -> Steps:
        import numpy as np

        from cppkit_plugins.planners._composing import Pool, affordable, compose

        pool = Pool([each.plan for each in affordable(procedures)], self.encoder)
        # Plans start at a first step, a last one or between, as often as the windows do.
        framed = [window for window in windows if window.image] or windows
        counts = Counter((window.step == 0, len(window.generic) == 1) for window in framed)
        kinds = [(step == span[0], step == span[-1]) for span in pool.spans for step in span]
        steps = Counter(kinds)
        weights = np.array([(counts[kind] + 0.01) / steps[kind] for kind in kinds])
        return tuple(pool.texts[step] for step in compose(pool, weights)[1])


class AllSteps(PlanByTask):
    """A control: every distinct training step of the task, in the usual order."""

    repeat: int = Field(default=1, ge=1, le=100)
    """How many times over. Padding like this wins a-SR and a-mAcc."""

    def fit(self, train: Sequence[Example], validation: Sequence[Example], workdir: Path) -> Self:
        return self._learn(train, workdir, _in_usual_order)

    def plan(self, queries: Sequence[Query]) -> list[Plan]:
        return [self._plan(query.task, self.repeat) for query in queries]


class KeywordsOnly(Component):
    """A control: one step for each keyword, and nothing else."""

    control: ClassVar[bool] = True

    @property
    def batch_hint(self) -> int:
        return 1024

    def plan(self, queries: Sequence[Query]) -> list[Plan]:
        return [Plan(steps=[f"Use {keyword}" for keyword in query.keywords]) for query in queries]


def _most_typical(windows: list[Example]) -> Steps:
    counts = Counter(tuple(window.generic) for window in windows).most_common(MAX_CANDIDATES)
    content = {step: _content(step) for plan, _ in counts for step in plan}
    # Labels from a fixed list agree when equal. Free text seldom is, and agrees by shared words.
    uses = {(window.video, step) for window in windows for step in window.generic}
    least = 1 if len(uses) >= 2 * len({step for _, step in uses}) else SHARED_WORDS
    alike = {
        step: {other for other, theirs in content.items() if _dice(ours, theirs) >= least}
        for step, ours in content.items()
    }

    def agreement(plan: Steps, other: Steps) -> float:
        unused = list(other)
        for step in plan:
            if partner := next((each for each in unused if each in alike[step]), None):
                unused.remove(partner)
        shared = len(other) - len(unused)
        return shared / (len(plan) + len(other) - shared)

    return max(counts, key=lambda item: sum(n * agreement(item[0], p) for p, n in counts))[0]


def _in_usual_order(windows: list[Example]) -> Steps:
    """By each step's mean place in the videos that have it."""
    longest = {window.video: window for window in sorted(windows, key=lambda w: -w.step)}
    places = defaultdict(list)
    wording: dict[str, str] = {}
    for window in longest.values():
        for index, step in enumerate(window.generic):
            places[same_text(step)].append((index + 0.5) / len(window.generic))
            wording.setdefault(same_text(step), step)
    return tuple(wording[step] for step in sorted(places, key=lambda step: fmean(places[step])))


def _content(text: str) -> frozenset[str]:
    return frozenset(content_stems(text))


def _dice(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return 1 if ours == theirs else 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _likeness(task: str, other: str) -> tuple[float, float]:
    """By shared words, and then by spelling."""
    spelling = SequenceMatcher(a=task.casefold(), b=other.casefold()).ratio()
    return _dice(_content(task), _content(other)), spelling


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.planners.add("typical", Typical)
    registries.planners.add("consensus", Consensus)
    registries.planners.add("all-steps", AllSteps)
    registries.planners.add("keywords-only", KeywordsOnly)
