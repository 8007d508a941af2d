"""What a model is shown of a video."""

from collections.abc import Sequence
from typing import Literal

from cppkit import Clip, Failure, InputError, Picture, Video
from cppkit.media import sample_frames

Source = Literal["auto", "video", "frames", "text"]


def media_parts(
    video: Video, source: Source, takes_video: bool, frames: int
) -> Sequence[Picture | Clip] | Failure:
    if source == "text":
        return []
    if source == "video" and not takes_video:
        raise InputError(
            "The extractor has `source: video`, but its chat model takes no video.",
            "Use a gemini/ model, or `source: frames`.",
        )
    start, end = _annotated_range(video)
    as_video = takes_video and source != "frames"
    if video.media and as_video:
        return [Clip(path=video.media, start=start, end=end)]
    if video.media:
        try:
            sampled = sample_frames(video.media, frames, start, end)
        except InputError as error:
            return Failure(kind="media", message=error.message)
        return [Picture(path=path) for _, path in sampled]
    images = [step.image for step in video.steps if step.image]
    if images and source != "video":
        count = min(frames, len(images))
        middles = (int((index + 0.5) * len(images) / count) for index in range(count))
        return [Picture(path=images[index]) for index in middles]
    if video.url and as_video:
        return [Clip(url=video.url, start=start, end=end)]
    if source == "auto":
        return []
    return Failure(kind="media", message=f"The video '{video.id}' has no {source} to show.")


def _annotated_range(video: Video) -> tuple[float | None, float | None]:
    """From the first step's start to the last one's end, or to the video's if it has none."""
    starts = [step.start for step in video.steps if step.start is not None]
    if not starts:
        return None, None
    end = max((step.end for step in video.steps if step.end is not None), default=0)
    return min(starts), end if end > max(starts) else None
