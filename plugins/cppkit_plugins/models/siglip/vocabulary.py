"""A short tokenizer for texts in plain Latin letters. The whole one takes a second to load.

A text can only be merged into tokens that consist of its own characters. So without the tokens of
other scripts and of capitals, a lower-case Latin text gets the very same ids.
"""

import json
from pathlib import Path

SHORT_FILE = "short-tokenizer.json"
_LATIN = {chr(code).lower() for code in range(256)}
_SPACE = "\N{LOWER ONE EIGHTH BLOCK}"  # as SentencePiece writes it


def is_plain(text: str) -> bool:
    return _LATIN.issuperset(text)


def write_short(whole: Path) -> None:
    """Beside the whole one, if that is a BPE on characters. Other kinds load quickly."""
    tokenizer = json.loads(whole.read_bytes())
    model = tokenizer["model"]
    if model["type"] != "BPE" or not model.get("byte_fallback"):
        return
    special = {token["content"] for token in tokenizer["added_tokens"]}
    special |= {f"<0x{byte:02X}>" for byte in range(256)}

    def is_needed(token: str) -> bool:
        return is_plain(token.replace(_SPACE, " "))

    model["vocab"] = {t: id_ for t, id_ in model["vocab"].items() if t in special or is_needed(t)}
    model["merges"] = [pair for pair in model["merges"] if is_needed("".join(pair))]
    text = json.dumps(tokenizer, ensure_ascii=False)
    whole.with_name(SHORT_FILE).write_text(text, encoding="utf-8")
