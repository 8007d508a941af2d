"""The speed jobs run, and refuse a ratio between results that differ. Nothing here is timed."""

import json
import runpy
import sys

import pytest

import cppkit
from tests.projects import ROOT

BACKBONES = ("llava-1.5", "llava-next")


@pytest.fixture
def speed(monkeypatch, capsys):
    """Runs a job once, on a model of two narrow layers, and gives what it prints."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from speed_jobs import backbones

    monkeypatch.setitem(backbones.SHAPES, "cpu", ((2, 32, 64, 2), (2, 16, 32, 2)))
    monkeypatch.setattr(backbones, "VOCABULARY", 300)
    monkeypatch.setattr(backbones, "GRIDS", [[336, 672]])

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["speed.py", *words, "--repeats", "1", "--json"])
        runpy.run_path(str(ROOT / "benchmarks" / "speed.py"), run_name="__main__")
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("backbone", BACKBONES)
@pytest.mark.slow
def test_training_reads_a_frame_once_for_the_same_loss(speed, backbone):
    found = speed("train", "--backbone", backbone, "--frames", "2")
    assert found["baseline"]["tokens"] > 3.8 * found["cppkit"]["tokens"]
    assert found["cppkit"]["largest_relative_gap"] < 1e-4
    assert "ratio" in found


@pytest.mark.slow
def test_a_trainer_that_lets_one_plan_see_another_gets_no_ratio(speed, monkeypatch):
    from cppkit_plugins.planners.vlm.fast import attention, shared_prefix

    def leaky(prefix, branches, *where):
        return attention.block(prefix, [sum(branches)], *where)

    monkeypatch.setattr(shared_prefix, "block", leaky)
    with pytest.raises(SystemExit, match="The results differ"):
        speed("train", "--frames", "1")


@pytest.mark.slow
def test_predicting_writes_what_generate_does(speed):
    found = speed("predict", "--tokens", "4")
    assert (found["plans"], found["token_agreement"]) == (14, 1)
    assert "ratio" in found["one_subset"]


@pytest.mark.slow
def test_labelling_again_makes_no_call(speed, monkeypatch):
    for name in ("OPENAI_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "put back after the job has replaced it")
    found = speed("label", "--videos", "3", "--latency", "0.01")
    assert (found["calls"], found["rerun_calls"]) == (24, 0)


@pytest.mark.slow
def test_every_control_is_measured_at_both_sizes(speed, monkeypatch):
    from speed_jobs import controls

    monkeypatch.setattr(controls, "SIZES", {"tasks": ((3, 1, 2), (30, 1, 2))})
    found = speed("scale", "--only", "controls")["controls"]["tasks"]
    entries = cppkit.discover().planners.entries.items()
    assert set(found) == {name for name, e in entries if getattr(e.component, "control", False)}
    assert all(len(each["cpu_seconds"]) == 2 for each in found.values())


@pytest.mark.slow
def test_a_door_is_timed_at_both_sizes_beside_its_limit(speed, monkeypatch, tmp_path):
    from speed_jobs import doors
    from speed_jobs.door_inputs import Inputs

    monkeypatch.setattr(doors, "USUAL", {"recipes": 11, "plans": 2, "videos": 10, "narrations": 1})
    found = speed("doors", "--only", "score", "export", "serve", "--times", "2")["doors"]
    sizes = {name: [row["usual"]["size"], row["large"]["size"]] for name, row in found.items()}
    assert sizes == {
        "score": ["2 plans", "4 plans"],
        "export": ["10 videos", "20 videos"],
        "serve": ["11 recipes", "22 recipes"],
    }
    assert "limit" in found["score"]
    folder = Inputs(tmp_path / "inputs")
    assert doors._kernel_seconds(doors.Door("", "", ["-m", "cppkit", "score", folder.plans(1)])) > 0
    assert doors._kernel_seconds(doors.Door("", "", ["-c", "pass"])) == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train --frames 0", "--frames: it must be at least 1"),
        ("train --trl nowhere", "there is no file nowhere"),
        ("label --latency 0", "--latency: it must be more than 0"),
        ("plan --engine nothing x", "There is no engine nothing"),
        ("scale --videos 8", "--videos must be at least 16"),
    ],
)
def test_a_slip_in_an_option_is_named_at_once(speed, capsys, words, cause):
    with pytest.raises(SystemExit) as stop:
        speed(*words.split())
    assert cause in capsys.readouterr().err + str(stop.value)
