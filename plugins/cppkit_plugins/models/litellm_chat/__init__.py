"""The `litellm` chat model: Gemini, GPT and any OpenAI-compatible server."""

import threading
import time
from collections.abc import Sequence
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING

from cppkit import ChatRequest, Failure, Registries, Reply, Usage, digest, hookimpl, meter, monitor
from cppkit.chat import ReplyCache
from cppkit_plugins.models.litellm_chat.settings import Settings

if TYPE_CHECKING:
    from cppkit_plugins.models.litellm_chat.client import Client
    from cppkit_plugins.models.litellm_chat.profile import Profile

# Workers idle while a batch waits for its last call, so a batch holds many calls for each.
_CALLS_A_WORKER = 32
# litellm spends some 20 ms of CPU on a call. Workers that start together stay in step, and each
# waits for all the others' turns at the interpreter. So they start apart, within one second.
_START_GAP = 0.02


class LiteLLMChat(Settings):
    """A model behind an API: Gemini, GPT, any OpenAI-compatible server, or others of litellm's.

    The key comes from the environment. Each reply is cached as it arrives.
    """

    @property
    def batch_hint(self) -> int:
        return self.concurrency * _CALLS_A_WORKER

    def complete(self, requests: Sequence[ChatRequest]) -> list[Reply | Failure]:
        keys = [digest(request) for request in requests]
        distinct = dict(zip(keys, requests, strict=True))
        known = {key: reply for key, each in distinct.items() if (reply := self._cache.get(each))}
        missing = {key: each for key, each in distinct.items() if key not in known}
        fresh = dict(zip(missing, self._call_all(list(missing.values())), strict=True))
        return [known.get(key) or fresh[key] for key in keys]

    def estimate(self, request: ChatRequest) -> tuple[str, Usage]:
        if self._cache.get(request):
            return self.model, Usage()
        from cppkit_plugins.models.litellm_chat.estimates import estimate

        return self.model, estimate(self._profile, request)

    def _call_all(self, requests: list[ChatRequest]) -> list[Reply | Failure]:
        if not requests:
            return []  # so a rerun needs neither a key nor litellm's slow import
        from cppkit_plugins.models.litellm_chat.client import Batch

        client, cache = self._client, self._cache
        batch = Batch(meter(), monitor(), threading.Event())
        if batch.meter.max_cost is not None:
            self._profile.require_price()

        def call(request: ChatRequest) -> Reply | Failure:
            try:
                result = client.call(request, batch)
                if isinstance(result, Reply):
                    cache.put(request, result)
                advance(1)
                return result
            except Exception:
                batch.stopped.set()
                raise

        workers = min(self.concurrency, len(requests))
        pauses = iter([place * min(_START_GAP, 1 / workers) for place in range(workers)])
        # After a fault, `map` waits for the calls in flight, so that they are cached and charged.
        # Ctrl-C does not wait, since this pool's threads are daemons, unlike an executor's.
        try:
            with (
                batch.monitor.progress(f"Calls to {self.model}", len(requests)) as advance,
                ThreadPool(workers, initializer=lambda: time.sleep(next(pauses))) as pool,
            ):
                return pool.map(call, requests, chunksize=1)
        finally:
            batch.stopped.set()

    @cached_property
    def _cache(self) -> ReplyCache:
        return ReplyCache(self.fingerprint)

    @cached_property
    def _profile(self) -> "Profile":
        from cppkit_plugins.models.litellm_chat.profile import Profile

        profile = Profile(self)
        if warning := profile.end_warning():
            self.say_once(monitor().warn, warning)
        return profile

    @cached_property
    def _client(self) -> "Client":
        from cppkit_plugins.models.litellm_chat.client import Client

        return Client(self._profile)


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.chats.add("litellm", LiteLLMChat)
