"""From a caption, "a hand slicing a loaf", to a step, "slice a loaf"."""

import re

_ACTION = re.compile(r"\b(?!wearing|\w*thing)([a-z]*[aeiouy][a-z]*)ing\b(?= |$)")
_ASIDE = re.compile(r", (?:possibly|likely|perhaps|with|and|while|which|as|one)\b")
_DOUBLED = re.compile(r"[^aeiou][aeiou]([bdgmnprt])\1$")  # cutt-ing, but add-ing and fill-ing
_LOST_ITS_E = re.compile(
    r"""(?: ^[^aeiou]*[aeiouy][^aeiouwxy]           # one short syllable: wip-ing, grat-ing
          | [cuv] | [^s]s | [^z]z | [^aeioulrw]l    # slic-ing, rins-ing, sprinkl-ing
          | (?:[dr]|ch?an|ran|un)g                  # wedg-ing, arrang-ing, but hang-ing
          | [^aeiou](?:at|ar|id|in|ur|ut|ap|il)     # rotat-ing, measur-ing, but heat-ing
          | [pbt]ast
        )$""",
    re.VERBOSE,
)


def as_instruction(caption: str) -> str:
    """From its first verb in -ing on, with that verb in its plain form; else the caption.

    Guesses and scenery after a comma go, since they differ between frames of one step.
    """
    match = _ACTION.search(caption)
    if match is None:
        return caption
    verb = match[1]
    if _DOUBLED.search(verb):
        verb = verb[:-1]
    elif verb == "ty":
        verb = "tie"
    elif _LOST_ITS_E.search(verb):
        verb += "e"
    return verb + _ASIDE.split(caption[match.end() :])[0]
