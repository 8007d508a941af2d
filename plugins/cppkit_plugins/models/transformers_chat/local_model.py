"""A loaded model that answers chat requests, by the fastest path that it can take."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch
from jinja2 import TemplateError

from cppkit import ChatRequest, CppkitError, Failure, InputError, Picture, digest, monitor
from cppkit.media import open_image
from cppkit_plugins._hf.decoding import Decoder, can_decode
from cppkit_plugins._hf.generating import generate
from cppkit_plugins._hf.hub import pick_device, quiet
from cppkit_plugins._hf.loading import (
    load_config,
    load_model,
    load_processor,
    pick_dtype,
    sees_images,
)
from cppkit_plugins._hf.memory import explaining_memory
from cppkit_plugins._hf.prompts import Completion, Prompt
from cppkit_plugins._hf.vision import Vision, splits, use_one_tile
from cppkit_plugins.models.transformers_chat.engine.assisted import Assistant, AssistedDecoder
from cppkit_plugins.models.transformers_chat.engine.conversion import Converted, NoRoom
from cppkit_plugins.models.transformers_chat.engine.decoder import EngineDecoder, can_convert
from cppkit_plugins.models.transformers_chat.template import prompt_text

T = TypeVar("T")
INT8_WIDTH = 896  # in narrower models, rounding the activations takes the time that int8 saves
LONGEST_TOKEN = 16  # characters, on average: a longer text is refused before it is tokenized
KEPT_PICTURES = 64
ASSISTANTS = {"HuggingFaceTB/SmolLM2-1.7B-Instruct": "HuggingFaceTB/SmolLM2-135M-Instruct"}


@dataclass(frozen=True)
class _Encoded:
    prompt: Prompt
    text: str
    pictures: list[Path]


class LocalModel:
    def __init__(
        self,
        model: str | Path,
        precision: str,
        tiles: bool,
        seed: int,
        remote_code: bool,
        device: str,
        batch_size: int,
        assistant: str | Path | None = None,
        converted: Converted | None = None,
    ) -> None:
        self._name, self._seed = model, seed
        self._assistant_name = ASSISTANTS.get(str(model)) if assistant == "auto" else assistant
        config = load_config(model, remote_code)
        self._sees = sees_images(config)
        self._context = getattr(config.get_text_config(), "max_position_embeddings", None) or 2**20
        self._processor = load_processor(model, remote_code)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        if not (self._processor.chat_template or self._tokenizer.chat_template):
            raise InputError(
                f"The model {model} has no chat template.", "Choose an instruction-tuned model."
            )
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        if not tiles:
            use_one_tile(self._processor, config)
        shares = can_decode(config) and (splits(config) or not self._sees)
        device = pick_device(device)
        load = partial(load_model, model, device, remote_code=remote_code)
        is_wide = config.get_text_config().hidden_size >= INT8_WIDTH
        wants_int8 = precision == "int8" or (precision == "auto" and is_wide)
        may_int8 = shares and device == "cpu"
        if precision == "int8" and not may_int8:
            raise InputError(
                f"The model {model} cannot run in int8 here.",
                "That takes a CPU and a Llama-like model. Set precision to auto.",
            )
        self._decoder: Decoder | None = None
        with explaining_memory("Choose a smaller model, or a lower precision."):
            if wants_int8 and may_int8:
                self._load_int8(partial(load, "stored"), converted or Converted(model), batch_size)
            if self._decoder is None:
                precision = "float32" if precision == "int8" else precision
                used = str(pick_dtype(precision, device)).removeprefix("torch.")
                monitor().notice(f"Loading {model} ({device}, {used}).")
                self._model: Any = load(precision)
                if shares:
                    self._decoder = Decoder(self._model, self._tokenizer, batch_size)
        if assistant not in ("auto", None) and (self._sees or not (wants_int8 and may_int8)):
            monitor().warn(f"The assistant is not used, since {model} is no text model in int8.")
        self._vision = None
        if shares and self._sees:
            self._vision = Vision(self._model, self._processor, cache_gb=0)  # replies are cached
        self._seen: dict[str, tuple[list[int], torch.Tensor]] = {}

    def _load_int8(self, load: Callable[[], Any], converted: Converted, batch_size: int) -> None:
        instead = "It runs in float32, which is slower and takes four times the memory."
        if not can_convert(stored := load()):
            return monitor().warn(f"The layers of {self._name} cannot run in int8. {instead}")
        monitor().notice(f"Loading {self._name} (cpu, int8).")
        try:
            session = converted.session(load)
        except NoRoom as error:
            return monitor().warn(f"{error.message} {instead} {error.hint}")
        self._model = stored
        parts = stored, session, self._tokenizer, batch_size
        assistant = None if self._sees else self._load_assistant()
        self._decoder = (
            AssistedDecoder(*parts, assistant=assistant) if assistant else EngineDecoder(*parts)
        )

    def _load_assistant(self) -> Assistant | None:
        """It only saves time, so the model writes alone where it cannot be had."""
        if not (name := self._assistant_name):
            return None
        load = partial(load_model, name, "cpu", "stored")
        try:
            if not self._can_assist(small := load(), name):
                raise InputError(f"{name} is no text model with the same tokens that runs in int8.")
            session = Converted(name).session(load)
        except CppkitError as error:
            monitor().warn(
                f"{self._name} writes with no assistant, more slowly. {error.message} "
                "To do without one, set assistant to null."
            )
            return None
        return Assistant(EngineDecoder(small, session, self._tokenizer, 1))

    def _can_assist(self, small: Any, name: str | Path) -> bool:
        return bool(
            not sees_images(small.config)
            and can_decode(small.config)
            and can_convert(small)
            and small.config.vocab_size <= self._model.config.vocab_size
            and load_processor(name).get_vocab() == self._tokenizer.get_vocab()
        )

    def answer(self, requests: Sequence[ChatRequest]) -> Iterator[tuple[int, Completion | Failure]]:
        """Each request's index and reply, in the order in which they finish."""
        with explaining_memory("Lower its batch_size, or choose a smaller model."):
            results = [self._encode(request) for request in requests]
            yield from ((at, one) for at, one in enumerate(results) if isinstance(one, Failure))
            ready = {at: one for at, one in enumerate(results) if isinstance(one, _Encoded)}
            places = list(ready)
            for at, completion in self._write(list(ready.values())):
                yield places[at], completion

    def _write(self, batch: list[_Encoded]) -> Iterator[tuple[int, Completion]]:
        if self._decoder:
            yield from self._decoder.as_finished([each.prompt for each in batch])
            return
        for with_pictures in (True, False):  # processors refuse a batch that mixes the two
            group = {i: e for i, e in enumerate(batch) if bool(e.pictures) == with_pictures}
            if group:
                texts = [each.text for each in group.values()]
                inputs = self._inputs(texts, [each.pictures for each in group.values()])
                prompts = [each.prompt for each in group.values()]
                done = generate(self._model, self._tokenizer, inputs, prompts)
                yield from zip(group, done, strict=True)

    def _encode(self, request: ChatRequest) -> _Encoded | Failure:
        pictures = [part.path for part in request.parts if isinstance(part, Picture)]
        if pictures and not self._sees:
            raise InputError(
                f"The model {self._name} reads text only, and was given a picture.",
                "Choose an image-text model. To plan with this one, use describe-then-plan.",
            )
        too_long = Failure(message=f"the prompt exceeds the model's {self._context:,} tokens")
        longest = self._context * LONGEST_TOKEN
        if sum(len(part) for part in request.parts if isinstance(part, str)) > longest:
            return too_long
        try:
            text = prompt_text(request, self._processor, self._tokenizer)
            ids, images = self._tokens(text, pictures)
        except TemplateError as error:
            return Failure(message=f"the model's chat template refuses the request: {error}")
        except InputError as error:
            return Failure(kind="media", message=error.message)
        if len(ids) >= self._context:
            return too_long
        sample = [request.sample] if request.sample else []
        prompt = Prompt(
            ids,
            images,
            max_tokens=min(request.max_tokens, self._context - len(ids)),
            temperature=request.temperature,
            seed=int(digest(self._seed, text, *sample)[:15], 16),
            stop=_after(request.prefill, request.stop),
            watch=_after(request.prefill, request.watch),
        )
        return _Encoded(prompt, text, pictures)

    def _tokens(self, text: str, pictures: list[Path]) -> tuple[list[int], list[torch.Tensor]]:
        if self._vision is None:
            return self._inputs([text], [pictures])["input_ids"][0].tolist(), []
        seen = [self._see(self._vision, picture) for picture in pictures]
        runs = (tokens for tokens, _ in seen)
        ids: list[int] = []
        for token in self._inputs([text], [])["input_ids"][0].tolist():
            ids += next(runs) if token == self._model.config.image_token_id else [token]
        return ids, [features for _, features in seen]

    def _inputs(self, texts: list[str], pictures: list[list[Path]]) -> Any:
        has_start = texts[0].startswith(self._tokenizer.bos_token or "\0")
        options = {
            "text": texts,
            "add_special_tokens": self._sees and not has_start,
            "padding": True,
            "padding_side": "left",
            "return_tensors": "pt",
        }
        with quiet():
            if not any(pictures):
                return self._tokenizer(**options).to(self._model.device)
            images = [[open_image(path) for path in paths] for paths in pictures]
            inputs = self._processor(images=images, **options)
        return inputs.to(self._model.device, dtype=self._model.dtype)

    @torch.inference_mode()
    def _see(self, vision: Vision, picture: Path) -> tuple[list[int], torch.Tensor]:
        """A picture's tokens and features. Recent ones are kept, so that prompts share them."""
        key = digest(picture)
        if key not in self._seen:
            features = vision.features(picture)
            self._seen[key] = vision.tokens(features.size), vision.project(features)
        self._seen[key] = self._seen.pop(key)
        if len(self._seen) > KEPT_PICTURES:
            del self._seen[next(iter(self._seen))]
        return self._seen[key]


def _after(prefill: str, hook: Callable[[str], T] | None) -> Callable[[str], T] | None:
    return None if hook is None else lambda text: hook(prefill + text)
