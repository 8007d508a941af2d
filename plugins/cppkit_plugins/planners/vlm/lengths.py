"""Checks every frame and every example's length, before any time is spent on training."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from cppkit import Example, InputError, monitor
from cppkit.media import open_image
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.team import Team

MOST_LEFT_OUT = 0.1


def fitting(
    examples: Sequence[Example], backbone: Backbone, max_length: int | None, team: Team
) -> list[Example]:
    """Those that fit whole. A cut would lose image tokens, or teach a plan that never ends."""
    limit = min(max_length or backbone.max_length, backbone.max_length)
    lengths = [n for part in team.gather(_lengths(team.share(examples), backbone)) for n in part]
    kept = [example for example, length in zip(examples, lengths, strict=True) if length <= limit]
    if left_out := len(examples) - len(kept):
        longest = examples[lengths.index(max(lengths))]
        found = (
            f"{left_out:,} of {len(examples):,} examples have more than {limit:,} tokens; "
            f"the longest, {longest.id}, has {max(lengths):,} with its picture's."
        )
        if left_out > MOST_LEFT_OUT * len(examples):
            raise InputError(
                found, "Raise train.max_length, shorten the prompt, or choose another model."
            )
        if team.leads:
            monitor().warn(f"{found} They are left out.")
    return kept


def _lengths(examples: Sequence[Example], backbone: Backbone) -> list[int]:
    @lru_cache(maxsize=64)
    def size(picture: Path | None) -> tuple[int, int] | None:
        return open_image(picture).size if picture else None

    lengths = []
    with monitor().progress("Checking frames and lengths", len(examples)) as advance:
        for example in examples:
            sample = backbone.tokenizing.sample(example.query, example.customized)
            prompt = backbone.tokenizing.prompt_length(sample, size(example.image))
            lengths.append(prompt + len(sample.answers[0]))
            advance(1)
    return lengths
