"""The baseline of `plan`: a chat model as the transformers documentation has one write it."""

from functools import cached_property
from typing import Any

import torch
import transformers
from PIL import Image
from pydantic import PrivateAttr

from cppkit import ChatRequest, Component, Picture, Reply, Usage, meter
from cppkit_plugins._hf.hub import load_pretrained
from cppkit_plugins._hf.loading import load_processor
from cppkit_plugins._hf.vision import use_one_tile
from cppkit_plugins.models.transformers_chat.template import prompt_text
from speed_jobs.following import Following


class StockChat(Component):
    """`generate` in float32, on cppkit's prompts and one tile a picture, writing given replies."""

    model: str
    replies: list[str]
    sees: bool = False
    _calls: list[Following] = PrivateAttr(default_factory=list)

    @property
    def agreed(self) -> list[bool]:
        return [same for call in self._calls for same in call.agreed]

    def complete(self, requests: list[ChatRequest]) -> list[Reply]:
        return [self._answer(request, self.replies[len(self._calls)]) for request in requests]

    def _answer(self, request: ChatRequest, reply: str) -> Reply:
        inputs = self._inputs(request)
        start = inputs["input_ids"].shape[1]
        # A reply comes stripped, but follows "Assistant:" or "1." with a space.
        text = " " + reply.removeprefix(request.prefill).lstrip()
        tokens = self._tokenizer.encode(text, add_special_tokens=False)
        self._calls.append(Following([tokens]))
        count = len(tokens) + (not request.stop(reply))  # the end token takes a step too
        ids = self._model.generate(
            **inputs,
            max_new_tokens=count,
            do_sample=False,
            use_cache=True,
            logits_processor=[self._calls[-1]],
        )
        usage = Usage(calls=1, input_tokens=start, output_tokens=ids.shape[1] - start)
        meter().charge(self.model, usage)
        return Reply(text=reply, model=self.model)

    def _inputs(self, request: ChatRequest) -> Any:
        parts = [part for message in request.messages for part in message.parts]
        images = [Image.open(part.path) for part in parts if isinstance(part, Picture)]
        return self._processor(
            text=prompt_text(request, self._processor, self._tokenizer),
            add_special_tokens=False,
            return_tensors="pt",
            **({"images": images} if images else {}),
        )

    @cached_property
    def _model(self) -> Any:
        auto = "AutoModelForImageTextToText" if self.sees else "AutoModelForCausalLM"
        return load_pretrained(getattr(transformers, auto), self.model, dtype=torch.float32)

    @cached_property
    def _processor(self) -> Any:
        processor = load_processor(self.model)
        use_one_tile(processor, self._model.config)
        return processor

    @property
    def _tokenizer(self) -> Any:
        return getattr(self._processor, "tokenizer", self._processor)
