"""What belongs to what, from `things.toml` and from the file that CPPKIT_WISHES names."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ValidationError

from cppkit.errors import InputError, suggest
from cppkit.files import read_text
from cppkit.records.base import Record
from cppkit.text import stems

SHIPPED = Path(__file__).with_name("things.toml")
MAX_BYTES = 2**20
MAX_SPELLINGS = 1000  # of one phrase
Key = tuple[str, ...]  # the stems of a phrase


@lru_cache(maxsize=2**15)
def key(phrase: str) -> Key:
    return tuple(stems(phrase))


def spellings(phrase: str) -> set[Key]:
    """Two words are also written as one: "airfryer", "eggwash"."""
    return {key(phrase), key(phrase.replace(" ", "", phrase.count(" ") == 1))}


def phrases(value: Any) -> Any:
    """A list, or text with commas. "oat/soy milk" stands for "oat milk" and "soy milk"."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError("it should be text with commas, or a list of texts")
    found = []
    for phrase in re.split(r",(?![^(),]*(?:,[^(),]*)?\))", ",".join(items)):
        spellings = product(*(word.split("/") for word in phrase.split()))
        for count, spelling in enumerate(spellings):
            if count == MAX_SPELLINGS:
                raise ValueError(f"a phrase has more than {MAX_SPELLINGS} spellings")
            found.append(" ".join(spelling))
    return [phrase for phrase in found if any(map(str.isalnum, phrase))]


Phrases = Annotated[list[str], BeforeValidator(phrases)]


class Group(Record):
    """An allergen, a diet or a tool. docs/wishes.md explains the fields."""

    diet: bool = False
    tool: bool = False
    names: Phrases = []
    includes: Phrases = []
    kinds: Phrases = []
    hidden_in: Phrases = []
    mixtures: Phrases = []
    apart: Phrases = []
    actions: Phrases = []
    unless: Phrases = []
    lookalikes: Phrases = []
    labels: Phrases = []
    instead: Phrases = []
    rewording: dict[str, str] = {}


class Words(Record):
    remarks: Phrases = []
    padding: Phrases = []
    health: Phrases = []
    harmless_verbs: Phrases = []
    mostly_verbs: Phrases = []
    grades: Phrases = []
    tool_grades: Phrases = []
    modifiers: Phrases = []
    parts: Phrases = []
    verbs: Phrases = []
    general: Phrases = []
    mains: Phrases = []
    vague: Phrases = []
    synonyms: list[Phrases] = []


class Contents(Record):
    groups: dict[str, Group] = {}
    substitutes: dict[str, Phrases] = {}
    words: Words = Words()


class Substitute(NamedTuple):
    text: str
    beside: list[str]  # it suits only a procedure that has one of these, where there are any


@dataclass(frozen=True, eq=False)
class Knowledge:
    groups: dict[str, Group]
    substitutes: dict[Key, list[Substitute]]
    words: Words

    @cached_property
    def named(self) -> dict[Key, str]:
        return {key(n): name for name, group in self.groups.items() for n in [name, *group.names]}

    @cached_property
    def modifiers(self) -> frozenset[str]:
        return frozenset(word.casefold() for word in [*self.words.grades, *self.words.modifiers])

    @cached_property
    def harmless_verbs(self) -> frozenset[Key]:
        return frozenset(map(key, self.words.harmless_verbs))

    @cached_property
    def parts(self) -> frozenset[Key]:
        return frozenset(map(key, self.words.parts))

    @cached_property
    def remarks(self) -> frozenset[Key]:
        return frozenset(map(key, self.words.remarks))

    @cached_property
    def holders(self) -> dict[Key, list[str]]:
        """The groups that list each thing."""
        found: dict[Key, list[str]] = {}
        for name, group in self.groups.items():
            for phrase in [*group.kinds, *group.hidden_in, *group.mixtures]:
                found.setdefault(key(phrase), []).append(name)
        return found

    def lists(self, thing: str) -> bool:
        own = key(thing)
        return own in self.named or own in self.holders or own in self.substitutes

    def paths(self, *path: str) -> Iterator[tuple[str, ...]]:
        """The way down to this group, and to each group within it."""
        yield path
        for inner in self.groups[path[-1]].includes:
            if self.named[key(inner)] not in path:
                yield from self.paths(*path, self.named[key(inner)])


def knowledge_files() -> list[Path]:
    """The files that the check rests on, for a component's `shipped_files`."""
    own = os.environ.get("CPPKIT_WISHES")
    if own and not os.path.isfile(Path(own).expanduser()):  # noqa: PTH113 (never raises)
        raise InputError(f"CPPKIT_WISHES names {own}, which is not a file.", "Correct or unset it.")
    return [SHIPPED, Path(own).expanduser()] if own else [SHIPPED]


def knowledge() -> Knowledge:
    return _load(*((path, read_text(path, MAX_BYTES)) for path in knowledge_files()[1:]))


@lru_cache(maxsize=4)
def _load(*own: tuple[Path, str]) -> Knowledge:
    known = Knowledge({}, {}, Words())
    for path, text in [(SHIPPED, read_text(SHIPPED)), *own]:
        known = _extended(known, _parse(path, text))
        for name, group in known.groups.items():
            for inner in group.includes:
                if key(inner) not in known.named:
                    raise InputError(
                        f"{path}: groups.{name} includes '{inner}', which is not a group.",
                        "List single things under `kinds`.",
                    )
    return known


def _extended(known: Knowledge, contents: Contents) -> Knowledge:
    """The new entries come first, so that a user's substitute is tried before ours."""
    groups = dict(known.groups)
    for name, group in contents.groups.items():
        name = known.named.get(key(name), name)
        groups[name] = Group.model_construct(**_joined(group, groups.get(name, Group())))
    found: dict[Key, list[Substitute]] = {}
    for entry, others in contents.substitutes.items():
        things, _, beside = entry.partition("+")
        for own in (own for thing in phrases(things) for own in spellings(thing)):
            found.setdefault(own, []).extend(Substitute(o, phrases(beside)) for o in others)
    for thing_key, older in known.substitutes.items():
        found.setdefault(thing_key, []).extend(older)
    return Knowledge(groups, found, Words.model_construct(**_joined(contents.words, known.words)))


def _joined(new: Record, old: Record) -> dict[str, Any]:
    return {
        name: value + getattr(old, name) if isinstance(value, list) else getattr(old, name) | value
        for name, value in new
    }


def _parse(path: Path, text: str) -> Contents:
    hint = f"{SHIPPED} shows the form."
    try:
        contents = Contents.model_validate(tomllib.loads(text))
        for things in contents.substitutes:
            phrases(things)
    except ValidationError as error:
        first = error.errors()[0]
        where, why = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            owners: list[type[Record]] = [Contents, Words, Group]
            owner = owners[len(first["loc"]) - 1]
            why, hint = "there is no such key", suggest(str(first["loc"][-1]), owner.model_fields)
        raise InputError(f"{path}: {where}: {why}.", hint) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as TOML: {error}.", hint) from None
    return contents
