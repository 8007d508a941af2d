"""Finding each video's file or frames in a media folder."""

import re
from pathlib import Path

from cppkit import InputError, Video
from cppkit.media import is_video, video_id

_FRAME = re.compile(r"step(\d+)\.(?:jpe?g|png|webp|heic)", re.IGNORECASE)
_LAYOUT = (
    "It should hold <id>.<ext> or Title [<id>].<ext> videos, or <id>/step00.jpg frames; "
    "or leave out `media`."
)


class MediaFolder:
    """Ids are looked up among the folder's entries, so no id can lead outside it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        entries = _entries(folder)
        self._frame_folders = {entry.name: entry for entry in entries if entry.is_dir()}
        files = [entry for entry in entries if is_video(entry)]
        self._files = {video_id(file): file for file in files} | {file.stem: file for file in files}

    def attach(self, videos: list[Video]) -> list[Video]:
        videos = [self._with_media(video) for video in videos]
        if not any(video.media or any(step.image for step in video.steps) for video in videos):
            raise InputError(
                f"The media folder {self._folder} has nothing for any of the {len(videos):,} "
                f"videos, such as {videos[0].id}.",
                _LAYOUT,
            )
        return videos

    def _with_media(self, video: Video) -> Video:
        if video.id in self._files:
            video = video.model_copy(update={"media": self._files[video.id]})
        if video.id not in self._frame_folders:
            return video
        frames = {
            int(match[1]): entry
            for entry in _entries(self._frame_folders[video.id])
            if (match := _FRAME.fullmatch(entry.name))
        }
        if frames and max(frames) >= len(video.steps):
            raise InputError(
                f"{frames[max(frames)]} has no step: the video has {len(video.steps)}.",
                "Frames are counted from step00.",
            )
        steps = [
            step.model_copy(update={"image": frames.get(index)})
            for index, step in enumerate(video.steps)
        ]
        return video.model_copy(update={"steps": steps})


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        message = f"Cannot read the media folder {folder}: {error.strerror}."
        raise InputError(message, _LAYOUT) from None
