"""The planners. They import torch only once they are put to work."""

import gc
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from cppkit import Example, Failure, InputError, Plan, Planner, Query, digest
from cppkit.wishes import checked
from cppkit_plugins._hf.memory import explaining_memory
from cppkit_plugins.planners.vlm import drafts, targets
from cppkit_plugins.planners.vlm.distributed import process_group, world_size
from cppkit_plugins.planners.vlm.options import Llava15Training, LlavaNextTraining, Settings
from cppkit_plugins.planners.vlm.training.judging import rehearse_judge

if TYPE_CHECKING:
    from cppkit_plugins.planners.vlm.backbone import Backbone

T = TypeVar("T")


class VLM(Settings):
    """Any image-text model in transformers, as it comes or fine-tuned on the training examples."""

    @property
    def batch_hint(self) -> int:
        return 64 * world_size()

    @property
    def learns_from_text(self) -> bool:
        return (
            self._learns_frameless
            or bool(self.train and self.targets and self.targets.consensus)
            or bool(getattr(self.draft, "learns_from_text", False))
        )

    def plan(self, queries: Sequence[Query]) -> list[Plan | Failure]:
        plans = self._revise(self.draft, queries) if self.draft else self._write(queries)
        return [
            checked(plan, query.keywords) if isinstance(plan, Plan) else plan
            for query, plan in zip(queries, plans, strict=True)
        ]

    def fit(self, train: Sequence[Example], validation: Sequence[Example], workdir: Path) -> Self:
        if self.train and not train:
            raise InputError(
                "There are no training examples to fine-tune on.",
                "Give the data set a training split, or set `train: null` to plan zero-shot.",
            )
        learnt: dict[str, Any] = {}
        drafter = None
        if self.draft:
            drafter = drafts.fit_drafter(self.draft, train, validation, workdir / "draft")
            learnt = {"draft": drafter, "targets": None}
        if self.train:
            train, validation = self._lessons(drafter, train, validation, workdir / "drafts")
            weights = self._on_all_ranks(self.fit_share, train, validation, workdir.absolute())
            learnt |= {"train": None, "targets": None}
            learnt |= {"weights": weights, "prompt": weights / "prompt.jinja"}
        return self.model_copy(update=learnt) if learnt else self

    def export(self, folder: Path) -> None:
        from cppkit_plugins.planners.vlm.export import export

        export(self, folder)

    def rehearse(self, train: Sequence[Example], queries: Sequence[Query]) -> None:
        if rehearse_draft := getattr(self.draft, "rehearse", None):
            drafted = [*queries, *(example.query for example in train if self.train)]
            rehearse_draft(train, [drafts.without_keywords(query) for query in drafted])
        if self.train:
            rehearse_judge(train, self.train, self.seed)

    def follow(self) -> None:
        process_group(self.device).follow()

    def dismiss(self) -> None:
        process_group(self.device).dismiss()

    def plan_share(
        self, queries: Sequence[Query], temperature: float = 0.0, seeds: Sequence[int] = ()
    ) -> list[Plan | Failure]:
        """Plan this process's part of the queries, and collect the other parts."""
        from cppkit_plugins.planners.vlm.planning import write_plans

        group = process_group(self.device)
        with explaining_memory("Set four_bit: true, or choose a smaller model."):
            plans = write_plans(
                self._backbone, group.shard(queries), temperature, group.shard(seeds)
            )
        return group.all_gather(plans)

    def fit_share(
        self, train: Sequence[Example], validation: Sequence[Example], workdir: Path
    ) -> Path:
        """Do this process's part of the training, and give the folder of what was learnt."""
        from cppkit_plugins.planners.vlm.training.loop import fine_tune
        from cppkit_plugins.planners.vlm.weights import CHECKPOINT, was_padded

        group = process_group(self.device)
        stopped = workdir / CHECKPOINT  # such a training goes on as it began
        pad = was_padded(stopped) if stopped.exists() else self.pad
        with explaining_memory(
            "Lower train.tokens_per_pass, set train.checkpointing: true, use train.method: lora "
            "with four_bit: true, or shard over several GPUs with train.fsdp: true."
        ):
            weights = fine_tune(self._load(pad), train, validation, workdir, group)
        gc.collect()  # the adapters refer to themselves, and would keep the model on the GPU
        return weights

    @property
    def _learns_frameless(self) -> bool:
        return bool(self.train and self.train.frameless)

    def _write(self, queries: Sequence[Query]) -> list[Plan | Failure]:
        if self.sampling is None:
            return self._on_all_ranks(self.plan_share, queries)
        # The decoder reads equal prompts once. A seed does not depend on the batch around it.
        count = self.sampling.plans
        repeated = [query for query in queries for _ in range(count)]
        firsts = (int(digest(self.seed, q.task, q.keywords)[:12], 16) for q in queries)
        seeds = [first + number for first in firsts for number in range(count)]
        samples = self._on_all_ranks(self.plan_share, repeated, self.sampling.temperature, seeds)
        return self.sampling.compose(queries, samples)

    def _revise(self, drafter: Planner, queries: Sequence[Query]) -> list[Plan | Failure]:
        results = drafts.drafts_for(drafter, queries)
        drafted = {at: draft for at, draft in enumerate(results) if isinstance(draft, Plan)}
        asked = [
            drafts.DraftedQuery(**dict(queries[at]), draft=draft.steps)
            for at, draft in drafted.items()
        ]
        for (at, draft), plan in zip(drafted.items(), self._write(asked), strict=True):
            if isinstance(plan, Plan):
                warnings = [*draft.warnings, *plan.warnings]
                kept = {"earlier": draft.earlier, "sources": draft.sources, "warnings": warnings}
                plan = plan.model_copy(update=kept)
            results[at] = plan
        return results

    def _lessons(
        self,
        drafter: Planner | None,
        everything: Sequence[Example],
        validation: Sequence[Example],
        workdir: Path,
    ) -> tuple[Sequence[Example], Sequence[Example]]:
        """The training and validation examples, each with its draft and the answer to learn."""
        # The videos without frames may be here for the draft or the consensus alone.
        framed = {example.video for example in everything if example.image}
        is_framed_only = framed and self.learns_from_text and not self._learns_frameless
        train = [e for e in everything if e.video in framed] if is_framed_only else everything
        if self.draft and drafter:
            train_steps = drafts.training_drafts(self.draft, everything, train, workdir)
            validation_steps = drafts.steps_for(drafter, validation)
            train = drafts.with_drafts(train, train_steps)
            validation = drafts.with_drafts(validation, validation_steps)
        elif self.targets and self.targets.consensus:
            from cppkit_plugins.planners.vlm.consensus import Consensus

            consensus = Consensus(everything, self.targets.consensus.encoder)
            train_steps = list(map(consensus.rest, train))
            validation_steps = list(map(consensus.rest, validation))
        if not self.targets:
            return train, validation
        return (
            targets.with_targets(train, train_steps, self.targets, self.seed),
            targets.with_targets(validation, validation_steps, self.targets, self.seed),
        )

    @cached_property
    def _backbone(self) -> "Backbone":
        return self._load(self.pad)

    def _load(self, pad: bool) -> "Backbone":
        from cppkit_plugins.planners.vlm.backbone import Backbone

        return Backbone.load(self, process_group(self.device).device, pad)

    def _on_all_ranks(self, method: Callable[..., T], *arguments: object) -> T:
        """Call one of the `_share` methods here, and in every other process of the launch."""
        # Only rank 0 uses the components in the slots, which may hold what cannot be sent.
        sent = self.model_copy(update={"draft": None, "targets": None, "sampling": None})
        if self.train and self.train.customization_loss:
            loss = self.train.customization_loss.model_copy(update={"judge": None})
            train = self.train.model_copy(update={"customization_loss": loss})
            sent = sent.model_copy(update={"train": train})
        group = process_group(self.device)
        group.broadcast((sent, method.__name__, arguments))  # to the other ranks, in `follow`
        group.out_of_sync = True
        result = method(*arguments)
        group.out_of_sync = False
        return result


class Llava15(VLM):
    """The paper's planner on LLaVA-1.5 13B: LoRA for three epochs. `train: null` is zero-shot."""

    model: str | Path = "llava-hf/llava-1.5-13b-hf"
    """A name on the Hugging Face hub, or a folder."""
    train: Llava15Training | None = Llava15Training()
    """How to fine-tune. With `null`, the model plans as it is."""
    pad: bool = True
    """The model sees a picture padded to a square, not its centre. `weights` keep their own way."""

    @property
    def version(self) -> int:  # type: ignore[override]
        """Padding changed zero-shot plans. Trained weights keep their way, so their fits stand."""
        return 1 if self.train or self.weights else 2


class LlavaNext(VLM):
    """The paper's planner on LLaVA-NeXT 7B: all weights for four epochs, or else zero-shot."""

    model: str | Path = "llava-hf/llava-v1.6-vicuna-7b-hf"
    """A name on the Hugging Face hub, or a folder."""
    train: LlavaNextTraining | None = LlavaNextTraining()
    """How to fine-tune. With `null`, the model plans as it is."""
