"""Other CPU engines as chat models, with 8-bit weights and their own reuse of a prompt's prefix.

pip install ctranslate2 llama-cpp-python openvino-genai
ct2-transformers-converter --model MODEL --quantization int8 --output_dir FOLDER
python convert_hf_to_gguf.py MODEL --outtype q8_0 --outfile FILE  # from llama.cpp's source
optimum-cli export openvino --model MODEL --weight-format int8 FOLDER

Install optimum-intel, which has that last command, apart from cppkit: it needs older transformers.
`openvino-assisted` also has a small model guess ahead: export that to FOLDER/assistant. Each writes
as many tokens of its own as cppkit's reply has, and returns cppkit's, so that the rest of the plan
is the same. All load transformers' tokenizer, as cppkit does.
"""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import islice, takewhile
from operator import eq
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr

from cppkit import ChatRequest, Component, Message, Reply
from cppkit_plugins._hf.threads import cores

# It is given the prompt's tokens, how many of them never change, and how many to write.
Writer = Callable[[list[int], int, int], int]


def ctranslate2(path: Path, tokenizer: Any) -> Writer:
    from ctranslate2 import Generator

    generator = Generator(str(path), compute_type="int8", intra_threads=cores())

    def write(ids: list[int], fixed: int, count: int) -> int:
        tokens = tokenizer.convert_ids_to_tokens(ids)
        [result] = generator.generate_batch(
            [tokens[fixed:]],
            static_prompt=tokens[:fixed],
            include_prompt_in_result=False,
            min_length=count,
            max_length=count,
        )
        return len(result.sequences_ids[0])

    return write


def llama_cpp(path: Path, tokenizer: Any) -> Writer:
    from llama_cpp import Llama

    threads = {"n_threads": cores(), "n_threads_batch": cores()}
    model = Llama(str(path), n_ctx=2048, flash_attn=True, verbose=False, **threads)
    return lambda ids, fixed, count: len(list(islice(model.generate(ids, temp=0), count)))


def openvino(path: Path, tokenizer: Any, guesses: int = 0) -> Writer:
    import numpy as np
    from openvino import Tensor
    from openvino_genai import LLMPipeline, SchedulerConfig, draft_model

    scheduler = SchedulerConfig()
    scheduler.enable_prefix_caching = True
    options = {"INFERENCE_NUM_THREADS": cores(), "scheduler_config": scheduler}
    writing = {"ignore_eos": True, "do_sample": False}
    if guesses:
        options["draft_model"] = draft_model(path / "assistant", "CPU")
        writing["num_assistant_tokens"] = guesses
    pipeline = LLMPipeline(path, "CPU", **options)

    def write(ids: list[int], fixed: int, count: int) -> int:
        prompt = Tensor(np.array([ids], np.int64))
        return len(pipeline.generate(prompt, max_new_tokens=count, **writing).tokens[0])

    return write


ENGINES = {
    "ctranslate2": ctranslate2,
    "llama.cpp": llama_cpp,
    "openvino": openvino,
    "openvino-assisted": partial(openvino, guesses=4),
}


class EngineChat(Component):
    engine: str
    converted: str
    model: str
    replies: list[str]
    _answered: int = PrivateAttr(0)

    def complete(self, requests: list[ChatRequest]) -> list[Reply]:
        return [self._answer(request) for request in requests]

    def _answer(self, request: ChatRequest) -> Reply:
        reply = self.replies[self._answered]
        self._answered += 1
        bare = ChatRequest(messages=[*request.messages[: request.opening], Message(parts=[""])])
        ids = self._ids(request)
        text = " " + reply.removeprefix(request.prefill).lstrip()
        count = len(self._tokenizer.encode(text, add_special_tokens=False))
        count += not request.stop(reply)  # the end token takes a step too
        fixed = sum(takewhile(bool, map(eq, ids, self._ids(bare))))
        written = self._write(ids, fixed, count)
        if abs(written - count) > 1:
            raise SystemExit(f"{self.engine} wrote {written} tokens of {count}.")
        return Reply(text=reply, model=self.model)

    def _ids(self, request: ChatRequest) -> list[int]:
        from cppkit_plugins.models.transformers_chat.template import prompt_text

        text = prompt_text(request, self._tokenizer, self._tokenizer)
        return self._tokenizer.encode(text, add_special_tokens=False)

    @cached_property
    def _tokenizer(self) -> Any:
        from cppkit_plugins._hf.loading import load_processor

        return load_processor(self.model)

    @cached_property
    def _write(self) -> Writer:
        return ENGINES[self.engine](Path(self.converted), self._tokenizer)
