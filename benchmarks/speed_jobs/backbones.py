"""LLaVAs with random weights and the real processors, and frames to show them.

`cpu` has the checkpoints' vocabulary and image tokens, and `7b` their whole shape. `tiny` only
shows that a job runs.
"""

import argparse
import gc
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers as hf
from PIL import Image

from cppkit import Example, Query
from cppkit.text import plan_prompt
from cppkit_plugins.planners.vlm import VLM
from tests.tiny import LLAVA_TEMPLATE, byte_tokenizer

VOCABULARY = 32064
GRIDS = [[336, 672], [672, 336], [672, 672], [1008, 336], [336, 1008]]
# Layers, width, the feed-forward width and heads: of the language model, then of the tower.
SHAPES = {
    "tiny": ((2, 64, 64, 2), (2, 16, 32, 1)),
    "cpu": ((4, 768, 2048, 12), (3, 192, 768, 3)),
    "7b": ((32, 4096, 11008, 32), (24, 1024, 4096, 16)),
}
SUBSETS = [list(s) for n in (1, 2, 3) for s in combinations(["oat", "nut", "rye"], n)]
# The tokenizer has a token for each byte. These make a branch, keywords and plan, about 95 long.
PROMPT = "Steps of {{ task }}: {{ keywords | join(' ') }}"
STEPS = ["Mix the flour", "Knead the dough", "Let it rise", "Bake with {}"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backbone", choices=["llava-1.5", "llava-next"], default="llava-1.5")
    parser.add_argument("--size", choices=list(SHAPES), default="cpu", help="7b needs a GPU")


def random_backbone(backbone: str, size: str) -> tuple[Any, Any]:
    """The model and its processor: in float32 on the CPU, or in bfloat16 on the GPU."""
    if size == "7b" and not torch.cuda.is_available():
        raise SystemExit("--size 7b needs a GPU.")
    vocabulary, patch = (512, 56) if size == "tiny" else (VOCABULARY, 14)
    tokenizer = byte_tokenizer(adds_bos=True, size=vocabulary, image_token="<image>")
    names = ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads")
    text, tower = (dict(zip(names, shape, strict=True)) for shape in SHAPES[size])
    parts = {
        "text_config": hf.LlamaConfig(
            **text, vocab_size=vocabulary, max_position_embeddings=4096, pad_token_id=0
        ),
        "vision_config": hf.CLIPVisionConfig(**tower, image_size=336, patch_size=patch),
        "image_token_index": tokenizer.image_token_id,
    }
    sizes = {"size": {"shortest_edge": 336}, "crop_size": {"height": 336, "width": 336}}
    if backbone == "llava-1.5":
        config, processor_class = hf.LlavaConfig(**parts), hf.LlavaProcessor
        images = hf.CLIPImageProcessorPil(**sizes)
    else:
        config = hf.LlavaNextConfig(**parts, image_grid_pinpoints=GRIDS)
        processor_class = hf.LlavaNextProcessor
        images = hf.LlavaNextImageProcessorPil(**sizes, image_grid_pinpoints=GRIDS)
    processor = processor_class(
        images, tokenizer, patch, "default", LLAVA_TEMPLATE, num_additional_image_tokens=1
    )
    torch.manual_seed(0)
    device, dtype = ("cuda", torch.bfloat16) if size == "7b" else ("cpu", torch.float32)
    with torch.device(device):
        model = hf.AutoModelForImageTextToText.from_config(config, dtype=dtype)
    return model.eval(), processor


def free_gpu() -> None:
    gc.collect()
    torch.cuda.empty_cache()


def write_prompt(folder: Path) -> Path:
    (folder / "prompt.jinja").write_text(PROMPT)
    return folder / "prompt.jinja"


def prompt_for(processor: Any, planner: VLM, query: Query) -> str:
    """The planner's prompt, as a baseline's processor takes it."""
    request = plan_prompt(query.task, query.keywords, planner.prompt)
    parts = [{"type": "image"}, {"type": "text", "text": request}]
    turns = [{"role": "user", "content": parts}]
    return str(processor.apply_chat_template(turns, add_generation_prompt=True))


def draw_examples(folder: Path, frames: int) -> list[Example]:
    """Seven keyword subsets for each of so many frames of 640 by 360 pixels."""
    chance = np.random.default_rng(0)
    examples = []
    for frame in range(frames):
        image = folder / f"{frame}.jpg"
        blots = chance.integers(256, size=(18, 32, 3), dtype=np.uint8)
        Image.fromarray(blots).resize((640, 360)).save(image)
        examples += [
            Example(
                id=f"{frame}:{number}",
                video=str(frame),
                split="train",
                step=0,
                task="making bread",
                keywords=keywords,
                image=image,
                generic=STEPS,
                customized=[step.format(keywords[-1]) for step in STEPS],
            )
            for number, keywords in enumerate(SUBSETS)
        ]
    return examples
