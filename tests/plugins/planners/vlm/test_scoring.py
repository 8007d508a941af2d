import pytest
import torch

from cppkit_plugins.planners.vlm.scoring import token_losses


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("rows", [1, 40])  # one part, and several with a short last one
def test_losses_and_gradients_are_torchs(rows, dtype):
    torch.manual_seed(0)
    source = (20 * torch.randn(rows, 32064)).to(dtype).requires_grad_()
    targets, weights = torch.randint(32064, [rows]), torch.randn(rows)
    wanted = torch.nn.functional.cross_entropy(source.float(), targets, reduction="none")
    found = token_losses(source.clone(), targets)
    torch.testing.assert_close(found, wanted)
    ours, torchs = (torch.autograd.grad(each @ weights, source)[0] for each in (found, wanted))
    torch.testing.assert_close(ours, torchs)


def test_a_second_backward_pass_is_refused_and_not_answered_wrongly():
    loss = token_losses(torch.randn(2, 5, requires_grad=True) * 1, torch.tensor([0, 1])).sum()
    loss.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
