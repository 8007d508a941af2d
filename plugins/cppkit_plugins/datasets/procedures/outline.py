"""Which blocks of a document are its title, its supplies and its steps.

Numbers are the surest sign of a step, and a heading such as "Directions" the next. Only a document
with neither is searched for sentences that give a command.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from cppkit import InputError
from cppkit.text import mentions
from cppkit_plugins.datasets.procedures.blocks import Block
from cppkit_plugins.datasets.procedures.cues import (
    Role,
    begins_with_verb,
    instructs,
    is_generic,
    is_of_safety,
    role_of,
    warning_in,
)
from cppkit_plugins.datasets.procedures.document import Document, WrittenStep, joined, one_line
from cppkit_plugins.datasets.procedures.steps import listed_steps, one_step, prose_steps
from cppkit_plugins.datasets.procedures.typed import (
    LABEL,
    NUMBER,
    ROLE_LABEL,
    STEP_NUMBER,
    recognized,
)

MAX_BLOCKS = 5_000


@dataclass
class _Section:
    name: str = ""
    level: int = 0
    role: Role | None = None
    parent: "_Section | None" = None
    is_step: bool = False  # its heading is numbered
    blocks: list[Block] = field(default_factory=list)

    def has(self, *kinds: str) -> bool:
        return any(block.kind in kinds and block.text for block in self.blocks)


def outlined(blocks: Iterable[Block], title: str = "") -> Document:
    found = list(islice(recognized(blocks), MAX_BLOCKS + 1))
    if len(found) > MAX_BLOCKS:
        raise InputError(f"It has more than the limit of {MAX_BLOCKS:,} paragraphs and items.")
    found = [block for block in found if block.text or block.pictures or block.depth]
    if heading := _title(found, title):
        title = title or one_line(heading.text)
        found = [block for block in found if block is not heading]
    inline = [block.text for block in found if block.depth < 0]
    sections = _sections(block for block in found if block.depth >= 0)
    supplies = [line for section in sections for line in _supplies(section)]
    steps = _marked_steps(sections) or _unmarked_steps(sections)
    warnings = [line for section in sections for line in _warnings(section)]
    return Document(title, steps, inline + supplies, warnings)


def _title(blocks: list[Block], known: str) -> Block | None:
    texts = [block for block in blocks if block.text]
    headings = [block for block in texts if block.kind == "heading"]
    for block in [*(each for each in headings[:1] if each.depth == 1), *texts[:1]]:
        text = block.text
        is_top = block.kind == "heading" and [h for h in headings if h.depth == 1] == [texts[0]]
        if is_top and block is texts[0] and role_of(text) == "steps" and not is_generic(text):
            return block  # "Assembly"
        if role_of(NUMBER.sub("", text, 1)) or STEP_NUMBER.match(text) or NUMBER.match(text):
            continue
        if block.kind == "heading":
            peers = [each for each in headings if each.depth == block.depth and each is not block]
            is_alone = all(role_of(peer.text) or STEP_NUMBER.match(peer.text) for peer in peers)
            is_above = any(each.depth < block.depth for each in headings) and block.depth == LABEL
            if block.depth == 1 or (not known and (is_alone or is_above)):
                return block
        elif block.kind == "paragraph" and not known and _is_bare(text):
            is_one_of_many = all(b.kind == "paragraph" and _is_bare(b.text) for b in texts[1:3])
            if not (is_one_of_many and begins_with_verb(text)):
                return block
    return None


def _is_bare(text: str) -> bool:
    is_sentence = text.endswith((".", ":")) or text.startswith(("This ", "These ", "Here ", "We "))
    return "\n" not in text and len(text.split()) <= 16 and not is_sentence


def _sections(blocks: Iterable[Block]) -> list[_Section]:
    root = _Section()
    sections = [root]
    for block in blocks:
        current = sections[-1]
        if block.kind == "heading":
            parent = current
            while parent.parent and (parent.level >= block.depth or _is_passing(parent)):
                parent = parent.parent
            sections.append(_section(block, parent))
            block = Block("paragraph", pictures=block.pictures)
        elif block.kind == "numbered" and _is_over(current):
            sections.append(_resumed(sections))
        sections[-1].blocks.append(block)
    return sections


def _section(heading: Block, parent: _Section) -> _Section:
    step = STEP_NUMBER.match(heading.text)
    number = step or NUMBER.match(heading.text)
    name = heading.text[number.end() if number else 0 :].rstrip(": ")
    role: Role | None = "steps" if step else role_of(name, loosely=parent.role is None)
    if role is None and parent.role == "steps" and role_of(name, loosely=True) == "aside":
        role = "aside"
    is_step = bool(step or (number and not role))
    name = "" if is_generic(name) else name
    return _Section(name, heading.depth, role or parent.role, parent, is_step)


def _is_passing(section: _Section) -> bool:
    """A label such as "Note:" holds only what comes right after it."""
    return section.level >= ROLE_LABEL and section.role == "aside"


def _is_over(section: _Section) -> bool:
    """Whether numbers here begin the steps, after a list or note that no heading has closed."""
    if section.has("numbered"):
        return False
    if section.role == "supplies":
        return len(list(_supplies(section))) > 1 or section.has("bullet")
    return _is_passing(section) and section.has("paragraph", "bullet")


def _resumed(sections: list[_Section]) -> _Section:
    before = next(s for s in reversed(sections) if s.role in (None, "steps"))
    return replace(before, blocks=[])


def _supplies(section: _Section) -> Iterator[str]:
    if section.role == "supplies":
        is_listed = section.has("bullet", "numbered", "row")
        for block in section.blocks:
            if block.kind in ("bullet", "numbered", "row") and block.text:
                yield block.text
            elif block.kind == "paragraph" and not is_listed and not _is_command(block):
                yield from filter(None, map(one_line, block.text.split("\n")))


def _warnings(section: _Section) -> Iterator[str]:
    """All that a section on safety says, and elsewhere the notes that warn."""
    above: _Section | None = section
    while above and above.role == "aside" and not is_of_safety(above.name):
        above = above.parent
    warns = bool(above and above.role == "aside")
    items: list[str] = []
    lead = ""  # "Never:" belongs to each item below it
    for block in section.blocks:
        text = one_line(block.text)
        if not warns:
            items.append(warning_in(text) if block.kind == "note" else "")
        elif block.kind == "paragraph" and text.endswith(":"):
            lead = text
        elif block.depth and items:
            items[-1] = joined(items[-1], text)
        elif text:
            lead = "" if block.kind == "paragraph" else lead
            items.append(joined(lead, warning_in(text) or text))
    yield from filter(None, items)


def _is_command(block: Block) -> bool:
    """Among supplies, where "oil for frying" is none."""
    return block.kind == "paragraph" and block.text.endswith(".") and instructs(block.text)


def _marked_steps(sections: list[_Section]) -> list[WrittenStep]:
    steps: list[WrittenStep] = []
    sections = [section for section in sections if section.role in (None, "steps")]
    is_announced = any(section.role for section in sections)
    is_numbered = any(section.is_step or section.has("numbered") for section in sections)
    parents = {id(section.parent) for section in sections if section.role}
    for section in sections:
        if section.has("numbered"):
            steps += listed_steps(section.blocks, "numbered", section.name)
        elif section.is_step and (section.role or not is_announced):
            steps += _headed_step(section)
        elif section.role and not _is_variation(section):
            found = _announced_steps(section, id(section) in parents)
            if any(instructs(step.text) for step in found) or not (
                is_numbered or _are_facts(found)
            ):
                steps += found
    return steps


def _announced_steps(section: _Section, has_subsections: bool) -> list[WrittenStep]:
    name, blocks = section.name, section.blocks
    if section.has("bullet") and not _is_prose(section):
        return listed_steps(blocks, "bullet", name)
    if has_subsections and _commands(section, "paragraph") < (1 if name else 2):
        return []  # it only introduces them
    return _headed_step(section) if begins_with_verb(name) else prose_steps(blocks, name)


def _are_facts(steps: list[WrittenStep]) -> bool:
    """Such as "Total time: 30 mins" and "Serves 6"."""
    is_terse = all(len(step.text.split()) < 5 for step in steps)
    return is_terse and any(": " in step.text for step in steps)


def _is_variation(section: _Section) -> bool:
    """Bullets below a numbered list, as under "For a cheese omelette"."""
    return bool(section.parent and section.parent.has("numbered") and section.has("bullet"))


def _is_prose(section: _Section) -> bool:
    """Whether paragraphs give the commands, and any bullets only details."""
    return _commands(section, "paragraph") > max(1, _commands(section, "bullet"))


def _commands(section: _Section, kind: str) -> int:
    return sum(block.kind == kind and instructs(block.text) for block in section.blocks)


def _headed_step(section: _Section) -> list[WrittenStep]:
    step = one_step(section.blocks, section.parent.name if section.parent else "")
    if not mentions(step.text, section.name):  # no "Drill. Drill four holes."
        step.text = joined(section.name, step.text)
    return [step] if step.text else []


def _unmarked_steps(sections: list[_Section]) -> list[WrittenStep]:
    steps: list[WrittenStep] = []
    for section in sections:
        blocks, name = section.blocks, section.name
        if section.role == "supplies":  # the steps may follow with no heading of their own
            blocks, name = list(filter(_is_command, blocks)), ""
        elif section.role:
            continue
        if _are_commands(bullets := listed_steps(blocks, "bullet", name)):
            steps += bullets
        elif begins_with_verb(name):
            steps += _headed_step(section)
        elif _are_commands(paragraphs := prose_steps(blocks, name, has_preamble=True)):
            steps += paragraphs
    return steps if len(steps) > 1 else []


def _are_commands(steps: list[WrittenStep]) -> bool:
    return 2 * sum(instructs(step.text) for step in steps) >= max(len(steps), 1)
