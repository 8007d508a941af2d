"""Turns of phrase, each with a plainer one that `reading` has a pattern for."""

import re

_IDIOMS = {  # applied in this order
    # Spellings, contractions and emphasis
    r"[\u2010-\u2015_]": "-",
    r"\u2019": "'",
    r"\balerg": "allerg",
    r"\bincl(?:\.|uding\b)": ",",
    r"\b(is|are)n'?t\b": r"\1 not",
    r"'s (?=(?:broken|dead|out|gone|not)\b)": " is ",
    r"(?:(?<=n't)|(?<=not)) (?:really|actually|currently|usually|normally|even|ever)\b": "",
    # Questions and requests: "can I use oil", "I have rice I want to use"
    r"^(?:what can (?:i|we) use instead of|(?:(?:i )?need )?(?:an? |any )?"
    r"(?:substitut\w+|replacement|alternative)s? (?:for|to))\b": "no",
    r"\b(?:(?:can|could|may) (?:i|we|you)|is it (?:ok|okay|possible) to"
    r"|(?:i|we)(?:'?d| would) (?:like|love) to) "
    r"(?=(?:use|add|swap|substitute|sub|replace|switch|make)\b)": "",
    r"\b(?:(?:i|we)(?:'?d| would) )?rather (?:use|have) (.+?) than\b": r"\1 instead of",
    r"^(?:replace|swap out) (?!.*\b(?:with|by|for)\b)(?=the\b)": "no ",
    r"^(?:i|we)(?: have|'ve got) (.+?) (?:that )?(?:i|we) (?:can|could|want to) use\b"
    r"(?: (?:up|for|to)(?: (?!but|and|no)\w+){0,3})?": r"use \1",
    r"^(use (?:an?|my) [\w -]+?) to(?: (?!but|and|no|avoid)\w+){1,4}$": r"\1",
    r"\b(?:(?:do ?|would)n[o']?t mind|(?:i'?m|i am|we're|we are) (?:ok|okay|fine) with) "
    r"(\w+(?: \w+)?)(?=$|[,;.]| but )": r"\1 is fine",
    r"\b(?:make it|extra|more) spicy$|\b(?:make it )?spicier$": "chili",
    # Ways to say no
    r"\banaphyla\w+ to\b": "allergic to",
    r"\b(?:not (?:able|allowed|supposed)|unable|afraid|scared) to\b": "cannot",
    r"\b(?:no longer|(?:nobody|no one|none of us)(?: here)?) (?:can )?(\w+?)s?\b": r"never \1",
    r"\b(?:stopped|quit) (eat|drink)ing\b": r"never \1",
    r"\b(?:stopped|quit) working\b|\b(?:went|has gone) (?:off|bad)\b": "died",
    r"\bnot (?:comfortable(?: with)?|(?:ok|okay|fine) with)\b": "no",
    r"\b(?:anything|everything|all) but\b|\bw/out\b|(?:^|\b(?:stay\w*|am|i'?m|gone) )off\b": "no",
    r"\b(?:a no.?go|a no.no|off the (?:table|menu)|not allowed)\b|(?<=: )no$": "forbidden",
    # Other names for a group
    r"\b(?:do ?n[o']?t|does ?n[o']?t|ca ?n[o']?t|never) drink(?= *(?:$|[.,;!]))": "no alcohol",
    r"\bonly hand tools\b|\bhand tools only\b": "no power tools",
    r"\b(?:keeps?|eats?) (kosher|halal|vegan|vegetarian)$": r"\1",
    r"\bmilk products?\b": "dairy",
    r"\b(is|am|are|i'?m) (?:a )?veggie$": r"\1 vegetarian",
}


def plainly(keyword: str) -> str:
    """In lower case, with single spaces."""
    text = " ".join(keyword.casefold().split())
    for idiom, plain in _IDIOMS.items():
        text = re.sub(idiom, plain, text)
    return " ".join(text.split())
