"""Checks of the jobs' options, so that a slip is named before minutes are spent."""

from argparse import ArgumentTypeError
from pathlib import Path


def count(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("it must be at least 1")
    return int(text)


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise ArgumentTypeError("it must be more than 0")
    return float(text)


def file(text: str) -> Path:
    if not Path(text).is_file():
        raise ArgumentTypeError(f"there is no file {text}")
    return Path(text)
