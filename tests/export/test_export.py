"""`cppkit export` writes the latest run, whole or not at all."""

import errno
import json

import pytest

import cppkit
from tests.projects import rows
from tests.toy_plugin import TUNED, configure, write_project


@pytest.fixture
def project(toy, tmp_path, cli):
    folder = write_project(tmp_path / "project")
    cppkit.run(configure(folder, planners={"p": TUNED}))
    assert cli("export", folder / "run").code == 0
    return folder


def exported(project):
    files = filter(lambda file: file.is_file(), project.glob("run/export/**/*"))
    return {file.relative_to(project): file.read_bytes() for file in files}


def test_a_full_disk_leaves_the_last_export_whole(toy, project, cli):
    def fill(event):
        if event == "export":
            raise OSError(errno.ENOSPC, "No space left on device")

    before = exported(project)
    cppkit.run(project / "pipeline.yaml", limit=1)
    toy.hooks.append(fill)
    assert "disk is full" in cli("export", project / "run").err
    assert exported(project) == before


def test_a_renamed_planner_is_exported_under_its_new_name_alone(project, cli):
    (project / "run/export/trl/notes.txt").write_text("mine")
    cppkit.run(configure(project, planners={"q": TUNED}))
    assert list(json.loads(cli("export", project / "run", "--json").out)["models"]) == ["q"]
    assert [each.name for each in project.glob("run/export/models/*")] == ["q"]
    assert (project / "run/export/trl/notes.txt").read_text() == "mine"
    assert "no fitted planner 'p'" in cli("export", project / "run", "--planner", "p").err


def test_a_model_is_not_dropped_while_its_planner_waits_to_be_trained(project, cli):
    before = exported(project)
    cppkit.run(project / "pipeline.yaml", until="examples", limit=1)
    assert "has not trained 'p' yet" in cli("export", project / "run").err
    assert exported(project) == before


def test_one_half_leaves_the_other(project, cli):
    before = exported(project)
    for half in ("examples", "models"):
        assert cli("export", project / "run", "--only", half).code == 0
        assert exported(project) == before


def test_a_moved_project_exports_the_same(project, cli, tmp_path):
    before = exported(project)
    project = project.rename(tmp_path / "moved")
    assert cli("export", project / "run").code == 0
    assert exported(project) == before
    assert len(rows(project / "run/export/trl/test.jsonl")) == 4


def test_lost_frames_do_not_shrink_an_earlier_export(project, cli):
    before = exported(project)
    (project / "pizza-00-1.png").unlink()
    code, _, err = cli("export", project / "run")
    assert (code, "pizza-00-1.png" in err) == (2, True)
    assert exported(project) == before
