"""The report's tables as plain text in cells, for each format to escape and lay out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from cppkit.records.chat import Usage
from cppkit.records.results import Scale, Trial
from cppkit.report import numbers
from cppkit.report.summary import Contrast, Report, Slice

_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling of Persian and Indic words


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""  # shown after the text, and fainter: an interval, or "(control)"
    best: bool = False
    sd: str = ""  # over seeds

    @property
    def small(self) -> str:
        """All that follows the text."""
        return f"{self.detail} {self.sd and f'sd {self.sd}'}".strip()


@dataclass(frozen=True)
class Table:
    head: list[str]
    rows: list[list[Cell]]
    labels: int = 1  # the leading columns that hold words; the others hold numbers


def printable(text: str) -> str:
    """One line, without the control characters that a terminal or a typesetter would obey."""
    return "".join(c if c.isprintable() or c in _JOINERS else " " for c in text)


def leaderboard(report: Report) -> Table:
    planners = report.planners.values()
    head = ["Planner"]
    rows = [[Cell(name, "(control)" * p.control)] for name, p in report.planners.items()]
    for metric, info in report.metrics.items():
        found = [planner.metrics[metric] for planner in planners]
        best = _best([each.mean for each in found])
        floors = any(each.floor is not None for each in found)
        head += [metric, f"{metric} floor"] if floors else [metric]
        for row, planner, each, first in zip(rows, planners, found, best, strict=True):
            span = numbers.interval(each.low, each.high, info.scale)
            sd = numbers.score(each.sd, info.scale) if planner.seeds and each.sd is not None else ""
            row.append(Cell(numbers.score(each.mean, info.scale), span, first, sd))
            if floors:
                row.append(Cell(numbers.score(each.floor, info.scale)))
    head.append(f"Steps (reference {numbers.length(report.dataset.reference_steps)})")
    for row, planner in zip(rows, planners, strict=True):
        row.append(Cell(numbers.length(planner.steps)))
    unscored = [max((m.total - m.scored for m in p.metrics.values()), default=0) for p in planners]
    if any(unscored):
        head.append("Unscored")
        for row, number in zip(rows, unscored, strict=True):
            row.append(Cell(f"{number:,}"))
    return Table(head, rows)


def with_leads(report: Report) -> Table:
    """The leaderboard, and by how much the best is ahead of each other planner."""
    board, best = leaderboard(report), next(iter(report.planners))
    if report.ranking is None or len(report.planners) < 2:
        return board
    tests = paired_tests(report, report.ranking.metric).rows
    leads = {b.text: [lead, p] for a, b, lead, p, *_ in tests if a.text == best}
    rows = [row + leads.get(row[0].text, [Cell(""), Cell("")]) for row in board.rows]
    return Table([*board.head, f"The best's lead in {report.ranking.metric}", "p"], rows)


def paired_tests(report: Report, metric: str) -> Table:
    tests = [test for test in report.tests if test.metric == metric]
    return contrast_table(tests, metric, report.metrics[metric].scale)


def contrast_table(tests: Sequence[Contrast], metric: str, scale: Scale) -> Table:
    rows = [
        [
            Cell(test.a),
            Cell(test.b),
            Cell(
                numbers.difference(test.difference, scale),
                numbers.interval(test.low, test.high, scale),
            ),
            Cell(numbers.p_value(test.p), best=test.significant),
            Cell(f"{test.examples:,}"),
            Cell(f"{test.videos:,}"),
        ]
        for test in tests
    ]
    return Table(
        ["Planner", "Against", f"Lead in {metric}", "p", "Examples", "Videos"], rows, labels=2
    )


def slices(report: Report, metric: str, by: Literal["Task", "Steps left"]) -> Table:
    parts: dict[str, list[Slice]] = {}
    for planner in report.planners.values():
        for key, part in (planner.by_task if by == "Task" else planner.by_horizon).items():
            parts.setdefault(str(key), []).append(part)
    scale = report.metrics[metric].scale
    with_intervals = metric == next(iter(report.metrics))
    rows = []
    for label, found in parts.items():
        row = [Cell(label), Cell(f"{max(part.scored.get(metric, 0) for part in found):,}")]
        for part, best in zip(found, _best([part.means[metric] for part in found]), strict=True):
            span = numbers.interval(part.low, part.high, scale) if with_intervals else ""
            row.append(Cell(numbers.score(part.means[metric], scale), span, best))
        rows.append(row)
    return Table([by, "Examples", *report.planners], rows)


def trials(report: Report) -> Table:
    rows = [
        [
            Cell(name),
            Cell(options_text(trial)),
            Cell(numbers.score(trial.score, report.metrics[trial.metric].scale), best=trial.chosen),
        ]
        for name, planner in report.planners.items()
        for trial in planner.trials
        if trial.metric in report.metrics
    ]
    return Table(["Planner", "Tried", f"{next(iter(report.metrics), '')} on validation"], rows, 2)


def options_text(trial: Trial) -> str:
    return ", ".join(f"{key}={value}" for key, value in trial.options.items())


def signatures(report: Report) -> Table:
    rows = [[Cell(name), Cell(info.signature)] for name, info in report.metrics.items()]
    return Table(["Metric", "Signature"], rows, labels=2)


def cost(usage: Mapping[str, Mapping[str, Usage]]) -> Table:
    lines = [(stage, *item) for stage, models in usage.items() for item in models.items()]
    if len(lines) > 1:
        lines.append(("Total", "", sum((used for _, _, used in lines), Usage())))
    rows = [
        [
            Cell(stage),
            Cell(model),
            *(Cell(f"{n:,}") for n in (used.calls, used.input_tokens, used.output_tokens)),
            Cell(numbers.dollars(used.cost)),
        ]
        for stage, model, used in lines
    ]
    return Table(["Stage", "Model", "Calls", "Tokens in", "Tokens out", "Cost"], rows, labels=2)


def _best(means: list[float | None]) -> list[bool]:
    """Marks the highest, unless there is nothing to tell apart."""
    known = {round(mean, 9) for mean in means if mean is not None}
    return [len(known) > 1 and mean is not None and round(mean, 9) == max(known) for mean in means]
