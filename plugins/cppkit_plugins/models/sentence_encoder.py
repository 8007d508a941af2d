"""The `sentence-transformers` encoder."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from cppkit import Component, InputError, Registries, Runtime, hookimpl
from cppkit_plugins._hf.hub import fetch, pick_device, quiet
from cppkit_plugins._scoring import BATCH, MINILM
from cppkit_plugins._scoring.batch_cache import BatchCache

KEPT_BYTES = 128 * 2**20  # 87,000 vectors of the default model


class SentenceEncoder(Component):
    """Embeds text with a sentence-transformers model, each distinct text once."""

    model: str | Path = MINILM
    """A name on the Hugging Face hub, or a folder."""
    device: Runtime[str] = "auto"
    """`auto` is CUDA, else MPS, else the CPU."""
    batch_size: Runtime[Annotated[int, Field(ge=1)]] = 64
    """Texts in one pass through the model."""

    @property
    def batch_hint(self) -> int:
        return BATCH

    def embed(self, texts: Sequence[str]) -> list[Any]:
        return self._vectors(texts)

    @cached_property
    def _vectors(self) -> BatchCache[str, Any]:
        return BatchCache(self._encode, KEPT_BYTES, lambda vector: vector.nbytes)

    def _encode(self, texts: list[str]) -> list[Any]:
        vectors = self._network.encode(
            texts, batch_size=self.batch_size, normalize_embeddings=True, show_progress_bar=False
        )
        return [row.astype("float32") for row in vectors]  # copies: a view would keep its batch

    @cached_property
    def _network(self) -> Any:
        folder = fetch(self.model)
        from sentence_transformers import SentenceTransformer

        try:
            with quiet():
                return SentenceTransformer(str(folder), device=pick_device(self.device))
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"Cannot load {self.model} as a text encoder: {str(error).splitlines()[0]}",
                "Give a sentence-transformers model with safetensors weights.",
            ) from error


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.encoders.add("sentence-transformers", SentenceEncoder)
