"""The COIN data set (Tang et al. 2019)."""

import re
from collections.abc import Iterator
from typing import ClassVar

from pydantic import BaseModel, Field

from cppkit import Registries, Split, Step, Video, hookimpl
from cppkit_plugins.datasets._published import YOUTUBE, PublishedDataset, Seconds, read_json

ANNOTATIONS = "COIN.json"
_SPLITS: dict[str, Split] = {"training": "train", "testing": "test"}
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])")


class _Segment(BaseModel):
    segment: tuple[Seconds, Seconds]
    label: str


class _Entry(BaseModel):
    task: str = Field(alias="class")
    subset: str = ""
    annotation: list[_Segment]


class _Annotations(BaseModel):
    database: dict[str, _Entry]


class Coin(PublishedDataset):
    """COIN: instructional videos of 180 everyday tasks, with steps from a fixed list."""

    known_by: ClassVar[str] = ANNOTATIONS
    downloads: ClassVar[list[str]] = [
        f"https://raw.githubusercontent.com/coin-dataset/annotations/master/{ANNOTATIONS}"
    ]
    licence: ClassVar[str] = "COIN is by Tang et al. (2019), under CC BY-NC 4.0: no commercial use."

    subsets: bool = False
    """Without `splits`, use the release's training and testing subsets, not a seeded split."""

    def annotated(self) -> Iterator[Video]:
        for video, entry in read_json(self.file(ANNOTATIONS), _Annotations).database.items():
            yield Video(
                id=video,
                task=readable(entry.task),
                steps=[
                    Step(text=step.label.strip(), start=step.segment[0], end=step.segment[1])
                    for step in entry.annotation
                ],
                url=YOUTUBE + video,
                split=_SPLITS.get(entry.subset) if self.subsets else None,
            )


def readable(name: str) -> str:
    """A class name as words: "ReplaceCDDriveWithSSD" is "Replace CD Drive With SSD"."""
    return _WORD_START.sub(" ", name)


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.datasets.add("coin", Coin)
