"""A procedure for a task that has none, written by a chat model."""

import json
from collections.abc import Sequence
from pathlib import Path

from cppkit import ChatModel, ChatRequest, Failure, Message, Record, Reply
from cppkit.files import read_rows
from cppkit.text import cut_off_steps, format_plan, parse_plan, render, repeats

INSTRUCTIONS = Path(__file__).with_name("procedure.jinja")
EXAMPLES = Path(__file__).with_name("procedures.jsonl")
FILES = [INSTRUCTIONS, EXAMPLES]
# A small model that has listed the things first leaves fewer of them out of the steps.
SUPPLIES = "You need:"
MAX_TOKENS = 300


class Worked(Record):
    task: str
    keywords: list[str] = []
    supplies: list[str]
    steps: list[str]


def write_procedures(chat: ChatModel, tasks: Sequence[str]) -> list[list[str] | Failure]:
    opening = [Message(role="system", parts=[render(INSTRUCTIONS)])]
    for worked in read_rows(EXAMPLES, Worked):
        answer = f"{SUPPLIES} {', '.join(worked.supplies)}.\n{format_plan(worked.steps)}"
        opening += [_question(worked.task, worked.keywords)]
        opening += [Message(role="assistant", parts=[answer])]
    requests = [
        ChatRequest(
            messages=[*opening, _question(task, [])],
            max_tokens=MAX_TOKENS,
            prefill=SUPPLIES,
            stop=repeats,
        )
        for task in tasks
    ]
    return list(map(_steps, chat.complete(requests))) if requests else []


def _question(task: str, keywords: Sequence[str]) -> Message:
    quoted = [json.dumps(text, ensure_ascii=False) for text in [task, *keywords]]
    wanted = f"\nUse these too: {', '.join(quoted[1:])}" if keywords else ""
    return Message(parts=[f"Task: {quoted[0]}{wanted}"])


def _steps(reply: Reply | Failure) -> list[str] | Failure:
    if isinstance(reply, Failure) and not (reply.kind == "cut-off" and reply.partial):
        return reply
    steps = parse_plan(reply.text) if isinstance(reply, Reply) else cut_off_steps(reply.partial)
    return list(dict.fromkeys(steps)) or Failure(kind="empty", message="The model wrote no steps.")
