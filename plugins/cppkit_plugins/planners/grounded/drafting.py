"""From a task's procedures, and the place in each, to one plan that is not yet tailored."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from cppkit import Encoder, Location, Plan, Query, Video
from cppkit.text import mentions, stems
from cppkit.wishes import breaches, read_wish
from cppkit_plugins.planners._composing import Pool, affordable, compose
from cppkit_plugins.planners._overlap import Vectors
from cppkit_plugins.planners.grounded.history import fit_of_starts
from cppkit_plugins.planners.grounded.serving import Draft, serve
from cppkit_plugins.planners.grounded.usage import StepUsage

# In logs:
FIT = 0.5  # how much it counts that the frame fits one procedure better than another
TOGETHER = 0.5  # and that the other procedures put us as far along
BESIDE_HISTORY = 0.5  # how much the frame and the wishes count, where all that was done is known
WANTED = 0.5  # for a procedure that has a thing to use
UNWANTED = -20.0  # for one that breaks a wish
OVER = 0.9  # the share of procedures that must be at their end for nothing to be left
_FILLERS = set(stems("a an the some my how to make cook do"))
FINISHED = "The last step is done, so nothing is left to do."


def shortlist(query: Query, procedures: Sequence[Video]) -> list[Video]:
    """Those that suit the wishes best, where a task has very many."""
    named = [_named_section(query.task, each) for each in procedures]
    return affordable(sorted(named, key=lambda each: -_suitability(query, each)))


def _named_section(task: str, procedure: Video) -> Video:
    """The task "scrambled eggs" is one section of "Eggs". "Cake with icing" is all of a cake."""
    beyond = set(stems(task)) - set(stems(procedure.task)) - _FILLERS
    title = set(stems(procedure.task))
    steps = [step for step in procedure.steps if set(stems(step.section)) - title == beyond]
    return procedure.model_copy(update={"steps": steps}) if beyond and steps else procedure


def are_composed(procedures: Sequence[Video]) -> bool:
    """A document's amounts hold for its own steps alone, so it is never mixed with another."""
    return len(procedures) > 1 and not any(each.supplies for each in procedures)


def draft(
    query: Query,
    procedures: Sequence[Video],
    locations: Sequence[Location],
    encoder: Encoder,
    usage: StepUsage,
    by_history: bool = False,
) -> tuple[Plan, list[str]]:
    """The plan, and the supplies of the procedure that it follows.

    With `by_history`, `query.done` is all that was done, and `locations` rest on the frame alone.
    """
    pairs = zip(procedures, locations, strict=True)
    shares = softmax([FIT * found.evidence + _suitability(query, each) for each, found in pairs])
    is_over = np.array([not any(found.probabilities) for found in locations])
    is_finished = shares @ is_over > OVER
    if is_finished or not are_composed(procedures):
        chosen = int(np.argmax(np.where(is_over == is_finished, shares, -1)))
        plan = _as_written(query, procedures[chosen], locations[chosen])
    else:
        pool = Pool([each.plan for each in procedures], encoder)
        if by_history:
            odds, done = fit_of_starts(pool, query.done, encoder)
            weights = softmax(odds + _leanings(query, pool, procedures, locations))
        else:
            done, weights = _done(pool, locations), _weights(pool, shares, locations)
        allowed = _harmless(query, pool) & ~done
        # A history has many steps, and one that is like a step to come is no reason to drop that.
        start, steps = compose(pool, weights, allowed, None if by_history else done, query.horizon)
        chosen = int(pool.owners[start])
        earlier = _earlier(query, procedures[chosen], locations[chosen], len(pool.before(start)))
        made = Draft(pool, start, steps, list(query.done) if by_history else earlier)
        serve(made, query, allowed, usage, encoder)
        owners = dict.fromkeys([chosen, *pool.owners[made.steps]])
        plan = made.plan([procedures[owner].id for owner in owners])
    unknown = [
        f'"{said}" matches no step of the procedure, so it did not move the plan on.'
        for index, said in enumerate(query.done)
        if all(found.done[index : index + 1] == [None] for found in locations)
    ]
    cautions = [w for p in procedures if p.id in plan.sources for w in p.warnings]
    update = {
        "steps": plan.steps[: query.horizon],
        "seen": plan.steps[0] if query.image and plan.steps else "",
        "warnings": [*unknown, *plan.warnings, *dict.fromkeys(cautions)],
    }
    return plan.model_copy(update=update), procedures[chosen].supplies


def _suitability(query: Query, procedure: Video) -> float:
    wishes = list(map(read_wish, query.keywords))
    text = "\n".join(procedure.plan)
    used = sum(mentions(text, thing) for wish in wishes for thing in wish.wanted)
    broken = sum(bool(breaches(wish, procedure.plan)) for wish in wishes)
    return WANTED * used + UNWANTED * broken


def _as_written(query: Query, procedure: Video, location: Location) -> Plan:
    steps, chances = procedure.plan, location.probabilities
    start = int(np.argmax(chances)) if any(chances) else len(steps)
    if any(chances) and not procedure.id:  # a model's steps fit a frame loosely: take the median
        start = int(np.searchsorted(np.cumsum(chances), 0.5))
        # Nor is that ground enough to take a thing to avoid as in already.
        faulty = [at for k in query.keywords for at, _ in breaches(read_wish(k), steps)]
        start = start if query.done else min([start, *faulty])
    is_left = [index >= start and index not in location.done for index in range(len(steps))]
    return Plan(
        steps=[step for step, left in zip(steps, is_left, strict=True) if left],
        earlier=[step for step, left in zip(steps, is_left, strict=True) if not left],
        sources=[procedure.id] if procedure.id else [],
        warnings=[] if any(is_left) else [FINISHED],
    )


def _weights(pool: Pool, shares: Vectors, locations: Sequence[Location]) -> Vectors:
    """Each step's chance of being the one under way, among those of all the procedures."""
    chances = [np.array(found.probabilities) for found in locations]
    together = np.exp(TOGETHER * _votes(pool, chances))
    return np.asarray(shares[pool.owners] * np.concatenate(chances) * together)


def _leanings(
    query: Query, pool: Pool, procedures: Sequence[Video], locations: Sequence[Location]
) -> Vectors:
    """The same in logs, beside a history. Without a frame, a locator can only say "the start"."""
    own = np.array([_suitability(query, each) for each in procedures])[pool.owners]
    if not query.image:
        return np.asarray(BESIDE_HISTORY * own)
    chances = [np.array(found.probabilities) for found in locations]
    evidence = np.array([found.evidence for found in locations])[pool.owners]
    seen = np.log(np.concatenate(chances) + 1e-9) + evidence + _votes(pool, chances)
    return np.asarray(BESIDE_HISTORY * (own + seen))


def _votes(pool: Pool, chances: Sequence[Vectors]) -> Vectors:
    """For each step, the mean log chance that the procedures give to being as far along."""
    votes = [
        np.interp(pool.places, pool.places[span], np.log(len(own) * own + 0.05))
        for span, own in zip(pool.spans, chances, strict=True)
    ]
    return np.asarray(np.mean(votes, 0))


def _harmless(query: Query, pool: Pool) -> NDArray[np.bool_]:
    wishes = [wish for wish in map(read_wish, query.keywords) if wish.unwanted]
    return np.array([not any(breaches(wish, [step]) for wish in wishes) for step in pool.texts])


def _done(pool: Pool, locations: Sequence[Location]) -> NDArray[np.bool_]:
    pairs = zip(pool.spans, locations, strict=True)
    return np.array([step - span.start in found.done for span, found in pairs for step in span])


def _earlier(query: Query, procedure: Video, location: Location, count: int) -> list[str]:
    """The user's own words for what they did, among the steps that are taken to be done too."""
    places = dict(zip(query.done, location.done, strict=False))
    steps = [
        (at, step) for at, step in enumerate(procedure.plan[:count]) if at not in location.done
    ]
    steps += [(count if (at := places.get(said)) is None else at, said) for said in query.done]
    return [step for _, step in sorted(steps, key=lambda pair: pair[0])]
