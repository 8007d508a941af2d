"""Asking a model to rewrite one sentence of a plan, and refusing a reply that does harm."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cppkit import ChatRequest, Message
from cppkit.text import STOP_WORDS, mentions, render, stems, words
from cppkit.wishes import Wish, breaches, is_used

WORK_IN, DO_WITHOUT = TEMPLATES = [
    Path(__file__).with_name(name) for name in ("work_in.jinja", "do_without.jinja")
]
MOST_SENTENCES = 24  # shown to the model, from the end of the plan
MOST_NEW_WORDS = 16


def sentences(step: str) -> list[tuple[int, str]]:
    """Each with the place where it begins."""
    found = re.finditer(r"\S.*?(?:[.!?](?=\s+[A-Z])|\Z)", step, re.S)
    return [(each.start(), each[0]) for each in found]


@dataclass(frozen=True)
class Rewrite:
    """Takes `thing` out of `sentence`. With no sentence, works it in where the model sees fit."""

    task: str
    wishes: Sequence[Wish]
    steps: list[str]
    thing: str
    sentence: str

    def request(self) -> ChatRequest:
        shown = [self.sentence] if self.sentence else [text for _, text in self._units]
        text = render(
            DO_WITHOUT if self.sentence else WORK_IN,
            task=self.task,
            thing=self.thing.lower(),
            steps=shown,
            avoid=[thing for wish in self.wishes for thing in wish.unwanted],
        )
        return ChatRequest(
            messages=[Message(parts=[text])],
            max_tokens=40 + 2 * max(len(each.split()) for each in shown),
            prefill="New step:" if self.sentence else "Step",
            stop=lambda reply: bool(re.search(r"[a-z]{2}\.(?:\s|$)|\w.*:.*\w.*\n", reply)),
        )

    def applied(self, reply: str) -> list[str]:
        """The steps with the reply in its place. A ValueError tells the model what is wrong."""
        line = next((line for line in reply.splitlines() if re.search(r"[^\W\d]{2}.* ", line)), "")
        label = re.match(r"\W*(?:(?:new )?step)? ?(\d*)[:.)*]* *", line, re.I)
        new = line[label.end() if label else 0 :].strip(' "*')
        if len(words(new)) < 2:
            raise ValueError("it has no step")
        if broken := [m.text for wish in self.wishes for _, m in breaches(wish, [new], self.steps)]:
            raise ValueError(f"it must do without {broken[0]}")
        if self.sentence:
            return self._without(new)
        return self._with(new, int(label[1][:4] or 0) if label else 0)

    def _without(self, new: str) -> list[str]:
        if mentions(new, self.thing):
            raise ValueError(f"it should name what to use instead of {self.thing}")
        ours = _content(self.sentence) - _content(self.thing)
        if len(ours & _content(new)) < len(ours) / 2 or len(_content(new) - ours) > MOST_NEW_WORDS:
            raise ValueError("it should do the same job as the old step, in nearly the same words")
        return [step.replace(self.sentence, new) for step in self.steps]

    def _with(self, new: str, number: int) -> list[str]:
        if not is_used(self.thing, [new]):
            raise ValueError(f"it does not use {self.thing}")
        units, said = self._units, _content(new)
        index, old = max(
            units,
            key=lambda unit: len(_content(unit[1]) & said) / (len(_content(unit[1]) | said) or 1),
        )
        lost, added = _content(old) - said, said - _content(old) - _content(self.thing)
        steps = list(self.steps)
        if not lost and len(added) <= MOST_NEW_WORDS:
            steps[index] = steps[index].replace(old, new, 1)
        elif (
            len(lost) > len(_content(old)) / 2
            and 0 < number <= len(units)
            and len(said) <= MOST_NEW_WORDS
        ):
            steps.insert(units[number - 1][0] + 1, new)  # a step of its own, and nothing is lost
        else:
            raise ValueError("it should keep every word of the old step")
        return steps

    @property
    def _units(self) -> list[tuple[int, str]]:
        found = [(i, text) for i, step in enumerate(self.steps) for _, text in sentences(step)]
        return found[-MOST_SENTENCES:]


def _content(text: str) -> set[str]:
    return {s for s, word in zip(stems(text), words(text), strict=True) if word not in STOP_WORDS}
