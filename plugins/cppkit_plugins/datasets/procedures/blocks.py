"""HTML as a flat list of headings, paragraphs and list items. Markdown and Word come this way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

from cppkit_plugins.datasets.procedures.document import joined, one_line

Kind = Literal["heading", "paragraph", "numbered", "bullet", "row", "note"]
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN = ("head", "script", "style", "nav", "footer", "template", "noscript", "button", "svg")
_STRUCK = ("s", "del", "strike")
_ASIDES = ("blockquote", "aside", "figcaption")
_BLOCKS = {*_HEADINGS, *_ASIDES, "p", "div", "ol", "ul", "li", "table", "pre", "details", "summary"}
_BLOCKS |= {"section", "article", "main", "header", "body", "html", "figure", "dl", "dt", "dd"}
_STEP_COLUMN = re.compile(r"(?i)\b(step|action|instruction|direction|procedure|task|what to do)")
_SUPPLY_COLUMN = re.compile(r"(?i)\b(qty|quantity|count|amount|part|ingredient|tool|date)")


@dataclass
class Block:
    kind: Kind
    text: str = ""  # a paragraph keeps its lines
    depth: int = 0  # a heading's level, or how many list items it lies within
    pictures: list[str] = field(default_factory=list)
    is_bold: bool = False


def parse_html(html: str) -> BeautifulSoup:
    return BeautifulSoup(f"<div>{html}</div>", "html.parser")  # bare text may look like a path


def blocks_of(parent: Tag, depth: int = 0) -> Iterator[Block]:
    inline: list[Tag | NavigableString] = []
    for node in parent.children:
        if type(node) is NavigableString:  # comments are of a subclass
            inline.append(node)
        elif not isinstance(node, Tag) or node.name in _UNSEEN:
            continue
        elif node.name in _BLOCKS or node.find(_BLOCKS):
            yield from _paragraph(inline, depth)
            inline = []
            yield from _block(node, depth)
        else:
            inline.append(node)
    yield from _paragraph(inline, depth)


def _block(tag: Tag, depth: int) -> Iterator[Block]:
    classes = tag.get_attribute_list("class")
    if tag.name in _HEADINGS:
        yield Block("heading", one_line(_text(tag)), int(tag.name[1]), _pictures(tag))
    elif tag.name == "li":
        yield from _item(tag, depth)
    elif tag.name == "table":
        yield from _table(tag, depth)
    elif tag.name == "pre":
        yield Block("paragraph", one_line(_text(tag)), depth)
    elif tag.name in _ASIDES or "admonition" in classes or "footnotes" in classes:
        label = f"{classes[1].capitalize()}: " if "admonition" in classes[:-1] else ""
        for title in tag.select(".admonition-title"):
            title.decompose()
        yield Block("note", label + one_line(_text(tag)), depth, _pictures(tag))
    elif tag.name != "details" or tag.find("ol"):  # what is folded away is an aside
        yield from blocks_of(tag, depth)


def _item(tag: Tag, depth: int) -> Iterator[Block]:
    links = "".join(link.get_text() for link in tag.select("a[href^='#']"))
    if links and "".join(links.split()) == "".join(tag.get_text().split()):
        return  # a table of contents
    inner = list(blocks_of(tag, depth + 1))
    has_text = inner and inner[0].kind in ("paragraph", "heading")
    first = inner.pop(0) if has_text else Block("paragraph")
    kind: Kind = "numbered" if tag.parent and tag.parent.name == "ol" else "bullet"
    yield Block(kind, re.sub(r"^\[[ xX]\] ", "", first.text), depth, first.pictures, first.is_bold)
    yield from inner


def _table(table: Tag, depth: int) -> Iterator[Block]:
    rows = [row.find_all(("td", "th"), recursive=False) for row in table.find_all("tr")]
    rows = [row for row in rows if row]
    texts = [[_cell(cell) for cell in row] for row in rows]
    if not rows or table.find(_HEADINGS) or max(map(len, rows)) == 1:  # it only lays the page out
        for cells in rows:
            for cell in cells:
                yield from blocks_of(cell, depth)
        return
    named = [place for place, text in enumerate(texts[0]) if _STEP_COLUMN.match(text)]
    has_header = (bool(named) and not re.search(r"\d", texts[0][0])) or rows[0][0].name == "th"
    has_header |= texts[0][0].lower() in ("#", "no", "no.")
    body = texts[has_header:]
    is_counted = all(re.fullmatch(r"(?i)(step )?\d+[.)]?", row[0]) for row in body if row[1:])
    is_of_steps = (named and has_header) or (
        is_counted and not _SUPPLY_COLUMN.search(str(texts[0]))
    )
    if len(body) < 2 and not named:
        is_of_steps = False
    width = max(map(len, rows))
    sizes = [sum(len(row[at]) for row in body if row[at:]) for at in range(width)]
    wordy = [at for at in named if has_header and sizes[at] > 7 * len(body)]
    column = max(wordy or range(width), key=sizes.__getitem__)
    for cells, row in zip(rows[has_header:], body, strict=True):
        pictures = [picture for cell in cells for picture in _pictures(cell)]
        if not is_of_steps:
            yield Block("row", " ".join(filter(None, row[:2])), depth, pictures)
        elif len(row) == 1:
            yield Block("paragraph", row[0], depth, pictures, is_bold=True)
        else:
            yield Block("numbered", "".join(row[column : column + 1]), depth, pictures)


def _cell(cell: Tag) -> str:
    text = ""
    for block in blocks_of(cell):
        text = joined(text, block.text)
    return text


def _paragraph(nodes: list[Tag | NavigableString], depth: int) -> Iterator[Block]:
    text = "".join(map(_text, nodes)).strip()
    tags = [node for node in nodes if isinstance(node, Tag)]
    pictures = [picture for tag in tags for picture in _pictures(tag)]
    bold = "".join(_text(tag) for tag in tags if tag.name in ("strong", "b")).strip()
    if text or pictures:
        yield Block("paragraph", text, depth, pictures, bold.rstrip(":") == text.rstrip(":") != "")


def _text(node: object) -> str:
    if not isinstance(node, Tag):
        return str(node) if type(node) is NavigableString else ""
    if node.name in _UNSEEN + _STRUCK or (node.name == "sup" and node.find("a")):  # a footnote
        return ""
    inner = "".join(map(_text, node.children))
    if node.name == "br":
        return "" if str(node.next_sibling).startswith("\n") else "\n"
    return f"{inner}\n" if node.name in _BLOCKS else inner


def _pictures(tag: Tag) -> list[str]:
    images = [tag] if tag.name == "img" else tag.find_all("img")
    return [str(image["src"]) for image in images if image.get("src")]
