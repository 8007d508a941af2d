"""The blocks of one section as steps, each with its details and its pictures."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from cppkit_plugins.datasets.procedures.blocks import Block, Kind
from cppkit_plugins.datasets.procedures.cues import explains, instructs, note_kind
from cppkit_plugins.datasets.procedures.document import WrittenStep, joined, one_line


def listed_steps(blocks: Sequence[Block], kind: Kind, section: str) -> list[WrittenStep]:
    """A step for each item of a list. Numbered sub-steps follow it, and bullets are part of it."""
    top = min((block.depth for block in blocks if block.kind == kind), default=0)
    starts = [at for at, b in enumerate(blocks) if b.kind == kind and b.depth == top]
    if not starts:
        return []
    groups = [list(blocks[a:b]) for a, b in pairwise([*starts, len(blocks)])]
    groups[-1] = _without_closing_words(groups, top)
    _place_leading_pictures(blocks[: starts[0]], groups, section)
    steps = listed_steps(blocks[: starts[0]], kind, section)  # the list may begin indented
    for item, *rest in groups:
        inner = next((at for at, b in enumerate(rest) if b.kind == "numbered"), len(rest))
        step = one_step([item, *rest[:inner]], section)
        is_label = len(step.text.split()) <= 5 and (step.text.endswith(":") or item.is_bold)
        if rest[inner:] and (is_label or len(step.text.split()) < 2):
            pictures = Block("paragraph", pictures=step.pictures)
            name = step.text.rstrip(":") or section
            steps += listed_steps([pictures, *rest[inner:]], "numbered", name)
        else:
            steps += [step, *listed_steps(rest[inner:], "numbered", section)]
    return [step for step in steps if step.text]


def prose_steps(
    blocks: Sequence[Block], section: str, has_preamble: bool = False
) -> list[WrittenStep]:
    """A step for each paragraph. One that only explains goes with its neighbour."""
    texts = [block for block in blocks if block.kind == "paragraph" and block.text]
    blocks = [line for block in blocks for line in _lines(block, is_alone=len(texts) == 1)]
    paragraphs = [at for at, b in enumerate(blocks) if b.kind == "paragraph" and b.text]
    commands = [
        at
        for at in paragraphs
        if instructs(blocks[at].text) or not (has_preamble or explains(blocks[at].text))
    ]
    if not (starts := commands or paragraphs):
        return []
    starts = [starts[0] if has_preamble else paragraphs[0], *starts[1:]]
    groups = [list(blocks[a:b]) for a, b in pairwise([*starts, len(blocks)])]
    _place_leading_pictures(blocks[: starts[0]], groups, section)
    return [one_step(group, section) for group in groups]


def one_step(blocks: Sequence[Block], section: str) -> WrittenStep:
    """Notes are left out, but for a caution that is indented under the step."""
    step = WrittenStep("", section)
    for block in blocks:
        if block.kind != "note" or (block.depth and note_kind(block.text) == "caution"):
            step.text = joined(step.text, block.text)
        step.pictures += block.pictures
    return step


def _lines(block: Block, is_alone: bool) -> list[Block]:
    """A paragraph whose every line begins a sentence is a list without marks."""
    lines = [one_line(line) for line in block.text.split("\n")]
    is_list = block.kind == "paragraph" and len(lines) > (1 if is_alone else 3)
    if not (is_list and all(line[:1].isupper() or instructs(line) for line in lines)):
        return [block]
    if any(line[:1].islower() for line in lines) and lines[0][:1].isupper():
        return [block]  # wrapped
    return [*(replace(block, text=t, pictures=[]) for t in lines), replace(block, text="")]


def _without_closing_words(groups: list[list[Block]], top: int) -> list[Block]:
    """What follows a list is no part of its last item, unless each item has such a paragraph."""
    item, *rest = groups[-1]

    def is_loose(block: Block) -> bool:
        return bool(block.text) and block.depth <= top and block.kind != "note"

    is_usual = len(groups) > 1 and all(any(map(is_loose, group[1:])) for group in groups[:-1])
    if is_usual or item.text.endswith(":"):
        return groups[-1]
    return [item, *rest[: next((at for at, b in enumerate(rest) if is_loose(b)), len(rest))]]


def _place_leading_pictures(
    before: Sequence[Block], groups: list[list[Block]], section: str
) -> None:
    """Pictures follow their step, unless the section begins with one and does not end with one."""
    leading = [picture for block in before for picture in block.pictures]

    def is_picture(block: Block) -> bool:
        return bool(block.pictures) and not block.text and not block.depth

    ends = [is_picture(group[-1]) for group in groups]
    each_leads = bool(leading and ends[1:]) and all(ends[:-1]) and not ends[-1]
    if each_leads:
        for group, following in reversed(list(pairwise(groups))):
            following.insert(1, group.pop())
    if section or each_leads:  # at the top of a document, a lone picture shows the result
        groups[0][0] = replace(groups[0][0], pictures=leading + groups[0][0].pictures)
