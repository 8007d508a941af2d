"""Texts and pictures as SigLIP's vectors. Each is computed when first needed, and kept on disk."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache

from cppkit import InputError, digest
from cppkit.media import open_image
from cppkit_plugins._hf.memory import release_freed_memory
from cppkit_plugins._vector_cache import VectorCache, Vectors
from cppkit_plugins.models.siglip.towers import OnnxTowers, TorchTowers, load_towers
from cppkit_plugins.models.siglip.vocabulary import SHORT_FILE, is_plain

MOST_PIECES = 4  # of a long step, each as long as the model reads at once


class UnreadablePicture(InputError):
    """It concerns one picture, where another InputError concerns the model."""


class Embedder:
    def __init__(self, model: str | Path, precision: str, device: str) -> None:
        self._options = model, precision, device
        self._cache = VectorCache("siglip-vectors", digest(model, precision))
        self._latest: LRUCache[str, Vectors] = LRUCache(16)
        self._tokenizers: dict[Path, Any] = {}  # the one that was loaded last

    def texts(self, texts: Sequence[str]) -> Vectors:
        key = partial(digest, "text")
        return np.stack(self._cache.vectors(texts, key, self._text_vectors, "steps"))

    def picture(self, file: Path, is_request: bool = False) -> Vectors:
        """The latest are remembered: a frame comes once for each procedure of its task."""
        key = digest("views", file)
        if key not in self._latest:
            embed = partial(map, self._picture_vector)
            [self._latest[key]] = self._cache.vectors([file], lambda _: key, embed, "", is_request)
        return self._latest[key]

    def _text_vectors(self, texts: list[str]) -> list[Vectors]:
        texts = [text.lower() for text in texts]
        form, tokenizer = self._towers.format, self._tokenizer(texts)
        length = form.text_length
        # The model was trained on lower case, padded to its full length, with no attention mask.
        # It uses the padding as working space: with less of it, the vectors are different ones.
        encoded = (tokenizer.encode(text, add_special_tokens=False) for text in texts)
        pieces = [_pieces(each.ids, length - 1) for each in encoded]
        end, padding = map(tokenizer.token_to_id, (form.end_token, form.padding_token))
        rows = [[*piece, end, *[padding] * length][:length] for each in pieces for piece in each]
        vectors = _unit(self._towers.texts(np.array(rows, np.int64)))
        ends = np.cumsum([len(each) for each in pieces])
        return [_unit(part.mean(0)) for part in np.split(vectors, ends[:-1])]

    def _picture_vector(self, file: Path) -> Vectors:
        from PIL import ImageOps
        from PIL.Image import Resampling

        try:
            image = open_image(file, 1024)
        except InputError as error:
            raise UnreadablePicture(error.message) from None
        side = self._towers.format.picture_side
        # The whole picture, squeezed as in training, and its middle, where the hands are.
        views = [
            image.resize((side, side), Resampling.BILINEAR),
            ImageOps.fit(image, (side, side), Resampling.BILINEAR),
        ]
        pixels = np.asarray(views, np.float32).transpose(0, 3, 1, 2) / 127.5 - 1
        return _unit(_unit(self._towers.pictures(pixels)).mean(0))

    @cached_property
    def _towers(self) -> OnnxTowers | TorchTowers:
        return load_towers(*self._options)

    def _tokenizer(self, texts: Sequence[str]) -> Any:
        from tokenizers import Tokenizer

        whole = self._towers.tokenizer_file
        short = whole.with_name(SHORT_FILE)
        is_enough = whole not in self._tokenizers and short.exists() and all(map(is_plain, texts))
        file = short if is_enough else whole
        if file not in self._tokenizers:
            self._tokenizers = {file: Tokenizer.from_file(str(file))}
            self._tokenizers[file].no_padding()
            self._tokenizers[file].no_truncation()
            release_freed_memory()
        return self._tokenizers[file]


def _pieces(tokens: list[int], most: int) -> list[list[int]]:
    """Pieces of equal length, so that no scrap at the end counts as much as the rest."""
    tokens = tokens[: most * MOST_PIECES]
    return [piece.tolist() for piece in np.array_split(tokens, max(1, -(-len(tokens) // most)))]


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
