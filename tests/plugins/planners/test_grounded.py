import shutil
from pathlib import Path

import pytest

import cppkit
from cppkit import Component, Example, InputError, Query, Step, Video
from cppkit.testing import FakeChat, FakeEncoder, FakeLocator
from cppkit_plugins.planners.grounded import Grounded
from tests.projects import write_pipeline

TEA = ["Boil the water.", "Steep the leaves.", "Strain into a cup.", "Serve hot."]


class Library(Component):
    items: list[Video]

    def videos(self):
        return self.items


def procedure(id_, steps, task="make tea", **fields):
    return Video(id=id_, task=task, steps=[Step(text=text) for text in steps], **fields)


def grounded(*procedures, chat=None):
    library = Library(items=list(procedures)) if procedures else None
    return Grounded(procedures=library, locator=FakeLocator(), encoder=FakeEncoder(), chat=chat)


def plan(planner, shows=None, keywords=(), done=(), task="make tea"):
    image = Path(f"{shows}.png") if shows else None
    return planner.plan([Query(task=task, keywords=keywords, image=image, done=done)])[0]


def test_one_documents_remaining_steps_come_back_word_for_word_with_no_chat():
    chat = FakeChat(replies=["1. Wrong"])
    planner = grounded(
        procedure("tea.md", TEA), procedure("x", ["Jack up"], "fix a car"), chat=chat
    )
    found = plan(planner, "steep")
    assert (found.steps, found.earlier, found.seen) == (TEA[1:], TEA[:1], TEA[1])
    assert (found.sources, found.warnings, chat.requests) == (["tea.md"], [], [])
    assert (plan(planner).steps, plan(planner).seen) == (TEA, "")


def test_steps_that_are_done_never_come_back():
    planner = grounded(procedure("tea.md", TEA))
    assert plan(planner, "boil", done=TEA[1::-1]).steps == TEA[2:]
    finished = plan(planner, done=TEA)
    assert (finished.steps, finished.earlier) == ([], TEA)
    assert "nothing is left" in finished.warnings[0]


def test_a_done_step_that_the_procedure_lacks_is_named():
    found = plan(grounded(procedure("tea.md", TEA)), done=["Walk the dog"])
    assert found.steps == TEA
    assert '"Walk the dog"' in found.warnings[0]


def test_with_no_procedure_for_the_task_a_model_writes_one_or_it_fails_clearly():
    chat = FakeChat(replies=["1. Shift down\n2. Break the chain\n3. Thread the new one"])
    found = plan(grounded(procedure("tea.md", TEA), chat=chat), task="replace a bike chain")
    assert (found.steps[-1], found.sources) == ("Thread the new one", [])
    assert "No procedure" in found.warnings[0]
    failure = plan(grounded(procedure("tea.md", TEA)), task="replace a bike chain")
    assert "No procedure" in failure.message
    with pytest.raises(InputError, match="no procedures"):
        plan(grounded())


def test_training_leaves_out_the_procedures_that_are_scored(tmp_path):
    videos = [procedure(split, [split], split=split) for split in ("test", "train")]
    held = Example(
        id="a:0", video="a", split="validation", step=0, task="t", generic=[], customized=[]
    )
    planner = grounded(procedure("a", TEA), *videos).fit([], [held], tmp_path)
    assert plan(planner).sources == ["train"]


def test_a_fit_on_training_videos_plans_wherever_it_is_copied(tmp_path):
    path = write_pipeline(tmp_path, planners={"p": {"use": "grounded", "chat": None}}, metrics=[])
    cppkit.run(path, until="train")
    folder = cppkit.load_pipeline(path).output
    task = cppkit.load_pipeline(path).dataset.videos()[0].task
    moved = shutil.copytree(folder / "planners/p", tmp_path / "elsewhere")
    shutil.rmtree(folder)
    [found] = cppkit.build(cppkit.Planner, moved).plan([Query(task=task)])
    assert found.steps
    assert found.sources
