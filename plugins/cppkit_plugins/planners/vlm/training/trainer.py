"""Fine-tuning. `fine_tune` is the loop, and `Trainer` has the parts of a step in their order."""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import torch
from torch.nn.functional import logsigmoid

from cppkit import Example, Plan, TrainingPoint, monitor
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.distributed import ProcessGroup
from cppkit_plugins.planners.vlm.fast.shared_prefix import SharedPrefix
from cppkit_plugins.planners.vlm.options import CustomizationLoss, Training
from cppkit_plugins.planners.vlm.planning import write_plans
from cppkit_plugins.planners.vlm.samples import Sample
from cppkit_plugins.planners.vlm.scoring import Scorer
from cppkit_plugins.planners.vlm.training import data, parallel
from cppkit_plugins.planners.vlm.training.checkpoints import Checkpoints
from cppkit_plugins.planners.vlm.training.curves import curves
from cppkit_plugins.planners.vlm.training.judging import PairwiseJudge
from cppkit_plugins.planners.vlm.training.trainable import make_optimizer, make_trainable

VALIDATION_BATCH = 128


def fine_tune(
    backbone: Backbone,
    train: Sequence[Example],
    validation: Sequence[Example],
    workdir: Path,
    group: ProcessGroup,
) -> Path:
    """Train, or go on from the last checkpoint. Gives the folder of the best weights."""
    training, seed = backbone.settings.train, backbone.settings.seed
    assert training is not None
    validation = data.sample_frames(validation, training.validation_examples, seed)
    train, validation = data.without_too_long(
        train, validation, backbone, training.max_length, group
    )
    batches = data.batches(train, training.batch_size, training.epochs, seed)
    with _seeded(backbone.device, seed):
        trainer = Trainer(backbone, training, group, any(example.image for example in train))
    checkpoints = Checkpoints(workdir, trainer, [*train, *validation])
    state = checkpoints.resume()
    if state.finished:
        return checkpoints.weights
    monitor().notice(
        f"Training on {len(train):,} examples in {len(batches):,} steps"
        f"{f', from step {state.step:,}' if state.step else ''}: "
        f"{backbone.device.type}, {parallel.describe(trainer.module, group)}."
    )

    logging = curves(workdir, state.step, training.trackers) if group.is_main else nullcontext()
    with logging as log, monitor().progress("Training", len(batches), state.step) as advance:
        for batch in batches[state.step :]:
            for coming in batches[state.step + 1 : state.step + 2]:
                trainer.prefetch(coming.examples)
            # Each step has a seed of its own, so a resumed run draws what an unbroken one does.
            step_seed = random.Random(f"{seed} {state.step}").getrandbits(48)
            with checkpoints.saving_if_stopped(), _seeded(backbone.device, step_seed + group.rank):
                samples, values = trainer.samples(batch.examples, state.step, step_seed)
                values |= trainer.backward(samples)
            checkpoints.require_finite(values)
            checkpoints.save_if_due()  # now that these weights are known to give a finite loss

            factor = learning_rate_factor(state.step, len(batches), training.warmup)
            values["learning_rate"] = factor * training.learning_rate
            trainer.update(factor)
            state.step += 1

            if validation and (
                batch.epoch.is_integer()
                or state.step == len(batches)
                or state.step % (training.validate_every or math.inf) == 0
            ):
                values["validation_loss"] = trainer.validate(validation)
                checkpoints.require_finite(values)
                if state.best_loss is None or values["validation_loss"] < state.best_loss:
                    state.best_loss = values["validation_loss"]
                    checkpoints.save_best(len(train))
            if log:
                log(TrainingPoint(step=state.step, epoch=batch.epoch, values=values))
            advance(1)

    if not validation:
        checkpoints.require_finite({"loss": trainer.validate(train[:1])})
        checkpoints.save_best(len(train))
    checkpoints.finish()
    return checkpoints.weights


class Trainer:
    """A model with its optimizer. Every rank gets the whole batch, and works on its own shard."""

    def __init__(
        self, backbone: Backbone, training: Training, group: ProcessGroup, pictures: bool = True
    ) -> None:
        self.backbone, self.training, self.group = backbone, training, group
        model, device, loss = backbone.model, backbone.device, training.customization_loss
        self.judge = PairwiseJudge(loss, group) if loss else None
        make_trainable(model, training, pictures)
        if training.shared_prefix and not backbone.shares_prefix:
            monitor().notice(
                f"This {model.config.model_type} model cannot take the shared-prefix path. It "
                "trains on the plain one, which reads a frame again for each keyword subset."
            )
        fast = training.shared_prefix and backbone.shares_prefix
        self.scorer = SharedPrefix(backbone) if fast else Scorer(backbone)
        self.module = parallel.wrap(self.scorer, group, training.fsdp)
        self.optimizer = make_optimizer(model, training)
        self.weights = {name: w for name, w in model.named_parameters() if w.requires_grad}
        self.scaler = torch.amp.GradScaler(device.type, enabled=backbone.dtype == torch.float16)
        self._tokens = training.tokens_per_pass or (1024 if device.type == "cpu" else 4096)

    def prefetch(self, examples: Sequence[Example]) -> None:
        if isinstance(self.scorer, SharedPrefix):
            self.backbone.prefetch(example.image for example in self.group.shard(examples))

    def samples(
        self, batch: Sequence[Example], step: int, seed: int
    ) -> tuple[list[Sample], dict[str, float]]:
        """The batch as tokens. The customization loss adds the model's own plans, once judged."""
        tokenize, judge = self.backbone.preprocessor.sample, self.judge
        samples = [tokenize(example.query, example.customized) for example in batch]
        if not judge or step % judge.loss.every:
            return samples, {}
        asked = [index for index, example in enumerate(batch) if example.keywords]
        queries = [batch[index].query for index in self.group.shard(asked)]
        plain = {"max_tokens": judge.loss.max_tokens, "keyword_boost": 0, "stop_at_repeat": False}
        self.backbone.model.eval()
        with parallel.unsharded(self.module), self.backbone.autocast():
            mine = write_plans(self.backbone, queries, judge.loss.temperature, seed, **plain)
        written = zip(asked, self.group.all_gather(mine), strict=True)
        plans = {index: plan.steps for index, plan in written if isinstance(plan, Plan)}
        verdicts = judge.verdicts([(batch[index], plan) for index, plan in plans.items()], seed)
        for (index, plan), verdict in zip(plans.items(), verdicts, strict=True):
            if judge.loss.mode == "preference" and verdict in ("label", "own"):
                query, label = batch[index].query, batch[index].customized
                samples[index] = tokenize(query, label, plan, label_wins=verdict == "label")
        return samples, judge.rates(verdicts)

    def forward(self, batch: Sequence[Sample]) -> Iterator[torch.Tensor]:
        """The losses of each micro-batch, which add up to those of this rank's shard."""
        passes = self.scorer.passes(self.group.shard(batch), self._tokens)
        # The ranks meet in each pass, so one that has fewer adds some that count for nothing.
        count = max(self.group.all_gather([len(passes)]))
        for index in range(count):
            idle = index >= len(passes)
            work = self.scorer.passes(batch[:1], self._tokens)[0] if idle else passes[index]
            with parallel.accumulating(self.module, last=index == count - 1):
                with self.backbone.autocast():
                    likelihoods = self.module(work)
                loss = self.training.customization_loss
                yield batch_losses(likelihoods, work.samples, batch, loss) * (not idle)

    def backward(self, batch: Sequence[Sample]) -> dict[str, float]:
        """Leaves the batch's clipped gradients in the weights. Every rank gets the same."""
        self.backbone.model.get_decoder().train()
        total = torch.zeros(2, device=self.backbone.device)
        for losses in self.forward(batch):
            # The ranks average their gradients, and these are shares of a sum.
            self.scaler.scale(losses.sum() * self.group.world_size).backward()
            total += losses.detach()
        self.scaler.unscale_(self.optimizer)
        norm = torch.nn.utils.clip_grad_norm_(self.weights.values(), self.training.max_grad_norm)
        entropy, preference = map(sum, zip(*self.group.all_gather([total.tolist()]), strict=True))
        values = {"loss": entropy, "gradient_norm": parallel.full_tensor(norm).item()}
        if self.scaler.is_enabled() and not math.isfinite(values["gradient_norm"]):
            del values["gradient_norm"]  # float16 overflows at times: the scaler skips that step
        return values | ({"customization_loss": preference} if preference else {})

    def update(self, factor: float) -> None:
        for parameters in self.optimizer.param_groups:
            parameters["lr"] = factor * parameters["peak"]
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()

    @torch.no_grad()
    def validate(self, examples: Sequence[Example]) -> float:
        """Cross-entropy by the answer's token."""
        self.backbone.model.eval()
        total = tokens = 0.0
        for start in range(0, len(examples), VALIDATION_BATCH):
            part = examples[start : start + VALIDATION_BATCH]
            batch = [self.backbone.preprocessor.sample(e.query, e.customized) for e in part]
            mine = sum(losses[0].item() for losses in self.forward(batch))
            count = sum(len(sample.answers[0]) for sample in batch)
            total, tokens = total + sum(self.group.all_gather([mine])) * count, tokens + count
        return total / tokens


def batch_losses(
    likelihoods: torch.Tensor,
    samples: Sequence[Sample],
    batch: Sequence[Sample],
    customization: CustomizationLoss | None,
) -> torch.Tensor:
    """The samples' share of the batch's cross-entropy, and of its weighted preference term."""
    tokens = sum(len(sample.answers[0]) for sample in batch)
    pairs = sum(len(sample.answers) > 1 for sample in batch)
    entropy = preference = likelihoods.new_zeros(())
    by_sample = likelihoods.split([len(sample.answers) for sample in samples])
    for sample, sums in zip(samples, by_sample, strict=True):
        entropy = entropy - sums[0] / tokens
        if customization and len(sample.answers) > 1:
            label, own = (total / len(ids) for total, ids in zip(sums, sample.answers, strict=True))
            lead = label - own if sample.label_wins else own - label
            term = -logsigmoid(customization.beta * lead)
            preference = preference + customization.share * term / pairs
    return torch.stack([entropy, preference])


def learning_rate_factor(step: int, steps: int, warmup: float) -> float:
    """A linear warmup, then half a cosine. No step is wasted at a rate of 0."""
    rising = math.ceil(warmup * steps)
    if step < rising:
        return (step + 1) / rising
    return (1 + math.cos(math.pi * (step - rising) / (steps - rising))) / 2


@contextmanager
def _seeded(device: torch.device, seed: int) -> Iterator[None]:
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield
