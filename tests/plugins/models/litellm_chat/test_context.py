import pytest

from tests.loopback import Fault, Raw
from tests.plugins.models.litellm_chat.talking import chat, request


@pytest.fixture(autouse=True)
def no_other_ollama(server, monkeypatch):
    """litellm asks Ollama about a model, at this address where it has forgotten `api_base`."""
    monkeypatch.setenv("OLLAMA_API_BASE", server.url)


@pytest.mark.parametrize("model", ["ollama/my-model", "ollama_chat/my-model", "ollama/llama3"])
@pytest.mark.parametrize("hooks", [{}, {"watch": print}])
def test_a_cut_off_reply_is_known_on_either_route(server, model, hooks):
    server.answer = Fault.CUT_OFF
    [failure] = chat(server.ollama(model)).complete([request(**hooks)])
    assert (failure.kind, failure.partial) == ("cut-off", "1. Whisk\n2. Fr")


def test_ollama_is_given_a_context_that_holds_the_prompt_and_never_shrinks(server):
    requests = [request("Hi"), request("egg " * 6000), request("Bye")]
    replies = chat(server.ollama(concurrency=1)).complete(requests)
    assert [reply.text for reply in replies] == ["Hello"] * 3
    assert [call.body["options"]["num_ctx"] for call in server.calls] == [4096, 16_384, 16_384]
    assert server.calls[1].body["truncate"] is False


def test_a_server_that_read_less_than_it_was_sent_gives_no_reply(server):
    choice = {"message": {"role": "assistant", "content": "Hello"}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 4096, "completion_tokens": 1}
    server.answer = Raw(200, {"choices": [choice], "usage": usage})
    fits, long = chat(server.openai("local")).complete([request("egg " * n) for n in (4000, 6000)])
    assert fits.text == "Hello"
    assert "read only 4,096 tokens" in long.message
