"""A CSV or TSV file as a spreadsheet saves it, kept whole so that it can be written back."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cppkit import InputError
from cppkit.files import write_text
from cppkit_plugins.datasets.table.columns import column_of, is_empty, name_columns

_DELIMITERS = ",;\t"
_TITLE_LINES = 50  # how far down the header is looked for
# Where a spreadsheet would begin a formula. Some split every CSV file at semicolons.
_FORMULA = r"(?='*[=+\-@])"
_CELL_START = r"(?:^|(?<=;))"


def as_text(value: str) -> str:
    """With an apostrophe before anything that a spreadsheet would compute."""
    return re.sub(_CELL_START + _FORMULA, "'", value.strip())


def from_text(cell: str) -> str:
    return re.sub(f"{_CELL_START}'{_FORMULA}", "", cell.strip())


@dataclass
class Sheet:
    path: Path
    delimiter: str
    rows: list[list[str]]  # titles and blank rows too, so that an index is a spreadsheet's row
    header: int
    columns: dict[str, int]

    @classmethod
    def parse(cls, path: Path, text: str) -> "Sheet":
        delimiter = _delimiter(path, text)
        rows: list[list[str]] = []
        try:
            lines = io.StringIO(text)
            rows.extend(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise InputError(
                f"{path}, row {len(rows) + 1}: a quotation mark is not closed or out of place "
                f"({error}).",
                "Put quotation marks around the whole cell, and double those inside it.",
            ) from None
        header = next((index for index, row in enumerate(rows) if _is_header(row)), 0)
        try:
            return cls(path, delimiter, rows, header, dict(name_columns(tuple(rows[header]))))
        except ValueError as error:
            raise InputError(f"{path}, row {header + 1}: {error}", "Rename the column.") from None

    def records(self) -> dict[int, dict[str, str]]:
        """The cells of each row below the header, by row number and column."""
        headings = self.rows[self.header]
        width = max(place for place, heading in enumerate(headings, 1) if heading.strip())
        records = {}
        for number, row in enumerate(self.rows[self.header + 1 :], self.header + 2):
            if "".join(row[width:]).strip():
                raise InputError(
                    f"{self.path}, row {number}: it has more cells than the header's {width}.",
                    f"Put quotation marks around a cell that holds {self.delimiter!r}.",
                )
            if row != headings:  # tables that were pasted together repeat it
                places = self.columns.items()
                records[number] = {name: from_text(row[at]) for name, at in places if at < len(row)}
        return records

    def fill(self, row: list[str], column: str, value: str | float | None) -> None:
        """Write into a cell if it is empty, adding its column if there is none."""
        headings = self.rows[self.header]
        if column not in self.columns:
            self.columns[column] = len(headings)
            headings.append(column)
        row.extend([""] * (len(headings) - len(row)))
        if value is None or not is_empty(column, row[self.columns[column]]):
            return
        if not isinstance(value, str):
            # Where cells end in semicolons the decimal mark is a comma, and 1.5 becomes a date.
            mark = "," if self.delimiter == ";" else "."
            value = f"{value:.2f}".rstrip("0").rstrip(".").replace(".", mark)
        row[self.columns[column]] = as_text(value)

    def save(self) -> None:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(self.rows)
        try:
            write_text(self.path, "\ufeff" + text.getvalue())  # Excel needs the mark for UTF-8
        except OSError as error:
            hint = "Close it in the spreadsheet program, or write the table somewhere else."
            raise InputError(f"Cannot write {self.path}: {error.strerror}.", hint) from None


def _is_header(row: list[str]) -> bool:
    names = {column_of(cell) for cell in row} - {None}
    return "video" in names and len(names) > 1


def _delimiter(path: Path, text: str) -> str:
    for line in islice(io.StringIO(text), _TITLE_LINES):
        for delimiter in _DELIMITERS:
            if _is_header(line[:10_000].split(delimiter)):
                return delimiter
    raise InputError(
        f"{path} has no header row with the columns video, task and step.",
        "Add one, with commas, semicolons or tabs between the names.",
    )
