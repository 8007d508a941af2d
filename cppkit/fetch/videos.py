"""Downloading videos with yt-dlp, and listing those that are missing or gone."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from cppkit.errors import CppkitError, InputError
from cppkit.files import cache_dir, read_text, write_text
from cppkit.media import duration, find_videos, video_id
from cppkit.monitoring import monitor
from cppkit.records.videos import Video

GONE_LIST = "gone.tsv"
MISSING_LIST = "missing.tsv"
MAX_FAILURES_IN_A_ROW = 10
# One file with sound where there is one, since joining two tracks needs the ffmpeg program.
_FORMAT = "b[height<=?480]/bv*[height<=?480]/b/bv*"
_THROTTLED = re.compile(r"try again later|not a bot|HTTP Error 429", re.IGNORECASE)
_GONE = re.compile(
    r"HTTP Error 4(04|10)|private video|video is private|been removed|been terminated"
    r"|no longer available",
    re.IGNORECASE,
)
# YouTube says these of live videos too, if yt-dlp has no JavaScript runtime. "Not available" may
# also mean "in this country", so it never counts.
_MAYBE_GONE = re.compile(r"video (is )?unavailable(?!.*not available)", re.IGNORECASE)
_NO_RUNTIME = re.compile(r"javascript|js runtime|challenge|signature", re.IGNORECASE)
_INSTALL = "pip install -U 'yt-dlp[default,deno]'"
_UNTRIED = "not tried yet"


@dataclass
class Downloads:
    present: set[str]
    gone: set[str]
    failed: dict[str, str] = field(default_factory=dict)  # tried again on the next run


class _Warnings(logging.Handler):
    """Passes each of yt-dlp's warnings on once. Its errors come back as exceptions."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()
        self.lacks_runtime = False

    def emit(self, record: logging.LogRecord) -> None:
        text = re.sub(r"^\[[^]]*\] ([\w-]+: )?", "", record.getMessage())  # the site and the id
        if record.levelno == logging.WARNING and text not in self.seen:
            self.seen.add(text)
            is_new = not self.lacks_runtime and bool(_NO_RUNTIME.search(text))
            self.lacks_runtime |= is_new
            monitor().warn(f"yt-dlp: {text}" + (f" To fix it: {_INSTALL}" if is_new else ""))


def fetch_videos(
    videos: Sequence[Video], folder: Path, mirror: str | None = None, limit: int | None = None
) -> Downloads:
    """Get up to `limit` of the videos that are neither in the folder nor listed as gone."""
    folder.mkdir(parents=True, exist_ok=True)
    # The first release listed live videos here as "not available".
    listed = _listed(folder / GONE_LIST).items()
    gone = {id_: why for id_, why in listed if "not available" not in why or _GONE.search(why)}
    causes = _listed(folder / MISSING_LIST) | gone
    ids = {video.id for video in videos}
    files = [path for path in find_videos(folder) if path.parent == folder]
    present = ids & {name for path in files for name in (path.stem, video_id(path))}
    state = Downloads(present, ids & gone.keys() - present)
    waiting = [v for v in _by_turns(videos) if v.id not in present and v.id not in state.gone]
    # Those that failed before come last, or they would use up every run.
    waiting = sorted(waiting, key=lambda v: causes.get(v.id, _UNTRIED) != _UNTRIED)[:limit]
    warnings = _Warnings()
    in_a_row = 0
    try:
        with monitor().progress("Downloading videos", len(waiting)) as advance:
            for video in waiting:
                address = f"{mirror.rstrip('/')}/videos/{video.id}.mp4" if mirror else video.url
                cause = causes[video.id] = _download(video.id, address, folder, warnings) or ""
                if not cause:
                    state.present.add(video.id)
                elif _is_gone(cause, not warnings.lacks_runtime):
                    state.gone.add(video.id)
                    with (folder / GONE_LIST).open("a", encoding="utf-8") as file:
                        file.write(f"{video.id}\t{cause}\n")
                else:
                    state.failed[video.id] = cause
                in_a_row = in_a_row + 1 if video.id in state.failed else 0
                if _THROTTLED.search(cause) or in_a_row == MAX_FAILURES_IN_A_ROW:
                    raise CppkitError(
                        f"The host refuses further downloads, or cannot be reached: {cause}",
                        f"Run {_INSTALL}, wait a while, and run the same command again to resume.",
                    )
                advance(1)
    finally:
        missing = [video.id for video in videos if video.id not in state.present]
        if not missing:
            (folder / MISSING_LIST).unlink(missing_ok=True)
        elif state.present or state.gone:
            lines = (f"{id_}\t{causes.get(id_, _UNTRIED)}\n" for id_ in missing)
            write_text(folder / MISSING_LIST, "".join(lines))
    return state


def _listed(path: Path) -> dict[str, str]:
    """The cause for each id."""
    lines = read_text(path).splitlines() if path.exists() else []
    return {id_: cause for id_, _, cause in (line.partition("\t") for line in lines)}


def _is_gone(cause: str, has_runtime: bool) -> bool:
    is_said = _GONE.search(cause) or (has_runtime and _MAYBE_GONE.search(cause))
    return bool(is_said) and not _THROTTLED.search(cause)


def _by_turns(videos: Sequence[Video]) -> list[Video]:
    """One of each task in turn, so that a partial download covers them all."""
    tasks: dict[str, list[Video]] = defaultdict(list)
    for video in videos:
        tasks[video.task].append(video)
    return [video for turn in zip_longest(*tasks.values()) for video in turn if video]


def _download(name: str, address: str | None, folder: Path, warnings: _Warnings) -> str | None:
    """Why it failed, if it did."""
    try:
        from yt_dlp import YoutubeDL
        from yt_dlp.utils import DownloadError
    except ImportError:
        hint = f"Install it with: {_INSTALL}"
        raise InputError("Downloading videos needs yt-dlp.", hint) from None
    if not re.fullmatch(r"[\w-]+", name):
        return "its id cannot be a file's name"
    if address is None:
        return "the data set gives no address for it"
    logger = logging.Logger("yt-dlp")  # outside the logging tree
    logger.addHandler(warnings)
    options = {
        "format": _FORMAT,
        "paths": {"home": str(folder)},
        "outtmpl": f"{name}.%(ext)s",
        "cachedir": str(cache_dir() / "yt-dlp"),
        "noplaylist": True,
        "noprogress": True,
        "retries": 3,
        "color": "never",
        "logger": logger,
    }
    try:
        with YoutubeDL(options) as downloader:
            path = Path(downloader.prepare_filename(downloader.extract_info(address)))
    except DownloadError as error:
        return " ".join(str(error).removeprefix("ERROR: ").split())
    try:
        duration(path)
    except InputError:
        path.unlink(missing_ok=True)
        return "what was downloaded is not a video"
    return None
