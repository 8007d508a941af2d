"""`abert` with BERTScore, beside the bert-score package called for each plan pair, and once."""

import argparse
import json
import random
import tomllib
from collections.abc import Sequence
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
from bert_score import BERTScorer

import cppkit
from cppkit import Case
from cppkit.stages.score import score_cases
from cppkit_plugins._hf.hub import quiet
from cppkit_plugins._scoring import MINILM
from cppkit_plugins.metrics.abert import aligned_mean
from speed_jobs import arguments
from speed_jobs.harness import race, ratio, require

WORDINGS = Path(__file__).parents[1] / "judge/wordings.toml"
# In a batch, the package lets padding lift a token's negative best match to zero, so its scores
# depend a little on the batch. A few plan pairs are also scored without padding, and held closely.
PADDED_TOLERANCE, TOLERANCE, UNPADDED_PAIRS = 0.01, 1e-5, 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pairs", type=arguments.count, default=500, help="plan pairs to score")
    parser.add_argument(
        "--youcook2",
        type=arguments.file,
        help="its annotation file: score its plans against one another, not the built-in ones",
    )


def run(options: argparse.Namespace) -> dict[str, Any]:
    cases = _youcook2(options.youcook2, options.pairs) if options.youcook2 else _own(options.pairs)
    with quiet():
        scorer = BERTScorer(model_type=MINILM, num_layers=6, use_fast_tokenizer=True)

    def package(batch: Sequence[Case], batch_size: int = 64) -> list[float]:
        cells = [cell for case in batch for cell in product(case.plan, case.reference)]
        f1 = iter(
            scorer.score(*map(list, zip(*cells, strict=True)), batch_size=batch_size)[2].tolist()
        )
        grids = ([list(islice(f1, len(c.reference))) for _ in c.plan] for c in batch)
        return [aligned_mean(grid) for grid in grids]

    def ours() -> list[float]:
        # A new metric each turn remembers no step. Its model's loading is timed, the package's not.
        metric = cppkit.build(cppkit.Metric, {"use": "abert", "similarity": "bertscore"})
        rows = score_cases({"abert": metric}, {str(i): case for i, case in enumerate(cases)})
        return [row.scores["abert"] for row in rows]

    measured, scores = race(
        {
            "baseline": lambda: [package([case])[0] for case in cases],
            "batched": lambda: package(cases),
            "cppkit": ours,
        },
        len(cases),
        options.repeats,
    )
    gap = max(np.abs(np.subtract(each, scores["cppkit"])).max() for each in scores.values())
    require(gap < PADDED_TOLERANCE, f"scores are up to {gap:.1g} apart.")
    unpadded = package(cases[:UNPADDED_PAIRS], batch_size=1)
    exact_gap = np.abs(np.subtract(unpadded, scores["cppkit"][:UNPADDED_PAIRS])).max()
    require(exact_gap < TOLERANCE, f"without padding, scores are {exact_gap:.1g} apart.")
    steps = [step for case in cases for step in case.reference + case.plan]
    return {
        "model": MINILM,
        "plan_pairs": len(cases),
        "steps": len(steps),
        "distinct_steps": len(set(steps)),
        **measured,
        "largest_difference": float(gap),
        "largest_difference_unpadded": float(exact_gap),
        "ratio": ratio(measured),
        "ratio_to_batched": ratio(measured, "batched"),
    }


def _own(pairs: int) -> list[Case]:
    """Windows as in a run: the rest of a task's labels, beside a plan in free wording."""
    tasks = tomllib.loads(WORDINGS.read_text(encoding="utf-8")).values()
    draw = random.Random(0)
    cases = []
    for lines in draw.choices(list(tasks), k=pairs):
        steps = [line.split(" | ") for line in lines[draw.randrange(len(lines) // 2) :]]
        plan = [draw.choice(wordings[1:]) for wordings in steps]
        cases.append(Case(reference=[wordings[0] for wordings in steps], plan=plan))
    return cases


def _youcook2(path: Path, pairs: int) -> list[Case]:
    videos = list(json.loads(path.read_bytes())["database"].values())[:pairs]
    plans = [[step["sentence"] for step in video["annotations"]] for video in videos]
    return [Case(reference=plans[i - 1], plan=plan) for i, plan in enumerate(plans)]
