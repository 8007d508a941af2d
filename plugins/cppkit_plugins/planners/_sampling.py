"""Decoding for the expected score: a model writes several plans, and they are composed into one.

A model that learnt from one noisy reference a frame puts the vaguest wording first, so its greedy
plan says little. Its samples are specific, and the steps that they share are the safer ones.
"""

from collections.abc import Sequence

from pydantic import Field

from cppkit import Encoder, Failure, Options, Plan, Query, use

SAME_STEP = 0.8  # the cosine from which a step only repeats one that the plan has


class Sampling(Options):
    """How many plans to sample for each query, and how to tell which of their steps agree."""

    plans: int = Field(default=10, ge=2, le=40)
    """Sampled for each query. A provider charges for each."""
    temperature: float = Field(default=0.8, gt=0)
    encoder: Encoder = use("sentence-transformers")
    """Embeds the sampled steps."""

    def compose(
        self, queries: Sequence[Query], samples: Sequence[Plan | Failure]
    ) -> list[Plan | Failure]:
        """One plan for each query, not yet checked. `samples` has `plans` of them for each."""
        return [
            self._composed(samples[at * self.plans : (at + 1) * self.plans], query.horizon)
            for at, query in enumerate(queries)
        ]

    def _composed(self, samples: Sequence[Plan | Failure], horizon: int | None) -> Plan | Failure:
        if failure := next((each for each in samples if isinstance(each, Failure)), None):
            return failure
        plans = [each for each in samples if isinstance(each, Plan)]
        written = [plan.steps for plan in plans if plan.steps]
        # The whole samples make up for a few that were cut off.
        cut_off = 2 * sum(plan.cut_off for plan in plans) >= len(plans)
        warnings = [text for plan in plans if cut_off or not plan.cut_off for text in plan.warnings]
        return Plan(
            steps=agreed_steps(written, self.encoder, horizon) if written else [],
            warnings=list(dict.fromkeys(warnings)),
            cut_off=cut_off,
        )


def agreed_steps(plans: list[list[str]], encoder: Encoder, horizon: int | None = None) -> list[str]:
    """The steps that raise the expected overlap with the plans, in order, with none twice."""
    from cppkit_plugins.planners._composing import Pool, grow
    from cppkit_plugins.planners._overlap import GrowingPlan

    pool = Pool(plans, encoder)
    growing = GrowingPlan(pool.agreeing, pool.owners.tolist(), pool.spans, [1.0] * len(plans))
    steps: list[int] = []
    for step in grow(pool, growing, horizon):
        if not (pool.cosines[step, steps] >= SAME_STEP).any():
            steps.append(step)
    return [pool.texts[step] for step in steps]
