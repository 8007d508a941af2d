"""The documents below a path, each parsed once for as long as its content stays the same."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from cppkit import MAX_STEPS, InputError, digest
from cppkit.files import read_text
from cppkit_plugins._disk_cache import DiskCache
from cppkit_plugins.datasets.procedures.document import Document
from cppkit_plugins.datasets.procedures.pictures import is_lost

FORMATS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".docx": "word",
    ".cook": "cooklang",
    ".json": "json",
    ".jsonld": "json",
    ".html": "page",
    ".htm": "page",
}
UNREAD = (".pdf", ".doc", ".odt", ".rtf", ".pages", ".mhtml", ".rst", ".adoc")
MAX_FILES = 50_000
MAX_MEGABYTES = {"markdown": 1, "text": 1, "cooklang": 1, "json": 5, "page": 5, "word": 50}


def document_files(folder: Path) -> list[Path]:
    files = []
    for file in _files(folder):
        files.append(file)
        if len(files) > MAX_FILES:
            raise InputError(
                f"{folder} has more than the limit of {MAX_FILES:,} documents.",
                "Give the folder that holds only the procedures.",
            )
    return files


def read_documents(files: list[Path]) -> dict[Path, list[Document] | str]:
    """For each file its procedures, or else a sentence that names it and says why it has none."""
    kept, adapter = DiskCache("procedures"), TypeAdapter(list[Document])
    results: dict[Path, list[Document] | str] = {}
    keys = {}
    for file in files:
        try:
            keys[file] = _key(file)
        except InputError as error:
            results[file] = " ".join(str(error).split("\n"))
    known, new = kept.get(keys.values()), {}
    for file, key in keys.items():
        documents = adapter.validate_json(known[key]) if key in known else None
        try:
            if documents is None or _lacks_pictures(documents):
                documents = _parsed(file)
                new[key] = adapter.dump_json(documents)
            results[file] = _checked(file, documents)
        except Exception as error:  # each parser has its own faults, and one file stops no other
            cause = "It is nested too deeply." if isinstance(error, RecursionError) else error
            results[file] = f"Cannot read {file}. {cause}"
    if new:
        kept.put(new)
    return {file: results[file] for file in files}


def _files(folder: Path) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    # Browsers save a page's scripts and frames beside it, and Word its lock as "~$name.docx".
    assets = {f"{path.stem}_files" for path in paths if FORMATS.get(path.suffix) == "page"}
    for path in paths:
        if path.name.startswith((".", "~$")) or path.name in assets or path.name == "node_modules":
            continue
        if path.is_dir():
            yield from () if path.is_symlink() else _files(path)
        elif path.suffix.lower() in (*FORMATS, *UNREAD) and path.is_file():
            yield path


def _content(file: Path) -> str | bytes:
    if not (kind := FORMATS.get(file.suffix.lower())):
        raise InputError(f"{file} is not in a format that is read.", "Save it as .docx or .txt.")
    if kind != "word":
        return read_text(file, MAX_MEGABYTES[kind] * 2**20)
    try:
        if file.stat().st_size > MAX_MEGABYTES[kind] * 2**20:
            raise InputError(f"{file} is larger than the limit of {MAX_MEGABYTES[kind]} MB.")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


def _key(file: Path) -> str:
    content = _content(file)
    data = content.encode() if isinstance(content, str) else content
    return digest(_readers(), file.suffix.lower(), hashlib.sha256(data).hexdigest())


@cache
def _readers() -> str:
    """The readers' own source, so that no release is served what an earlier one parsed."""
    return digest(sorted(Path(__file__).parent.glob("*.py")))


def _parsed(file: Path) -> list[Document]:
    from cppkit_plugins.datasets.procedures.formats import TEXT_READERS, read_word

    content = _content(file)
    if isinstance(content, bytes):
        return read_word(content)
    return TEXT_READERS[FORMATS[file.suffix.lower()]](content)


def _lacks_pictures(documents: list[Document]) -> bool:
    return any(is_lost(p) for each in documents for step in each.steps for p in step.pictures)


def _checked(file: Path, documents: list[Document]) -> list[Document] | str:
    longest = max((len(document.steps) for document in documents), default=0)
    if longest > MAX_STEPS:
        return f"{file} has {longest:,} steps, and the limit is {MAX_STEPS}."
    return documents if longest else f"{file} has no steps."
