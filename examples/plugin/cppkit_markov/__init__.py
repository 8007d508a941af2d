"""An example plugin, with a planner that learns and a metric that uses the pipeline's judge."""

from cppkit import Registries, hookimpl
from cppkit_markov.edit_similarity import EditSimilarity
from cppkit_markov.markov import Markov


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.planners.add("keyword-chain", Markov)
    registries.metrics.add("edit-similarity", EditSimilarity)
