"""What planners are asked, what they answer, and how answers are compared."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from cppkit.records.base import Record, is_unset
from cppkit.records.videos import Split


class Query(Record):
    """All that a planner may know. `image` is a picture file, absent where there is no media."""

    task: str
    keywords: list[str] = []
    image: Path | None = None
    done: list[str] = []  # the steps already done, as far as they are known
    horizon: int | None = Field(
        default=None, ge=1
    )  # how many steps are wanted; else all that are left


class Plan(Record):
    steps: list[str]
    missing_keywords: list[str] = []  # those that the plan does not meet
    earlier: list[str] = []  # the steps taken to be done, so that a person can put it right
    sources: list[str] = []  # the ids of the procedures drawn on; none where a model wrote it
    seen: str = ""  # what the frame was taken to show
    warnings: list[str] = []  # sentences for the user


class Example(Record):
    """One window of a video under one subset of its keywords."""

    id: str
    video: str
    split: Split
    step: int  # index of the video's step at which the window starts
    task: str
    keywords: list[str] = []
    image: Path | None = None
    generic: list[str]  # the data set's steps in the window
    customized: list[str]  # the same steps, tailored to the keywords: what a model learns
    # Under `windows.history`, the data set's steps before the window.
    done: list[str] = Field(default=[], exclude_if=is_unset)
    # Under `windows.horizon`, the window's length and the data set's steps after it.
    horizon: int | None = Field(default=None, exclude_if=is_unset)
    later: list[str] = Field(default=[], exclude_if=is_unset)

    @property
    def query(self) -> Query:
        return Query(
            task=self.task,
            keywords=self.keywords,
            image=self.image,
            done=self.done,
            horizon=self.horizon,
        )

    @property
    def rest(self) -> list[str]:
        """The data set's steps from here to the end of the video, whatever the horizon."""
        return [*self.generic, *self.later]


class Case(Record):
    """A plan beside its reference. The plan may be empty."""

    reference: list[str]
    plan: list[str]
    task: str = ""
    keywords: list[str] = []


class Matches(Record):
    """Every (reference index, plan index) whose steps a judge holds to be the same action."""

    pairs: list[tuple[int, int]]


class StepMap(Record):
    """For each reference step, the index of the plan step that it took, or None."""

    taken: list[int | None]


class Comparison(Record):
    """Two plans, of which a judge picks the one that fits the keywords better."""

    task: str
    keywords: list[str]
    a: list[str]
    b: list[str]


Preference = Literal["a", "b", "tie"]
