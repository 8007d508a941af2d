import pytest

import cppkit
from cppkit import Customization, Query, Step, TailoredStep, Video
from cppkit.stages.windows import Label, windows
from cppkit.text import plan_prompt
from tests.projects import rows, write_pipeline

STEPS = {"long": "abcde", "short": "ab", "held": "abcd"}


@pytest.fixture
def pipeline(tmp_path):
    lines = [
        f"{video},letters,{step},{'test' if video == 'held' else 'train'}"
        for video, steps in STEPS.items()
        for step in steps
    ]
    (tmp_path / "steps.csv").write_text("\n".join(["video,task,step,split", *lines]))
    dataset = {"use": "table", "path": "steps.csv"}
    return write_pipeline(tmp_path, dataset=dataset, planners=["all-steps"], metrics=["sr"])


def examples(pipeline, **options):
    cppkit.run(pipeline, {"windows": options})
    return cppkit.load_results(pipeline.parent / "run").examples


def test_a_window_is_that_many_steps_and_a_start_with_fewer_left_gives_none(pipeline):
    found = examples(pipeline, horizon=3)
    assert {each.id: "".join(each.generic) for each in found} == {
        "long:0": "abc",
        "long:1": "bcd",
        "long:2": "cde",
        "held:0": "abc",
        "held:1": "bcd",
    }
    assert all(each.customized == each.generic for each in found)
    assert all(each.query == Query(task="letters", horizon=3) for each in found)
    coverage = cppkit.load_results(pipeline.parent / "run").coverage
    assert (coverage.used, coverage.too_short, coverage.failed) == (2, 1, 0)


def test_history_tells_the_steps_before_the_window_and_no_others(pipeline):
    held = [each for each in examples(pipeline, history=True) if each.split == "test"]
    assert ["".join(each.query.done) for each in held] == ["", "a", "ab", "abc"]
    assert ["".join(each.generic) for each in held] == ["abcd", "bcd", "cd", "d"]
    assert {each.query.horizon for each in held} == {None}


def test_no_more_steps_are_scored_than_the_horizon(pipeline):
    examples(pipeline, horizon=2)
    plans = rows(pipeline.parent / "run/planners/all-steps/predictions.jsonl")
    assert {len(row["steps"]) for row in plans} == {2}


def test_a_horizon_that_no_video_reaches_is_named(pipeline):
    with pytest.raises(cppkit.InputError, match="No video gives a window of 6 steps"):
        examples(pipeline, horizon=6)


def test_a_change_of_windows_removes_the_report_of_the_others(pipeline):
    cppkit.run(pipeline)
    cppkit.run(pipeline, {"windows.history": True}, until="examples")
    assert not (pipeline.parent / "run/report.md").exists()


def test_a_tailored_window_is_as_long_as_the_horizon_too():
    video = Video(id="v", task="t", split="train", steps=[Step(text=text) for text in "abc"])
    steps = [TailoredStep(text=t, source=s) for t, s in zip("A+BC", [0, None, 1, 2], strict=True)]
    label = Label(video="v", keywords=[], customization=Customization(steps=steps))
    found = windows(video, {0: None, 1: None}, [label], False, horizon=2)
    assert ["".join(each.customized) for each in found] == ["A+", "+B"]


def test_the_prompt_tells_the_horizon_ahead_of_the_keywords():
    plain = plan_prompt("make tea", ["mint"])
    told = plan_prompt("make tea", ["mint"], done=["boil"], horizon=3)
    assert told.endswith(plain)
    assert "next 3 steps" in told
    assert "boil" in told
