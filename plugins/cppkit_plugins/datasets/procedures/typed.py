"""Structure that an author typed and did not mark up: "1)", "Step 2", "Tools:", a line in bold."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cppkit_plugins.datasets.procedures.blocks import Block
from cppkit_plugins.datasets.procedures.cues import (
    begins_with_verb,
    instructs,
    is_generic,
    note_kind,
    role_of,
)
from cppkit_plugins.datasets.procedures.document import one_line

# Below every real heading. "Ingredients:" stands above "For the sauce:".
ROLE_LABEL, LABEL = 7, 8
STEP_NUMBER = re.compile(
    r"(?i)(?:step|schritt|[ée]tape|paso) ?#?(?:\d+(?:\.\d+)*|one|two|three|four|five|six|seven"
    r"|eight|nine|ten)\b(?: of \d+)?(?: ?[.):\-\u2013\u2014])?\s*"
)
NUMBER = re.compile(
    r"(?P<dotted>\d{1,2}(?:\.\d{1,2})+)\.?\s+(?=[A-Z][a-z])(?!Tbsp|Tsp|Cup|Lb|Oz)"
    r"|\(?(?P<number>\d{1,3})(?:\.\)|[.)\u3001](?!\d)|:\s|\s[-\u2013]\s(?!\d)|\t)\s*"
)
_LETTER = re.compile(r"\(?(?:[a-z]|[ivx]{2,4})[.)]\s+")
_BULLET = re.compile(r"(?:[-*+\u2013\u2014]\s+|[•·▪◦●►☐\uf0b7]\s*|-(?=[A-Za-z]))(?:\[[ xX]\] )?")
_RULE = re.compile(r"[-=_*~]{3,}")


def recognized(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if block.kind == "paragraph" and block.text:
            yield from (found for part in _split(block) for found in _labelled(part))
        elif block.kind in ("numbered", "bullet"):
            yield from _unrolled(block)
        else:
            yield block


def _unrolled(item: Block) -> Iterator[Block]:
    """Markdown takes a note, and a list that is indented too far, for more lines of the item."""
    lines = [line.strip() for line in item.text.split("\n")]
    ends = (at for at, line in enumerate(lines) if at and _is_own(line, item.kind))
    end = next(ends, len(lines))
    yield from _labelled(replace(item, text=" ".join(lines[:end])))
    for part in _split(Block("paragraph", "\n".join(lines[end:]), item.depth)):
        is_within = part.kind == "paragraph"
        yield from _labelled(replace(part, depth=part.depth + is_within)) if part.text else ()


def _is_own(line: str, kind: str) -> bool:
    number = NUMBER.match(line)
    is_item = number and int(number["number"] or 0) < 40 and line[number.end() :][:1].isupper()
    return bool(note_kind(line) or (_BULLET.match(line) if kind == "bullet" else is_item))


def _split(paragraph: Block) -> list[Block]:
    """A line that has a mark begins an item, and the lines that follow it are wrapped."""
    parts: list[Block] = []
    lines = paragraph.text.expandtabs(4).split("\n")
    margin, last, is_open = None, 0, False
    for place, (raw, typed) in enumerate(zip(lines, paragraph.text.split("\n"), strict=True)):
        line, indent = typed.strip(), len(raw) - len(raw.lstrip())
        is_indented = indent >= (0 if margin is None else margin) + 2
        number, below = NUMBER.match(line), lines[place + 1 : place + 2]
        if number and number["number"] and is_open and not is_indented:
            # A wrapped sentence may end in a number: "bake at / 180. Then".
            number = number if int(number["number"]) <= last + 2 or not last else None
        part = replace(paragraph, text=line, pictures=[])
        if not line or _RULE.fullmatch(line):
            is_open = False
            continue
        if mark := number or (_LETTER.match(line) if not is_open or margin is not None else None):
            is_inner = not number or (is_indented and margin is not None)
            depth = number["dotted"].count(".") if number and number["dotted"] else int(is_inner)
            part = replace(part, kind="numbered", text=line[mark.end() :], depth=part.depth + depth)
            if number and not depth:
                margin, last = indent, int(number["number"])
        elif mark := _BULLET.match(line):
            depth = part.depth + (is_indented and margin is not None)
            part = replace(part, kind="bullet", text=line[mark.end() :], depth=depth)
            margin = indent if margin is None else margin
        elif note_kind(line):
            part.depth += is_indented and margin is not None
        elif is_open and not (STEP_NUMBER.match(line) or _is_heading(line, below, is_open)):
            parts[-1].text += f"\n{line}"
            continue
        parts.append(part)
        is_label = part.kind == "paragraph" and _is_heading(line, below, False)
        is_open = not is_label or (note_kind(line) is not None and not line.endswith(":"))
    if parts:
        parts[-1].pictures = paragraph.pictures
    return parts or [replace(paragraph, text="")]


def _is_heading(line: str, below: list[str], is_open: bool) -> bool:
    name, colon, _ = line.partition(":")
    if (colon or not line.endswith(".")) and role_of(name):
        return not is_open or line[0].isupper()
    is_underlined = bool(below and _RULE.fullmatch(below[0].strip()))
    return is_underlined or (line.endswith(":") and line[0].isupper() and len(line.split()) <= 4)


def _labelled(block: Block) -> Iterator[Block]:
    """Takes labels for headings, and "Note: ..." for a note."""
    text = one_line(block.text)
    name, colon, rest = text.partition(":")
    is_paragraph = block.kind == "paragraph"
    role = role_of(name) if (block.kind != "bullet" and not text.endswith(".")) or colon else None
    if step := STEP_NUMBER.match(text):
        first, _, below = STEP_NUMBER.sub("", block.text, 1).partition("\n")
        is_title = block.is_bold or (len(first.split()) <= 8 and not first.endswith("."))
        if is_paragraph and is_title and not below[:1].islower() and not block.depth:
            yield Block("heading", step[0] + first, LABEL)
            yield replace(block, text=below, is_bold=False)
        else:
            yield replace(block, kind="numbered", text=text[step.end() :])
    elif (
        role
        and not rest
        and not block.depth
        and (is_paragraph or role != "steps" or is_generic(name))
    ):
        yield Block("heading", name, ROLE_LABEL, block.pictures)
    elif note_kind(text) and block.kind != "numbered":
        yield replace(block, kind="note", text=text)
    elif role == "supplies" and rest and block.kind != "numbered":
        yield from (Block("row", item.strip(" ."), -1) for item in re.split(r"[,;] ", rest))
    elif role == "aside" and rest and is_paragraph:
        yield replace(block, kind="note", text=text)
    elif role == "steps" and is_paragraph and instructs(rest):  # not "Preparation: 10 min"
        yield Block("heading", name, ROLE_LABEL)
        yield replace(block, text=rest)
    elif is_paragraph and not block.depth and _is_label(text, block.is_bold):
        yield Block("heading", text.rstrip(":"), LABEL, block.pictures)
    else:
        yield block if is_paragraph else replace(block, text=text)


def _is_label(text: str, is_bold: bool) -> bool:
    is_set_off = is_bold or text.isupper() or (text.endswith(":") and not begins_with_verb(text))
    return is_set_off and len(text.split()) <= 6 and not text.endswith((".", "!"))
