"""Times in a video, as people type them."""

import re
import unicodedata

_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_SECONDS = re.compile(rf"{_NUMBER}(?:e[+-]?\d{{1,2}})?")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_UNITS = re.compile(
    rf"(?:({_NUMBER}) ?h(?:ours?|rs?)?)? ?(?:({_NUMBER}) ?m(?:inutes?|ins?)?)? ?"
    rf"(?:({_NUMBER}) ?s(?:econds?|ecs?)?)?"
)
# Thousands as a spreadsheet groups them, where a different decimal mark leaves no doubt.
_GROUPED = re.compile(r"\d\d?(?:,\d{3}\.\d+|\.\d{3},\d+|[ ']\d{3}(?:[.,]\d+)?)")
TIMECODE = re.compile(r"\d\d(?:[:;]\d\d){3}")  # a video editor's, whose last part counts frames
_SAME = {"分": "m", "秒": "s"}
_LONGEST = 40


def parse_time(text: str) -> float:
    """The seconds in `83.5`, `83,5`, `1:23`, `00:01:23.500` or `1m23s`; else a ValueError."""
    value = " ".join(unicodedata.normalize("NFKC", text).lower().split())  # full-width signs
    if 0 < len(value) <= _LONGEST:
        value = "".join(str(unicodedata.decimal(c, _SAME.get(c, c))) for c in value)
        if _SECONDS.fullmatch(value):
            return _number(value)
        if _GROUPED.fullmatch(value):
            return _number(re.sub(r"\D", "", value, count=1))
        if match := _CLOCK.fullmatch(value) or _UNITS.fullmatch(value):
            hours, minutes, seconds = map(_number, match.groups("0"))
            return round(3600 * hours + 60 * minutes + seconds, 6)
    if TIMECODE.fullmatch(value):
        raise ValueError(f"the time {value} ends in a count of frames; write it as {value[:8]}")
    raise ValueError(f"{text[:_LONGEST]!r} is not a time such as 83.5, 1:23 or 00:01:23.500")


def _number(text: str) -> float:
    return float(text.replace(",", "."))
