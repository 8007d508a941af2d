"""A release as published, joined with the user's split files and media."""

from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, ClassVar, TypeVar

from pydantic import BaseModel, Field, ValidationError

from cppkit import MAX_STEPS, Component, InputError, Split, Video
from cppkit.files import read_text
from cppkit_plugins.datasets._published.media import MediaFolder
from cppkit_plugins.datasets._published.splits import read_splits

YOUTUBE = "https://www.youtube.com/watch?v="
M = TypeVar("M", bound=BaseModel)
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class PublishedDataset(Component):
    known_by: ClassVar[str] = ""  # the file that shows a folder to be this release

    root: Path
    """The folder with the annotation files, as published or as `cppkit fetch` left them."""

    media: Path | None = None
    """A folder of `<id>.<ext>` videos or of `<id>/step<NN>.jpg` frames. It may be partial."""

    splits: dict[Split, Path] = {}
    """A file of video ids for `train`, `validation` or `test`. Videos in none are left out."""

    @classmethod
    def options_for(cls, path: Path) -> dict[str, Path] | None:
        return {"root": path} if cls.known_by and (path / cls.known_by).is_file() else None

    @abstractmethod
    def annotated(self) -> Iterator[Video]:
        """The release's videos, with their steps in the order of its files."""

    def videos(self) -> list[Video]:
        videos = [_in_time_order(video) for video in self.annotated()]
        if not videos:
            raise InputError(f"{self.root} has no annotated videos.")
        if self.splits:
            splits = read_splits(self.splits, {video.id for video in videos})
            videos = [video.model_copy(update={"split": splits.get(video.id)}) for video in videos]
        return MediaFolder(self.media).attach(videos) if self.media else videos

    def file(self, name: str) -> Path:
        """A part of the release, which must be there."""
        if not (self.root / name).exists():
            cause = f"has no {name}" if self.root.is_dir() else "is not a folder"
            hint = "Point `root` at the published annotations, which `cppkit fetch` downloads."
            raise InputError(f"{self.root} {cause}.", hint)
        return self.root / name


def read_json(path: Path, layout: type[M]) -> M:
    try:
        return layout.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"])
        raise InputError(
            f"{path} is not in the published layout: {where}{first['msg']}.",
            "Download the release into an empty folder with `cppkit fetch`.",
        ) from None


def _in_time_order(video: Video) -> Video:
    if len(video.steps) > MAX_STEPS:
        raise InputError(f"The video {video.id} has more than the limit of {MAX_STEPS} steps.")
    steps = sorted(video.steps, key=lambda step: step.start or 0)
    return video if steps == video.steps else video.model_copy(update={"steps": steps})
