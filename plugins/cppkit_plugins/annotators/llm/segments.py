"""Cutting a row of frames into steps, from how alike their captions are."""

import math
from collections.abc import Sequence
from itertools import pairwise

Vector = Sequence[float]
EVENNESS = 0.5  # the cosine that a frame must gain to go to a step a whole video away


def cosines(rows: Sequence[Vector], columns: Sequence[Vector]) -> list[list[float]]:
    """Of vectors of length one."""
    return [
        [float(sum(a * b for a, b in zip(row, column, strict=True))) for column in columns]
        for row in rows
    ]


def runs(alike: list[list[float]], threshold: float) -> list[range]:
    """Join the two most alike neighbouring runs, until no two reach the threshold on average."""
    found = [range(index, index + 1) for index in range(len(alike))]
    while len(found) > 1:
        scores = [_mean(alike, left, right) for left, right in pairwise(found)]
        best = scores.index(max(scores))
        if scores[best] < threshold:
            break
        found[best : best + 2] = [range(found[best].start, found[best + 1].stop)]
    return found


def most_typical(alike: list[list[float]], run: range) -> int:
    return max(run, key=lambda index: sum(alike[index][other] for other in run))


def align(fit: list[list[float]]) -> list[range]:
    """A run of frames for each step, in order, with the best total of `fit[frame][step]`.

    There must be a frame for each step. Where captions tell nothing, the runs are equally long.
    """
    frames, steps = len(fit), len(fit[0])
    totals = [0.0] + [-math.inf] * steps  # by the number of steps begun
    begins: list[list[bool]] = []
    for frame, row in enumerate(fit):
        place = (frame + 0.5) / frames
        begins.append([totals[step] > totals[step + 1] for step in range(steps)])
        totals = [-math.inf] + [
            max(totals[step : step + 2]) + row[step] - EVENNESS * abs(place - (step + 0.5) / steps)
            for step in range(steps)
        ]
    edges = [frames]
    for frame in reversed(range(frames)):
        if begins[frame][steps - len(edges)]:
            edges.append(frame)
    return [range(start, stop) for start, stop in pairwise(reversed(edges))]


def _mean(alike: list[list[float]], left: range, right: range) -> float:
    return sum(alike[a][b] for a in left for b in right) / (len(left) * len(right))
