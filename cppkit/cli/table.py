"""The results table in a terminal, laid out to fit its width."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich import box
from rich.cells import cell_len
from rich.table import Table as RichTable
from rich.text import Text

from cppkit.cli.console import out
from cppkit.records.results import Scale
from cppkit.report import Report, numbers, remarks, tables
from cppkit.report.tables import Cell, Table, printable
from cppkit.stats import Mean

Column = Sequence[Text]  # its heading, and then its cells
GAP = 2


def show(report: Report, tests: Sequence[str] = (), leads: bool = False) -> None:
    """The leaderboard and what goes with it, and the paired tests of the metrics in `tests`.

    With `leads`, the leaderboard has the best planner's tests against the others.
    """
    if report.has_plans:
        _show_leaderboard(report, leads)
        if (tests or leads) and report.tests:
            for metric in tests:
                found = tables.paired_tests(report, metric)
                show_table(Table(found.head[:4], found.rows, found.labels))  # without the counts
            say(remarks.TESTS, "dim")
        margin = " ± is the wider side of the interval." if report.dataset.scored_videos > 1 else ""
        say(remarks.legend(report) + margin, "dim")
    say(remarks.coverage(report.dataset), "dim")
    for line in remarks.findings(report):
        say(line)
    for line in remarks.caveats(report):
        say(line, "yellow")


def show_table(table: Table) -> None:
    columns = [
        [_text(Cell(title)), *(_text(row[i]) for row in table.rows)]
        for i, title in enumerate(table.head)
    ]
    for block in _blocks(columns, table.labels):
        _print(block, table.labels)


def say(line: str, style: str = "") -> None:
    # In a pipe, a sentence stays on one line, where grep finds it.
    out.print(Text(printable(line), style), soft_wrap=not out.is_terminal)


def _show_leaderboard(report: Report, leads: bool) -> None:
    """A row for each planner, or a column for each where that takes fewer blocks."""
    board = tables.with_leads(report) if leads else tables.leaderboard(report)
    titles = [_text(Cell(title)) for title in board.head[1:]]
    upright, sideways = [[Text(board.head[0]), *titles]], [[Text(), *titles]]
    for (name, *row), planner in zip(board.rows, report.planners.values(), strict=True):
        cells = []
        for title, cell in zip(board.head[1:], row, strict=True):
            found = planner.metrics.get(title)
            margin = _margin(found, report.metrics[title].scale) if found else cell.detail
            cells.append(_text(replace(cell, detail=margin)))
        upright.append([_text(name), *cells])
        sideways.append([_text(name, "\n"), *cells])
    layouts = (list(zip(*upright, strict=True)), sideways)
    for block in min((list(_blocks(columns, 1)) for columns in layouts), key=len):
        _print(block, 1)


def _blocks(columns: Sequence[Column], labels: int) -> Iterator[list[Column]]:
    """Columns that do not fit go on below, after the labels again."""
    block = list(columns[: labels + 1])
    for column in columns[labels + 1 :]:
        if _width([*block, column]) > out.width and _is_bounded():
            yield block
            block = list(columns[:labels])
        block.append(column)
    yield block


def _is_bounded() -> bool:
    """A pipe or a file has no edge, so there a table stays in one piece."""
    return out.is_terminal or "COLUMNS" in os.environ


def _width(columns: Sequence[Column]) -> int:
    lines = ([line for text in column for line in text.plain.split("\n")] for column in columns)
    return sum(max(map(cell_len, column)) + GAP for column in lines) - GAP


def _print(columns: Sequence[Column], labels: int) -> None:
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for i, column in enumerate(columns):
        table.add_column(column[0], justify="left" if i < labels else "right", overflow="fold")
    for row in zip(*(column[1:] for column in columns), strict=True):
        table.add_row(*row)
    if not _is_bounded():
        table.width = _width(columns)
    out.print(table, crop=False)
    out.print()


def _margin(found: Mean, scale: Scale) -> str:
    if found.mean is None or found.low is None or found.high is None:
        return ""
    return "±" + numbers.score(max(found.mean - found.low, found.high - found.mean), scale)


def _text(cell: Cell, separator: str = " ") -> Text:
    detail = separator + cell.small if cell.small else ""
    return Text.assemble((printable(cell.text), "bold" if cell.best else ""), (detail, "dim"))
