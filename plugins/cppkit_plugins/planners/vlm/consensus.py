"""`targets.consensus`: all of a task's frames are answered from one procedure.

No two videos word a task alike, so a model that learns each one's own steps writes the vaguest
wording. With one procedure to learn by heart, all that is left to learn is where a frame is in it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cppkit import Encoder, Example
from cppkit_plugins.planners._composing import limit_procedures
from cppkit_plugins.planners._procedures import videos_of
from cppkit_plugins.planners._sampling import agreed_steps

PLACE_WEIGHT = 0.5  # of the gap between two steps' places, against their cosine


class Consensus:
    def __init__(self, train: Sequence[Example], encoder: Encoder) -> None:
        plans = defaultdict(list)
        for video in videos_of(train):
            plans[video.task].append(video.plan)
        self._encoder = encoder
        self._procedures = {
            task: agreed_steps(limit_procedures(own), encoder) for task, own in plans.items()
        }
        self._vectors = {
            task: np.asarray(encoder.embed(steps)) for task, steps in self._procedures.items()
        }

    def rest(self, example: Example) -> list[str]:
        """The procedure from the step most like the example's first, in meaning and in place."""
        procedure = self._procedures.get(example.task)
        if not procedure:
            return example.generic
        cosines = self._vectors[example.task] @ self._encoder.embed(example.generic[:1])[0]
        place = example.step / max(example.step + len(example.rest) - 1, 1)
        gaps = abs(np.linspace(0, 1, len(procedure)) - place)
        return procedure[int(np.argmax(cosines - PLACE_WEIGHT * gaps)) :]
