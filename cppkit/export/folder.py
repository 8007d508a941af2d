"""The folder of an export, which is replaced whole or not at all."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cppkit.errors import InputError
from cppkit.files import write_text

MARKER = "cppkit-export.json"


def claim_folder(folder: Path) -> None:
    """Take a new or empty folder, or an earlier export. Anything else is someone's files."""
    used = folder.is_file() or (folder.exists() and any(folder.iterdir()))
    if used and not (folder / MARKER).exists():
        raise InputError(
            f"{folder} is not empty, and is not an export.", "Choose another --output."
        )
    write_text(folder / MARKER, '{"format": 1}\n')


@contextmanager
def replacing_parts(folder: Path, parts: Sequence[str]) -> Iterator[Path]:
    """A folder to write these parts in. They replace the old ones once all are written.

    A part comes after those that it refers to. Old ones go before any new one comes, so that not
    even a kill leaves rows beside other rows' frames. Other files in the folder are left alone.
    """
    draft = folder / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    (draft / "old").mkdir(parents=True)
    (draft / "new").mkdir()
    try:
        yield draft / "new"
        for number, part in reversed(list(enumerate(parts))):
            if (folder / part).exists():
                (folder / part).rename(draft / "old" / str(number))
        for part in parts:
            if (draft / "new" / part).exists():
                (folder / part).parent.mkdir(exist_ok=True)
                (draft / "new" / part).rename(folder / part)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
