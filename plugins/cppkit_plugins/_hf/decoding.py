"""Batched decoding in which prompts compute, store and read their common prefixes once.

Sorted, prompts form a tree. Its tokens lie in one row with no padding, and a mask shows each
token its own ancestors. A step feeds one token for each distinct unfinished reply.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from cppkit import monitor
from cppkit_plugins._hf.batching import BatchRow, batches, chunks, merge_equal, room, sorted_rows
from cppkit_plugins._hf.language import fused_norms, joined, row_logits, with_pictures
from cppkit_plugins._hf.onednn_linear import onednn_linear
from cppkit_plugins._hf.prompts import Completion, PartialReply, Prompt, add_tokens, end_tokens
from cppkit_plugins._hf.replay import Replay, can_replay
from cppkit_plugins._hf.shared_cache import SharedCache

# Not cuDNN, which compiles a new kernel for each length of cache.
KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
MIN_IN_USE = 0.7  # the share of the cache that unfinished replies see, below which it is compacted
LIKE_LLAMA = ("llama", "mistral", "qwen2", "qwen3", "smollm3", "granite", "olmo2")


def can_decode(config: Any) -> bool:
    """Whether every layer of the language model attends to all before it, as `Decoder` assumes."""
    text = config.get_text_config()
    return text.model_type in LIKE_LLAMA and not getattr(text, "sliding_window", None)


def additive_mask(visible: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Eager attention would add a boolean mask's ones to the scores, and hide nothing."""
    hidden = torch.full_like(visible, torch.finfo(dtype).min, dtype=dtype)
    return hidden.masked_fill_(visible, 0)[None, None]


class Decoder:
    """It keeps its last reply's cache for the next call: make a new one when the weights change."""

    def __init__(self, model: Any, tokenizer: Any, batch_size: int = 64) -> None:
        self._model = model
        self._tokenizer = tokenizer
        self._batch_size = batch_size
        self._image_token = getattr(model.config, "image_token_id", None)
        self._ends = end_tokens(model, tokenizer)
        self._device = model.device
        self._dtype = self._embed([0]).dtype
        self._replays = can_replay(model)
        self._kept: tuple[BatchRow, SharedCache] | None = None

    def decode(self, prompts: Sequence[Prompt]) -> list[Completion]:
        done = dict(self.as_finished(prompts))
        return [done[index] for index in range(len(prompts))]

    @torch.inference_mode()
    def as_finished(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, Completion]]:
        """Each prompt's index and completion, as soon as it is complete."""
        replies = [PartialReply(prompt, self._tokenizer, self._ends) for prompt in prompts]
        slots = room(self._model.config, self._device, self._dtype)
        for batch in batches(sorted_rows(replies, self._image_token), self._batch_size, slots):
            with onednn_linear(self._model), fused_norms(self._model):
                yield from self._write(batch)

    def _write(self, rows: list[BatchRow]) -> Iterator[tuple[int, Completion]]:
        cache = self._start(rows)
        logits = torch.cat([self._read(cache, chunk) for chunk in chunks(rows, self._device)])
        leading = merge_equal(rows)
        rows, logits = [rows[index] for index in leading], logits[leading]
        last, mask = rows[-1], self._mask(rows, cache.used)
        replay: Replay | None = None
        while True:
            yield from self._add_tokens(rows, logits)
            going = [(index, branch) for index, row in enumerate(rows) for branch in row.branches()]
            if not going:
                break
            parents = [index for index, _ in going]
            is_changed = parents != list(range(len(rows)))
            rows = [row for _, row in going]
            if is_changed:
                mask = mask.index_select(0, self._tensor(parents))
                if self._device.type == "cpu" and mask.any(0).sum() < MIN_IN_USE * cache.used:
                    cache, last = self._compacted(cache, rows), rows[-1]
                    mask = self._mask(rows, cache.used)
            for offset, row in enumerate(rows):
                row.keys.append(row.reply.ids[-1])
                row.slots.append(cache.used + offset)
            mask = torch.cat([mask, torch.eye(len(rows), dtype=torch.bool, device=mask.device)], 1)
            inputs = self._embed([row.keys[-1] for row in rows])
            positions = self._tensor(
                [row.reply.prompt.reply_position + len(row.reply.ids) - 1 for row in rows]
            )
            if self._replays and not (replay and replay.has_room(len(rows))):
                replay = self._record(cache, inputs)
            if replay:
                logits = replay.step(inputs, positions, mask)
            else:
                logits = self._step(cache, rows, inputs, positions, mask)
        self._kept = last, cache.extract(last.slots)

    def _add_tokens(
        self, rows: list[BatchRow], logits: torch.Tensor
    ) -> Iterator[tuple[int, Completion]]:
        """Each row and its followers take a token. Gives the replies that this completes."""
        if self._image_token is not None and self._image_token < logits.shape[1]:
            logits[:, self._image_token] = -torch.inf  # it would have no picture to stand for
        members = [(at, each) for at, row in enumerate(rows) for each in (row, *row.followers)]
        if len(members) > len(rows):
            logits = logits[[at for at, _ in members]]
        add_tokens([row.reply for _, row in members], logits)
        yield from ((row.index, row.reply.completion) for _, row in members if row.reply.completion)

    def _compacted(self, cache: SharedCache, rows: list[BatchRow]) -> SharedCache:
        """Without the tokens of finished replies: a CPU pays for each that a mask hides."""
        kept = sorted({slot for row in rows for slot in row.slots})
        moved = {slot: place for place, slot in enumerate(kept)}
        for row in rows:
            row.slots = [moved[slot] for slot in row.slots]
        return cache.extract(kept, len(kept) + sum(row.reserved for row in rows))

    def _step(
        self,
        cache: SharedCache,
        rows: list[BatchRow],
        inputs: torch.Tensor,
        positions: torch.Tensor,
        mask: torch.Tensor,
    ) -> torch.Tensor:
        """The logits that follow each row's newest token."""
        first = min(row.slots[0] for row in rows)
        cache.expect(len(rows), slice(first, mask.shape[1]))
        alone = len(rows) == 1 and len(rows[0].slots) == cache.used - first
        return self._forward(cache, inputs, positions, None if alone else mask[:, first:])

    def _record(self, cache: SharedCache, inputs: torch.Tensor) -> Replay | None:
        try:
            return Replay(partial(self._forward, cache), cache, inputs)
        except RuntimeError as error:
            monitor().warn(f"Decoding without CUDA graphs, which is slower: {error}")
            self._replays = False
            return None

    def _start(self, rows: list[BatchRow]) -> SharedCache:
        """Give each prompt token its slot, in a cache that holds what the last batch left."""
        kept, self._kept = self._kept, None
        rows[0].follow(kept[0] if kept else None)
        slots = list(range(rows[0].shared))
        used = len(slots)
        for row in rows:
            slots = [*slots[: row.shared], *range(used, used + row.unread)]
            row.slots, used = slots, used + row.unread
        capacity = used + sum(row.reserved for row in rows) + 16  # a Replay rounds up
        if kept and rows[0].shared:
            return kept[1].extract(rows[0].slots[: rows[0].shared], capacity)
        return SharedCache(capacity)

    def _read(self, cache: SharedCache, rows: list[BatchRow]) -> torch.Tensor:
        """The logits that follow each of these prompts."""
        own = torch.arange(cache.used, rows[-1].slots[-1] + 1, device=self._device)
        counts = self._tensor([row.unread for row in rows])
        if len(rows) == 1 and not rows[0].shared:
            mask = None  # plainly causal, for which the kernels skip half the work
            cache.expect(len(own), slice(cache.used, cache.used + len(own)))
        else:
            mask = self._mask(rows, cache.used + len(own))
            visible = mask.any(0).nonzero()[:, 0]
            mask = mask[:, visible].repeat_interleave(counts, 0) & (visible <= own[:, None])
            cache.expect(len(own), visible)
        spans = [_positions(row.reply.prompt)[..., row.shared :] for row in rows]
        positions = torch.cat(spans, -1).to(self._device, non_blocking=True)
        inputs = joined([self._new_inputs(row) for row in rows])
        return self._forward(cache, inputs, positions, mask, keep=counts.cumsum(0) - 1)

    def _new_inputs(self, row: BatchRow) -> torch.Tensor:
        new, prompt = row.keys[row.shared :], row.reply.prompt
        inputs = self._embed([max(key, 0) for key in new])
        if places := [at for at, key in enumerate(new) if key < 0]:
            features = torch.cat([image.to(inputs) for image in prompt.images])
            return with_pictures(inputs, self._tensor(places), features[-len(places) :])
        return inputs

    def _embed(self, ids: list[int]) -> torch.Tensor:
        inputs: torch.Tensor = self._model.get_input_embeddings()(self._tensor(ids))
        return inputs

    def _tensor(self, numbers: list[int]) -> torch.Tensor:
        """Made on a GPU directly, it would wait for all that the GPU has yet to do."""
        return torch.tensor(numbers).to(self._device, non_blocking=True)

    def _mask(self, rows: list[BatchRow], width: int) -> torch.Tensor:
        mask = torch.zeros(len(rows), width, dtype=torch.bool)
        for index, row in enumerate(rows):
            mask[index, row.slots] = True
        return mask.to(self._device)

    def _forward(
        self,
        cache: SharedCache,
        inputs: torch.Tensor,
        positions: torch.Tensor,
        mask: torch.Tensor | None,
        keep: torch.Tensor | int = 0,
    ) -> torch.Tensor:
        added = None if mask is None else additive_mask(mask, self._dtype)
        with sdpa_kernel(KERNELS):
            return row_logits(
                self._model,
                inputs,
                positions,
                keep,
                attention_mask=added,
                cache=cache,
                use_cache=True,
            )


def _positions(prompt: Prompt) -> torch.Tensor:
    return torch.arange(len(prompt.ids)) if prompt.positions is None else prompt.positions
