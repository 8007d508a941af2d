"""The two ways to run SigLIP's text and image towers. Each turns arrays into vectors."""

import json
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cppkit import InputError
from cppkit_plugins._hf.hub import load_pretrained, pick_device
from cppkit_plugins._onnx import open_converted, open_session, runs_on_cpu

TEXTS_A_PASS = 2  # of the converted text tower
VIEWS = 2  # of each picture
WORTH_CONVERTING = 50 * 2**20  # bytes of weights in a folder


@dataclass(frozen=True)
class InputFormat:
    """What is needed to prepare the towers' inputs."""

    picture_side: int
    text_length: int  # in tokens
    end_token: str
    padding_token: str


def load_towers(model: str | Path, precision: str, device: str) -> "OnnxTowers | TorchTowers":
    weights = sum(file.stat().st_size for file in Path(model).glob("*.safetensors"))
    is_folder = isinstance(model, Path) or Path(model).is_dir()
    is_small = is_folder and weights < WORTH_CONVERTING
    if precision == "auto" and not is_small and runs_on_cpu(device):
        converted = open_converted(model, "int8-v2", partial(_convert, model), OnnxTowers)
        if converted:
            return converted
    return TorchTowers(model, precision, device)


def _convert(model: str | Path, folder: Path) -> None:
    from cppkit_plugins.models.siglip.conversion import convert  # it imports torch

    convert(model, folder)


class OnnxTowers:
    def __init__(self, folder: Path) -> None:
        self.format = InputFormat(**json.loads((folder / "format.json").read_bytes()))
        self.tokenizer_file = folder / "tokenizer.json"
        self._tokens = np.load(folder / "tokens.npy", mmap_mode="r")
        self._folder = folder

    def texts(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        passes = -(-len(ids) // TEXTS_A_PASS)
        batches = np.resize(ids, (passes, TEXTS_A_PASS, ids.shape[1]))  # repeats fill the last
        inputs = (self._tokens[batch].astype(np.float32) for batch in batches)
        return np.vstack([self._text.run(None, {"inputs": each})[0] for each in inputs])[: len(ids)]

    def pictures(self, pixels: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(self._vision.run(None, {"inputs": pixels})[0])

    @cached_property
    def _text(self) -> Any:
        return open_session(self._folder / "text.onnx")

    @cached_property
    def _vision(self) -> Any:
        return open_session(self._folder / "vision.onnx")


class TorchTowers:
    def __init__(self, name: str | Path, precision: str, device: str) -> None:
        from transformers import AutoModel

        from cppkit_plugins._hf.loading import pick_dtype

        device = pick_device(device)
        model = load_pretrained(AutoModel, name, dtype=pick_dtype(precision, device))
        if model.config.model_type != "siglip":
            raise InputError(
                f"{name} is not a SigLIP model of a fixed resolution.",
                "Give one such as google/siglip2-base-patch16-224.",
            )
        self.model = model.to(device).eval()
        self.tokenizer_file, special_tokens = load_pretrained(_TokenizerFiles, name)
        self.format = InputFormat(
            model.config.vision_config.image_size,
            model.config.text_config.max_position_embeddings,
            *special_tokens,
        )

    def texts(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        return self._run(self.model.text_model, ids)

    def pictures(self, pixels: NDArray[np.float32]) -> NDArray[np.float32]:
        return self._run(self.model.vision_model, pixels)

    def _run(self, tower: Any, inputs: NDArray[Any]) -> NDArray[np.float32]:
        import torch

        with torch.inference_mode():
            output = tower(torch.from_numpy(inputs).to(self.model.device))
        return np.asarray(output.pooler_output.float().cpu())


class _TokenizerFiles:
    """A loader for `load_pretrained`. transformers' own tokenizer would take 170 MB more."""

    @staticmethod
    def from_pretrained(
        name: str, local_files_only: bool, **options: Any
    ) -> tuple[Path, list[str]]:
        """The tokenizer's file, and its tokens for the end of a text and for padding."""
        from transformers import AutoTokenizer
        from transformers.utils import cached_file

        vocabulary, settings = (
            Path(str(cached_file(name, file, local_files_only=local_files_only)))
            for file in ("tokenizer.json", "tokenizer_config.json")
        )
        named = json.loads(settings.read_bytes())
        special = [named.get("eos_token"), named.get("pad_token")]
        if not all(isinstance(token, str) for token in special):  # saved in an older form
            wrapper = load_pretrained(AutoTokenizer, settings.parent)
            special = [wrapper.eos_token, wrapper.pad_token]
        return vocabulary, special
