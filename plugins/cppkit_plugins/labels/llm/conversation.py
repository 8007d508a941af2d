"""What both labellers share: instructions, worked examples, and then the item."""

import json
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints

from cppkit import Component, Keyword, Message, Record
from cppkit.files import read_rows

HERE = Path(__file__).parent
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Line(BaseModel):
    step: int | None  # the generic step's number, from 1, or None for an added step
    text: Text
    keywords: list[str]


class Worked(Record):
    """A row of an examples file. The extractor does not need `tailored`."""

    task: str
    steps: list[str]
    keywords: list[Keyword]
    tailored: list[Line] = []


class Labeller(Component):
    examples: Path = HERE / "examples.jsonl"
    """Worked examples as JSON Lines: `task`, `steps`, `keywords` and `tailored`."""
    attempts: int = Field(default=4, ge=1, le=10)
    """How often to ask, in all, for a reply that passes the checks."""

    @cached_property
    def _worked(self) -> list[Worked]:
        return read_rows(self.examples, Worked)


def opening(instructions: str, shots: list[tuple[str, Any]]) -> list[Message]:
    """The same for every item, and first, so that providers can cache it."""
    messages = [Message(role="system", parts=[instructions])]
    for question, answer in shots:
        messages.append(Message(parts=[question]))
        messages.append(Message(role="assistant", parts=[json.dumps(answer, ensure_ascii=False)]))
    return messages
