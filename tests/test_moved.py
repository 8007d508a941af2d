"""released_names.json has every module of the first release, and the names that stay in each."""

import json
from importlib import import_module
from inspect import signature
from pathlib import Path

import pytest

RELEASED = json.loads(Path(__file__).with_name("released_names.json").read_text())


def test_every_released_path_imports_and_has_its_names():
    for path, names in RELEASED.items():
        module = import_module(path)
        assert module is import_module(module.__name__)  # the very module, and no second copy
        assert [name for name in names.split() if not hasattr(module, name)] == [], path


def test_a_path_that_never_was_is_still_an_error():
    with pytest.raises(ModuleNotFoundError):
        import_module("cppkit_plugins.vlm.nothing")


@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("annotate", "folder output annotator task limit max_cost"),
        ("compare", "runs metric form output as_json"),
        ("plan", "media task keywords at planner as_json"),
    ],
)
def test_a_command_takes_its_new_arguments_after_the_released_ones(name, released):
    now = " ".join(signature(import_module(f"cppkit.cli.{name}").command).parameters)
    assert now.startswith(f"{released} ")
