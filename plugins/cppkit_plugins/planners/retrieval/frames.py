"""Frames as vectors, from an image model such as DINOv2. Each is computed once and cached."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cppkit import digest, monitor
from cppkit.files import cache_dir, replacing
from cppkit.media import open_image
from cppkit_plugins._hf.hub import load_pretrained, pick_device

Vectors = NDArray[np.floating[Any]]
LONG_SIDE = 224


class FrameEncoder:
    def __init__(self, model: str | Path, device: str) -> None:
        self._name = model
        self._device = device
        self._folder = cache_dir() / "frame-vectors" / digest(model, LONG_SIDE)

    def embed(self, frames: Sequence[Path]) -> Vectors:
        files = {frame: self._folder / f"{digest(frame)}.npy" for frame in frames}
        missing = [frame for frame, file in files.items() if not _is_whole(file)]
        with monitor().progress("frame vectors", len(missing)) as advance:
            for frame in missing:
                with replacing(files[frame]) as temporary:
                    np.save(temporary, self._vector(frame))
                advance(1)
        return np.stack([np.load(files[frame]) for frame in frames])

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoImageProcessor, AutoModel

        model = load_pretrained(AutoModel, self._name, dtype="float32")
        settings = load_pretrained(AutoImageProcessor, self._name)
        return model.to(pick_device(self._device)).eval(), settings

    def _vector(self, frame: Path) -> Vectors:
        import torch

        model, settings = self._loaded
        image = open_image(frame)
        # The whole frame, in whole patches: the usual centre crop cuts off the hands and tools.
        patch = model.config.patch_size
        width, height = (
            max(1, round(side * LONG_SIDE / max(image.size) / patch)) * patch for side in image.size
        )
        pixels = np.asarray(image.resize((width, height))) / 255
        pixels = (pixels - settings.image_mean) / settings.image_std
        batch = torch.from_numpy(pixels).float().permute(2, 0, 1)[None].to(model.device)
        with torch.inference_mode():
            vector = model(pixel_values=batch).last_hidden_state[0, 0]
        return np.asarray(torch.nn.functional.normalize(vector, dim=0).cpu(), dtype=np.float32)


def _is_whole(file: Path) -> bool:
    try:
        np.load(file)
    except (OSError, ValueError, EOFError):
        return False
    return True
