"""Split files: plain lists of ids, or the JSON lists that earlier work ships."""

import json
import re
from collections.abc import Mapping, Set
from pathlib import Path

from cppkit import InputError, Split, monitor
from cppkit.files import read_text

_FORMS = 'Give one id a line, or a JSON list of ids, of {"vid": id} or of {id: {...}}.'


def read_splits(files: Mapping[Split, Path], known: Set[str]) -> dict[str, Split]:
    splits: dict[str, Split] = {}
    for split, path in files.items():
        ids = dict.fromkeys(_read_ids(path, known))
        unknown = [video for video in ids if video not in known]
        if len(unknown) == len(ids):
            raise InputError(f"The split file {path} names no video of this data set.", _FORMS)
        if unknown:
            monitor().warn(
                f"{path}: {len(unknown):,} of {len(ids):,} entries are not videos of this data "
                f"set, such as {unknown[0][:40]!r}."
            )
        for video in ids:
            if video in known and splits.setdefault(video, split) != split:
                raise InputError(
                    f"The video {video} is in both the {splits[video]} and the {split} split.",
                    f"Remove it from {files[splits[video]]} or from {path}.",
                )
    return splits


def _read_ids(path: Path, known: Set[str]) -> list[str]:
    text = read_text(path).strip()
    if not text.startswith(("[", "{")):
        return [video for line in text.splitlines() for video in _ids_in_line(line, known)]
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The split file {path} is not valid JSON: {error}.", _FORMS) from None
    return [_id_of(entry, path, number) for number, entry in enumerate(entries, 1)]


def _ids_in_line(line: str, known: Set[str]) -> list[str]:
    """Releases put a task beside the id, as in `101/<id>` and `23521,<id>,<address>`."""
    fields = re.findall(r"[^\s,;/\"']+", line.partition("#")[0])
    return [field for field in fields if field in known] or ([line.strip()] if fields else [])


def _id_of(entry: object, path: Path, number: int) -> str:
    match entry:
        case str(video) | {"vid": str(video)} | {"id": {"vid": str(video)}}:
            return video.strip()
        case dict() if len(entry) == 1:
            return str(next(iter(entry)))
    raise InputError(f"{path}, entry {number}: this names no video.", _FORMS)
