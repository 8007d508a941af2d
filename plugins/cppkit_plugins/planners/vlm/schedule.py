"""Which examples each step takes, and at what learning rate. Both follow from the seed alone."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cppkit import Example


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


def share_of_peak(step: int, steps: int, warmup: float) -> float:
    """The learning rate's linear rise, then half a cosine. No step is wasted at a rate of 0."""
    rising = math.ceil(warmup * steps)
    if step < rising:
        return (step + 1) / rising
    return (1 + math.cos(math.pi * (step - rising) / (steps - rising))) / 2
