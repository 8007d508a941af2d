"""A JSON Schema of the pipeline file, with the options of every installed component."""

from typing import Any

from pydantic import BaseModel

from cppkit.config.schema import Pipeline
from cppkit.registry import Registries, Registry

REF = {
    "type": "object",
    "properties": {"ref": {"type": "string", "description": "A name under `shared`."}},
    "required": ["ref"],
    "additionalProperties": False,
}


def pipeline_schema(registries: Registries) -> dict[str, Any]:
    definitions: dict[str, Any] = {}
    schema = _options(Pipeline, "Pipeline", definitions)
    for registry in registries:
        definitions[registry.protocol.__name__] = _slot(registry, definitions)
    keys = schema["properties"]
    keys["shared"]["additionalProperties"] = {
        "anyOf": [_pointer(registry.protocol.__name__) for registry in registries]
    }
    # A planner may also be a trained folder, or null to leave it out; and names may be listed.
    keys["planners"] |= {
        "type": ["object", "array"],
        "additionalProperties": {"anyOf": [_pointer("Planner"), {"type": ["string", "null"]}]},
        "items": {"enum": sorted(registries.planners.entries)},
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {**dialect, **schema, "$defs": definitions}


def _slot(registry: Registry[Any], definitions: dict[str, Any]) -> dict[str, Any]:
    choices: list[Any] = [{"enum": sorted(registry.entries)}, REF]
    if registry.kind == "datasets":
        choices.append({"type": "string", "pattern": "[/.]", "description": "A file or a folder."})
    for name, entry in sorted(registry.entries.items()):
        options = _options(entry.component, f"{registry.kind}.{name}", definitions)
        options["properties"] = {"use": {"const": name}, **options["properties"]}
        options["required"] = ["use", *options.get("required", [])]
        choices.append(options)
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
    described = {"type", "$ref", "anyOf"} & linked.keys() and "title" in linked
    if described and (isinstance(linked.get("default"), dict | list) or "format" in linked):
        linked.pop("default", None)
    return linked


def _pointer(name: str) -> dict[str, str]:
    return {"$ref": f"#/$defs/{name}"}
