"""What yt-dlp writes: `Title [id].mp4`, and `Title [id].info.json` beside it."""

import re
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from cppkit.errors import InputError
from cppkit.files import read_text
from cppkit.records.videos import Step

INFO_SUFFIX = ".info.json"
# `.f137` marks a picture that was not merged with its sound.
_BRACKETED = re.compile(r"(?P<title>.*)\[(?P<id>[\w-]+)\](?:\.f[\d-]+)?", re.ASCII)
# YouTube's ids, or another site's long one with a digit. "[part2]" and "[Vegetarians]" are neither.
_ID = re.compile(r"(?![A-Z]?[a-z]+$)[\w-]{11}|(?=.*\d)[\w-]{7,}")
_UNTITLED = re.compile(r"<Untitled Chapter \d+>")  # yt-dlp's filler before the first chapter


class _Chapter(BaseModel):
    start_time: float = Field(ge=0, allow_inf_nan=False)
    end_time: float | None = None
    title: str | None = None


class _Info(BaseModel):
    language: str | None = None
    chapters: list[_Chapter] | None = None


def video_id(video: Path) -> str:
    """What stands in brackets at the end of a file's name, or else the name."""
    match = _BRACKETED.fullmatch(video.stem)
    return match["id"] if match else video.stem


def title_of(video: Path) -> str:
    """A file's name as words: `make_tea [aB3dE6gH9jK].mp4` is "make tea"."""
    match = _BRACKETED.fullmatch(video.stem)
    name = match["title"] if match and _ID.fullmatch(match["id"]) else video.stem
    return re.sub(r"[_\s-]+", " ", name).strip() or video.stem


def spoken_language(video: Path) -> str | None:
    with suppress(InputError):
        return _read_info(video.with_name(video.stem + INFO_SUFFIX)).language
    return None


def read_chapters(path: Path) -> list[Step]:
    steps = [
        Step(text=" ".join(chapter.title.split()), start=chapter.start_time, end=chapter.end_time)
        for chapter in _read_info(path).chapters or []
        if chapter.title and chapter.title.strip() and not _UNTITLED.fullmatch(chapter.title)
    ]
    return sorted(steps, key=lambda step: step.start or 0)


def _read_info(path: Path) -> _Info:
    try:
        return _Info.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"])
        raise InputError(f"{path} is not as yt-dlp writes it: {where}{first['msg']}.") from None
