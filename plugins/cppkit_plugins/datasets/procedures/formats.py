"""A reader for each kind of file. The parsers are imported here, and so only when one is read."""

import io
import re
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import mammoth
import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from cppkit import InputError
from cppkit_plugins.datasets.procedures.blocks import Block, blocks_of, parse_html
from cppkit_plugins.datasets.procedures.cues import instructs
from cppkit_plugins.datasets.procedures.document import Document, WrittenStep, one_line
from cppkit_plugins.datasets.procedures.outline import outlined
from cppkit_plugins.datasets.procedures.pictures import keep_embedded
from cppkit_plugins.datasets.procedures.schema_org import read_json_ld, read_page

MAX_MARKDOWN_LINES = 10_000
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_WORD_XML_BYTES = 10 * 2**20
_WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Subtitle'] => aside:fresh
p[style-name='Caption'] => aside:fresh
p[style-name='caption'] => aside:fresh
p[style-name='Quote'] => aside:fresh
p[style-name='Intense Quote'] => aside:fresh
p[style-name^='toc'] => !
p[style-name='List Number'] => ol > li:fresh
p[style-name='List Number 2'] => ul|ol > li > ol > li:fresh
p[style-name='List Bullet 2'] => ul|ol > li > ul > li:fresh
"""


def read_markdown(text: str) -> list[Document]:
    if text.count("\n") > MAX_MARKDOWN_LINES:
        raise InputError(f"It has more than the limit of {MAX_MARKDOWN_LINES:,} lines.")
    # What site generators and wikis add: TOML front matter, shortcodes, ":::" notes, [[links]].
    toml = re.match(r"(?s)\+\+\+\n.*?\n\+\+\+\n", text)
    named = re.search(r"""(?m)^title *= *["'](.*)["']""", toml[0]) if toml else None
    text = re.sub(r"\{\{[<%][^{}]*[>%]\}\}|\{%[^{}]*%\}", "", text[toml.end() if toml else 0 :])
    text = re.sub(r"(?m)^( *):{3,} ?\w.*\n((?:(?! *:::).*\n){1,40}) *:{3,} *$", _quoted, text)
    text = re.sub(r"(!?)\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\]", _wiki_link, text)
    parser, env = _markdown(), dict[str, Any]()
    tokens = parser.parse(text.lstrip("\n"), env)
    front = tokens[0].content if tokens and tokens[0].type == "front_matter" else ""
    page = parse_html(parser.renderer.render(tokens, parser.options, env))
    return [outlined(blocks_of(page), named[1] if named else _front_title(front))]


def read_plain_text(text: str) -> list[Document]:
    # A first line that gives no command, above some that do, is a title.
    first, _, rest = text.strip().partition("\n")
    is_title = first[-1:].isalnum() and first[0].isalpha() and not instructs(first)
    if re.match(r"(?i)title: ", first) or (is_title and rest[:1].isupper() and instructs(rest)):
        text = f"{re.sub(r'(?i)^title: +', '', first)}\n\n{rest}"
    # An indented paragraph belongs to the item above it.
    paragraphs = re.split(r"\n\s*\n(?![ \t])", re.sub(r"(?m)^#+ +(.*)", r"\1\n---", text))
    return [outlined(Block("paragraph", paragraph.strip("\n")) for paragraph in paragraphs)]


def read_cooklang(text: str) -> list[Document]:
    try:
        import cooklang
    except ImportError:
        raise InputError("Cooklang's parser, cooklang-bindings, is not installed.") from None
    recipe = cooklang.parse(text)
    steps = [
        WrittenStep(one_line(step.text), section.name or "")
        for section in recipe.sections
        for step in section.steps
        if step.text.strip()
    ]
    needed: list[cooklang.Ingredient | cooklang.Cookware] = [*recipe.ingredients, *recipe.cookware]
    supplies = [one_line(f"{each.quantity or ''} {each.name}") for each in needed]
    return [Document(recipe.title or "", steps, list(dict.fromkeys(supplies)))]


def read_word(data: bytes) -> list[Document]:
    if not zipfile.is_zipfile(file := io.BytesIO(data)):
        raise InputError("It is not a Word document, or it has a password.")
    parts = zipfile.ZipFile(file).infolist()
    xml = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
    if xml > MAX_WORD_XML_BYTES or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"Unpacked, it is over the limit of {MAX_WORD_XML_BYTES // 2**20} MB of text "
            f"or {MAX_UNPACKED_BYTES // 2**20} MB in all."
        )
    converted = mammoth.convert_to_html(
        file,
        style_map=_WORD_STYLES,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(_embedded),
    )
    page = parse_html(converted.value)
    for footnote in page.select("li[id^=footnote-], li[id^=endnote-]"):
        footnote.decompose()
    return [outlined(blocks_of(page))]


TEXT_READERS: dict[str, Callable[[str], list[Document]]] = {
    "markdown": read_markdown,
    "text": read_plain_text,
    "cooklang": read_cooklang,
    "json": read_json_ld,
    "page": read_page,
}


@cache
def _markdown() -> MarkdownIt:
    # Without indented code, since a list that is indented too far is still a list.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    return parser.use(front_matter_plugin).use(admon_plugin).use(footnote_plugin)


def _quoted(note: re.Match[str]) -> str:
    return "".join(f"{note[1]}> {line.strip()}\n" for line in note[2].splitlines())


def _wiki_link(link: re.Match[str]) -> str:
    return f"![](<{link[2]}>)" if link[1] else link[3] or link[2]


def _front_title(front: str) -> str:
    """Only the title's entry is parsed, so a slip elsewhere in the front matter does no harm."""
    if not (entry := re.search(r"(?im)^title:(.*(?:\n +.*)*)", front)):
        return ""
    try:
        title = yaml.load(entry[1], yaml.BaseLoader)
    except yaml.YAMLError:
        title = None
    return one_line(title if isinstance(title, str) else entry[1])


def _embedded(image: Any) -> dict[str, str]:
    with image.open() as file:
        return {"src": keep_embedded(file.read(), Path(image.content_type or "").name)}
