"""Words a step from the commands that were spoken during it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise, takewhile

from cppkit import Step
from cppkit.text import content_stems
from cppkit_plugins.annotators.narration.commands import (
    ACTIONS,
    ADDING,
    LIGHT,
    LINKS,
    NUMBERS,
    PARTICLES,
    PRONOUNS,
    Command,
    plain_verb,
)
from cppkit_plugins.annotators.narration.worth import Talk

MOST_COMMANDS, MOST_WORDS = 3, 18  # in a step
LEAST = 0.15  # the worth below which a command is talk
BESIDE = 0.4  # the share of the best command's worth that another needs to join it
ELSEWHERE = 0.3  # scales both outside the kitchen, where a worth is less sure
IDLE = 0.15  # the worth below which a word at a command's end is left out
NAMED = 0.3  # the worth at which an ingredient that is only named goes in too
CHATTY = 0.25  # the business below which a cook may add things without saying so
RECENT = 15  # seconds before a step in which a thing that is named is no news
_NAMING = {"a", "an", "the", "some", "this", "here's"}  # these bring up another thing
_WHERE = {"to", "in", "into", "on", "onto", "over"}
_HOW_LONG = re.compile(r"\b(second|minute|hour|day|degree|heat|until|till|overnight)s?\b")


def told_step(talk: Talk, places: range) -> Step | None:
    """The step that these words of the talk tell, if any. It starts as its first command does."""
    ranked = sorted(
        (
            (float(worth), _trimmed(command, talk))
            for command, worth in zip(talk.commands, talk.worths, strict=True)
            if command.words.start in places
        ),
        key=lambda pair: -pair[0],
    )
    chosen: list[Command] = []
    for worth, command in ranked:
        is_new = not any(_repeats(command, other) for other in chosen)
        needed = max(LEAST, BESIDE * ranked[0][0]) * (1 - talk.business)
        needed *= 1 if talk.is_cooking else ELSEWHERE
        more = sorted([*chosen, command], key=lambda each: each.time)
        fits = len({each.verb for each in more}) <= MOST_COMMANDS
        if is_new and worth >= needed and fits and (not chosen or _size(more) <= MOST_WORDS):
            chosen = more
    chats = talk.business < CHATTY
    if talk.is_cooking and chats and (things := _named_things(talk, places, chosen)):
        chosen = _with_named(chosen, things, talk, places)
    while chosen and not (first := _standing(chosen[0], talk)):
        chosen.pop(0)
    return Step(text=_joined([first, *chosen[1:]]), start=first.time) if chosen and first else None


def _trimmed(command: Command, talk: Talk) -> Command:
    """Without the talk that follows it where a recognizer has missed the sentence's end."""
    worth = {talk.words[at].text: talk.word_worths[at] for at in command.words}
    rest, least = command.rest, IDLE * (1 - talk.business) * talk.is_cooking
    kept = [at for at, word in enumerate(rest) if worth.get(word, 0) >= least > 0]
    stop = kept[-1] + 1 if kept else len(rest)
    tail = tuple(takewhile(lambda word: word != ",", rest[stop:]))
    if len(tail) <= 1 or (len(tail) <= 7 and _HOW_LONG.search(" ".join(tail))):
        stop += len(tail)
    elif tail[0] in PARTICLES and tail[1] in LINKS:
        stop += 1
    governed = {"to", "a", "the", "in", "it"} & set(rest[stop - 3 : stop - 1])
    if stop > 2 and rest[stop - 1] in ACTIONS and not governed:  # the next command's verb
        stop -= 1 + (rest[stop - 2] in LINKS)
    return replace(command, rest=rest[:stop])


def _with_named(
    chosen: list[Command], things: Sequence[str], talk: Talk, places: range
) -> list[Command]:
    """Once a cook is adding things, "some salt, and the pepper" needs no verb."""
    things = things[: max((MOST_WORDS - _size(chosen)) // 2, 0)]
    if not things:
        return chosen
    if not (adding := [each for each in chosen if each.verb in ADDING]):
        if not any(each.verb == "add" and each.words.start < places.stop for each in talk.commands):
            return chosen
        named = tuple(_listed(things[:5], " , ").split())
        return [Command("add", named, "amount", places, talk.words[places[0]].time), *chosen]
    rest = adding[-1].rest
    first = int(rest[:1] == ("in",))
    what = tuple(
        takewhile(lambda word: word not in _WHERE | {"with", "for", "until"}, rest[first:])
    )
    parts = [part for part in re.split(" , | and ", " ".join(what)) if part not in {"", *PRONOUNS}]
    rest = (*rest[:first], *_listed([*parts, *things], " , ").split(), *rest[first + len(what) :])
    return [replace(each, rest=rest) if each is adding[-1] else each for each in chosen]


def _named_things(talk: Talk, places: range, chosen: Sequence[Command]) -> list[str]:
    """Runs of telling words, but for those that the step has, or that were just spoken of."""
    if not places:
        return []
    since = talk.words[places[0]].time - RECENT
    recent = (word.key for word in talk.words[: places[0]] if word.time > since)
    said = set(content_stems(" ".join([*recent, *(each.text for each in chosen)])))
    verbs = {each.words.start for each in talk.commands}

    def is_thing(at: int) -> bool:
        key = talk.words[at].key
        is_verb = at in verbs or key in ACTIONS or (key.endswith("ing") and plain_verb(key) != key)
        return talk.word_worths[at] >= NAMED and not is_verb and key not in NUMBERS

    things = []
    for is_run, run in groupby(places, is_thing):
        at = list(run)
        text = " ".join(talk.words[each].text for each in at)
        before = {word.key for word in talk.words[max(at[0] - 2, 0) : at[0]]}
        is_place = before & _WHERE and before & {"the", "a", "your"}
        stems = set(content_stems(text))
        if is_run and not is_place and not text.endswith("ed") and not stems <= said:
            things.append(text)
            said |= stems
    return things


def _listed(parts: Sequence[str], comma: str = ", ") -> str:
    *first, last = parts
    return f"{comma.join(first)} and {last}" if first else last


def _repeats(command: Command, other: Command) -> bool:
    things, others = (set(content_stems(" ".join(each.things))) for each in (command, other))
    is_alike = command.verb == other.verb or {command.verb, other.verb} <= ADDING
    return is_alike and (things <= others or 2 * len(things & others) > len(others))


def _size(commands: Sequence[Command]) -> int:
    return len(_joined(commands).split()) if commands else 0


def _joined(commands: Sequence[Command]) -> str:
    parts = [commands[0].text]
    for before, command in pairwise(commands):
        shares_verb = before.verb == "add" and command.verb == "add"
        parts.append(command.text.partition(" ")[2] if shares_verb else command.text)
    return _listed(list(dict.fromkeys(filter(None, parts))))


def _object(command: Command) -> tuple[str, ...]:
    """What it acts on, if it names that."""
    rest = command.rest[1:] if command.rest[:1] and command.rest[0] in PARTICLES else command.rest
    named = tuple(takewhile(lambda word: word not in (LINKS | PARTICLES) - {"of"}, rest))
    return named if set(named) & set(command.things) and named[0] not in PRONOUNS else ()


def _standing(command: Command, talk: Talk) -> Command | None:
    """A step must stand alone, so its "it" becomes the last thing that was handled."""
    if command.rest and command.rest[0] not in PRONOUNS:
        return command if command.things else None
    earlier = [
        each for each in talk.commands if 0 < command.time - each.time < 40 and _object(each)
    ]
    handled = [each for each in earlier if each.verb not in ADDING | LIGHT]
    since = talk.words[earlier[-1].words.stop : command.words.start] if earlier else []
    is_unsure = any(word.key in _NAMING for word in since)
    if not handled or handled[-1] is not earlier[-1] or is_unsure or command.verb == "add":
        return command if command.things or command.verb not in ADDING | LIGHT else None
    named = _object(handled[-1])
    named = named[named.index("of") + 1 :] if "of" in named[:-1] else named
    rest = (
        "the",
        *(word for word in named if word not in ("the", "a", "an", "all")),
        *command.rest[1:],
    )
    return replace(command, rest=rest)
