"""Texts and pictures as SigLIP's vectors. Each is computed when first needed, and kept on disk."""

import json
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cppkit import InputError, digest, monitor
from cppkit.media import open_image
from cppkit_plugins._disk_cache import DiskCache
from cppkit_plugins._hf.hub import load_pretrained, pick_device
from cppkit_plugins._hf.memory import release_freed_memory

Vectors = NDArray[np.floating[Any]]
BATCH = 16
MOST_PIECES = 4  # of a long step, each as long as the model reads at once


class Embedder:
    def __init__(self, model: str | Path, precision: str, device: str) -> None:
        self._name = model
        self._precision = precision
        self._device = device
        self._cache = DiskCache("siglip-vectors", digest(model, precision))

    def texts(self, texts: Sequence[str]) -> Vectors:
        keys = [digest("text", text) for text in texts]
        return np.stack(self._kept(keys, texts, self._text_vectors))

    def pictures(self, files: Sequence[Path]) -> list[Vectors | InputError]:
        """An error stands in for a picture that cannot be read."""
        keys = [digest("views", file) for file in files]
        return self._kept(keys, files, lambda batch: list(map(self._picture_vector, batch)))

    def _kept(
        self, keys: list[str], items: Sequence[Any], embed: Callable[[list[Any]], list[Any]]
    ) -> list[Any]:
        found = {
            key: np.frombuffer(kept, np.float32) for key, kept in self._cache.get(keys).items()
        }
        new = {key: item for key, item in zip(keys, items, strict=True) if key not in found}
        waiting = iter(new)
        is_long = len(new) > 2 * BATCH
        with monitor().progress("steps", len(new)) if is_long else nullcontext(int) as advance:
            while batch := list(islice(waiting, BATCH)):
                made = dict(zip(batch, embed([new[key] for key in batch]), strict=True))
                whole = {key: v for key, v in made.items() if not isinstance(v, InputError)}
                self._cache.put({key: vector.tobytes() for key, vector in whole.items()})
                found |= made
                advance(len(batch))
        return [found[key] for key in keys]

    def _text_vectors(self, texts: list[str]) -> list[Vectors]:
        import torch

        model, tokenizer = self._model, self._tokenizer
        length = model.config.text_config.max_position_embeddings
        # The model was trained on lower case, padded to its full length, with no attention mask.
        pieces = [_pieces(tokenizer.encode(text.lower()), length - 1) for text in texts]
        end = [tokenizer.end] + [tokenizer.padding] * length
        rows = [[*piece, *end][:length] for each in pieces for piece in each]
        with torch.inference_mode():
            output = model.text_model(input_ids=torch.tensor(rows, device=model.device))
        vectors = _unit(output.pooler_output.float().cpu().numpy())
        ends = np.cumsum([len(each) for each in pieces])
        return [_unit(part.mean(0)) for part in np.split(vectors, ends[:-1])]

    def _picture_vector(self, file: Path) -> Vectors | InputError:
        import torch
        from PIL import ImageOps
        from PIL.Image import Resampling

        try:
            image = open_image(file, 1024)
        except InputError as error:
            return error
        model = self._model
        side = model.config.vision_config.image_size
        # The whole picture, squeezed as in training, and its middle, where the hands are.
        views = [
            image.resize((side, side), Resampling.BILINEAR),
            ImageOps.fit(image, (side, side), Resampling.BILINEAR),
        ]
        pixels = np.asarray(views, np.float32) / 127.5 - 1
        batch = (
            torch.from_numpy(pixels).permute(0, 3, 1, 2).to(model.device, model.vision_model.dtype)
        )
        with torch.inference_mode():
            output = model.vision_model(pixel_values=batch)
        return _unit(_unit(output.pooler_output.float().cpu().numpy()).mean(0))

    @cached_property
    def _model(self) -> Any:
        import torch
        from transformers import AutoModel

        from cppkit_plugins._hf.loading import pick_dtype

        device = pick_device(self._device)
        dtype = pick_dtype(self._precision, device)
        load = partial(load_pretrained, AutoModel, self._name, dtype=dtype)
        model = load()
        if model.config.model_type != "siglip":
            raise InputError(
                f"{self._name} is not a SigLIP model of a fixed resolution.",
                "Give one such as google/siglip2-base-patch16-224.",
            )
        # Three times as fast where the CPU has it, and far slower where it does not.
        has_bfloat16 = device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        if self._precision == "auto" and has_bfloat16:
            _to_bfloat16(model, load)
        return model.to(device).eval()

    @cached_property
    def _tokenizer(self) -> "_PlainTokenizer":
        loaded: _PlainTokenizer = load_pretrained(_PlainTokenizer, self._name)
        release_freed_memory()
        return loaded


class _PlainTokenizer:
    """transformers' wrapper would hold SigLIP 2's 256,000 tokens twice more, which is 170 MB."""

    def __init__(self, vocabulary: str, settings: str) -> None:
        from tokenizers import Tokenizer
        from transformers import AutoTokenizer

        self._core = Tokenizer.from_file(vocabulary)
        self._core.no_padding()
        self._core.no_truncation()
        named = json.loads(Path(settings).read_bytes())
        special = named.get("eos_token"), named.get("pad_token")
        if not all(isinstance(token, str) for token in special):  # saved in an older form
            wrapper = load_pretrained(AutoTokenizer, Path(settings).parent)
            special = wrapper.eos_token, wrapper.pad_token
        self.end, self.padding = map(self._core.token_to_id, special)

    @classmethod
    def from_pretrained(cls, name: str, local_files_only: bool, **options: Any) -> Self:
        from transformers.utils import cached_file

        files = "tokenizer.json", "tokenizer_config.json"
        return cls(*(cached_file(name, file, local_files_only=local_files_only) for file in files))

    def encode(self, text: str) -> list[int]:
        return list(self._core.encode(text, add_special_tokens=False).ids)


def _to_bfloat16(model: Any, load: Callable[[], Any]) -> None:
    """In place, with a peak of 0.7 GB where loading in bfloat16 has one of 2.2.

    Half of the weights are the table of words, which stays mapped from disk: few rows are read.
    Each tower is rounded from a mapping of its own, whose pages are then let go.
    """
    import torch

    words = model.text_model.embeddings.token_embedding
    words.register_forward_hook(lambda module, ids, rows: rows.bfloat16())
    for name in ("vision_model", "text_model"):
        mapped = load()
        del mapped.text_model.embeddings.token_embedding
        setattr(model, name, getattr(mapped, name).to(torch.bfloat16))
        delattr(mapped, name)
        mapped.to("meta")
    model.text_model.embeddings.token_embedding = words


def _pieces(tokens: list[int], most: int) -> list[list[int]]:
    """Pieces of equal length, so that no scrap at the end counts as much as the rest."""
    tokens = tokens[: most * MOST_PIECES]
    return [piece.tolist() for piece in np.array_split(tokens, max(1, -(-len(tokens) // most)))]


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
