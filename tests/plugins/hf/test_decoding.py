import random

import pytest
import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models

from cppkit_plugins._hf.batching import room
from cppkit_plugins._hf.decoding import LIKE_LLAMA, Decoder, Prompt, can_decode
from cppkit_plugins._hf.loading import load_model, load_processor
from cppkit_plugins._hf.prompts import PartialReply
from cppkit_plugins._hf.replay import can_replay
from tests.tiny import byte_tokenizer, save_tiny


@pytest.fixture(scope="module")
def llava(tmp_path_factory):
    folder = save_tiny("llava", tmp_path_factory.mktemp("llava"))
    return load_model(folder, "cpu"), load_processor(folder).tokenizer


@pytest.fixture
def fed(llava):
    """How many tokens each forward pass is given."""
    counts = []
    hook = llava[0].register_forward_pre_hook(
        lambda model, args, kwargs: counts.append(kwargs["inputs_embeds"].shape[1]),
        with_kwargs=True,
    )
    yield counts
    hook.remove()


def tokens(seed, count):
    return random.Random(seed).choices(range(3, 250), k=count)


def by_generate(model, prompt):
    ids = torch.tensor([prompt.ids])
    with torch.no_grad():
        inputs = model.get_input_embeddings()(ids)
        if prompt.images:
            inputs[ids == model.config.image_token_id] = torch.cat(list(prompt.images))
    return model.generate(
        inputs_embeds=inputs,
        max_new_tokens=prompt.max_tokens,
        do_sample=False,
        suppress_tokens=[model.config.image_token_id],
    )[0].tolist()


def tree(model):
    """Prompts that part at several depths, with equal tokens over different pictures."""
    generator = torch.Generator().manual_seed(0)
    one, other = torch.randn(2, 20, 32, generator=generator)
    picture = [model.config.image_token_id] * 20
    shots = tokens(0, 300)
    starts = [
        (shots + picture, [one]),
        (shots + picture, [other]),
        (shots + picture + tokens(1, 5) + picture, [one, other]),
        (picture, [one]),
        (tokens(2, 3), []),
    ]
    return [
        Prompt(ids + tokens(end, end), images, max_tokens=2 + (3 * end + len(ids)) % 9)
        for end in (0, 4, 4, 9)
        for ids, images in starts
    ]


@pytest.mark.parametrize("batch_size", [3, 64])
def test_writes_what_generate_writes(llava, batch_size):
    prompts = tree(llava[0])
    written = Decoder(*llava, batch_size).decode(prompts)
    assert [each.ids for each in written] == [by_generate(llava[0], p) for p in prompts]


@pytest.mark.parametrize("family", LIKE_LLAMA)
def test_each_listed_family_decodes_as_generate_does(llava, family):
    sizes = {"hidden_size": 32, "intermediate_size": 32, "head_dim": 8, "vocab_size": 260}
    layout = {"num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 2}
    ids = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    config = hf.AutoConfig.for_model(
        family, **sizes, **layout, **ids, initializer_range=0.2, sliding_window=None
    )
    torch.manual_seed(0)
    model = hf.AutoModelForCausalLM.from_config(config).eval()
    prompts = [tokens(0, 20) + tokens(end, end) for end in (1, 3)]
    written = Decoder(model, llava[1]).decode([Prompt(ids, max_tokens=4) for ids in prompts])
    wanted = [
        model.generate(torch.tensor([ids]), max_new_tokens=4)[0, len(ids) :] for ids in prompts
    ]
    assert can_decode(config)
    assert [each.ids for each in written] == [each.tolist() for each in wanted]


def test_a_sliding_window_is_left_to_generate():
    assert not can_decode(hf.MistralConfig(sliding_window=4096))


def test_a_sentencepiece_reply_keeps_its_first_space():
    core = Tokenizer(models.WordLevel({"▁1.": 0, "▁Mix": 1}))
    core.decoder = decoders.Metaspace()
    reply = PartialReply(
        Prompt([0], max_tokens=1), hf.PreTrainedTokenizerFast(tokenizer_object=core), set()
    )
    reply.add(1)
    assert reply.completion.text == " Mix"


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", ["llava", "smolvlm", "llama"])
def test_replayed_steps_on_a_gpu_write_what_the_cpu_writes(kind, tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("CPPKIT_CUDA_GRAPHS", "1")
    folder, tokenizer = save_tiny(kind, tmp_path), byte_tokenizer()
    gpu = load_model(folder, "cuda", "float32")
    prompts = [Prompt(tokens(0, 20) + tokens(n, 3), max_tokens=n) for n in (2, 40, 70, 300)]
    assert can_replay(gpu)
    on_cpu = Decoder(load_model(folder, "cpu"), tokenizer).decode(prompts)
    assert Decoder(gpu, tokenizer).decode(prompts) == on_cpu
    assert "without CUDA graphs" not in caplog.text


def test_decoding_goes_on_when_a_step_cannot_be_recorded(llava, monkeypatch, caplog):
    def refuse():
        raise RuntimeError("no graphs")

    prompts = [Prompt(tokens(0, 20), max_tokens=n) for n in (3, 6)]
    wanted = Decoder(*llava).decode(prompts)
    monkeypatch.setattr("cppkit_plugins._hf.decoding.can_replay", lambda model: True)
    monkeypatch.setattr(torch.cuda, "CUDAGraph", refuse)
    assert Decoder(*llava).decode(prompts) == wanted
    assert caplog.text.count("without CUDA graphs") == 1


def test_the_cache_grows_for_a_long_reply(llava):
    prompt = Prompt(tokens(5, 8), max_tokens=150)
    [written] = Decoder(*llava).decode([prompt])
    assert len(written.ids) > 130
    assert written.ids == by_generate(llava[0], prompt)


def test_a_shared_prefix_is_read_once_and_finished_replies_are_dropped(llava, fed):
    prompts = [Prompt([*tokens(0, 100), 10 + i, 5], max_tokens=1 + i) for i in range(3)]
    Decoder(*llava).decode(prompts)
    assert fed == [100 + 3 * 2, 2, 1]


def test_the_next_call_goes_on_from_the_last_reply(llava, fed):
    decoder, first = Decoder(*llava), Prompt(tokens(0, 50), max_tokens=5)
    [reply] = decoder.decode([first])
    follow_up = Prompt([*first.ids, *reply.ids, 7, 8], max_tokens=4)
    fed.clear()
    [second] = decoder.decode([follow_up])
    assert fed[0] == 3
    assert second.ids == Decoder(*llava).decode([follow_up])[0].ids


def test_a_sample_depends_on_its_seed_and_not_on_its_batch(llava):
    prompts = [Prompt(tokens(0, 20), max_tokens=8, temperature=1, seed=seed) for seed in (1, 2)]
    together = Decoder(*llava).decode(prompts)
    assert together[0].ids != together[1].ids
    assert Decoder(*llava).decode(prompts[1:]) == together[1:]


def test_samples_are_computed_once_while_they_agree_and_are_what_each_is_alone(llava, fed):
    def prompts():
        for seed in range(8):
            steps = iter(range(99))

            def narrow(text, logits, steps=steps):  # greedy, but for a coin's toss at two places
                logits[logits.topk(2 if next(steps) in (2, 5) else 1).indices] = 1e4

            yield Prompt(tokens(0, 20), (), 4 + seed, 1.0, seed, logits_processor=narrow)

    together = Decoder(*llava).decode(list(prompts()))
    assert fed[1:3] == [1, 1] and 1 < max(fed[1:]) <= 4
    assert together == [Decoder(*llava).decode([prompt])[0] for prompt in prompts()]


def test_hooks_steer_watch_and_stop_a_reply(llava):
    letter, seen = llava[1].convert_tokens_to_ids("a"), []

    def process(text, logits):
        logits[letter] = 1e4

    prompt = Prompt(
        [5], logits_processor=process, watch=seen.append, stop=lambda text: len(text) == 3
    )
    [written] = Decoder(*llava).decode([prompt])
    assert (written.text, written.cut_off, seen) == ("aaa", False, ["a", "aa", "aaa"])


def test_the_end_token_ends_a_reply_and_the_image_token_is_never_written(llava):
    model, tokenizer = llava

    def process(text, logits):
        logits[model.config.image_token_id] += 1e5
        logits[tokenizer.eos_token_id] += 1e4

    [written] = Decoder(*llava).decode([Prompt([5], logits_processor=process)])
    assert (written.text, written.ids, written.cut_off) == ("", [tokenizer.eos_token_id], False)


def test_image_tokens_without_features_are_refused(llava):
    with pytest.raises(ValueError, match="one image token for each"):
        Decoder(*llava).decode([Prompt([5, llava[0].config.image_token_id])])


def test_a_large_gpu_takes_64_frames_in_one_batch(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (64 * 2**30, 80 * 2**30))
    for name in ("memory_reserved", "memory_allocated"):
        monkeypatch.setattr(torch.cuda, name, lambda device: 0)
    slots = room(hf.LlamaConfig(), torch.device("cuda"), torch.bfloat16)  # the 7B shape
    assert slots == 64 * 1024
