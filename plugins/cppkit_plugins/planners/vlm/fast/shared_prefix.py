"""The shared-prefix path: each frame is read once, and its answers branch off from it.

    row:        [frame, task] [keywords 1, plan 1] [keywords 2, plan 2] ... [next frame] ...
    positions:   0 ... p-1     p ...                p ...                    0 ...

There is no padding, and logits are computed only where an answer's token is predicted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

import torch

from cppkit_plugins._hf.language import fuse_norms, row_logits, with_pictures
from cppkit_plugins._hf.vision import Features
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.fast.attention import block, use_blocks
from cppkit_plugins.planners.vlm.fast.feed_forward import use_lean_blocks
from cppkit_plugins.planners.vlm.samples import Sample
from cppkit_plugins.planners.vlm.scoring import Pass, Scorer, answer_sums


@dataclass(frozen=True)
class Frame:
    features: Features | None
    prefix: list[int]
    samples: list[Sample]
    suffixes: list[list[int]]  # what each sample's prompt has after the prefix

    def branches(self) -> Iterator[tuple[list[int], list[int]]]:
        for sample, suffix in zip(self.samples, self.suffixes, strict=True):
            yield from ((suffix, answer) for answer in sample.answers)

    def __len__(self) -> int:
        return len(self.prefix) + sum(
            len(suffix) + len(answer) for suffix, answer in self.branches()
        )


class SharedPrefix(Scorer):
    def __init__(self, backbone: Backbone) -> None:
        super().__init__(backbone)
        use_blocks(self.model, backbone.settings.attention)
        use_lean_blocks(self.model)
        fuse_norms(self.model)

    def passes(self, samples: Sequence[Sample], tokens: int) -> list[Pass]:
        rows: list[list[Frame]] = []
        for frame in self._frames(samples, tokens):
            if not rows or sum(map(len, rows[-1])) + len(frame) > tokens:
                rows.append([])
            rows[-1].append(frame)
        return [Pass([s for frame in row for s in frame.samples], row) for row in rows]

    def _likelihoods(self, work: Pass) -> torch.Tensor:
        backbone, frames = self.backbone, work.inputs
        ids: list[int] = []
        positions: list[torch.Tensor] = []
        predicting: list[int] = []
        blocks = []
        for frame in frames:
            start = len(frame.prefix)
            lengths: list[int] = []
            ids += frame.prefix
            for suffix, answer in frame.branches():
                branch = suffix + answer[:-1]  # nothing is predicted from the end token
                ids += branch
                whole = backbone.vision.positions(frame.prefix + branch, frame.features)
                positions.append(whole[..., start:] if lengths else whole)
                predicting += range(len(ids) - len(answer), len(ids))
                lengths.append(len(branch))
            blocks.append(block(start, lengths, backbone.device, backbone.dtype))
        places = self.tensor(predicting)
        logits = row_logits(
            self.model,
            self._embed(ids, frames),
            torch.cat(positions, -1).to(backbone.device, non_blocking=True),
            places,
            attention_mask=torch.empty(1, 1, 0, 0),  # a ready mask: transformers builds none
            blocks=blocks,
            predicting=places,
            use_cache=False,
        )
        return answer_sums(logits, work.samples)

    def _frames(self, samples: Sequence[Sample], tokens: int) -> Iterator[Frame]:
        """A frame is read again only where its branches alone are too many for a pass."""
        for image, same in groupby(samples, key=lambda sample: sample.image):
            features = self.backbone.features(image) if image else None
            group: list[Sample] = []
            for sample in same:
                if group and sum(len(a) for s in [*group, sample] for a in s.answers) > tokens:
                    yield self._frame(features, group)
                    group = []
                group.append(sample)
            yield self._frame(features, group)

    def _frame(self, features: Features | None, samples: list[Sample]) -> Frame:
        prompts = [self.backbone.expanded(sample, features) for sample in samples]
        # Each branch keeps its prompt's last token, from which its answer begins.
        columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
        prefix = [column[0] for column in takewhile(lambda ids: len(set(ids)) == 1, columns)]
        return Frame(features, prefix, samples, [prompt[len(prefix) :] for prompt in prompts])

    def _embed(self, ids: list[int], frames: list[Frame]) -> torch.Tensor:
        embeddings: torch.Tensor = self.model.get_input_embeddings()(self.tensor(ids))
        token = self.model.config.image_token_id
        pictures = []
        for frame in frames:
            if frame.features:
                # A chat template may put the picture after the text, and so in every branch.
                copies = 1 if token in frame.prefix else len(list(frame.branches()))
                pictures += [self.backbone.vision.project(frame.features)] * copies
        if not pictures:
            return embeddings
        places = self.tensor([at for at, each in enumerate(ids) if each == token])
        return with_pictures(embeddings, places, torch.cat(pictures))
