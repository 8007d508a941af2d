"""A JSON Schema of the pipeline file, with the options of every installed component."""

from typing import Any

from pydantic import BaseModel

from cppkit.config.schema import Pipeline
from cppkit.config.trials import TRY
from cppkit.registry import Registries, Registry

REF = {
    "type": "object",
    "properties": {"ref": {"type": "string", "description": "A name under `shared`."}},
    "required": ["ref"],
    "additionalProperties": False,
}
NULL = {"type": "null"}
# YAML reads `2e-4` as text, which the loader takes for the number.
NUMBER = {"type": "string", "pattern": r"^\s*[-+]?([\d_]+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$"}


def pipeline_schema(registries: Registries) -> dict[str, Any]:
    definitions: dict[str, Any] = {}
    schema = _options(Pipeline, "Pipeline", definitions)
    for registry in registries:
        definitions[registry.protocol.__name__] = _slot(registry, definitions)
    # A mapping that is `{try: [...]}`, or has one at any depth.
    inside = {"not": {"additionalProperties": {"not": _pointer("Trials")}}}
    values = {"properties": {TRY: {"type": "array", "minItems": 1}}, "required": [TRY]}
    definitions["Trials"] = {"type": "object", "anyOf": [values, inside]}
    keys = schema["properties"]
    kinds = [_pointer(registry.protocol.__name__) for registry in registries]
    fragment = {"not": {"type": "object", "required": ["use"]}}  # under a YAML anchor
    keys["shared"]["additionalProperties"] = {"anyOf": [*kinds, fragment]}
    # A planner may also be null, to leave it out; and names may be listed.
    keys["planners"] |= {
        "type": ["object", "array"],
        "additionalProperties": {"anyOf": [_pointer("Planner"), _pointer("Trials"), NULL]},
        "items": _pointer("Planner"),
    }
    for name in keys.keys() - schema["required"]:  # as when all of its lines are commented out
        keys[name] = _or(keys[name], NULL)
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {**dialect, **schema, "$defs": definitions}


def _slot(registry: Registry[Any], definitions: dict[str, Any]) -> dict[str, Any]:
    choices: list[Any] = [{"enum": sorted(registry.entries)}, REF]
    if registry.kind in ("datasets", "planners"):
        choices.append({"type": "string", "minLength": 1, "description": "A file or a folder."})
    for name, entry in sorted(registry.entries.items()):
        key = f"{registry.kind}.{name}"
        options = _options(entry.component, key, definitions)
        required = ["use", *options.pop("required", [])]
        options["properties"] = {"use": {"const": name}, **options["properties"]}
        definitions[f"{registry.protocol.__name__}.{name}"] = options
        choices.append(_pointer(f"{registry.protocol.__name__}.{name}") | {"required": required})
    return {"anyOf": choices}


def _options(model: type[BaseModel], prefix: str, definitions: dict[str, Any]) -> dict[str, Any]:
    """Nested groups are defined under a prefix, since two plugins may name theirs alike."""
    schema: dict[str, Any] = _linked(
        model.model_json_schema(ref_template=f"#/$defs/{prefix}.{{model}}")
    )
    definitions |= {f"{prefix}.{name}": each for name, each in schema.pop("$defs", {}).items()}
    return schema


def _linked(node: Any) -> Any:
    """Slots point at their protocol's definition. Defaults that no file could hold are dropped."""
    if isinstance(node, list):
        return [_linked(item) for item in node]
    if not isinstance(node, dict):
        return node
    linked = {key: _linked(value) for key, value in node.items()}
    if "x-slot" in linked:
        linked |= _pointer(linked.pop("x-slot"))
    if linked.get("type") in ("number", "integer"):
        linked = _or(linked, NUMBER)
    slots = [each["x-slot"] for each in [node, *node.get("anyOf", [])] if "x-slot" in each]
    default = node.get("default")
    if slots and isinstance(default, dict) and default.get("inherits") is False:
        # Options without `use` go to the slot's default component.
        alone = _pointer(f"{slots[0]}.{default['spec']['use']}") | {"not": {"required": ["use"]}}
        linked = _or(linked, alone)
    described = {"type", "$ref", "anyOf"} & linked.keys() and "title" in linked
    if described and (isinstance(linked.get("default"), dict | list) or "format" in linked):
        linked.pop("default", None)
    return linked


def _or(schema: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """Editors look for the help at the top."""
    about = {k: v for k, v in schema.items() if k in ("title", "description", "default")}
    return {**about, "anyOf": [{k: v for k, v in schema.items() if k not in about}, other]}


def _pointer(name: str) -> dict[str, str]:
    return {"$ref": f"#/$defs/{name}"}
