"""Measures the `local` judge beside plain cosine, on the held-out part of each labelled set.

    python benchmarks/judge/measure.py DATA [--fit] [--disagreements]

DATA holds step-matching/goalstep.jsonl, conditions/coplan.jsonl and the annotations of crosstask,
coin and youcook2.
"""

import argparse
import json
import random
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import fitting
import labelled
import numpy as np
from labelled import Labelled
from safetensors.numpy import save
from sklearn.metrics import cohen_kappa_score

import cppkit
from cppkit import Case, Comparison, Judge
from cppkit.evaluate.agreement import on_steps
from cppkit.evaluate.rows import StepRow
from cppkit_plugins._scoring.grids import as_grid
from cppkit_plugins.judges.cosine import CosineJudge
from cppkit_plugins.judges.local import WEIGHTS, LocalJudge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true", help="first refit the judge's weights")
    parser.add_argument("--disagreements", action="store_true", help="list those on Goal-Step")
    options = parser.parse_args()
    encoder = cppkit.build(cppkit.Encoder, "sentence-transformers")
    sets = labelled.load(options.data)
    if options.fit:
        training = {name: [each for each in sets[name] if not each.held_out] for name in sets}
        found = fitting.examples(encoder, training)
        WEIGHTS.write_bytes(save(fitting.fit(found["signals"], found["labels"], found["weights"])))
    held_out = {name: [each for each in sets[name] if each.held_out] for name in sets}
    local = LocalJudge(encoder=encoder)
    steps_table(held_out, local, [CosineJudge(encoder=encoder, threshold=t) for t in (0.38, 0.6)])
    if options.disagreements:
        for row, verdict in zip(
            step_rows(held_out["goal-step"]), said(local, held_out["goal-step"]), strict=True
        ):
            if verdict != row.match:
                print(f"labelled {row.match}: {row.reference} | {row.step}")
    conditions_table(options.data / "conditions/coplan.jsonl", local)


def steps_table(sets: dict[str, list[Labelled]], local: Judge, cosines: Sequence[Judge]) -> None:
    print("| Set | Pairs | Matches | local, pair by pair | in whole plans | cosine 0.38 | 0.6 |")
    print("|---" * 7 + "|")
    for name, each in sets.items():
        rows, labels = step_rows(each), fitting.truth(each)
        if any(labels):
            alone = on_steps(rows, local)
            kappas = (cohen_kappa_score(labels, said(judge, each)) for judge in [local, *cosines])
            cells = [f"{alone.kappa:.3f} [{alone.low:.2f}, {alone.high:.2f}]"]
            cells += [f"{kappa:.3f}" for kappa in kappas]
        else:
            shares = (np.mean(said(judge, each)) for judge in [local, local, *cosines])
            cells = [f"{share:.1%} matched" for share in shares]
        if len(rows) == len(each):
            cells[1] = "n/a"
        print(f"| {name} | {len(rows):,} | {sum(labels):,} | {' | '.join(cells)} |")


def step_rows(sets: Sequence[Labelled]) -> list[StepRow]:
    return [
        StepRow(reference=a, step=b, match=(i, j) in each.pairs, group=each.group)
        for each in sets
        for (i, a), (j, b) in product(enumerate(each.case.reference), enumerate(each.case.plan))
    ]


def said(judge: Judge, sets: Sequence[Labelled]) -> list[bool]:
    cases = [each.case for each in sets]
    grids = map(as_grid, cases, judge.match(cases))
    return [verdict for grid in grids for verdict in grid.ravel().tolist()]


def conditions_table(path: Path, judge: Judge) -> None:
    """Each tailored plan under its own condition and another row's, and beside its generic plan."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    random.Random(0).shuffle(rows)
    own = [row["condition"] for row in rows]
    other = own[1:] + own[:1]

    def ratings(conditions: list[str]) -> np.ndarray:
        cases = [
            Case(reference=[], plan=row["customized_plan"], task=row["task"], keywords=[condition])
            for row, condition in zip(rows, conditions, strict=True)
        ]
        return np.array(judge.rate(cases))

    def preferences(conditions: list[str]) -> list[float]:
        picks = judge.prefer(
            [
                Comparison(
                    task=r["task"], keywords=[c], a=r["customized_plan"], b=r["generic_plan"]
                )
                for r, c in zip(rows, conditions, strict=True)
            ]
        )
        return [picks.count(pick) / len(picks) for pick in ("a", "tie", "b")]

    lead = ratings(own) - ratings(other)
    print(f"\n| Question, on {len(rows)} rows | Yes | Tie | The reverse |\n" + "|---" * 4 + "|")
    for question, shares in {
        "Rated higher under its own condition than another's?": [
            np.mean(np.sign(lead) == sign) for sign in (1, 0, -1)
        ],
        "Preferred to the generic plan, under its own condition?": preferences(own),
        "The same, under another row's condition?": preferences(other),
    }.items():
        print(f"| {question} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
