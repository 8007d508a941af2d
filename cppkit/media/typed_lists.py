"""Steps in a text file: chapters, a tool's export, or a plain list. No line is lost unsaid."""

import re
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

from cppkit.errors import InputError
from cppkit.files import read_text
from cppkit.media.chapters import ARROWS, CLOCKS, DASHES, read_timed_lines, timed_lines
from cppkit.media.cue_formats import MAX_CUE_BYTES, TIMING, read_cues
from cppkit.media.exports import read_export
from cppkit.monitoring import monitor
from cppkit.records.videos import Step

MAX_LINES = 20_000  # a transcript of ten hours has fewer
_LONGEST_LINE = 2000
_NUMBER = re.compile(
    rf"(?i)(?:step ?\d++(?: ?[.):{DASHES}]| )|\(?\d++[.)\u3001\uff0e\uff09]|\d++:(?= )|[①-⑳])"
    r"(?!\d) ?"
)
_BULLET = re.compile(rf"(?:[-*] )?\[[ xX]\] |[{DASHES}{ARROWS}*+☐](?: |(?=[^\W\d]))")
_BARE_NUMBER = re.compile(rf"[#\[(]?(\d++(?:[.,]\d++)*+)[\])]? (?:[{DASHES}|] )?")
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]\([^()\s]*+\)")
_DECORATION = re.compile(r"\*\*|__|`|[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_ITALIC_TIME = re.compile(r"[*_](\d[\d:.,]++)[*_]")
_ADDRESS = re.compile(r"[(<]?https?://\S+")
_HEADING = re.compile(r"#+ .*|.*[:\uff1a]|\*\*[^*]+\*\*|\[.*\]|\u3010.*\u3011|[=~-]{2}.*[=~-]{2}")
_SHOWN = 5  # of the lines that are passed over


def read_typed_list(path: Path) -> list[Step]:
    steps, passed_over = parse_typed_list(path)
    if passed_over:
        shown = ", ".join(f"line {n} ({line[:40]!r})" for n, line in passed_over[:_SHOWN])
        more = f" and {len(passed_over) - _SHOWN} more" if len(passed_over) > _SHOWN else ""
        monitor().warn(f"{path}: taken for headings or remarks, and not steps: {shown}{more}.")
    return steps


def parse_typed_list(path: Path) -> tuple[list[Step], list[tuple[int, str]]]:
    """The steps, and the other lines with their numbers."""
    text = read_text(path, MAX_CUE_BYTES)
    raw = dict(enumerate(text.split("\n"), 1))
    if len(raw) > MAX_LINES:
        raise InputError(f"{path} has {len(raw):,} lines, and the limit is {MAX_LINES:,}.")
    if long := next((number for number, line in raw.items() if len(line) > _LONGEST_LINE), None):
        raise InputError(f"{path}, line {long}: this is too long for a step.", "Write one a line.")
    if any((m := TIMING.match(line)) and not line[m.end(2) :].strip() for line in raw.values()):
        return read_cues(path), []
    if (exported := read_export(path, text)) is not None:
        return _in_order(exported), []

    lines = _with_lone_times_joined(_unwrapped(raw))
    texts = {number: _unmarked(line) for number, line in lines.items()}
    form, chosen = timed_lines(path, {n: _ADDRESS.sub("", text) for n, text in texts.items()})
    if chosen:
        _refuse_strays(path, raw, lines, set(chosen), "time")
        steps = _in_order(
            read_timed_lines(path, form, {n: _ADDRESS.sub("", texts[n]) for n in chosen})
        )
    else:
        chosen, texts = _untimed(path, raw, lines, texts)
        steps = [Step(text=texts[number]) for number in chosen if texts[number]]
    return steps, sorted((number, lines[number]) for number in lines.keys() - chosen)


def is_item(line: str) -> bool:
    """Whether a line has a list's number or bullet."""
    return _unmarked(line.strip()) != line.strip()


def _untimed(
    path: Path, raw: dict[int, str], lines: dict[int, str], texts: dict[int, str]
) -> tuple[list[int], dict[int, str]]:
    """The lines that are steps, and their texts."""
    for marker, name in ((_NUMBER, "number"), (_BULLET, "bullet")):
        if marked := [number for number, line in lines.items() if marker.match(line)]:
            _refuse_strays(path, raw, lines, set(marked), name)
            return marked, texts
    bare = {number: match for number, line in lines.items() if (match := _BARE_NUMBER.match(line))}
    if len(bare) > 1 and len(bare) >= len(lines) - 1:
        numbers = [match[1] for match in bare.values()]
        if [n.lstrip("0") for n in numbers] == [str(n + 1) for n in range(len(bare))]:
            _refuse_strays(path, raw, lines, bare, "number")
            return list(bare), {n: lines[n][match.end() :] for n, match in bare.items()}
        if not numbers[0].strip("0.,") or all(re.search(r"[.,]", n) for n in numbers):
            raise InputError(
                f"{path}, line {list(bare)[1]}: {numbers[1]} may be seconds, minutes or an amount.",
                "Write a time as 1:05, or give each step a bullet.",
            )
    numbered = list(lines)
    # A title stands alone above steps that follow each other without a gap.
    if len(numbered) > 2 and numbered[1] - numbered[0] > 1 and numbered[2] - numbered[1] == 1:
        numbered.pop(0)
    return [
        number
        for number in numbered
        if not lines[number].startswith(("# ", "##"))
        and not (lines[number].endswith(":") and number - 1 not in lines)
    ], texts


def _unwrapped(raw: dict[int, str]) -> dict[int, str]:
    """The lines with words, without Markdown. What is indented below an item is a part of it."""
    lines: dict[int, list[str]] = {}
    item, depth = None, 0
    for number, written in raw.items():
        plain = _ITALIC_TIME.sub(r"\1", _DECORATION.sub("", _LINK.sub(r"\1", written)))
        line, indent = " ".join(plain.split()), len(written) - len(written.lstrip())
        if written.lstrip().startswith(("```", "~~~")) or not re.search(r"[^\W_]", line):
            continue
        if item and indent > depth and not (_NUMBER.match(line) or CLOCKS.search(line)):
            lines[item].append(line)
        else:
            lines[number] = [line]
            item, depth = (number if is_item(line) or CLOCKS.match(line) else None), indent
    return {number: " ".join(parts) for number, parts in lines.items()}


def _with_lone_times_joined(lines: dict[int, str]) -> dict[int, str]:
    """Copied from YouTube's page, each time has a line of its own, above its text or below it."""
    numbers = list(lines)
    lone = [at for at, number in enumerate(numbers) if CLOCKS.fullmatch(lines[number])]
    if len(lone) < 2 or any(b - a != 2 for a, b in pairwise(lone)):
        return lines
    is_below = lone[0] > 0 and not (lone[-1] + 1 < len(numbers))
    joined = dict(lines)
    for at in lone:
        if is_below or at + 1 < len(numbers):
            joined[numbers[at]] += " " + joined.pop(numbers[at - 1 if is_below else at + 1])
    return joined


def _unmarked(line: str) -> str:
    marker = _NUMBER.match(line) or _BULLET.match(line)
    return line[marker.end() :] if marker else line


def _refuse_strays(
    path: Path, raw: dict[int, str], lines: dict[int, str], steps: Collection[int], mark: str
) -> None:
    """A title, a heading, or text that a blank line sets off, is no step. Any other may be one."""
    first, last, top = min(steps), max(steps), min(lines)
    shouts = all(lines[number].isupper() for number in steps)
    for number in (number for number in lines if number not in steps):
        written = raw[number].strip()
        looks_it = _HEADING.fullmatch(written) or (written.isupper() and not shouts)
        opens_a_block = number - 1 not in lines and number + 1 in steps
        is_heading = number < last and (looks_it or (opens_a_block and number != top))
        is_title = number == top and len(steps) > 1
        if first - 1 <= number <= last + 1 and not (is_heading or is_title):
            raise InputError(
                f"{path}, line {number}: this line has no {mark}, unlike line {first}.",
                f"Give every step a {mark} or none. End a heading with a colon, and set other "
                "text off with a blank line.",
            )


def _in_order(steps: list[Step]) -> list[Step]:
    """A step without an end lasts until the next."""
    steps = sorted(steps, key=lambda step: step.start or 0)
    return [a.model_copy(update={"end": a.end or b.start}) for a, b in pairwise(steps)] + steps[-1:]
