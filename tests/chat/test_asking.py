import pytest

from cppkit import ChatRequest, Failure, Message
from cppkit.chat import BlockedPrompt, ReplyCache, ask
from cppkit.testing import FakeChat

QUESTION = ChatRequest(messages=[Message(parts=["How many eggs?"])], max_tokens=10)


class Cached:
    """Uses the cache as a real chat model does."""

    def __init__(self, *replies):
        self.inner = FakeChat(replies=list(replies))
        self.cache = ReplyCache("model")

    def complete(self, requests):
        return [self.cache.get(request) or self.call(request) for request in requests]

    def call(self, request):
        [reply] = self.inner.complete([request])
        if not isinstance(reply, Failure):
            self.cache.put(request, reply)
        return reply


def number(index, reply):
    if not reply.text.isdigit():
        raise ValueError("it is not a number")
    return int(reply.text)


def test_the_model_is_told_why_its_reply_was_rejected():
    chat = FakeChat(replies=["three", "3"])
    assert ask(chat, [QUESTION], number) == [3]
    rejected, correction = chat.requests[1].messages[1:]
    assert (rejected.role, rejected.parts) == ("assistant", ["three"])
    assert "it is not a number" in correction.parts[0]


def test_only_rejected_items_are_asked_again_and_order_is_kept():
    chat = FakeChat(replies=["1", "two", "3", "2"])
    assert ask(chat, [QUESTION] * 3, number) == [1, 2, 3]
    assert len(chat.requests) == 4


def test_attempts_are_bounded_and_the_last_reply_is_shown():
    chat = FakeChat(replies=["many"])
    [failure] = ask(chat, [QUESTION], number, attempts=2)
    assert (failure.kind, failure.partial, len(chat.requests)) == ("unreadable", "many", 2)


@pytest.mark.parametrize("first", ["three", Failure(kind="cut-off", message="", partial="1")])
def test_a_rerun_does_not_pay_again_for_a_reply_that_was_put_right(first):
    assert ask(Cached(first, "four", "3"), [QUESTION], number) == [3]
    rerun = Cached("9")
    assert ask(rerun, [QUESTION], number) == [3]
    assert rerun.inner.requests == []


def test_a_rejected_reply_is_not_kept():
    ask(Cached("three"), [QUESTION], number)
    assert ReplyCache("model").get(QUESTION) is None


def test_a_cut_off_reply_gets_twice_the_room_each_time():
    chat = FakeChat(replies=[Failure(kind="cut-off", message="", partial="1")])
    ask(chat, [QUESTION], number, attempts=4)
    assert [request.max_tokens for request in chat.requests] == [10, 20, 40, 80]


def test_a_blocked_prompt_is_sent_once():
    chat = FakeChat(replies=[BlockedPrompt(message="SAFETY")])
    [failure] = ask(chat, [QUESTION], number)
    assert (failure.kind, failure.message, len(chat.requests)) == ("blocked", "SAFETY", 1)


def test_a_reply_is_read_without_its_thinking_and_a_thought_alone_gets_more_room():
    chat = FakeChat(replies=["[THINK]2", "[THINK]2[/THINK]\n3"])
    assert ask(chat, [QUESTION], number) == [3]
    assert [request.max_tokens for request in chat.requests] == [10, 20]


@pytest.mark.parametrize(
    ("kind", "calls"),
    [("blocked", 3), ("empty", 3), ("refused", 1), ("provider", 1), ("media", 1), ("dry-run", 1)],
)
def test_only_failures_that_may_pass_are_asked_again(kind, calls):
    chat = FakeChat(replies=[Failure(kind=kind, message="")])
    assert ask(chat, [QUESTION], number)[0].kind == kind
    assert len(chat.requests) == calls


def test_what_is_no_request_keeps_its_place_and_takes_no_call():
    chat, failure = FakeChat(replies=["2"]), Failure(kind="unreadable", message="known already")
    assert ask(chat, [7, QUESTION, failure], number) == [7, 2, failure]
    assert len(chat.requests) == 1
