"""The `narration` annotator: timed steps from what is said in a video."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from cppkit import (
    Annotation,
    Annotator,
    Component,
    Dataset,
    Encoder,
    Failure,
    InputError,
    Locator,
    Registries,
    Transcriber,
    Transcript,
    Video,
    hookimpl,
    use,
)
from cppkit.media import duration, transcript

if TYPE_CHECKING:
    from cppkit_plugins.annotators.narration.speech import Word

LEXICON = Path(__file__).with_name("lexicon.toml")
WEIGHTS = Path(__file__).with_name("weights.safetensors")


class Narration(Component):
    """Times a video's known steps by its subtitles or speech, or finds the steps in what is said.

    Frames help to time known steps, and alone time those of a silent video.
    """

    transcriber: Transcriber = use("whisper")
    """Listens to a video that has no subtitles."""
    encoder: Encoder = use("sentence-transformers")
    """Compares steps with what is said. Name a multilingual one for other languages."""
    locator: Locator = use("siglip")
    """Compares known steps with frames."""
    max_frames: int = Field(default=48, ge=0, le=2000)
    """The most frames of one video that the locator sees. With 0, steps are timed by ear alone."""
    procedures: Dataset | None = None
    """Written procedures. A video without steps takes those of the one that it follows."""
    silent: Annotator | None = use("llm")
    """Looks for the steps or the task of a video that tells none. With null, it needs a list."""

    @property
    def shipped_files(self) -> list[Path]:
        return [LEXICON, WEIGHTS]

    @property
    def batch_hint(self) -> int:
        return 1

    def annotate(self, videos: Sequence[Video]) -> list[Annotation | Failure]:
        return [self._annotation(video) for video in videos]

    def _annotation(self, video: Video) -> Annotation | Failure:
        if video.task and any(step.start is not None for step in video.steps):
            return Annotation(task=video.task, steps=video.steps)
        if video.media is None:
            return Failure(kind="media", message=f"{video.id} has no video file.")
        try:
            length = duration(video.media)
        except InputError as error:
            return Failure(kind="media", message=error.message)
        return self.annotate_told(video, transcript(video, self.transcriber), length)

    def annotate_told(self, video: Video, told: Transcript, length: float) -> Annotation | Failure:
        """With the transcript at hand, a video needs no file."""
        from cppkit_plugins.annotators.narration import finding, speech, subject

        cues = [cue for cue in told.sentences if (cue.start or 0) < length]
        words = speech.timed_words(cues)
        task = video.task or subject.task_of(video, words)
        draft = Annotation(task=task, steps=video.steps, sources=[told.source] if words else [])
        if late := len(told.sentences) - len(cues):
            draft = _warned(
                draft, f"{late} of its subtitles begin after its end. Are they its own?"
            )
        if self._documents and not draft.steps:
            draft = subject.with_procedure(draft, video, words, self._documents, self.encoder)
        if not draft.steps:
            draft = finding.with_steps(draft, words, told.language, length, self.encoder)
        elif all(step.start is None for step in draft.steps):
            draft = self._timed(draft, video.media, words, length)
        if not draft.steps or not (draft.task or words):
            if isinstance(seen := self._by_eye(video, draft), Failure):
                return seen
            draft = seen
        if draft.task:
            return draft
        named = draft.model_copy(update={"task": subject.file_title(video)})
        return _warned(named, "It does not say its task, so that is its file's name.")

    def _timed(
        self, draft: Annotation, media: Path | None, words: list["Word"], length: float
    ) -> Annotation:
        from cppkit_plugins.annotators.narration import sight, timing

        texts, seen = [step.text for step in draft.steps], None
        if media and self.max_frames:
            seen = sight.evidence(draft.steps, media, length, self.locator, self.max_frames)
        spans = timing.by_ear(texts, words, length, self.encoder, seen) if words else []
        sources = draft.sources if seen is None else [*draft.sources, "frames"]
        # Music with a few words in it, or talk that has nothing to do with the steps.
        if not words or (seen is not None and 2 * sum(map(bool, spans)) < len(texts)):
            spans, sources = timing.by_eye(len(texts), length, seen), sources[bool(words) :]
            if seen is None:
                draft = _warned(
                    draft, "Nothing in it tells its steps apart: they are spaced evenly."
                )
        steps = timing.placed(texts, spans)
        missed = (step.text for step in steps if step.start is None)
        draft = draft.model_copy(update={"steps": steps, "sources": sources})
        return _warned(
            draft, *(f'"{text}" was not found in it, and has no time.' for text in missed)
        )

    def _by_eye(self, video: Video, draft: Annotation) -> Annotation | Failure:
        """The steps or the task that nobody says."""
        seen: Annotation | Failure = Failure(message="it tells no steps: put a list beside it")
        if self.silent:
            known = video.model_copy(update={"task": draft.task, "steps": draft.steps})
            [seen] = self.silent.annotate([known])
        if not draft.steps:
            return seen if isinstance(seen, Failure) else _warned(seen, *draft.warnings)
        return draft if isinstance(seen, Failure) else draft.model_copy(update={"task": seen.task})

    @cached_property
    def _documents(self) -> Sequence[Video]:
        return self.procedures.videos() if self.procedures else []


def _warned(draft: Annotation, *warnings: str) -> Annotation:
    return draft.model_copy(update={"warnings": [*draft.warnings, *warnings]})


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.annotators.add("narration", Narration, gives_way=True)
