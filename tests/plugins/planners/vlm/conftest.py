from functools import cache

import pytest

from cppkit import watching
from cppkit_plugins.planners.vlm import VLM
from tests.plugins.planners.vlm.lessons import Listener, examples
from tests.tiny import save_tiny


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Makes a `vlm` planner on a tiny model, with a prompt that is short even in bytes."""
    prompt = tmp_path_factory.mktemp("prompt") / "short.jinja"
    prompt.write_text("{{ task }}: {{ keywords | join(' ') }}")
    saved = cache(lambda kind: save_tiny(kind, tmp_path_factory.mktemp(kind)))

    def planner(kind="llava", **options):
        defaults = {"prompt": prompt, "max_tokens": 40, "device": "cpu"}
        return VLM(model=saved(kind), **defaults | options)

    return planner


@pytest.fixture(scope="session")
def lessons(tmp_path_factory):
    """Three frames with seven keyword subsets each."""
    return examples(tmp_path_factory.mktemp("frames"))


@pytest.fixture(scope="session")
def trained(tiny, tmp_path_factory):
    """A planner that has learnt the lessons."""
    folder = tmp_path_factory.mktemp("trained")
    training = {"epochs": 14, "batch_size": 7, "learning_rate": 1e-2, "method": "full"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CPPKIT_CACHE", str(folder / "cache"))
        return tiny(train=training).fit(examples(folder, videos=4), [], folder)


@pytest.fixture
def listener():
    with watching(heard := Listener()):
        yield heard
