"""From the commands in a narration to its steps: which count, and which go together."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit

from cppkit import MAX_STEPS, Annotation, Encoder
from cppkit.text import STOP_WORDS, content_stems
from cppkit_plugins.annotators.narration import WEIGHTS
from cppkit_plugins.annotators.narration.commands import (
    ACTIONS,
    ADDING,
    LEADS,
    LIGHT,
    LINKS,
    OFTEN_NOUNS,
    PARTICLES,
    PRONOUNS,
    Command,
    find_commands,
)
from cppkit_plugins.annotators.narration.signals import Array
from cppkit_plugins.annotators.narration.speech import STOPS, Word, text_of
from cppkit_plugins.annotators.narration.timing import by_ear, placed

TRAITS = len(LEADS) + 18  # of a command, before those of its meaning
LEAST = 0.2  # the worth below which a command is talk
TOGETHER = 8  # seconds between commands of one step
ADDED_TOGETHER = 14  # the same, for things that go in one after another
MOST_COMMANDS, MOST_WORDS = 3, 22  # in a step
FEWEST_STEPS, SECONDS_A_STEP = 6, 90  # a chatty video keeps so many, and one more for each
ALL_BUSINESS = 0.5  # the share of words in commands at which every command is kept
REPEAT = 0.8  # the cosine at which a step only says the one before it again


def with_steps(
    draft: Annotation, words: Sequence[Word], language: str | None, length: float, encoder: Encoder
) -> Annotation:
    """The draft with the timed steps that the narration tells, if it tells any."""
    warnings, texts = draft.warnings, []
    if words and not _is_english(words, language):
        texts = _longest_sentences(words)
        warnings = [*warnings, "It is not in English, so its steps are sentences as spoken."]
    elif commands := find_commands(words):
        found = find_steps(commands, _worths(commands, words, encoder), words, encoder)
        texts = [wording(group) for group in found]
    times = by_ear(texts, words, length, encoder, all_shown=True) if texts else []
    steps = [step for step in placed(texts, times) if step.start is not None]
    return draft.model_copy(update={"steps": steps, "warnings": warnings})


def traits(commands: Sequence[Command], words: Sequence[Word], encoder: Encoder) -> Array:
    """What tells a step from talk. A meaning counts against the video's own, whatever its trade."""
    vectors = np.asarray(encoder.embed([each.text for each in commands]), np.float32)
    alike = vectors @ vectors.T
    said = Counter(stem for word in words for stem in content_stems(word.key))
    times = np.array([each.time for each in commands])
    rows = []
    for index, each in enumerate(commands):
        place = each.words.start / len(words)
        things = content_stems(" ".join(each.things))
        rows.append(
            [
                *(each.lead == lead for lead in LEADS),
                *(each.verb in verbs for verbs in (ACTIONS, OFTEN_NOUNS, LIGHT, ADDING)),
                not each.rest,
                not things,
                math.log1p(len(things)),
                bool(each.rest) and each.rest[0] in PRONOUNS,
                "the" in each.rest,
                bool({"in", "into", "on", "onto", "with", "over"} & set(each.rest[:-1])),
                math.log(max((said[stem] for stem in things), default=1) or 1) / 2,
                math.exp(-12 * place),
                math.exp(-12 * (1 - place)),
                place,
                3 * (alike[index].mean() - alike.mean()),
                alike[index, :index].max(initial=0.3),
                alike[index, index + 1 :].max(initial=0.3),
                math.log((abs(times - each.time) < 10).sum()),
            ]
        )
    return np.hstack([np.array(rows, np.float32), vectors - vectors.mean(0)])


def find_steps(
    commands: Sequence[Command], worths: Sequence[float], words: Sequence[Word], encoder: Encoder
) -> list[list[Command]]:
    """The commands of each step, in order."""
    worth = dict(zip(commands, worths, strict=True))
    share = sum(len(each.words) for each in commands) / len(words)
    business = min(share / ALL_BUSINESS, 1) ** 3
    groups: list[list[Command]] = []
    for command in commands:
        follows = bool(groups) and _belongs(groups[-1], command, words)
        if worth[command] < LEAST * (1 - business / 2) * (0.7 if follows else 1):
            continue
        if follows:
            groups[-1].append(command)
        elif named := _named(command, commands):
            groups.append([named])
            worth[named] = worth[command]
    if not groups:
        return []

    def strength(group: list[Command]) -> float:
        return sum(worth[each] ** 2 for each in group)

    vectors = np.asarray(encoder.embed([wording(group) for group in groups]), np.float32)
    quota = FEWEST_STEPS + words[-1].time / SECONDS_A_STEP
    quota = min(max(quota, business * len(groups)), MAX_STEPS)
    kept: list[int] = []
    for index in sorted(range(len(groups)), key=lambda at: -strength(groups[at])):
        near = (other for other in kept if abs(other - index) <= 2)
        again = any(
            vectors[index] @ vectors[other] > REPEAT
            and groups[index][0].verb == groups[other][0].verb
            for other in near
        )
        if len(kept) < round(quota) and not again:
            kept.append(index)
    return [groups[index] for index in sorted(kept)]


def wording(group: Sequence[Command]) -> str:
    parts = [group[0].text]
    for before, command in pairwise(group):
        shares_verb = command.verb == before.verb == "add" or command.lead == "amount"
        parts.append(" ".join(command.rest).replace(" ,", ",") if shares_verb else command.text)
    *first, last = dict.fromkeys(filter(None, parts))
    return f"{', '.join(first)} and {last}" if first else last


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


def _worths(commands: Sequence[Command], words: Sequence[Word], encoder: Encoder) -> list[float]:
    """The chance that a person would write each command down as a step."""
    rows, weights = traits(commands, words, encoder), load_file(WEIGHTS)["worth"]
    # The weights of meanings are for the default encoder, and left out for one of another size.
    size = rows.shape[1] if rows.shape[1] == len(weights) - 1 else TRAITS
    return list(expit(weights[0] + rows[:, :size] @ weights[1 : size + 1]))


def _belongs(group: Sequence[Command], command: Command, words: Sequence[Word]) -> bool:
    last = group[-1]
    size = sum(len(each.rest) + 1 for each in [*group, command])
    gap = command.time - words[last.words.stop - 1].time
    if size > MOST_WORDS:
        return False
    if command.verb == last.verb == "add":
        return gap < ADDED_TOGETHER
    between = words[last.words.stop : command.words.start]
    one_sentence = len(between) <= 8 and not any(
        word.key in STOPS | {"now", "next"} or word.opens
        for word in [*between, words[command.words.start]]
    )
    leans = not _object(command)
    return len(group) < MOST_COMMANDS and gap < TOGETHER and (one_sentence or leans)


def _object(command: Command) -> tuple[str, ...]:
    """What it acts on, if it names that."""
    rest = command.rest[1:] if command.rest[:1] and command.rest[0] in PARTICLES else command.rest
    named = tuple(takewhile(lambda word: word not in (LINKS | PARTICLES) - {"of"}, rest))
    return named if set(named) & set(command.things) and named[0] not in PRONOUNS else ()


def _named(command: Command, commands: Sequence[Command]) -> Command | None:
    """A step must stand alone, so its "it" becomes the last thing that was handled."""
    if command.rest and command.rest[0] not in PRONOUNS:
        return command if command.things else None
    earlier = [each for each in commands if 0 < command.time - each.time < 40 and _object(each)]
    handled = [each for each in earlier if each.verb not in ADDING | LIGHT]
    if not handled or handled[-1] is not earlier[-1] or command.verb == "add":
        return command if command.things or command.verb not in ADDING | LIGHT else None
    named = _object(handled[-1])
    named = named[named.index("of") + 1 :] if "of" in named[:-1] else named
    rest = ("the", *(word for word in named if word not in ("the", "a", "an")), *command.rest[1:])
    return Command(command.verb, rest, command.lead, command.words, command.time)
