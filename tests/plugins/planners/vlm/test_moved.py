from importlib import import_module

import pytest

RELEASED = {
    "vlm": "attention backbone checkpoints curves customization entropy export feed_forward judging"
    " learner lengths loop losses options parallel planner samples schedule scoring shared_prefix"
    " steering team trainable weights writing",
    "_hf": "few_rows rows",
}


@pytest.mark.parametrize("package", RELEASED)
def test_every_released_module_path_imports(package):
    for name in RELEASED[package].split():
        module = import_module(f"cppkit_plugins.{package}.{name}")
        assert module is import_module(module.__name__)


def test_the_released_classes_are_where_they_were():
    from cppkit_plugins.planners import vlm
    from cppkit_plugins.vlm import VLM
    from cppkit_plugins.vlm.options import Training
    from cppkit_plugins.vlm.planner import Llava15

    assert (VLM, Llava15, Training) == (vlm.VLM, vlm.Llava15, vlm.options.Training)
