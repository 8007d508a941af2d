"""A run's examples in the chat formats of TRL and LLaMA-Factory, in a folder that can be moved."""

import json
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cppkit.errors import InputError
from cppkit.files import replacing, write_text
from cppkit.media import open_image
from cppkit.monitoring import monitor
from cppkit.records.plans import Example
from cppkit.records.videos import SPLITS
from cppkit.report.numbers import count
from cppkit.text import format_plan, plan_prompt

MARKER = "cppkit-export.json"
TRAINERS = ("trl", "llama-factory")
_TAGS = {
    "role_tag": "role",
    "content_tag": "content",
    "user_tag": "user",
    "assistant_tag": "assistant",
}
# Trainers count <image>, <video> and <audio>, and tokenizers obey <|im_end|> and its like.
_TOKEN = re.compile(r"<(?=[^\s<>]+>)")


def claim_folder(folder: Path) -> None:
    """Take a new or empty folder, or an earlier export. Anything else is someone's files."""
    used = folder.is_file() or (folder.exists() and any(folder.iterdir()))
    if used and not (folder / MARKER).exists():
        raise InputError(
            f"{folder} is not empty, and is not an export.", "Choose another --output."
        )
    write_text(folder / MARKER, '{"format": 1}\n')


def export_examples(examples: Sequence[Example], folder: Path) -> dict[str, int]:
    """Write the examples into a claimed folder, and count them by split."""
    frames = _write_frames(examples, folder)
    usable = [example for example in examples if example.image is None or example.image in frames]
    if lost := len(examples) - len(usable):
        monitor().warn(f"Left out {count(lost, 'example')} whose frame cannot be read.")
    counts: dict[str, int] = {}
    described = {}
    for split in SPLITS:
        members = [example for example in usable if example.split == split]
        counts[split] = len(members)
        for trainer in TRAINERS:
            file = folder / trainer / f"{split}.jsonl"
            if members:
                _write_lines(file, (_chat(example, frames, trainer) for example in members))
            else:
                file.unlink(missing_ok=True)  # `datasets` cannot load an empty split
        if members:
            described[f"cppkit_{split}"] = {
                "file_name": f"llama-factory/{split}.jsonl",
                "formatting": "sharegpt",
                "columns": {"messages": "messages"} | ({"images": "images"} if frames else {}),
                "tags": _TAGS,
            }
    write_text(folder / "dataset_info.json", json.dumps(described, indent=2) + "\n")
    return counts


def _write_frames(examples: Sequence[Example], folder: Path) -> dict[Path, str]:
    """Upright RGB copies, since trainers ignore a photo's rotation tag and colour profile."""
    paths = list(dict.fromkeys(example.image for example in examples if example.image))
    frames: dict[Path, str] = {}
    faults = []
    draft = folder / ".frames"  # an earlier export stays whole if the frames are gone
    shutil.rmtree(draft, ignore_errors=True)
    with monitor().progress("Frames", len(paths)) as advance:
        for path in paths:
            try:
                image = open_image(path)
            except InputError as error:
                faults.append(error.message)
            else:
                name = f"{len(frames):06}.jpg"
                draft.mkdir(exist_ok=True)
                image.save(draft / name, quality=95)
                frames[path] = f"frames/{name}"
            advance(1)
    if faults and not frames:
        raise InputError(faults[0], "No frame can be read. Run the pipeline again to restore them.")
    shutil.rmtree(folder / "frames", ignore_errors=True)
    if frames:
        draft.rename(folder / "frames")
    return frames


def _chat(example: Example, frames: Mapping[Path, str], trainer: str) -> dict[str, Any]:
    images = [frames[example.image]] if example.image else []
    # TRL puts in the image's place-holder itself.
    place = "<image>" * len(images) if trainer == "llama-factory" else ""
    prompt = _TOKEN.sub("< ", plan_prompt(example.task, example.keywords))
    messages = [
        {"role": "user", "content": place + prompt},
        {"role": "assistant", "content": _TOKEN.sub("< ", format_plan(example.customized))},
    ]
    return {"id": example.id, "messages": messages} | ({"images": images} if frames else {})


def _write_lines(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
