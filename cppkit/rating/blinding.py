"""A page on which a person judges plans without knowing whose they are, and the key to it."""

import random
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import combinations, cycle
from pathlib import Path
from typing import Literal

from cppkit.component.fingerprint import digest
from cppkit.errors import InputError, suggest
from cppkit.files import write_text
from cppkit.monitoring import monitor
from cppkit.records.base import Record
from cppkit.records.plans import Example
from cppkit.records.results import Results
from cppkit.report.columns import tested
from cppkit.report.numbers import count
from cppkit.report.pages import render_page
from cppkit.report.thumbnails import thumbnails

Mode = Literal["rate", "pick"]
Plans = Mapping[str, Mapping[str, list[str]]]  # by planner, then by example id
FRAME_SIDE = 640
TITLE = b"<title>Judge the plans</title>"  # by which an earlier page is known


class Question(Record):
    """One plan to rate, or two to pick from, each with the planners that wrote it."""

    example: Example
    plans: list[list[str]]
    authors: list[list[str]]


class Key(Record):
    """Stays in the run folder, and still holds after the run's plans have changed."""

    mode: Mode
    questions: list[Question]


def key_file(run: Path, page: str) -> Path:
    return run / "rating-keys" / f"{page}.json"


def choose_questions(
    results: Results, mode: Mode, planners: Sequence[str], size: int, seed: int
) -> Key:
    """Questions on up to `size` examples, from as many videos as can be, in a seeded order."""
    plans = _plans(results, planners)
    if mode == "pick" and len(plans) < 2:
        raise InputError("Picking between plans needs two planners.", "Use --mode rate.")
    examples = [e for e in tested(results) if all(e.id in own for own in plans.values())]
    if not examples:
        raise InputError("No test example has a plan from every planner.", "Use --planner.")
    with_keywords = [example for example in examples if example.keywords]
    if mode == "rate" and not with_keywords:
        raise InputError(
            "A rating says how well a plan fits its keywords, and this run's examples have none.",
            "Use --mode pick, or add `label` to the pipeline.",
        )
    generator = random.Random(seed)
    examples = _spread(with_keywords or examples, generator)
    ask = _ratings if mode == "rate" else _pairs
    questions = list(ask(examples, plans, size))
    if not questions:
        raise InputError("These planners wrote the same plans, so there is nothing to pick.")
    generator.shuffle(questions)
    return Key(mode=mode, questions=questions)


def write_page(key: Key, run: Path, file: Path) -> None:
    _check_replaceable(file, run)
    page = digest(key.model_dump_json())[:12]
    frames = thumbnails((question.example.image for question in key.questions), FRAME_SIDE)
    places = {path: place for place, path in enumerate(frames)}
    _warn_of_missing_frames(key, places)
    videos = dict.fromkeys(question.example.video for question in key.questions)
    groups = {video: number for number, video in enumerate(videos, 1)}  # for `agree` to resample
    questions = [
        {
            "group": groups[question.example.video],
            "task": question.example.task,
            "keywords": question.example.keywords,
            "frame": places.get(question.example.image, -1) if question.example.image else None,
            "plans": question.plans,
        }
        for question in key.questions
    ]
    data = {"page": page, "mode": key.mode, "questions": questions, "frames": [*frames.values()]}
    write_text(key_file(run, page), key.model_dump_json() + "\n")
    write_text(file, render_page("rating", Path(__file__).with_name("assets"), data=data))


def _check_replaceable(file: Path, run: Path) -> None:
    hint = "Give --output another name."
    if file.name.lower() == "report.html" and file.parent.resolve() == run.resolve():
        raise InputError(f"{file} is the run's report.", hint)
    if file.is_file():
        with file.open("rb") as page:
            head = page.read(2**10)
        if head and TITLE not in head:
            raise InputError(f"{file} exists and is no rating page, so it stays as it is.", hint)


def _warn_of_missing_frames(key: Key, found: Container[Path]) -> None:
    frames = [question.example.image for question in key.questions]
    if missing := [frame for frame in frames if frame and frame not in found]:
        monitor().warn(
            f"The frame is missing from {len(missing):,} of {count(len(frames), 'question')}, so "
            f"people would judge those plans without it. The first is {missing[0]}. "
            "Put the files back, or run the pipeline again, and then write the page again."
        )


def _plans(results: Results, names: Sequence[str]) -> Plans:
    if not results.planners:
        raise InputError("This run has no plans to rate.", "Run its pipeline to the end first.")
    for name in names:
        if name not in results.planners:
            raise InputError(f"This run has no planner '{name}'.", suggest(name, results.planners))
    return {
        name: {p.id: p.steps for p in results.planners[name].predictions if p.steps is not None}
        for name in names or results.planners
    }


def _spread(examples: list[Example], generator: random.Random) -> list[Example]:
    """Shuffled so that every video comes once before any comes twice."""
    seen: Counter[str] = Counter()
    turns: dict[str, tuple[int, int]] = {}
    for example in generator.sample(examples, len(examples)):
        seen[example.video] += 1
        turns[example.id] = seen[example.video], len(turns)
    return sorted(examples, key=lambda example: turns[example.id])


def _ratings(examples: list[Example], plans: Plans, size: int) -> Iterator[Question]:
    for example in examples[:size]:
        authors = defaultdict(list)  # a plan that several planners wrote is rated once
        for name, own in plans.items():
            authors[tuple(own[example.id])].append(name)
        for steps, names in authors.items():
            yield Question(example=example, plans=[list(steps)], authors=[names])


def _pairs(examples: list[Example], plans: Plans, size: int) -> Iterator[Question]:
    """One pair an example. The pairs take turns, and each changes sides from turn to turn."""
    pairs = list(combinations(plans, 2))
    turns = cycle(pairs)
    asked: Counter[tuple[str, str]] = Counter()
    for example in examples:
        options = (next(turns) for _ in pairs)
        pair = next(
            (p for p in options if plans[p[0]][example.id] != plans[p[1]][example.id]), None
        )
        if pair and asked.total() < size:
            names = pair[::-1] if asked[pair] % 2 else pair
            asked[pair] += 1
            shown = [plans[name][example.id] for name in names]
            yield Question(example=example, plans=shown, authors=[[name] for name in names])
