import pytest

import cppkit
from cppkit import Component, Customization, Example, Failure
from cppkit.testing import FakeEncoder, FakeJudge
from cppkit_plugins.planners.vlm.consensus import Consensus
from cppkit_plugins.planners.vlm.options import Targets
from cppkit_plugins.planners.vlm.targets import corrected, with_targets

TOAST = ["slice bread", "whisk eggs", "melt butter", "fry slowly", "serve warm"]


class Shouting(Component):
    def customize(self, requests):
        return [
            Customization(steps=[{"text": step.upper()} for step in request.steps])
            for request in requests
        ]


class Failing(Component):
    def customize(self, requests):
        return [Failure(message="Down.")] * len(requests)


def example(video, step=0, **fields):
    fields = {"generic": ["cut", "fry"], "customized": ["label"], "task": "toast"} | fields
    return Example(id=f"{video}:{step}", video=video, split="train", step=step, **fields)


@pytest.mark.parametrize(
    ("steps", "target"),
    [("abc", "abc"), ("ac", "ac"), ("xaybz", "xaybz"), ("cxa", "acx"), ("xy", "xy")],
)
def test_the_target_is_the_draft_less_what_the_video_lacks_plus_what_it_has(steps, target):
    pairs = [(index, "abc".index(step)) for index, step in enumerate(steps) if step in "abc"]
    assert corrected([*"abc"], [*steps], pairs) == [*target]


@pytest.mark.parametrize(("judge", "second"), [(FakeJudge(), "fry"), (None, "boil")])
def test_the_target_keeps_the_drafts_words_and_is_tailored_to_the_keywords(judge, second):
    examples = [example("plain"), example("wished", keywords=["loud"])]
    targets = Targets(judge=judge, customizer=Shouting())
    learnt = with_targets(examples, [["Cut.", "boil"]] * 2, targets)
    assert [each.customized for each in learnt] == [["Cut.", second], ["CUT.", second.upper()]]


def test_the_label_is_learnt_where_no_answer_can_be_made(caplog):
    examples = [example("no draft"), example("wished", keywords=["loud"])]
    assert (
        with_targets(examples, [[], ["cut"]], Targets(judge=None, customizer=Failing())) == examples
    )
    assert "2 answers could not be made" in caplog.text


def test_extra_wishes_are_other_examples_own_and_only_those_that_change_the_answer():
    wishes = ["no garlic", "no butter", "no saffron"]
    examples = [example(wish, keywords=[wish]) for wish in wishes]
    starts = [["add salt and saffron"], ["boil rice"], ["boil rice"]]
    [extra] = with_targets(examples, starts, Targets(judge=None, extra_wishes=3))[3:]
    assert (extra.video, extra.keywords) == ("no garlic", ["no saffron"])
    assert "salt" in extra.customized[0] and "saffron" not in extra.customized[0]


def test_an_extra_answer_that_still_breaks_its_wish_is_not_learnt(caplog):
    examples = [example("a"), example("b", keywords=["no saffron"])]
    targets = Targets(judge=None, customizer=Shouting(), extra_wishes=1)
    assert len(with_targets(examples, [["add saffron"], ["boil rice"]], targets)) == 2
    assert "added no example" in caplog.text


def test_a_frame_is_answered_from_the_steps_that_its_task_agrees_on():
    videos = [TOAST, TOAST, [*TOAST[:2], "answer phone", *TOAST[2:]], TOAST[1:]]
    train = [example(str(at), generic=steps) for at, steps in enumerate(videos)]
    consensus = Consensus(train, FakeEncoder())
    assert consensus.rest(train[2]) == TOAST
    assert consensus.rest(example("x", 1, generic=["melt some butter", "eat"])) == TOAST[2:]
    assert consensus.rest(example("x", 9, generic=["wave goodbye"])) == TOAST[-1:]
    assert consensus.rest(example("x", task="soup")) == ["cut", "fry"]


@pytest.mark.parametrize(
    "options", [{"targets": {}}, {"draft": "typical", "targets": {"consensus": {}}}]
)
def test_targets_need_one_plan_to_start_from(options):
    with pytest.raises(cppkit.CppkitError, match="needs either a `draft` or"):
        cppkit.build(cppkit.Planner, {"use": "vlm", "train": {}, **options})
    # With no training they play no part, and a stored planner may have them.
    assert cppkit.build(cppkit.Planner, {"use": "vlm", **options}).targets


def test_videos_without_frames_shape_the_consensus_and_are_not_learnt(tiny, tmp_path):
    targets = Targets(consensus={"encoder": FakeEncoder()}, judge=None)
    planner = tiny(targets=targets, train={"epochs": 1})
    framed = example("framed", generic=["slice bread", "nap"], image=tmp_path / "frame.png")
    frameless = [example(name, generic=TOAST) for name in "abc"]
    [learnt], _ = planner._lessons(None, [framed, *frameless], [], tmp_path)
    assert planner.learns_from_text and learnt.customized == TOAST
