"""Which of a reply's lists are the plan, and which stand beside it.

Structure decides first. What comes before the title of the steps is preamble, and once the steps
have been listed whole, a list that starts afresh under another title is something else. A title's
own words count where a plan comes in titled parts, since an aside then looks like one more part.
"""

import re
from dataclasses import dataclass, field, replace

from cppkit.text.plan_lines import Line

# What a model says around a plan, or in its place.
REMARK = re.compile(
    r"\W{0,4}"
    r"(?:(?:sure|certainly|of course|okay|ok|absolutely|great|sorry|unfortunately|no problem)\W"
    r"|i(?:'m|'d|'ll|'ve)? |here(?:'s| is| are| you)|below (?:is|are)|as an ai|based on"
    r"|(?:in |from )?(?:the|this) (?:image|picture|photo|frame)|there (?:is|are) no|no \w+|nothing"
    r"|none\W*$|n/a|let me know|feel free|enjoy\b|hope |happy |good luck|bon app|that's (?:it|all)"
    r"|(?:could|can|would|do) you|please (?:provide|share|tell|upload)"
    r"|(?:\w+ )?(?:notes?|tips?|alternative|variation):)",
    re.IGNORECASE,
)
STEPS_WORD = re.compile(
    r"\b(?:steps?|plan|instructions|directions|method|procedure|pasos|instrucciones|[ée]tapes"
    r"|preparación|préparation|schritte|zubereitung|anleitung|passos|шаги)\b"
    r"|步骤|步驟|做法|手順|作り方|단계|만드는",
    re.IGNORECASE,
)
# "Steps" and "What is left to do" name all the steps, where "Cooking steps" names a part.
_ALL_STEPS = re.compile(
    rf"(?:(?:the|your|my|next|step.by.step|detailed|action) )*(?:{STEPS_WORD.pattern})(?: .*)?"
    r"|.*\b(?:remain\w*|left|from here|here(?:'s| is| are) .*(?:steps|plan))\b.*"
    r"|.*\b(?:(?<!not )to do(?: next| now)?|do this|follows?|following steps|these steps)"
    r"|how to (?:make|finish|do) .*"
    r"|.{0,6}(?:步骤|步驟|手順).{0,12}",
    re.IGNORECASE,
)
_REVISED = re.compile(r"(?:(?:final|revised|corrected) (?:plan|response)|(?:final )?answer)$", re.I)
_BEHIND = re.compile(
    r"\b(?:already|so far|(?:previous|completed|finished) steps)\b|已完成|已经|完了|済み"
    r"|(?<!to be )(?<!get it )\b(?:done|completed)$"
    r"|^(?:\w+ )?(?:thinking|thoughts?|reasoning|analysis)(?: process| steps)?$",
    re.IGNORECASE,
)
_AHEAD = re.compile(
    r"\b(?:remain\w*|next|left|rest|to (?:finish|complete))\b|^(?:once|when|based|given|since)\b",
    re.IGNORECASE,
)
_INSTEAD = re.compile(
    r"\b(?:alternat\w+|instead|another|(?:option|method|version) [2-9b-d]|mistakes|avoid"
    r"|troubleshooting)\b|^or\b",
    re.IGNORECASE,
)
_WAY = re.compile(r"\w (?:method|version|option|way)$", re.IGNORECASE)
_OTHER_LIST = re.compile(
    r"(?:[\w',&-]+ ){0,8}?(?:shows|see|visible|observations|suggestions|current state|status"
    r"|ingredients|equipment|tools|materials|supplies|notes?|tips?|variations|substitut\w+"
    r"|keywords|conditions|warnings?|precautions|safety|nutrition|storage|shopping list"
    r"|you(?:'ll| will)? need)(?: (?:needed|required|list|(?:for|and|&) .{1,60}|\(.{1,60}\)))?"
    r"|.{0,4}(?:材料|食材|贴士|提示|注意事项|注意点|コツ|ポイント)",
    re.IGNORECASE,
)
# A title that is an instruction, or that leads on from the part before it.
_PART = re.compile(
    r"(?:add|assemble|bake|blend|chop|clean|collect|combine|cook|finish|fry|gather|get|measure|mix"
    r"|prep|prepare|preparation|serve|set|wash|whisk"
    r"|(?!in |on |from |about |why |how |what |with )\w+ the(?= (?!best))"
    r"|then|next|after|once|when (?:it|the|that)|while|meanwhile|finally|lastly|now"
    r"|part|phase|stage|day|to (?:serve|finish|assemble|cook|make the)"
    r"|(?:final|last) steps?)(?![\w'])",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"[\d¼½¾]")
_DID = re.compile(r"(?!shred|embed)[a-z]{2,}[^e\W]ed\b", re.IGNORECASE)
_LONGEST_TITLE = 6  # words; more make a sentence


@dataclass
class _Section:
    """A title, if there is one, with what stands under it."""

    title: Line | None
    lines: list[Line] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.title.words[:200] if self.title else ""

    @property
    def items(self) -> list[Line]:
        return [line for line in self.lines if line.kind != "plain"]

    @property
    def is_part(self) -> bool:
        return bool(_PART.match(self.name))

    @property
    def has_all_steps(self) -> bool:
        return bool(_ALL_STEPS.fullmatch(self.name) or _REVISED.match(self.name))


def without_asides(lines: list[Line]) -> list[Line]:
    sections = _by_content(_by_title(_sections(lines)))
    return [line for section in _by_place(sections) for line in section.lines]


def _sections(lines: list[Line]) -> list[_Section]:
    """A section runs from its title to the next title, or to the start of another list."""
    # "## 2. Steps" numbers the reply's chapters.
    if any(line.number and line.is_title and STEPS_WORD.fullmatch(line.words) for line in lines):
        lines = [replace(x, kind="plain", number=0) if x.rank < 8 else x for x in lines]
    sections, first = [_Section(None)], None
    for at, line in enumerate(lines):
        if _is_title(lines, at):
            line = replace(line, is_title=True) if _is_bare_title(line) else line
            sections.append(_Section(line))
            first = None
        elif first and sections[-1].title and _starts_a_list(lines, at, first):
            sections.append(_Section(None))
        elif line.text and not first:
            first = line
        sections[-1].lines.append(line)
    return sections


def _starts_a_list(lines: list[Line], at: int, first: Line) -> bool:
    line, (earlier, before) = lines[at], lines[at - 2 : at]
    if line.kind == "number" and first.kind != "number":
        return line.indent <= first.indent or first.kind == "plain"
    if line.kind == "number" and line.style != first.style:  # a list in "Step 1" ends at "Step 2"
        return any(line.style)
    if not line.text or before.text or first.kind == "plain" or line.indent > first.indent:
        return False
    if line.kind == "bullet":  # a gap in a list that has no others
        return earlier.kind == "bullet" and [x.kind for x in lines[at + 1 : at + 2]] == ["bullet"]
    return line.number == 1 or (line.kind == "plain" and not any(first.style))


def _is_bare_title(line: Line) -> bool:
    name = line.words
    return " " not in name and bool(STEPS_WORD.fullmatch(name) or _OTHER_LIST.fullmatch(name))


def _is_title(lines: list[Line], at: int) -> bool:
    """Marked as one, or set apart at the head of a new list."""
    line = lines[at]
    if line.kind != "plain" or not line.text:
        return False
    if line.is_title or _is_bare_title(line):
        return True
    after = next((each for each in lines[at + 1 : at + 3] if each.text), line)
    before = next((each for each in reversed(lines[max(at - 2, 0) : at]) if each.text), None)
    if after.kind == "plain" or after.number > 1 or line.indent or (before and before.is_title):
        return False
    if before and before is lines[at - 1] and line.text[0].islower():  # a long step, wrapped
        return False
    restarts = after.number == 1 and bool(before and before.number > 1)
    return restarts or (len(line.text.split()) <= _LONGEST_TITLE and line.text[-1] not in ".!。")


def _by_title(sections: list[_Section]) -> list[_Section]:
    kept: list[_Section] = []
    aside: Line | None = None
    has_list = False
    for section in sections:
        name, title = section.name, section.title
        is_below = aside and title and aside.rank < min(title.rank, 7)
        if aside and not section.has_all_steps and (is_below or name.lower().startswith("for the")):
            continue
        # "Oven method", after "Stovetop method".
        is_second_way = _WAY.search(name) and any(x.items and _WAY.search(x.name) for x in kept)
        aside = title if is_second_way or _names_an_aside(section, has_list) else None
        if not aside:
            kept.append(section)
            has_list |= bool(section.items)
    return kept


def _names_an_aside(section: _Section, follows_a_list: bool) -> bool:
    name = section.name
    # Not "As the eggs are already beaten, do this:".
    if _BEHIND.search(re.split(r"[,.;!] ", name)[-1]) and not _AHEAD.search(name):
        return True
    if _INSTEAD.search(name) and (follows_a_list or not STEPS_WORD.search(name)):
        is_sentence = len(name.split()) > _LONGEST_TITLE
        counts_on = any(item.number > 1 for item in section.items[:1])
        return not counts_on and (follows_a_list or not is_sentence)
    announces_steps = STEPS_WORD.search(name) and not re.match(r"(?i)(?:\w+ )?(?:tip|note)s", name)
    return bool(_OTHER_LIST.fullmatch(name) and not announces_steps and not section.is_part)


def _by_content(sections: list[_Section]) -> list[_Section]:
    """Beside other lists, one of quantities or of things that were done is no list of steps."""

    def is_inert(section: _Section) -> bool:
        texts = [item.words for item in section.items]
        if not (texts and section.title) or section.title.indent or section.has_all_steps:
            return False
        quantities = [text for text in texts if _QUANTITY.match(text)]
        return all(map(_DID.match, texts)) or 2 * len(quantities) > len(texts)

    kept = [section for section in sections if not is_inert(section)]
    return kept if any(section.items for section in kept) else sections


def _by_place(sections: list[_Section]) -> list[_Section]:
    lists = [at for at, section in enumerate(sections) if section.items]
    if len(lists) < 2:
        return sections
    named = [at for at in range(lists[-1] + 1) if sections[at].has_all_steps]
    revised = [at for at in named if _REVISED.match(sections[at].name)]
    start = (
        revised[-1] if revised else next((n for n in named if sections[n].items), max([0, *named]))
    )
    before = [each for each in sections[: 0 if revised else start] if _is_no_preamble(each)]
    if any(each.items and not each.title for each in before):
        return _until_asides(sections)
    return [*before, *_until_asides(sections[start:])]


def _is_no_preamble(section: _Section) -> bool:
    is_steps = section.is_part or STEPS_WORD.search(section.name)
    return not (section.title and section.items) or bool(is_steps)


def _until_asides(sections: list[_Section]) -> list[_Section]:
    """The first list, with those that go on from it."""
    lists = [each for each in sections if each.items]
    numbered = [each for each in lists if any(item.number for item in each.items)]
    # Bullets are the plan only if they come as the answer, or if nothing is numbered.
    is_answer = lists[0].has_all_steps or re.match(r"(?i)$|sure|certainly", lists[0].name)
    main = lists[0] if is_answer or not numbered else numbered[0]
    first = next((item for item in main.items if item.number), main.items[0])
    is_whole = main.has_all_steps or _is_introduction(main)
    kept, last, is_past = [], 0, False
    for section, after in zip(sections, [*sections[1:], None], strict=True):
        counts_on = last and _numbers(section, first)[:1] == [last + 1]
        is_between = after and not _numbers(section, first) and last + 1 in _numbers(after, first)
        # After the steps, "Instructions for the oven" are others, and "Next steps" are more.
        is_more = section.has_all_steps and (_AHEAD.search(section.name) or not first.number)
        is_sibling = section.title and main.title and section.title.rank == main.title.rank
        if (
            not (is_past and section.title and section.items)
            or section.title.indent > first.indent
            or (counts_on or (last and is_between) or section.is_part or is_more)
            or (is_sibling and not is_whole)
        ):
            kept.append(section)
            last = [last, *_numbers(section, first)][-1]
        is_past |= section is main
    return kept


def _is_introduction(section: _Section) -> bool:
    """No title at all, or a sentence, which stands before a whole plan and not before a part."""
    name = section.name
    is_sentence = len(name.split()) > _LONGEST_TITLE or REMARK.match(f"{name} ")
    return not name or bool(is_sentence or re.search(r"(?i)\bto (?:finish|complete)\b", name))


def _numbers(section: _Section, first: Line) -> list[int]:
    peers = (line for line in section.items if line.indent <= first.indent + 1)
    return [line.number for line in peers if line.number and line.style == first.style]
