"""Changing the steps that break a wish, and no others."""

from collections.abc import Sequence
from dataclasses import dataclass

from cppkit import ChatModel, Plan
from cppkit.wishes import breaches, checked, knowledge_files, read_wish, substitutes

FILES = knowledge_files()[:1]


@dataclass(frozen=True)
class TailorRequest:
    task: str
    keywords: Sequence[str]
    plan: Plan
    supplies: Sequence[str] = ()  # the procedure's lines of ingredients and tools


def tailor(chat: ChatModel | None, requests: Sequence[TailorRequest]) -> list[Plan]:
    return [checked(_substituted(request), request.keywords) for request in requests]


def _substituted(request: TailorRequest) -> Plan:
    wishes = [read_wish(keyword) for keyword in request.keywords]
    steps = list(request.plan.steps)
    for wish in wishes:
        for index, mention in reversed(breaches(wish, steps)):
            for other in substitutes(mention, wishes)[:1]:
                steps[index] = steps[index][: mention.start] + other + steps[index][mention.end :]
    return request.plan.model_copy(update={"steps": steps})
