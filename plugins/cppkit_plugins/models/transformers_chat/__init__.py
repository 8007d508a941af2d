"""The `transformers` chat model, which runs on this machine."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from cppkit import (
    ChatRequest,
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
from cppkit.chat import CachedChat

if TYPE_CHECKING:
    from cppkit_plugins._hf.prompts import Completion
    from cppkit_plugins.models.transformers_chat.local_model import LocalModel

CHARACTERS_A_TOKEN = 4
TOKENS_A_PICTURE = 576  # LLaVA-1.5's; other models take from 64 to 3,000


class TransformersChat(CachedChat):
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
    assistant: Runtime[str | Path | None] = "auto"
    """In int8, a small model with the same tokens that guesses ahead. `auto` knows SmolLM2's."""

    takes_video: ClassVar[bool] = False
    takes_prefill: ClassVar[bool] = True
    takes_stop: ClassVar[bool] = True
    streams: ClassVar[bool] = True

    @property
    def batch_hint(self) -> int:
        return self.batch_size

    @property
    def model_name(self) -> str:
        return self.model.name if isinstance(self.model, Path) else self.model

    def expected_usage(self, request: ChatRequest) -> Usage:
        if _refusal(request):
            return Usage()
        parts = request.parts
        text = sum(len(part) for part in parts if isinstance(part, str)) // CHARACTERS_A_TOKEN
        pictures = sum(isinstance(part, Picture) for part in parts) * TOKENS_A_PICTURE
        return Usage(calls=1, input_tokens=text + pictures, output_tokens=request.max_tokens)

    def answer(
        self, requests: list[ChatRequest], deliver: Callable[[int, Reply | Failure], None]
    ) -> None:
        usable = []
        for index, request in enumerate(requests):
            if refusal := _refusal(request):
                deliver(index, refusal)
            else:
                usable.append(index)
        if not usable:
            return
        local = self._local  # loaded before the progress bar starts its clock
        with monitor().progress(self.model_name, len(usable)) as advance:
            for start in range(0, len(usable), self.batch_size):
                batch = usable[start : start + self.batch_size]
                for at, done in local.answer([_ticking(requests[i], advance) for i in batch]):
                    deliver(batch[at], self._reply(requests[batch[at]], done))
                advance(len(batch))  # replies end together, so the first says little of the pace

    def _reply(self, request: ChatRequest, done: "Completion | Failure") -> Reply | Failure:
        if isinstance(done, Failure):
            return done
        usage = Usage(calls=1, input_tokens=done.prompt_tokens, output_tokens=len(done.ids))
        meter().charge(self.model_name, usage)
        text = (request.prefill + done.text).strip()
        if done.cut_off:
            message = f"the reply was cut off at {len(done.ids)} tokens"
            return Failure(kind="cut-off", message=message, partial=text)
        if not text:
            return Failure(kind="empty", message=f"{self.model_name} gave an empty reply")
        return Reply(text=text, model=self.model_name)

    @cached_property
    def _local(self) -> "LocalModel":
        from cppkit_plugins.models.transformers_chat.engine.conversion import Converted

        converted = Converted(self.model)
        if self.precision in ("auto", "int8") and self.device in ("auto", "cpu"):
            converted.open_early()
        from cppkit_plugins.models.transformers_chat.local_model import LocalModel

        return LocalModel(**dict(self), converted=converted)


def _ticking(request: ChatRequest, advance: Callable[[int], None]) -> ChatRequest:
    """Report progress at each token, so that a server can stop if its client has left."""

    def watch(text: str) -> None:
        advance(0)
        if request.watch:
            request.watch(text)

    return request.model_copy(update={"watch": watch})


def _refusal(request: ChatRequest) -> Failure | None:
    if request.has_video:
        return Failure(message="a transformers model takes pictures, not video")
    return None if request.messages else Failure(message="the request has no message")


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.chats.add("transformers", TransformersChat)
