"""The procedures that a planner may learn from in a run."""

from collections.abc import Sequence

from cppkit import Dataset, Example, Step, Video


def videos_of(train: Sequence[Example]) -> list[Video]:
    """Each training video's steps, as far as its earliest window tells them."""
    longest = {window.video: window for window in sorted(train, key=lambda w: -w.step)}
    return [
        Video(
            id=id_,
            task=window.task,
            steps=[Step(text=text) for text in [*window.done, *window.rest]],
        )
        for id_, window in sorted(longest.items())
    ]


def held_out_of(procedures: Dataset, validation: Sequence[Example]) -> set[str]:
    """The ids of those that a run may be scored on, where they come from its own data set."""
    marked = {video.id for video in procedures.videos() if video.split in ("validation", "test")}
    return marked | {example.video for example in validation}
