"""Fits the local judge's network: the mean of a logistic regression and a few small networks."""

import warnings
from collections.abc import Iterable, Mapping

import numpy as np
from labelled import Labelled
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from cppkit import Case, Encoder
from cppkit_plugins._scoring.grids import as_grid
from cppkit_plugins.judges.local.evidence import evidence

# The weights of a non-match and of a match. Within a whole plan, few pairs match.
COSTS = {
    "goal-step": (2, 2),
    "terse": (0.7, 1.5),
    "coin": (1.5, 4),
    "detailed": (0.7, 1.5),
    "youcook2": (0.7, 1.5),
    "near misses": (3, 3),
    "distinct labels": (0.7, 0),
}
SWAPPED = {"terse": 0.3, "detailed": 1, "youcook2": 1}  # also learnt the other way round
EMBEDDING, TOPICS = 384, 24
NETWORKS, UNITS, EPOCHS = 4, 24, 25
LINEAR_SHARE = 1 / 3
LENIENCE = 0.2  # added to the log-odds


def examples(encoder: Encoder, sets: Mapping[str, list[Labelled]]) -> dict[str, np.ndarray]:
    """Each pair's signals, label, weight and group."""
    weighted = [(name, each, 1.0) for name, labelled in sets.items() for each in labelled]
    weighted += [(name, _swapped(each), w) for name, w in SWAPPED.items() for each in sets[name]]
    found = evidence(encoder, [each.case for _, each, _ in weighted])
    rows = [
        (signals, match, weight * COSTS[name][match], each.group)
        for (name, each, weight), grid in zip(weighted, found, strict=True)
        for signals, match in zip(grid.reshape(-1, grid.shape[-1]), truth([each]), strict=True)
    ]
    columns = map(np.array, zip(*rows, strict=True))
    return dict(zip(["signals", "labels", "weights", "groups"], columns, strict=True))


def truth(labelled: Iterable[Labelled]) -> list[bool]:
    return [match for each in labelled for match in as_grid(each.case, each).ravel().tolist()]


def fit(signals: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    embeddings = np.unique(signals[:, -EMBEDDING:], axis=0)
    topics = np.linalg.svd(embeddings - embeddings.mean(0), full_matrices=False)[2][:TOPICS].T
    inputs = np.c_[signals[:, :-EMBEDDING], signals[:, -EMBEDDING:] @ topics]
    # A rare flag, scaled like the rest, would outweigh them.
    flags = np.isin(inputs, [0, 1]).all(axis=0)
    centre, scale = inputs.mean(0), np.where(flags, 0.5, inputs.std(0))
    scale[-TOPICS:] = 1 / 6
    inputs = ((inputs - centre) / scale).astype(np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopped early
        linear = LogisticRegression(C=0.1).fit(inputs, labels, weights)
        networks = [
            MLPClassifier(
                [UNITS],
                alpha=1,
                batch_size=256,
                learning_rate_init=0.003,
                max_iter=EPOCHS,
                random_state=seed,
            ).fit(inputs, labels, weights)
            for seed in range(NETWORKS)
        ]
    # Side by side, the networks are one wider network. The scaling is folded into its weights.
    share = (1 - LINEAR_SHARE) / NETWORKS
    hidden = np.hstack([each.coefs_[0] for each in networks]) / scale[:, None]
    direct = LINEAR_SHARE * linear.coef_[0] / scale
    bias = LINEAR_SHARE * linear.intercept_ + share * sum(each.intercepts_[1] for each in networks)
    fitted = {
        "topics": topics,
        "hidden": hidden,
        "hidden_bias": np.hstack([each.intercepts_[0] for each in networks]) - centre @ hidden,
        "output": share * np.hstack([each.coefs_[1][:, 0] for each in networks]),
        "linear": direct,
        "bias": bias - centre @ direct + LENIENCE,
    }
    # Weight decay leaves numbers so small that a CPU multiplies them slowly.
    return {name: np.ascontiguousarray(v.round(6), np.float32) for name, v in fitted.items()}


def _swapped(each: Labelled) -> Labelled:
    case = Case(reference=each.case.plan, plan=each.case.reference)
    return Labelled(each.group, case, [(j, i) for i, j in each.pairs])
