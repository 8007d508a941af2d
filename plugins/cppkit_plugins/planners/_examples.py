"""Examples in a planner's fit, with copies of their frames, so that it works anywhere."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from cppkit import Example
from cppkit.files import read_rows, replacing, write_rows


def save_examples(examples: Sequence[Example], index: Path) -> None:
    names: dict[Path | None, Path | None] = {None: None}
    for image in (example.image for example in examples):
        if image and image not in names:
            names[image] = name = Path(f"{len(names) - 1}{image.suffix}")
            with replacing(index.parent / name) as copy:
                shutil.copyfile(image, copy)
    write_rows(index, (each.model_copy(update={"image": names[each.image]}) for each in examples))


def load_examples(index: Path) -> list[Example]:
    return [
        each.model_copy(update={"image": each.image and index.parent / each.image})
        for each in read_rows(index, Example)
    ]
