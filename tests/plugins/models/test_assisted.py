from functools import partial

import pytest

from cppkit_plugins._hf.loading import load_model
from cppkit_plugins._hf.prompts import Prompt
from cppkit_plugins.models.transformers_chat import TransformersChat
from cppkit_plugins.models.transformers_chat.engine import assisted
from cppkit_plugins.models.transformers_chat.engine.assisted import Assistant, AssistedDecoder
from cppkit_plugins.models.transformers_chat.engine.conversion import Converted
from tests.plugins.models.test_engine import OPENING, TOKENIZER, ask, engine, random_model, text_of
from tests.tiny import save_tiny


@pytest.fixture
def large(tmp_path, monkeypatch):
    monkeypatch.setattr(assisted, "MIN_CHANCE", 0)  # random weights are never sure
    random_model().save_pretrained(tmp_path / "large")
    return tmp_path / "large"


def with_assistant(folder, small):
    """The decoder, and how many passes of the large model have checked guesses."""
    load = partial(load_model, folder, "cpu", "stored")
    session = Converted(folder).session(load)
    decoder = AssistedDecoder(load(), session, TOKENIZER, 16, assistant=Assistant(engine(small)))
    passes, read_on = [], decoder.read_on
    decoder.read_on = lambda *given: passes.append(1) or read_on(*given)
    return decoder, passes


@pytest.mark.parametrize("noise", [0, 0.03, 1])
@pytest.mark.parametrize("temperature", [0, 0.3])
def test_the_replies_are_the_models_own_however_well_the_assistant_guesses(
    large, tmp_path, noise, temperature
):
    small = random_model()
    small.lm_head.weight += noise * random_model(seed=1).lm_head.weight * 10
    small.save_pretrained(tmp_path / "small")
    decoder, _ = with_assistant(large, tmp_path / "small")
    alone, ids = engine(large), OPENING
    for length in (23, 1, 9):  # each goes on from the cache that the last one left
        prompt = Prompt(ids, max_tokens=length, temperature=temperature)
        [reply] = decoder.decode([prompt])
        assert [reply] == alone.decode([prompt])
        ids = [*ids, *reply.ids, 50]


def test_right_guesses_save_passes_and_a_batch_gets_none(large):
    decoder, passes = with_assistant(large, large)
    decoder.decode([Prompt([*OPENING, end], max_tokens=5) for end in (40, 41)])
    assert not passes
    [reply] = decoder.decode([Prompt(OPENING, max_tokens=15)])
    assert (len(reply.ids), len(passes)) == (15, 2)


def test_a_stop_among_right_guesses_ends_the_reply_there(large):
    seen = []
    prompt = Prompt(OPENING, watch=seen.append, stop=lambda text: len(seen) == 4)
    [reply] = with_assistant(large, large)[0].decode([prompt])
    assert len(reply.ids) == len(seen) == 4


def test_the_model_writes_alone_where_its_assistant_cannot_be_had(tmp_path, caplog):
    model = save_tiny("llama", tmp_path / "llama")
    chats = [
        TransformersChat(model=model, precision="int8", assistant=assistant)
        for assistant in (model, tmp_path / "nowhere", save_tiny("llava", tmp_path / "llava"))
    ]
    is_assisted = [isinstance(chat._local._decoder, AssistedDecoder) for chat in chats]
    assert is_assisted == [True, False, False]
    assert caplog.text.count("writes with no assistant") == 2
    assert text_of(chats[1].complete([ask("Hello")])[0])


def test_an_assistant_that_the_precision_cannot_use_is_told_of(tmp_path, caplog):
    model = save_tiny("llama", tmp_path / "llama")
    TransformersChat(model=model, precision="float32", assistant=model).complete([ask("Hello")])
    assert "The assistant is not used" in caplog.text
