"""What stands in for a chat model or a judge has its abilities, and no others."""

from inspect import getattr_static  # how runtime protocols look, from Python 3.12

import pytest

import cppkit
from cppkit import ApproximateJudge, ChatJudge, ChatModel, Judge, TakesPrefill, TakesVideo
from cppkit.component.base import forwarding
from cppkit.pipeline.dry_run import CountingChat
from cppkit.stages.score import JournaledJudge
from cppkit.stages.work import Work


@pytest.mark.parametrize(("model", "takes_video"), [("gemini/x", True), ("openai/x", False)])
def test_a_counted_chat_declares_what_the_real_one_does(model, takes_video):
    chat = cppkit.build(ChatModel, {"use": "litellm", "model": model})
    counted = forwarding(CountingChat, chat, "chat")(chat=chat, seen=set())
    assert all(getattr_static(counted, name) for name in ("takes_video", "takes_stop", "streams"))
    assert isinstance(counted, TakesVideo) and not isinstance(counted, TakesPrefill)
    assert (counted.takes_video, counted.batch_hint) == (takes_video, chat.batch_hint)


def test_a_journaled_judge_declares_what_the_real_one_does():
    llm = JournaledJudge.of(cppkit.build(Judge, {"use": "llm", "few_shot": "coin"}), Work())
    exact = JournaledJudge.of(cppkit.build(Judge, "exact"), Work())
    assert getattr_static(llm, "chat") and getattr_static(exact, "rating_note")
    assert llm.few_shot == "coin"
    assert [isinstance(each, ChatJudge) for each in (llm, exact)] == [True, False]
    assert [isinstance(each, ApproximateJudge) for each in (llm, exact)] == [False, True]
