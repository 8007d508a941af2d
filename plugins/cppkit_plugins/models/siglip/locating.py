"""From the steps done and the frame to each step's probability."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from cppkit import Encoder, Failure, InputError, LocateRequest, Location, Step
from cppkit_plugins.models.siglip.done import match_done
from cppkit_plugins.models.siglip.vectors import Embedder, Vectors

TEXT_TEMPERATURE = 0.02
NEIGHBOURS = 0.15
PICTURE_TEMPERATURE = 0.01
SAME_SCENE = 0.75  # the usual cosine of two pictures of one task, at different steps
DONE_TEMPERATURE = 0.2
UNSAID = 0.05  # the odds, against the next step, of one that the steps done do not point to
SURE = 0.5  # the mean likeness, above the least, at which the steps done point that firmly


def locate(request: LocateRequest, embedder: Embedder, encoder: Encoder) -> Location | Failure:
    steps = request.steps
    done, likeness = match_done(request.done, [step.text for step in steps], encoder)
    said = sorted({index for index in done if index is not None})
    sure = min(likeness / SURE / max(len(done), 1), 1)
    prior = _prior(len(steps), said, UNSAID**sure if request.image else 0)
    evidence = likeness / DONE_TEMPERATURE
    if not prior.any():
        return Location(probabilities=prior.tolist(), done=done, evidence=evidence)
    scores = np.zeros(len(steps))
    if request.image:
        [frame] = embedder.pictures([request.image])
        if isinstance(frame, InputError):
            return Failure(kind="media", message=frame.message)
        scores = _text_scores(frame, steps, embedder) + _picture_scores(frame, steps, embedder)
    fit = logsumexp(scores, b=prior)
    chances = prior * np.exp(np.minimum(scores - fit, 100))
    return Location(probabilities=chances.tolist(), done=done, evidence=evidence + fit)


def _prior(count: int, said: list[int], unsaid: float) -> Vectors:
    """The step after the furthest one done, unless a frame clearly shows one that was left out."""
    prior = np.zeros(count)
    following = said[-1] + 1 if said else 0
    if following == count:
        return prior
    prior[said[0] if said else 0 :] = unsaid
    prior[said] = 0
    prior[following] = 1
    return np.asarray(prior / prior.sum())


def _text_scores(frame: Vectors, steps: Sequence[Step], embedder: Embedder) -> Vectors:
    scores = embedder.texts([step.text for step in steps]) @ frame / TEXT_TEMPERATURE
    # A frame also shows what the step before has left, and what the next one needs.
    lead = np.pad(scores - scores.mean(), 1)
    return np.asarray(scores + NEIGHBOURS * (lead[:-2] + lead[2:]))


def _picture_scores(frame: Vectors, steps: Sequence[Step], embedder: Embedder) -> Vectors:
    """Zero for a step without pictures, and for one whose pictures are as like as the others'."""
    own = (dict.fromkeys([step.image, *step.pictures]) for step in steps)
    files = [(index, file) for index, each in enumerate(own) for file in each if file]
    best = np.full(len(steps), np.nan)
    for (index, _), vector in zip(files, embedder.pictures([f for _, f in files]), strict=True):
        if not isinstance(vector, InputError):  # the step still has its text
            best[index] = np.fmax(best[index], vector @ frame)
    usual = np.nanmean([*best, SAME_SCENE])
    return np.asarray(np.nan_to_num(best - usual) / PICTURE_TEMPERATURE)
