import pytest

from cppkit import Step
from cppkit_plugins.annotators.narration.commands import announced, find_commands
from cppkit_plugins.annotators.narration.speech import timed_words


def words(text):
    return timed_words([Step(text=text, start=0)])


@pytest.mark.parametrize(
    ("said", "commands"),
    [
        ("Now I'm just gonna drain my pasta.", ["drain the pasta"]),
        ("so we 're adding in the rice", ["add the rice"]),
        ("Give it a quick stir.", ["stir it"]),
        ("Add the flour. Two cups of milk.", ["add the flour", "add two cups of milk"]),
        ("Then the plant goes into the pot.", ["put the plant into the pot"]),
        ("On top of that goes the soil.", ["add the soil"]),
        ("Hold the button in place.", ["hold the button in place"]),
        ("The plug goes back in.", ["put the plug back in"]),
        ("Then ream the hole.", ["ream the hole"]),
        ("Don't press the reset button.", []),
        ("Hit the bell and subscribe to my channel.", []),
        ("[Music] I love this. Thanks for watching!", []),
    ],
)
def test_talk_becomes_commands(said, commands):
    assert [each.text for each in find_commands(words(said))] == commands


def test_an_opening_gives_the_task_and_no_command():
    opening = words("Hello. Today I'll show you how to fix a flat tyre.")
    assert (announced(opening), find_commands(opening)) == ("fix a flat tyre", [])
