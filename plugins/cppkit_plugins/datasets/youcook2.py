"""The YouCook2 data set (Zhou et al. 2018)."""

import csv
from collections.abc import Iterator
from typing import ClassVar

from pydantic import BaseModel

from cppkit import InputError, Registries, Split, Step, Video, hookimpl
from cppkit.files import read_text
from cppkit_plugins.datasets._published import YOUTUBE, PublishedDataset, Seconds, read_json

ANNOTATIONS = "youcookii_annotations_trainval.json"
RECIPES = "label_foodtype.csv"
_HOST = "http://youcook2.eecs.umich.edu/static/YouCookII"
# The sentences of the release's own test subset are not published.
_SPLITS: dict[str, Split] = {"training": "train", "validation": "test"}


class _Segment(BaseModel):
    segment: tuple[Seconds, Seconds]
    sentence: str


class _Entry(BaseModel):
    subset: str
    recipe_type: str | int
    annotations: list[_Segment]


class _Annotations(BaseModel):
    database: dict[str, _Entry]


class YouCook2(PublishedDataset):
    """YouCook2: cooking videos whose steps were written for each video.

    The task is the recipe's name. Without `splits`, the training subset is the training split and
    the validation subset is the test split.
    """

    known_by: ClassVar[str] = ANNOTATIONS
    downloads: ClassVar[list[str]] = [
        f"{_HOST}/youcookii_annotations_trainval.tar.gz",
        f"{_HOST}/{RECIPES}",
    ]
    licence: ClassVar[str] = (
        "YouCook2's annotations are by Zhou et al. (2018), under the MIT licence."
    )

    def annotated(self) -> Iterator[Video]:
        entries = read_json(self.file(ANNOTATIONS), _Annotations).database
        rows = csv.reader(read_text(self.file(RECIPES)).splitlines())
        recipes = {row[0].strip(): row[1].strip() for row in rows if len(row) > 1}
        for video, entry in entries.items():
            if str(entry.recipe_type) not in recipes:
                raise InputError(f"{self.file(RECIPES)} lacks the recipe {entry.recipe_type}.")
            yield Video(
                id=video,
                task=recipes[str(entry.recipe_type)],
                steps=[
                    Step(text=step.sentence.strip(), start=step.segment[0], end=step.segment[1])
                    for step in entry.annotations
                ],
                url=YOUTUBE + video,
                split=_SPLITS.get(entry.subset),
            )


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.datasets.add("youcook2", YouCook2)
