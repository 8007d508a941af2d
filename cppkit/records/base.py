"""What every record shares, and the record of an item that went wrong."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Schemas are built on first use, which keeps `import cppkit` quick.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def is_unset(value: object) -> bool:
    """For `exclude_if`: a field that few runs use is in the files and digests of those alone."""
    return not value


FailureKind = Literal[
    "provider",  # the model could not be reached, after every retry
    "blocked",  # a provider's content filter
    "refused",
    "empty",
    "cut-off",  # the reply ran into the token limit
    "unreadable",  # a reply that does not have the form asked for
    "media",  # a picture or video that is missing or broken
    "input",  # an item that this component cannot take
    "dry-run",  # a call that was counted and not made
]


class Failure(Record):
    """Stands in for the result of one item. It is never stored, so the next run tries again."""

    message: str
    kind: FailureKind = "input"
    partial: str = ""  # the text of a cut-off or unreadable reply
