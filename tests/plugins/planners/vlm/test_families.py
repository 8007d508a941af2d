"""Qwen-VL, InternVL, LLaVA-OneVision, Gemma and 4 bits. `make test-families` runs them all."""

import sys
from pathlib import Path

import pytest
import torch
import transformers as hf
from PIL import Image
from torch.testing import assert_close

from cppkit import InputError, Query
from cppkit.media import open_image
from cppkit.text import format_plan
from cppkit_plugins._hf.qwen_vl import QwenVision
from cppkit_plugins.planners.vlm import VLM, planning
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.samples import Preprocessor
from tests.plugins.planners.vlm.fast.test_shared_prefix import gradients, samples_of, trainer_of
from tests.plugins.planners.vlm.lessons import learnt
from tests.tiny import save_tiny
from tests.tiny_families import (
    BUILDERS,
    QWEN_VLS,
    THINKS_BY_DEFAULT,
    cases,
    chatml,
    needs_torchvision,
)

ENDS = {"gemma3": "<end_of_turn>", "gemma4": "<turn|>"}


def stock_inputs(backbone, query, reply=""):
    return backbone.processor(
        text=backbone.preprocessor.sample(query).text + reply,
        images=open_image(query.image) if query.image else None,
        add_special_tokens=False,
        return_tensors="pt",
    )


@pytest.mark.parametrize("kind", cases(BUILDERS))
def test_plans_are_what_generate_writes(tiny, lessons, kind, monkeypatch):
    monkeypatch.setattr(planning, "_plan", lambda completion, *rest: completion.ids)
    planner = tiny(kind, max_tokens=6)
    queries = [*(example.query for example in lessons[3:9]), Query(task="no frame")]
    backbone = planner._backbone
    for query, ids in zip(queries, planner.plan(queries), strict=True):
        inputs = stock_inputs(backbone, query)
        suppressed = [backbone.model.config.image_token_id] if backbone.shares_prefix else None
        stock = backbone.model.generate(**inputs, max_new_tokens=6, suppress_tokens=suppressed)
        assert ids == stock[0, inputs["input_ids"].shape[1] :].tolist()


@pytest.mark.parametrize("kind", cases(BUILDERS))
def test_the_loss_and_gradients_are_those_of_transformers(tiny, lessons, kind):
    blind = lessons[0].model_copy(update={"image": None})
    batch, training = [*lessons[5:10], blind], {"rank": 2, "max_grad_norm": 1e9}
    stock = trainer_of(tiny(kind, train=training | {"shared_prefix": False}))
    plans = [format_plan(example.customized) for example in batch]
    tokens, loss = sum(len(plan) + 1 for plan in plans), 0  # a token is a byte
    for example, plan in zip(batch, plans, strict=True):
        row = stock_inputs(stock.backbone, example.query, plan + ENDS.get(kind, "<|im_end|>"))
        labels = row["input_ids"].clone()
        labels[:, : -len(plan) - 1] = -100
        loss += stock.backbone.model(**row, labels=labels).loss * (len(plan) + 1) / tokens
    loss.backward()
    for options in ({}, {"shared_prefix": False}, {"checkpointing": True}):
        trainer = trainer_of(tiny(kind, train=training | options))
        assert trainer.backbone.shares_prefix == (kind in QWEN_VLS)
        found = trainer.backward(samples_of(trainer, batch))["loss"]
        assert found == pytest.approx(loss.item(), 1e-5)
        assert_close(gradients(trainer), gradients(stock), atol=2e-5, rtol=1e-3)


@pytest.mark.parametrize("kind", cases(BUILDERS))
def test_a_model_learns_from_the_frame_and_its_export_plans_alike(tiny, lessons, kind, tmp_path):
    taught = lessons[::7]  # the frames alone tell their plans apart
    training = {"epochs": 50, "learning_rate": 1e-2, "projector_learning_rate": 3e-3}
    planner = tiny(kind, train=training | {"method": "full"}).fit(taught, [], tmp_path / "fit")
    planner.export(tmp_path / "out")
    wanted = [example.customized for example in taught]
    assert [plan.steps for plan in planner.plan([e.query for e in taught])] == wanted

    model = hf.AutoModelForImageTextToText.from_pretrained(tmp_path / "out")
    processor = hf.AutoProcessor.from_pretrained(tmp_path / "out")
    parts = [{"type": "image", "image": open_image(taught[1].image)}]
    parts += [{"type": "text", "text": "toast: hot"}]
    inputs = processor.apply_chat_template(
        [{"role": "user", "content": parts}],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
    )
    reply = model.generate(**inputs, max_new_tokens=40)[0, inputs["input_ids"].shape[1] :]
    assert processor.decode(reply) == format_plan(wanted[1]) + ENDS.get(kind, "<|im_end|>")


@pytest.mark.parametrize("kind", cases(BUILDERS))
def test_lora_in_16_bits_trains_the_projector_and_no_tower(tiny, lessons, kind, tmp_path):
    planner = tiny(kind, dtype="bfloat16", train={"epochs": 1, "learning_rate": 1e-2})
    trained = planner.fit(lessons[5:9], lessons[:1], tmp_path)
    after, before = learnt(trained), dict(Backbone.load(planner, "cpu").model.named_parameters())
    whole = [name for name in after if "lora_" not in name]
    assert whole and not any(torch.equal(after[name], before[name].float()) for name in whole)
    projectors = ("merger", "multi_modal_projector", "image_newline", "embed_vision")
    assert all(any(word in name for word in projectors) for name in whole)
    assert all("language_model" in name for name in after if "lora_" in name)
    assert len(trained.plan([lessons[0].query])) == 1


@pytest.mark.parametrize("kind", cases(QWEN_VLS))
def test_a_qwens_tower_reads_a_frame_once_for_all_its_trainings(tiny, lessons, kind, monkeypatch):
    seen, run = [], QwenVision._run_tower
    monkeypatch.setattr(
        QwenVision, "_run_tower", lambda own, tiles: seen.extend(tiles) or run(own, tiles)
    )
    backbone, frames = Backbone.load(tiny(kind), "cpu"), [e.image for e in lessons[::7]]
    together = QwenVision(backbone.model, backbone.processor, cache_gb=0).together(frames)
    for frame in frames:
        assert_close(backbone.features(frame).hidden, together[frame].hidden)
    backbone.model.model.visual.merger.apply(
        lambda each: [w.data.add_(1) for w in each.parameters()]
    )
    QwenVision(backbone.model, backbone.processor).together(frames)
    assert len(seen) == 6


@pytest.mark.parametrize("kind", cases(["qwen2.5-vl", "qwen3.5"]))
def test_image_size_caps_a_qwens_picture_in_its_export_too(tiny, kind, tmp_path):
    def tokens(processor):
        ids = processor(text="<|image_pad|>", images=Image.new("RGB", (800, 200)))["input_ids"]
        return len(ids[0])

    planner = tiny(kind, image_size=64)
    planner.export(tmp_path)
    assert tokens(tiny(kind)._backbone.processor) == 100 * 25
    assert tokens(planner._backbone.processor) == 16 * 4
    assert tokens(hf.AutoProcessor.from_pretrained(tmp_path)) == 16 * 4
    with pytest.raises(InputError, match="8 or more"):
        tiny(kind, image_size=7).plan([Query(task="toast")])


@pytest.mark.parametrize("opening", [THINKS_BY_DEFAULT, "<think>\n"], ids=["switch", "no switch"])
def test_a_plan_comes_after_an_empty_thought(tiny, opening):
    planner = tiny()
    processor = planner._backbone.processor
    processor.chat_template = chatml("<image>", opening)
    for _ in range(2):  # as when an export is loaded
        sample = Preprocessor(processor, planner.prompt).sample(Query(task="toast"), ["cut"])
        assert sample.text.endswith("assistant\n<think>\n\n</think>\n\n")
        assert processor.decode(sample.answers[0]) == "1. cut</s>"


@pytest.mark.parametrize(
    ("kind", "template", "opening"),
    [
        ("qwen2.5-vl", "qwen2_5_vl", "assistant\n"),
        ("qwen3-vl", "qwen3_vl", "assistant\n"),
        ("qwen3.5", "qwen3_5_think", "assistant\n<think>\n\n</think>\n\n"),
        ("qwen3.5", "qwen3_5_nothink", "assistant\n<think>\n\n</think>\n\n"),
        ("gemma3", "gemma3", "model\n"),
        ("gemma4", "gemma4", "model\n"),
    ],
)
def test_the_checkpoints_own_chat_templates(tiny, lessons, kind, template, opening):
    copies = Path(pytest.importorskip("trl").__file__).with_name("chat_templates")
    planner = tiny(kind)
    processor = hf.AutoProcessor.from_pretrained(planner.model)
    processor.chat_template = (copies / f"{template}.jinja").read_text()
    preprocessor = Preprocessor(processor, planner.prompt)
    sample = preprocessor.sample(lessons[0].query, ["cut"])
    assert sample.text.endswith(opening)
    assert processor.decode(sample.answers[0]) == "1. cut" + ENDS.get(kind, "<|im_end|>")
    assert preprocessor.inputs([sample])["input_ids"].shape[1] > len(sample.prompt)


@pytest.mark.parametrize("kind", ["qwen2_5_vl", "qwen3_5", "internvl", "llava_onevision", "gemma4"])
def test_missing_torchvision_is_named_before_any_weights_are_read(kind, tmp_path, monkeypatch):
    hf.AutoConfig.for_model(kind).save_pretrained(tmp_path)
    monkeypatch.setitem(sys.modules, "torchvision", None)
    with pytest.raises(InputError, match="needs torchvision") as refusal:
        VLM(model=tmp_path).plan([Query(task="toast")])
    assert "'.[torchvision]'" in refusal.value.hint


@needs_torchvision
def test_gemma_4_has_sdpa_wherever_it_can(tiny):
    config = tiny("gemma4")._backbone.model.config
    used = [each._attn_implementation for each in (config.text_config, config.audio_config)]
    assert used == ["sdpa", "eager"]


def test_a_4_bit_model_has_the_same_gradients_after_a_validation(tiny, lessons, tmp_path):
    pytest.importorskip("bitsandbytes")
    options = {"prompt": tiny().prompt, "four_bit": True, "train": {"rank": 2}}
    trainer = trainer_of(VLM(model=save_tiny("llava", tmp_path, width=64), **options))
    trainer.backward(samples_of(trainer, lessons[:2]))
    before = gradients(trainer)
    trainer.optimizer.zero_grad()
    trainer.validate(lessons[:1])
    trainer.backward(samples_of(trainer, lessons[:2]))
    assert_close(gradients(trainer), before)
