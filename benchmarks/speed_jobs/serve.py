"""Plans a second from `cppkit serve` with the default planner: eight clients, beside one.

Each side has a new server and the same requests, with a frame each. A client sends its next
request when it has its answer. In `written`, the chat model writes each task's procedure. In
`from_a_procedure`, the frame is only placed in a document.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from speed_jobs import arguments, workload
from speed_jobs.harness import require
from tests.server.serving import encoded, launched

PROCEDURE_PLANS = 48
PATIENCE = 1800  # seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clients", type=arguments.count, default=8)
    parser.add_argument("--plans", type=arguments.count, default=len(workload.TASKS))
    parser.add_argument(
        "--table", type=arguments.file, default=workload.DRAWN, help="frames, as a `table` data set"
    )


def run(options: argparse.Namespace) -> dict[str, Any]:
    written = [(each.task, each.image) for each in workload.queries(options.table, options.plans)]
    placed = [("make French toast", each) for each in workload.frames(options.table)]
    procedures = "--procedures", workload.EXAMPLES / "procedures"
    return {
        "clients": options.clients,
        "written": _compared(written, options.clients),
        "from_a_procedure": _compared(placed[:PROCEDURE_PLANS], options.clients, *procedures),
    }


def _compared(asked: list[Any], clients: int, *flags: Any) -> dict[str, Any]:
    bodies = [{"task": task, "image": encoded(frame.read_bytes())} for task, frame in asked]
    (alone, plans), (together, others) = (_served(bodies, each, flags) for each in (1, clients))
    # Rounding differs with the batch, and changes a close call between two tokens now and then.
    words, other_words = (len(str(each).split()) for each in (plans, others))
    require(abs(other_words / words - 1) < 0.15, f"{words} words, and {other_words}")
    return {
        "plans": len(bodies),
        "same_plans": sum(one == other for one, other in zip(plans, others, strict=True)),
        "per_second_alone": round(len(bodies) / alone, 3),
        "per_second_together": round(len(bodies) / together, 3),
        "ratio": round(alone / together, 2),
    }


def _served(bodies: list[Any], clients: int, flags: tuple[Any, ...]) -> tuple[float, list[Any]]:
    with workload.models_only(), launched(*flags) as server, ThreadPoolExecutor(clients) as pool:

        def ask(body: Any) -> Any:
            return server.post("/v1/plan", json=body, timeout=PATIENCE).raise_for_status().json()

        ask({"task": bodies[0]["task"] + " again"})  # the worked examples are read once
        start = time.perf_counter()
        plans = list(pool.map(ask, bodies))
        return time.perf_counter() - start, plans
