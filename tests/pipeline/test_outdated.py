"""What a run reads is read once, what it shows is the latest run's, and a folder can be moved."""

import os
import shutil

import pytest

import cppkit
from cppkit import CppkitError, Planner, Query
from cppkit.testing import FakeChat, FakeEncoder
from tests.projects import rows, tiny_dino
from tests.toy_plugin import READER, TUNED, configure, write_project


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project")


def first_steps(project, name="p"):
    return {row["steps"][0] for row in rows(project / f"run/planners/{name}/predictions.jsonl")}


def edit_after(toy, batches, file):
    def edit(event):
        if len(toy.log) == batches:
            file.write_bytes(file.read_bytes() + b" well")

    toy.hooks.append(edit)


def test_a_prompt_that_is_edited_during_a_run_is_read_as_it_was(toy, project):
    edit_after(toy, 2, project / "prompt.txt")
    cppkit.run(configure(project, planners={"p": READER}))
    assert first_steps(project) == {"Bake it"}
    cppkit.run(project / "pipeline.yaml")
    assert first_steps(project) == {"Bake it well"}


@pytest.mark.parametrize("name", ["prompt.txt", "pizza-00-2.png"])
def test_a_file_that_a_plugin_opens_itself_stops_the_run_if_it_changes(toy, project, name):
    before = (project / name).read_bytes()
    edit_after(toy, 2, project / name)
    with pytest.raises(CppkitError, match=f"{name} changed during the run"):
        cppkit.run(configure(project, planners={"p": READER | {"careful": False}}))
    (project / name).write_bytes(before)
    cppkit.run(project / "pipeline.yaml")
    assert (first_steps(project), len(toy.log)) == ({"Bake it"}, 5)


def test_a_fit_whose_frames_changed_under_it_is_not_kept(toy, project):
    before = (project / "pizza-01-0.png").read_bytes()
    edit_after(toy, 0, project / "pizza-01-0.png")
    with pytest.raises(CppkitError, match="changed during the run"):
        cppkit.run(configure(project, planners={"p": TUNED}))
    assert not list(project.glob("run/planners/p/fits/*/weights"))
    (project / "pizza-01-0.png").write_bytes(before)
    cppkit.run(project / "pipeline.yaml")
    assert toy.log.count("fit") == 2


def test_a_touch_during_a_fit_costs_nothing(toy, project):
    toy.hooks.append(lambda event: event == "fit" and os.utime(project / "pizza-01-0.png", (1, 1)))
    cppkit.run(configure(project, planners={"p": TUNED}))
    assert toy.log.count("fit") == 1


def test_a_users_own_files_are_never_cleared(project):
    names = ["mine/planner.yaml", "mine/scores.jsonl", "p/training.png", "p/human-scores.jsonl"]
    files = [project / "run/planners" / name for name in names]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    cppkit.run(configure(project, planners={"p": "typical"}))
    cppkit.run(configure(project, planners={"q": "typical"}))
    assert all(file.exists() for file in files)


def test_a_trial_on_fewer_videos_leaves_the_trained_planner_in_service(project):
    cppkit.run(configure(project, planners={"p": "typical"}))
    cppkit.run(project / "pipeline.yaml", until="examples", limit=1)
    assert cppkit.build(Planner, project / "run/planners/p").plan([Query(task="make a pizza")])


@pytest.mark.parametrize("moved", ["the project", "the run folder alone"])
def test_files_of_the_same_name_in_another_project_are_not_taken(toy, project, tmp_path, moved):
    cppkit.run(configure(project, planners={"p": TUNED}))
    if moved == "the project":
        own, other = project.rename(tmp_path / "moved"), write_project(project)
        run = own / "run"
    else:
        own, other = project, write_project(tmp_path / "other")
        run = (project / "run").rename(other / "run")
    (other / "prompt.txt").write_text("Burn it")
    (other / "pizza-00-0.png").write_text("another frame")
    assert cppkit.load_results(run).examples[0].image.parent == own
    assert cppkit.build(Planner, run / "planners/p").prompt.parent == own


def test_a_new_name_other_decoding_and_a_move_train_nothing(toy, project, tmp_path):
    cppkit.run(configure(project, planners={"p": TUNED}))
    project = project.rename(tmp_path / "moved")
    cppkit.run(configure(project, planners={"q": TUNED, "long": TUNED | {"times": 2}}))
    assert (toy.log.count("fit"), toy.log.count("plan")) == (1, 8)
    shutil.rmtree(project / "run/planners/p")
    assert len(cppkit.build(Planner, project / "run/planners/long").plan([1])[0].steps) == 4


def test_a_trained_folder_plans_after_its_project_is_moved(toy, project, tmp_path):
    cppkit.run(configure(project, planners={"p": TUNED}))
    planner = cppkit.build(Planner, project.rename(tmp_path / "moved") / "run/planners/p")
    assert planner.plan([Query(task="t")])[0].steps[1] == "Bake it"


@pytest.mark.parametrize("picker", ["retrieval", "a trained folder"])
def test_a_picker_shows_its_examples_after_a_move(project, tmp_path, picker):
    registries = cppkit.discover()
    registries.chats.add("fake", FakeChat)
    registries.encoders.add("fake", FakeEncoder)
    spec = {"use": "retrieval", "encoder": "fake", "frame_model": str(tiny_dino(tmp_path))}
    if picker != "retrieval":
        cppkit.run(configure(project, planners={"r": spec}, output="other"), registries=registries)
        spec = "other/planners/r"
    chat = {"use": "fake", "replies": ["1. Bake it"]}
    planners = {"p": {"use": "llm", "chat": chat, "shots": 1, "picker": spec}}
    cppkit.run(configure(project, planners=planners), registries=registries)
    project = project.rename(tmp_path / "moved")
    cppkit.run(project / "pipeline.yaml", registries=registries)
    assert len(list(project.glob("run/planners/p/fits/*.yaml"))) == 1
    planner = cppkit.build(Planner, project / "run/planners/p", registries)
    planner.plan([Query(task="make a pizza", image=project / "pizza-00-1.png")])
    assert planner.chat.requests[-1].messages[1].parts[0].path.is_file()


def test_a_planners_folder_is_the_latest_runs_planner(project):
    cppkit.run(configure(project, planners={"p": "typical"}))
    cppkit.run(configure(project, planners={"p": "keywords-only"}), until="label")
    with pytest.raises(cppkit.InputError, match="not a trained planner"):
        cppkit.build(Planner, project / "run/planners/p")
    cppkit.run(project / "pipeline.yaml")
    planner = cppkit.build(Planner, project / "run/planners/p")
    assert planner.plan([Query(task="make a pizza", keywords=["ham"])])[0].steps == ["Use ham"]


def test_a_planner_may_be_its_own_trained_folder(project):
    first = cppkit.run(configure(project, planners={"p": "typical"}))
    for _ in range(2):
        assert cppkit.run(configure(project, planners={"p": "run/planners/p"})) == first


def test_an_edit_removes_the_old_reports_and_says_so(project, cli):
    path = configure(project, planners=["typical"])
    cppkit.run(path)
    assert "out of date" not in cli("run", path, "--until", "score").err
    assert len(list(project.glob("run/report.*"))) == 5
    assert "out of date" in cli("run", path, "--until", "score", "--set", "metrics=[sr]").err
    assert not list(project.glob("run/report.*"))


def test_labels_probes_and_scores_go_with_their_keys_and_a_trained_planner_stays(project):
    cppkit.run(configure(project, label={}, probes=["frame"]))
    cppkit.run(configure(project, planners=["all-steps"]))
    left = {file.relative_to(project / "run").as_posix() for file in project.rglob("planners/*/*")}
    kept = ["all-steps/predictions.jsonl", "all-steps/scores.jsonl"]
    kept += [
        f"{name}/{part}" for name in ("all-steps", "typical") for part in ("fits", "planner.yaml")
    ]
    assert left == {f"planners/{each}" for each in kept}
    assert not (project / "run/labels.jsonl").exists()


@pytest.mark.parametrize("line", ['{"key": "a"}', "{}", "3", '["key"]', "wrong value"])
def test_a_damaged_journal_line_costs_its_own_item_at_most(project, line):
    path = configure(project, planners=["typical"], label={})
    first = cppkit.run(path)
    for stage in ("label", "predict", "score", "usage"):
        journal = project / f"run/journal/{stage}.jsonl"
        key = rows(journal)[0]["key"] if journal.exists() else ""
        with journal.open("a") as file:
            print(line.replace("wrong value", f'{{"key": "{key}", "value": "x"}}'), file=file)
    assert cppkit.run(path) == first
