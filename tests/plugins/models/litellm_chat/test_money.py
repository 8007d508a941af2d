from datetime import date

import pytest

from cppkit import Clip, CppkitError, InputError, Meter, Usage, watching
from tests.loopback import Fault
from tests.plugins.models.litellm_chat.talking import Listener, chat, numbered, request


@pytest.mark.parametrize(
    ("model", "options", "cost"),
    [
        ("gpt-6-luna", {}, 0.00015),  # 1,000 tokens at $0.10 a million, and 100 at $0.50
        ("gpt-6-luna", {"price": {"input": 0, "output": 0}}, 0),
        ("my/model", {"price": {"input": 2, "output": 10}}, 0.003),
        ("my/model", {}, None),
    ],
)
def test_real_calls_are_charged_and_an_unknown_price_is_not_zero(server, model, options, cost):
    server.answer = [Fault.SERVER_ERROR, Fault.CUT_OFF, "Hello"]
    with watching(meter := Meter()):
        for _ in range(3):
            chat(server.openai(model, **options)).complete([request()])
    usage = meter.usage[""][f"openai/{model}"]
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (2, 2000, 200)
    assert usage.cost == (cost and pytest.approx(2 * cost))


def test_the_budget_stops_a_batch_and_the_rest_follows_later(server):
    model = chat(server.openai(concurrency=1))
    with watching(Meter(max_cost=0.0004)), pytest.raises(CppkitError, match="max_cost"):
        model.complete(numbered(5))
    assert len(server.calls) == 3
    model.complete(numbered(5))
    assert len(server.calls) == 5


def test_a_budget_needs_a_price(server):
    with watching(Meter(max_cost=1)), pytest.raises(InputError, match=r"price .* is unknown"):
        chat(server.openai("my/model")).complete([request()])
    assert server.calls == []


def test_an_estimate_needs_no_key_and_no_call(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    asked = request("egg " * 995, max_tokens=300)
    name, usage = chat(server.openai()).estimate(asked)
    assert (name, usage.calls, usage.output_tokens) == ("openai/gpt-6-luna", 1, 100)
    assert usage.cost == pytest.approx(0.00015, rel=0.01)
    assert chat(server.openai(service_tier="flex")).estimate(asked)[1].cost == usage.cost / 2
    assert chat(server.openai("my/model")).estimate(asked)[1].cost is None
    assert server.calls == []


def test_a_cached_request_is_estimated_at_nothing(server):
    model = chat(server.openai())
    model.complete([request()])
    assert model.estimate(request())[1] == Usage()


def test_a_video_is_estimated_by_the_length_of_its_cut(server):
    clip = Clip(url="https://youtu.be/abc", start=10, end=70)
    assert chat(server.gemini()).estimate(request(clip))[1].input_tokens == 4 + 60 * 100


def test_a_retired_model_is_warned_of_once(server):
    model = chat(server.openai("gpt-5-mini"))
    with watching(listener := Listener()):
        for each in numbered(2):
            model.complete([each])
            model.close()
    assert sum("shut down on 2026-12-11" in text for text in listener.heard) == 1


def test_the_warning_starts_three_months_ahead_and_names_the_successor(server):
    profile = chat(server.openai("gpt-4o-mini"))._profile
    assert profile.end_warning(date(2026, 9, 1)) is None
    assert "2027-01-14. Its successor is gpt-6-luna" in profile.end_warning(date(2026, 11, 1))
