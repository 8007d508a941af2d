"""What tells a step from talk: the chance that a person would write down a command, or a word."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cppkit import Encoder
from cppkit.text import content_stems
from cppkit_plugins.annotators.narration.commands import (
    ACTIONS,
    ADDING,
    BREAKS,
    DETERMINERS,
    FILLERS,
    LEADS,
    LIGHT,
    NUMBERS,
    OFTEN_NOUNS,
    PRONOUNS,
    TALK,
    Command,
)
from cppkit_plugins.annotators.narration.signals import Array
from cppkit_plugins.annotators.narration.speech import STOPS, Word

COOKING = 0.75  # the cosine with the mean command of the fitted videos, from which meanings count
ALL_BUSINESS = 0.5  # the share of words in commands at which a narrator does not chat
_PLACES = {"in", "into", "on", "onto", "with", "over", "to"}

Traits = tuple[Array, Array]  # a row each: of its form, and of its meaning


@dataclass(frozen=True)
class Talk:
    """A narration, with the worth of each word and command."""

    words: Sequence[Word]
    commands: Sequence[Command]
    word_worths: Array
    worths: Array
    is_cooking: bool  # as the default encoder sees it; with another, no talk is

    @classmethod
    def of(
        cls,
        words: Sequence[Word],
        commands: Sequence[Command],
        encoder: Encoder,
        weights: dict[str, Array],
    ) -> "Talk":
        topic, kitchen = topic_of(commands, encoder), weights["kitchen"]
        is_cooking = topic.shape == kitchen.shape and bool(topic @ kitchen > COOKING)
        kind = "cooking" if is_cooking else "any"
        of_words = word_chances(
            words, word_traits(words, commands, encoder), weights[f"{kind} word"]
        )
        traits = command_traits(words, commands, of_words, encoder)
        return cls(
            words, commands, of_words, chances(traits, weights[f"{kind} command"]), is_cooking
        )

    @property
    def business(self) -> float:
        """Near 0 for a chatty narrator, and 1 for one who says little but the steps."""
        share = sum(len(each.words) for each in self.commands) / len(self.words)
        return min(share / ALL_BUSINESS, 1) ** 3


def topic_of(commands: Sequence[Command], encoder: Encoder) -> Array:
    total = _vectors(encoder, [each.text for each in commands]).sum(0)
    return np.asarray(total / np.linalg.norm(total))


def chances(traits: Traits, weights: Array) -> Array:
    """Logistic regression. The weights for any trade end where the traits of form do."""
    rows = np.hstack(traits)[:, : len(weights) - 1]
    return np.asarray(1 / (1 + np.exp(-weights[0] - rows @ weights[1:])))


def word_chances(words: Sequence[Word], traits: Traits, weights: Array) -> Array:
    worths = np.zeros(len(words), np.float32)
    worths[telling(words)] = chances(traits, weights)
    return worths


def telling(words: Sequence[Word]) -> list[int]:
    """The places of the words that could name a thing or an action."""
    idle = BREAKS | FILLERS | TALK | PRONOUNS | DETERMINERS
    return [
        at
        for at, word in enumerate(words)
        if word.key not in idle and "'" not in word.key and content_stems(word.key)
    ] or [0]


def word_traits(words: Sequence[Word], commands: Sequence[Command], encoder: Encoder) -> Traits:
    places = telling(words)
    vectors = _vectors(encoder, [words[at].key for at in places])
    stems = ["".join(content_stems(words[at].key)) for at in places]
    said, first = Counter(stems), dict(zip(stems[::-1], places[::-1], strict=True))
    within = {at: each for each in commands for at in each.words}
    ordered = Counter(stem for stem, at in zip(stems, places, strict=True) if at in within)
    starts = np.array([each.time for each in commands])
    topic = vectors[[at in within for at in places]].sum(0) / max(ordered.total(), 1)
    typical = vectors @ (topic - vectors.mean(0))
    keys = [".", *(word.key for word in words), "."]
    rows = []
    for index, (at, stem) in enumerate(zip(places, stems, strict=True)):
        (before, key, after), command = keys[at : at + 3], within.get(at)
        since = words[at].time - starts[starts <= words[at].time].max(initial=-99)
        rows.append(
            [
                command is not None,
                command is not None and at == command.words.start,
                command is not None and command.verb in ADDING,
                command is not None and command.verb in LIGHT,
                math.exp((command.words.start - at) / 5) if command else 0,
                math.exp(-since / 10),
                *(before in kind for kind in (DETERMINERS, _PLACES, {"of"}, {"and", ","}, STOPS)),
                *(after in kind for kind in (DETERMINERS, _PLACES, {"of"}, {"and", ","}, STOPS)),
                *(key in kind for kind in (ACTIONS, OFTEN_NOUNS, LIGHT, NUMBERS)),
                *(key.endswith(ending) for ending in ("ing", "ed", "ly", "s")),
                math.log(said[stem]),
                math.log1p(ordered[stem]),
                first[stem] == at,
                20 * typical[index],
                *_place(at / len(words)),
                math.log(len(words) / 600),
            ]
        )
    return np.array(rows, np.float32), vectors - vectors.mean(0)


def command_traits(
    words: Sequence[Word], commands: Sequence[Command], word_worths: Array, encoder: Encoder
) -> Traits:
    vectors = _vectors(encoder, [each.text for each in commands])
    alike = vectors @ vectors.T
    times = np.array([each.time for each in commands])
    rows = []
    for index, each in enumerate(commands):
        verb, *rest = word_worths[each.words]
        rows.append(
            [
                *(each.lead == lead for lead in LEADS),
                *(each.verb in verbs for verbs in (ACTIONS, OFTEN_NOUNS, LIGHT, ADDING)),
                not each.rest,
                not each.things,
                math.log1p(len(each.things)),
                bool(each.rest) and each.rest[0] in PRONOUNS,
                "the" in each.rest,
                bool(_PLACES & set(each.rest[:-1])),
                3 * verb,
                3 * max(rest, default=0),
                3 * math.log1p(sum(rest)),
                *_place(each.words.start / len(words)),
                3 * (alike[index].mean() - alike.mean()),
                alike[index, :index].max(initial=0.3),
                alike[index, index + 1 :].max(initial=0.3),
                math.log((abs(times - each.time) < 10).sum()),
            ]
        )
    return np.array(rows, np.float32), vectors - vectors.mean(0)


def _place(share: float) -> tuple[float, ...]:
    return share, math.exp(-12 * share), math.exp(-12 * (1 - share))


def _vectors(encoder: Encoder, texts: Sequence[str]) -> Array:
    return np.asarray(encoder.embed(texts), np.float32)
