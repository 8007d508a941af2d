"""Writing proposed steps into a table that a person may be correcting."""

import os
from collections.abc import Mapping
from pathlib import Path

from cppkit import Annotation, InputError
from cppkit.files import check_name, read_bytes, read_text, rewrite_text
from cppkit_plugins.datasets.table.rows import JSON_SUFFIXES, TableRow, sheet_rows
from cppkit_plugins.datasets.table.sheet import Sheet
from cppkit_plugins.datasets.table.videos import videos_with_rows
from cppkit_plugins.datasets.table.workbooks import WORKBOOK_SUFFIXES

_NEW_COLUMNS = ("video", "task", "start", "end", "step", "keywords")
_Rows = list[tuple[TableRow, list[str]]]  # each as it was read, and its cells in the sheet


class Editor:
    """Appends new videos, and parses the table again only when someone else has saved it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
        self._sheet = Sheet.of(path, [list(_NEW_COLUMNS)], delimiter)
        self._rows: dict[Path, _Rows] = {}
        self._recorded: set[Path] = set()  # whose `_rows` are out of date
        self._saved = bytearray()  # the file, as it was last written here

    def begin(self) -> None:
        if self._path.suffix.lower() in (*JSON_SUFFIXES, *WORKBOOK_SUFFIXES):
            hint = "Name a .csv or .tsv file. A spreadsheet can save one."
            raise InputError(f"Steps cannot be written to {self._path}.", hint)
        if not self._path.exists():
            Editor(self._path)._save()

    def record(self, annotations: Mapping[Path, Annotation]) -> None:
        self.begin()
        files = {media: media.resolve() for media in annotations}
        # Corrections may have been saved while the model was at work.
        is_ours = bool(self._saved) and self._saved == read_bytes(self._path)
        if not is_ours or not self._recorded.isdisjoint(files.values()):
            self._read()
        sheet, saved, self._saved = self._sheet, self._saved, bytearray()  # until all is written
        length, columns = len(sheet.rows), len(sheet.columns)
        for media, annotation in annotations.items():
            self._fill(media, self._rows.get(files[media], []), annotation)
        self._recorded.update(files.values())
        is_added = not sheet.footer and self._rows.keys().isdisjoint(files.values())
        if is_ours and is_added and len(sheet.columns) == columns:
            self._save(saved, length)
        else:
            self._save()

    def _read(self) -> None:
        self._sheet = sheet = Sheet.parse(self._path, read_text(self._path))
        self._recorded = set()
        self._rows = {
            video.media.resolve(): [(row, sheet.rows[row.number - 1]) for row in rows]
            for video, rows in videos_with_rows(sheet_rows(sheet), self._path.parent)
            if video.media
        }

    def _fill(self, media: Path, rows: _Rows, annotation: Annotation) -> None:
        name = rows[0][0].video if rows else _relative(media, self._path.parent)
        task = next((row.task for row, _ in rows if row.task), annotation.task)
        targets = _targets(self._sheet, rows, annotation)
        for cells, step in zip(targets, annotation.steps, strict=False):
            times = {"start": step.start, "end": step.end}
            for column, value in {"video": name, "task": task, **times, "step": step.text}.items():
                self._sheet.fill(cells, column, value)
        for _, cells in rows:
            self._sheet.fill(cells, "task", task)

    def _save(self, saved: bytearray | None = None, first: int = 0) -> None:
        """All rows, or those from `first` on behind what is saved."""
        text = self._sheet.text(first)
        try:
            if saved is None:
                rewrite_text(self._path, "\ufeff" + text)  # Excel needs the mark for UTF-8
                saved = bytearray("\ufeff".encode())
            else:
                _append(self._path, text.encode())
        except OSError as error:
            hint = "Close it in the spreadsheet program, or write the table somewhere else."
            raise InputError(f"Cannot write {self._path}: {error.strerror}.", hint) from None
        saved += text.encode()
        self._saved = saved


def begin_table(path: Path) -> None:
    Editor(path).begin()


def write_annotations(path: Path, annotations: Mapping[Path, Annotation]) -> None:
    """It parses the whole table. For many calls, keep an `Editor`."""
    Editor(path).record(annotations)


def _append(path: Path, data: bytes) -> None:
    """All or nothing, since half of a video's rows would pass for a finished video."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(data)
    except BaseException:
        os.truncate(path, size)
        raise


def _targets(sheet: Sheet, rows: _Rows, annotation: Annotation) -> list[list[str]]:
    """The cells for each proposed step: those of an untimed list, or new rows, or none."""
    if written := [(row, cells) for row, cells in rows if row.step]:
        untimed = all(row.start is None and not row.image for row, _ in written)
        same = [row.step for row, _ in written] == [step.text for step in annotation.steps]
        return [cells for _, cells in written] if untimed and same else []
    reused = [cells for _, cells in rows[-1:]]
    added: list[list[str]] = [[] for _ in annotation.steps[len(reused) :]]
    places = (place for place, cells in enumerate(sheet.rows, 1) if cells is reused[0])
    below = next(places) if reused else sheet.end
    sheet.rows[below:below] = added
    return reused + added


def _relative(media: Path, folder: Path) -> str:
    name = os.path.relpath(media.parent.resolve() / media.name, folder.resolve())
    check_name(name)
    return Path(name).as_posix()
