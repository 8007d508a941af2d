"""Nudges a small model towards the keywords that its plan still lacks."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import torch

from cppkit.text import mentions
from cppkit_plugins._hf.tokens import inert


def towards_keywords(
    keywords: Sequence[str], tokenizer: Any, ends: Collection[int], boost: float
) -> Callable[[str, torch.Tensor], None] | None:
    """A change to the next token's logits, given the reply so far."""
    if not (keywords and boost):
        return None
    spellings = {keyword: _spelling(keyword, tokenizer) for keyword in keywords}

    def steer(text: str, logits: torch.Tensor) -> None:
        wanted = [
            next(token for begun, token in reversed(spelling) if text.endswith(begun))
            for keyword, spelling in spellings.items()
            if spelling and not mentions(text, keyword)
        ]
        if wanted:
            logits[list(set(wanted))] += boost
            logits[list(ends)] -= boost

    return steer


def _spelling(keyword: str, tokenizer: Any) -> list[tuple[str, int]]:
    """Each token of the keyword in mid-sentence, after the text of those before it."""
    before = tokenizer.encode("a", add_special_tokens=False)
    ids = tokenizer.encode(f"a {inert(keyword, tokenizer)}", add_special_tokens=False)
    return [(tokenizer.decode(ids[:at])[1:], ids[at]) for at in range(len(before), len(ids))]
