"""The training loop."""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import torch

from cppkit import CppkitError, Example, TrainingPoint, monitor
from cppkit_plugins.planners.vlm import parallel
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.checkpoints import Checkpoints, Position
from cppkit_plugins.planners.vlm.curves import curves
from cppkit_plugins.planners.vlm.customization import Customization
from cppkit_plugins.planners.vlm.judging import warn_of_paper_mode
from cppkit_plugins.planners.vlm.learner import Learner
from cppkit_plugins.planners.vlm.lengths import fitting
from cppkit_plugins.planners.vlm.samples import Sample
from cppkit_plugins.planners.vlm.schedule import batches, sample_frames, share_of_peak
from cppkit_plugins.planners.vlm.team import Team

VALIDATION_BATCH = 128


def fine_tune(
    backbone: Backbone,
    train: Sequence[Example],
    validation: Sequence[Example],
    workdir: Path,
    team: Team,
) -> Path:
    """Train, or go on from the last checkpoint. Gives the folder of the best weights."""
    training, seed = backbone.settings.train, backbone.settings.seed
    assert training is not None
    loss = training.customization_loss
    if team.leads:
        warn_of_paper_mode(loss)
    validation = sample_frames(validation, training.validation_examples, seed)
    examples = fitting([*train, *validation], backbone, training.max_length, team)
    fits = set(map(id, examples))
    train, validation = ([e for e in split if id(e) in fits] for split in (train, validation))
    schedule = batches(train, training.batch_size, training.epochs, seed)

    with _seeded(backbone, seed):
        learner = Learner(backbone, training, team, any(example.image for example in train))
    customization = Customization(learner, loss) if loss else None
    checkpoints = Checkpoints(workdir, learner, examples)
    at = checkpoints.resume()
    if at.finished:
        return checkpoints.weights
    monitor().notice(
        f"Training on {len(train):,} examples in {len(schedule):,} steps"
        f"{f', from step {at.step:,}' if at.step else ''}: "
        f"{backbone.device.type}, {parallel.describe(learner.module, team)}."
    )

    logging = curves(workdir, at.step, training.trackers) if team.leads else nullcontext(None)
    with logging as log, monitor().progress("Training", len(schedule), at.step) as advance:
        while at.step < len(schedule):
            batch = schedule[at.step]
            for coming in schedule[at.step + 1 : at.step + 2]:
                learner.read_ahead([example.image for example in coming.examples])
            step_seed = random.Random(f"{seed} {at.step}").getrandbits(48)
            with (
                _saving_if_stopped(checkpoints, at, team),
                _seeded(backbone, step_seed + team.rank),
            ):
                if customization and customization.is_due(at.step):
                    samples, values = customization.samples(batch.examples, step_seed)
                else:
                    samples, values = _samples(backbone, batch.examples), {}
                values |= learner.backward(samples)
            _check_finite(values, at, checkpoints)
            if checkpoints.is_due():  # now that these weights are known to give a finite loss
                checkpoints.save(at)

            share = share_of_peak(at.step, len(schedule), training.warmup)
            values["learning_rate"] = share * training.learning_rate
            learner.update(share)
            at.step += 1

            if validation and (
                batch.epoch.is_integer()
                or at.step == len(schedule)
                or at.step % (training.validate_every or math.inf) == 0
            ):
                values["validation_loss"] = _validation_loss(learner, validation)
                _check_finite(values, at, checkpoints)
                if at.best_loss is None or values["validation_loss"] < at.best_loss:
                    at.best_loss = values["validation_loss"]
                    checkpoints.keep(at, len(train))
            if log:
                log(TrainingPoint(step=at.step, epoch=batch.epoch, values=values))
            advance(1)

    if not validation:
        _check_finite({"loss": learner.loss(_samples(backbone, train[:1]))}, at, checkpoints)
        checkpoints.keep(at, len(train))
    checkpoints.finish(at)
    return checkpoints.weights


def _samples(backbone: Backbone, examples: Sequence[Example]) -> list[Sample]:
    return [backbone.tokenizing.sample(each.query, each.customized) for each in examples]


def _validation_loss(learner: Learner, examples: Sequence[Example]) -> float:
    total = tokens = 0.0
    for start in range(0, len(examples), VALIDATION_BATCH):
        batch = _samples(learner.backbone, examples[start : start + VALIDATION_BATCH])
        count = sum(len(sample.answers[0]) for sample in batch)
        total, tokens = total + learner.loss(batch) * count, tokens + count
    return total / tokens


def _check_finite(values: dict[str, float], at: Position, checkpoints: Checkpoints) -> None:
    for name, value in values.items():
        if not math.isfinite(value):
            kept = checkpoints.latest.exists()
            raise CppkitError(
                f"Training stopped after {at.step:,} steps: the {name.replace('_', ' ')} is "
                f"{value}. {f'The last good checkpoint is {checkpoints.latest}.' * kept}".strip(),
                "Lower train.learning_rate, or set dtype to bfloat16 or float32.",
            )


@contextmanager
def _seeded(backbone: Backbone, seed: int) -> Iterator[None]:
    """Each step has a seed of its own, so a resumed run draws what an unbroken one does."""
    with torch.random.fork_rng([backbone.device] if backbone.device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


@contextmanager
def _saving_if_stopped(checkpoints: Checkpoints, at: Position, team: Team) -> Iterator[None]:
    """No weight changes inside the block, so Ctrl-C or a spent budget loses one step at most."""
    try:
        yield
    except (KeyboardInterrupt, CppkitError):
        if team.size == 1:  # a team saves together, and the others may be anywhere by now
            checkpoints.save(at)
        raise
