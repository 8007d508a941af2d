"""All that is known of a pair of steps, as one row of numbers for the network."""

from collections.abc import Iterator, Sequence

import numpy as np

from cppkit import Case, Encoder
from cppkit_plugins._scoring.grids import Grid
from cppkit_plugins.judges.local.parsing import Parsed, parse
from cppkit_plugins.judges.local.signals import pair_signals, step_signals


def evidence(encoder: Encoder, cases: Sequence[Case]) -> Iterator[Grid]:
    """For each case, an array of reference steps by plan steps by signals.

    The last signals are the reference step's embedding. Neither list of steps may be empty.
    """
    steps = {step: parse(step) for case in cases for step in case.reference + case.plan}
    words = {word.text for step in steps.values() for word in step.verbs + step.things}
    texts = sorted({*steps, *words})
    vectors = dict(zip(texts, np.asarray(encoder.embed(texts), dtype=np.float32), strict=True))
    views = {text: _views(text, step, vectors) for text, step in steps.items()}
    own = {text: np.array(step_signals(step), dtype=np.float32) for text, step in steps.items()}
    cosines: dict[tuple[str, str], float] = {}

    def cosine(a: str, b: str) -> float:
        if (found := cosines.get((a, b))) is None:
            found = cosines[a, b] = float(vectors[a].dot(vectors[b]))
        return found

    def signals(a: str, b: str) -> Grid:
        by_word = np.array(pair_signals(steps[a], steps[b], cosine), dtype=np.float32)
        return np.concatenate(
            [(views[a] @ views[b].T).ravel(), by_word, own[a], own[b], vectors[a]]
        )

    for case in cases:
        cosines.clear()
        yield np.array([[signals(a, b) for b in case.plan] for a in case.reference])


def _views(text: str, step: Parsed, vectors: dict[str, Grid]) -> Grid:
    """Unit vectors of the whole step, its verbs, its objects and all its things."""
    views = np.zeros((4, len(vectors[text])), dtype=np.float32)
    views[0] = vectors[text]
    for view, words in zip(views[1:], (step.verbs, step.objects, step.things), strict=True):
        for word in words:
            view += word.weight * vectors[word.text]
    return np.asarray(views / np.linalg.norm(views, axis=1, keepdims=True).clip(1e-9))
