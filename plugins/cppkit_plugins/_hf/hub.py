"""Loads any part of a pretrained model by its name or folder. The libraries do the downloading."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cppkit import CppkitError, InputError, digest, monitor
from cppkit.files import cache_dir
from cppkit_plugins._hf.memory import is_out_of_memory
from cppkit_plugins._hf.threads import limit_torch


def load_pretrained(loader: Any, model: str | Path, **options: Any) -> Any:
    """`loader.from_pretrained(model, **options)`, for a class such as AutoModel or AutoProcessor.

    SentenceTransformer is a loader too. What is in the cache loads with no request to the hub.
    Weights come from safetensors only, as the other formats can run code when they load.
    """
    from huggingface_hub import try_to_load_from_cache
    from transformers import PreTrainedModel

    if isinstance(model, Path) and not model.is_dir():
        raise InputError(f"The model folder {model} does not exist.", "Check the path.")
    # Else transformers has a bot open a pull request on a model that lacks safetensors.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    name, kind = str(model), loader.__name__
    is_encoder = kind == "SentenceTransformer"
    has_weights = is_encoder or kind.startswith("AutoModel") or issubclass(loader, PreTrainedModel)
    if has_weights:
        limit_torch()

    def load(local: bool) -> Any:
        # transformers does not pass local_files_only on to its search for an adapter.
        weights = {"use_safetensors": True, "adapter_kwargs": {"local_files_only": local}}
        safe = {"model_kwargs": weights} if is_encoder else weights if has_weights else {}
        given = {"local_files_only": local, "trust_remote_code": False, **safe, **options}
        return getattr(loader, "from_pretrained", loader)(name, **given)

    # Without these files the libraries do not fail: they make up a vocabulary, or a pooling.
    needs = ["tokenizer.json"] if re.search("Tokenizer|(?<!Image)Processor", kind) else []
    needs += ["tokenizer.json", "modules.json"] if is_encoder else []
    unfinished = cache_dir() / "downloads" / digest(name, kind)
    try:
        with quiet():
            if Path(name).is_dir():
                return load(local=False)  # an adapter's folder may name a model to download
            if not unfinished.exists() and all(
                isinstance(try_to_load_from_cache(name, file), str) for file in needs
            ):
                with suppress(OSError, ValueError, TypeError):  # some file is not in the cache
                    return load(local=True)
            if has_weights:
                monitor().notice(f"Downloading {name}, once.")
            unfinished.mkdir(parents=True, exist_ok=True)
            loaded = load(local=False)
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        if is_out_of_memory(error):  # the callers have advice for that
            raise
        raise _explained(name, error) from error
    with suppress(FileNotFoundError):  # another process was first
        unfinished.rmdir()
    return loaded


def folder_of(model: str | Path) -> str:
    """Where a model that has been loaded lies, for a library that would ask the hub each time."""
    from transformers.utils import cached_file

    return str(Path(str(cached_file(model, "config.json", local_files_only=True))).parent)


def pick_device(device: str) -> str:
    """`auto` is CUDA, else MPS, else the CPU. A device that is not there is refused."""
    import torch

    if device == "auto":
        if torch.cuda.is_available():
            return "cuda"
        return "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"The device '{device}' is not available.", "Set device to auto, cpu, cuda or mps."
        ) from error
    return device


@contextmanager
def quiet() -> Iterator[None]:
    """No progress bar or warning from transformers inside the block."""
    from transformers.utils import logging

    level = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(level)


def _explained(model: str, error: BaseException) -> CppkitError:
    from huggingface_hub import errors, is_offline_mode

    said, causes = str(error).strip() or type(error).__name__, [error]
    while causes[-1].__cause__:
        causes.append(causes[-1].__cause__)

    def cause(kind: Any) -> Any:
        return next((each for each in causes if isinstance(each, kind)), None)

    failed = f"Cannot download the model {model}"
    if "trust_remote_code" in said:
        return InputError(
            f"The model {model} brings code of its own, which cppkit does not run unasked.",
            "If you trust its authors, set remote_code: true.",
        )
    if cause(errors.HFValidationError):
        return InputError(
            f"The model {model} is neither a folder nor a name on the Hugging Face hub.",
            "Check the path, or write the name as owner/model.",
        )
    if is_offline_mode() and not Path(model).is_dir() and isinstance(error, OSError):
        return CppkitError(
            f"The model {model} is not in the cache, and HF_HUB_OFFLINE is set.",
            "Run once without HF_HUB_OFFLINE, or give a folder that holds the model.",
        )
    if "file named model.safetensors" in said:
        return InputError(
            f"The model {model} has no weights in safetensors files, or none could be fetched.",
            "Other formats can run code as they load. Choose another model, or convert this one.",
        )
    if refusal := cause(errors.HfHubHTTPError):
        status = refusal.response.status_code
        if status not in (401, 403, 404):
            return CppkitError(f"{failed}: the hub answered {status}.", "Try again later.")
        return CppkitError(
            f"{failed}: the hub does not have it, or does not let you read it ({status}).",
            "Check its name. If it is gated or private, get access on the hub and set HF_TOKEN.",
        )
    if any(type(each).__module__.startswith("httpx") for each in causes):
        return CppkitError(
            f"{failed}: the connection failed.",
            "Check your connection and run the command again, or give a folder that holds it.",
        )
    return InputError(
        f"Cannot load the model {model}: {said.splitlines()[0]}",
        "Check that the model is complete and of the kind needed here, and that HF_HOME has room.",
    )
