from pathlib import Path

import cppkit
from cppkit import Component, Step, Video
from cppkit.testing import FakeEncoder, FakeLocator
from cppkit_plugins.planners.grounded import Grounded
from tests.projects import DRAWN


class Videos(Component):
    frame: Path

    def videos(self):
        framed = [Step(text="boil", image=self.frame)]
        return [
            Video(id="framed", task="tea", steps=framed, split="train"),
            Video(id="bare", task="toast", steps=[Step(text="slice")], split="train"),
            Video(id="held", task="soup", steps=[Step(text="chop")], split="validation"),
            Video(id="scored", task="tea", steps=framed, split="test"),
        ]


def test_a_planner_that_learns_from_text_gets_the_training_videos_without_frames(tmp_path):
    planner = Grounded(chat=None, encoder=FakeEncoder(), locator=FakeLocator())
    dataset = Videos(frame=next(DRAWN.rglob("*.[pj][np]g")))
    pipeline = cppkit.Pipeline(dataset=dataset, planners={"p": planner}, output=tmp_path)
    cppkit.run(pipeline, until="train")
    [stored] = tmp_path.rglob("videos.jsonl")
    videos = map(Video.model_validate_json, stored.read_text().splitlines())
    assert [video.id for video in videos] == ["bare", "framed"]


def test_a_run_lists_the_videos_that_lack_frames_for_as_long_as_they_do(tmp_path):
    class Downloaded(Videos):
        def videos(self):
            steps = [Step(text="boil", image=self.frame)]
            return [video.model_copy(update={"steps": steps}) for video in super().videos()]

    def run(kind):
        dataset = kind(frame=next(DRAWN.rglob("*.[pj][np]g")))
        planners = {"p": cppkit.build(cppkit.Planner, "keywords-only")}
        cppkit.run(
            cppkit.Pipeline(dataset=dataset, planners=planners, output=tmp_path), until="examples"
        )
        return [file.read_text() for file in tmp_path.glob("without-frames.txt")]

    assert (run(Videos), run(Downloaded)) == (["bare\nheld\n"], [])
