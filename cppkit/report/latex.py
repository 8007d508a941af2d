"""report.tex: tables to paste into a paper. They need only the booktabs package."""

from cppkit.report import remarks, tables
from cppkit.report.summary import Report
from cppkit.report.tables import Cell, Table, printable

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # At the start of a row, these would be read as arguments of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def escape(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def render_latex(report: Report) -> str:
    coverage = remarks.coverage(report.dataset)
    comments = [r"Needs \usepackage{booktabs}.", coverage, *remarks.caveats(report)]
    comments += [f"{name}: {info.signature}" for name, info in report.metrics.items()]
    blocks = ["\n".join(f"% {printable(comment)}" for comment in comments)]
    if report.has_plans:
        blocks.append(_table(tables.leaderboard(report), f"{remarks.legend(report)} {coverage}"))
    if report.ranking and len(report.planners) > 1:
        blocks.append(_table(tables.paired_tests(report, report.ranking.metric), remarks.TESTS))
    return "\n\n".join(blocks) + "\n"


def _table(table: Table, caption: str) -> str:
    columns = "l" * table.labels + "r" * (len(table.head) - table.labels)
    body = []
    for row in table.rows:
        body.append(_row([_cell(cell) for cell in row]))
        # Intervals go on a line of their own, which keeps the table within a page's width.
        if any(cell.detail for cell in row):
            body.append(_row([rf"{{\tiny {escape(c.detail)}}}" if c.detail else "" for c in row]))
    lines = [
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{escape(caption)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _row([escape(title) for title in table.head]),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table*}",
    ]
    return "\n".join(lines)


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    return rf"\textbf{{{escape(cell.text)}}}" if cell.best else escape(cell.text)
