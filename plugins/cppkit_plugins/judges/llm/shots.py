"""Few-shot examples, and the requests that open with them."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, Field

from cppkit import ChatRequest, InputError, Message, Record
from cppkit.chat import ends_json
from cppkit.files import read_rows
from cppkit.text import render

HERE = Path(__file__).parent
FewShot = Literal["crosstask", "coin"]


class StepShot(Record):
    """Two plans, with the answer for each reference step. A file needs only the answers in use."""

    task: str = ""
    reference: list[str]
    plan: list[str]
    note: str = ""
    matches: list[list[int]] | None = None
    order: list[int | None] | None = None
    overlap: list[int | None] | None = None


class RatingShot(Record):
    task: str = ""
    keywords: list[str]
    plan: list[str]
    reason: str = ""
    rating: int = Field(ge=1, le=5)


Shot = TypeVar("Shot", StepShot, RatingShot)
TEMPLATES = [HERE / "question.jinja", HERE / "frame.jinja"]


def shipped(few_shot: FewShot, kind: Literal["steps", "ratings"]) -> Path:
    return HERE / "examples" / f"{few_shot}-{kind}.jsonl"


def worked(path: Path, record: type[Shot], show: Callable[[Shot], str]) -> list[str]:
    """Each example of a file as text. `show` raises ValueError for one that breaks the rules."""
    texts = []
    for number, shot in enumerate(read_rows(path, record), 1):
        try:
            texts.append(show(shot))
        except ValueError as error:
            raise InputError(f"{path}, example {number}: {error}.") from None
    return texts


def example(question: str, answer: BaseModel, note: str = "") -> str:
    lines = [question, note and f"Note: {note}", f"Answer: {answer.model_dump_json()}"]
    return "\n".join(filter(None, lines))


def question(task: str, keywords: list[str] | None = None, **plans: list[str]) -> str:
    """Every text in it is quoted, so that a step cannot pass for an instruction or a new step."""
    return render(HERE / "question.jinja", task=task, keywords=keywords, plans=plans)


def instructions(prompt: Path, form: str, examples: list[str]) -> str:
    return render(HERE / "frame.jinja", prompt=render(prompt), form=form, examples=examples)


def request(fixed: str, case: str, schema: type[BaseModel], max_tokens: int) -> ChatRequest:
    """The fixed part comes first, so that providers cache it."""
    return ChatRequest(
        messages=[Message(role="system", parts=[fixed]), Message(parts=[case])],
        max_tokens=max_tokens,
        response_schema=schema,
        prefill=f'{{"{next(iter(schema.model_fields))}":',
        stop=ends_json,
    )
