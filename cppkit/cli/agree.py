"""`cppkit agree`: measure a judge against labels."""

from pathlib import Path
from typing import Annotated

import typer

from cppkit.cli.arguments import AsJson, Spec
from cppkit.cli.console import print_json
from cppkit.errors import CppkitError


def command(
    file: Annotated[Path, typer.Argument(help="JSON Lines of labels, all of one kind.")],
    judge: Spec = "local",
    as_json: AsJson = False,
) -> None:
    """Measure how well a judge agrees with people's labels.

    Rows label steps (reference, step, match), ratings (task, keywords, plan, rating) or
    preferences (task, keywords, a, b, preferred).
    """
    import cppkit
    from cppkit.cli.table import say, show_table
    from cppkit.evaluate.agreement import agree_file
    from cppkit.report import numbers
    from cppkit.report.tables import Cell, Table

    found = agree_file(file, cppkit.build(cppkit.Judge, judge))
    if as_json:
        print_json(found)
    else:
        figures = found.model_dump()
        span = numbers.interval(figures.pop("low", None), figures.pop("high", None), "similarity")
        rows = [
            [
                Cell({"n": "rows judged"}.get(name, name.replace("_", " "))),
                Cell(
                    f"{value:,}" if isinstance(value, int) else numbers.score(value, "similarity")
                ),
            ]
            for name, value in figures.items()
        ]
        show_table(Table(["Measure", "Value"], rows))
        if span:
            say(f"The 95% interval of kappa is {span}.", "dim")
    if found.unscored > found.n:
        raise CppkitError(
            f"The judge failed on {found.unscored:,} of {found.n + found.unscored:,} rows.",
            "Running the same command again retries them.",
        )
