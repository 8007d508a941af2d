"""The loss of one pass, as its share of the whole batch's."""

from collections.abc import Sequence

import torch
from torch.nn.functional import logsigmoid

from cppkit_plugins.planners.vlm.options import CustomizationLoss
from cppkit_plugins.planners.vlm.samples import Sample


def batch_losses(
    likelihoods: torch.Tensor,
    samples: Sequence[Sample],
    batch: Sequence[Sample],
    customization: CustomizationLoss | None,
) -> torch.Tensor:
    """Cross-entropy by the label's token, and the weighted preference term by the judged pair."""
    tokens = sum(len(sample.answers[0]) for sample in batch)
    pairs = sum(len(sample.answers) > 1 for sample in batch)
    entropy = preference = likelihoods.new_zeros(())
    by_sample = likelihoods.split([len(sample.answers) for sample in samples])
    for sample, sums in zip(samples, by_sample, strict=True):
        entropy = entropy - sums[0] / tokens
        if customization and len(sample.answers) > 1:
            label, own = (total / len(ids) for total, ids in zip(sums, sample.answers, strict=True))
            lead = label - own if sample.label_wins else own - label
            term = -logsigmoid(customization.beta * lead)
            preference = preference + customization.share * term / pairs
    return torch.stack([entropy, preference])
