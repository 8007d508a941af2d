"""The evidence, word by word, that a reference step and a plan step are one action."""

from collections.abc import Callable, Sequence
from itertools import product
from math import log1p

from cppkit_plugins.judges.local import lexicon
from cppkit_plugins.judges.local.parsing import Parsed, Word

Cosine = Callable[[str, str], float]  # of two words' embeddings
UNRELATED, SYNONYMOUS = 0.4, 0.8  # typical cosines
PUTTING = {"add", "attach"}  # so common that sharing them says little


def step_signals(step: Parsed) -> list[float]:
    """How much a step says, and how broadly. A broad reference has many ways to be met."""
    first = step.verbs[0].actions if step.verbs else frozenset()
    return [
        log1p(len(step.verbs)),
        log1p(sum(thing.weight for thing in step.things)),
        log1p(sum(thing.weight for thing in step.objects)),
        _definite(step),
        bool(step.stems & lexicon.VAGUE),
        any(thing.stem in lexicon.KINDS for thing in step.things),
        "or" in step.stems,
        not first,
        *(action in first for action in lexicon.ACTION_NAMES),
    ]


def pair_signals(a: Parsed, b: Parsed, cosine: Cosine) -> list[float]:
    verbs = [_same_verb(x, y, cosine) for x, y in product(a.verbs, b.verbs)] or [0.0]
    verb, shared = max(verbs), a.actions & b.actions
    # "Peel the onion" and "remove the onion's skin": one step's verb is the other's object.
    crossed = [*product(a.verbs[:1], b.objects), *product(b.verbs[:1], a.objects)]
    alike = [[likeness(x, y, cosine) for y in b.things] for x in a.things]
    transposed = [[row[j] for row in alike] for j in range(len(b.things))]
    sides = _found(a, b, alike), _found(b, a, transposed)
    same_object = max(side[0] for side in sides)
    definite = min(_definite(a), _definite(b))
    return [
        verbs[0],
        verb,
        max((cosine(x.text, y.text) for x, y in product(a.verbs, b.verbs)), default=UNRELATED),
        max((likeness(x, y, cosine) for x, y in crossed), default=0) * (1 - verb),
        bool(shared) and shared <= PUTTING,
        not shared and bool(a.actions & b.implied),
        not shared and bool(b.actions & a.implied),
        not shared and opposed(a.actions, b.actions),
        same_object * verb,
        (1 - definite) * verb,
        definite * (1 - same_object),
        definite * (1 - same_object) * verb,
        *sides[0],
        *sides[1],
        *map(min, *sides),
    ]


def likeness(a: Word, b: Word, cosine: Cosine) -> float:
    """From 0 to 1. The lexicon comes first, as embeddings hold sugar and salt to be close."""
    if a.stem == b.stem:
        return 1.0
    known = lexicon.LIKENESS.get(a.stem, {}).get(b.stem)
    return _scaled(cosine(a.text, b.text)) if known is None else known


def opposed(a: frozenset[str], b: frozenset[str]) -> bool:
    return any(pair in lexicon.OPPOSITES for pair in product(a, b))


def _same_verb(a: Word, b: Word, cosine: Cosine) -> float:
    if a.stem == b.stem and a.actions == b.actions:
        return 1.0
    if a.actions and b.actions:
        return bool(a.actions & b.actions) * (0.5 if opposed(a.actions, b.actions) else 0.9)
    return 0.9 * _scaled(cosine(a.text, b.text))


def _found(step: Parsed, other: Parsed, alike: Sequence[Sequence[float]]) -> list[float]:
    """How far a step's things are found in the other. The first is its best shared object."""
    things, objects, as_objects = [], [], []
    for thing, row in zip(step.things, alike, strict=True):
        found = 1.0 if thing.stem in other.stems else max(row, default=0.0)
        things.append((thing.weight, found))
        if thing.direct:
            direct = (value for value, each in zip(row, other.things, strict=True) if each.direct)
            objects.append((thing.weight, found))
            as_objects.append((thing.weight, max(direct, default=0.0)))
    return [each for group in (as_objects, objects, things) for each in _summary(group)]


def _summary(found: list[tuple[float, float]]) -> tuple[float, float, float]:
    """From (weight, how far found): the best hit, the share found and the worst miss."""
    best = worst = 0.0
    hits, total = 0.05, 0.1  # with nothing to find, the share is a half
    for weight, value in found:
        best, worst = max(best, weight * value), max(worst, weight * (1 - value))
        hits, total = hits + weight * value, total + weight
    return best, hits / total, worst


def _definite(step: Parsed) -> float:
    return max((thing.weight for thing in step.objects), default=0.0)


def _scaled(cosine: float) -> float:
    return min(max((cosine - UNRELATED) / (SYNONYMOUS - UNRELATED), 0.0), 1.0)
