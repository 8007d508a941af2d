"""Weighs the evidence for each pair of steps, then lets the pairs of one case compete."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from cppkit import Case, Encoder, InputError
from cppkit.text import same_text
from cppkit_plugins._scoring.grids import Grid
from cppkit_plugins.judges.local.evidence import evidence
from cppkit_plugins.judges.local.parsing import parse
from cppkit_plugins.judges.local.rules import conflict

Weights = Mapping[str, Grid]
CERTAIN = 10.0  # the log-odds of equal steps; a conflict has its negative
RIVAL_LEAD = 0.5  # in log-odds


def log_odds(weights: Weights, encoder: Encoder, cases: Sequence[Case]) -> list[Grid]:
    """For each case, how likely each pair is to match, taken alone."""
    found = evidence(encoder, [case for case in cases if case.reference and case.plan])
    return [
        overrule(case, network(weights, next(found)))
        if case.reference and case.plan
        else np.empty((0, 0))
        for case in cases
    ]


def network(weights: Weights, signals: Grid) -> Grid:
    """One hidden layer beside a linear term. `topics` shortens the embedding among the signals."""
    topics = weights["topics"]
    split = len(weights["linear"]) - topics.shape[1]
    if signals.shape[-1] != split + len(topics):
        raise InputError(
            "The local judge's weights do not fit this encoder.",
            "Leave its encoder out, or give a copy of all-MiniLM-L6-v2.",
        )
    inputs = np.concatenate([signals[..., :split], signals[..., split:] @ topics], axis=-1)
    hidden = np.maximum(inputs @ weights["hidden"] + weights["hidden_bias"], 0)
    return np.asarray(hidden @ weights["output"] + inputs @ weights["linear"] + weights["bias"])


def overrule(case: Case, odds: Grid) -> Grid:
    for (i, a), (j, b) in product(enumerate(case.reference), enumerate(case.plan)):
        if same_text(a) == same_text(b):
            odds[i, j] = CERTAIN
        elif odds[i, j] > 0 and conflict(parse(a), parse(b)):
            odds[i, j] = -CERTAIN
    return odds


def winners(odds: Grid) -> Grid:
    """The likely pairs, but for those whose two steps each have a clearly likelier partner.

    A step that merges two reference steps keeps both, and so does a repeated one.
    """
    odds = odds.clip(max=CERTAIN)
    rival = np.minimum(odds.max(1, keepdims=True, initial=0), odds.max(0, keepdims=True, initial=0))
    return np.asarray((odds > 0) & (odds > rival - RIVAL_LEAD))
