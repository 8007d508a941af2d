"""report.md."""

import re
from collections.abc import Iterable, Iterator, Mapping

from cppkit.records.chat import Usage
from cppkit.report import remarks, tables
from cppkit.report.summary import DatasetSummary, Report
from cppkit.report.tables import Cell, Table, printable

WORDS_SHOWN = 12
# Inline markup, what would begin a block, and what a viewer would turn into a link or an emoji.
_MARKUP = re.compile(
    r"[\\`*_\[\]<>|&~$#@]|^[-+]|(?<=\d)[.)](?= )|:(?=\S)|(?<=www)\.", re.IGNORECASE
)


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).strip())


def render_markdown(report: Report, usage: Mapping[str, Mapping[str, Usage]] | None = None) -> str:
    blocks = ["# cppkit report", escape(remarks.coverage(report.dataset))]
    if report.has_plans:
        blocks += _section("Results", tables.leaderboard(report), remarks.legend(report))
    blocks.append(_bullets([*remarks.findings(report), *remarks.caveats(report)]))
    if report.tests:
        blocks += ["## Paired tests", remarks.TESTS]
        blocks += [_table(tables.paired_tests(report, metric)) for metric in report.metrics]
    if report.has_plans and (first := next(iter(report.metrics), None)):
        if not report.fixed_horizons:
            table = tables.slices(report, first, "Steps left")
            blocks += _section(f"{first} by steps left in the video", table, remarks.STEPS_LEFT)
        blocks += _section(f"{first} by task", tables.slices(report, first, "Task"))
    blocks += _section("Values tried", tables.trials(report))
    blocks += _data(report.dataset)
    blocks += _section("Cost", tables.cost(usage or {}))
    blocks += _section("Signatures", tables.signatures(report), remarks.SIGNATURES)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _data(data: DatasetSummary) -> Iterator[str]:
    yield "## Data"
    yield _bullets(
        f"{title}: {_counts(counts.items())}."
        for title, counts in (
            ("Examples by their number of steps", data.horizons),
            ("Frequent keywords, with their videos", data.keywords),
        )
        if counts
    )
    rows = [
        [Cell(task), Cell(_counts(list(words.items())[:WORDS_SHOWN]))]
        for task, words in data.added_words.items()
    ]
    yield _table(Table(["Task", "Words that customization added, with their videos"], rows, 2))


def _counts(counts: Iterable[tuple[object, int]]) -> str:
    return ", ".join(f"{key} ({number:,})" for key, number in counts)


def _section(title: str, table: Table, note: str = "") -> list[str]:
    return [f"## {escape(title)}", _table(table), escape(note)] if table.rows else []


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escape(line)}" for line in lines)


def _table(table: Table) -> str:
    if not table.rows:
        return ""
    rule = ["---" if i < table.labels else "--:" for i in range(len(table.head))]
    body = [[_cell(cell, i < table.labels) for i, cell in enumerate(row)] for row in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [map(escape, table.head), rule, *body])


def _cell(cell: Cell, label: bool) -> str:
    text = escape(cell.text) if label else cell.text
    return f"{f'**{text}**' if cell.best else text} {cell.small}".strip()
