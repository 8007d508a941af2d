"""How work in progress reaches whoever is watching: progress, notices and spending.

The library prints nothing. The command line installs a monitor that does.
"""

import logging
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from cppkit.errors import CppkitError
from cppkit.records.chat import Usage

logger = logging.getLogger("cppkit")


class Monitor:
    """Ignores progress and logs notices. Subclass it to show them."""

    def notice(self, text: str) -> None:
        """Something worth knowing, such as the size of a download."""
        logger.info(text)

    def warn(self, text: str) -> None:
        logger.warning(text)

    def step(self, text: str) -> None:
        """A step of a single plan, as soon as it is written. A retry may still replace it."""

    @contextmanager
    def progress(self, label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
        """Gives a function to call with each number of newly finished items."""
        yield lambda count: None


class Meter:
    """Adds up tokens and dollars by stage and model, from any thread, and holds the budget."""

    def __init__(
        self,
        earlier: Iterable[tuple[str, str, Usage]] = (),
        max_cost: float | None = None,
        on_charge: Callable[[str, str, Usage], None] | None = None,
    ) -> None:
        self.usage: dict[str, dict[str, Usage]] = {}
        self._spent = 0.0  # apart from `usage`, where one unknown price makes a sum unknown
        for charge in earlier:
            self._add(*charge)
        self.max_cost = max_cost
        self.stage = ""
        self._on_charge = on_charge
        self._lock = threading.Lock()

    def charge(self, model: str, usage: Usage) -> None:
        """Record a call that was made. A reply from the cache is no call."""
        with self._lock:
            self._add(self.stage, model, usage)
            if self._on_charge:
                self._on_charge(self.stage, model, usage)

    @property
    def left(self) -> float:
        """The dollars of the budget that are not yet spent."""
        return math.inf if self.max_cost is None else self.max_cost - self._spent

    def check(self) -> None:
        """Call this before each paid call. It raises once the budget is spent."""
        if self.left <= 0:
            raise CppkitError(
                f"The run has spent ${self._spent:.4g}, and max_cost is ${self.max_cost:g}.",
                "Raise max_cost and run the same command again: finished work is kept.",
            )

    def _add(self, stage: str, model: str, usage: Usage) -> None:
        models = self.usage.setdefault(stage, {})
        models[model] = models.get(model, Usage()) + usage
        self._spent += usage.cost or 0


_monitor: ContextVar[Monitor] = ContextVar("monitor")
_meter: ContextVar[Meter] = ContextVar("meter")


def monitor() -> Monitor:
    """The current monitor. Worker threads do not inherit it, so get it before starting them."""
    return _monitor.get(None) or Monitor()


def meter() -> Meter:
    """The current meter. Worker threads do not inherit it, so get it before starting them."""
    return _meter.get(None) or Meter()


@contextmanager
def watching(observer: Monitor | Meter) -> Iterator[None]:
    """Make this the current monitor or meter inside the block."""
    variable: ContextVar[Monitor] | ContextVar[Meter]
    variable = _monitor if isinstance(observer, Monitor) else _meter
    token = variable.set(observer)  # type: ignore[arg-type]
    try:
        yield
    finally:
        variable.reset(token)  # type: ignore[arg-type]
