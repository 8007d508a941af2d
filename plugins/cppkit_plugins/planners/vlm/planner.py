"""The planners. They import torch only once they are put to work."""

import gc
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from cppkit import Example, Failure, InputError, Plan, Query
from cppkit_plugins._hf.memory import explaining_memory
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
        return bool(self.train and self.train.frameless)

    def plan(self, queries: Sequence[Query]) -> list[Plan | Failure]:
        return self._on_all_ranks(self.plan_share, queries)

    def fit(self, train: Sequence[Example], validation: Sequence[Example], workdir: Path) -> Self:
        if self.train is None:
            return self
        if not train:
            raise InputError(
                "There are no training examples to fine-tune on.",
                "Give the data set a training split, or set `train: null` to plan zero-shot.",
            )
        weights = self._on_all_ranks(self.fit_share, train, validation, workdir.absolute())
        trained = {"train": None, "weights": weights, "prompt": weights / "prompt.jinja"}
        return self.model_copy(update=trained)

    def export(self, folder: Path) -> None:
        from cppkit_plugins.planners.vlm.export import export

        export(self, folder)

    def rehearse(self, train: Sequence[Example], queries: Sequence[Query]) -> None:
        if self.train:
            rehearse_judge(train, self.train, self.seed)

    def follow(self) -> None:
        process_group(self.device).follow()

    def dismiss(self) -> None:
        process_group(self.device).dismiss()

    def plan_share(self, queries: Sequence[Query]) -> list[Plan | Failure]:
        """Plan this process's part of the queries, and collect the other parts."""
        from cppkit_plugins.planners.vlm.planning import write_plans

        group = process_group(self.device)
        with explaining_memory("Set four_bit: true, or choose a smaller model."):
            return group.all_gather(write_plans(self._backbone, group.shard(queries)))

    def fit_share(
        self, train: Sequence[Example], validation: Sequence[Example], workdir: Path
    ) -> Path:
        """Do this process's part of the training, and give the folder of what was learnt."""
        from cppkit_plugins.planners.vlm.training.trainer import fine_tune

        group = process_group(self.device)
        with explaining_memory(
            "Lower train.tokens_per_pass, set train.checkpointing: true, use train.method: lora "
            "with four_bit: true, or shard over several GPUs with train.fsdp: true."
        ):
            weights = fine_tune(self._load(), train, validation, workdir, group)
        gc.collect()  # the adapters refer to themselves, and would keep the model on the GPU
        return weights

    @cached_property
    def _backbone(self) -> "Backbone":
        return self._load()

    def _load(self) -> "Backbone":
        from cppkit_plugins.planners.vlm.backbone import Backbone

        return Backbone.load(self, process_group(self.device).device)

    def _on_all_ranks(self, method: Callable[..., T], *arguments: object) -> T:
        sent = self.model_copy()
        if self.train and self.train.customization_loss:
            # Only rank 0 asks the judge, which may hold things that cannot be sent.
            loss = self.train.customization_loss.model_copy(update={"judge": None})
            train = self.train.model_copy(update={"customization_loss": loss})
            sent = self.model_copy(update={"train": train})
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


class LlavaNext(Llava15):
    """The paper's planner on LLaVA-NeXT 7B: all weights for four epochs, or else zero-shot."""

    model: str | Path = "llava-hf/llava-v1.6-vicuna-7b-hf"
    """A name on the Hugging Face hub, or a folder."""
    train: LlavaNextTraining | None = LlavaNextTraining()
    """How to fine-tune. With `null`, the model plans as it is."""
