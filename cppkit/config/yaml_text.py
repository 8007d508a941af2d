"""YAML from users: within limits, with no key given twice, and with faults that name their line."""

from pathlib import Path
from typing import Any

import yaml

from cppkit.errors import InputError
from cppkit.files import read_text

MAX_BYTES = 2**20
MAX_DEPTH = 40
MAX_VALUES = 100_000  # with aliases expanded


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key '{key.value}' is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"  # a planner may be called `no` or `10`
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path, MAX_BYTES), str(path))


def parse_yaml(text: str, source: str) -> Any:
    try:
        _check_size(text, source)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "Check its indentation, colons and quotes."
        if "\\t" in str(error.problem):
            hint = "YAML takes spaces, not tabs."
        elif "\xa0" in text or "```" in text:
            hint = "Pasting may have brought a no-break space or a ``` fence. Take them out."
        raise InputError(f"{source}{line}: {error.problem}.", hint) from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{source} is not YAML: {str(error).splitlines()[0]}.") from None


def dump_yaml(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)


def _check_size(text: str, source: str) -> None:
    """Count on the event stream, since a few aliases can stand for billions of values."""
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            sizes[event.anchor] = MAX_VALUES  # an alias inside its own anchor never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(open_nodes) > MAX_DEPTH:
            raise InputError(f"{source} nests deeper than the limit of {MAX_DEPTH} levels.")
        if total > MAX_VALUES:
            raise InputError(
                f"{source} is past the limit of {MAX_VALUES:,} values, with aliases expanded."
            )
