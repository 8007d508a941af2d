from functools import partial

import pytest
import torch

from cppkit_plugins._hf import int8
from cppkit_plugins._hf.loading import load_model
from tests.tiny import save_tiny

pytestmark = pytest.mark.skipif(not int8.available("cpu"), reason="needs an x86 CPU")


@pytest.fixture(autouse=True, params=["product", "convolution"])
def kernel(request, monkeypatch):
    monkeypatch.setattr(int8, "_has_fast_product", lambda: request.param == "product")


def error(found, wanted):
    return float((found - wanted).norm() / wanted.norm())


@torch.no_grad()
def test_an_outlier_channel_does_not_drown_the_others():
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(256, 200), torch.randn(2, 5, 256)
    inputs[..., 7] = 100
    linear.weight[:, 7] = 0  # so the whole result comes from the small channels
    # Rounding on the outlier's scale would give over 0.4.
    assert error(int8.Int8Linear(linear)(inputs), linear(inputs)) < 0.15


@torch.no_grad()
def test_the_largest_products_do_not_overflow():
    linear = torch.nn.Linear(128, 16, bias=False)
    flat = (torch.ones(2, 64) @ int8.HADAMARD).flatten()  # at its limit everywhere, once rotated
    linear.weight[:] = flat
    assert error(int8.Int8Linear(linear)(flat[None]), linear(flat[None])) < 1e-4


@torch.no_grad()
def test_a_quantized_model_stays_close_to_its_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(int8, "SLICE", 20_000)
    load_model(save_tiny("llava", tmp_path / "32", width=64), "cpu", "bfloat16").save_pretrained(
        tmp_path / "16"
    )
    exact = load_model(tmp_path / "16", "cpu")
    rounded = int8.quantized(partial(load_model, tmp_path / "16", "cpu", "stored"))
    ids = torch.arange(3, 40)[None]
    assert 0 < error(rounded(ids).logits, exact(ids).logits) < 0.06
    assert isinstance(rounded.lm_head, int8.Int8Linear)
    assert rounded.model.vision_tower.dtype == torch.float32
