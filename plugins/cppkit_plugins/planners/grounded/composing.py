"""Compose: one procedure to follow. It is a document as written, or is made from several videos."""

from collections.abc import Sequence

import numpy as np

from cppkit import Encoder, Location, Procedure, ProcedureStep
from cppkit.wishes import breaches
from cppkit_plugins._vector_cache import Vectors
from cppkit_plugins.planners._composing import Mask, Pool, compose
from cppkit_plugins.planners._overlap import softmax
from cppkit_plugins.planners.grounded.draft import Draft, Found
from cppkit_plugins.planners.grounded.finding import suitability, use_of_wanted
from cppkit_plugins.planners.grounded.history import starts_after_history
from cppkit_plugins.planners.grounded.locating import are_composed
from cppkit_plugins.planners.grounded.progress import unmatched_warning
from cppkit_plugins.planners.grounded.usage import StepUsage
from cppkit_plugins.planners.grounded.wanted_things import ComposedSteps, add_wanted_things

# What each of these is multiplied by, in a step's log-weight. They were chosen on training frames.
FIT_WEIGHT = 0.5  # how well the frame fits its procedure, against the others
PROGRESS_WEIGHT = 0.5  # how likely the other procedures find it that we are that far along
WEIGHT_BESIDE_HISTORY = 0.5  # the frame and the wishes, where all that was done is known
PROGRESS_FLOOR = 0.05  # so that no one procedure can rule a place out
FINISHED_SHARE = 0.9  # of the procedures, which must be at their end for nothing to be left
SURE_PLACE = 0.57  # the probability of a step from which we need not ask where the user is
MOST_LIKELY = 3  # steps that are offered when we do


def draft_of(found: Found, encoder: Encoder, usage: StepUsage) -> Draft:
    evidence = np.array([location.evidence for location in found.locations])
    by_wishes = _by_wishes(found)
    shares = softmax(FIT_WEIGHT * evidence + by_wishes)
    is_at_end = np.array([not any(location.probabilities) for location in found.locations])
    is_finished = shares @ is_at_end > FINISHED_SHARE
    if are_composed(found.procedures) and not is_finished:
        return _from_videos(found, shares, by_wishes, encoder, usage)
    chosen = int(np.argmax(np.where(is_at_end == is_finished, shares, -1)))
    return _as_written(found, found.procedures[chosen], found.locations[chosen])


def _by_wishes(found: Found) -> Vectors:
    """Each procedure's log-weight, given the wishes.

    A task under way is placed by all its videos, also those that break a wish: the one or two
    that are left place it badly, and the customizer mends or flags a step that breaks one.
    """
    is_under_way = bool(found.query.image or found.query.done)
    weigh = use_of_wanted if is_under_way and are_composed(found.procedures) else suitability
    return np.array([weigh(found.wishes, procedure) for procedure in found.procedures])


def _as_written(found: Found, procedure: Procedure, location: Location) -> Draft:
    chances = np.array(location.probabilities)
    start = int(chances.argmax()) if chances.any() else len(chances)
    if chances.any() and procedure.origin == "model":
        # A model's steps fit a frame only loosely, so take the median and not the likeliest.
        start = int(np.searchsorted(chances.cumsum(), 0.5))
        # Start no later than the first step that breaks a wish: the frame may be misplaced.
        faulty = [at for wish in found.wishes for at, _ in breaches(wish, procedure.texts)]
        start = start if found.query.done else min([start, *faulty])
    sources = [] if procedure.origin == "model" else [procedure.id]
    likeliest = [int(at) for at in np.argsort(-chances)[:MOST_LIKELY] if chances[at] > 0]
    likely = likeliest if _is_unsure(found, location) else []
    return Draft(found, procedure, sources, start, list(location.done), likely)


def _from_videos(
    found: Found, shares: Vectors, by_wishes: Vectors, encoder: Encoder, usage: StepUsage
) -> Draft:
    """`shares` weigh the procedures by frame and wishes. Beside a history, each is weighed anew."""
    query, procedures, locations = found.query, found.procedures, found.locations
    pool = Pool([procedure.texts for procedure in procedures], encoder)
    if query.history:
        log_odds, done = starts_after_history(pool, query.done, encoder)
        beside = by_wishes[pool.owners] + _by_frame(found, pool)
        weights = softmax(log_odds + WEIGHT_BESIDE_HISTORY * beside)
    else:
        done, weights = _said_to_be_done(pool, locations), _weights(pool, shares, locations)
    allowed = _keeping_wishes(found, pool) & ~done
    # A history has many steps, and one that is like a step to come is no reason to drop that.
    start, steps = compose(pool, weights, allowed, None if query.history else done, query.horizon)
    chosen = int(pool.owners[start])
    earlier = _earlier(query.done, procedures[chosen], locations[chosen], len(pool.before(start)))
    composed = ComposedSteps(pool, start, steps, list(query.done) if query.history else earlier)
    notes = add_wanted_things(composed, found, allowed, usage, encoder)
    found.warnings += _unmatched(found)
    texts = [*composed.earlier, *map(composed.text, composed.steps)]
    procedure = procedures[chosen].model_copy(
        update={"steps": [ProcedureStep(text=text) for text in texts], "notes": notes}
    )
    sources = [procedures[at].id for at in dict.fromkeys([chosen, *pool.owners[composed.steps]])]
    first = len(composed.earlier)
    # The steps were reworded, so the frame's own runners-up are not among them.
    around = [at for at in (first, first + 1, first - 1) if 0 <= at < len(texts)]
    likely = around if _is_unsure(found, locations[chosen]) else []
    return Draft(found, procedure, sources, first, [], likely)


def _is_unsure(found: Found, location: Location) -> bool:
    is_guess = found.query.image is not None and not found.query.history
    return is_guess and 0 < max(location.probabilities, default=0) < SURE_PLACE


def _unmatched(found: Found) -> list[str]:
    return [
        unmatched_warning(said)
        for index, said in enumerate(found.query.done)
        if all(location.done[index : index + 1] == [None] for location in found.locations)
    ]


def _weights(pool: Pool, shares: Vectors, locations: Sequence[Location]) -> Vectors:
    """Each step's chance of being the one under way, among those of all the procedures."""
    chances = [np.array(location.probabilities) for location in locations]
    progress = np.exp(PROGRESS_WEIGHT * _log_progress(pool, chances))
    return np.asarray(shares[pool.owners] * np.concatenate(chances) * progress)


def _by_frame(found: Found, pool: Pool) -> Vectors:
    """Log-weight of each step, given the frame, where there is one."""
    if not found.query.image:
        return np.zeros(len(pool.texts))
    chances = [np.array(location.probabilities) for location in found.locations]
    fit = np.array([location.evidence for location in found.locations])[pool.owners]
    return np.asarray(np.log(np.concatenate(chances) + 1e-9) + fit + _log_progress(pool, chances))


def _log_progress(pool: Pool, chances: Sequence[Vectors]) -> Vectors:
    """For each step, the mean log chance that the procedures give to being as far along."""
    by_procedure = [
        np.interp(pool.places, pool.places[span], np.log(len(own) * own + PROGRESS_FLOOR))
        for span, own in zip(pool.spans, chances, strict=True)
    ]
    return np.asarray(np.mean(by_procedure, 0))


def _keeping_wishes(found: Found, pool: Pool) -> Mask:
    return np.array([not any(breaches(wish, [t]) for wish in found.wishes) for t in pool.texts])


def _said_to_be_done(pool: Pool, locations: Sequence[Location]) -> Mask:
    pairs = zip(pool.spans, locations, strict=True)
    return np.array([step - span.start in place.done for span, place in pairs for step in span])


def _earlier(done: list[str], procedure: Procedure, location: Location, count: int) -> list[str]:
    """The user's own words for what they did, among the steps that are taken to be done too."""
    places = dict(zip(done, location.done, strict=False))
    behind = enumerate(procedure.texts[:count])
    steps = [(at, step) for at, step in behind if at not in location.done]
    steps += [(count if (at := places.get(said)) is None else at, said) for said in done]
    return [step for _, step in sorted(steps, key=lambda pair: pair[0])]
