"""The table's columns, and the headings that people give them."""

import re
from difflib import get_close_matches
from functools import lru_cache

COLUMNS = ("video", "task", "start", "end", "step", "image", "keywords", "split")
_HEADINGS = {
    "video": r"videos?( ?(file|file ?name|name|path|id))?",
    "task": r"tasks?( ?name)?",
    "start": r"start( ?time)?( (in )?(s|secs?|seconds))?",
    "end": r"end( ?time)?( (in )?(s|secs?|seconds))?",
    "step": r"steps?( ?(text|description))?",
    "image": r"images?( ?(file|file ?name|path))?",
    "keywords": r"key ?words?",
    "split": r"split",
}
# Annotation tools say what begins, and how: "temporal_segment_start", "Begin Time - ss.msec".
_OF = r"((temporal )?(segment|step|action|time|t) ?)?"
_AS = r"( ?(time(stamp|code)?|at|point))?( (in )?(s|secs?|seconds|ss msec|(h+ )?mm? ss( ms)?))?"
# Headings that stand for a column only where no better one does.
SECOND_CHOICES = {
    "start": rf"{_OF}(from|in|begins?|beginning|starts?|onset){_AS}|time ?(stamp|code)",
    "end": rf"{_OF}(to|out|until|stop|ends?|finish|offset){_AS}",
    "image": r"(photo|picture)s?( ?(file|file ?name|path))?",
}
_STARTS = re.compile(r"(?i)(?<![a-z])(start|begin|onset)(?!er|ner)|temporal.coordinates")
_REMARK = re.compile(r"[(\[][^()\[\]]*[)\]]\s*$")
_OTHER_UNIT = re.compile(r"[(\[](in )?(ms|milli\w*|frames?|mins?|minutes?|m|h|hours?)[)\]]")
# What spreadsheets and data frames write into a cell that has no value.
_NO_VALUE = frozenset(
    {"-", "\N{EN DASH}", "\N{EM DASH}", "na", "n/a", "#n/a", "nan", "null", "none"}
)


def is_empty(column: str, cell: str) -> bool:
    text = cell.strip().lower()
    return not text or (text in _NO_VALUE and column not in ("video", "task", "step"))


def column_of(heading: str, forms: dict[str, str] = _HEADINGS) -> str | None:
    """The column that a heading names: "Start time (s)" is `start`."""
    heading = heading.casefold()
    if not _OTHER_UNIT.search(heading):
        heading = _REMARK.sub("", heading)
    words = " ".join(re.findall(r"[^\W_]+|#", heading)).removeprefix("# ")
    return next((name for name, form in forms.items() if re.fullmatch(form, words)), None)


@lru_cache(maxsize=64)  # JSON Lines has its headings on every row
def name_columns(headings: tuple[str, ...]) -> dict[str, int]:
    """Where each column stands. Other headings are the user's own, unless they look like a slip."""
    places: dict[str, int] = {}
    others = []
    for place, heading in enumerate(headings):
        name = column_of(heading)
        if name is None:
            others.append(heading.strip())
        elif places.setdefault(name, place) != place:
            raise ValueError(
                f"both {headings[places[name]]!r} and {heading!r} are the {name} column"
            )
    for place, heading in enumerate(headings):
        if name := column_of(heading, SECOND_CHOICES):
            places.setdefault(name, place)
    if wide := [heading for heading in others if re.fullmatch(r"(?i)step[ _]?\d+", heading)]:
        raise ValueError(f"{wide[0]!r} is a column for one step, but each step needs its own row")
    absent = [name for name in COLUMNS if name not in places]
    for heading in others:
        first_word = re.split(r"[\W_]", heading.casefold())[0]
        meant = get_close_matches(heading.casefold(), absent, n=1, cutoff=0.8)
        if first_word == "time" and {"start", "image"} <= set(absent):
            meant = ["start"]  # or how long the step takes
        if meant or (first_word == "step" and "step" in absent):
            name = meant[0] if meant else first_word
            raise ValueError(f"the column {heading!r} is unknown; did you mean '{name}'?")
        is_start = "image" in absent and _STARTS.search(heading)
        if "start" in absent and (first_word == "start" or is_start):
            raise ValueError(
                f"the column {heading!r} is unknown; if it has the times in seconds or as 1:23, "
                "name it 'start'"
            )
    return places
