"""Times known steps: a small network scores each at each tick, and the lattice lays them out."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from cppkit import Encoder, Step
from cppkit_plugins.annotators.narration.commands import find_commands
from cppkit_plugins.annotators.narration.fitted import fitted
from cppkit_plugins.annotators.narration.lattice import LONGEST, NEVER, Lattice
from cppkit_plugins.annotators.narration.signals import Array, Ticks, signals
from cppkit_plugins.annotators.narration.speech import Word

TICK_SIGNALS, STEP_SIGNALS, UNITS = 33, 13, 16
SIGHT = 0.15  # what a tick's frame counts beside speech; chosen, as no narrated video had frames

Times = list[tuple[float, float] | None]


class Timer(nn.Module):
    """`benchmarks/narration/fit.py` fits it."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv1d(TICK_SIGNALS, UNITS, 3, padding=1)
        self.step = nn.Linear(STEP_SIGNALS, UNITS)
        self.wider = nn.ModuleList(
            nn.Conv1d(UNITS, UNITS, 3, padding=reach, dilation=reach) for reach in (1, 2, 4)
        )
        self.last = nn.Conv1d(UNITS, 3, 3, padding=1)
        self.size = nn.Linear(STEP_SIGNALS, 2)
        self.skip = nn.Linear(STEP_SIGNALS, 1)
        self.touch = nn.Parameter(torch.zeros(()))
        self.dropout = nn.Dropout(0.15)

    def forward(self, by_tick: Tensor, by_step: Tensor, sight: Tensor | float = 0) -> Lattice:
        hidden = (self.first(by_tick) + self.step(by_step)[..., None]).relu()
        for layer in self.wider:
            hidden = hidden + layer(self.dropout(hidden)).relu()
        ticks = self.last(self.dropout(hidden)) * torch.tensor([1, 1, 0.3])[:, None]
        ticks[:, 2] += sight
        size = torch.arange(1, LONGEST + 1).log() - 2
        sizes = (self.size(by_step) + torch.tensor([-1, -1])) @ torch.stack([size, size**2])
        return Lattice.of(ticks, sizes, 3 * self.skip(by_step)[:, 0], self.touch)


def by_ear(
    steps: Sequence[str],
    words: Sequence[Word],
    length: float,
    encoder: Encoder,
    seen: Array | None = None,
    all_shown: bool = False,
) -> Times:
    """Each step's start and end, or None for one that the video does not seem to have."""
    ticks = Ticks.of(length, len(steps))
    by_tick, by_step = signals(steps, words, find_commands(words), ticks, encoder)
    with torch.no_grad():
        sight = 0 if seen is None else SIGHT * _by_tick(seen, ticks)
        lattice = fitted(Timer)(torch.from_numpy(by_tick), torch.from_numpy(by_step), sight)
    return _times(lattice._replace(skips=lattice.skips - 30 * all_shown), ticks)


def by_eye(steps: int, length: float, seen: Array | None) -> Times:
    """Steps follow each other closely, and are equally long unless the frames say otherwise."""
    ticks = Ticks.of(length, steps)
    if seen is None:
        return [
            (round(length * n / steps, 2), round(length * (n + 1) / steps, 2)) for n in range(steps)
        ]
    scores = torch.zeros(steps, 3, ticks.count)
    scores[:, 2] = (2 + _by_tick(seen, ticks)) * 4 * steps / ticks.count
    sizes = -2 * (torch.arange(1, LONGEST + 1) * steps / ticks.count).log().expand(steps, -1) ** 2
    return _times(Lattice.of(scores, sizes, torch.full([steps], NEVER), torch.tensor(4.0)), ticks)


def placed(texts: Sequence[str], times: Times) -> list[Step]:
    return [
        Step(text=text, start=span[0], end=span[1]) if span else Step(text=text)
        for text, span in zip(texts, times, strict=True)
    ]


def _by_tick(seen: Array, ticks: Ticks) -> Tensor:
    return nn.functional.interpolate(torch.from_numpy(seen)[None], ticks.count, mode="linear")[0]


def _times(lattice: Lattice, ticks: Ticks) -> Times:
    return [span and (ticks.time(span[0]), ticks.time(span[1])) for span in lattice.best()]
