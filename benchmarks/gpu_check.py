"""All that needs a GPU, in parts that are each sized for under ten minutes on an H100.

python benchmarks/gpu_check.py FOLDER [PART ...]

Each part writes FOLDER/PART.json, and is not run again once it has. `--size tiny` is a rehearsal
on a CPU. Nothing is downloaded: the models are LLaVAs with random weights.
"""

import argparse
import json
import os
import subprocess
import sys
import time
import traceback
from pathlib import Path
from typing import Any

sys.path.append(str(ROOT := Path(__file__).parents[1]))

from speed_jobs import backbones, drift, launches, precisions, profiling


def graphs(folder: Path, size: str) -> dict[str, Any]:
    """If the test passes and the second ratio is the higher, `can_replay` can lose its switch."""
    test = [sys.executable, "-m", "pytest", "-q", "tests/plugins/hf/test_decoding.py", "-k", "gpu"]
    tested = subprocess.run(test, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    return {
        "test": tested.stdout.splitlines()[-1],
        "without": _speed("predict", size, graphs="0"),
        "with": _speed("predict", size, graphs="1"),
    }


def llava_next(folder: Path, size: str) -> dict[str, Any]:
    return {job: _speed(job, size, "llava-next") for job in ("train", "predict")}


PARTS = {
    "graphs": graphs,
    "train": lambda folder, size: {**_speed("train", size), "profile": profiling.run(size)},
    "drift": lambda folder, size: drift.run(size),
    "resume": precisions.kill_and_resume,
    "llava-next": llava_next,
    "precisions": precisions.run,
    "launches": lambda folder, size: launches.run(),
}


def _speed(job: str, size: str, backbone: str = "llava-1.5", graphs: str = "0") -> Any:
    command = [sys.executable, ROOT / "benchmarks" / "speed.py", job, "--json", "--repeats", "1"]
    command += ["--size", size, "--backbone", backbone]
    variables = os.environ | {"CPPKIT_CUDA_GRAPHS": graphs}
    return json.loads(subprocess.check_output(command, env=variables))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the model and the runs: 35 GB")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(PARTS)}")
    parser.add_argument("--size", choices=list(backbones.SHAPES), default="7b")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}. Choose from: {', '.join(PARTS)}")
    options.folder.mkdir(parents=True, exist_ok=True)
    failed = []
    for part in options.parts or PARTS:
        file, start = options.folder / f"{part}.json", time.monotonic()
        try:
            if not file.exists():
                found = PARTS[part](options.folder, options.size)
                found |= {"size": options.size, "part_seconds": round(time.monotonic() - start)}
                file.write_text(json.dumps(found, indent=2))
            print(f"{part}: {file.read_text()}", flush=True)
        except Exception:  # time on a GPU is short, so the other parts still run
            traceback.print_exc()
            failed.append(part)
        backbones.free_gpu()
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
