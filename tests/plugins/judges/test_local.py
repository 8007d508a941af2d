import tomllib
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from benchmarks.judge.labelled import is_held_out
from cppkit import Case, InputError
from cppkit.evaluate.agreement import on_steps
from cppkit.evaluate.rows import StepRow, read
from cppkit.testing import FakeEncoder
from cppkit_plugins.judges.local import LocalJudge
from cppkit_plugins.judges.local.parsing import parse
from cppkit_plugins.models.sentence_encoder import SentenceEncoder

SETS = Path(__file__).parents[3] / "benchmarks" / "judge"


def lines(name):
    groups = tomllib.loads((SETS / name).read_text(encoding="utf-8"))
    return {group: [line.split(" | ") for line in each] for group, each in groups.items()}


def matches(judge, pairs):
    verdicts = judge.match([Case(reference=[a], plan=[b]) for a, b in pairs])
    return [bool(verdict.pairs) for verdict in verdicts]


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("Remove the tire", "put on the tire", False),
        ("add sugar", "add salt", False),
        ("add meat", "add cheese", False),
        ("brake on", "brake off", False),
        ("open lid", "close lid", False),
        ("remove the front wheel", "remove the rear wheel", False),
        ("add salt", "Do not add salt.", False),
        ("pour milk", "Pour 1 cup of oat milk into the bowl.", True),
        ("Remove the tire", "Take the flat tire off the car.", True),
        ("Finely chop the onion on a board.", "Dice one red onion into small pieces.", True),
    ],
)
def test_verbs_and_objects_decide_in_either_order(local, a, b, same):
    assert matches(local, [(a, b), (b, a)]) == [same, same]


@pytest.mark.parametrize(("kind", "triples"), lines("near-misses.toml").items())
def test_near_misses_are_told_from_other_wordings(local, kind, triples):
    assert fmean(matches(local, [(step, same) for step, same, _ in triples])) >= 0.8
    assert fmean(matches(local, [(step, miss) for step, _, miss in triples])) <= 0.15


@pytest.mark.parametrize("wording", [0, 1], ids=["terse", "detailed"])
def test_one_setting_holds_for_labels_and_for_sentences(local, wording):
    rows = [
        StepRow(reference=a[wording], step=b[2], match=a is b)
        for task, steps in lines("wordings.toml").items()
        if is_held_out(task)
        for a in steps
        for b in steps
    ]
    assert on_steps(rows, local).kappa >= 0.78


@pytest.mark.slow
def test_it_agrees_with_people_on_held_out_videos(local, real_data):
    rows = read(real_data / "step-matching/goalstep.jsonl", StepRow)
    assert on_steps([row for row in rows if is_held_out(row.group)], local).kappa >= 0.78


def test_naming_a_thing_is_not_doing_the_step(local):
    pairs = [("add olive oil to the pan", "Use olive oil"), ("grate the parmesan", "parmesan")]
    assert matches(local, pairs) == [False, False]


def test_a_pair_loses_when_both_its_steps_have_better_partners(local):
    steps = ["pour the egg into the bowl", "pour the egg into the pot"]
    assert matches(local, [steps]) == [True]
    assert local.match([Case(reference=steps, plan=steps)])[0].pairs == [(0, 0), (1, 1)]


def test_merged_and_repeated_steps_keep_their_matches(local):
    case = Case(
        reference=["add flour", "add sugar", "stir mixture", "stir mixture"],
        plan=["Add the flour and the sugar to the bowl", "Stir the mixture well"],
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
