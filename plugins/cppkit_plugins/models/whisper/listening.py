"""From sound to timed sentences, a few minutes at a time, so that memory stays flat."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cppkit import Step

RATE = 16_000
STRETCH = 180 * RATE
PAUSE = 1.5  # seconds without a word that end a sentence
MAX_WORDS = 60  # of a sentence, since Whisper sometimes stops punctuating
# Text that it is this unsure of, by mean log probability, was noise that passed for speech.
UNSURE = -1.5
_FULL_STOP = re.compile(r"[.!?\u3002\uff01\uff1f\u0964\u061f]\W*$")

Sound = NDArray[np.float32]


@dataclass(frozen=True)
class Stretch:
    start: float
    sound: Sound
    has_speech: bool

    @property
    def end(self) -> float:
        return self.start + len(self.sound) / RATE

    def words(self, network: Any, language: str | None, beams: int) -> tuple[list[Step], str]:
        """Its words, each with its space before it, and their language."""
        segments, info = network.transcribe(
            self.sound,
            language=language,
            beam_size=beams,
            temperature=0,  # sampling would give another text each time
            no_repeat_ngram_size=12,
            condition_on_previous_text=False,  # else one slip repeats for minutes
            vad_filter=True,
            word_timestamps=True,
        )
        words = [
            Step(text=word.word, start=self.start + word.start, end=self.start + word.end)
            for segment in segments
            if segment.avg_logprob > UNSURE
            for word in segment.words
        ]
        return words, info.language


def stretches(sound: Iterable[Sound]) -> Iterator[Stretch]:
    """The sound, cut where nobody speaks."""
    held: list[Sound] = []
    start = count = 0
    for piece in sound:
        held.append(piece)
        count += len(piece)
        if count >= STRETCH:
            joined = np.concatenate(held)
            speech = _speech(joined)
            # The last phrase may go on, so it waits for the next stretch.
            goes_on = speech and speech[-1][0] > 0 and speech[-1][1] > count - RATE
            cut = speech.pop()[0] if goes_on else count
            yield Stretch(start / RATE, joined[:cut], bool(speech))
            held, start, count = [joined[cut:]], start + cut, count - cut
    if count:
        joined = np.concatenate(held)
        yield Stretch(start / RATE, joined, bool(_speech(joined)))


def sentences(words: Sequence[Step]) -> list[Step]:
    groups: list[list[Step]] = []
    for word in words:
        last = groups[-1][-1] if groups else None
        paused = last is None or (word.start or 0) - (last.end or 0) > PAUSE
        if paused or len(groups[-1]) == MAX_WORDS or _FULL_STOP.search(groups[-1][-1].text):
            groups.append([])
        groups[-1].append(word)
    return [
        Step(text=text, start=round(group[0].start or 0, 2), end=round(group[-1].end or 0, 2))
        for group in groups
        if any(map(str.isalnum, text := "".join(word.text for word in group).strip()))
    ]


def _speech(sound: Sound) -> list[tuple[int, int]]:
    if not sound.any():
        return []
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        min_speech_duration_ms=250, min_silence_duration_ms=200, max_speech_duration_s=30
    )
    return [(each["start"], each["end"]) for each in get_speech_timestamps(sound, options)]
