"""`--dry-run`: the runner, in a scratch folder, with chat models that count and answer nothing.

Where a later request depends on a reply, a stand-in of the usual size takes the reply's place.
"""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cppkit.component.base import Component, descendants, forwarding, substitute
from cppkit.component.fingerprint import digest
from cppkit.config.schema import Pipeline
from cppkit.config.trials import candidates
from cppkit.monitoring import Meter, meter
from cppkit.pipeline.data import Data
from cppkit.pipeline.runner import Runner
from cppkit.pipeline.seeds import by_folder
from cppkit.protocols import ChatModel, Priced, Rehearsable, Trainable
from cppkit.records.base import Failure, Record
from cppkit.records.chat import ChatRequest, Usage
from cppkit.records.plans import Plan, Query
from cppkit.records.results import Coverage, Prediction, Stage
from cppkit.records.videos import (
    SPLITS,
    Customization,
    CustomizeRequest,
    Extraction,
    Keyword,
    TailoredStep,
    Video,
)
from cppkit.registry import Registries
from cppkit.stages.train import Fits, Fitted
from cppkit.stages.work import Job, Work
from cppkit.store import RunFolder

USUAL_KEYWORDS = 3
NOT_MADE = Failure(kind="dry-run", message="This call was only counted.")


class Estimate(Record):
    """What a run has still to do. Finished and cached calls are not counted, nor are retries."""

    coverage: Coverage
    examples: dict[str, int]
    usage: dict[str, dict[str, Usage]]  # by stage, then by model
    total: Usage


def dry_run(pipeline: Pipeline, registries: Registries, until: Stage) -> Estimate:
    with TemporaryDirectory() as scratch, closing(pipeline):
        runner = DryRun(pipeline, registries, Path(scratch))
        results = runner.walk(until)
    usage = runner.meter.usage
    return Estimate(
        coverage=results.coverage,
        examples={split: sum(e.split == split for e in results.examples) for split in SPLITS},
        usage=usage,
        total=sum((each for models in usage.values() for each in models.values()), Usage()),
    )


class DryRun(Runner):
    """It reads the real folder's journals and fits, and so counts only what is left to do."""

    def __init__(self, pipeline: Pipeline, registries: Registries, scratch: Path) -> None:
        self._real = pipeline
        self._seen: set[str] = set()
        changes = {"output": scratch, "max_failures": 1.0}
        super().__init__(self._counting(pipeline).model_copy(update=changes), registries)
        self.meter = Meter()
        history = RunFolder(pipeline.output).check().model_dump(include={"defaults", "aliases"})
        self.manifest = self.manifest.model_copy(update=history)

    def _work(self, stage: Stage) -> Work:
        journal = RunFolder(self._real.output).journal(stage, writable=False)
        return _Rehearsal(journal)

    def _fit(self, name: str, index: int, data: Data) -> Fitted:
        real = candidates(by_folder(self._real)[name])[index]
        training = data.training_for(real)
        folder = RunFolder(self._real.output).planner(name)
        if known := Fits(folder, real, training, self.registries).recall():
            return Fitted(self._counting(known.planner))
        planner = candidates(self.planners[name])[index]
        if _chats(planner) and isinstance(planner, Rehearsable):
            planner.rehearse(training.train, [])
        elif _chats(planner) and isinstance(planner, Trainable):
            (workdir := self.folder.planner(name) / str(index)).mkdir(parents=True, exist_ok=True)
            planner = planner.fit(training.train, training.validation, workdir)
        return Fitted(planner, identity=lambda: f"{name} {index}, not yet fitted")

    def _publish(self, name: str, fitted: Fitted) -> None:
        """A planner that only counts cannot be stored."""

    def _plans(
        self, job: str, fitted: Fitted, queries: dict[str, Query], work: Work, data: Data
    ) -> list[Prediction]:
        labels = {example.id: example.customized for example in data.examples}
        return [
            Prediction(id=row.id, steps=[*labels[row.id], f"({job}, {row.id})"])
            if row.failure
            else row
            for row in super()._plans(job, fitted, queries, work, data)
        ]

    def _counting(self, value: Any) -> Any:
        def counting(chat: ChatModel) -> Any:
            return forwarding(CountingChat, chat, "chat")(chat=chat, seen=self._seen)

        return substitute(value, ChatModel, counting)


class CountingChat(Component):
    chat: Any
    seen: Any  # requests that the reply cache would answer by now

    @property
    def fingerprint(self) -> str:
        return str(self.chat.fingerprint)

    def complete(self, requests: Sequence[ChatRequest]) -> list[Failure]:
        fingerprint = self.fingerprint
        for request in requests:
            if (key := digest(fingerprint, request)) not in self.seen:
                self.seen.add(key)
                unpriced = type(self.chat).__name__, Usage(calls=1, cost=None)
                is_priced = isinstance(self.chat, Priced)
                meter().charge(*(self.chat.estimate(request) if is_priced else unpriced))
        return [NOT_MADE] * len(requests)


class _Rehearsal(Work):
    """Labellers are really called. A planner or a metric is, only if it has a chat model."""

    def call(self, job: Job, items: Sequence[Any]) -> Sequence[Any]:
        if job.result is Plan:
            if _chats(job.component) and isinstance(job.component, Rehearsable):
                job.component.rehearse([], items)
            elif _chats(job.component):
                job.call(items)
            return [NOT_MADE] * len(items)
        if job.result in (Extraction, Customization):
            stand_in: Any = _usual_keywords if job.result is Extraction else _unchanged
            results = zip(items, job.call(items), strict=True)
            return [stand_in(i) if isinstance(found, Failure) else found for i, found in results]
        is_free_metric = job.name and not _chats(job.component)
        return [NOT_MADE] * len(items) if is_free_metric else job.call(items)


def _chats(component: Any) -> bool:
    return any(isinstance(inner, ChatModel) for inner in descendants(component))


def _usual_keywords(video: Video) -> Extraction:
    explanation = "A sentence of the usual length that says how this sets the video's steps apart."
    texts = (f"keyword {number} {video.id}" for number in range(USUAL_KEYWORDS))
    return Extraction(keywords=[Keyword(text=text, explanation=explanation) for text in texts])


def _unchanged(request: CustomizeRequest) -> Customization:
    keywords = [keyword.text for keyword in request.keywords]
    steps = enumerate(request.steps)
    return Customization(
        steps=[TailoredStep(text=t, source=i, keywords=keywords) for i, t in steps]
    )
