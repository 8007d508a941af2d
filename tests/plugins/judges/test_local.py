"""The judge was fitted on benchmarks/judge, which also measures it. No case here is from there."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from cppkit import Case, InputError
from cppkit.testing import FakeEncoder
from cppkit_plugins.judges.local import LocalJudge
from cppkit_plugins.judges.local.parsing import parse
from cppkit_plugins.models.sentence_encoder import SentenceEncoder


def matches(judge, pairs):
    verdicts = judge.match([Case(reference=[a], plan=[b]) for a, b in pairs])
    return [bool(verdict.pairs) for verdict in verdicts]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("rinse the lentils", "Rinse 2 cups of red lentils in a sieve."),
        ("chop the leeks", "Cut the leeks into thin rings."),
        ("remove the lampshade", "Take the lampshade off the lamp."),
        ("sand the banister", "Lightly sand the banister along the grain."),
        ("whisk the custard", "Whisk the custard until it thickens."),
        ("water the ferns", "Water the ferns gently."),
    ],
)
def test_a_step_matches_a_fuller_wording_in_either_order(local, a, b):
    assert matches(local, [(a, b), (b, a)]) == [True, True]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        pytest.param("add the barley", "add the raisins", id="another thing"),
        pytest.param("peel the turnips", "boil the turnips", id="another action"),
        pytest.param("open the skylight", "close the skylight", id="the opposite"),
        pytest.param("attach the lampshade", "remove the lampshade", id="undone"),
        pytest.param("switch the kiln on", "switch the kiln off", id="another particle"),
        pytest.param("paint the left shutter", "paint the right shutter", id="another side"),
        pytest.param("stir the risotto", "Do not stir the risotto.", id="negated"),
    ],
)
def test_a_near_miss_is_no_match_in_either_order(local, a, b):
    assert matches(local, [(a, b), (b, a)]) == [False, False]


def test_a_reworded_plan_is_matched_step_for_step_in_any_order(local):
    case = Case(
        reference=["soak the reeds", "weave the base", "trim the ends"],
        plan=["Trim the loose ends.", "Soak the reeds in warm water.", "Weave a round base."],
    )
    assert sorted(local.match([case])[0].pairs) == [(0, 1), (1, 2), (2, 0)]


def test_naming_a_thing_is_not_doing_the_step(local):
    pairs = [("add miso to the jar", "Use miso"), ("grate the gruyere", "gruyere")]
    assert matches(local, pairs) == [False, False]


def test_a_pair_loses_when_both_its_steps_have_better_partners(local):
    steps = ["pour the cider into the bowl", "pour the cider into the pot"]
    assert matches(local, [steps]) == [True]
    assert local.match([Case(reference=steps, plan=steps)])[0].pairs == [(0, 0), (1, 1)]


def test_merged_and_repeated_steps_keep_their_matches(local):
    case = Case(
        reference=["add oats", "add raisins", "stir porridge", "stir porridge"],
        plan=["Add the oats and the raisins to the pot", "Stir the porridge well"],
    )
    assert local.match([case])[0].pairs == [(0, 0), (1, 0), (2, 1), (3, 1)]


@given(st.text(max_size=30), st.text(max_size=30))
def test_any_text_is_judged_and_matches_itself(a, b):
    judge = LocalJudge(encoder=FakeEncoder(size=384))
    assert (0, 0) in judge.match([Case(reference=[a], plan=[a, b])])[0].pairs


@pytest.mark.parametrize(
    ("step", "verbs", "objects"),
    [
        ("Carefully take the tire off.", ["take off"], ["tire"]),
        ("turn the steak on the grill", ["turn"], ["steak"]),
        ("Add 2 cups of flour and water, then stir", ["add", "stir"], ["flour", "water"]),
        ("Top the toast with berries", ["top"], ["berries"]),
        ("in a bowl combine the eggs", ["combine"], ["eggs"]),
        ("gently apply the jelly", ["apply"], ["jelly"]),
        ("Add honey instead of sugar", ["add"], ["honey"]),
    ],
)
def test_a_step_is_read_as_verbs_and_objects(step, verbs, objects):
    parsed = parse(step)
    assert [verb.text for verb in parsed.verbs] == verbs
    assert [thing.text for thing in parsed.objects] == objects


def test_another_encoder_is_refused():
    with pytest.raises(ValidationError, match="use the `cosine` judge"):
        LocalJudge(encoder=SentenceEncoder(model="intfloat/e5-small-v2"))
    with pytest.raises(InputError, match="do not fit this encoder"):
        matches(LocalJudge(encoder=FakeEncoder()), [("stir", "mix")])
