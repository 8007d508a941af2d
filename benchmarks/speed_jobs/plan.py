"""Seconds for one plan by the default planner on a CPU, beside stock float32 transformers.

Each contender has a process of its own, one after the other: together they need 17 GB.
Its first plan is cold: it pays for imports and loading.
Those after it, each for another frame, are warm. The baseline needs 9 GB for its weights.
It is made to write cppkit's replies, so that both do the same work, and `token_agreement` is the
share of their tokens that it would have chosen itself.
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import PrivateAttr

import cppkit
from cppkit import ChatModel, ChatRequest, Component, Dataset, Meter, Planner, Query, watching
from cppkit_plugins._hf.loading import load_model, load_processor
from speed_jobs import arguments
from speed_jobs.harness import empty_cache, figures, peak_memory, ratio, require

DRAWN = Path(__file__).parents[2] / "examples" / "quickstart" / "drawn" / "steps.csv"
LEAST_AGREEMENT = 0.85


class Recorded(Component):
    chat: ChatModel
    _replies: list[str] = PrivateAttr(default_factory=list)

    def complete(self, requests: list[ChatRequest]) -> Any:
        replies = self.chat.complete(requests)
        self._replies += [getattr(reply, "text", "") or reply.partial for reply in replies]
        return replies


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(repeats=2)
    parser.add_argument(
        "--table", type=arguments.file, default=DRAWN, help="frames, as a `table` data set"
    )
    parser.add_argument("--chat", help="another planning model from the hub")


def run(options: argparse.Namespace) -> dict[str, Any]:
    default = cppkit.build(Planner, "describe-then-plan")
    models = default.describer.model, options.chat or default.chat.model
    for model in models:
        load_processor(model)  # no contender pays for a download
        load_model(model, "cpu", "stored")
    queries = _queries(options.table, 1 + options.repeats)
    if len(queries) <= options.repeats or not all(query.image for query in queries):
        raise SystemExit(f"The table needs {1 + options.repeats} videos, with an `image` column.")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        ours, replies = pool.submit(_cppkit, models, queries).result()
        theirs, agreed = pool.submit(_baseline, models, queries, replies).result()
    require(fmean(agreed) >= LEAST_AGREEMENT, f"float32 agrees on {fmean(agreed):.0%} of tokens")
    measured = {"baseline": theirs, "cppkit": ours}
    return {
        "models": list(models),
        **measured,
        "token_agreement": {"share": round(fmean(agreed), 3), "of": len(agreed)},
        "cold_ratio": round(theirs["cold_seconds"] / ours["cold_seconds"], 2),
        "ratio": ratio(measured),
    }


def _queries(table: Path, count: int) -> list[Query]:
    """The middle frame of each video, with the tasks taking turns."""
    videos = cppkit.build(Dataset, {"use": "table", "path": table}).videos()
    turn = {v.id: [w.task for w in videos[:at]].count(v.task) for at, v in enumerate(videos)}
    return [
        Query(
            task=video.task,
            keywords=[keyword.text for keyword in video.keywords],
            image=video.steps[(len(video.steps) - 1) // 2].image,
        )
        for video in sorted(videos, key=lambda video: turn[video.id])[:count]
    ]


def _cppkit(models: tuple[str, str], queries: list[Query]) -> tuple[dict[str, Any], Any]:
    start = time.perf_counter()
    specs = ({"use": "transformers", "model": model, "device": "cpu"} for model in models)
    chats = [Recorded(chat=spec) for spec in specs]
    return _timed("cppkit", *chats, queries, start), [chat._replies for chat in chats]


def _baseline(
    models: tuple[str, str], queries: list[Query], replies: list[list[str]]
) -> tuple[dict[str, Any], list[bool]]:
    start = time.perf_counter()
    from speed_jobs.stock_chat import StockChat

    describer = StockChat(model=models[0], replies=replies[0], sees=True)
    chat = StockChat(model=models[1], replies=replies[1])
    return _timed("baseline", describer, chat, queries, start), describer.agreed + chat.agreed


def _timed(
    name: str, describer: Any, chat: Any, queries: list[Query], start: float
) -> dict[str, Any]:
    spec = {"use": "describe-then-plan", "describer": describer, "chat": chat}
    planner = cppkit.build(Planner, spec)
    seconds, tokens, plans = [], [], []
    with empty_cache(), peak_memory() as peak:
        for query in queries:
            with watching(spent := Meter()):
                plans += planner.plan([query])
            seconds.append(time.perf_counter() - start)
            tokens.append(sum(usage.output_tokens for usage in spent.usage[""].values()))
            print(f"{name}: {seconds[-1]:.1f} s, {tokens[-1]} tokens: {plans[-1]}", file=sys.stderr)
            start = time.perf_counter()
    return {
        "cold_seconds": round(seconds[0], 1),
        **figures(seconds[1:], 1, peak[0]),
        "tokens_written": tokens,
    }
