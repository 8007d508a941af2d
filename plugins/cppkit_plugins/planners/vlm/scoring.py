"""How likely a model finds each answer. This is the plain path: a row for each answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.entropy import token_losses
from cppkit_plugins.planners.vlm.samples import Sample


@dataclass(frozen=True)
class Pass:
    """What goes through the model at once."""

    samples: list[Sample]
    inputs: Any = None


class Scorer(torch.nn.Module):
    """Needs nothing of a model but its own processor and forward pass."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone
        self.model = backbone.model

    def passes(self, samples: Sequence[Sample], tokens: int) -> list[Pass]:
        """A pass holds one picture's samples, since models batch different ones differently."""
        passes = []
        for _, same in groupby(samples, key=lambda sample: sample.image):
            group = list(same)
            prompt = self.backbone.tokenizing.inputs(group[:1])["input_ids"].shape[1]
            longest = max(sum(prompt + len(a) for a in sample.answers) for sample in group)
            size = max(tokens // longest, 1)
            passes += [Pass(group[at : at + size]) for at in range(0, len(group), size)]
        return passes

    def forward(self, work: Pass) -> torch.Tensor:
        """The log-likelihood of each answer of each sample."""
        rows = [sample for sample in work.samples for _ in sample.answers]
        answers = [self.tensor(answer) for sample in work.samples for answer in sample.answers]
        real = pad_sequence([torch.ones_like(answer) for answer in answers], batch_first=True)
        tails = {"input_ids": pad_sequence(answers, batch_first=True), "attention_mask": real}
        inputs = self.backbone.tokenizing.inputs(rows).to(self.backbone.device, self.backbone.dtype)
        shape = inputs["input_ids"].shape
        for name, value in list(inputs.items()):
            if value.shape == shape:  # other values by the token, such as its type, are 0 for text
                inputs[name] = torch.cat([value, tails.get(name, torch.zeros_like(real))], 1)
        width = real.shape[1]
        logits = self.model(**inputs, logits_to_keep=width + 1, use_cache=False).logits
        return answer_sums(logits[:, -width - 1 : -1][real.bool()], work.samples)

    def tensor(self, numbers: Sequence[int]) -> torch.Tensor:
        return torch.tensor(numbers).to(self.backbone.device, non_blocking=True)


def answer_sums(logits: torch.Tensor, samples: Sequence[Sample]) -> torch.Tensor:
    """`logits` has a row for each token of each answer, and no other."""
    answers = [answer for sample in samples for answer in sample.answers]
    targets = torch.tensor([token for answer in answers for token in answer])
    losses = token_losses(logits, targets.to(logits.device, non_blocking=True))
    return -torch.stack([part.sum() for part in losses.split([len(a) for a in answers])])
