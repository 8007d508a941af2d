"""The `llm` extractor and customizer, which write the pseudo-labels."""

from cppkit import Registries, hookimpl
from cppkit_plugins.labels.llm.customizer import LLMCustomizer
from cppkit_plugins.labels.llm.extractor import LLMExtractor


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.extractors.add("llm", LLMExtractor)
    registries.customizers.add("llm", LLMCustomizer)
