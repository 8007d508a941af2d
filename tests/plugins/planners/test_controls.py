from cppkit import Example, Planner, Query, build
from cppkit.testing import FakeEncoder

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
    monkeypatch.setattr("cppkit_plugins.planners.controls.MAX_STEPS", 5)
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
