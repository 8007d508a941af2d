"""What a reader makes of a file. It holds no path, so it can be kept by the file's content."""

import re
from dataclasses import dataclass, field

_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")


@dataclass
class WrittenStep:
    text: str
    section: str = ""
    pictures: list[str] = field(default_factory=list)  # as the document refers to them


@dataclass
class Document:
    title: str = ""
    steps: list[WrittenStep] = field(default_factory=list)
    supplies: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def one_line(text: str) -> str:
    return " ".join(_UNSEEN.sub("", text).split())


def joined(text: str, more: str) -> str:
    """Two pieces of one step, with the stop between them that a list leaves out."""
    text, more = one_line(text), one_line(more)
    if text and more and text.rstrip(")\"'")[-1:] not in ".:;,!?\N{IDEOGRAPHIC FULL STOP}":
        text += "." if more[0].isupper() else ";"
    return f"{text} {more}".strip()
