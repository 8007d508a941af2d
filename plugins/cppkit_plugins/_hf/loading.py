"""Loads a text or image-text model, and what prepares its inputs."""

from importlib import import_module
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

from cppkit import InputError
from cppkit_plugins._hf.hub import load_pretrained, pick_device


def load_config(model: str | Path, remote_code: bool = False) -> Any:
    return load_pretrained(transformers.AutoConfig, model, trust_remote_code=remote_code)


def sees_images(config: Any) -> bool:
    return config.model_type in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES


def load_processor(model: str | Path, remote_code: bool = False) -> Any:
    """An image-text model's processor, or a text model's tokenizer."""
    config = load_config(model, remote_code)
    if config.model_type == "smolvlm":
        # Its own processor needs torchvision, for video. Still images come out the same.
        loader = transformers.Idefics3Processor
    elif sees_images(config):
        _check_torchvision(model, config.model_type)
        loader = transformers.AutoProcessor
    else:
        loader = transformers.AutoTokenizer
    return load_pretrained(loader, model, trust_remote_code=remote_code)


def _check_torchvision(model: str | Path, kind: str) -> None:
    """A processor that also takes video needs it, and so does one with no Pillow backend."""
    from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES
    from transformers.models.auto.video_processing_auto import VIDEO_PROCESSOR_MAPPING_NAMES

    backends = IMAGE_PROCESSOR_MAPPING_NAMES.get(kind, ["pil"])
    if kind in VIDEO_PROCESSOR_MAPPING_NAMES or "pil" not in backends:
        try:
            import_module("torchvision")
        except (ImportError, RuntimeError) as error:  # the latter beside another build of torch
            raise InputError(
                f"The model {model} needs torchvision, which cannot be imported: {error}.",
                "Run pip install '.[torchvision]' in cppkit's folder. If torch is a CPU build, "
                "take torchvision from the same index as torch.",
            ) from error


def load_model(
    model: str | Path,
    device: str = "auto",
    dtype: str = "auto",
    remote_code: bool = False,
    **options: Any,
) -> Any:
    """The model on its device, in evaluation mode. `options` go to `from_pretrained`.

    With the dtype `stored`, a CPU maps the weights from disk and reads none of them yet.
    """
    config = load_config(model, remote_code)
    device = pick_device(device)
    loader = (
        transformers.AutoModelForImageTextToText
        if sees_images(config)
        else transformers.AutoModelForCausalLM
    )
    loaded, report = load_pretrained(
        loader,
        model,
        dtype="auto" if dtype == "stored" else pick_dtype(dtype, device),
        trust_remote_code=remote_code,
        use_kernels=False,  # on a GPU, the default fetches code from the hub and runs it
        output_loading_info=True,
        **{"device_map": device, **options},
    )
    if report["missing_keys"]:  # transformers would fill them with random numbers
        raise InputError(
            f"The model {model} lacks weights, such as {min(report['missing_keys'])}.",
            "Choose a model that writes text, or download this one again.",
        )
    return loaded.eval()


def pick_dtype(dtype: str, device: str) -> torch.dtype:
    """`auto` is float32 on a CPU, where 16-bit products are slow, and 16 bits elsewhere."""
    if dtype == "auto":
        if device == "cpu":
            return torch.float32
        old_card = device.startswith("cuda") and not torch.cuda.is_bf16_supported(False)
        return torch.float16 if old_card else torch.bfloat16
    return {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}[dtype]
