"""Planners that prompt chat models, and train nothing."""

from cppkit import Registries, hookimpl
from cppkit_plugins.planners.llm.describe_then_plan import DescribeThenPlan
from cppkit_plugins.planners.llm.llm import LLMPlanner


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.planners.add("llm", LLMPlanner)
    registries.planners.add("describe-then-plan", DescribeThenPlan)
