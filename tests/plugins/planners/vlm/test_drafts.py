import json
import shutil

import pytest
import yaml

import cppkit
from cppkit import Component, CppkitError, Example, Failure, Plan, Query
from cppkit_plugins.planners.vlm import drafts


class Roll(Component):
    """Its plan is the list of the videos that it was fitted on, and of the keywords that it got."""

    videos: list[str] = []

    def fit(self, train, validation, workdir):
        return Roll(videos=sorted({example.video for example in train}))

    def plan(self, queries):
        return [Plan(steps=[*self.videos, *query.keywords]) for query in queries]


class Fixed(Component):
    answer: Plan | Failure

    def plan(self, queries):
        return [self.answer] * len(queries)


def example(video, **fields):
    steps = {"generic": ["cut", "fry"], "customized": ["label"]}
    return Example(id=video, video=video, split="train", step=0, task="toast", **steps | fields)


def test_a_training_draft_knows_neither_its_own_video_nor_the_keywords(tmp_path):
    train = [example(f"v{number}", keywords=["no eggs"]) for number in range(30)]
    found = drafts.training_drafts(Roll(), train, train, tmp_path)
    for each, draft in zip(train, found, strict=True):
        assert each.video not in draft and "no eggs" not in draft and len(draft) == 27
    assert drafts.training_drafts(None, train, train, tmp_path) == found  # they were kept


def test_a_draft_planner_that_knows_the_video_is_refused(tmp_path):
    knowing = Fixed(answer=Plan(steps=["cut"], sources=["v"]))
    with pytest.raises(CppkitError, match="that very video"):
        drafts.training_drafts(knowing, [example("v")], [example("v")], tmp_path)


def test_the_draft_comes_before_the_keywords_and_stays_text(tiny):
    query = drafts.DraftedQuery(task="toast", keywords=["jam"], draft=["cut the <image>"])
    text = tiny()._backbone.preprocessor.sample(query).text
    assert text.index("1. cut the") < text.index("jam") and "<image>" not in text


def test_a_missing_draft_is_told_and_a_failed_one_fails_the_plan(tiny):
    def plan(failure):
        planner = tiny(draft=Fixed(answer=failure), targets=None, max_tokens=2)
        return planner.plan([Query(task="toast")])[0]

    assert "There was no draft: Unknown task." in plan(Failure(message="Unknown task.")).warnings
    assert plan(Failure(message="Down.", kind="provider")).kind == "provider"


@pytest.mark.slow
def test_the_draft_planner_travels_in_the_trained_folder(tiny, tmp_path):
    rows = [
        {"video": video, "split": "test" if video == "d" else "train", "task": "toast", "step": s}
        for video in "abcd"
        for s in ("cut", "fry")
    ]
    (tmp_path / "steps.jsonl").write_text("\n".join(map(json.dumps, rows)))
    tuned = {"use": "vlm", "model": str(tiny().model), "prompt": str(tiny().prompt)}
    tuned |= {"draft": "typical", "targets": {"judge": "exact", "customizer": "reference"}}
    tuned |= {"max_tokens": 20, "train": {"epochs": 2, "rank": 1}}
    pipeline = {"dataset": {"use": "table", "path": "steps.jsonl"}, "planners": {"tuned": tuned}}
    (tmp_path / "p.yaml").write_text(yaml.dump(pipeline | {"output": "run", "judge": "exact"}))
    cppkit.run(tmp_path / "p.yaml")
    shutil.move(tmp_path / "run/planners/tuned", tmp_path / "moved")
    shutil.rmtree(tmp_path / "run")
    moved = cppkit.build(cppkit.Planner, tmp_path / "moved")
    assert moved.draft.plan([Query(task="toast")])[0].steps[-1] == "fry"
    assert isinstance(moved.plan([Query(task="toast")])[0], Plan)
