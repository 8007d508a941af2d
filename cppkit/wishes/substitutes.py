"""What can stand in for a thing without breaking another wish."""

import re
from collections.abc import Iterator, Sequence

from cppkit.text import mentions
from cppkit.wishes.checking import breaches
from cppkit.wishes.finding import Mention, find
from cppkit.wishes.knowledge import key, knowledge
from cppkit.wishes.reading import Wish

NOTHING = "nothing"  # the thing can be left out


def substitutes(mention: Mention, wishes: Sequence[Wish], procedure: str = "") -> list[str]:
    """The best first, in the form of `things.toml`. `procedure` is the text that it stands in."""
    found = (_made_safe(each, wishes) for each in _candidates(mention, wishes, procedure))
    return list(dict.fromkeys(filter(None, found)))


def _as_typed(wanted: str, wish: Wish) -> str:
    """With "a" before it, where the person's own words show that it can be counted."""
    counted = re.search(rf"\ban? {re.escape(wanted)}", wish.text, re.I)
    return f"a {wanted}" if counted else wanted


def _candidates(mention: Mention, wishes: Sequence[Wish], procedure: str) -> Iterator[str]:
    known = knowledge()
    as_verb = mention.verb or mention.role == "action"
    own = key(mention.text)
    listed = [
        each.text
        for each in known.substitutes.get(("to", *own) if as_verb else own, [])
        if not each.beside or any(mentions(procedure, word) for word in each.beside)
    ]
    if as_verb:
        yield from listed
        return
    swaps = [w for w in wishes if any(find(thing, mention.text) for thing in w.unwanted)]
    # The person's own choice comes first where it is clearly meant for this thing.
    for wish in swaps:
        pairs = zip(wish.wanted, wish.unwanted, strict=False)
        yield from (_as_typed(new, wish) for new, old in pairs if key(old) == own)
    for wanted in (thing for wish in wishes for thing in wish.wanted):
        if key(wanted)[-1:] == own[-1:] or key(wanted) in map(key, listed):
            yield wanted
    fitting = [each.replace("*", mention.text) for each in listed]
    # Whoever is out of mayonnaise has no vegan mayonnaise either.
    yield from sorted(
        fitting, key=lambda each: not mention.groups and key(each)[:1] == key("vegan")
    )
    if mention.role == "kind":
        yield from (_as_typed(thing, wish) for wish in swaps for thing in wish.wanted)
    others = [each for name in reversed(mention.groups) for each in known.groups[name].instead]
    if not mention.groups:  # "no walnuts" takes what replaces any nut
        holders = (known.groups[name] for name in known.holders.get(own, []))
        kin = (group for group in holders if own in map(key, group.kinds))
        others = [each for group in kin for each in group.instead if "*" not in each]
    if mention.role == "hidden":  # a sauce is not replaced by what replaces its nuts
        others = [*(each for each in others if "*" in each), "*"]
    yield from (each.replace("*", mention.text) for each in others)


def _made_safe(candidate: str, wishes: Sequence[Wish]) -> str | None:
    """What only often holds an allergen is sold without it too: "gluten-free oat milk"."""
    known = knowledge()
    for _ in range(3):
        faults = [m for wish in wishes for _, m in breaches(wish, [candidate], settle=False)]
        if not faults:
            return candidate
        fault = min(faults)
        if fault.role != "hidden":
            return None
        labels = known.groups[fault.groups[-1]].labels or [f"{fault.groups[-1]}-free"]
        article, name = ("a ", candidate[2:]) if candidate.startswith("a ") else ("", candidate)
        candidate = f"{article}{labels[0]} {name}"
    return None
