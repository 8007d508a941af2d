"""Decoding the frame that a player shows at a given time."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from cppkit.errors import InputError
from cppkit.media.images import check_pixels

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer
    from PIL.Image import Image

VIDEO_SUFFIXES = frozenset(
    ".3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .ts .webm .wmv".split()  # noqa: SIM905
)
# A playlist that is named like a video could otherwise make FFmpeg open other files and addresses.
_CONTAINERS = "asf,avi,flv,matroska,mov,mpeg,mpegts,mpegvideo,ogg"
# Over a shorter gap, decoding on is cheaper than going back to a keyframe.
_SEEK_BEYOND = 3.0
_LONGEST = 10**6  # seconds; keeps a timestamp within 64 bits
_PADDING = 0.1  # seconds that an encoder may put before the sound
_STALE = 1.0  # seconds for which the last good frame may stand in for damaged ones
_ROUNDING = 1e-3  # Matroska keeps times in whole milliseconds


def is_video(path: Path) -> bool:
    """Whether the file is named like a video."""
    return path.suffix.lower() in VIDEO_SUFFIXES


def find_videos(folder: Path) -> list[Path]:
    """The video files in a folder and below it, hidden ones aside."""
    return sorted(
        path
        for path in folder.rglob("*")
        if is_video(path)
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def duration(video: Path) -> float:
    """A video's length in seconds."""
    with open_video(video) as reader:
        return reader.duration()


@contextmanager
def open_video(path: Path) -> Iterator["VideoReader"]:
    with open_container(path) as container:
        yield VideoReader(path, container)


@contextmanager
def open_container(path: Path) -> Iterator["InputContainer"]:
    """Whatever FFmpeg finds wrong inside the block becomes an InputError."""
    import av

    options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
    try:
        with av.open(
            str(path.absolute()), container_options=options, metadata_errors="ignore"
        ) as container:
            yield container
    except av.FFmpegError as error:
        cause = error.strerror if isinstance(error, OSError) else "it is damaged or not a video"
        raise InputError(f"Cannot read the video {path}: {cause}.") from None


class PastTheEndError(InputError):
    """A time at which the video has no frame."""


class VideoReader:
    """Walks forward through an open video. Times count from its first frame or sound."""

    def __init__(self, path: Path, container: "InputContainer") -> None:
        from av import VideoStream

        stream = container.streams.best("video")
        if not isinstance(stream, VideoStream) or not (stream.codec_context and stream.time_base):
            raise InputError(f"{path} has no video track that can be decoded.")
        check_pixels(stream.width, stream.height, path)
        self._path = path
        self._container = container
        self._stream = stream
        self._tick = float(stream.time_base or 0)
        self._origin = stream.start_time or 0
        sounds = (
            float(s.start_time * s.time_base)
            for s in container.streams.audio
            if s.start_time is not None and s.time_base
        )
        lead = self._origin * self._tick - min(sounds, default=_LONGEST)
        self._lead = lead if lead > _PADDING else 0.0  # seconds of sound before the picture
        self._origin -= round(self._lead / self._tick)
        self._damaged: list[float] = []  # the times of packets that could not be decoded
        self._frames: Iterator[VideoFrame] = iter(())
        self._shown: VideoFrame | None = None
        self._next: VideoFrame | None = None

    def duration(self) -> float:
        """Read from the last packets, since headers lack it, or give the sound track's."""
        stated = self._stated_end() or (self._container.duration or 0) / 1e6
        for start in (max(stated - _SEEK_BEYOND, 0), 0):
            self._seek(start)
            packets = [
                (packet.pts, packet.duration or 0)
                for packet in self._container.demux(self._stream)
                if packet.pts is not None and not packet.is_discard
            ]
            if packets:
                return round(self._end(*max(packets)), 3)
        raise InputError(f"{self._path} has no frames.")

    def image_at(self, time: float) -> "Image":
        """The last frame at or before this time. Ask for times in rising order."""
        if self._shown is None or (self._next and self._worth_seeking(self._next, time)):
            self._shown = self._keyframe_before(time)
            self._next = next(self._frames, None)
        while self._next and self._time(self._next) <= time + _ROUNDING:
            self._shown, self._next = self._next, next(self._frames, None)
        end = self._end(self._shown.pts or 0, self._shown.duration)
        if self._next is None and time > end + _ROUNDING:
            raise PastTheEndError(
                f"{self._path} ends at {end:.2f} s and has no frame at {time:g} s."
            )
        shown = self._time(self._shown)
        # Where the first packets are damaged, the nearest frame is a later one.
        first, last = (shown, time) if shown <= time else (-_LONGEST, shown)
        if abs(time - shown) > _STALE and any(first < each <= last for each in self._damaged):
            raise PastTheEndError(f"{self._path} is damaged and has no frame at {time:g} s.")
        return self._upright(self._shown)

    def was_misread(self) -> bool:
        """Whether the first release took wrong frames from a video of this kind."""
        is_stream = self._container.format.name == "mpegts"
        return is_stream or bool(self._lead) or _is_mirrored(self._keyframe_before(0))

    def _worth_seeking(self, frame: "VideoFrame", time: float) -> bool:
        """Not if the index shows that a seek would go back over frames already decoded."""
        if time - self._time(frame) <= _SEEK_BEYOND:
            return False
        index = self._stream.index_entries
        keyframe = index.search_timestamp(self._ticks(time))
        if not 0 <= keyframe < len(index) - 1:  # no index, or one that ends too soon to tell
            return True
        return index[keyframe].timestamp > (frame.pts or 0)

    def _keyframe_before(self, time: float) -> "VideoFrame":
        # A seek can land after its target (HEVC, MPEG-TS), so go further back until it does not.
        back = 0.0
        while True:
            self._seek(time - back)
            frame = next(self._frames, None)
            from_start = time - back <= 0
            if frame and (from_start or self._time(frame) <= time + _ROUNDING):
                return frame
            if from_start:
                raise InputError(f"{self._path} has no frames.")
            back = 2 * back or 1.0

    def _seek(self, time: float) -> None:
        # The first frame is decoded before it is shown: long before, where frames lie far apart.
        target = self._ticks(time if time > 0 else -3600)
        try:
            self._container.seek(target, stream=self._stream)
        except PermissionError:  # how AVI and FLV say that no keyframe precedes the target
            self._container.seek(target, stream=self._stream, backward=False)
        self._frames = self._decoded()

    def _decoded(self) -> Iterator["VideoFrame"]:
        """A player, too, goes on after a packet that it cannot decode."""
        import av

        for packet in self._container.demux(self._stream):
            try:
                yield from (frame for frame in packet.decode() if frame.pts is not None)
            except av.FFmpegError:
                self._damaged.append(((packet.pts or 0) - self._origin) * self._tick)

    def _stated_end(self) -> float:
        return self._lead + self._stream.duration * self._tick if self._stream.duration else 0

    def _ticks(self, time: float) -> int:
        return self._origin + int(min(time, _LONGEST) / self._tick)

    def _time(self, frame: "VideoFrame") -> float:
        return ((frame.pts or 0) - self._origin) * self._tick

    def _end(self, pts: int, ticks: int | None) -> float:
        shown = (pts - self._origin) * self._tick
        # Where frames are stored out of order, MP4 gives a frame another one's length.
        stated = self._stated_end()
        if ticks and (not stated or shown + ticks * self._tick <= stated + _ROUNDING):
            return shown + ticks * self._tick
        return shown + 1 / float(self._stream.guessed_rate or 25)

    def _upright(self, frame: "VideoFrame") -> "Image":
        from PIL.Image import Transpose

        # Camcorders and DVDs store pixels that are not square.
        width = round(frame.width * (self._stream.sample_aspect_ratio or 1))
        check_pixels(width, frame.height, self._path)
        image: Image = frame.to_image(width=width, height=frame.height)
        if _is_mirrored(frame):  # FFmpeg states any mirror as this one and a rotation
            image = image.transpose(Transpose.FLIP_TOP_BOTTOM)
        return image.rotate(frame.rotation, expand=True) if frame.rotation else image


def _is_mirrored(frame: "VideoFrame") -> bool:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    return bool(a * d < b * c)
