"""The forms of a model's verdicts, and the rules that they must keep. Steps count from 1 here."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, Field, field_validator

from cppkit.text import same_text


class Match(BaseModel):
    reference: int
    plan: list[int]


class Matching(BaseModel):
    matches: list[Match]


class Pick(BaseModel):
    reference: int
    plan: int | None


class Picks(BaseModel):
    mapping: list[Pick]


class Rating(BaseModel):
    reason: str = ""
    rating: int = Field(ge=1, le=5)

    @field_validator("rating", mode="before")
    @classmethod
    def _is_no_truth_value(cls, value: object) -> object:
        return str(value) if isinstance(value, bool) else value  # else `true` would pass for 1


class Choice(BaseModel):
    reason: str = ""
    better: Literal["a", "b", "tie"]

    @field_validator("better", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.strip().lower().removeprefix("plan ") if isinstance(value, str) else value


def check_rows(rows: Sequence[Match | Pick], references: int, steps: int) -> None:
    """One row for each reference step, in order, naming only plan steps that exist."""
    if [row.reference for row in rows] != list(range(1, references + 1)):
        raise ValueError(f"it needs one entry for each reference step, from 1 to {references}")
    for row in rows:
        for number in row.plan if isinstance(row.plan, list) else [row.plan]:
            if number is not None and not 1 <= number <= steps:
                raise ValueError(f"the plan has steps 1 to {steps}, and no step {number}")


def check_order(reference: Sequence[str], taken: Sequence[int | None]) -> None:
    for earlier, later in pairwise(number for number in taken if number is not None):
        if later <= earlier:
            raise ValueError(f"plan step {later} cannot be taken after plan step {earlier}")


def check_overlap(reference: Sequence[str], taken: Sequence[int | None]) -> None:
    seen = set()
    for step, number in zip(reference, taken, strict=True):
        if number is not None and (same_text(step), number) in seen:
            raise ValueError(f"identical reference steps cannot share plan step {number}")
        seen.add((same_text(step), number))
