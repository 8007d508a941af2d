"""What one line of a written plan is: its marker, its depth and its text."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_HAN = "一二三四五六七八九十"
_NUMERAL = rf"(?:\d{{1,3}}|[{_HAN}]{{1,3}})"
CIRCLED = r"[\u2460-\u249b\u2776-\u2793\u3220-\u3229\u3251-\u325f\u3280-\u3289]"
STEP_WORD = r"(?:step|paso|passo|[ée]tape|schritt|stap|krok|шаг|步骤|步驟|ステップ|手順|工程|단계)"
_NUMBER = re.compile(
    rf"""(?:
        (?P<word>
            [\[【]?{STEP_WORD}\ ?\#?(?:{_NUMERAL}|{CIRCLED}|{"|".join(_WORDS)})(?![a-z\d])
          | 第\ ?{_NUMERAL}\ ?(?:步|(?=[\uff0c\uff1a、])) | その{_NUMERAL} | \d{{1,3}}단계
        )(?:\ ?[.:)\]】\u2013\u2014\uff0c\uff0e\uff1a、-])?
      | [(\[【\uff08]{_NUMERAL}[)\]】\uff09]
      | {CIRCLED}[.\uff0e、]? | \U0001f51f
      | {_NUMERAL}[、。)\uff09]
      | {_NUMERAL}(?:[.:\uff0e\uff1a](?!\d)|\ ?[\u2013\u2014-]\ (?!\d))  # not "1.5 cups"
      | \d\ufe0f?\u20e3
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_BULLET = re.compile(r"[-*+\u2013\u2014](?: |$)(?:\[[ xX]\] )?|[•◦▪●·‣☐⬜✓✔☑✅・]\ufe0f?")
_EMOJI = re.compile(r"[\u2190-\u23ff\u25a0-\u2775\u2794-\u2bff\U0001f000-\U0001faff\ufe0f\u200d ]*")
_SUB_ITEM = re.compile(r"\(?(?:[a-h]|i{1,3}|iv)[.)] |\d{1,2}(?:\.\d{1,2}\.? (?=[A-Z])|[a-h][.)] )")
_DONE = re.compile(
    r"[-*+] \[[xX]\]|[^a-zA-Z]{0,8}(?:~~|[✓✔☑✅]|\[(?i:done)\])"
    r"|.*(?:\((?:already )?(?:done|completed)\)|[-\u2013\u2014] (?:already )?done|[✓✔☑✅])\W{0,4}$"
)
# Any other marker around a numeral. Alone it could be a quantity, so it has to count with others.
_LOOSE_NUMBER = re.compile(
    r"""[^\x00-\x7f]{0,4}?(?:\d{1,3}|[\u2160-\u216b一二三四五六七八九十壹贰叁肆伍陆柒捌玖拾])
    (?:[^\x00-\x7f\d]{0,4}?[.:、\u3015\uff0c\uff0e\uff1a\uff1e]\ ?|\ )(?![a-z]|\d[\ -~]*$|$)""",
    re.VERBOSE,
)
_EMPHASIS = re.compile(r"\*\*|__|`|(?<![\w*])\*(?=[^\s\d])|(?<=[^\s\d])\*(?![\w*])")


@dataclass(frozen=True)
class Line:
    kind: Literal["number", "bullet", "sub-item", "plain"]
    text: str
    indent: int
    style: tuple[bool, ...]  # what sets levels apart: a heading, the word "step", a numeral as 一
    is_title: bool  # it announces what follows
    is_labelled: bool  # it begins in bold, as "**Whisk:** beat the eggs" does
    is_done: bool  # ticked or struck through
    number: int  # 0 where it has none
    rank: int  # of a title: a heading's level, 7 in bold, and else 8

    @property
    def words(self) -> str:
        """The text without the emoji and punctuation around it."""
        return re.sub(r"^[\W_]+|(?<![\W_])[^\w)]+$", "", self.text)


def read_lines(rows: list[str]) -> list[Line]:
    """Markers of no known shape are numbers too, if with them the lines count 1, 2, 3."""
    lines = [read_line(row) for row in rows]
    counted = []
    for line in lines:
        if line.kind == "plain" and (marker := _LOOSE_NUMBER.match(line.text)):
            text = line.text[marker.end() :]
            style = (*line.style[:2], marker[0][0] in _HAN)
            line = replace(line, kind="number", text=text, number=value_of(marker[0]), style=style)
        counted.append(line)
    numbers = [line.number for line in counted if line.number]
    counts = len(numbers) > 1 and all(b in (1, a + 1) for a, b in pairwise([0, *numbers]))
    return counted if counts and max(numbers) > 1 else lines


def read_line(line: str) -> Line:
    raw = line.strip()
    indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
    level = len(raw) - len(raw.lstrip("#"))
    raw = " ".join(raw.lstrip("#>").split())
    if raw.startswith("|"):
        raw = _table_row(raw)
    bullet = _BULLET.match(raw)
    raw = raw[bullet.end() :].strip() if bullet else raw
    text = _EMPHASIS.sub("", raw).strip()
    emoji = _EMOJI.match(text)
    number = _NUMBER.match(text) or _NUMBER.match(text, emoji.end() if emoji else 0)
    sub_item = None if number else _SUB_ITEM.match(text)
    is_han = bool(number and number[0][0] in _HAN)
    if marker := number or sub_item:
        text = text[marker.end() :].strip()
    before, *bold = raw.split("**")
    is_bold = len(bold) == 2 and not any(map(str.isalpha, before)) and "." not in bold[1]
    is_bold = is_bold and not any(map(str.isalnum, bold[1]))
    is_title = level > 0 or is_bold or text.endswith((":", "\uff1a")) or not text
    if is_title and bullet and bullet[0] in "✓✅":  # it adorns the title
        bullet = None
    return Line(
        kind="number" if number else "sub-item" if sub_item else "bullet" if bullet else "plain",
        text=text,
        indent=indent,
        style=(level > 0, bool(number and number["word"]), is_han),
        is_title=is_title,
        is_labelled=raw.startswith("**"),
        is_done=bool(_DONE.match(line.strip())),
        number=value_of(number[0]) if number else 0,
        rank=level or (7 if is_bold else 8),
    )


def value_of(marker: str) -> int:
    """The number in a list's marker, in digits, words, circles or Chinese numerals."""
    if digits := re.search(r"\d+", marker):
        return int(digits[0])
    values = [int(value) for each in marker if (value := unicodedata.numeric(each, 0))]
    if 10 in values[1:]:  # 二十一 is two tens and one
        return values[0] * 10 + sum(values[2:])
    spelt = (number for number, word in enumerate(_WORDS, 1) if word in marker.lower())
    return sum(values) or next(spelt, 10)


def _table_row(row: str) -> str:
    """A numbered row as a list's item. Other rows are the table's head."""
    first, *cells = (cell.strip() for cell in row.strip("|").split("|"))
    number = re.fullmatch(r"(?i)\**(?:step )?(\d{1,3})\.?\**", first)
    return f"{number[1]}. {': '.join(filter(None, cells))}" if number else ""
