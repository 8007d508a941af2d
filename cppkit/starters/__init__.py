"""What `cppkit init` writes: a pipeline for a user's own videos, or a plugin package."""

import json
import re
from pathlib import Path
from string import Template

from cppkit.config.json_schema import pipeline_schema
from cppkit.errors import InputError
from cppkit.files import read_text, write_text
from cppkit.registry import Registries

HERE = Path(__file__).parent
SCHEMA_FILE = "pipeline.schema.json"
# Each kind of component, and where one goes.
USES = {
    "dataset": "dataset: NAME",
    "annotator": "cppkit annotate videos --annotator NAME",
    "transcriber": "cppkit annotate videos --annotator '{use: narration, transcriber: NAME}'",
    "extractor": "label: {extractor: NAME}",
    "customizer": "label: {customizer: NAME}",
    "planner": "planners: {mine: {use: NAME, verb: Add}}",
    "locator": "planners: {mine: {use: grounded, locator: NAME}}",
    "judge": "judge: NAME",
    "mapper": "metrics: [{use: a-macc, mapper: NAME}]",
    "metric": "metrics: [strict-miou, NAME]",
    "chat": "planners: {mine: {use: llm, chat: NAME}}",
    "encoder": "judge: {use: cosine, encoder: NAME}",
}


def start_pipeline(folder: Path, registries: Registries) -> Path:
    """A commented pipeline, and beside it the schema that gives editors completion."""
    _write_new({folder / "pipeline.yaml": read_text(HERE / "pipeline.yaml")})
    write_text(folder / SCHEMA_FILE, json.dumps(pipeline_schema(registries), indent=1) + "\n")
    return folder / "pipeline.yaml"


def start_plugin(name: str, parent: Path, registries: Registries, kind: str = "planner") -> Path:
    """An installable package in `parent / name`, which adds one component and has tests."""
    if kind not in USES:
        raise InputError(f"'{kind}' is no kind of component.", f"The kinds: {', '.join(USES)}.")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise InputError(
            f"'{name}' cannot name a package.", f"Use letters, digits and hyphens, as in my-{kind}."
        )
    short = name.lower().replace("_", "-").removeprefix("cppkit-")
    own = name.lower().removeprefix("cppkit-").removeprefix("cppkit_")
    [registry] = [each for each in registries if each.kind == f"{kind}s"]
    if own in registry.entries or short == "plugins":
        raise InputError(f"The name '{own}' is taken.", "Choose another.")
    # The prefix keeps the module clear of Python's keywords and of every other package.
    module = f"cppkit_{short.replace('-', '_')}"
    values = {"package": f"cppkit-{short}", "module": module, "name": own, **_of_kind(kind, own)}
    targets = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "module.py": f"{module}/__init__.py",
        "test.py": f"tests/test_{module}.py",
    }
    files = {
        parent / name / target: Template(read_text(HERE / f"{source}.template")).substitute(values)
        for source, target in targets.items()
    }
    _write_new({**files, parent / name / module / "py.typed": ""})
    return parent / name


def _of_kind(kind: str, name: str) -> dict[str, str]:
    source = read_text(HERE / "kinds" / f"{kind}.py.template")
    is_command, has_judge = USES[kind].startswith("cppkit "), "inherited_judge" in source
    return {
        "kind": kind,
        "source": source,
        "component": re.findall(r"^class (\w+)", source, re.MULTILINE)[0],
        # The default judge would download a model in the plugin's test.
        "checks": "FakeJudge, " * has_judge + f"check_{kind}",
        "options": "judge=FakeJudge()" * has_judge,
        "where": "in a command" if is_command else "in a pipeline",
        "language": "sh" if is_command else "yaml",
        "usage": USES[kind].replace("NAME", name),
    }


def _write_new(files: dict[Path, str]) -> None:
    for path in files:
        if path.exists():
            raise InputError(f"{path} exists already.", "Move it away, or choose another folder.")
    for path, text in files.items():
        write_text(path, text)
