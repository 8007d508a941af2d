"""The `cosine` judge."""

from collections.abc import Sequence

from pydantic import Field

from cppkit import Case, Encoder, Matches, Registries, hookimpl, use
from cppkit_plugins.judges._keywords import KeywordRater

ROUNDING = 1e-6  # a float32 vector's cosine with itself can fall this far short of 1


class CosineJudge(KeywordRater):
    """Matches steps whose embeddings are close. Quick, but blind to opposite actions."""

    encoder: Encoder = use("sentence-transformers")
    """Embeds the steps."""
    threshold: float = Field(default=0.5, ge=-1, le=1)
    """The least cosine of a match. The best is near 0.4 for short labels, 0.6 for sentences."""

    def match(self, cases: Sequence[Case]) -> list[Matches]:
        from cppkit_plugins._scoring.grids import as_matches, cosines

        least = self.threshold - ROUNDING
        return [as_matches(grid >= least) for grid in cosines(self.encoder, cases)]


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.judges.add("cosine", CosineJudge)
