"""Which examples are trained on, and in which batches. The order follows from the seed alone."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from cppkit import Example, InputError, monitor
from cppkit.media import open_image
from cppkit_plugins.planners.vlm.distributed import ProcessGroup

if TYPE_CHECKING:  # a dry run makes batches, and needs no torch
    from cppkit_plugins.planners.vlm.backbone import Backbone

MOST_LEFT_OUT = 0.1


@dataclass(frozen=True)
class Batch:
    examples: list[Example]
    epoch: float  # how many have passed once this batch is learnt


def batches(examples: Sequence[Example], size: int, epochs: float, seed: int) -> list[Batch]:
    """Frames are shuffled and never split, so a batch has `size` examples on average."""
    groups = [
        frame[start : start + size]
        for frame in by_frame(examples)
        for start in range(0, len(frame), size)
    ]
    chance = random.Random(seed)
    made = []
    for epoch in range(math.ceil(epochs)):
        chance.shuffle(groups)
        seen = 0
        slots: dict[int, list[Example]] = defaultdict(list)
        for group in groups:
            slots[seen // size] += group
            seen += len(group)
        seen = 0
        for batch in slots.values():
            if epoch + seen / len(examples) < epochs:
                seen += len(batch)
                made.append(Batch(batch, epoch + seen / len(examples)))
    return made


def sample_frames(examples: Sequence[Example], most: int, seed: int) -> list[Example]:
    frames = by_frame(examples)
    random.Random(seed).shuffle(frames)
    return [example for frame in frames for example in frame][:most]


def by_frame(examples: Sequence[Example]) -> list[list[Example]]:
    frames = defaultdict(list)
    for example in examples:
        frames[example.video, example.step].append(example)
    return list(frames.values())


def without_too_long(
    train: Sequence[Example],
    validation: Sequence[Example],
    backbone: "Backbone",
    max_length: int | None,
    group: ProcessGroup,
) -> tuple[list[Example], list[Example]]:
    """A cut would lose image tokens, or teach a plan that never ends. This opens every frame."""
    examples, limit = [*train, *validation], min(max_length or math.inf, backbone.max_length)
    lengths = group.all_gather(_lengths(group.shard(examples), backbone))
    long = {id(each) for each, length in zip(examples, lengths, strict=True) if length > limit}
    if left_out := sum(length > limit for length in lengths):
        longest = examples[lengths.index(max(lengths))]
        found = (
            f"{left_out:,} of {len(examples):,} examples have more than {limit:,} tokens; "
            f"the longest, {longest.id}, has {max(lengths):,} with its picture's."
        )
        if left_out > MOST_LEFT_OUT * len(examples):
            raise InputError(
                found, "Raise train.max_length, shorten the prompt, or choose another model."
            )
        if group.is_main:
            monitor().warn(f"{found} They are left out.")
    return [e for e in train if id(e) not in long], [e for e in validation if id(e) not in long]


def _lengths(examples: Sequence[Example], backbone: "Backbone") -> list[int]:
    size = lru_cache(maxsize=64)(lambda picture: open_image(picture).size if picture else None)
    lengths = []
    with monitor().progress("Checking frames and lengths", len(examples)) as advance:
        for example in examples:
            sample = backbone.preprocessor.sample(example.query, example.customized)
            prompt = backbone.preprocessor.prompt_length(sample, size(example.image))
            lengths.append(prompt + len(sample.answers[0]))
            advance(1)
    return lengths
