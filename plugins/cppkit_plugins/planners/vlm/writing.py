"""Writes plans with a loaded model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import torch

from cppkit import Failure, InputError, Plan, Query
from cppkit.media import open_image
from cppkit.text import announcer, cut_off_steps, mentions, parse_plan, repeats
from cppkit_plugins._hf.decoding import Completion, Decoder, Prompt, end_tokens
from cppkit_plugins._hf.generating import generate
from cppkit_plugins._hf.vision import Features
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.samples import Sample
from cppkit_plugins.planners.vlm.steering import towards_keywords


@torch.no_grad()
def write_plans(
    backbone: Backbone,
    queries: Sequence[Query],
    temperature: float = 0.0,
    seed: int = 0,
    **decoding: Any,
) -> list[Plan | Failure]:
    """`decoding` takes the place of the planner's own options."""
    settings = backbone.settings.model_copy(update=decoding)
    tokenizer = backbone.processor.tokenizer
    ends = end_tokens(backbone.model, tokenizer)
    backbone.read_ahead(query.image for query in queries)
    prompt_of = _prompter(backbone, settings.max_tokens)
    results: dict[int, Plan | Failure] = {}
    work: dict[int, tuple[Sample, Prompt]] = {}
    for index, query in enumerate(queries):
        sample = backbone.tokenizing.sample(query)
        prompt = prompt_of(sample)
        if isinstance(prompt, Failure):
            results[index] = prompt
            continue
        prompt = replace(
            prompt,
            temperature=temperature,
            seed=seed + index,
            stop=repeats if settings.ends_at_repeat else None,
            watch=announcer() if len(queries) == 1 else None,
            steer=towards_keywords(query.keywords, tokenizer, ends, settings.keyword_boost),
        )
        work[index] = sample, prompt
    for index, completion in zip(work, _complete(backbone, list(work.values())), strict=True):
        results[index] = _plan(completion, queries[index], settings.ends_at_repeat)
    return [results[index] for index in range(len(queries))]


def _prompter(backbone: Backbone, max_tokens: int) -> Callable[[Sample], Prompt | Failure]:
    @cache  # prompts share a frame's work only where they hold the very same tensor
    def embedded(picture: Path) -> tuple[Features, torch.Tensor]:
        features = backbone.features(picture)
        return features, backbone.vision.project(features)

    def prompt_of(sample: Sample) -> Prompt | Failure:
        ids, images, length = sample.prompt, [], len(sample.prompt)
        try:
            if sample.image and backbone.shares_prefix:
                features, embeddings = embedded(sample.image)
                ids, images = backbone.expanded(sample, features), [embeddings]
                length = len(ids)
            elif sample.image:
                length = backbone.tokenizing.prompt_length(sample, open_image(sample.image).size)
        except InputError as error:
            return Failure(message=error.message, kind="media")
        room = backbone.max_length - length
        if room < 1:
            limit = f"the model takes {backbone.max_length:,} with its reply"
            return Failure(message=f"The prompt has {length:,} tokens, and {limit}.")
        return Prompt(ids, images, max_tokens=min(max_tokens, room))

    return prompt_of


def _complete(backbone: Backbone, work: list[tuple[Sample, Prompt]]) -> Iterator[Completion]:
    model, tokenizer = backbone.model, backbone.processor.tokenizer
    if backbone.shares_prefix:
        yield from Decoder(model, tokenizer).decode([prompt for _, prompt in work])
        return
    for _, same in groupby(work, key=lambda pair: pair[0].image):
        samples, prompts = zip(*same, strict=True)
        inputs = backbone.tokenizing.inputs(samples).to(backbone.device, backbone.dtype)
        yield from generate(model, tokenizer, inputs, prompts)


def _plan(completion: Completion, query: Query, stop_at_repeat: bool) -> Plan:
    text = completion.text
    if stop_at_repeat and repeats(text + "\n" * (not completion.cut_off)):
        steps = parse_plan(text)[:-1]
    else:
        steps = cut_off_steps(text) if completion.cut_off else parse_plan(text)
    missing = [word for word in query.keywords if not mentions("\n".join(steps), word)]
    return Plan(steps=steps, missing_keywords=missing)
