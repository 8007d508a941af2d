"""Prompt templates: Jinja files that a user can replace."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cppkit.errors import InputError
from cppkit.files import read_text

if TYPE_CHECKING:
    from jinja2 import Template

PLAN_PROMPT = Path(__file__).with_name("plan.jinja")


def render(template: Path, **values: Any) -> str:
    """Fill a template. Its `quote` filter writes text as JSON, so that it stays data."""
    from jinja2 import TemplateError

    try:
        return _compile(read_text(template)).render(values).strip()
    except TemplateError as error:
        raise InputError(
            f"The prompt template {template} is faulty: {error}.",
            f"It can use: {', '.join(values)}.",
        ) from None


def plan_prompt(
    task: str,
    keywords: Sequence[str],
    template: Path = PLAN_PROMPT,
    done: Sequence[str] = (),
    horizon: int | None = None,
) -> str:
    """The request for a plan. Keywords come last, so that their subsets share all before them."""
    return done_prompt(done, horizon) + render(template, task=task, keywords=keywords)


def done_prompt(done: Sequence[str], horizon: int | None = None) -> str:
    """Goes before a request, so that every template has it, a trained planner's own included."""
    steps = json.dumps(list(done), ensure_ascii=False)
    text = f"These steps are done, so leave them out: {steps}\n" if done else ""
    wanted = "step" if horizon == 1 else f"{horizon} steps"
    return f"{text}Give only the next {wanted}, even if more are left.\n" if horizon else text


@lru_cache(maxsize=64)
def _compile(source: str) -> "Template":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["quote"] = lambda value: json.dumps(value, ensure_ascii=False)
    return environment.from_string(source)
