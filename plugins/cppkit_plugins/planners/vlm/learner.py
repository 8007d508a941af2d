"""A model that is learning: its gradients, its optimizer and its validation loss."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from cppkit import monitor
from cppkit_plugins.planners.vlm import parallel
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.losses import batch_losses
from cppkit_plugins.planners.vlm.options import Training
from cppkit_plugins.planners.vlm.samples import Sample
from cppkit_plugins.planners.vlm.scoring import Scorer
from cppkit_plugins.planners.vlm.shared_prefix import SharedPrefix
from cppkit_plugins.planners.vlm.team import Team
from cppkit_plugins.planners.vlm.trainable import describe, make_trainable, optimizer


class Learner:
    def __init__(
        self, backbone: Backbone, training: Training, team: Team, with_pictures: bool = True
    ) -> None:
        self.backbone, self.training, self.team = backbone, training, team
        model, device = backbone.model, backbone.device
        make_trainable(model, training, with_pictures)
        monitor().notice(describe(model))
        if training.shared_prefix and not backbone.shares_prefix:
            monitor().notice(
                f"This {model.config.model_type} model cannot take the shared-prefix path. It "
                "trains on the plain one, which reads a frame again for each keyword subset."
            )
        self._shares = training.shared_prefix and backbone.shares_prefix
        self.scorer = SharedPrefix(backbone) if self._shares else Scorer(backbone)
        self.module = parallel.spread(self.scorer, team, training.fsdp)
        self.weights = {name: w for name, w in model.named_parameters() if w.requires_grad}
        self.optimizer = optimizer(model, training)
        self.scaler = torch.amp.GradScaler(device.type, enabled=backbone.dtype == torch.float16)
        self._tokens = training.tokens_per_pass or (1024 if device.type == "cpu" else 4096)

    def read_ahead(self, pictures: Sequence[Path | None]) -> None:
        if self._shares:
            self.backbone.read_ahead(self.team.share(pictures))

    def backward(self, batch: Sequence[Sample]) -> dict[str, float]:
        """Leaves the batch's clipped gradients in the weights. Every process gets the same."""
        self.backbone.model.get_decoder().train()
        self.optimizer.zero_grad()
        total = torch.zeros(2, device=self.backbone.device)
        for losses in self._passes(batch):
            # The team averages its gradients, and these are shares of a sum.
            self.scaler.scale(losses.sum() * self.team.size).backward()
            total += losses.detach()
        self.scaler.unscale_(self.optimizer)
        norm = torch.nn.utils.clip_grad_norm_(self.weights.values(), self.training.max_grad_norm)
        entropy, preference = map(sum, zip(*self.team.gather(total.tolist()), strict=True))
        values = {"loss": entropy, "gradient_norm": parallel.gathered(norm).item()}
        if self.scaler.is_enabled() and not math.isfinite(values["gradient_norm"]):
            del values["gradient_norm"]  # float16 overflows at times: the scaler skips that step
        return values | ({"customization_loss": preference} if preference else {})

    def update(self, share_of_peak: float) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = share_of_peak * group["peak"]
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()

    @torch.no_grad()
    def loss(self, batch: Sequence[Sample]) -> float:
        """Cross-entropy by the answer's token."""
        self.backbone.model.eval()
        return sum(self.team.gather(sum(losses[0].item() for losses in self._passes(batch))))

    def _passes(self, batch: Sequence[Sample]) -> Iterator[torch.Tensor]:
        passes = self.scorer.passes(self.team.share(batch), self._tokens)
        # The processes meet in each pass, so one that has fewer adds some that count for nothing.
        count = max(self.team.gather(len(passes)))
        for index in range(count):
            idle = index >= len(passes)
            work = self.scorer.passes(batch[:1], self._tokens)[0] if idle else passes[index]
            with parallel.accumulating(self.module, last=index == count - 1):
                with self.backbone.autocast():
                    likelihoods = self.module(work)
                loss = self.training.customization_loss
                yield batch_losses(likelihoods, work.samples, batch, loss) * (not idle)
