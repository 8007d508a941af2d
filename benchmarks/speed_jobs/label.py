"""Calls a second in the `label` stage, beside the limit that concurrency and latency set.

The whole of `cppkit.run` is timed, against a loopback server in a process of its own.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cppkit
from speed_jobs import arguments
from speed_jobs.harness import empty_cache, race, require
from tests import labelling
from tests.loopback import Loopback

CALLS_A_VIDEO = 1 + 7  # its keywords, and a plan for each subset of three


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--videos", type=arguments.count, default=128, help="each takes eight calls"
    )
    parser.add_argument("--concurrency", type=arguments.count, default=32)
    parser.add_argument(
        "--latency", type=arguments.seconds, default=1.0, help="seconds for each reply"
    )


def run(options: argparse.Namespace) -> dict[str, Any]:
    # Whatever keys the user has stay away from the stand-in.
    os.environ.update(OPENAI_API_KEY="none", GEMINI_API_KEY="none")
    calls = options.videos * CALLS_A_VIDEO
    with TemporaryDirectory() as scratch, _provider(options.latency) as (server, received):
        root = labelling.write_crosstask(Path(scratch, "data"), options.videos)
        pipeline = labelling.write_pipeline(Path(scratch), root, server, options.concurrency)

        def label() -> tuple[int, set[str]]:
            """The calls made for a new run folder, and its labels."""
            received.value = 0
            with TemporaryDirectory() as output:
                cppkit.run(pipeline, [f"output={output}"], until="label")
                return received.value, set(Path(output, "labels.jsonl").read_text().splitlines())

        with empty_cache():  # this turn also pays for importing litellm, and is not timed
            _, first = label()
            rerun_calls, again = label()
        started = time.process_time()
        measured, results = race({"cppkit": label}, calls, options.repeats)
        busy = time.process_time() - started
    made, labels = results["cppkit"]
    require((made, len(labels)) == (calls, calls - options.videos), "calls or labels are missing")
    require(first == again == labels, "a rerun gave other labels")
    require(rerun_calls == 0, f"a rerun made {rerun_calls} calls")
    limit = options.concurrency / options.latency
    return {
        "calls": calls,
        "baseline": {"per_second": limit},
        **measured,
        "cpu_ms_a_call": round(1000 * busy / (calls * options.repeats), 1),
        "rerun_calls": rerun_calls,
        "ratio": round(measured["cppkit"]["per_second"] / limit, 2),
    }


@contextmanager
def _provider(latency: float) -> Iterator[tuple[Loopback, Any]]:
    """The server and its count of calls. Like a real one, it takes no turns at our interpreter."""
    forks = multiprocessing.get_context("fork")
    received = forks.Value("i", 0)

    def answer(call: Any) -> str:
        with received.get_lock():
            received.value += 1
        return labelling.answer(call)

    server = Loopback(answer, latency)
    process = forks.Process(target=server.serve_forever, daemon=True)
    process.start()
    try:
        yield server, received
    finally:
        process.kill()
        server.server_close()
