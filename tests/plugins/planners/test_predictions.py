import json

import pytest

import cppkit
from cppkit_plugins.planners.predictions import Predictions
from tests.projects import rows, write_pipeline

# Both test videos are asked the same, so only their ids tell their plans apart.
STEPS = {"seen": "ab", "one": "ab", "two": "cd"}
RIGHT = [{"id": "one:0", "plan": ["a", "b"]}, {"id": "two:0", "plan": ["c", "d"]}]


@pytest.fixture
def run(tmp_path):
    lines = [f"{v},t,{s},{'train' if v == 'seen' else 'test'}" for v in STEPS for s in STEPS[v]]
    (tmp_path / "steps.csv").write_text("\n".join(["video,task,step,split", *lines]))

    def go(plans, path="plans.jsonl", **keys):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text("\n".join(map(json.dumps, plans)))
        planners = {"typical": "typical", "theirs": {"use": "predictions", "path": path}}
        usual = {"dataset": "steps.csv", "windows": {"horizon": 2}, "planners": planners}
        return cppkit.run(write_pipeline(tmp_path, metrics=["sr"], **usual | keys))

    return go


def score(report):
    return report.planners["theirs"].metrics["sr"].mean


def test_a_files_plans_are_ranked_and_tested_like_any_others(run):
    report = run(RIGHT[::-1], probes=["keywords"])
    [test] = report.tests
    assert (score(report), test.a, test.difference, report.notes) == (1, "theirs", 0.5, [])


def test_an_edited_file_is_read_again(run):
    run(RIGHT)
    assert score(run([RIGHT[0], {"id": "two:0", "plan": ["x"]}])) == 0.5


def test_unknown_repeated_and_missing_ids_are_named_and_a_missing_plan_is_empty(
    run, tmp_path, caplog
):
    report = run([RIGHT[0], {"id": "one:0", "plan": ["x"]}, {"id": "three:0", "plan": ["a"]}])
    theirs = report.planners["theirs"]
    assert (score(report), theirs.empty, theirs.failed) == (0.5, 1, 0)
    stored = cppkit.report.summarize(cppkit.load_results(tmp_path / "run")).notes
    for note, fault, id_ in zip(
        stored, ("unknown", "repeated", "missing"), ("three:0", "one:0", "two:0"), strict=True
    ):
        assert fault in note
        assert id_ in note
        assert note in caplog.text


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"plan": "1. c\n2. d"}, 1),
        ({"steps": [" c", "d "], "model": "theirs"}, 1),
        ({"plan": ["c", "d", "e"]}, 1),
        ({"plan": None}, 0.5),
        ({}, 0.5),
    ],
)
def test_a_plan_may_be_written_in_other_ways(run, row, expected):
    assert score(run([RIGHT[0], {"id": "two:0", **row}])) == expected


def test_plans_past_the_horizon_are_cut_and_the_report_says_so(run):
    assert "1 of 2 plans were cut" in run([RIGHT[0], {"id": "two:0", "plan": [*"cde"]}]).notes[0]


def test_class_numbers_do_not_score_zero_in_silence(run):
    report = run([{"id": "one:0", "plan": [0, 1]}, {"id": "two:0", "plan": [2, 3]}])
    assert score(report) == 0
    assert "has class numbers for steps" in report.notes[0]


def test_a_file_whose_plans_have_another_name_is_refused(run):
    with pytest.raises(cppkit.InputError, match="has a `plan`"):
        run([{"id": "one:0", "output": ["a", "b"]}])


@pytest.mark.parametrize("path", ["run/theirs.jsonl", "run/planners/theirs/predictions.jsonl"])
def test_a_file_dropped_into_the_run_folder_is_pointed_out_and_kept(run, tmp_path, caplog, path):
    run(RIGHT, path, planners=["typical"])
    assert f"{tmp_path / path} has plans that this run does not score" in caplog.text
    assert rows(tmp_path / path) == RIGHT


def test_a_file_that_the_run_would_write_over_is_refused_and_kept(run, tmp_path):
    with pytest.raises(cppkit.InputError, match="would write or remove"):
        run(RIGHT, path := "run/planners/theirs/predictions.jsonl")
    assert rows(tmp_path / path) == RIGHT


def test_a_blank_step_is_none_and_a_row_without_a_plan_is_named(tmp_path):
    path = tmp_path / "p.jsonl"
    path.write_text('{"id": "a", "plan": ["boil", " "]}\n{"id": "b", "Plan": ["pour"]}')
    plans, notes = Predictions(path=path).recorded(["a", "b"])
    assert [plan.steps for plan in plans] == [["boil"], []]
    assert notes == ["p.jsonl has rows with no `plan`, scored as empty (1): b."]
