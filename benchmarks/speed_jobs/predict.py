"""Plans a second from a LLaVA, with seven keyword subsets a frame and with one.

The baseline is `generate`, at whichever of several batch sizes proves fastest. Both start from
picture files. Random weights never end a reply, so every plan has the same number of tokens.
"""

import argparse
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from torch.nn.attention import sdpa_kernel

from cppkit import Query
from cppkit.media import open_image
from cppkit_plugins._hf.decoding import KERNELS, Decoder
from cppkit_plugins.planners.vlm import VLM
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.planning import write_plans
from speed_jobs import arguments, backbones
from speed_jobs.following import Following
from speed_jobs.harness import empty_cache, race, ratio, require

SUBSETS = len(backbones.SUBSETS)
# Frames with all their subsets, frames with one, and the baseline's batch sizes.
WORK = {
    ("tiny", "llava-1.5"): (1, 2, [7]),
    ("tiny", "llava-next"): (1, 2, [7]),
    ("cpu", "llava-1.5"): (2, 7, [3, 7, 14]),
    ("cpu", "llava-next"): (1, 3, [3, 7]),
    ("7b", "llava-1.5"): (9, 63, [32, 63]),
    ("7b", "llava-next"): (9, 32, [16, 32]),
}
Tokens = list[list[int]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    backbones.add_arguments(parser)
    parser.add_argument("--tokens", type=arguments.count, default=64, help="in each plan")


def run(options: argparse.Namespace) -> dict[str, Any]:
    model, processor = backbones.random_backbone(options.backbone, options.size)
    model.generation_config.eos_token_id = processor.tokenizer.eos_token_id
    frames, lone_frames, sizes = WORK[options.size, options.backbone]
    with TemporaryDirectory() as name:
        queries = [each.query for each in backbones.draw_examples(Path(name), lone_frames)]
        seven, one = queries[: frames * SUBSETS], queries[SUBSETS - 1 :: SUBSETS]
        prompt = backbones.write_prompt(Path(name))
        planner = VLM(prompt=prompt, max_tokens=options.tokens)
        stock, ours = (partial(each, model, processor, planner) for each in (_stock, _ours))
        with empty_cache():  # kernels load on first use
            stock(one[:1], 1), ours(one[:1])

        alone, _ = race({"one at a time": partial(stock, seven[:3], 1)}, 3, 1)
        trials, _ = race({str(n): partial(stock, seven[:n], n) for n in sizes}, 1, 1)
        size = min(sizes, key=lambda n: trials[str(n)]["median_seconds"] / n)

        def compare(asked: list[Query]) -> dict[str, Any]:
            contenders = {"baseline": partial(stock, asked, size), "cppkit": partial(ours, asked)}
            measured, written = race(contenders, len(asked), options.repeats)
            if options.size != "7b":
                require(written["baseline"] == written["cppkit"], "their tokens are not the same")
                agreed = 1.0
            else:
                agreed = _agreement(partial(stock, size=size), asked, written["cppkit"], size)
            for who, found in measured.items():
                count = sum(map(len, written[who]))
                found["tokens_per_second"] = round(count / found["median_seconds"])
            return {
                "plans": len(asked),
                **measured,
                "token_agreement": agreed,
                "ratio": ratio(measured),
            }

        return {
            "backbone": options.backbone,
            "size": options.size,
            "tokens_a_plan": options.tokens,
            "baseline_batch_size": size,
            "baseline_one_at_a_time": alone["one at a time"],
            "one_subset": compare(one),
            **compare(seven),
        }


def _agreement(stock: Any, queries: list[Query], ours: Tokens, size: int) -> float:
    """In 16 bits, the order of a sum decides close calls, which random weights are full of."""
    following = Following(ours[-size:])
    stock(queries[-size:], logits_processor=[following])
    share = fmean(following.agreed)
    require(share > 0.6, f"generate agrees on {share:.0%} of the tokens")
    return round(share, 3)


def _ours(model: Any, processor: Any, planner: VLM, queries: list[Query]) -> Tokens:
    """What the planner runs. Random text parses to no steps, so its tokens are listened in on."""
    written, decode = [], Decoder.decode

    def listening(decoder: Decoder, prompts: Any) -> Any:
        completions = decode(decoder, prompts)
        written.extend(completion.ids for completion in completions)
        return completions

    with patch.object(Decoder, "decode", listening):
        write_plans(Backbone(model, processor, planner), queries)
    return written


def _stock(
    model: Any, processor: Any, planner: VLM, queries: list[Query], size: int, **options: Any
) -> Tokens:
    written, end = [], processor.tokenizer.eos_token_id
    for start in range(0, len(queries), size):
        batch = queries[start : start + size]
        texts = [backbones.prompt_for(processor, planner, query) for query in batch]
        images = [open_image(query.image) for query in batch]
        inputs = processor(
            text=texts, images=images, padding=True, padding_side="left", return_tensors="pt"
        ).to(model.device, model.dtype)
        with sdpa_kernel(KERNELS):  # the same attention kernels as cppkit's
            ids = model.generate(
                **inputs,
                max_new_tokens=planner.max_tokens,
                do_sample=False,
                **options,
                suppress_tokens=[model.config.image_token_id],
            )
        rows = ids[:, inputs["input_ids"].shape[1] :].tolist()
        written += [row[: row.index(end) + 1] if end in row else row for row in rows]
    return written
