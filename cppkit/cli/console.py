"""The terminal: results go to standard output, and all else to standard error."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from pydantic_core import to_jsonable_python
from rich.console import Console

from cppkit.files import legible
from cppkit.monitoring import Monitor

# Markup and emoji are off, since what is printed includes users' and models' text.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


def print_json(value: Any) -> None:
    sys.stdout.write(json.dumps(to_jsonable_python(value), indent=2) + "\n")


def print_lines(*lines: str) -> None:
    out.print(plain("\n".join(lines)), soft_wrap=True)


def plain(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", legible(text))


class _LoggedProgress:
    """For a log file: a line every half minute, so that quick jobs leave none."""

    def __init__(self, label: str, total: int, done: int) -> None:
        self._label = label
        self._total = total
        self._first = self._done = done
        self._started = self._shown = time.monotonic()

    def __call__(self, count: int) -> None:
        self._done += count
        now = time.monotonic()
        if count and now - self._shown >= 30:
            self._shown = now
            pace = (now - self._started) / (self._done - self._first)
            left = timedelta(seconds=round(pace * max(self._total - self._done, 0)))
            err.print(f"{self._label}: {self._done:,} of {self._total:,}, {left} left")


class TerminalMonitor(Monitor):
    """Progress bars with the time left on a terminal, and now and then a line anywhere else."""

    def __init__(self) -> None:
        self._bars: Any = None

    def notice(self, text: str) -> None:
        err.print(plain(text))

    def warn(self, text: str) -> None:
        err.print(f"Warning: {plain(text)}", style="yellow")

    def step(self, text: str) -> None:
        if err.is_terminal:
            err.print(f"  {plain(text)}", style="dim")

    @contextmanager
    def progress(self, label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
        if not err.is_terminal:
            yield _LoggedProgress(plain(label), total, done)
            return
        with self._showing() as bars:
            task = bars.add_task(plain(label), total=total, completed=done)
            try:
                yield lambda count: bars.advance(task, count)
            finally:
                bars.remove_task(task)

    @contextmanager
    def _showing(self) -> Iterator[Any]:
        """One display holds a job's bar and those of the jobs inside it."""
        from rich import progress

        if self._bars is not None:
            yield self._bars
            return
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=err,
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=900,  # a batch on a CPU can take minutes
        )
        try:
            with self._bars:
                yield self._bars
        finally:
            self._bars = None
