"""How likely a model finds each answer. This is the plain path: a row for each answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.parts import PROJECTOR, weights_of
from cppkit_plugins.planners.vlm.samples import Sample


@dataclass(frozen=True)
class Pass:
    """A micro-batch: what goes through the model at once."""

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
            prompt = self.backbone.preprocessor.inputs(group[:1])["input_ids"].shape[1]
            longest = max(sum(prompt + len(a) for a in sample.answers) for sample in group)
            size = max(tokens // longest, 1)
            passes += [Pass(group[at : at + size]) for at in range(0, len(group), size)]
        return passes

    def forward(self, work: Pass) -> torch.Tensor:
        """The log-likelihood of each answer of each sample."""
        likelihoods = self._likelihoods(work)
        if torch.is_grad_enabled() and not any(sample.image for sample in work.samples):
            # The ranks exchange every trained weight's gradient, so each weight must have one.
            unused = (w for w in weights_of(self.model, PROJECTOR) if w.requires_grad)
            return likelihoods + 0 * sum(weight.flatten()[0] for weight in unused)
        return likelihoods

    def _likelihoods(self, work: Pass) -> torch.Tensor:
        rows = [sample for sample in work.samples for _ in sample.answers]
        answers = [self.tensor(answer) for sample in work.samples for answer in sample.answers]
        real = pad_sequence([torch.ones_like(answer) for answer in answers], batch_first=True)
        tails = {"input_ids": pad_sequence(answers, batch_first=True), "attention_mask": real}
        inputs = self.backbone.preprocessor.inputs(rows).to(
            self.backbone.device, self.backbone.dtype
        )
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


def token_losses(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Each row's cross-entropy, in float32. The backward pass writes over `logits`.

    torch's own makes three more tensors of their size, and five where the logits have 16 bits.
    """
    losses: torch.Tensor = _CrossEntropy.apply(logits, targets)  # type: ignore[no-untyped-call]
    return losses


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(logits, targets)
        parts = zip(logits.split(_rows(logits)), targets.split(_rows(logits)), strict=True)
        return -torch.cat(
            [part.float().log_softmax(1).gather(1, own[:, None])[:, 0] for part, own in parts]
        )

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        logits, targets = context.saved_tensors
        logits = logits.detach()
        columns = logits, targets[:, None], gradients[0][:, None]
        for part, own, weights in zip(
            *(each.split(_rows(logits)) for each in columns), strict=True
        ):
            chances = part.float().softmax(1)
            chances.scatter_add_(1, own, torch.full_like(weights, -1))
            torch.mul(chances, weights, out=part)
        return logits, None


def _rows(logits: torch.Tensor) -> int:
    """Taken at a time: what fits a CPU's cache, or keeps a GPU busy."""
    return max(1, (2**19 if logits.is_cpu else 2**25) // logits.shape[1])
