"""What a decoder is given, and a reply as it grows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch


@dataclass(frozen=True)
class Prompt:
    """`images` are projected features, (tokens, hidden) each, for the image tokens in `ids`.

    Prompts share a picture's cache only where they hold the very same tensor. The hooks get the
    reply so far. `logits_processor` also gets the next token's logits, to change in place.
    """

    ids: Sequence[int]
    images: Sequence[torch.Tensor] = ()
    max_tokens: int = 256
    temperature: float = 0.0
    seed: int = 0
    stop: Callable[[str], bool] | None = None
    watch: Callable[[str], None] | None = None
    logits_processor: Callable[[str, torch.Tensor], None] | None = None
    positions: torch.Tensor | None = None  # of `ids`, along the last axis; else they count up

    @cached_property
    def reply_position(self) -> int:
        return len(self.ids) if self.positions is None else int(self.positions.max()) + 1


@dataclass(frozen=True)
class Completion:
    text: str
    ids: list[int]  # with the end token, if the model wrote one
    cut_off: bool  # it ran into `max_tokens`
    prompt_tokens: int


class PartialReply:
    """One prompt's reply, token by token."""

    def __init__(self, prompt: Prompt, tokenizer: Any, ends: set[int]) -> None:
        self.prompt = prompt
        self.ids: list[int] = []
        self.completion: Completion | None = None
        self._so_far = ""
        self._tokenizer = tokenizer
        self._ends = ends
        # One generator a prompt, so that a sample does not depend on the batch around it.
        self._random = torch.Generator().manual_seed(prompt.seed)

    def choose(self, logits: torch.Tensor, best: int) -> int:
        """The next token. `best` is the logits' argmax, which is found for all rows at once."""
        if self.prompt.logits_processor:
            self.prompt.logits_processor(self._so_far, logits)
            best = int(logits.argmax())
        if not self.prompt.temperature:
            return best
        # One draw, where torch.multinomial makes one for each token of the vocabulary.
        running = (logits.float() / self.prompt.temperature).softmax(-1).cpu().cumsum(0)
        draw = running[-1] * (1 - torch.rand(1, generator=self._random))  # above 0
        return int(torch.searchsorted(running, draw))

    def add(self, token: int) -> None:
        """Take the next token, and set `completion` if it is the last."""
        prompt = self.prompt
        self.ids.append(token)
        ended, full = token in self._ends, len(self.ids) >= prompt.max_tokens
        if not (ended or full or prompt.stop or prompt.watch or prompt.logits_processor):
            return
        self._so_far = self._text(self.ids[:-1] if ended else self.ids)
        if prompt.watch:
            prompt.watch(self._so_far)
        ended = ended or bool(prompt.stop and prompt.stop(self._so_far))
        if ended or full:
            self.completion = Completion(self._so_far, self.ids, not ended, len(prompt.ids))

    def _text(self, ids: list[int]) -> str:
        # SentencePiece drops a text's first space, so decode from the prompt's last token.
        last = list(self.prompt.ids[-1:])
        lead, text = (
            self._tokenizer.decode(
                each, skip_special_tokens=True, clean_up_tokenization_spaces=False
            )
            for each in (last, last + ids)
        )
        return str(text[len(lead) :])


def add_tokens(replies: Sequence[PartialReply], logits: torch.Tensor) -> None:
    """Each reply that is not complete takes its next token. This waits for a GPU once."""
    if any(reply.prompt.temperature or reply.prompt.logits_processor for reply in replies):
        logits = logits.cpu()
    is_any_greedy = not all(reply.prompt.temperature for reply in replies)
    bests = logits.argmax(-1).tolist() if is_any_greedy else [0] * len(replies)
    for reply, scores, best in zip(replies, logits, bests, strict=True):
        if not reply.completion:
            reply.add(reply.choose(scores, best))


def end_tokens(model: Any, tokenizer: Any) -> set[int]:
    listed = model.generation_config.eos_token_id
    return {*(listed if isinstance(listed, list) else [listed]), tokenizer.eos_token_id} - {None}
