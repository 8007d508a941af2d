"""Assisted (speculative) decoding of a lone reply: a small model guesses, and the large one checks.

A step of the large model waits on memory, so it checks several tokens in nearly the time of one.
Every token of the reply is still the large model's own choice.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from cppkit_plugins._hf.batching import BatchRow, already_read
from cppkit_plugins._hf.prompts import Completion
from cppkit_plugins._hf.shared_cache import SharedCache
from cppkit_plugins.models.transformers_chat.engine.decoder import EngineDecoder

MOST_GUESSES = 6  # in a row
MIN_CHANCE = 0.45  # by the small model, that all its guesses so far hold; below it, it stops


class Assistant:
    """The small model, with its cache of the last text that it read."""

    def __init__(self, decoder: EngineDecoder) -> None:
        self._decoder = decoder
        self._cache = SharedCache(0)
        self._read: list[int] = []

    def guess(self, ids: Sequence[int]) -> list[int]:
        """The tokens that are likely to follow these."""
        known = already_read(self._read, ids)
        del self._read[known:]
        self._cache.used = known
        new, chance = list(ids[known:]), 1.0
        guesses: list[int] = []
        while len(guesses) < MOST_GUESSES and chance >= MIN_CHANCE:
            [logits] = self._decoder.read_on(self._cache, new, keep=1)
            self._read += new
            likeliest, token = logits.softmax(0).max(0)
            chance *= float(likeliest)
            new = [int(token)]
            guesses += new
        return guesses


class AssistedDecoder(EngineDecoder):
    """For a text model. A batch keeps the cores busy by itself, so it gets no guesses."""

    def __init__(self, *arguments: Any, assistant: Assistant) -> None:
        super().__init__(*arguments)
        self._assistant = assistant

    def _write(self, rows: list[BatchRow]) -> Iterator[tuple[int, Completion]]:
        if len(rows) > 1:
            yield from super()._write(rows)
            return
        [row] = rows
        cache = self._start(rows)
        logits = self._read(cache, rows)
        guesses: list[int] = []
        while True:
            for scores, guess in zip(logits, [*guesses, None], strict=True):
                yield from self._add_tokens(rows, scores[None])
                if row.reply.completion or row.reply.ids[-1] != guess:
                    break
            # Only the tokens that the reply took stay in the cache. Its newest is yet to be read.
            row.keys = [*row.reply.prompt.ids, *row.reply.ids[:-1]]
            cache.used = len(row.keys)
            if row.reply.completion:
                break
            newest = row.reply.ids[-1]
            guesses = self._assistant.guess([*row.keys, newest])
            logits = self.read_on(cache, [newest, *guesses])
        row.slots = list(range(cache.used))
        self._kept = row, cache.extract(row.slots)
