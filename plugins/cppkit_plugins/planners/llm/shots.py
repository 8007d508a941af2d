"""Chooses few-shot examples."""

import random
from collections import Counter
from collections.abc import Sequence

from cppkit import Example


def choose_shots(train: Sequence[Example], count: int, seed: int) -> list[Example]:
    """At random, with no task or video twice while there are others."""
    shuffled = sorted(train, key=lambda example: example.id)
    random.Random(seed).shuffle(shuffled)
    videos: Counter[str] = Counter()
    tasks: Counter[tuple[str, int]] = Counter()

    def turn(example: Example) -> tuple[int, int]:
        videos[example.video] += 1
        tasks[example.task, videos[example.video]] += 1
        return videos[example.video], tasks[example.task, videos[example.video]]

    return sorted(shuffled, key=turn)[:count]
