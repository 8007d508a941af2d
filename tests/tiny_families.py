"""Tiny random models of the newer families. All but Gemma 3 need torchvision for their processor.

Each chat template does to one exchange what the family's own does.
"""

from importlib.util import find_spec

import pytest
import transformers as hf

from tests.tiny import byte_tokenizer, text_shape, tower_shape

QWEN_VLS = ("qwen2-vl", "qwen2.5-vl", "qwen3-vl")


def template(start, end, picture, assistant="assistant", opening=""):
    """`opening` is Jinja for what stands between the assistant's name and its reply."""
    # As in Qwen3.5, a reply that is already written follows an empty thought.
    thought = "{{ '<think>\\n\\n</think>\\n\\n' if message.role == 'assistant' }}"
    past = thought * ("<think>" in opening)
    return (
        "{% for message in messages %}"
        f"{start}{{{{ '{assistant}' if message.role == 'assistant' else message.role }}}}\n"
        f"{past}{{% for part in message.content %}}{{{{ part.text or '{picture}' }}}}{{% endfor %}}"
        f"{end}\n{{% endfor %}}"
        f"{{% if add_generation_prompt %}}{start}{assistant}\n{opening}{{% endif %}}"
    )


def chatml(picture, opening=""):
    return template("<|im_start|>", "<|im_end|>", picture, opening=opening)


QWEN_PICTURE = "<|vision_start|><|image_pad|><|vision_end|>"
THINKS_BY_DEFAULT = "<think>\n{% if enable_thinking is false %}{{ '\\n</think>\\n\\n' }}{% endif %}"


def _qwen(kind, width):
    tokenizer = byte_tokenizer(
        eos="<|im_end|>",
        image_token="<|image_pad|>",
        video_token="<|video_pad|>",
        vision_start_token="<|vision_start|>",
        vision_end_token="<|vision_end|>",
    )
    tokenizer.add_tokens(["<|im_start|>", "<think>", "</think>"])
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    text = text_shape(tokenizer, width) | {"rope_parameters": rope, "head_dim": 8}
    vision = {"depth": 2, "num_heads": 2, "patch_size": 4, "initializer_range": 0.2}
    sizes = {"hidden_size": 16, "intermediate_size": 32, "out_hidden_size": width}
    if kind == "qwen2-vl":
        name, processor, vision = "qwen2_vl", "Qwen2VL", vision | {"embed_dim": 16}
        vision["hidden_size"] = width
    elif kind == "qwen2.5-vl":  # its windows reorder the patches
        name, processor = "qwen2_5_vl", "Qwen2_5_VL"
        vision |= sizes | {"window_size": 16, "fullatt_block_indexes": [1]}
    elif kind == "qwen3-vl":
        name, processor = "qwen3_vl", "Qwen3VL"
        vision |= sizes | {"num_position_embeddings": 16, "deepstack_visual_indexes": [0, 1]}
        text["num_hidden_layers"] = 3  # nothing reads what is added to the last
    else:
        name, processor = "qwen3_5", "Qwen3VL"
        vision |= sizes | {"num_position_embeddings": 16}
        text |= {"layer_types": ["linear_attention", "full_attention"], "head_dim": 32}
        text |= {"linear_num_key_heads": 2, "linear_num_value_heads": 2}
        text |= {"linear_key_head_dim": 8, "linear_value_head_dim": 8}
    marks = ("image_token_id", "video_token_id", "vision_start_token_id", "vision_end_token_id")
    ids = {mark: getattr(tokenizer, mark) for mark in marks}
    config = hf.AutoConfig.for_model(name, text_config=text, vision_config=vision, **ids)
    areas = {"shortest_edge": 16**2, "longest_edge": 4000**2}
    videos = hf.Qwen3VLVideoProcessor if processor == "Qwen3VL" else hf.Qwen2VLVideoProcessor
    return config, getattr(hf, f"{processor}Processor")(
        hf.Qwen2VLImageProcessor(patch_size=4, size=areas),
        tokenizer,
        videos(),
        chat_template=chatml(QWEN_PICTURE, THINKS_BY_DEFAULT * (kind == "qwen3.5")),
    )


def _internvl(kind, width):
    tokenizer = byte_tokenizer(
        eos="<|im_end|>",
        context_image_token="<IMG_CONTEXT>",
        start_image_token="<img>",
        end_image_token="</img>",
        video_token="<video>",
    )
    config = hf.InternVLConfig(
        text_config=hf.Qwen2Config(**text_shape(tokenizer, width)),
        vision_config=tower_shape(image_size=[16, 16], patch_size=[4, 4]),
        image_token_id=tokenizer.context_image_token_id,
        image_seq_length=4,
    )
    images = hf.GotOcr2ImageProcessor(size={"height": 16, "width": 16}, max_patches=2)
    return config, hf.InternVLProcessor(
        images, tokenizer, hf.InternVLVideoProcessor(), 4, chatml("<IMG_CONTEXT>")
    )


def _onevision(kind, width):
    tokenizer = byte_tokenizer(eos="<|im_end|>", image_token="<image>", video_token="<video>")
    grids = {"image_grid_pinpoints": [[28, 56], [56, 28], [56, 56]]}
    config = hf.LlavaOnevisionConfig(
        text_config=hf.Qwen2Config(**text_shape(tokenizer, width)),
        vision_config=hf.SiglipVisionConfig(**tower_shape(image_size=28, patch_size=14)),
        image_token_index=tokenizer.image_token_id,
        video_token_index=tokenizer.video_token_id,
        **grids,
    )
    images = hf.LlavaOnevisionImageProcessor(size={"height": 28, "width": 28}, **grids)
    return config, hf.LlavaOnevisionProcessor(
        images, tokenizer, hf.LlavaOnevisionVideoProcessor(), 4, "full", chatml("<image>")
    )


def _gemma_text(tokenizer, width):
    layers = {"layer_types": ["sliding_attention", "full_attention"], "sliding_window": 32}
    return text_shape(tokenizer, width) | layers | {"head_dim": 8}


def _gemma3(kind, width):
    tokenizer = byte_tokenizer(
        eos="<eos>",
        adds_bos=True,
        boi_token="<start_of_image>",
        eoi_token="<end_of_image>",
        image_token="<image_soft_token>",
        eot_token="<end_of_turn>",
    )
    config = hf.Gemma3Config(
        text_config=_gemma_text(tokenizer, width) | {"query_pre_attn_scalar": 8},
        vision_config=tower_shape(image_size=16, patch_size=4, vision_use_head=False),
        mm_tokens_per_image=4,
        boi_token_index=tokenizer.boi_token_id,
        eoi_token_index=tokenizer.eoi_token_id,
        image_token_index=tokenizer.image_token_id,
    )
    chat = "<s>" + template("<start_of_turn>", "<end_of_turn>", "<start_of_image>", "model")
    images = hf.Gemma3ImageProcessorPil(size={"height": 16, "width": 16})
    return config, hf.Gemma3Processor(images, tokenizer, chat, image_seq_length=4)


def _gemma4(kind, width):
    marks = {"image": "<|image|>", "boi": "<|image>", "eoi": "<image|>", "video": "<|video|>"}
    marks |= {"audio": "<|audio|>", "boa": "<|audio>", "eoa": "<audio|>", "eot": "<turn|>"}
    tokenizer = byte_tokenizer("<eos>", True, **{f"{n}_token": m for n, m in marks.items()})
    text = _gemma_text(tokenizer, width) | {"global_head_dim": 8, "hidden_size_per_layer_input": 4}
    text |= {"vocab_size_per_layer_input": len(tokenizer)}
    # Its last layers read the keys and values of earlier ones.
    text |= {"num_hidden_layers": 4, "num_kv_shared_layers": 2}
    text["layer_types"] *= 2
    vision = tower_shape(head_dim=8, num_key_value_heads=2, patch_size=2)
    audio = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = hf.Gemma4Config(
        text_config=text,
        vision_config=vision | {"position_embedding_size": 128},
        audio_config=audio | {"output_proj_dims": 16, "subsampling_conv_channels": [4, 4]},
        **{f"{n}_token_id": tokenizer.vocab[marks[n]] for n in ("image", "video", "audio")},
    )
    opening = "{{ '' if enable_thinking else '<|channel>thought\\n<channel|>' }}"
    return config, hf.Gemma4Processor(
        hf.Gemma4AudioFeatureExtractor(),
        hf.Gemma4ImageProcessor(patch_size=2, max_soft_tokens=70),
        tokenizer,
        hf.Gemma4VideoProcessor(),
        "<s>" + template("<|turn>", "<turn|>", "<|image|>", "model", opening),
    )


BUILDERS = dict.fromkeys([*QWEN_VLS, "qwen3.5"], _qwen)
BUILDERS |= {"internvl": _internvl, "onevision": _onevision, "gemma3": _gemma3, "gemma4": _gemma4}
needs_torchvision = pytest.mark.skipif(not find_spec("torchvision"), reason="needs torchvision")


def cases(kinds):
    return [pytest.param(k, marks=[] if k == "gemma3" else needs_torchvision) for k in kinds]


def build(kind, width):
    config, processor = BUILDERS[kind](kind, width)
    model = hf.AutoModelForImageTextToText.from_config(config)
    if kind == "gemma3":  # it starts at zero, where no picture would make a difference
        model.model.multi_modal_projector.mm_input_projection_weight.data.normal_(std=0.1)
    return model, processor
