"""Converts SigLIP's two towers for ONNX Runtime, with the products of their layers in 8 bits."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from cppkit import monitor
from cppkit_plugins._onnx import export
from cppkit_plugins.models.siglip.int8 import Int8Encoder
from cppkit_plugins.models.siglip.towers import TEXTS_A_PASS, VIEWS, TorchTowers
from cppkit_plugins.models.siglip.vocabulary import write_short


def convert(name: str | Path, folder: Path) -> None:
    """Writes the files that `OnnxTowers` reads."""
    towers = TorchTowers(name, "float32", "cpu")
    text, vision, form = towers.model.text_model, towers.model.vision_model, towers.format
    monitor().notice(f"Converting {name} for a quick start, once.")
    shutil.copyfile(towers.tokenizer_file, folder / "tokenizer.json")
    write_short(folder / "tokenizer.json")
    (folder / "format.json").write_text(json.dumps(asdict(form)), encoding="utf-8")
    # Half of all weights are the table of tokens. It stays on disk, since few rows are read.
    table = text.embeddings.token_embedding.weight.detach()
    np.save(folder / "tokens.npy", table.half().numpy())
    text.embeddings.token_embedding = nn.Identity()
    examples = {
        "text": (text, torch.zeros(TEXTS_A_PASS, form.text_length, table.shape[1])),
        "vision": (vision, torch.zeros(VIEWS, 3, form.picture_side, form.picture_side)),
    }
    for kind, (tower, example) in examples.items():
        tower.encoder = Int8Encoder(tower.encoder)
        export(_Pooled(tower), {"inputs": example}, None, folder / f"{kind}.onnx")


class _Pooled(nn.Module):
    """A tower as a function from one tensor, of token vectors or of pixels, to one tensor."""

    def __init__(self, tower: Any) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, inputs: torch.Tensor) -> Any:
        tower = self.tower
        if hasattr(tower, "post_layernorm"):
            return tower(pixel_values=inputs).pooler_output
        hidden = tower.encoder(tower.embeddings(inputs_embeds=inputs)).last_hidden_state
        return tower.head(tower.final_layer_norm(hidden[:, -1]))
