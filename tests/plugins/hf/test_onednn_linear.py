import pytest
import torch

from cppkit_plugins._hf.onednn_linear import onednn_linear

pytestmark = pytest.mark.skipif(not torch.backends.mkl.is_available(), reason="needs an x86 CPU")


@pytest.fixture
def model():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(256, 512), torch.nn.Linear(512, 300, bias=False))


@pytest.mark.parametrize(("rows", "through_onednn"), [(1, 0), (4, 2), (64, 2), (65, 0)])
@torch.inference_mode()
def test_a_few_rows_take_the_other_kernel_to_the_same_result(model, rows, through_onednn):
    inputs = torch.randn(1, 256, rows).transpose(1, 2)  # not contiguous, as after attention
    with onednn_linear(model), torch.profiler.profile() as profile:
        found = model(inputs)
    torch.testing.assert_close(found, model(inputs))
    names = [event.name for event in profile.events()]
    assert names.count("mkldnn::_linear_pointwise") == through_onednn


def test_gradients_still_flow(model):
    with onednn_linear(model):
        model(torch.randn(8, 256)).sum().backward()
    assert model[0].weight.grad.any()


def test_the_model_is_left_as_it_was_even_after_a_fault(model):
    own = model[1].forward = lambda inputs: inputs  # as accelerate's offloading sets one
    with pytest.raises(KeyboardInterrupt), onednn_linear(model), onednn_linear(model):
        assert model[1].forward is own
        raise KeyboardInterrupt
    assert ("forward" in vars(model[0]), model[1].forward) == (False, own)


@torch.inference_mode()
def test_autocast_still_mixes_16_bit_inputs_with_32_bit_weights(model):
    inputs = torch.randn(8, 256).bfloat16()
    with torch.autocast("cpu", torch.bfloat16):
        wanted = model(inputs)
        with onednn_linear(model):
            assert torch.equal(model(inputs), wanted)
