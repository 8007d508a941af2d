"""The shared-prefix decoder, with ONNX Runtime in the place of the language model."""

from typing import Any

import numpy as np
import torch
from torch import nn

from cppkit_plugins._hf.decoding import Decoder, additive_mask
from cppkit_plugins._hf.shared_cache import SharedCache


def can_convert(model: Any) -> bool:
    """Only transformers' own layers with plain weights: no adapter, and nothing rounded before."""
    if model.get_decoder().layers[0].self_attn.head_dim % 8:  # ONNX Runtime's attention needs it
        return False
    return model.config.get_text_config().hidden_act == "silu" and all(
        type(module) in (nn.Linear, nn.Embedding, nn.ModuleList, nn.SiLU)
        or type(module).__module__.startswith(("transformers.models.", "transformers.activations"))
        for module in model.get_decoder().modules()
    )


class EngineDecoder(Decoder):
    """`model` is mapped from disk. Only its embeddings and its vision side are ever read."""

    def __init__(self, model: Any, session: Any, tokenizer: Any, batch_size: int) -> None:
        language = {*model.get_decoder().modules(), model.get_output_embeddings()}
        for module in set(model.modules()) - language:
            for name, weight in module.named_parameters(recurse=False):
                setattr(module, name, nn.Parameter(weight.float(), requires_grad=False))
        super().__init__(model, tokenizer, batch_size)
        self._session = session
        self._binding: Any = None
        self._bound: list[Any] = []
        self._language = model.get_decoder()
        attention = self._language.layers[0].self_attn
        self._head = attention.head_dim
        self._shape = len(self._language.layers), attention.k_proj.out_features // self._head

    def read_on(self, cache: SharedCache, ids: list[int], keep: int = 0) -> torch.Tensor:
        """Adds tokens to a cache of one text. Gives the logits after the last `keep`, or all."""
        positions = torch.arange(cache.used, cache.used + len(ids))
        cache.expect(len(ids), slice(0, cache.used + len(ids)))
        return self._forward(cache, self._embed(ids), positions, None, keep)

    def _embed(self, ids: list[int]) -> torch.Tensor:
        return super()._embed(ids).float()

    def _forward(
        self,
        cache: SharedCache,
        inputs: torch.Tensor,
        positions: torch.Tensor,
        mask: torch.Tensor | None,
        keep: torch.Tensor | int = 0,
    ) -> torch.Tensor:
        # The engine attends over every slot in use, and hides later tokens by itself.
        visible = torch.zeros(len(inputs), cache.used, dtype=torch.bool)
        visible[:, cache.visible] = True if mask is None else mask
        cos, sin = self._language.rotary_emb(inputs, positions[None])
        given = {
            "inputs": inputs[None],
            "cos": cos[..., : self._head // 2],
            "sin": sin[..., : self._head // 2],
            "mask": additive_mask(visible, torch.float32),
            "used": torch.tensor([cache.used], dtype=torch.int32),
            "keep": torch.arange(len(inputs))[-keep:] if isinstance(keep, int) else keep,
        }
        arrays = {name: tensor.contiguous().numpy() for name, tensor in given.items()}
        binding = self._binding_of(cache)
        for name, array in arrays.items():
            binding.bind_cpu_input(name, array)
        binding.bind_output("logits")  # anew, since the last one may have another size
        self._session.run_with_iobinding(binding)
        return torch.tensor(binding.get_outputs()[0].numpy()[0])

    def _binding_of(self, cache: SharedCache) -> Any:
        """It is kept while the cache lies where it did, since binding costs a small model much."""
        buffers = cache.buffers(*self._shape, self._head)
        places = [("cpu", 0, np.float32, each.shape, each.data_ptr()) for each in buffers]
        if places != self._bound:
            self._binding, self._bound = self._session.io_binding(), places
            self._binding.bind_output("logits")  # so that it comes first
            for index, place in enumerate(places):  # the same memory, so new slots fill in place
                self._binding.bind_input(f"past{index}", *place)
                self._binding.bind_output(f"present{index}", *place)
        return self._binding
