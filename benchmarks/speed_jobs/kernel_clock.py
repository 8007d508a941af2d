"""Runs a Python command, and writes the CPU seconds that it spent inside the models' kernels.

python kernel_clock.py FILE -m MODULE ARGUMENTS
python kernel_clock.py FILE -c CODE ARGUMENTS
"""

import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnxruntime
from ctranslate2.models import Whisper

spent: list[float] = []


def timed(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*given: Any, **named: Any) -> Any:
        start = time.process_time()
        result = method(*given, **named)
        spent.append(time.process_time() - start)
        return result

    return call


if __name__ == "__main__":
    session = onnxruntime.InferenceSession
    for name in ("run", "run_with_iobinding"):
        setattr(session, name, timed(getattr(session, name)))
    for name in ("encode", "generate", "align", "detect_language"):
        setattr(Whisper, name, timed(getattr(Whisper, name)))
    _, file, kind, target, *words = sys.argv
    sys.argv[1:], sys.path[0] = words, ""
    try:
        if kind == "-m":
            runpy.run_module(target, run_name="__main__")
        else:
            exec(target)
    finally:
        Path(file).write_text(str(sum(spent)))
