"""Writing proposed steps into a table that a person may be correcting."""

import os
from collections.abc import Mapping
from pathlib import Path

from cppkit import Annotation, InputError
from cppkit.files import read_text
from cppkit_plugins.datasets.table.rows import JSON_SUFFIXES, TableRow, sheet_rows
from cppkit_plugins.datasets.table.sheet import Sheet
from cppkit_plugins.datasets.table.videos import videos_with_rows

_NEW_COLUMNS = ("video", "task", "start", "end", "step", "keywords")


def begin_table(path: Path) -> None:
    if path.suffix.lower() in JSON_SUFFIXES:
        raise InputError(f"Steps cannot be written to {path}.", "Name a .csv or .tsv file.")
    if not path.exists():
        delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
        Sheet.parse(path, delimiter.join(_NEW_COLUMNS)).save()


def write_annotations(path: Path, annotations: Mapping[Path, Annotation]) -> None:
    # Read afresh each time: corrections may have been saved while the model was at work.
    sheet = Sheet.parse(path, read_text(path))
    listed = videos_with_rows(sheet_rows(sheet), path.parent)
    rows_of = {video.media.resolve(): rows for video, rows in listed if video.media}
    before = list(sheet.rows)  # row numbers refer to this, while new rows go in between
    for media, annotation in annotations.items():
        rows = rows_of.get(media.resolve(), [])
        name = rows[0].video if rows else _relative(media, path.parent)
        task = next((row.task for row in rows if row.task), annotation.task)
        targets = _targets(sheet, [(row, before[row.number - 1]) for row in rows], annotation)
        for cells, step in zip(targets, annotation.steps, strict=False):
            times = {"start": step.start, "end": step.end}
            for column, value in {"video": name, "task": task, **times, "step": step.text}.items():
                sheet.fill(cells, column, value)
        for row in rows:
            sheet.fill(before[row.number - 1], "task", task)
    sheet.save()


def _targets(
    sheet: Sheet, rows: list[tuple[TableRow, list[str]]], annotation: Annotation
) -> list[list[str]]:
    """The cells for each proposed step: those of an untimed list, or new rows, or none."""
    if written := [(row, cells) for row, cells in rows if row.step]:
        untimed = all(row.start is None and not row.image for row, _ in written)
        same = [row.step for row, _ in written] == [step.text for step in annotation.steps]
        return [cells for _, cells in written] if untimed and same else []
    reused = [cells for _, cells in rows[-1:]]
    added: list[list[str]] = [[] for _ in annotation.steps[len(reused) :]]
    places = (place for place, cells in enumerate(sheet.rows, 1) if reused and cells is reused[0])
    below = next(places, len(sheet.rows))
    sheet.rows[below:below] = added
    return reused + added


def _relative(media: Path, folder: Path) -> str:
    return Path(os.path.relpath(media.parent.resolve() / media.name, folder.resolve())).as_posix()
