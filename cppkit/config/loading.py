"""Reads a pipeline file, applies `--set`, and reports all of its errors at once."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cppkit.component.options import FromCommandLine
from cppkit.component.slots import scoped
from cppkit.config.schema import CONTROLS, FORMAT, METRICS, Pipeline, planners_by_name
from cppkit.config.specs import SpecBuilder, invalid
from cppkit.config.yaml_text import parse_yaml, read_yaml
from cppkit.errors import InputError, check_format, suggest
from cppkit.files import read_text
from cppkit.registry import Registries, discover, problems

Overrides = Sequence[str] | Mapping[str, Any]


def load_pipeline(
    path: str | Path, overrides: Overrides = (), registries: Registries | None = None
) -> Pipeline:
    """The pipeline in a file. `overrides` are `KEY=VALUE` texts, or values by dotted key."""
    path = Path(path)
    data = read_yaml(path)
    if not isinstance(data, dict):
        raise InputError(
            f"{path} is not a pipeline: expected keys such as `dataset:`.",
            "`cppkit init` writes one to start from.",
        )
    check_format(data.get("version", FORMAT), FORMAT, path)
    # A key with nothing after it, as is left when its lines are commented out, is no key.
    data = {key: value for key, value in data.items() if value is not None}
    data.setdefault("output", f"runs/{path.stem}")
    for key, value in _pairs(overrides):
        # Written out, so that a key inside them can be set.
        data["planners"] = planners_by_name(data.get("planners", list(CONTROLS)))
        data.setdefault("metrics", list(METRICS))
        data = _with(data, key, _from_command_line(value), key)
    shared = data["shared"] if isinstance(data.get("shared"), dict) else {}
    builder = SpecBuilder(registries or discover(), shared)
    with scoped(build=builder, base=path.parent):
        try:
            pipeline, faults = Pipeline.model_validate(data), []
        except ValidationError as error:
            pipeline, faults = None, problems(error)
        for name in shared:
            if name not in builder.refs and not _is_fragment(name, shared[name], path):
                faults += _faults_of_unused(name, shared[name], builder)
    if faults or pipeline is None:
        raise invalid(str(path), list(dict.fromkeys(faults)))
    return pipeline


def _is_fragment(name: str, spec: Any, path: Path) -> bool:
    """Whether it is no spec, but a piece of one that stands there for its YAML anchor."""
    is_spec = isinstance(spec, dict) and {"use", "ref"} & spec.keys()
    return not is_spec and bool(re.search(rf"{re.escape(name)}['\"]?\s*:\s*&", read_text(path)))


def _faults_of_unused(name: str, spec: Any, builder: SpecBuilder) -> list[str]:
    """Nothing says of which kind it is, so it is valid if it is so as any that has its name."""
    used = spec.get("use") if isinstance(spec, dict) else spec
    kinds = [each for each in builder.registries if str(used) in each.entries]
    found = []
    for kind in kinds or builder.registries:
        try:
            builder(kind.protocol, {"ref": name})
            return []
        except ValueError as error:
            found.append(problems(error))
    if kinds or not isinstance(used, str):
        return min(found, key=len)
    names = {known for each in builder.registries for known in each.entries}
    return [f"shared.{name}: unknown component '{used}'. {suggest(used, sorted(names))}"]


def _pairs(overrides: Overrides) -> list[tuple[str, Any]]:
    if isinstance(overrides, Mapping):
        return list(overrides.items())
    pairs = []
    for text in overrides:
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set {key}: expected KEY=VALUE.", "For example: --set seed=1")
        pairs.append((key.strip(), parse_yaml(value, f"--set {key}")))
    return pairs


def _from_command_line(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _from_command_line(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_from_command_line(item) for item in value]
    if isinstance(value, Path):
        return value.absolute()
    return FromCommandLine(value) if isinstance(value, str) else value


def _with(node: Any, key: str, value: Any, whole_key: str) -> Any:
    """A copy of `node` with the value at a dotted key. A copy, since YAML aliases share nodes."""
    if not key:
        return value
    head = key.split(".")[0]
    if isinstance(node, list):
        if not head.isdecimal() or int(head) >= len(node):
            raise InputError(
                f"--set {whole_key}: '{head}' is no position in a list of {len(node)}.",
                "Positions count from 0.",
            )
        items = list(node)
        items[int(head)] = _with(node[int(head)], key[len(head) + 1 :], value, whole_key)
        return items
    if not isinstance(node, dict):
        node = {"use": node} if isinstance(node, str) else {}
    # A planner's name may hold dots, as in `llava-1.5`.
    head = max((name for name in node if f"{key}.".startswith(f"{name}.")), key=len, default=head)
    return {**node, head: _with(node.get(head), key[len(head) + 1 :], value, whole_key)}
