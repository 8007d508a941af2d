"""Finds the steps of a narration that has no list: first their spans, and then their words."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from cppkit import MAX_STEPS, Annotation, Encoder, Step
from cppkit.text import STOP_WORDS
from cppkit_plugins.annotators.narration.commands import find_commands
from cppkit_plugins.annotators.narration.fitted import fitted, worth_weights
from cppkit_plugins.annotators.narration.spans import Cutter, best_spans, ticks_of
from cppkit_plugins.annotators.narration.speech import STOPS, Word, text_of
from cppkit_plugins.annotators.narration.timing import by_ear, placed
from cppkit_plugins.annotators.narration.wording import told_step
from cppkit_plugins.annotators.narration.worth import Talk

EARLY, LATE = 5, 2  # seconds by which a step's words may come before it, and after it
AHEAD = 3  # seconds by which a step may begin before it is told, in a trade that was not fitted
FEWEST_STEPS, SECONDS_A_STEP = 6, 90  # in another language: so many, and one more for each


def with_steps(
    draft: Annotation, words: Sequence[Word], language: str | None, length: float, encoder: Encoder
) -> Annotation:
    """The draft with the timed steps that the narration tells, if it tells any."""
    warnings, steps = draft.warnings, []
    if words and not _is_english(words, language):
        texts = _longest_sentences(words)
        timed = placed(texts, by_ear(texts, words, length, encoder, all_shown=True))
        steps = [step for step in timed if step.start is not None]
        warnings = [*warnings, "It is not in English, so its steps are sentences as spoken."]
    elif commands := find_commands(words):
        talk = Talk.of(words, commands, encoder, worth_weights())
        steps = find_steps(talk, length, fitted(Cutter))
    return draft.model_copy(update={"steps": steps[:MAX_STEPS], "warnings": warnings})


def find_steps(talk: Talk, length: float, cutter: Cutter) -> list[Step]:
    ticks, times = ticks_of(talk, length), [word.time for word in talk.words]
    spans = [(ticks.time(start), ticks.time(end)) for start, end in best_spans(talk, ticks, cutter)]
    steps: list[Step] = []
    taken = 0
    for (start, end), (following, _) in pairwise([*spans, (length + EARLY, 0)]):
        first = max(bisect_left(times, start - EARLY), taken)
        stop = bisect_left(times, min(end + LATE, following - ticks.seconds / 2))
        if step := told_step(talk, range(first, stop)):
            told = min(round((step.start or 0) - AHEAD, 1), ticks.time(ticks.at(end) - 1))
            begins = start if talk.is_cooking else max(start, told)
            steps.append(Step(text=step.text, start=begins, end=end))
            taken = stop
    return steps


def _is_english(words: Sequence[Word], language: str | None) -> bool:
    """Subtitles need not name their language. Of English talk, over a third is stop words."""
    if language:
        return language.lower()[:2] == "en"
    common = sum(word.key in STOP_WORDS and len(word.key) > 1 for word in words)
    return sum(len(word.key) for word in words) < 60 or common > len(words) / 8


def _longest_sentences(words: Sequence[Word]) -> list[str]:
    """The longest of each part of the talk."""
    ends = (n + 1 for n, word in enumerate(words) if word.key in STOPS)
    cuts = sorted({0, len(words), *ends, *(n for n, word in enumerate(words) if word.opens)})
    said = [text_of([w for w in words[a:b] if w.key not in STOPS]) for a, b in pairwise(cuts)]
    count = min(round(FEWEST_STEPS + words[-1].time / SECONDS_A_STEP), len(said), MAX_STEPS)
    parts = (said[len(said) * n // count : len(said) * (n + 1) // count] for n in range(count))
    return list(filter(None, (max(part, key=len) for part in parts)))
