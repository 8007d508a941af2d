"""Runs to rate."""

from tests.report.runs import HOSTILE, example, planner, results

GOOD, POOR = ["stir in the honey"], [HOSTILE]


def run_of(size=8, keywords=("honey",), **plans):
    plans = plans or {"zebra": GOOD, "yak": POOR}
    planners = {name: planner([1] * size, steps=steps) for name, steps in plans.items()}
    return results(planners, [example(i, keywords=keywords) for i in range(size)])
