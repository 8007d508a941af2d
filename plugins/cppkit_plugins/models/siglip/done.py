"""Which steps of a list the user means, by those that they say are done."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from cppkit import Encoder
from cppkit.text import content_stems, same_text
from cppkit_plugins.models.siglip.vectors import Vectors

LEAST = 0.3  # the likeness below which a step is not meant
NEARLY = 0.15  # how much less alike a second step may be, and still be a repeat of the first
SKIPPING = 0.1  # the cost, in likeness, of taking steps as done that the user did not name
LEAP = 0.06  # how much more it takes where one step would be passed over, and twice for more
ENDING = 0.1  # and more again where that leap would leave nothing to do
WORDS = 0.3  # the part that shared words have in likeness, beside the encoder's cosine


def match_done(
    done: Sequence[str], steps: Sequence[str], encoder: Encoder
) -> tuple[list[int | None], float]:
    """Each done step's index in the list, and their likeness to it above the least, in all."""
    if not done or not steps:
        return [None] * len(done), 0
    alike = _likeness(done, steps, encoder)
    places = np.arange(len(steps))
    skipped = np.maximum(places + 1 - len(done), 0)
    # Of equal steps the earliest is meant, so that a repeat is still to do.
    worth = alike - SKIPPING * np.log1p(skipped) - 1e-5 * places
    best = worth.max(1, keepdims=True)
    gains = (worth - best + NEARLY).clip(0) * (alike > LEAST)
    own = {i: j for i, j in zip(*linear_sum_assignment(-gains), strict=True) if gains[i, j] > 0}
    # One that is left without a step of its own is a part of the step that another took.
    meant = sorted((int(own.get(i, worth[i].argmax())), i) for i in range(len(done)))
    found: list[int | None] = [None] * len(done)
    following = 0
    for step, i in meant:
        # A vague likeness will do for the next step. A wrong leap ahead would skip real work.
        leap = min(max(step - following, 0), 2)
        if alike[i, step] > LEAST + LEAP * leap + ENDING * (leap > 0 and step == places[-1]):
            found[i], following = step, step + 1
    return found, sum(min(alike[i, j], 1) - LEAST for i, j in enumerate(found) if j is not None)


def _likeness(done: Sequence[str], steps: Sequence[str], encoder: Encoder) -> Vectors:
    """A long step is as like a few words as its likest sentence is."""
    parts = [list(dict.fromkeys([step, *re.split(r"(?<=[.!?;])\s+|\n", step)])) for step in steps]
    flat = [part for each in parts for part in each]
    vectors = np.asarray(encoder.embed([*done, *flat]))
    cosines = vectors[: len(done)] @ vectors[len(done) :].T
    starts = np.cumsum([0, *map(len, parts[:-1])])
    contents = [set(content_stems(step)) for step in steps]
    told = [set(content_stems(step)) for step in done]
    shared = [[len(said & c) / (len(said) or 1) for c in contents] for said in told]
    alike = (1 - WORDS) * np.maximum.reduceat(cosines, starts, axis=1) + WORDS * np.array(shared)
    # A step that is given word for word is meant, however near the others are.
    equal = np.equal.outer([*map(same_text, done)], [*map(same_text, steps)])
    return np.asarray(np.where(equal, 1 + 2 * NEARLY + SKIPPING * np.log(len(steps)), alike))
