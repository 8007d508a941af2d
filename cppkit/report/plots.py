"""The geometry of report.html's plots, in percent of their boxes, so that they fit any width."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from cppkit.records.results import TrainingPoint
from cppkit.report.numbers import FACTORS
from cppkit.report.summary import Report

Point = tuple[float, float]
MAX_POINTS = 300  # a longer curve is averaged down to this
MIN_EXAMPLES = 5  # a horizon with fewer is noise in a plot, and stays in the table


@dataclass(frozen=True)
class Axis:
    ticks: list[float]

    @classmethod
    def around(cls, values: Iterable[float], whole: bool = False) -> "Axis":
        """About five round ticks that take in all the values."""
        known = list(values)
        low, high = min(known), max(known)
        rough = max((high - low or abs(high) or 1) / 5, int(whole))
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        return cls([step * tick for tick in range(first, last + 1)])

    def place(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    @property
    def labels(self) -> list[tuple[float, str]]:
        tiny = max(map(abs, self.ticks)) < 0.01  # such as a learning rate
        texts = [f"{t:.1e}".replace("e-0", "e-") if tiny and t else f"{t:g}" for t in self.ticks]
        return list(zip(map(self.place, self.ticks), texts, strict=True))


@dataclass(frozen=True)
class LinePlot:
    x: Axis
    y: Axis
    lines: dict[str, list[Point]]


def interval_axis(report: Report, metric: str) -> Axis:
    """An axis from zero that holds every planner's interval and floor, in the shown unit."""
    found = [planner.metrics[metric] for planner in report.planners.values()]
    ends = [end for each in found for end in (each.mean, each.low, each.high, each.floor)]
    factor = FACTORS[report.metrics[metric].scale]
    return Axis.around([0, *(end * factor for end in ends if end is not None)])


def by_horizon(report: Report, metric: str) -> LinePlot | None:
    factor = FACTORS[report.metrics[metric].scale]
    lines: dict[str, list[Point]] = {
        name: [
            (steps, mean * factor)
            for steps, part in planner.by_horizon.items()
            if part.scored.get(metric, 0) >= MIN_EXAMPLES
            and (mean := part.means[metric]) is not None
        ]
        for name, planner in report.planners.items()
    }
    return _plot(lines) if any(len(line) > 1 for line in lines.values()) else None


def training_curves(points: Sequence[TrainingPoint]) -> list[LinePlot]:
    """The losses in one plot, and every other logged value in a plot of its own."""
    plots: defaultdict[str, defaultdict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for point in sorted(points, key=lambda point: point.step):
        for name, value in point.values.items():
            if math.isfinite(value):
                plots["" if "loss" in name else name][name].append((point.step, value))
    return [
        _plot({name: _thin(line) for name, line in plots[key].items()}) for key in sorted(plots)
    ]


def _plot(lines: Mapping[str, list[Point]]) -> LinePlot:
    points = [point for line in lines.values() for point in line]
    x = Axis.around((x for x, _ in points), whole=True)
    y = Axis.around([0, *(y for _, y in points)])
    return LinePlot(
        x, y, {name: [(x.place(a), y.place(b)) for a, b in line] for name, line in lines.items()}
    )


def _thin(line: list[Point]) -> list[Point]:
    size = math.ceil(len(line) / MAX_POINTS)
    parts = (line[start : start + size] for start in range(0, len(line), size))
    return [(part[-1][0], fmean(y for _, y in part)) for part in parts]
