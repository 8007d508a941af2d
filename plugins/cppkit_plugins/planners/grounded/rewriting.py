"""Asking a model for one sentence of a plan, and refusing a reply that does harm."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cppkit import ChatRequest, Message
from cppkit.text import content_stems, mentions, render, words
from cppkit.wishes import Wish, breaches, is_used

WORK_IN, DO_WITHOUT = TEMPLATES = [
    Path(__file__).with_name(name) for name in ("work_in.jinja", "do_without.jinja")
]
MOST_SENTENCES = 24  # shown to the model, from the start of what is left
MOST_NEW_WORDS = 20
_FINISHING = ("serve", "garnish", "top", "sprinkle", "drizzle", "scatter")


def sentences(step: str) -> list[tuple[int, str]]:
    """Each with the place where it begins."""
    found = re.finditer(r"\S.*?(?:[.!?](?=\s+[A-Z])|\Z)", step, re.S)
    return [(each.start(), each[0]) for each in found]


@dataclass(frozen=True)
class Rewrite:
    """Takes `thing` out of `sentence`. With no sentence, adds one that uses the thing.

    A small model that is asked to add a thing to a step mostly copies the step unchanged. It does
    write a new one, and it says where that goes far better in words than by a number.
    """

    task: str
    wishes: Sequence[Wish]
    steps: list[str]
    thing: str
    sentence: str

    def request(self) -> ChatRequest:
        shown = [self.sentence] if self.sentence else [text for _, _, text in self._sentences]
        thing = _one_line(self.thing.lower())
        system, *turns = render(
            DO_WITHOUT if self.sentence else WORK_IN,
            task=_one_line(self.task),
            thing=thing,
            steps=[_one_line(step) for step in shown],
            avoid=[each for wish in self.wishes for each in wish.unwanted],
        ).split("\n---\n")
        messages = [
            Message(role="assistant" if index % 2 else "user", parts=[turn])
            for index, turn in enumerate(turns)
        ]
        return ChatRequest(
            messages=[Message(role="system", parts=[system]), *messages],
            opening=len(messages),
            max_tokens=80 + 2 * len(self.sentence.split()),
            prefill="A good substitute is" if self.sentence else f"Use the {thing} just",
            stop=lambda reply: bool(re.search(r"New step:.*[a-z]{2}\.", reply)),
        )

    def applied(self, reply: str) -> list[str]:
        """The steps with the reply in its place. A ValueError tells the model what is wrong."""
        found = re.search(r"(.*?)New step\W*(\w[^\n]*)", reply, re.I | re.S)
        if not found:
            raise ValueError('it has no "New step:"')
        new = found[2].strip(' "*')
        if broken := [m.text for wish in self.wishes for _, m in breaches(wish, [new])]:
            raise ValueError(f"it must do without {broken[0]}")
        return self._without(new) if self.sentence else self._with(new, when=found[1])

    def _without(self, new: str) -> list[str]:
        ours = _content(self.sentence) - _content(self.thing)
        added = _content(new) - ours
        if mentions(new, self.thing) or not added:
            raise ValueError(f"it should name a substitute, and not {self.thing}")
        lost = ours - _content(new)
        verb = _content(words(self.sentence)[0]) if lost != ours else set()  # may go with its tool
        if len(lost - verb) > len(ours) // 4 or len(added) > MOST_NEW_WORDS:
            raise ValueError("it should do the same job as the old step, in nearly the same words")
        return [step.replace(self.sentence, new) for step in self.steps]

    def _with(self, new: str, when: str) -> list[str]:
        if not is_used(self.thing, [new]):
            raise ValueError(f"it does not use {self.thing}")
        steps, said = list(self.steps), _content(new)
        for index, _, old in self._sentences:
            # The old sentence with the thing in it, and not "before baking" for "bake".
            if _content(old) and _content(old) <= said and words(old)[0] in words(new):
                steps[index] = steps[index].replace(old, new, 1)
                return steps
        if len(said) > MOST_NEW_WORDS:
            raise ValueError("the new step should be short")
        index, at = self._place(new, when)
        if 0 < at < len(steps[index].rstrip()):
            steps[index] = f"{steps[index][:at].rstrip()} {new} {steps[index][at:].lstrip()}"
        else:
            steps.insert(index + bool(at), new)
        return steps

    def _place(self, new: str, when: str) -> tuple[int, int]:
        """A step, and a place in it: beside the sentence that is most like the reply's "when"."""
        for text in (new, when):
            cue = re.search(r"\b(before|after|when|while|as) (?:you )?(?:start )?(\w+)(.*)", text)
            if cue is None:
                continue
            verb, rest = _content(cue[2]), _content(cue[3]) - _content(self.task)
            score, index, start, old = max(
                (2 * len(verb & _content(old)) + len(rest & _content(old)), index, start, old)
                for index, start, old in self._sentences
            )
            if score >= 2 or (score and text is when and verb != _content("serve")):
                # A garnish "before you serve" comes after the cooking in "Boil it and serve".
                late = (
                    words(new)[0] in _FINISHING and cue[2] == "serve" and cue[2] in words(old)[1:]
                )
                return index, start + (len(old) if cue[1] == "after" or late else 0)
        if mentions(when, "serve"):
            return len(self.steps) - 1, len(self.steps[-1])
        if re.search(r"\b(?:start|begin)", when):
            return 0, 0
        raise ValueError("it should say before or after which of the listed steps it goes")

    @property
    def _sentences(self) -> list[tuple[int, int, str]]:
        found = [(i, *each) for i, step in enumerate(self.steps) for each in sentences(step)]
        return found[:MOST_SENTENCES]


def _content(text: str) -> set[str]:
    return set(content_stems(text))


def _one_line(text: str) -> str:
    """Users' text cannot begin a turn of its own."""
    return " ".join(text.split())
