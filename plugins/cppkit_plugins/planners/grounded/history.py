"""Where a whole history puts us in other people's procedures.

A locator takes the furthest step that matches one done. That suits a document which the user
follows. Videos of a task order their steps freely, so there one loose match would skip half a plan.
"""

from collections.abc import Sequence

import numpy as np

from cppkit import Encoder
from cppkit_plugins.planners._composing import AGREE, Mask, Pool
from cppkit_plugins.planners._overlap import Vectors, agreement

# In logs, for a start that has:
BEHIND = 0.4  # a step done behind it
AHEAD = -0.7  # a step done still to come
LAST = 2.0  # the last step done just before it, by their cosine
COUNT = -2.0  # more or fewer steps behind it than were done, by the log of their ratio
BEGUN = -4.0  # steps behind it where none was done, or the reverse


def fit_of_starts(pool: Pool, done: Sequence[str], encoder: Encoder) -> tuple[Vectors, Mask]:
    """The log odds of each step to come next, and which steps are done."""
    vectors = np.asarray(encoder.embed(done)) if done else pool.vectors[:0]
    cosines = vectors @ pool.vectors.T
    agreeing = agreement(cosines, AGREE)
    is_done = agreeing.max(0, initial=0)
    odds = []
    for step in range(len(pool.texts)):
        before = pool.before(step)
        odds.append(
            BEHIND * agreeing[:, before.start : step].max(1, initial=0).sum()
            + AHEAD * is_done[pool.rest(step)].sum()
            + LAST * (cosines[-1, step - 1] if before and done else 0)
            + COUNT * abs(np.log((len(before) + 1) / (len(done) + 1)))
            + BEGUN * (bool(before) != bool(done))
        )
    return np.array(odds), is_done > 0.5
