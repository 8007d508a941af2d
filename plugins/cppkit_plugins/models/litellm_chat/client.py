"""One call to a provider, whole or streamed, with its retries."""

import re
import threading
from collections.abc import Generator
from contextlib import closing
from typing import Any

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_random_exponential

from cppkit import ChatRequest, CppkitError, Failure, InputError, Reply, meter, monitor
from cppkit_plugins.models.litellm_chat.answers import Answer
from cppkit_plugins.models.litellm_chat.content import Content
from cppkit_plugins.models.litellm_chat.faults import MAX_DELAY, PASSING, Fault
from cppkit_plugins.models.litellm_chat.keys import Key
from cppkit_plugins.models.litellm_chat.library import litellm
from cppkit_plugins.models.litellm_chat.profile import Profile

BACKOFF = wait_random_exponential(multiplier=1, min=0.25, max=30)
OUTAGE_CALLS = 16  # this many calls in a row that fail on every try stop the run
FIRST_CONTACT_TRIES = 3  # an address that has never answered is likelier wrong than down
STREAM_TRIES = 2  # a server that fails this many streams in a row, but no whole call, has none
_STREAM = {"stream": True, "stream_options": {"include_usage": True}}
_ABOUT_STREAMS = re.compile(r"\bstream", re.I)
_BAD_REQUEST = ("request", "parameter", "model")
_AGAIN = "run the same command again: finished work is kept."


class Stopped(Exception):
    """Another thread has met a fault that ends the batch."""


class Client:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._settings = profile.settings
        self._model = profile.settings.model
        self._key = Key(profile.settings, profile.provider)
        self._lock = threading.Lock()
        self._answered = 0
        self._failed_in_a_row = 0
        self._failed_streams = 0

    def call(self, request: ChatRequest, stopped: threading.Event) -> Reply | Failure:
        if request.response_schema:  # JSON ends by itself, and a stream takes more CPU time
            request = request.model_copy(update={"stop": None})
        try:
            with Content(request, self._settings, self._key, stopped) as content:
                return self._retrying(stopped)(self._try, request, content, stopped).reply()
        except Stopped:
            return Failure(kind="provider", message="The run was stopped before this call.")
        except InputError as error:
            return Failure(kind="media", message=error.message)
        except Fault as error:
            fault = error
        return self._give_up(fault, request.has_video)

    def _try(self, request: ChatRequest, content: Content, stopped: threading.Event) -> Answer:
        """A stream where a hook needs one. If the server turns that down, a whole response."""
        if stopped.is_set():
            raise Stopped
        if not (request.stop or request.watch) or self._failed_streams >= STREAM_TRIES:
            return self._receive(request, content, streamed=False)
        try:
            if not (answer := self._receive(request, content, streamed=True)).is_blank:
                self._failed_streams = 0
                return answer
        except Fault as fault:
            # Servers refuse a stream in any words, or lack its route.
            if fault.cause not in _BAD_REQUEST and not _ABOUT_STREAMS.search(fault.said):
                raise
        answer = self._receive(request, content, streamed=False)
        self._failed_streams += isinstance(answer.reply(), Reply)
        return answer

    def _receive(self, request: ChatRequest, content: Content, streamed: bool) -> Answer:
        meter().check()
        answer, is_billed = Answer(request, self._profile, self._key), False
        try:
            with closing(self._pieces(request, content, streamed)) as pieces:
                for piece in pieces:
                    is_billed = True
                    answer.add(piece, streamed)
                    if answer.is_stopped:
                        break
        finally:
            if is_billed:  # also where the stream broke
                meter().charge(self._model, answer.usage())
        with self._lock:
            self._answered += 1
            self._failed_in_a_row = 0
            if "temperature" in self._profile.refused:
                text = f"{self._model} takes no temperature, so its replies are sampled."
                self._settings.say_once(monitor().notice, text)
        return answer

    def _pieces(
        self, request: ChatRequest, content: Content, streamed: bool
    ) -> Generator[Any, None, None]:
        """The chunks of a stream, or the one response. What a hook raises is no `Fault`."""
        parameters = self._profile.parameters(request)
        try:
            response = litellm.completion(
                model=self._model,
                messages=content.messages(),
                api_base=self._settings.api_base,
                api_key=self._key.value,
                timeout=self._settings.timeout,
                # litellm's own retries ignore a server's delay, and repeat a bad key.
                num_retries=0,
                max_retries=0,
                **parameters,
                **(_STREAM if streamed else {}),
            )
            yield from response if streamed else [response]  # closing this closes the stream
            return
        except InputError:
            raise
        except Exception as error:
            fault = Fault(error, self._key, request.has_video)
        if fault.cause != "parameter" or fault.parameter not in parameters:
            raise fault  # outside the `except`, so that no traceback shows the original error
        self._profile.refused.add(fault.parameter)
        yield from self._pieces(request, content, streamed)

    def _retrying(self, stopped: threading.Event) -> Retrying:
        answered, tries = self._answered, 0

        def spent(state: RetryCallState) -> bool:
            nonlocal answered, tries
            cause = _fault(state).cause
            # A rate limit that lets other calls through is a queue, not a fault.
            tries += cause != "rate" or self._answered == answered
            answered = self._answered
            never_there = cause == "unreachable" and not answered
            return tries > self._settings.retries or (never_there and tries >= FIRST_CONTACT_TRIES)

        def pause(state: RetryCallState) -> float:
            delay = _fault(state).delay
            if delay is not None and delay >= 5:
                text = f"{self._model} asks for pauses between calls. They are being kept."
                with self._lock:
                    self._settings.say_once(monitor().notice, text)
            # A stated delay that proved too short is not trusted alone a second time.
            trusted = delay is not None and state.attempt_number == 1
            return max(min(delay or 0, MAX_DELAY), 0 if trusted else BACKOFF(state))

        def sleep(seconds: float) -> None:
            stopped.wait(seconds)

        passing = retry_if_exception(lambda e: isinstance(e, Fault) and e.cause in PASSING)
        return Retrying(sleep=sleep, stop=spent, wait=pause, retry=passing, reraise=True)

    def _give_up(self, fault: Fault, has_video: bool) -> Failure:
        where = self._settings.api_base or self._profile.provider
        hints = {
            "key": (f"{where} refused the key", f"Check {self._key.variable}, and"),
            "model": (f"{where} does not know {self._model}", "Check `model` and `api_base`, and"),
            "quota": (f"The quota for {self._model} is spent", "Add credit or wait, and"),
            "unreachable": (f"Cannot reach {where}", "Check the address and the network, and"),
        }
        # Videos that are gone may fail like this in a row, on every run.
        if fault.cause == "rate" or (fault.cause == "passing" and not has_video):
            with self._lock:
                self._failed_in_a_row += 1
                if self._failed_in_a_row >= OUTAGE_CALLS:
                    cause = f"{OUTAGE_CALLS} calls in a row to {self._model} failed"
                    hints[fault.cause] = (cause, "Wait or lower `concurrency`, and")
        if fault.cause in hints:
            cause, hint = hints[fault.cause]
            raise CppkitError(f"{cause}: {fault.said}.", f"{hint} {_AGAIN}")
        message = f"{self._model}: {fault.said}."
        return Failure(kind="blocked" if fault.cause == "blocked" else "provider", message=message)


def _fault(state: RetryCallState) -> Fault:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, Fault)
    return fault
