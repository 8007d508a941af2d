from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cppkit import Example, Planner, Query, Step, Video, build
from cppkit.stages.windows import unlabelled, windows
from cppkit.testing import FakeEncoder
from cppkit_plugins.planners.controls.typical import _Matcher

VIDEOS = {
    "make tea": [
        ["boil", "steep", "serve"],
        ["boil", "steep", "serve"],
        ["rinse", "boil", "serve"],
    ],
    "change a tire": [["jack up", "swap"]],
}


def fitted(spec, folder, starts=3):
    train = [
        Example(
            id=f"{task}{n}:{i}",
            video=f"{task}{n}",
            split="train",
            step=i,
            task=task,
            generic=plan[i:],
            customized=plan[i:],
        )
        for task, plans in VIDEOS.items()
        for n, plan in enumerate(plans)
        for i in range(len(plan))[:starts]
    ]
    return build(Planner, spec).fit(train, [], folder)


def steps(planner, task, *keywords):
    return planner.plan([Query(task=task, keywords=list(keywords))])[0].steps


def test_typical_is_the_training_window_that_agrees_best_with_the_others(tmp_path):
    # Summed over the nine windows, [steep, serve] overlaps by 5.42 and [boil, steep, serve] by 5.5.
    assert steps(fitted("typical", tmp_path), "make tea") == ["boil", "steep", "serve"]


def test_all_steps_has_each_step_in_its_usual_place(tmp_path):
    planner = fitted({"use": "all-steps", "repeat": 2}, tmp_path)
    assert steps(planner, "make tea") == ["rinse", "boil", "steep", "serve"] * 2


def test_an_unseen_task_falls_back_on_the_nearest(tmp_path):
    assert steps(fitted("all-steps", tmp_path), "Patch Bike Tires") == ["jack up", "swap"]


def test_keywords_only_has_a_step_for_each_keyword():
    assert steps(build(Planner, "keywords-only"), "tea", "mint", "ice") == ["Use mint", "Use ice"]


def test_all_steps_stops_at_the_longest_plan_that_a_run_keeps(tmp_path, monkeypatch):
    monkeypatch.setattr("cppkit_plugins.planners.controls.by_task.MAX_STEPS", 5)
    planner = fitted({"use": "all-steps", "repeat": 2}, tmp_path)
    assert steps(planner, "make tea") == ["rinse", "boil", "steep", "serve", "rinse"]


def test_a_control_warns_when_its_steps_are_another_tasks(tmp_path):
    queries = [Query(task="Make Tea"), Query(task="Patch Bike Tires")]
    for name in ("typical", "all-steps"):
        own, other = fitted(name, tmp_path).plan(queries)
        assert own.warnings == []
        assert '"change a tire"' in other.warnings[0]


def test_consensus_composes_one_plan_whatever_the_keywords(tmp_path):
    planner = fitted({"use": "consensus", "encoder": FakeEncoder()}, tmp_path, starts=1)
    assert steps(planner, "make tea", "rinse") == ["boil", "steep", "serve"]


def trained(name, folder, videos, horizon=None, history=False):
    """On each task's videos, whose steps are words or single letters."""
    train = []
    for task, plans in videos.items():
        for n, plan in enumerate(plans):
            own = [Step(text=text) for text in plan]
            video = Video(id=f"{task}{n}", task=task, split="train", steps=own)
            starts = dict.fromkeys(range(len(plan) + 1 - (horizon or 1)))
            train += windows(video, starts, [unlabelled(video)], False, horizon, history)
    return build(Planner, name).fit(train, [], folder)


def after(planner, done, horizon=None):
    return "".join(planner.plan([Query(task="t", done=list(done), horizon=horizon)])[0].steps)


# After "a", the likeliest next step is "b", but the likeliest two are "xy".
FORKS = {"t": ["saxy", "saxy", "abc", "abd", "abe", "qxy"], "other": ["abc"] * 9}


def test_markov_gives_the_tasks_commonest_continuation_of_the_last_step(tmp_path):
    markov = trained("markov", tmp_path, FORKS, horizon=2, history=True)
    assert [after(markov, "sa", horizon) for horizon in (1, 2, None)] == ["b", "xy", "xy"]
    assert after(markov, "qa", 2) == "xy"


def test_markov_starts_the_task_only_where_windows_have_history(tmp_path):
    plans = {"t": ["abxy", "abzxy", "cxy"]}
    assert after(trained("markov", tmp_path, plans, 2, history=True), "", 2) == "ab"
    assert after(trained("markov", tmp_path, plans, 2), "", 2) == "xy"


def test_markov_goes_on_from_a_step_in_other_words_and_past_one_that_it_lacks(tmp_path):
    plans = {"t": [["Boil the water", "Steep the tea", "Serve"]]}
    markov = trained("markov", tmp_path, plans, history=True)
    assert after(markov, ["boiled water"], 1) == "Steep the tea"
    assert after(markov, ["STEEP THE TEA.", "answer the door"], 1) == "Serve"
    assert after(markov, ["Serve"], 1)  # there is a window, so the task is not over


@pytest.mark.parametrize(
    "spec", ["typical", "all-steps", "markov", {"use": "consensus", "encoder": FakeEncoder()}]
)
def test_a_control_fills_the_horizon_and_no_more(tmp_path, spec):
    plans = {"t": [["rinse", "boil", "steep", "strain", "serve"]] * 3}
    query = Query(task="t", horizon=3)
    assert len(trained(spec, tmp_path, plans, horizon=3).plan([query])[0].steps) == 3


def test_all_steps_learns_the_order_from_whole_videos_under_a_horizon(tmp_path):
    assert after(trained("all-steps", tmp_path, {"t": ["abcde"]}, horizon=2), "") == "abcde"


@given(st.lists(st.text("bcdef", min_size=1, max_size=6), min_size=1, max_size=5))
def test_matching_all_plans_at_once_is_matching_each(texts):
    plans = list(map(tuple, texts))
    expected = [(Counter(plans[0]) & Counter(other)).total() for other in plans]
    assert _Matcher(plans, 1).shared(plans[0]) == expected


def test_typical_on_the_longest_videos_is_one_of_the_middling_windows(tmp_path):
    steps = [f"turn screw{n}" for n in range(500)]
    [plan] = trained("typical", tmp_path, {"t": [steps] * 3}).plan([Query(task="t")])
    assert 250 < len(plan.steps) < 400
    assert plan.steps == steps[-len(plan.steps) :]


def test_of_many_tasks_that_share_a_word_the_one_spelt_most_alike_stands_in(tmp_path):
    videos = {f"fix part{n:03}": [[f"step {n}"]] for n in range(100)} | {"fix bicycle": [["ride"]]}
    assert steps(trained("typical", tmp_path, videos), "fix bycicle") == ["ride"]
