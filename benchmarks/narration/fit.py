"""Fits the `narration` annotator's weights on YouCook2's training videos.

    python benchmarks/narration/fit.py DATA

DATA holds youcook2/ with narration.json. It takes about ten minutes on one core.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from narrated import Narrated, with_unshown, youcook2
from safetensors.torch import save_file
from sklearn.linear_model import LogisticRegression

import cppkit
from cppkit import Step, Transcript
from cppkit_plugins.annotators.narration import WEIGHTS
from cppkit_plugins.annotators.narration.commands import find_commands
from cppkit_plugins.annotators.narration.finding import TRAITS, traits
from cppkit_plugins.annotators.narration.lattice import LONGEST
from cppkit_plugins.annotators.narration.signals import Ticks, cosines, signals
from cppkit_plugins.annotators.narration.speech import timed_words
from cppkit_plugins.annotators.narration.timing import Timer

EPOCHS, BATCH, RATE = 14, 4, 0.01
READ_ALOUD = 100  # videos whose narration is made up from their steps
LEADS = ("", "", "now ", "then ", "next, ", "now we're going to ", "and then I'll ", "okay, so ")
MEANING = 2.5  # scales a command's meaning against its traits, and so how freely it is weighted


def read_aloud(each, chatter, chance):
    """A tidy narrator, who says each step as it begins. YouCook2 has few of them."""
    steps, cues, time = [], [], chance.uniform(0, 2)
    pause = chance.choice([1, 3, 8, 20])

    def say(text):
        nonlocal time
        cues.append(Step(text=text, start=time, end=(time := time + 0.35 * len(text.split()))))
        time += 0.4

    for text in chance.sample(chatter, chance.randrange(3)):
        say(text)
    for text in each.video.plan[: chance.randint(3, 12)]:
        start, kept = time, chance.choice([1, 1, 0.8, 0.6])
        say(f"{chance.choice(LEADS)}{' '.join(w for w in text.split() if chance.random() < kept)}.")
        if chance.random() < 0.3:
            say(chance.choice(chatter))
        time += pause * chance.uniform(0.3, 1.7)
        steps.append(Step(text=text, start=start, end=time))
    for text in chance.sample(chatter, chance.randrange(3)):
        say(text)
    video = each.video.model_copy(update={"steps": steps})
    return Narrated(video, Transcript(sentences=cues), time + chance.uniform(0, 2))


def timing_example(each, encoder):
    words, ticks = timed_words(each.told.sentences), Ticks.of(each.length, len(each.video.steps))
    layout, ended = [], 0
    for step in each.video.steps:
        if step.start is None:
            layout.append(None)
            continue
        start = max(round(step.start / ticks.seconds), ended)
        ended = min(max(round(step.end / ticks.seconds), start + 1), start + LONGEST, ticks.count)
        if start >= ended:  # it lies past the video's stated end
            return None
        layout.append((start, ended))
    found = signals(each.video.plan, words, find_commands(words), ticks, encoder)
    return *map(torch.from_numpy, found), layout


def timing_examples(narrated, silent, encoder):
    """For each video, its example as it is, and one with steps that it does not show."""
    chance = random.Random(0)
    chatter = [
        cue.text
        for each in narrated[::4]
        for cue in each.told.sentences
        if 3 < len(cue.text.split()) < 12 and not find_commands(timed_words([cue]))
    ]
    tidy = [read_aloud(each, chatter, chance) for each in chance.sample(silent, READ_ALOUD)]
    pairs = [(each, with_unshown(each, narrated, chance, encoder)) for each in narrated + tidy]
    return [[timing_example(each, encoder) for each in pair] for pair in pairs]


def fit_timer(examples):
    """Maximizes the likelihood of the true layouts."""
    torch.manual_seed(0)
    chance, timer = random.Random(0), Timer()
    examples = [pair for pair in examples if all(pair)]
    optimizer = torch.optim.AdamW(timer.parameters(), weight_decay=0.1)
    updates = EPOCHS * len(examples) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, updates + 1, pct_start=0.15)
    order = [pair for _ in range(EPOCHS) for pair in chance.sample(examples, len(examples))]
    for count, pair in enumerate(order, 1):
        by_tick, by_step, layout = pair[chance.random() < 0.5]
        lattice = timer(by_tick, by_step)
        (lattice.total() - lattice.score(layout)).backward()
        if count % BATCH == 0:
            torch.nn.utils.clip_grad_norm_(timer.parameters(), 1)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return timer.eval()


def worth_examples(each, encoder):
    """A command counts if it is said during a step, and says about the same."""
    words = timed_words(each.told.sentences)
    if not (commands := find_commands(words)):
        return None
    alike = cosines(encoder, [command.text for command in commands], each.video.plan)
    during = [[s.start - 12 < c.time < s.end + 5 for s in each.video.steps] for c in commands]
    return traits(commands, words, encoder), (alike * during).max(1) > 0.52


def fit_worth(examples):
    rows, labels = (np.concatenate(part) for part in zip(*filter(None, examples), strict=True))
    scale = np.where(np.arange(rows.shape[1]) < TRAITS, 1, MEANING)
    model = LogisticRegression(C=0.1, max_iter=500).fit(rows * scale, labels)
    return np.concatenate([model.intercept_, model.coef_[0] * scale]).astype(np.float32)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    training = youcook2(parser.parse_args().data, "train")
    narrated = [each for each in training if each.told.sentences]
    silent = [each for each in training if not each.told.sentences]
    encoder = cppkit.build(cppkit.Encoder, "sentence-transformers")
    worth = fit_worth([worth_examples(each, encoder) for each in narrated])
    timer = fit_timer(timing_examples(narrated, silent, encoder))
    save_file({**timer.state_dict(), "worth": torch.from_numpy(worth)}, WEIGHTS)


if __name__ == "__main__":
    main()
