"""What a model gets to know about one video."""

from dataclasses import dataclass
from pathlib import Path

from cppkit import Step, Video


@dataclass(frozen=True)
class SampledVideo:
    video: Video
    length: float
    frames: list[tuple[float, Path]]  # none where the file itself is sent
    subtitles: list[Step]  # or its transcribed speech
    told_by: str = "subtitles"

    @property
    def sources(self) -> list[str]:
        seen = "frames" if self.frames else "the video"
        return [self.told_by, seen] if self.subtitles else [seen]

    @property
    def is_timed(self) -> bool:
        """Whether only the task is still wanted."""
        return any(step.start is not None for step in self.video.steps)

    def boundary(self, index: int) -> float:
        """Where the part of the video that a frame stands for begins."""
        return round(self.length * index / len(self.frames), 2)

    def spoken(self, index: int) -> str:
        """The subtitles in a frame's part of the video."""
        start, end = self.boundary(index), self.boundary(index + 1)
        cues = (cue for cue in self.subtitles if (cue.start or 0) < end and (cue.end or 0) > start)
        return " ".join(dict.fromkeys(cue.text for cue in cues))
