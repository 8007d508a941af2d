"""Keeps users' text from turning into a model's control tokens."""

import re
from functools import lru_cache
from typing import Any


def escape_tokens(text: str, tokenizer: Any) -> str:
    """The text with a zero-width space inside each `<image>`, `<|im_end|>` and the like."""
    return _control_tokens(tokenizer).sub(lambda first: f"{first[0]}\N{ZERO WIDTH SPACE}", text)


@lru_cache(maxsize=4)
def _control_tokens(tokenizer: Any) -> re.Pattern[str]:
    """Matches the first character of each, so that overlapping ones are all found."""
    added = tokenizer.added_tokens_decoder.values()
    # Markers such as <think> are not always flagged special. Added words and spaces are text.
    names = [t.content for t in added if t.special or re.fullmatch(r"<.+>|\[.+\]", t.content)]
    return re.compile(f"(?=(?:{'|'.join(map(re.escape, names))}))." if names else "(?!)", re.DOTALL)
