"""What the `plan` and `serve` jobs ask for, and the cache in which they and `doors` ask."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cppkit
from cppkit import Dataset, Query
from cppkit.files import cache_dir
from speed_jobs.harness import empty_cache

EXAMPLES = Path(__file__).parents[2] / "examples"
DRAWN = EXAMPLES / "quickstart" / "drawn" / "steps.csv"
# None has a procedure, and none comes twice, since a reply is cached.
TASKS = (
    "make a grilled cheese sandwich",
    "change a car's wheel",
    "make pancakes",
    "hang a picture frame",
    "cook fried rice",
    "replace a smoke alarm's battery",
    "make guacamole",
    "wash a window",
    "bake banana bread",
    "iron a shirt",
    "make tomato soup",
    "unclog a sink",
    "make an omelette",
    "polish leather shoes",
    "make lemonade",
    "plant tulip bulbs",
)


def frames(table: Path) -> list[Path]:
    """Different pictures, since a picture's vector is cached too."""
    videos = cppkit.build(Dataset, {"use": "table", "path": table}).videos()
    files = [step.image for video in videos for step in video.steps if step.image]
    return list({file.read_bytes(): file for file in files}.values())


def queries(table: Path, count: int) -> list[Query]:
    pictures = frames(table)
    if count > (most := min(len(pictures), len(TASKS))):
        raise SystemExit(f"There are tasks and pictures (an `image` column) for {most} plans.")
    return [Query(task=TASKS[at], image=pictures[at]) for at in range(count)]


@contextmanager
def models_only() -> Iterator[Path]:
    """A cache with the user's converted models, and no reply or vector."""
    converted = cache_dir() / "converted"
    converted.mkdir(parents=True, exist_ok=True)
    with empty_cache() as folder:
        (folder / "converted").symlink_to(converted)
        yield folder
