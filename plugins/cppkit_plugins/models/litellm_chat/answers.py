"""What a provider sent, in one response or in the chunks of a stream, and what it means."""

import re
from typing import Any

from cppkit import ChatRequest, Failure, Reply, Usage
from cppkit.chat import Reader
from cppkit_plugins.models.litellm_chat.estimates import estimate
from cppkit_plugins.models.litellm_chat.keys import Key
from cppkit_plugins.models.litellm_chat.profile import Profile

# litellm takes thinking out of a whole response, but leaves it in a stream.
_THINKING = re.compile(r"^<(think|thinking)>.*?(</\1>|\Z)", re.DOTALL)


class Answer:
    def __init__(self, request: ChatRequest, profile: Profile, key: Key) -> None:
        self._request, self._profile, self._key = request, profile, key
        self._reader = Reader(request)
        self._written = self._refusal = self._finish = ""
        self._kept: str | None = None
        self._bill: Any = None  # the piece that states the usage

    @property
    def is_blank(self) -> bool:
        """As is the stream of a server that sent a whole response instead."""
        return not (self._written or self._refusal or self._bill)

    @property
    def is_stopped(self) -> bool:
        return self._kept is not None

    def add(self, piece: Any, streamed: bool) -> None:
        if getattr(piece, "usage", None):  # litellm's objects lack the fields that are unset
            self._bill = piece
        for choice in piece.choices[:1]:
            message = choice.delta if streamed else choice.message
            self._written += message.content or ""
            self._refusal += getattr(message, "refusal", None) or ""
            self._finish = choice.finish_reason or self._finish
        if self._request.stop or self._request.watch:
            self._kept = self._reader.read(self._text)

    def usage(self) -> Usage:
        """As the server states it. It states none for a stream that is cut short."""
        if self._bill is None:
            return estimate(self._profile, self._request, self._written)
        sent, written = self._bill.usage.prompt_tokens, self._bill.usage.completion_tokens
        # litellm's own figure allows for cached prompts and for sound, but not for our `price`.
        litellms = getattr(self._bill, "_hidden_params", {}).get("response_cost")
        billed = None if self._profile.settings.price else litellms
        cost = billed or self._profile.cost(sent, written)
        return Usage(calls=1, input_tokens=sent, output_tokens=written, cost=cost)

    def reply(self) -> Reply | Failure:
        model, text = self._profile.settings.model, self._text
        if self._kept:
            return Reply(text=self._kept, model=model)
        if refusal := self._clean(self._refusal):
            return Failure(kind="refused", message=f"{model} refused: {refusal}")
        if self._finish == "content_filter":
            return Failure(kind="blocked", message=f"The filter of {model} blocked the reply.")
        if self._finish == "length":
            message = f"The reply of {model} ran into its token limit."
            return Failure(kind="cut-off", message=message, partial=text)
        if not text.strip():
            return Failure(kind="empty", message=f"{model} gave an empty reply.")
        self._reader.read(text, is_whole=True)
        return Reply(text=text, model=model)

    @property
    def _text(self) -> str:
        return self._clean(_THINKING.sub("", self._written))

    def _clean(self, text: str) -> str:
        # JSON can spell half a surrogate pair, which no file can hold.
        return self._key.hide(text).encode(errors="replace").decode()
