"""A project that commit 0d19501 labelled, trained, judged and stopped, and that has moved since.

Its provider listens nowhere, so any call would fail. The files are never rewritten.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import cppkit
from cppkit import ChatRequest, Message
from tests.projects import rows

STORED = Path(__file__).parent / "1-trained"
REFITTED = {"retrieval"}  # planners whose version was raised since


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = shutil.copytree(STORED, tmp_path / "moved")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder / "site")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("CPPKIT_CACHE", str(folder))
    with closing(sqlite3.connect("replies.sqlite")) as replies:
        replies.executescript(Path("replies.sql").read_text())
    return folder


def fits(run):
    found = (fit for fit in run.glob("planners/*/fits/*") if fit.is_dir())
    return {fit.relative_to(run): files(fit) for fit in found if fit.parts[-3] not in REFITTED}


def files(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def scores(report):
    kept = {name: each for name, each in report["planners"].items() if name not in REFITTED}
    return {name: {m: v["mean"] for m, v in each["metrics"].items()} for name, each in kept.items()}


def test_it_resumes_with_no_call_and_no_training(project):
    Path("replies.sqlite").unlink()  # the journals alone hold it all
    left_out = {f"planners.{name}": None for name in REFITTED}
    report = cppkit.run("pipeline.yaml", left_out).model_dump()
    assert files(project / "run/journal") == files(STORED / "run/journal")
    assert fits(project / "run") == fits(STORED / "run")
    stored = json.loads((STORED / "run/report.json").read_text())
    assert scores(report) == scores(stored)
    for name, metric in stored["metrics"].items():  # so old runs and new ones can be compared
        assert report["metrics"][name]["signature"] == metric["signature"]


@pytest.mark.parametrize("edits", [{}, {"planners.tuned": "typical"}])
def test_a_partial_run_keeps_its_results_unless_the_pipeline_was_edited(project, edits):
    cppkit.run("pipeline.yaml", edits, until="examples")
    for file in ("report.md", "planners/tuned/planner.yaml", "planners/tuned/scores.jsonl"):
        assert (project / "run" / file).exists() == (not edits)
    assert (project / "run/planners/few-shot/planner.yaml").exists()


def test_its_replies_serve_a_new_run_folder(project):
    report = cppkit.run("pipeline.yaml", {"output": "new", "planners": {}}, until="label")
    assert report.dataset.examples["train"] == 4
    assert rows(project / "new/labels.jsonl") == rows(STORED / "run/labels.jsonl")
    assert cppkit.estimate("pipeline.yaml", {"output": "new"}, until="label").total.calls == 0


def test_a_local_models_stopped_reply_is_found(project):
    chat = cppkit.build(cppkit.ChatModel, {"use": "transformers", "model": "models/llava"})
    request = ChatRequest(messages=[Message(parts=["Name a fruit."])], stop=lambda text: True)
    with cppkit.watching(meter := cppkit.Meter()):
        assert len(chat.complete([request])[0].text) == 4
    assert meter.usage == {}


def test_its_stopped_training_goes_on_from_its_checkpoint(project, caplog):
    caplog.set_level("INFO", "cppkit")
    cppkit.run("stopped.yaml")
    assert "in 6 steps, from step 3" in caplog.text
    (fit,) = (each for each in project.glob("stopped/planners/tuned/fits/*") if each.is_dir())
    assert [row["step"] for row in rows(fit / "training.jsonl")] == [1, 2, 3, 4, 5, 6]


def test_its_fine_tune_is_kept_under_another_name_and_other_decoding(project):
    spec = {"use": "vlm", "model": "models/llava", "prompt": "prompt.jinja", "max_tokens": 3}
    spec["train"] = {"epochs": 1, "batch_size": 2, "rank": 1}
    for _ in range(2):
        cppkit.run("pipeline.yaml", {"planners": {"short": spec}}, until="train")
    (stored,) = (each for each in STORED.glob("run/planners/tuned/fits/*") if each.is_dir())
    planner = cppkit.build(cppkit.Planner, "run/planners/short")
    assert (planner.max_tokens, planner.weights.parent.name) == (3, stored.name)
    assert files(planner.weights.parent) == files(stored)


def test_its_retrieval_fit_plans(project):
    file = project / "run/planners/retrieval/planner.yaml"
    file.write_text(file.read_text().replace("/tmp/project", str(project)))
    planner = cppkit.build(cppkit.Planner, file.parent)
    query = cppkit.Query(task="make tea", image=project / "frames/2-1.png")
    assert any(step.startswith("Serve") for step in planner.plan([query])[0].steps)
