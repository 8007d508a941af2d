"""The `llm` judge, and the mappers with which a model writes each mapping itself."""

from cppkit import Registries, hookimpl
from cppkit_plugins.judges.llm.judge import LLMJudge
from cppkit_plugins.judges.llm.mappers import LLMOrderMapper, LLMOverlapMapper


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.judges.add("llm", LLMJudge)
    registries.mappers.add("llm-order", LLMOrderMapper)
    registries.mappers.add("llm-overlap", LLMOverlapMapper)
