import itertools
import threading
import time

import pytest
from pydantic import BaseModel

from cppkit import CppkitError, Meter, Monitor, watching
from cppkit.chat import ends_json
from cppkit.testing import check_chat
from cppkit.text import announcer, repeats
from tests.loopback import INPUT_TOKENS, OUTPUT_TOKENS, Fault, Raw, Stream
from tests.plugins.models.litellm_chat.talking import KEY, chat, request

LOOP = "1. Whisk\n2. Fry\n3. Fry\n4. Fry\n"
ENDED = "1. Whisk\n2. Fry\n3. Fry"


def streamed(text="Hi"):
    return request(text, watch=lambda text: None)


def charged(model, requests):
    with watching(meter := Meter()):
        replies = model.complete(requests)
    return replies, meter.usage[""][model.model]


def test_it_does_what_it_declares(server, spec):
    server.answer = "Apple, pear and plum"
    check_chat(chat(spec()))


def test_a_step_reaches_the_monitor_before_the_next_is_sent(server, spec):
    shown, arrived = [], threading.Event()

    def pieces():
        yield from ("1. Whi", "sk\n")
        yield "2. Fry\n" if arrived.wait(60) else "2. Too late\n"

    class Steps(Monitor):
        def step(self, text):
            shown.append(text)
            arrived.set()

    server.answer = Stream(pieces())
    with watching(Steps()):
        [reply] = chat(spec()).complete([request(watch=announcer())])
    assert (shown, reply.text) == (["Whisk", "Fry"], "1. Whisk\n2. Fry\n")


def test_a_stream_is_charged_like_a_whole_call(server, spec):
    _, whole = charged(chat(spec()), [request("a")])
    _, usage = charged(chat(spec()), [streamed("b")])
    assert [call.streamed for call in server.calls] == [False, True]
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (
        1,
        INPUT_TOKENS,
        OUTPUT_TOKENS,
    )
    assert usage.cost == pytest.approx(whole.cost)


def test_stop_closes_an_endless_stream_which_is_charged_and_cached(server, spec):
    def pieces():
        yield "1. Whisk\n"
        for number in itertools.count(2):
            yield f"{number}. Fry\n"
            time.sleep(0.005)

    server.answer = stream = Stream(pieces())
    [reply], usage = charged(chat(spec()), [request(stop=repeats)])
    assert reply.text == ENDED
    assert stream.hung_up.wait(60)
    assert usage.calls == 1 and min(usage.input_tokens, usage.output_tokens, usage.cost) > 0
    assert (chat(spec()).complete([request(stop=repeats)]), len(server.calls)) == ([reply], 1)


def test_a_server_that_states_no_usage_is_not_taken_to_be_free(server, spec):
    server.answer = Stream(["Hello"], usage=False)
    assert charged(chat(spec()), [streamed()])[1].cost > 0


def test_json_is_not_streamed_since_it_ends_by_itself(server, spec):
    class Count(BaseModel):
        eggs: int

    server.answer = '2 eggs: {"eggs": 2}'
    asked = request(response_schema=Count, prefill='{"eggs":', stop=ends_json)
    assert chat(spec()).complete([asked])[0].text == server.answer
    assert not server.calls[0].streamed


@pytest.mark.parametrize("fault", [Fault.EMPTY, Fault.BLOCKED, Fault.CUT_OFF])
def test_a_reply_that_is_none_is_the_same_failure_as_without_a_stream(server, spec, fault):
    server.answer = fault
    whole, stream = chat(spec()).complete([request("a"), streamed("b")])
    assert stream == whole


def test_a_refusal_is_one_in_a_stream_too(server):
    server.answer = Fault.REFUSED
    assert chat(server.openai()).complete([streamed()])[0].kind == "refused"


def test_a_reply_that_is_blocked_halfway_is_not_kept(server, spec):
    server.answer = Stream(["1. Whisk\n", Fault.BLOCKED])
    assert chat(spec()).complete([streamed()])[0].kind == "blocked"


@pytest.mark.parametrize("fault", [Fault.RATE_LIMIT, Fault.SERVER_ERROR, Fault.DROPPED])
def test_a_fault_before_or_within_a_stream_is_tried_again_and_the_half_is_charged(
    server, spec, fault
):
    server.answer = [fault, Stream(["Half a ", fault]), "Hello"]
    [reply], usage = charged(chat(spec()), [streamed()])
    assert (reply.text, usage.calls) == ("Hello", 2)
    assert [call.streamed for call in server.calls] == [True] * 3


def test_the_delay_of_a_rate_limit_is_kept(server, spec):
    limit = {"error": {"code": 429, "message": "Slow down."}}
    server.answer = [Raw(429, limit, {"Retry-After": "0.3"}), "Hello"]
    chat(spec()).complete([streamed()])
    assert server.calls[1].time - server.calls[0].time >= 0.3


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault.BAD_KEY, "refused the key"),
        (Fault.UNKNOWN_MODEL, "does not know"),
        (Fault.NO_QUOTA, "quota .* is spent"),
    ],
)
def test_a_lasting_fault_stops_the_run(server, spec, fault, message):
    server.answer = fault
    with pytest.raises(CppkitError, match=message) as raised:
        chat(spec()).complete([streamed()])
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    "refusal",
    [
        None,  # it sends a whole response
        Raw(400, {"error": {"code": 400, "message": "Extra inputs are not permitted."}}),
        Raw(404, {"error": {"code": 404, "message": "No such route."}}),
        Raw(501, {"error": {"code": 501, "message": "Streaming is not implemented."}}),
    ],
)
def test_a_server_without_streams_gives_the_same_replies_and_is_soon_asked_for_none(
    server, spec, refusal
):
    server.streams = False
    server.answer = lambda call: refusal if refusal and call.streamed else LOOP
    seen = []
    requests = [request(text, stop=repeats, watch=seen.append) for text in "abcd"]
    assert [reply.text for reply in chat(spec(concurrency=1)).complete(requests)] == [ENDED] * 4
    assert [text.strip() for text in seen] == [ENDED] * 4
    assert len(server.calls) <= 6


def test_hooks_see_neither_thinking_nor_a_key(server):
    server.answer = f"<think>Hm. Let me see.</think>The key {KEY} works. Bye."
    seen = []
    asked = request(stop=lambda text: text.endswith("."), watch=seen.append)
    assert chat(server.openai()).complete([asked])[0].text == "The key [key] works."
    assert all("The key [key] works.".startswith(text) for text in seen)


def test_what_a_hook_raises_is_not_blamed_on_the_provider(server):
    with pytest.raises(ZeroDivisionError):
        chat(server.openai()).complete([request(watch=lambda text: 1 / 0)])
    assert len(server.calls) == 1
