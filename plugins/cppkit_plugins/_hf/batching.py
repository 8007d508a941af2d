"""Sorts prompts so that neighbours share their prefixes, and cuts them into batches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq
from typing import Any

import torch

from cppkit_plugins._hf.prompts import PartialReply

MIN_SHARED = 16  # a shorter prefix saves less than the mask that it needs costs
USUAL_REPLY = 128  # tokens set aside for a reply; the cache grows for longer ones


@dataclass
class BatchRow:
    """A prompt with its reply so far, and their slots in the shared cache."""

    index: int
    reply: PartialReply
    keys: list[int]  # its tokens so far, with a negative number for each picture's image tokens
    shared: int = 0  # how many of them the row before it has too
    slots: list[int] = field(default_factory=list)
    followers: list["BatchRow"] = field(default_factory=list)  # with all the same tokens so far

    @property
    def unread(self) -> int:
        return len(self.keys) - self.shared

    @property
    def reserved(self) -> int:
        return min(self.reply.prompt.max_tokens, USUAL_REPLY)

    def follow(self, before: "BatchRow | None") -> None:
        count = already_read(before.keys, self.keys) if before else 0
        self.shared = count if count >= MIN_SHARED else 0

    def branches(self) -> list["BatchRow"]:
        """One leading row for each token that it and its followers went on with."""
        by_token = defaultdict(list)
        for row in (self, *self.followers):
            if not row.reply.completion:
                by_token[row.reply.ids[-1]].append(row)
        for leader, *followers in by_token.values():
            leader.followers = followers
            if leader is not self:
                leader.keys, leader.slots = list(self.keys), list(self.slots)
        return [rows[0] for rows in by_token.values()]


def already_read(cached: Sequence[int], wanted: Sequence[int]) -> int:
    """How many of the first `wanted` tokens are `cached`. The last is read again for its logits."""
    return sum(takewhile(bool, map(eq, cached, wanted[:-1])))


def merge_equal(rows: list[BatchRow]) -> list[int]:
    """Makes sorted rows follow the first with the same prompt, and gives the leaders' indices.

    A prompt's samples often agree for long stretches, which are then computed once.
    """
    leading: list[int] = []
    for index, row in enumerate(rows):
        if leading and row.keys == rows[leading[-1]].keys:
            rows[leading[-1]].followers.append(row)
        else:
            leading.append(index)
    return leading


def sorted_rows(replies: Sequence[PartialReply], image_token: int | None) -> list[BatchRow]:
    rows = [
        BatchRow(index, reply, _keys(reply, image_token)) for index, reply in enumerate(replies)
    ]
    # Sorting by the pictures' order, not their addresses, makes the batches repeatable.
    pictures = dict.fromkeys(-id(image) for reply in replies for image in reply.prompt.images)
    order = {key: -1 - place for place, key in enumerate(pictures)}
    return sorted(rows, key=lambda row: [order.get(key, key) for key in row.keys])


def batches(rows: list[BatchRow], most_rows: int, most_slots: int) -> Iterator[list[BatchRow]]:
    batch: list[BatchRow] = []
    size = 0
    for row in rows:
        row.follow(batch[-1] if batch else None)
        if batch and (len(batch) == most_rows or size + row.unread + row.reserved > most_slots):
            yield batch
            batch, size, row.shared = [], 0, 0
        batch.append(row)
        size += row.unread + row.reserved
    if batch:
        yield batch


def chunks(rows: list[BatchRow], device: torch.device) -> Iterator[list[BatchRow]]:
    """Rows whose prompts are read in one pass: enough to keep the device busy."""
    limit = 256 if device.type == "cpu" else 2048
    start = size = 0
    for index, row in enumerate(rows):
        size += row.unread
        if size > limit and index > start:
            yield rows[start:index]
            start, size = index, row.unread
    yield rows[start:]


def room(config: Any, device: torch.device, dtype: torch.dtype) -> int:
    """The slots that a batch may take.

    Each reply attends over all, so on a CPU more is not faster. On a GPU a step takes about as
    long for many rows as for few, so a second batch would double the time.
    """
    text = config.get_text_config()
    width = getattr(text, "head_dim", None) or text.hidden_size // text.num_attention_heads
    heads = getattr(text, "num_key_value_heads", None) or text.num_attention_heads
    slot_bytes: int = 2 * text.num_hidden_layers * heads * width * dtype.itemsize
    if device.type != "cuda":
        return min(3 * 2**29 // slot_bytes, 8192)
    idle = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return (torch.cuda.mem_get_info(device)[0] + idle) // 2 // slot_bytes


def _keys(reply: PartialReply, image_token: int | None) -> list[int]:
    marks = [-id(image) for image in reply.prompt.images for _ in range(len(image))]
    if len(marks) != sum(token == image_token for token in reply.prompt.ids):
        raise ValueError("A prompt needs one image token for each image feature.")
    mark = iter(marks)
    return [next(mark) if token == image_token else token for token in reply.prompt.ids]
