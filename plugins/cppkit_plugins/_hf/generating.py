"""Decoding through transformers' own `generate`, for models that `Decoder` does not know."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from cppkit_plugins._hf.hub import quiet
from cppkit_plugins._hf.prompts import Completion, PartialReply, Prompt, add_tokens, end_tokens


def generate(
    model: Any, tokenizer: Any, inputs: Mapping[str, Any], prompts: Sequence[Prompt]
) -> list[Completion]:
    """`inputs` are the prompts as one left-padded batch, with their pictures' pixels."""
    replies = [PartialReply(prompt, tokenizer, end_tokens(model, tokenizer)) for prompt in prompts]

    def choose(ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        add_tokens(replies, logits)
        chosen = torch.tensor([reply.ids[-1:] for reply in replies], device=logits.device)
        return torch.full_like(logits, -torch.inf).scatter_(1, chosen, 0)

    def finished(ids: torch.Tensor, scores: Any, **kwargs: Any) -> torch.Tensor:
        return torch.tensor([reply.completion is not None for reply in replies], device=ids.device)

    with quiet():
        model.generate(
            **inputs,
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,
            use_cache=True,
            max_new_tokens=max(prompt.max_tokens for prompt in prompts),
            pad_token_id=tokenizer.pad_token_id,
            logits_processor=[choose],
            stopping_criteria=[finished],
        )
    return [reply.completion for reply in replies if reply.completion]
