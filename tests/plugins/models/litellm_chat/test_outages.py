import json
import threading
from hashlib import sha256

import pytest
from PIL import Image

import cppkit
from cppkit import Clip, CppkitError, Failure, Picture
from tests import labelling
from tests.loopback import Fault, Raw
from tests.plugins.models.litellm_chat.talking import chat, numbered, request

ROUND = 4


def refusal(status, message):
    return Raw(status, json.dumps({"error": {"code": status, "message": message}}, indent=2))


@pytest.fixture
def videos(tmp_path):
    (tmp_path / "film.mp4").write_bytes(b"a film")
    return [request(Clip(path=tmp_path / "film.mp4"), str(number)) for number in range(20)]


def in_rounds(reply):
    """No call is answered until a whole round is in flight, which is the worst case."""
    first, count = threading.Barrier(ROUND, timeout=60), iter(range(10_000))
    return lambda call: (next(count) < ROUND and first.wait(), reply)[1]


@pytest.mark.parametrize(
    ("status", "said", "probes"),
    [
        (404, "This model models/old is no longer available to new users. Move on", 0),
        (400, "User location is not supported for the API use", 0),
        (403, "Your project has been denied access. Contact support", 0),
        (429, "Your project has exceeded its monthly spending cap", 0),
        (400, "Dieses Konto ist gesperrt", 1),
        (403, "Accept the new terms first", 1),
        (404, "That one has left us", 1),
        (423, "Locked by an administrator", 1),
        (429, "The allowance for December is used up", 3),  # with its two retries
        (429, "Budget exceeded. Please retry in 0.01s", 3),
        (503, "Your plan has no capacity", 3),
    ],
)
def test_a_dead_account_costs_one_round_whatever_its_words(server, videos, status, said, probes):
    server.answer = in_rounds(refusal(status, said))
    with pytest.raises(CppkitError) as raised:
        chat(server.gemini(concurrency=ROUND, retries=2)).complete(videos)
    assert raised.value.message.endswith(f": {said}.")
    assert [len(call.videos) for call in server.calls] == [1] * ROUND + [0] * probes


def test_refusals_are_alike_whatever_ids_they_hold(server):
    server.answer = lambda call: refusal(400, f"Request {sha256(call.text.encode()).hexdigest()}")
    with pytest.raises(CppkitError, match="3 calls in a row"):
        chat(server.openai(concurrency=1)).complete(numbered(20))


def test_a_dead_account_is_told_from_videos_that_are_gone(server):
    gone = refusal(403, "The caller does not have permission")
    links = [request(Clip(url=f"https://youtu.be/v{number}")) for number in range(10)]
    server.answer = gone
    with pytest.raises(CppkitError, match="does not have permission"):
        chat(server.gemini(concurrency=1)).complete(links)
    assert len(server.calls) == 3 + 1
    server.answer = lambda call: "OK" if "Say OK" in call.text else gone
    assert [each.kind for each in chat(server.gemini()).complete(links)] == ["provider"] * 10


def test_an_error_under_status_200_keeps_its_words(server):
    server.answer = Raw(200, {"error": {"code": "upstream", "message": "No provider is free"}})
    for failure in chat(server.openai(retries=0, concurrency=1)).complete(numbered(2)):
        assert failure.message.endswith(": No provider is free.")


def test_an_account_that_dies_on_the_way_stops_the_run_and_loses_nothing(server, spec):
    server.answer = ["Hello"] * 5 + [refusal(400, "Out of tokens")]
    with pytest.raises(CppkitError, match=r"3 calls in a row .*: Out of tokens"):
        chat(spec(concurrency=1)).complete(numbered(10))
    assert len(server.calls) == 5 + 3 + 1
    server.answer = "Again"
    replies = chat(spec()).complete(numbered(10))
    assert [reply.text for reply in replies] == ["Hello"] * 5 + ["Again"] * 5


def test_a_model_that_takes_no_media_stops_the_run(server, videos, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "frame.png")
    pictures = [request(Picture(path=tmp_path / "frame.png"), str(n)) for n in range(20)]
    no = refusal(400, "Text only")
    server.answer = lambda call: no if call.videos or call.pictures else "OK"
    for requests in (videos, pictures):
        server.calls.clear()
        with pytest.raises(CppkitError, match="Text only"):
            chat(server.gemini(concurrency=1)).complete(requests)
        assert len(server.calls) == 3 + 2


def test_an_outage_stops_the_run_soon(server):
    server.answer = ["Hello", Fault.SERVER_ERROR]
    with pytest.raises(CppkitError, match=r"16 calls in a row .*: The server had an error"):
        chat(server.openai(retries=0, concurrency=1)).complete(numbered(1000))
    assert len(server.calls) == 1 + 16 + 1


@pytest.mark.parametrize(
    "fault",
    [
        Fault.SERVER_ERROR,
        refusal(400, "Too long"),
        refusal(403, "Your input was flagged"),
        refusal(400, "The model cannot read it: header not found"),
    ],
)
def test_hopeless_items_fail_alone_also_where_they_are_all_that_is_left(server, fault):
    hopeless = {str(number) for number in range(20)}
    server.answer = lambda call: fault if call.text in hopeless else "Hello"
    for _ in ("run", "rerun"):
        results = chat(server.openai(retries=0, concurrency=2)).complete(numbered(24))
        assert [isinstance(each, Failure) for each in results] == [True] * 20 + [False] * 4


def test_a_run_with_one_hopeless_item_in_a_hundred_finishes_and_so_does_its_rerun(server, tmp_path):
    def answer(call):
        is_hopeless = all(keyword in call.text for keyword in labelling.keywords_of("v7"))
        return Fault.SERVER_ERROR if is_hopeless else labelling.answer(call)

    server.answer = answer
    root = labelling.write_crosstask(tmp_path / "data", videos=12)
    pipeline = labelling.write_pipeline(tmp_path, root, server, concurrency=4)
    for _ in ("run", "rerun"):
        cppkit.run(pipeline, until="label")
        assert len((tmp_path / "run/labels.jsonl").read_text().splitlines()) == 12 * 7 - 1
        assert len((tmp_path / "run/failures.jsonl").read_text().splitlines()) == 1
