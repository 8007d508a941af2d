"""One call to a provider, with its retries, and what its answer means."""

import threading
from dataclasses import dataclass
from typing import Any

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_random_exponential

from cppkit import ChatRequest, Clip, CppkitError, Failure, InputError, Meter, Monitor, Reply, Usage
from cppkit_plugins.models.litellm_chat.content import Content
from cppkit_plugins.models.litellm_chat.faults import MAX_DELAY, PASSING, Fault
from cppkit_plugins.models.litellm_chat.keys import Key
from cppkit_plugins.models.litellm_chat.library import litellm
from cppkit_plugins.models.litellm_chat.profile import Profile

BACKOFF = wait_random_exponential(multiplier=1, min=0.25, max=30)
OUTAGE_CALLS = 16  # this many calls in a row that fail on every try stop the run
FIRST_CONTACT_TRIES = 3  # an address that has never answered is likelier wrong than down
_AGAIN = "run the same command again: finished work is kept."


@dataclass(frozen=True)
class Batch:
    """What the threads of one batch share."""

    meter: Meter
    monitor: Monitor
    stopped: threading.Event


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

    def call(self, request: ChatRequest, batch: Batch) -> Reply | Failure:
        try:
            with Content(request, self._settings, self._key, batch.stopped) as content:
                response = self._retrying(batch)(self._send, request, content, batch)
        except Stopped:
            return Failure(kind="provider", message="The run was stopped before this call.")
        except InputError as error:
            return Failure(kind="media", message=error.message)
        except Fault as error:
            fault = error
        else:
            batch.meter.charge(self._model, self._usage(response))
            return self._reply(response)
        return self._give_up(fault, _has_video(request))

    def _send(self, request: ChatRequest, content: Content, batch: Batch) -> Any:
        if batch.stopped.is_set():
            raise Stopped
        batch.meter.check()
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
            )
        except InputError:
            raise
        except Exception as error:
            fault = Fault(error, self._key, _has_video(request))
        else:
            with self._lock:
                self._answered += 1
                self._failed_in_a_row = 0
                if "temperature" not in parameters:
                    text = f"{self._model} takes no temperature, so its replies are sampled."
                    self._settings.say_once(batch.monitor.notice, text)
            return response
        if fault.cause == "parameter" and fault.parameter in parameters:
            self._profile.refused.add(fault.parameter)
            return self._send(request, content, batch)
        raise fault  # outside the `except`, so that no traceback shows the original error

    def _retrying(self, batch: Batch) -> Retrying:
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
                    self._settings.say_once(batch.monitor.notice, text)
            # A stated delay that proved too short is not trusted alone a second time.
            trusted = delay is not None and state.attempt_number == 1
            return max(min(delay or 0, MAX_DELAY), 0 if trusted else BACKOFF(state))

        def sleep(seconds: float) -> None:
            batch.stopped.wait(seconds)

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

    def _usage(self, response: Any) -> Usage:
        sent, written = response.usage.prompt_tokens, response.usage.completion_tokens
        # litellm's own figure allows for cached prompts and for sound, but not for our `price`.
        billed = None if self._settings.price else response._hidden_params.get("response_cost")
        cost = billed or self._profile.cost(sent, written)
        return Usage(calls=1, input_tokens=sent, output_tokens=written, cost=cost)

    def _reply(self, response: Any) -> Reply | Failure:
        if not response.choices:
            return Failure(kind="empty", message=f"{self._model} gave no reply.")
        choice = response.choices[0]
        text = self._clean(choice.message.content)
        if refusal := self._clean(getattr(choice.message, "refusal", None)):
            return Failure(kind="refused", message=f"{self._model} refused: {refusal}")
        if choice.finish_reason == "content_filter":
            return Failure(
                kind="blocked", message=f"The filter of {self._model} blocked the reply."
            )
        if choice.finish_reason == "length":
            message = f"The reply of {self._model} ran into its token limit."
            return Failure(kind="cut-off", message=message, partial=text)
        if not text.strip():
            return Failure(kind="empty", message=f"{self._model} gave an empty reply.")
        return Reply(text=text, model=self._model)

    def _clean(self, text: str | None) -> str:
        # JSON can spell half a surrogate pair, which no file can hold.
        return self._key.hide(text or "").encode(errors="replace").decode()


def _fault(state: RetryCallState) -> Fault:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, Fault)
    return fault


def _has_video(request: ChatRequest) -> bool:
    return any(isinstance(part, Clip) for message in request.messages for part in message.parts)
