"""Near misses that no closeness of wording can outweigh."""

from itertools import product

from cppkit_plugins.judges.local import lexicon
from cppkit_plugins.judges.local.parsing import Parsed, Word
from cppkit_plugins.judges.local.signals import opposed

# Too common to tell steps apart, unless they are the only difference.
OPPOSITE_PARTICLES = [{"on", "off"}, {"up", "down"}, {"in", "out"}]


def conflict(reference: Parsed, step: Parsed) -> bool:
    rules = (_negated, _opposite, _contrasted, _other_object, _only_mentions)
    return any(rule(reference, step) for rule in rules)


def _negated(a: Parsed, b: Parsed) -> bool:
    """Add salt, do not add salt."""
    return a.forbids != b.forbids


def _opposite(a: Parsed, b: Parsed) -> bool:
    """Remove the tire, put on the tire. Not: turn the light on or off, turn it off."""
    if "or" in a.stems | b.stems or not opposed(a.actions, b.actions):
        return False
    pairs = product((verb.actions for verb in a.verbs), (verb.actions for verb in b.verbs))
    return not any(x == y or (x & y and not opposed(x - y, y - x)) for x, y in pairs)


def _contrasted(a: Parsed, b: Parsed) -> bool:
    """Remove the front wheel, remove the rear wheel. Brake on, brake off."""
    return a.stems ^ b.stems in OPPOSITE_PARTICLES or any(
        x in a.stems and y in b.stems and x not in b.stems and y not in a.stems
        for x, y in lexicon.CONTRASTS
    )


def _other_object(a: Parsed, b: Parsed) -> bool:
    """Add sugar, add salt: each acts on a listed thing, and on nothing that the other names."""
    return all(
        any(thing.weight == 1 and thing.stem in lexicon.MEMBERS for thing in step.objects)
        and not any(_named(thing, other) for thing in step.objects if thing.weight == 1)
        for step, other in ((a, b), (b, a))
    )


def _only_mentions(reference: Parsed, step: Parsed) -> bool:
    """Toast the ciabatta, use ciabatta: to name the thing is not to do the step."""
    if len(step.verbs) != 1 or not reference.actions or "use" in reference.actions:
        return False
    first = step.verbs[0]  # in a step without a verb, its first word
    is_noun = first.stem in lexicon.MEMBERS and not (first.actions or step.implied)
    return is_noun or first.text in {"use", "include"}


def _named(thing: Word, step: Parsed) -> bool:
    alike = lexicon.LIKENESS.get(thing.stem, {})
    return thing.stem in step.stems or any(alike.get(other.stem) for other in step.things)
