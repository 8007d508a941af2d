"""The `vlm`, `llava-1.5` and `llava-next` planners: image-text models, as they come or trained."""

from cppkit import Registries, hookimpl
from cppkit_plugins.planners.vlm.planner import VLM, Llava15, LlavaNext


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.planners.add("vlm", VLM)
    registries.planners.add("llava-1.5", Llava15)
    registries.planners.add("llava-next", LlavaNext)
