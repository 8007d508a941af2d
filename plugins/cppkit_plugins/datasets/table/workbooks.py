"""An Excel workbook's table, with each cell as the text that a CSV file would have."""

import io
import re
import warnings
import zipfile
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from cppkit import InputError, monitor
from cppkit.files import MAX_TEXT_BYTES, read_bytes
from cppkit_plugins.datasets.table.sheet import TITLE_LINES, Sheet, is_header, no_header

_READ = (".xlsx", ".xlsm")
WORKBOOK_SUFFIXES = (*_READ, ".xls", ".xlsb", ".ods", ".numbers")
_SAVE_AS = 'Save it as .xlsx without a password, or as "CSV UTF-8".'


def read_workbook(path: Path) -> Sheet:
    """The first visible sheet that has the table's header."""
    if path.suffix.lower() not in _READ:
        raise InputError(f"{path} is a kind of workbook that cannot be read.", _SAVE_AS)
    sheets = _sheets(path)
    tables = [name for name, rows in sheets.items() if any(map(is_header, rows[:TITLE_LINES]))]
    if not tables:
        tops = (islice(enumerate(rows, 1), TITLE_LINES) for rows in sheets.values())
        raise no_header(path, (row for top in tops for row in top))
    if len(tables) > 1:
        monitor().warn(f"{path}: only the sheet {tables[0]!r} is read, and not {tables[1]!r}.")
    sheet = Sheet.of(path, sheets[tables[0]])
    for row in sheet.rows[sheet.header :]:  # a remark beside the table is no split cell here
        del row[len(sheet.rows[sheet.header]) :]
    return sheet


def _sheets(path: Path) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    data = io.BytesIO(read_bytes(path))
    sheets = {}
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MAX_TEXT_BYTES:
            raise InputError(f"{path} unpacks to more than {MAX_TEXT_BYTES // 2**20} MB.")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            for sheet in load_workbook(data, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs state a wrong size
                    sheets[sheet.title] = [_texts(row) for row in sheet.iter_rows()]
    except (zipfile.BadZipFile, OSError, LookupError, SyntaxError, TypeError, ValueError):
        raise InputError(f"{path} is damaged, locked or not a workbook.", _SAVE_AS) from None
    return sheets


def _texts(row: Any) -> list[str]:
    texts = ["" if cell.value is None else _text(cell.value, cell.number_format) for cell in row]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _text(value: object, number_format: str) -> str:
    if isinstance(value, time):
        value = timedelta(0, value.second, value.microsecond, 0, value.minute, value.hour)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
        # Excel takes a typed 1:23 for hours and minutes, but goes on showing it as typed.
        if not seconds and not re.search("(?i)s", re.sub(r"\[\$.*?\]", "", number_format)):
            return clock
        return f"{clock}:{seconds:06.3f}".removesuffix(".000")
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    return f"{value:.15g}" if isinstance(value, float) else str(value)
