"""Finding a task among titles: by meaning, never as another model or part, and indexed once."""

import pytest

import cppkit
from cppkit.testing import FakeEncoder
from cppkit_plugins.planners._finding import TaskIndex

TITLES = [
    "Acme Player 2nd Generation Battery Replacement",
    "Acme Player 3rd Generation Battery Replacement",
    "Acme Player 3rd Generation Logic Board Replacement",
    "2004-2009 Zephyr Estate Front Brake Pads Replacement",
    "Beetroot Hummus",
    "Easy Pancakes",
    "Pancakes",
    "Sharpen a chisel",
]
EMBEDDED = []


class Counting(FakeEncoder):
    def embed(self, texts):
        EMBEDDED.extend(texts)
        return super().embed(texts)


@pytest.fixture(scope="module")
def encoder():
    return cppkit.build(cppkit.Encoder, "sentence-transformers")


@pytest.mark.parametrize(
    ("task", "title"),
    [
        ("put a new battery in my third-gen Acme player", TITLES[1]),
        ("swap the motherboard of an Acme Player 3", TITLES[2]),
        ("change the front brake pads on a 2006 Zephyr", TITLES[3]),
        ("make hummus", "Beetroot Hummus"),
        ("my chisel is blunt", "Sharpen a chisel"),
    ],
)
def test_a_reworded_task_is_found_among_others_and_alone(encoder, task, title):
    assert TaskIndex(TITLES, encoder).find(task).tasks == [title]
    assert TaskIndex([title], encoder).find(task).tasks == [title]


@pytest.mark.parametrize(
    ("task", "title"),
    [
        ("cut the grass", "Mow the lawn"),
        ("creamy italian rice with mushrooms", "Mushroom risotto"),
    ],
)
def test_a_loose_wording_takes_the_title_that_is_far_ahead_with_a_warning(encoder, task, title):
    match = TaskIndex([*TITLES, title], encoder).find(task)
    assert match.tasks == [title] and "closest procedure" in match.warning


@pytest.mark.parametrize(
    ("task", "title"),
    [
        ("make a bean burrito", "Beef tacos"),
        ("mushroom soup", "Mushroom risotto"),
        ("make a quinoa salad", "Potato salad"),
        ("hang curtains", "Hang a picture"),
    ],
)
def test_another_task_is_no_match_though_one_title_is_far_ahead(encoder, task, title):
    match = TaskIndex([*TITLES, title], encoder).find(task)
    assert (match.tasks, match.nearest) == ([], title)


def test_a_filing_code_is_no_part_of_the_task(encoder):
    match = TaskIndex([*TITLES, "SOP-014: Casting a gel"], encoder).find("cast a gel")
    assert (match.tasks, match.warning) == (["SOP-014: Casting a gel"], None)


@pytest.mark.parametrize(
    "task",
    [
        "Acme Player 4th generation battery replacement",
        "replace the speaker of an Acme Player 3rd generation",
        "change the rear brake pads on a 2006 Zephyr Estate",
        "change the front brake pads on a 2015 Zephyr Estate",
        "make beetroot soup",
        "replace a bike chain",
    ],
)
def test_another_model_part_or_task_is_no_match(encoder, task):
    match = TaskIndex(TITLES, encoder).find(task)
    assert not match.tasks
    assert task in match.warning and match.nearest in match.warning


def test_titles_of_one_task_come_together_and_without_a_warning(encoder):
    match = TaskIndex(TITLES, encoder).find("how do I make pancakes?")
    assert (sorted(match.tasks), match.warning) == (["Easy Pancakes", "Pancakes"], None)


def test_a_vague_task_takes_one_model_and_names_the_other(encoder):
    match = TaskIndex(TITLES, encoder).find("put a new battery in my Acme player")
    assert len(match.tasks) == 1
    assert TITLES[0] in match.warning and TITLES[1] in match.warning


def test_a_lone_title_that_names_no_task_is_taken_with_a_warning():
    match = TaskIndex(["Build Guide"], FakeEncoder()).find("solder a keyboard")
    assert match.tasks == ["Build Guide"] and "Check" in match.warning


@pytest.mark.parametrize(("titles", "task"), [([], "make tea"), (TITLES, " "), (TITLES, "how to")])
def test_nothing_to_go_on_is_no_match(titles, task):
    match = TaskIndex(titles, FakeEncoder()).find(task)
    assert not match.tasks and match.warning


def test_an_exact_title_needs_no_encoder():
    EMBEDDED.clear()
    assert TaskIndex(TITLES, Counting()).find("beetroot  hummus!").tasks == ["Beetroot Hummus"]
    assert not EMBEDDED


def test_a_library_is_indexed_again_only_where_it_changes_or_for_another_encoder():
    TaskIndex(TITLES, Counting()).find("make hummus")
    EMBEDDED.clear()
    TaskIndex([*TITLES, "Beetroot Pancakes"], Counting()).find("make hummus")
    assert EMBEDDED == ["Beetroot Pancakes"]
    TaskIndex(TITLES, Counting(size=64)).find("make hummus")
    assert set(TITLES) <= set(EMBEDDED)
