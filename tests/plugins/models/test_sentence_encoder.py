import pytest

from cppkit import InputError
from cppkit.testing.contracts import check_encoder
from cppkit_plugins._scoring.batch_cache import BatchCache
from cppkit_plugins.models.sentence_encoder import SentenceEncoder


def test_it_keeps_the_contract(encoder):
    check_encoder(encoder)


def test_a_paraphrase_is_closer_than_another_step(encoder):
    step, same, other = encoder.embed(["slice the onion", "cut onions", "inflate the tire"])
    assert step @ same > 0.7 > 0.3 > step @ other


def test_each_distinct_text_is_embedded_once(encoder, monkeypatch):
    seen, encode = [], encoder._network.encode
    monkeypatch.setattr(
        encoder._network, "encode", lambda texts, **how: seen.extend(texts) or encode(texts, **how)
    )
    encoder.embed(["new text", "newer text", "new text"])
    encoder.embed(["newest text", "new text"])
    assert seen == ["new text", "newer text", "newest text"]


def test_memory_is_bounded_and_still_answers_a_larger_batch():
    asked = []
    memory = BatchCache(lambda keys: asked.extend(keys) or [key.upper() for key in keys], size=2)
    assert memory("abcd") == list("ABCD")
    assert memory("da") == list("DA")
    assert asked == list("abcda")


def test_a_folder_that_holds_no_model_is_named(tmp_path):
    (tmp_path / "model.safetensors").write_text("not weights")
    with pytest.raises(InputError, match=tmp_path.name):
        SentenceEncoder(model=tmp_path).embed(["stir"])
