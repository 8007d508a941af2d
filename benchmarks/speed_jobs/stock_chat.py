"""The baseline of `plan`: a chat model as the transformers documentation has one write it."""

from functools import cached_property
from typing import Any

import torch
import transformers
from pydantic import PrivateAttr

from cppkit import ChatRequest, Component, Reply
from cppkit_plugins._hf.hub import load_pretrained
from cppkit_plugins._hf.loading import load_processor
from cppkit_plugins.models.transformers_chat.template import prompt_text
from speed_jobs.following import Following


class StockChat(Component):
    """`generate` in float32, on cppkit's prompts, writing given replies."""

    model: str
    replies: list[str]
    _calls: list[Following] = PrivateAttr(default_factory=list)

    @property
    def agreed(self) -> list[bool]:
        return [same for call in self._calls for same in call.agreed]

    def complete(self, requests: list[ChatRequest]) -> list[Reply]:
        return [self._answer(request, self.replies[len(self._calls)]) for request in requests]

    def _answer(self, request: ChatRequest, reply: str) -> Reply:
        prompt = prompt_text(request, self._tokenizer, self._tokenizer)
        inputs = self._tokenizer(prompt, add_special_tokens=False, return_tensors="pt")
        # A reply comes stripped, but follows its prefill with a space.
        text = " " + reply.removeprefix(request.prefill).lstrip()
        tokens = self._tokenizer.encode(text, add_special_tokens=False)
        self._calls.append(Following([tokens]))
        count = len(tokens) + (not request.stop(reply))  # the end token takes a step too
        self._model.generate(
            **inputs,
            max_new_tokens=count,
            do_sample=False,
            use_cache=True,
            logits_processor=[self._calls[-1]],
        )
        return Reply(text=reply, model=self.model)

    @cached_property
    def _model(self) -> Any:
        return load_pretrained(transformers.AutoModelForCausalLM, self.model, dtype=torch.float32)

    @cached_property
    def _tokenizer(self) -> Any:
        return load_processor(self.model)
