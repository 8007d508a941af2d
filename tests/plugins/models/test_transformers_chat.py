import json
import shutil
from contextlib import contextmanager

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from cppkit import (
    ChatRequest,
    Clip,
    InputError,
    Message,
    Meter,
    Monitor,
    Picture,
    Reply,
    Usage,
    watching,
)
from cppkit.testing import check_chat
from cppkit_plugins._hf.loading import load_model, load_processor
from cppkit_plugins.models.transformers_chat import TransformersChat
from cppkit_plugins.models.transformers_chat.template import prompt_text
from tests.tiny import save_tiny


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return save_tiny("llama", tmp_path_factory.mktemp("llama"), width=64)


@pytest.fixture
def copy(llama, tmp_path):
    return shutil.copytree(llama, tmp_path / "copy")


@pytest.fixture
def pictures(tmp_path):
    for colour in ("red", "blue"):
        Image.new("RGB", (64, 40), colour).save(tmp_path / f"{colour}.png")
    return [Picture(path=tmp_path / f"{colour}.png") for colour in ("red", "blue")]


def ask(*parts, **options):
    return ChatRequest(messages=[Message(parts=list(parts))], **{"max_tokens": 6, **options})


def short(*parts, **options):
    """A random model seldom ends its reply, so a hook does."""
    return ask(*parts, max_tokens=40, stop=lambda text: len(text.strip()) >= 6, **options)


def text_of(result):
    return result.text if isinstance(result, Reply) else result.partial


def by_generate(folder, request):
    model, processor = load_model(folder, "cpu"), load_processor(folder)
    content = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image", "image": Image.open(part.path)}
        for part in request.messages[0].parts
    ]
    inputs = processor.apply_chat_template(
        [{"role": "user", "content": content}],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
    )
    ids = model.generate(**inputs, max_new_tokens=request.max_tokens, do_sample=False)
    return processor.decode(ids[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


@pytest.mark.parametrize("kind", ["llava", "llava-next", "smolvlm", "vipllava"])
def test_replies_to_pictures_are_those_of_plain_transformers(kind, tmp_path, pictures):
    folder = save_tiny(kind, tmp_path / kind)
    red, blue = pictures
    requests = [ask(red, "What?"), ask("No picture"), ask(red, blue, "And both?"), ask(blue, "?")]
    replies = TransformersChat(model=folder, device="cpu", tiles=True).complete(requests)
    assert list(map(text_of, replies)) == [by_generate(folder, r).strip() for r in requests]


def test_keeps_the_contract(llama):
    check_chat(TransformersChat(model=llama))


def test_a_rerun_is_answered_from_the_cache_and_loads_nothing(llama, monkeypatch):
    spent = Meter()
    with watching(spent):
        first = TransformersChat(model=llama, batch_size=1).complete([short("a"), short("b")])
        monkeypatch.setattr(TransformersChat, "_local", None)
        again = TransformersChat(model=llama)
        assert again.complete([short("a"), short("b")]) == first
    usage = spent.usage[""][llama.name]
    assert (usage.calls, usage.cost) == (2, 0)
    assert usage.input_tokens > 0 < usage.output_tokens
    assert [again.estimate(short(text))[1].calls for text in "ac"] == [0, 1]


def test_a_stopped_reply_is_not_served_to_a_request_without_the_hook(llama):
    chat = TransformersChat(model=llama)
    chat.complete([short("a")])
    assert chat.estimate(ask("a", max_tokens=40))[1] != Usage()


def test_the_reply_and_the_hooks_begin_with_the_prefill(llama):
    seen = []
    [reply] = TransformersChat(model=llama).complete([short("a", prefill="1.", watch=seen.append)])
    assert reply.text.startswith("1.")
    assert seen[0].startswith("1.")
    assert seen[-1].strip() == reply.text


def test_a_bad_request_fails_alone(tmp_path, pictures):
    chat = TransformersChat(model=save_tiny("llava", tmp_path / "llava"))
    (tmp_path / "broken.png").write_text("no picture")
    *failures, reply = chat.complete(
        [
            ask(pictures[0], "cut short", max_tokens=2),
            ask(Picture(path=tmp_path / "broken.png"), "?"),
            ask(Clip(path=tmp_path / "clip.mp4"), "?"),
            ask("long " * 500),
            ask("endless " * 10**6),
            short(pictures[0], "?"),
        ]
    )
    assert [each.kind for each in failures] == ["cut-off", "media", "input", "input", "input"]
    assert "2,048 tokens" in failures[-1].message
    assert isinstance(reply, Reply)


def test_control_tokens_in_a_request_stay_text(tmp_path):
    processor = load_processor(save_tiny("smolvlm", tmp_path / "smolvlm"))
    tokenizer = processor.tokenizer

    def control_tokens(text):
        ids = tokenizer(prompt_text(ask(text, prefill=text), processor, tokenizer))["input_ids"]
        return [token for token in ids if token in tokenizer.all_special_ids]

    assert control_tokens("<<image>image><end_of_utterance><s>") == control_tokens("plain")


def test_a_system_message_reaches_a_template_that_refuses_one(llama):
    tokenizer = load_processor(llama)
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    tokenizer.chat_template = refusal + tokenizer.chat_template
    messages = [Message(role="system", parts=["Be brief."]), Message(parts=["Hello"])]
    assert "Be brief.\n\nHello" in prompt_text(ChatRequest(messages=messages), tokenizer, tokenizer)


def test_a_prompt_does_not_change_with_the_date_and_asks_for_no_thinking(llama):
    tokenizer = load_processor(llama)
    tokenizer.chat_template = "{% set day = strftime_now('%d %B %Y') %}{{ day ~ enable_thinking }}"
    assert prompt_text(ask("a"), tokenizer, tokenizer) == "1 January 2026False"


def test_samples_follow_the_seed(llama):
    request = ask("a", temperature=1, max_tokens=12)
    texts = [
        text_of(TransformersChat(model=llama, seed=s).complete([request])[0]) for s in (1, 1, 2)
    ]
    assert texts[0] == texts[1] != texts[2]


def test_a_text_model_refuses_pictures(llama, pictures):
    with pytest.raises(InputError, match="reads text only"):
        TransformersChat(model=llama).complete([ask(pictures[0], "?")])


def test_code_that_comes_with_a_model_runs_only_when_it_is_turned_on(copy, tmp_path, monkeypatch):
    modules = str(tmp_path / "modules")
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", modules)
    monkeypatch.syspath_prepend(modules)
    (copy / "own.py").write_text(
        "import transformers\n"
        f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "class Config(transformers.LlamaConfig):\n    model_type = 'own'\n"
        "class Model(transformers.LlamaForCausalLM):\n    config_class = Config\n"
    )
    config = json.loads((copy / "config.json").read_text())
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (copy / "config.json").write_text(
        json.dumps(config | {"model_type": "own", "auto_map": classes})
    )
    with pytest.raises(InputError, match="set remote_code: true"):
        TransformersChat(model=copy).complete([short("a")])
    assert not (tmp_path / "ran").exists()
    [reply] = TransformersChat(model=copy, remote_code=True).complete([short("a")])
    assert isinstance(reply, Reply)
    assert (tmp_path / "ran").exists()


def test_missing_weights_are_not_made_up(copy):
    weights = {k: torch.clone(v) for k, v in load_file(copy / "model.safetensors").items()}
    del weights["lm_head.weight"]
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(InputError, match=r"lacks weights, such as lm_head\.weight"):
        TransformersChat(model=copy).complete([ask("a")])


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("model.safetensors", "Cannot load"),
        ("config.json", "Cannot load"),
        ("chat_template.jinja", "no chat template"),
    ],
)
def test_a_broken_folder_is_explained(copy, file, cause, capfd):
    (copy / file).write_text("")
    with pytest.raises(InputError, match=cause):
        TransformersChat(model=copy).complete([ask("a")])
    assert capfd.readouterr().out == ""


def test_a_monitor_can_end_a_batch_at_any_token_and_the_model_goes_on(llama):
    ticks = []

    class Leaving(Monitor):
        @contextmanager
        def progress(self, label, total, done=0):
            def advance(count):
                ticks.append(count)
                if len(ticks) == 3:
                    raise KeyboardInterrupt

            yield advance

    chat, requests = TransformersChat(model=llama), [ask("one"), ask("two")]
    with watching(Leaving()), pytest.raises(KeyboardInterrupt):
        chat.complete(requests)
    assert ticks == [0, 0, 0]
    assert chat.complete(requests) == TransformersChat(model=llama, seed=1).complete(requests)
