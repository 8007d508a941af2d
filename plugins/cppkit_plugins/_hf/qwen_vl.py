"""The vision side of Qwen2-VL, Qwen2.5-VL and Qwen3-VL.

They take a picture whole, at any size, and place its tokens by row and column. Their projectors,
the mergers, lie inside the tower.
"""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from PIL import Image

from cppkit_plugins._hf.vision import Features, Vision

QWENS = ("qwen2_vl", "qwen2_5_vl", "qwen3_vl")


def is_qwen_vl(config: Any) -> bool:
    """Qwen3.5 is left out: most of its layers are recurrent, and no mask parts their branches."""
    layers = getattr(config.get_text_config(), "layer_types", None) or []
    return config.model_type in QWENS and all(kind == "full_attention" for kind in layers)


def mergers(tower: Any) -> list[Any]:
    """The projectors inside a tower, in the order of their columns. Most towers have none."""
    inside = dict(tower.named_children())
    return (
        [inside["merger"], *inside.get("deepstack_merger_list", [])] if "merger" in inside else []
    )


class QwenVision(Vision):
    """Its features are (mergers, rows, columns, the patches that make a token, width)."""

    def project(self, features: Features) -> torch.Tensor:
        inputs = features.hidden.to(self._tower.device, non_blocking=True).flatten(1, 3)
        pairs = zip(mergers(self._parts.visual), inputs, strict=True)
        return torch.cat([merger(patches) for merger, patches in pairs], 1)

    def positions(self, ids: Sequence[int], features: Features | None) -> torch.Tensor:
        tokens, side = torch.tensor([ids]), self._tower.spatial_merge_size
        rows, columns = features.hidden.shape[1:3] if features else (0, 0)
        found: torch.Tensor = self._parts.get_rope_index(
            tokens,
            (tokens == self._config.image_token_id).int(),
            image_grid_thw=torch.tensor([[1, rows * side, columns * side]]),
        )[0]
        return found[:, 0]

    def _find_tower(self) -> Any:
        """A view of the tower, with the same weights, that stops short of its mergers."""
        whole = self._parts.visual
        stand_in = _Grouping(whole.spatial_merge_size**2)
        kept = {id(each): each for each in [whole.config, *whole.parameters(), *whole.buffers()]}
        return deepcopy(whole, kept | {id(merger): stand_in for merger in mergers(whole)})

    def _tiles(self, image: Image.Image) -> torch.Tensor:
        processed = self._processor.image_processor(image, return_tensors="pt")
        pixels: torch.Tensor = processed["pixel_values"]
        return torch.unflatten(pixels, 0, processed["image_grid_thw"][0].tolist())

    def _run_tower(self, pictures: Sequence[torch.Tensor]) -> Sequence[torch.Tensor]:
        tower, side = self._tower, self._tower.spatial_merge_size
        grids = torch.tensor([tiles.shape[:3] for tiles in pictures])
        pixels = torch.cat([tiles.flatten(0, 2) for tiles in pictures]).to(tower.device)
        output = tower(pixels.to(tower.dtype), grid_thw=grids.to(tower.device))
        hidden = torch.stack([output.pooler_output, *(output.get("deepstack_features") or [])])
        shapes = (grids[:, 1:] // side).tolist()
        parts = hidden.to("cpu", tower.dtype).split([rows * columns for rows, columns in shapes], 1)
        return [
            part.unflatten(1, shape).unflatten(3, (side**2, -1)).contiguous()
            for part, shape in zip(parts, shapes, strict=True)
        ]


class _Grouping(torch.nn.Module):
    """In a merger's place: a row for each token, of the patches that it would have merged."""

    def __init__(self, patches: int) -> None:
        super().__init__()
        self.patches = patches

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        return hidden.reshape(-1, self.patches * hidden.shape[-1])
