"""Works the things to use into a composed plan as the procedures use them, with no chat model."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from cppkit import Encoder, Plan, Query
from cppkit.text import mentions, words
from cppkit.wishes import is_used, read_wish
from cppkit_plugins.planners._composing import Pool
from cppkit_plugins.planners.grounded.usage import StepUsage

OTHER_TASK = 0.9  # the cosine with a step of this task at which another task's counts as much
LEEWAY = 0.25  # the share of a task by which a use may lie behind us, and still be to come
SHORT = 6  # the most words of a real step that is put in
NEW = 0.5  # the greatest cosine of a real step that is put in, with one that is there


@dataclass
class Draft:
    pool: Pool
    start: int  # the step under way, in the procedure that the plan follows
    steps: list[int]
    earlier: list[str]
    clauses: dict[int, dict[str, list[str]]] = field(default_factory=dict)  # by step and verb
    warnings: list[str] = field(default_factory=list)

    def text(self, step: int) -> str:
        """Such as "mix the flour and the egg, and season with salt and paprika"."""
        text = self.pool.texts[step]
        own = text.rstrip(".")
        added = (
            f", and {v} {' and '.join(t)}".rstrip() for v, t in self.clauses.get(step, {}).items()
        )
        return "".join([own, *added, text[len(own) :]])

    def plan(self, sources: list[str]) -> Plan:
        steps = list(map(self.text, self.steps))
        return Plan(steps=steps, earlier=self.earlier, sources=sources, warnings=self.warnings)


def serve(
    draft: Draft, query: Query, allowed: NDArray[np.bool_], usage: StepUsage, encoder: Encoder
) -> None:
    """A thing that no procedure uses, and a swap, are left for tailoring."""
    pool = draft.pool
    wishes = [wish for wish in map(read_wish, query.keywords) if not wish.unwanted]
    things = [thing for wish in wishes for thing in wish.wanted]
    for thing in things:
        if is_used(thing, [*draft.earlier, *map(draft.text, draft.steps)]):
            continue
        own = [s for s, text in enumerate(pool.texts) if allowed[s] and mentions(text, thing)]
        uses = list(dict.fromkeys([*(pool.texts[s] for s in own), *usage.steps_with(thing)]))
        if not uses:
            continue
        cosines = np.asarray(encoder.embed(uses)) @ pool.vectors.T
        weights = softmax(np.minimum(cosines.max(1) - OTHER_TASK, 0) / 0.08)
        # A use belongs where the steps that it is like come.
        places = softmax(cosines / 0.05, axis=1) @ pool.places
        is_ahead = places >= pool.places[draft.start] - LEEWAY
        # A user who lists what is done has not used it yet.
        is_past = draft.earlier and not query.done and weights @ is_ahead < 0.5
        weights *= np.where(is_ahead == bool(is_past), 0.01, 1)
        related = weights @ cosines / weights.sum()
        own.sort(key=lambda step: -related[step])
        clause = usage.clause(thing, uses, weights.tolist())
        if is_past and (own or clause):
            at = pool.slot(own[0] if own else int(related.argmax()), pool.before(draft.start))
            draft.earlier.insert(at, pool.texts[own[0]] if own else " ".join(clause or ()))
            draft.warnings.append(f'Took "{thing}" as used already, since it comes earlier.')
        elif not _take_real_step(draft, own, things) and clause:
            host = draft.steps[int(related[draft.steps].argmax())]
            draft.clauses.setdefault(host, {}).setdefault(clause.verb, []).append(clause.rest)


def _take_real_step(draft: Draft, carriers: list[int], things: list[str]) -> bool:
    """In the place of another wording of it, or where it belongs if the plan lacks its like."""
    pool, steps = draft.pool, draft.steps
    for carrier, (at, step) in product(carriers, enumerate(steps)):
        served = [thing for thing in things if mentions(draft.text(step), thing)]
        if carrier in pool.wordings(step) and all(mentions(pool.texts[carrier], t) for t in served):
            steps[at] = carrier
            return True
    # A long step brings in things of its own procedure that this one has not made.
    for carrier in (each for each in carriers if len(words(pool.texts[each])) <= SHORT):
        is_new = pool.cosines[carrier, [*pool.before(draft.start), *steps]].max() < NEW
        if is_new and (slot := pool.slot(carrier, steps)) > 0:
            steps.insert(slot, carrier)
            return True
    return False
