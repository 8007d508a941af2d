"""Keywords without a model: the phrases that set a video's steps apart from its task's others."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

from pydantic import Field, PrivateAttr

from cppkit import Component, Extraction, Keyword, Registries, Video, hookimpl
from cppkit.text import STOP_WORDS, stems, words

Term = tuple[str, ...]  # the stems of one word, or of two that go together
# After these come a place, a shape or a state ("until soft"), and no longer the things used.
PREPOSITIONS = frozenset(
    {"at", "for", "from", "in", "into", "on", "onto", "over", "till", "to", "until"}
)
# Amounts and manners, which can be rare in a task and yet say nothing of how it is done.
VAGUE = frozenset(
    stems(
        """amount another around aside away back big bit bottom carefully completely content cup
        diagonally down edge end enough evenly everything finely gently gram half hand handful
        inch ingredient inside large later lightly little lot medium minute mix mixture one ounce
        part piece pinch pound remaining rest roughly same second side slightly small spoon
        tablespoon tbsp teaspoon thick thin thinly thoroughly three time together top tsp two way
        well whole"""
    )
)


class Use(NamedTuple):
    """A term at one place in a step."""

    term: Term
    text: str
    step: str
    as_object: bool  # it is acted on or with: "add BASIL to the pan", "top with BASIL"
    ends_phrase: bool  # as a noun can, and an adjective cannot


class Corpus:
    """Which training videos have each term, and how steps use it."""

    def __init__(self, videos: Sequence[Video]) -> None:
        self.terms: dict[str, set[Term]] = {}
        self.by_task: dict[str, set[str]] = defaultdict(set)
        self.in_task: dict[str, Counter[Term]] = defaultdict(Counter)
        self.overall: Counter[Term] = Counter()
        uses = []
        for video in videos:
            own = _uses(video)
            uses += own
            self.terms[video.id] = {use.term for use in own}
            self.by_task[video.task].add(video.id)
            self.in_task[video.task].update(self.terms[video.id])
            self.overall.update(self.terms[video.id])
        self.uses = Counter(use.term for use in uses)
        self.as_object = Counter(use.term for use in uses if use.as_object)
        self.as_noun = Counter(use.term for use in uses if use.ends_phrase)
        self.as_verb = Counter(stem for v in videos for step in v.plan for stem in stems(step)[:1])

    def is_thing(self, term: Term) -> bool:
        """Steps are commands, so a word that often begins one is a verb."""
        if self.as_verb[term[-1]] > self.uses[term[-1:]] / 8:
            return False
        # "Olive oil" goes together. "Salt sugar", in a list without commas, does not.
        rarer = min(self.uses[word,] for word in term)
        together = len(term) == 1 or self.uses[term] >= max(2, rarer / 4)
        return together and self.as_noun[term] >= self.uses[term] / 5

    def weight(self, video: Video, term: Term) -> float:
        """Rarity among the task's other videos, or among all where it has none.

        It is discounted for a term that is seldom an object, or too little seen to tell.
        """
        own = int(term in self.terms.get(video.id, ()))
        others = len(self.by_task[video.task]) - (video.id in self.by_task[video.task])
        having = self.in_task[video.task][term] - own
        if not others:
            others, having = len(self.terms) - (video.id in self.terms), self.overall[term] - own
        if having > others / 2:
            return 0
        rarity = math.log((others + 2) / (having + 1))
        return rarity * (self.as_object[term] + 0.5) / (self.uses[term] + 2)


class DistinctiveTerms(Component):
    """The things in a video's steps that are rarest in its task's other training videos."""

    count: int = Field(default=3, ge=1)
    """How many keywords a video gets at most."""

    note: ClassVar[str] = (
        "Keywords are phrases of each video's own reference steps, so they give away part of the "
        "answer by design."
    )
    _corpus: Corpus | None = PrivateAttr(default=None)

    batch_hint: ClassVar[int] = 512

    def with_corpus(self, videos: Sequence[Video]) -> Self:
        extractor = self.model_copy()
        extractor._corpus = Corpus(videos)
        return extractor

    def extract(self, videos: Sequence[Video]) -> list[Extraction]:
        corpus = self._corpus or Corpus(videos)
        return [Extraction(keywords=self._keywords(video, corpus)) for video in videos]

    def _keywords(self, video: Video, corpus: Corpus) -> list[Keyword]:
        in_title = set(stems(video.task))
        things = [use for use in _uses(video) if corpus.is_thing(use.term)]
        in_pairs = {word for use in things if len(use.term) == 2 for word in use.term}
        counts = Counter(use.term for use in things)
        weights = {
            use: corpus.weight(video, use.term) * (1 + math.log(counts[use.term]))
            for use in things
            if not in_title.issuperset(use.term)
            and (len(use.term) == 2 or use.term[0] not in in_pairs)
        }
        chosen: list[Use] = []
        for use in sorted(weights, key=lambda use: -weights[use]):
            if weights[use] > 0 and not any(set(use.term) & set(other.term) for other in chosen):
                chosen.append(use)
        return [
            Keyword(text=use.text, explanation=f"One of the steps is: {use.step}")
            for use in chosen[: self.count]
        ]


def _uses(video: Video) -> list[Use]:
    return [use for step in video.plan for use in _step_uses(step)]


def _step_uses(step: str) -> Iterator[Use]:
    # A comma becomes a stop word, so that no phrase runs across it. The first word is the verb.
    text = re.sub(r"[,;:()]|\.(?=\s)", " and ", step)
    tokens = list(zip(stems(text), words(text), strict=True))[1:]
    content = [
        len(word) > 2 and word.isalpha() and word not in STOP_WORDS and stem not in VAGUE
        for stem, word in tokens
    ]
    goes_on = [following for _, following in pairwise([*content, False])]
    as_object = True
    for index, (stem, word) in enumerate(tokens):
        as_object = word == "with" or (as_object and word not in PREPOSITIONS)
        if content[index]:
            yield Use((stem,), word, step, as_object, not goes_on[index])
        if content[index] and goes_on[index]:
            next_stem, next_word = tokens[index + 1]
            pair = f"{word} {next_word}"
            yield Use((stem, next_stem), pair, step, as_object, not goes_on[index + 1])


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.extractors.add("distinctive-terms", DistinctiveTerms)
