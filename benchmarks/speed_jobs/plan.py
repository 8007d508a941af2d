"""Seconds for one plan by the default planner on a CPU, beside other engines with the same model.

The chat model writes each task's procedure, and a frame is placed in it. The contenders differ in
the chat model alone. Each has a process of its own, and they take turns, plan by plan. The first
plan is cold: it pays for starting Python, imports and loading, with the models downloaded and
converted before. Those after it, each for another task and frame, are warm.

`unassisted` is cppkit without the small model that guesses ahead. It rounds otherwise, so its
replies part from cppkit's at a close call. `--engine` adds the contenders of `engines.py`, and
`--stock` transformers in float32, which needs 9 GB. Those write as much as cppkit did.
`token_agreement` is the share of cppkit's tokens that float32 would have chosen itself.
"""

import argparse
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing import get_context
from statistics import fmean
from typing import Any
from unittest.mock import patch

from pydantic import PrivateAttr

import cppkit
from cppkit import ChatModel, ChatRequest, Component, Planner, Query
from speed_jobs import arguments, workload
from speed_jobs.engines import ENGINES, EngineChat
from speed_jobs.harness import peak_memory, require

LEAST_AGREEMENT = 0.85
_in_this_process: dict[str, Any] = {}


@dataclass(frozen=True)
class Turn:
    seconds: float
    peak_bytes: int
    replies: list[str]
    agreed: list[bool]  # of all tokens so far, for the stock contender


class Recorded(Component):
    chat: ChatModel
    _replies: list[str] = PrivateAttr(default_factory=list)

    def complete(self, requests: list[ChatRequest]) -> Any:
        replies = self.chat.complete(requests)
        self._replies += [getattr(reply, "text", "") or reply.partial for reply in replies]
        return replies


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--table", type=arguments.file, default=workload.DRAWN, help="frames, as a `table` data set"
    )
    parser.add_argument("--chat", help="another planning model from the hub")
    parser.add_argument("--stock", action="store_true", help="add transformers in float32")
    parser.add_argument(
        "--engine",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "PATH"),
        help=f"one of {', '.join(ENGINES)}, and the model as converted for it",
    )


def run(options: argparse.Namespace) -> dict[str, Any]:
    if unknown := [name for name, _ in options.engine if name not in ENGINES]:
        raise SystemExit(f"There is no engine {unknown[0]}. Choose from {', '.join(ENGINES)}.")
    model = options.chat or cppkit.build(Planner, "grounded").chat.model
    queries = workload.queries(options.table, 1 + options.repeats)
    _in_turns({"cppkit": ""}, model, queries[:1])  # downloads and converts
    paths = {"cppkit": "", "unassisted": "", **dict(options.engine)}
    turns = _in_turns(paths | ({"stock": ""} if options.stock else {}), model, queries)
    ours, alone = (
        [reply for turn in turns[name] for reply in turn.replies]
        for name in ("cppkit", "unassisted")
    )
    found: dict[str, Any] = {
        "model": model,
        **{name: _figures(own, turns["cppkit"]) for name, own in turns.items()},
        "same_replies_unassisted": f"{sum(map(str.__eq__, ours, alone))} of {len(ours)}",
    }
    if options.stock:
        agreed = turns["stock"][-1].agreed
        require(fmean(agreed) >= LEAST_AGREEMENT, f"float32 agrees on {fmean(agreed):.0%}")
        found["token_agreement"] = {"share": round(fmean(agreed), 3), "of": len(agreed)}
    return found


def _figures(turns: list[Turn], ours: list[Turn]) -> dict[str, Any]:
    """`ratio` is how many times faster cppkit is, for a character of the warm plans' replies."""

    def pace(warm: list[Turn]) -> float:
        return sum(turn.seconds for turn in warm) / sum(len("".join(t.replies)) for t in warm)

    return {
        "cold_seconds": round(turns[0].seconds, 1),
        "warm_seconds": round(fmean(turn.seconds for turn in turns[1:]), 1),
        "seconds": [round(turn.seconds, 1) for turn in turns[1:]],
        "peak_memory_mb": round(max(turn.peak_bytes for turn in turns) / 1e6),
        "ratio": round(pace(turns[1:]) / pace(ours[1:]), 2),
    }


def _in_turns(paths: dict[str, str], model: str, queries: list[Query]) -> dict[str, list[Turn]]:
    """`cppkit` goes first in each round, since the others follow its replies."""
    turns: dict[str, list[Turn]] = {name: [] for name in paths}
    with ExitStack() as stack:
        processes, caches = {}, {}
        for name in paths:
            caches[name] = str(stack.enter_context(workload.models_only()))
            processes[name] = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
        for query in queries:
            for name, path in paths.items():
                settings = {"CPPKIT_CACHE": caches[name]}
                if name not in ("cppkit", "unassisted"):
                    settings["GOMP_SPINCOUNT"] = "300000"  # cppkit's limit could only slow them
                replies = [] if name == "cppkit" else turns["cppkit"][-1].replies
                with patch.dict(os.environ, settings):  # the process starts at its first turn
                    given = name, path, model, query, replies, time.time()
                    turns[name].append(processes[name].submit(_turn, *given).result())
                print(f"{name}: {turns[name][-1].seconds:.1f} s", file=sys.stderr)
    return turns


def _turn(name: str, path: str, model: str, query: Query, replies: list[str], start: float) -> Turn:
    if not _in_this_process:
        recorded = Recorded(chat=_chat(name, path, model))
        planner = cppkit.build(Planner, {"use": "grounded", "chat": recorded})
        _in_this_process.update(recorded=recorded, planner=planner)
    recorded, planner = _in_this_process.values()
    recorded._replies.clear()
    getattr(recorded.chat, "replies", []).extend(replies)
    starting = time.time() - start
    with peak_memory() as peak:  # it first collects the garbage, which is no part of a plan
        began = time.time()
        planner.plan([query])
        seconds = starting + time.time() - began
    return Turn(seconds, peak[0], recorded._replies, getattr(recorded.chat, "agreed", []))


def _chat(name: str, path: str, model: str) -> Any:
    if name == "stock":
        from speed_jobs.stock_chat import StockChat

        return StockChat(model=model, replies=[])
    if name in ENGINES:
        return EngineChat(engine=name, converted=path, model=model, replies=[])
    assistant = "auto" if name == "cppkit" else None
    return {"use": "transformers", "model": model, "device": "cpu", "assistant": assistant}
