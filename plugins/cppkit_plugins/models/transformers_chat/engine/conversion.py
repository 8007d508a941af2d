"""Opens a model's converted language model, and converts it where the cache has none."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from torch import nn

from cppkit import CppkitError, digest, monitor
from cppkit.files import cache_dir, replacing_folder
from cppkit_plugins._hf.hub import folder_of
from cppkit_plugins._hf.threads import cores

VERSION = 1  # raise it when `graph.py` writes anything else


def can_convert(model: Any) -> bool:
    """Only transformers' own layers with plain weights: no adapter, and nothing rounded before."""
    return model.config.get_text_config().hidden_act == "silu" and all(
        type(module) in (nn.Linear, nn.Embedding, nn.ModuleList, nn.SiLU)
        or type(module).__module__.startswith(("transformers.models.", "transformers.activations"))
        for module in model.get_decoder().modules()
    )


def open_converted(name: str | Path, load: Callable[[], Any]) -> Any:
    """An ONNX Runtime session. `load` maps the model anew, so that what is read is let go."""
    source = Path(folder_of(name)).resolve()
    files = sorted([source / "config.json", *source.glob("*.safetensors")])
    stamp = digest(VERSION, [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files])
    # A model has one folder, so a new revision takes the place of the last.
    folder = cache_dir() / "converted" / digest(str(source if Path(name).is_dir() else name))
    graph = folder / f"{stamp}.onnx"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            with suppress(Exception):  # it is missing or damaged; the errors share no other class
                return _session(graph)
            with replacing_folder(folder) as new:
                _convert(name, load(), new / graph.name)
            return _session(graph)
    except OSError as error:
        raise CppkitError(
            f"Cannot keep the converted model in {folder.parent}: {error.strerror}.",
            "It takes a byte for each weight. Make room, set CPPKIT_CACHE to another folder, "
            "or set precision to float32.",
        ) from error


def _convert(name: str | Path, model: Any, path: Path) -> None:
    from cppkit_plugins.models.transformers_chat.engine.graph import write_graph

    monitor().notice(f"Converting {name} to int8, once.")
    with monitor().progress("layers", len(model.get_decoder().layers)) as advance:
        write_graph(model, path, advance)
    model.to("meta")  # lets the mapping go now, and not at the next garbage collection


def _session(graph: Path) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores()
    options.log_severity_level = 4  # its errors come as exceptions too
    options.enable_mem_pattern = False  # it would plan memory anew for each length of input
    options.add_session_config_entry("session.prepack.enable_parallel", "1")
    # Long enough to bridge two kernels, and too short to starve a neighbour.
    options.add_session_config_entry("session.intra_op.spin_duration_us", os.environ.get("SPIN","100"))
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
