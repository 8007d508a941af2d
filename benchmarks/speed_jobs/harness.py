"""Times a baseline and cppkit in turn, and checks that they gave the same results.

A job is a module of this package with `add_arguments(parser)` and `run(options) -> dict`.
"""

import ctypes
import gc
import os
import platform
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

Contender = Callable[[], Any]


def race(
    contenders: Mapping[str, Contender], items: int, repeats: int
) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
    """Each contender's figures, and its last result.

    They take turns, so that a busy spell of the machine falls on all alike. Each turn starts with
    an empty cache. Peak memory is that of the whole process, or of the GPU where one is in use.
    """
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    peaks = dict.fromkeys(contenders, 0)
    results = {}
    for _ in range(repeats):
        for name, contender in contenders.items():
            with empty_cache(), peak_memory() as peak:
                start = time.perf_counter()
                results[name] = contender()
                if cuda := _cuda():
                    cuda.synchronize()
                seconds[name].append(time.perf_counter() - start)
            peaks[name] = max(peaks[name], peak[0])
            print(f"{name}: {seconds[name][-1]:.2f} s", file=sys.stderr)
    return {name: figures(seconds[name], items, peaks[name]) for name in contenders}, results


def figures(seconds: list[float], items: int, peak_bytes: int) -> dict[str, Any]:
    median = statistics.median(seconds)
    return {
        "median_seconds": round(median, 3),
        "per_second": round(items / median, 4),
        "peak_memory_mb": round(peak_bytes / 1e6),
        "seconds": [round(each, 3) for each in seconds],
    }


def ratio(measured: Mapping[str, Mapping[str, Any]], baseline: str = "baseline") -> float:
    """How many times faster than a baseline the contender `cppkit` is."""
    return float(
        round(measured[baseline]["median_seconds"] / measured["cppkit"]["median_seconds"], 2)
    )


def require(agreed: bool, what: str) -> None:
    """A ratio between different results means nothing, so none is printed."""
    if not agreed:
        raise SystemExit(f"The results differ: {what}")


@contextmanager
def empty_cache() -> Iterator[Path]:
    before = os.environ.get("CPPKIT_CACHE", "")
    with TemporaryDirectory() as folder:
        os.environ["CPPKIT_CACHE"] = folder
        try:
            yield Path(folder)
        finally:
            os.environ["CPPKIT_CACHE"] = before


@contextmanager
def peak_memory() -> Iterator[list[int]]:
    """A list whose one item is, after the block, the most bytes in use during it."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":  # which keeps what the last contender freed
        ctypes.CDLL(None).malloc_trim(0)
    if cuda := _cuda():
        cuda.empty_cache()
        cuda.reset_peak_memory_stats()
    process = psutil.Process()
    peak = [process.memory_info().rss]
    over = threading.Event()

    def sample() -> None:
        while not over.wait(0.02):
            peak[0] = max(peak[0], process.memory_info().rss)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        over.set()
        sampler.join()
        if cuda := _cuda():
            peak[0] = cuda.max_memory_allocated()


def machine() -> dict[str, Any]:
    found: dict[str, Any] = {"platform": platform.platform(), "cpus": os.cpu_count()}
    for name in ("torch", "transformers", "peft"):
        if name in sys.modules:
            found[name] = str(sys.modules[name].__version__)
    if cuda := _cuda():
        found["gpu"] = cuda.get_device_name()
    return found


def _cuda() -> Any:
    torch = sys.modules.get("torch")
    return torch.cuda if torch and torch.cuda.is_initialized() else None
