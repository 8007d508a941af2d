"""The host's work for each token that is decoded, counted on a CPU with a narrow 32-layer Llama.

On a GPU each operation that is no view launches a kernel, and each read of a tensor's values waits
for all that were launched.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import transformers as hf
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from cppkit_plugins._hf.decoding import Decoder, Prompt
from tests.tiny import byte_tokenizer

ROWS, LAYERS = 16, 32
READS = {"item", "tolist", "cpu", "nonzero", "__bool__", "__int__", "__float__", "__index__"}


class Operations(TorchDispatchMode):
    def __init__(self, counts: Counter[str]) -> None:
        super().__init__()
        self.counts = counts

    def __torch_dispatch__(self, function: Any, types: Any, args: Any, kwargs: Any = None) -> Any:
        self.counts["operations"] += not function.is_view
        return function(*args, **kwargs or {})


class Waits(TorchFunctionMode):
    def __init__(self, counts: Counter[str]) -> None:
        super().__init__()
        self.counts = counts

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None):
        self.counts["waits"] += function.__name__ in READS
        return function(*args, **kwargs or {})


def run() -> dict[str, Any]:
    tokenizer = byte_tokenizer()
    shape = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = hf.LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=LAYERS, **shape)
    model = hf.LlamaForCausalLM(config).eval()
    model.lm_head.weight.data[[config.eos_token_id, tokenizer.eos_token_id]] = 0  # never the best
    ids = torch.arange(10, 10 + ROWS * 4).view(ROWS, 4)

    def stock(tokens: int) -> None:
        model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=tokens)

    def ours(tokens: int) -> None:
        Decoder(model, tokenizer).decode([Prompt(row, max_tokens=tokens) for row in ids.tolist()])

    return {"rows": ROWS, "baseline": _one_step(stock), "cppkit": _one_step(ours)}


def _one_step(write: Callable[[int], None]) -> dict[str, int]:
    fewer, more = map(partial(_counted, write), (2, 3))
    return dict(more - fewer)


@torch.inference_mode()  # where a layer's operations arrive whole
def _counted(write: Callable[[int], None], tokens: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    with Waits(counts), Operations(counts):
        write(tokens)
    return counts
