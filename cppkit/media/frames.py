"""Frames as picture files, cached by the content of their video."""

import hashlib
import math
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cppkit.component.fingerprint import digest
from cppkit.errors import InputError
from cppkit.files import cache_dir, replacing, write_text
from cppkit.media.images import JPEG_QUALITY, as_seen, check_pixels, open_image
from cppkit.media.videos import PastTheEndError, duration, is_video, open_video
from cppkit.monitoring import monitor
from cppkit.records.base import Failure

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_WORKERS = 16
_CHECKED = ".checked"  # in a video's folder of frames, unless the first release made it


def extract_frames(wanted: Mapping[Path, Sequence[float]]) -> dict[Path, list[Path | Failure]]:
    """For each video, a picture file for each of its times, in the order given."""
    if not wanted:
        return {}
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_WORKERS))
    try:
        with monitor().progress("Reading videos", len(wanted)) as advance:
            jobs = {video: pool.submit(_frames, video, times) for video, times in wanted.items()}
            for job in as_completed(jobs.values()):
                job.result()  # a full disk stops the run now
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    return {video: job.result() for video, job in jobs.items()}


def sample_frames(
    video: Path, count: int, start: float | None = None, end: float | None = None
) -> list[tuple[float, Path]]:
    """The time and picture at the middle of each of `count` equal parts of a video or a range."""
    length = duration(video)
    first, last = start or 0.0, length if end is None else min(end, length)
    if first > length:
        raise InputError(f"{video} ends at {length:.2f} s and has no frame at {first:g} s.")
    times = [round(first + (last - first) * (index + 0.5) / count, 3) for index in range(count)]
    return list(zip(times, map(_required, _frames(video, times)), strict=True))


def picture(media: "Path | Image", at: float | None = None, folder: Path | None = None) -> Path:
    """A checked picture file for a photo, a Pillow image, or a video's frame at `at` seconds.

    One that has to be written goes into `folder`, or else into the cache.
    """
    if isinstance(media, Path) and not media.is_file():
        cause = "is a folder" if media.is_dir() else "does not exist"
        raise InputError(f"{media} {cause}.", "Give the path of a photo or a video.")
    if isinstance(media, Path) and is_video(media):
        if at is None:
            hint = f"Choose a frame with --at SECONDS, from 0 to {duration(media):g}."
            raise InputError(f"{media} is a video, and no time was given.", hint)
        return _required(_frames(media, [at], folder)[0])
    if at is not None:
        raise InputError("A time was given, but the media is not a video.", "Leave out --at.")
    if isinstance(media, Path):
        open_image(media)
        return media.absolute()
    check_pixels(media.width, media.height, "The image")
    image = as_seen(media)
    name = digest(image.size, hashlib.sha256(image.tobytes()).hexdigest())
    path = (folder or cache_dir() / "frames") / f"{name}.png"
    if not _is_whole(path):
        with replacing(path) as temporary:
            image.save(temporary, compress_level=1)
    return path


def _frames(
    video: Path, times: Sequence[float], folder: Path | None = None
) -> list[Path | Failure]:
    folder = folder or _cached_frames(video)
    paths = {time: folder / f"{time:.3f}.jpg" for time in times if 0 <= time < math.inf}
    waiting = sorted((time for time, path in paths.items() if not _is_whole(path)), reverse=True)
    failed: dict[float, str] = {}
    try:
        if waiting:
            with open_video(video) as reader:
                while waiting:
                    try:
                        image = reader.image_at(waiting[-1])
                    except PastTheEndError as error:
                        failed[waiting.pop()] = error.message
                        continue
                    with replacing(paths[waiting.pop()]) as temporary:
                        image.save(temporary, quality=JPEG_QUALITY)
    except InputError as error:
        failed |= dict.fromkeys(waiting, error.message)
    failed |= {time: f"{video} has no frame at {time:g} s." for time in times if time not in paths}
    return [
        Failure(kind="media", message=failed[time]) if time in failed else paths[time]
        for time in times
    ]


def _cached_frames(video: Path) -> Path:
    """The video's folder in the cache. Wrong frames are redone in place, since runs name them."""
    folder = cache_dir() / "frames" / digest(video)
    if not (folder / _CHECKED).exists():
        with suppress(InputError):  # which whoever wants a new frame is told
            if old := list(folder.glob("[0-9]*.jpg")):
                with open_video(video) as reader:
                    is_wrong = reader.was_misread()
                if is_wrong:
                    for frame in old:
                        frame.unlink(missing_ok=True)
                    _frames(video, [float(frame.stem) for frame in old], folder)
            with suppress(OSError):  # a cache may be read-only
                write_text(folder / _CHECKED, "")
    return folder


def _is_whole(cached: Path) -> bool:
    """A power cut can leave a file empty or short. A JPEG and a PNG each have a fixed end."""
    with suppress(OSError), cached.open("rb") as file:
        file.seek(-2, os.SEEK_END)
        return file.read() in (b"\xff\xd9", b"\x60\x82")
    return False


def _required(frame: Path | Failure) -> Path:
    if isinstance(frame, Failure):
        raise InputError(frame.message)
    return frame
