"""A deadline for a whole call. httpx limits each read alone, so a trickle of bytes never ends.

litellm builds its own HTTP clients, in a different way for each provider. What they share is
httpcore's way of connecting, so the deadline is kept there. It leaves other calls as they are.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import Any

_due: ContextVar[float | None] = ContextVar("due", default=None)


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    token = _due.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _due.reset(token)


class _Connection:
    """An httpcore `NetworkStream` that waits no longer than its caller's deadline."""

    def __init__(self, stream: Any, too_late: type[Exception]) -> None:
        self._stream, self._too_late = stream, too_late
        self.close, self.get_extra_info = stream.close, stream.get_extra_info

    def read(self, max_bytes: int, timeout: float | None = None) -> Any:
        return self._stream.read(max_bytes, self._left(timeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), 2**16):  # a server may read in a trickle too
            self._stream.write(buffer[start : start + 2**16], self._left(timeout))

    def start_tls(
        self, ssl_context: Any, server_hostname: str | None = None, timeout: float | None = None
    ) -> "_Connection":
        secure = self._stream.start_tls(ssl_context, server_hostname, self._left(timeout))
        return _Connection(secure, self._too_late)

    def _left(self, timeout: float | None) -> float | None:
        if (due := _due.get()) is None:
            return timeout
        if (left := due - time.monotonic()) <= 0:
            raise self._too_late("timed out")
        return min(left, timeout or left)


def _keep_deadlines_in(core: Any) -> None:
    connect = core.SyncBackend.connect_tcp

    def connect_tcp(*arguments: Any, **options: Any) -> Any:
        stream = connect(*arguments, **options)
        return _Connection(stream, core.ReadTimeout)

    core.SyncBackend.connect_tcp = connect_tcp


for _name in ("httpcore", "httpcore2"):  # OpenAI's client may use either
    with suppress(ImportError, AttributeError):
        _keep_deadlines_in(import_module(_name))
