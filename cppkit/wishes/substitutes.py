"""What can stand in for a thing without breaking another wish."""

from collections.abc import Sequence

from cppkit.wishes.finding import Mention, find
from cppkit.wishes.knowledge import key, knowledge
from cppkit.wishes.reading import Wish


def substitutes(mention: Mention, wishes: Sequence[Wish]) -> list[str]:
    """The best first. "nothing" means that the thing can be left out."""
    known = knowledge()
    as_verb = mention.verb or mention.role == "action"
    found = list(known.substitutes.get(key(f"to {mention.text}" if as_verb else mention.text), []))
    unwanted = [thing for wish in wishes for thing in wish.unwanted]
    if not as_verb and mention.groups:
        found += known.groups[mention.groups[-1]].instead
    return [each for each in found if not any(find(thing, each) for thing in unwanted)]
