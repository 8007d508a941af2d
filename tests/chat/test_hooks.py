import pytest
from hypothesis import given
from hypothesis import strategies as st

from cppkit import ChatRequest, Failure, Message, Planner, Query, build
from cppkit.chat import Reader, ask, complete, ends_json, find_json
from cppkit.testing import FakeChat

TEXT = "\n Add 1.5 cups of milk. Stir it.\n"
RAN_ON = Failure(kind="cut-off", message="too long", partial='{"eggs": 2} I hope that this')


class Able(FakeChat):
    takes_stop: bool = True
    streams: bool = True


def request(**hooks):
    return ChatRequest(messages=[Message(parts=["Hi"])], **hooks)


@given(st.sets(st.integers(0, len(TEXT))))
def test_how_a_reply_is_split_does_not_change_where_it_ends(cuts):
    reader = Reader(request(stop=lambda text: text.endswith(".")))
    kept = (reader.read(TEXT[:cut]) for cut in [*sorted(cuts), len(TEXT)])
    assert next(filter(None, kept)) == "Add 1.5 cups of milk."


def test_a_hook_that_counts_on_the_prefill_does_not_end_a_reply_in_its_preamble():
    asked = request(prefill='{"eggs":', stop=ends_json, accept=lambda text: "}" in text)
    assert Reader(asked).read('2 eggs: {"eggs": 2} or so') == '2 eggs: {"eggs": 2}'
    assert Reader(asked).read('{"eggs": 2} or so') == '{"eggs": 2}'


def test_a_model_that_cannot_stop_is_not_asked_again_for_running_on():
    def eggs(chat):
        return ask(chat, [request(stop=ends_json)], lambda _, reply: find_json(reply.text))

    assert eggs(chat := FakeChat(replies=[RAN_ON])) == [{"eggs": 2}]
    assert len(chat.requests) == 1
    assert eggs(Able(replies=[RAN_ON])) == [RAN_ON]


def test_watch_gets_the_whole_reply_only_of_a_model_that_does_not_stream():
    seen = []
    complete(FakeChat(replies=["Whole"]), [request(watch=seen.append)])
    complete(Able(replies=["Shown already"]), [request(watch=seen.append)])
    assert seen == ["Whole"]


@pytest.mark.parametrize(
    "thought",
    [
        "<thought>\n1. Find the pan\n2. Weigh it up\n",
        Failure(kind="cut-off", message="", partial="[THINK]\n1. Find the pan\n2. Weigh it\n3."),
        Failure(
            kind="cut-off", message="", partial="Hmm, toast.\n1. Find the pan\n2. Weigh it\n3."
        ),
    ],
)
def test_a_planner_takes_a_cut_off_thought_for_a_cut_off_reply(thought):
    planner = build(Planner, {"use": "llm", "chat": FakeChat(replies=[thought])})
    [failure] = planner.plan([Query(task="make toast")])
    assert (failure.kind, failure.partial) == ("cut-off", "")
