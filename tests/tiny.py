"""Tiny random models of the real classes, with the real processors, saved as the hub's are."""

from pathlib import Path

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

KINDS = ("llava", "llava-next", "smolvlm")

# As in the llava-hf checkpoints: no end token after a reply, and plain strings are dropped.
LLAVA_TEMPLATE = (
    "{% for message in messages %}{{ message['role'].upper() }}: "
    "{% for part in message['content'] if part['type'] == 'image' %}<image>\n{% endfor %}"
    "{% for part in message['content'] if part['type'] == 'text' %}{{ part['text'] }} {% endfor %}"
    "{% endfor %}{% if add_generation_prompt %}ASSISTANT:{% endif %}"
).replace("\n", "{{ '\\n' }}")
SMOLVLM_TEMPLATE = (
    "<s>{% for message in messages %}{{ message['role'] | capitalize }}:"
    "{% for part in message['content'] %}"
    "{{ '<image>' if part['type'] == 'image' else part['text'] }}"
    "{% endfor %}{{ '<end_of_utterance>\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}Assistant:{% endif %}"
)
TEXT_TEMPLATE = (
    "{% for message in messages %}<s>{{ message['role'] }}\n{{ message['content'] }}</s>\n"
    "{% endfor %}{% if add_generation_prompt %}{{ '<s>assistant\\n' }}{% endif %}"
)


def save_tiny(kind: str, folder: Path, width: int = 32) -> Path:
    """Write a `llava`, `llava-next`, `smolvlm`, `vipllava`, text-only `llama` or newer family."""
    from tests import tiny_families

    with torch.random.fork_rng():
        torch.manual_seed(0)
        build = {"smolvlm": _smolvlm, "llama": _llama}.get(kind)
        other = tiny_families.build if kind in tiny_families.BUILDERS else _llava
        model, processor = build(width) if build else other(kind, width)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def byte_tokenizer(eos="</s>", adds_bos=False, size=0, **extra):
    """One token for each byte, so that any text survives a round trip. Words fill it to `size`."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {token: index for index, token in enumerate(["<pad>", "<s>", eos, *alphabet])}
    vocabulary |= {f"w{index}": index for index in range(len(vocabulary), size - len(extra))}
    core = Tokenizer(models.BPE(vocabulary, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="<pad>",
        bos_token="<s>",
        eos_token=eos,
        add_bos_token=adds_bos,
        extra_special_tokens=extra,
    )


def text_shape(tokenizer, width):
    return {
        "vocab_size": len(tokenizer),
        "hidden_size": width,
        "intermediate_size": 2 * width,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 2048,
        "initializer_range": 0.1,  # large enough for the picture and the prompt to change the reply
        "pad_token_id": tokenizer.pad_token_id,
        "bos_token_id": tokenizer.bos_token_id,
        "eos_token_id": tokenizer.eos_token_id,
    }


def _text_config(tokenizer, width):
    return hf.LlamaConfig(**text_shape(tokenizer, width))


def tower_shape(**sizes):
    shape = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    return {**shape, "num_hidden_layers": 2, **sizes}


def _llama(width):
    tokenizer = byte_tokenizer()
    tokenizer.chat_template = TEXT_TEMPLATE
    return hf.LlamaForCausalLM(_text_config(tokenizer, width)), tokenizer


def _llava(kind, width):
    tokenizer = byte_tokenizer(adds_bos=True, image_token="<image>")
    parts = {
        "vision_config": hf.CLIPVisionConfig(**tower_shape(image_size=28, patch_size=14)),
        "text_config": _text_config(tokenizer, width),
        "image_token_index": tokenizer.image_token_id,
    }
    sizes = {"size": {"shortest_edge": 28}, "crop_size": {"height": 28, "width": 28}}
    processing = {
        "tokenizer": tokenizer,
        "patch_size": 14,
        "vision_feature_select_strategy": "default",
        "num_additional_image_tokens": 1,
        "chat_template": LLAVA_TEMPLATE,
    }
    if kind == "llava-next":
        grids = {"image_grid_pinpoints": [[28, 56], [56, 28], [56, 56]]}
        model = hf.LlavaNextForConditionalGeneration(hf.LlavaNextConfig(**parts, **grids))
        images = hf.LlavaNextImageProcessorPil(**sizes, **grids)
        return model, hf.LlavaNextProcessor(image_processor=images, **processing)
    if kind == "vipllava":  # a class that cppkit knows nothing about
        config = hf.VipLlavaConfig(**parts, vision_feature_layers=[-1, -2])
        model = hf.VipLlavaForConditionalGeneration(config)
    else:
        model = hf.LlavaForConditionalGeneration(hf.LlavaConfig(**parts))
    images = hf.CLIPImageProcessorPil(**sizes)
    return model, hf.LlavaProcessor(image_processor=images, **processing)


def _smolvlm(width):
    tokenizer = byte_tokenizer(
        eos="<end_of_utterance>",
        image_token="<image>",
        fake_image_token="<fake_token_around_image>",
        global_image_token="<global-img>",
    )
    config = hf.Idefics3Config(
        vision_config=tower_shape(image_size=32, patch_size=8),
        text_config=_text_config(tokenizer, width).to_dict(),
        scale_factor=2,
        image_token_id=tokenizer.image_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    images = hf.Idefics3ImageProcessorPil(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    processor = hf.Idefics3Processor(
        images, tokenizer, image_seq_len=4, chat_template=SMOLVLM_TEMPLATE
    )
    return hf.Idefics3ForConditionalGeneration(config), processor


def tiny_siglip(folder: Path) -> Path:
    """A SigLIP with random weights, whose picture vectors still tell plain colours apart."""
    tokenizer = byte_tokenizer()
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    sizes["num_attention_heads"] = 2
    config = hf.SiglipConfig(
        text_config={**sizes, "vocab_size": len(tokenizer), "max_position_embeddings": 32},
        vision_config={**sizes, "image_size": 16, "patch_size": 8},
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        hf.SiglipModel(config).save_pretrained(folder / "siglip")
    tokenizer.save_pretrained(folder / "siglip")
    return folder / "siglip"
