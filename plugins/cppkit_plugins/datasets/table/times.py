"""Times in a table. A cell that can be read in two ways is settled by the others, or refused."""

import re
from collections.abc import Sequence

from cppkit.media import parse_time

# 1,250 is a second and a quarter, or 21 minutes. From 20,000 on, no how-to video is that long.
_MAYBE_THOUSANDS = re.compile(r"(?:[1-9]|1\d)([.,])\d{3}")
_DECIMAL = re.compile(r"\d*([.,])\d+")
_WHOLE_MINUTES = re.compile(r"(\d+):(\d\d):00")
_MOST = 0.75
_OF_A_DAY = re.compile(r"0[.,]0[0-4]\d{3,}|\d[.,]\d+[eE]-0\d")  # up to 72 minutes


class TimeColumns:
    def __init__(self, cells: Sequence[str], decimal_point: bool) -> None:
        """`decimal_point` says what the file's kind suggests, should no cell show its mark."""
        filled = [cell for cell in cells if cell.strip("0")]
        self._decimal_marks = {
            match[1]
            for cell in filled
            if (match := _DECIMAL.fullmatch(cell)) and not _MAYBE_THOUSANDS.fullmatch(cell)
        } or ({"."} if decimal_point else set())
        # Where a time loses its format, a spreadsheet shows it as a share of a day.
        self._are_days = len(filled) > 1 and all(map(_OF_A_DAY.fullmatch, filled))
        # A spreadsheet takes a typed 1:23 for a time of day, and saves it as 01:23:00.
        clocks = {cell for cell in cells if cell.count(":") == 2 and cell.strip("0:")}
        whole = [match for cell in clocks if (match := _WHOLE_MINUTES.fullmatch(cell))]
        telling = len(whole) > 1 or any(int(match[1]) for match in whole)
        self._shifted = {m[0] for m in whole if telling and len(whole) >= _MOST * len(clocks)}

    def seconds(self, cell: str) -> float:
        if (match := _MAYBE_THOUSANDS.fullmatch(cell)) and match[1] not in self._decimal_marks:
            whole = cell.replace(match[1], "")
            raise ValueError(
                f"the time {cell} may be about {cell[:-4]} seconds or {whole}; "
                f"write 0:{int(cell[:-4]):02}.{cell[-3:]} or {whole}"
            )
        if self._are_days and cell.strip("0"):
            raise ValueError(
                f"the time {cell} seems to be a share of a day; format its column as h:mm:ss"
            )
        if cell in self._shifted and (match := _WHOLE_MINUTES.fullmatch(cell)):
            raise ValueError(
                f"the time {cell} may be {int(match[1])}:{match[2]} as a spreadsheet rewrote it, "
                "since most times end in :00; write the times in seconds"
            )
        return parse_time(cell)
