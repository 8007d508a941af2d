"""The `targets` option: the answers that a model learns in place of the labels.

Each starts from a draft or a consensus, is corrected by the video, and is tailored to the keywords.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from cppkit import (
    Case,
    CustomizeRequest,
    Example,
    Failure,
    Judge,
    Keyword,
    PlanCustomizer,
    monitor,
)
from cppkit.wishes import breaches, read_wish
from cppkit_plugins.planners.vlm.options import Targets

WISHES_TRIED = 300  # for each frame, in search of those that its steps break


def with_targets(
    examples: Sequence[Example], starts: Sequence[list[str]], targets: Targets, seed: int = 0
) -> list[Example]:
    """The examples as the model learns them, with the answer as `customized`."""
    plans = _corrected_all(examples, starts, targets.judge) if targets.judge else starts
    usable = [
        example.model_copy(update={"customized": plan[: example.horizon]})
        for example, plan in zip(examples, plans, strict=True)
        if plan
    ]
    answered = {example.id: example for example in _tailored(usable, targets.customizer)}
    if failed := len(examples) - len(answered):
        monitor().warn(f"{failed:,} answers could not be made, so their own labels are learnt.")
    extra = _tailored(list(_extra(usable, targets.extra_wishes, seed)), targets.customizer)
    kept = list(filter(_keeps_wishes, extra))
    if targets.extra_wishes and examples and not kept:
        monitor().warn("`extra_wishes` added no example: no keyword avoids what an answer has.")
    return [*(answered.get(example.id, example) for example in examples), *kept]


def corrected(draft: list[str], steps: list[str], pairs: Sequence[tuple[int, int]]) -> list[str]:
    """The draft, less what the video's `steps` lack, plus what only they have.

    `pairs` are the matches, as (index in `steps`, index in `draft`). An added step goes after the
    draft's step for the one before it.
    """
    placed = [(place, -1, draft[place]) for place in {place for _, place in pairs}]
    last_place = -1
    for index, step in enumerate(steps):
        if places := [place for matched, place in pairs if matched == index]:
            last_place = max(last_place, min(places))
        else:
            placed.append((last_place, index, step))
    return [step for _, _, step in sorted(placed)]


def _corrected_all(
    examples: Sequence[Example], starts: Sequence[list[str]], judge: Judge
) -> list[list[str]]:
    """Empty where the judge failed."""
    cases = [
        Case(reference=example.generic, plan=start, task=example.task)
        for example, start in zip(examples, starts, strict=True)
    ]
    return [
        [] if isinstance(matches, Failure) else corrected(case.plan, case.reference, matches.pairs)
        for case, matches in zip(cases, judge.match(cases), strict=True)
    ]


def _tailored(examples: Sequence[Example], customizer: PlanCustomizer) -> Iterator[Example]:
    """Those whose answer could be tailored to their keywords, with that answer."""
    requests = [
        CustomizeRequest(
            task=example.task,
            steps=example.customized,
            keywords=[Keyword(text=text) for text in example.keywords],
        )
        for example in examples
        if example.keywords
    ]
    results = iter(customizer.customize(requests) if requests else [])
    for example in examples:
        if not example.keywords:
            yield example
            continue
        result = next(results)
        if not isinstance(result, Failure) and not result.unsuited and result.steps:
            yield example.model_copy(update={"customized": [step.text for step in result.steps]})


def _extra(examples: Sequence[Example], count: int, seed: int) -> Iterator[Example]:
    """Copies of each frame's example, with the examples' wishes that its answer breaks.

    A frame's own wishes seldom apply to the steps that are left, so most labels teach no change.
    """
    if not count:
        return
    keywords = sorted({keyword for example in examples for keyword in example.keywords})
    frames = {(example.video, example.step): example for example in examples}
    for example in frames.values():
        chance = random.Random(f"{seed} {example.id}")
        tried = chance.sample(keywords, min(len(keywords), WISHES_TRIED))
        broken = (text for text in tried if breaches(read_wish(text), example.customized))
        for number in range(count):
            if chosen := list(islice(broken, max(len(example.keywords), 1))):
                update = {"id": f"{example.id}+{number}", "keywords": chosen}
                yield example.model_copy(update=update)


def _keeps_wishes(example: Example) -> bool:
    return not any(breaches(read_wish(text), example.customized) for text in example.keywords)
