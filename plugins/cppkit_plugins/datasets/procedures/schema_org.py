"""schema.org's Recipe and HowTo, as JSON-LD or in a saved web page."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bs4 import Tag

from cppkit import InputError
from cppkit_plugins.datasets.procedures.blocks import blocks_of, parse_html
from cppkit_plugins.datasets.procedures.cues import is_generic, is_of_safety, role_of, warning_in
from cppkit_plugins.datasets.procedures.document import Document, WrittenStep, joined, one_line
from cppkit_plugins.datasets.procedures.outline import outlined
from cppkit_plugins.datasets.procedures.steps import listed_steps
from cppkit_plugins.datasets.procedures.typed import NUMBER, STEP_NUMBER, recognized

_STEPS = ("recipeinstructions", "step", "steps")
_SUPPLIES = ("recipeingredient", "ingredients", "supply", "tool")
_RUN_IN_NUMBER = re.compile(r"(?<=[.!:)]) +(?=(?:Step )?\d{1,2}[.):] +[A-Z])")


def read_json_ld(text: str) -> list[Document]:
    try:
        return _documents(_parsed(text))
    except json.JSONDecodeError as error:
        raise InputError(f"It is not JSON: {error}.") from None


def read_page(text: str) -> list[Document]:
    """By its JSON-LD, else its microdata, else its headings and lists."""
    page = parse_html(text)
    data = []
    for script in page.find_all("script", type=re.compile(r"(?i)ld\+json")):
        with suppress(json.JSONDecodeError):  # another script's fault is not the recipe's
            data.append(_parsed(re.sub(r"^[^[{]*(\[CDATA\[)?[^[{]*", "", script.get_text())))
    data += map(_microdata, page.find_all(itemtype=re.compile(r"/(Recipe|HowTo)/?$")))
    if documents := _documents(data):
        return documents[:1]  # any others are related recipes
    document = outlined(blocks_of(page.find("main") or page))
    document.title = document.title or (one_line(page.title.get_text()) if page.title else "")
    return [document]


def _parsed(text: str) -> Any:
    # Sites write keys in any case, raw line breaks in strings, and a semicolon after the end.
    decoder = json.JSONDecoder(
        strict=False, object_hook=lambda node: {_short(k): v for k, v in node.items()}
    )
    return decoder.raw_decode(text.strip())[0]


def _microdata(scope: Tag) -> dict[str, Any]:
    node: dict[str, Any] = {"@type": str(scope.get("itemtype"))}
    for tag in scope.find_all(itemprop=True):
        if tag.find_parent(itemscope=True) is scope:
            value = tag.get("content") or tag.get("src") or tag.decode_contents()
            has_fields = tag.has_attr("itemscope") and tag.find(itemprop=True)
            node.setdefault(_short(str(tag["itemprop"])), []).append(
                _microdata(tag) if has_fields else value
            )
    return node


def _documents(data: Any) -> list[Document]:
    nodes = list(_nodes(data))
    by_id = {str(node["@id"]): node for node in nodes if "@id" in node and len(node) > 1}
    documents: list[Document] = []
    for node in sorted(nodes, key=lambda node: not _is(node, "recipe")):
        if _is(node, "recipe") or _is(node, "howto"):
            given: Any = next((node[key] for key in _STEPS if node.get(key)), [])
            supplies = [_plain(each) for key in _SUPPLIES for each in _many(node.get(key))]
            title = _plain(node.get("name") or node.get("headline"))
            steps = [step for step in _steps(given, "", by_id) if re.search(r"\w", step.text)]
            if steps and all(steps != other.steps for other in documents[-1:]):
                warnings = list(_warnings(given, by_id))
                documents.append(Document(title, steps, list(filter(None, supplies)), warnings))
    return documents


def _warnings(given: Any, by_id: dict[str, Any]) -> Iterator[str]:
    for node in _nodes(given):
        name, inner = _plain(node.get("name")), node.get("itemlistelement")
        if _is(node, "howtotip"):
            yield from filter(None, [warning_in(_plain(node))])
        elif inner and role_of(name) == "aside" and is_of_safety(name):
            yield from (step.text for step in _steps(inner, "", by_id))


def _nodes(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
        data = list(data.values())
    for item in data if isinstance(data, list) else []:
        yield from _nodes(item)


def _steps(given: Any, section: str, by_id: dict[str, Any]) -> Iterator[WrittenStep]:
    items = [
        by_id.get(str(item.get("@id")), item) if isinstance(item, dict) and len(item) == 1 else item
        for item in _many(given)
    ]
    if all(isinstance(item, dict) and str(item.get("position")).isdecimal() for item in items):
        positions = [int(item["position"]) for item in items]
        if len(set(positions)) == len(items):
            items.sort(key=lambda item: int(item["position"]))
    for item in items:
        if isinstance(item, list):
            yield from _steps(item, section, by_id)
        elif isinstance(item, str) and len(items) == 1:
            yield from _steps_of_text(item, section)
        elif isinstance(item, str) or (isinstance(item, dict) and not _is(item, "howtotip")):
            node = item if isinstance(item, dict) else {"text": item}
            name, inner = _plain(node.get("name")), node.get("itemlistelement") or node.get("item")
            if inner and not _is(node, "howtostep"):
                if role_of(name) in (None, "steps"):
                    yield from _steps(
                        inner, section if is_generic(name) else name or section, by_id
                    )
                continue
            text = _plain(node.get("text") or node.get("description"))
            for part in [] if text else _many(inner):
                text = text if _is(part, "howtotip") else joined(text, _plain(part))
            if text := _unnumbered(text or name):
                yield WrittenStep(text, section, _pictures(node))


def _steps_of_text(text: str, section: str) -> list[WrittenStep]:
    """All the instructions in one string: a list, lines, or numbers run into a paragraph."""
    text = html.unescape(text).strip()
    if NUMBER.match(text) or STEP_NUMBER.match(text):
        text = _RUN_IN_NUMBER.sub("\n", text)
    blocks = list(blocks_of(parse_html(text)))
    marked = list(recognized(blocks))
    steps = listed_steps(marked, "numbered", section) or listed_steps(marked, "bullet", section)
    lines = [_unnumbered(one_line(line)) for block in blocks for line in block.text.split("\n")]
    if len(lines) == 1:
        lines = re.split(r"(?<=[a-z)]{2}[.!]) +(?=[A-Z])", lines[0])
    return steps or [WrittenStep(line, section) for line in lines if line]


def _unnumbered(text: str) -> str:
    mark = STEP_NUMBER.match(text) or NUMBER.match(text)
    return text[mark.end() :] if mark else text


def _plain(value: Any) -> str:
    """A value as text. Sites put markup in it, and escape it once or twice."""
    if isinstance(value, list):
        return _plain(value[0]) if value else ""
    if isinstance(value, dict):
        return _plain(value.get("text") or value.get("name") or value.get("@value"))
    text = "" if value is None else str(value)
    if "<" in text or "&" in text:
        text = " ".join(block.text for block in blocks_of(parse_html(html.unescape(text))))
    return one_line(text)


def _pictures(node: dict[str, Any]) -> list[str]:
    images = _many(node.get("image"))
    found = (i.get("url") or i.get("contenturl") if isinstance(i, dict) else i for i in images)
    return [source for source in found if isinstance(source, str) and source]


def _is(node: Any, kind: str) -> bool:
    return isinstance(node, dict) and kind in (_short(str(t)) for t in _many(node.get("@type")))


def _short(name: str) -> str:
    """ "schema:Recipe" and "https://schema.org/Recipe" are "recipe"."""
    return re.split(r"[/:]", name.rstrip("/"))[-1].lower()


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
