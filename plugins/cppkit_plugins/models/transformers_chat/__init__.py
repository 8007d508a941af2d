"""The `transformers` chat model, which runs on this machine."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from cppkit import (
    ChatRequest,
    Clip,
    Component,
    Failure,
    Picture,
    Registries,
    Reply,
    Runtime,
    Usage,
    hookimpl,
    meter,
    monitor,
)
from cppkit.chat import ReplyCache

if TYPE_CHECKING:
    from cppkit_plugins._hf.prompts import Completion
    from cppkit_plugins.models.transformers_chat.local_model import LocalModel

CHARACTERS_A_TOKEN = 4
TOKENS_A_PICTURE = 576  # LLaVA-1.5's; other models take from 64 to 3,000


class TransformersChat(Component):
    """A local text or image-text model, run in batches on CUDA, MPS or the CPU."""

    model: str | Path
    """A name on the Hugging Face hub, or a folder. It needs safetensors and a chat template."""
    precision: Literal["auto", "int8", "float32", "bfloat16", "float16"] = "auto"
    """`auto` is 16 bits on a GPU. On a CPU it is int8 where that is faster, else float32."""
    tiles: bool = False
    """Let a SmolVLM cut each picture into tiles: finer detail, at about 13 times the work."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """For requests with a temperature."""
    remote_code: Runtime[bool] = False
    """Run Python code that comes with the model. Only for authors whom you trust."""
    device: Runtime[str] = "auto"
    """`auto` (CUDA, else MPS, else the CPU), or a torch device such as `cuda:1`."""
    batch_size: Runtime[int] = Field(default=16, ge=1, le=1024)
    """The most replies written at once."""

    @property
    def batch_hint(self) -> int:
        return self.batch_size

    def complete(self, requests: Sequence[ChatRequest]) -> list[Reply | Failure]:
        results = [_refusal(request) or self._cache.get(request) for request in requests]
        todo = [index for index, result in enumerate(results) if result is None]
        if todo:
            for at, result in self._answers([requests[index] for index in todo]):
                results[todo[at]] = result
        return [result for result in results if result is not None]

    def estimate(self, request: ChatRequest) -> tuple[str, Usage]:
        if _refusal(request) or self._cache.get(request):
            return self._name, Usage()
        parts = [part for message in request.messages for part in message.parts]
        text = sum(len(part) for part in parts if isinstance(part, str)) // CHARACTERS_A_TOKEN
        pictures = sum(isinstance(part, Picture) for part in parts) * TOKENS_A_PICTURE
        usage = Usage(calls=1, input_tokens=text + pictures, output_tokens=request.max_tokens)
        return self._name, usage

    def _answers(self, requests: list[ChatRequest]) -> Iterator[tuple[int, Reply | Failure]]:
        local = self._local
        with monitor().progress(self._name, len(requests)) as advance:
            for start in range(0, len(requests), self.batch_size):
                batch = requests[start : start + self.batch_size]
                for at, done in local.answer(batch):
                    yield start + at, self._reply(batch[at], done)
                advance(len(batch))  # replies end together, so the first says little of the pace

    def _reply(self, request: ChatRequest, done: "Completion | Failure") -> Reply | Failure:
        if isinstance(done, Failure):
            return done
        usage = Usage(calls=1, input_tokens=done.prompt_tokens, output_tokens=len(done.ids))
        meter().charge(self._name, usage)
        text = (request.prefill + done.text).strip()
        if done.cut_off:
            message = f"the reply was cut off at {len(done.ids)} tokens"
            return Failure(kind="cut-off", message=message, partial=text)
        if not text:
            return Failure(kind="empty", message=f"{self._name} gave an empty reply")
        reply = Reply(text=text, model=self._name)
        self._cache.put(request, reply)
        return reply

    @property
    def _name(self) -> str:
        return self.model.name if isinstance(self.model, Path) else self.model

    @cached_property
    def _cache(self) -> ReplyCache:
        return ReplyCache(self.fingerprint)

    @cached_property
    def _local(self) -> "LocalModel":
        from cppkit_plugins.models.transformers_chat.local_model import LocalModel

        return LocalModel(**dict(self))


def _refusal(request: ChatRequest) -> Failure | None:
    if any(isinstance(part, Clip) for message in request.messages for part in message.parts):
        return Failure(message="a transformers model takes pictures, not video")
    return None if request.messages else Failure(message="the request has no message")


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.chats.add("transformers", TransformersChat)
