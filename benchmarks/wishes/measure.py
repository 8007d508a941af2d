"""Runs the wishes through the default planner, and compares its check with verdicts on its plans.

    python benchmarks/wishes/measure.py development|held-out|unlisted [--stored]

PART.jsonl has each plan with a model-labelled verdict, made by reading it. A plan that differs from
the stored one is written there with `kept: null`, to be read and judged. `--stored` plans nothing,
and gives the figures of the stored plans.
"""

import argparse
import tempfile
import tomllib
from pathlib import Path

from cppkit import Failure, Plan, Query, Record
from cppkit.files import read_rows, write_rows
from cppkit.wishes import checked
from cppkit_plugins.datasets.procedures import Procedures
from cppkit_plugins.planners.grounded import Grounded

HERE = Path(__file__).parent


class Task(Record):
    task: str
    kitchen: bool
    supplies: list[str] = []
    steps: list[str] = []
    cases: list[list[str]]


class Row(Record):
    task: str
    wish: str
    keywords: list[str]
    plan: Plan
    kept: bool | None = None  # and the essential step is still there
    sensible: bool = True  # the change is one that a person who knows the task would follow
    why: str = ""


def planned(tasks: list[Task]) -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for task in tasks:
            if task.steps:
                lines = [f"# {task.task}", *["## Ingredients"][: len(task.supplies)]]
                lines += [f"- {supply}" for supply in task.supplies]
                lines += ["## Steps", *(f"{n}. {step}" for n, step in enumerate(task.steps, 1))]
                Path(folder, f"{task.task}.md").write_text("\n\n".join(lines))
        queries = [Query(task=task.task, keywords=case) for task in tasks for case in task.cases]
        plans = Grounded(procedures=Procedures(path=Path(folder))).plan(queries)
    for query, plan in zip(queries, plans, strict=True):
        if isinstance(plan, Failure):
            plan = Plan(steps=[], warnings=[plan.message])
        rows += [
            Row(task=query.task, wish=wish, keywords=query.keywords, plan=plan)
            for wish in query.keywords
        ]
    return rows


def is_warned(row: Row) -> bool:
    signs = (f'"{row.wish}"', "A model chose")
    return any(sign in warning for sign in signs for warning in row.plan.warnings)


def show(name: str, rows: list[Row]) -> None:
    kept, broken = ([row for row in rows if row.kept is verdict] for verdict in (True, False))
    print(
        f"{name}: {len(kept)} of {len(kept) + len(broken)} kept; "
        f"{sum(not is_warned(row) for row in broken)} of {len(broken)} broken with no warning; "
        f"{sum(map(is_warned, kept))} of {len(kept)} kept with one; "
        f"{sum(row.sensible for row in kept)} kept in a sensible way"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["development", "held-out", "unlisted"])
    parser.add_argument("--stored", action="store_true")
    arguments = parser.parse_args()
    text = (HERE / f"{arguments.part}.toml").read_text()
    tasks = {each["task"]: Task(**each) for each in tomllib.loads(text)["tasks"]}
    path = HERE / f"{arguments.part}.jsonl"
    rows = read_rows(path, Row) if path.exists() else []
    if not arguments.stored:
        judged = {(row.task, row.wish, *row.plan.steps): row for row in rows}
        rows = planned(list(tasks.values()))
        for index, row in enumerate(rows):
            if old := judged.get((row.task, row.wish, *row.plan.steps)):
                rows[index] = old.model_copy(update={"plan": row.plan})
        write_rows(path, rows)
    show("all", rows)
    show("in the kitchen", [row for row in rows if tasks[row.task].kitchen])
    show("outside it", [row for row in rows if not tasks[row.task].kitchen])
    show("with no procedure", [row for row in rows if not tasks[row.task].steps])
    judged_rows = [row for row in rows if row.kept is not None]
    same = sum(
        row.kept != (row.wish in checked(row.plan, [row.wish]).missing_keywords)
        for row in judged_rows
    )
    print(f"The check as it is now agrees with {same} of {len(judged_rows)} verdicts.")
    if unread := sum(row.kept is None for row in rows):
        print(f"{unread} plans in {path} have no verdict yet, and are left out.")


if __name__ == "__main__":
    main()
