"""One request for a whole video: the file or its time-stamped frames in, timed steps out."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from pydantic import BaseModel, ConfigDict

from cppkit import (
    MAX_STEPS,
    Annotation,
    ChatModel,
    ChatRequest,
    Clip,
    Failure,
    Message,
    Picture,
    Reply,
    Step,
)
from cppkit.chat import ask, find_json
from cppkit.media import parse_time
from cppkit.text import render
from cppkit_plugins.annotators.llm.sampled_video import SampledVideo

_MAX_TOKENS = 8192


class TimedStep(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)
    start: str | None
    end: str | None
    text: str


class TimedSteps(BaseModel):
    task: str
    steps: list[TimedStep]


def annotate_whole(
    chat: ChatModel, prompt: Path, videos: Sequence[SampledVideo | Annotation | Failure]
) -> list[Annotation | Failure]:
    """What is no video is a result already."""
    asked = [_request(prompt, each) if isinstance(each, SampledVideo) else each for each in videos]
    return ask(chat, asked, lambda at, reply: _annotation(cast(SampledVideo, videos[at]), reply))


def _request(prompt: Path, sampled: SampledVideo) -> ChatRequest:
    shown: list[str | Picture | Clip] = []
    for time, frame in sampled.frames:
        shown += [f"At {_clock(time)}:", Picture(path=frame)]
    question = render(
        prompt,
        length=_clock(sampled.length),
        as_frames=bool(sampled.frames),
        subtitles=[(_clock(cue.start or 0), cue.text) for cue in sampled.subtitles],
        task=sampled.video.task,
        steps=sampled.video.plan,
    )
    return ChatRequest(
        messages=[Message(parts=[*(shown or [Clip(path=sampled.video.media)]), question])],
        max_tokens=_MAX_TOKENS,
        response_schema=TimedSteps,
    )


def _annotation(sampled: SampledVideo, reply: Reply) -> Annotation:
    answer = TimedSteps.model_validate(find_json(reply.text))
    task = sampled.video.task or " ".join(answer.task.split())
    if not task:
        raise ValueError("the task is empty")
    steps = sampled.video.steps if sampled.is_timed else _steps(sampled, answer.steps)
    return Annotation(task=task, steps=steps, model=reply.model)


def _steps(sampled: SampledVideo, proposed: list[TimedStep]) -> list[Step]:
    known = sampled.video.plan
    if known and len(proposed) != len(known):
        raise ValueError(f"it has {len(proposed)} steps, not the {len(known)} that were given")
    if len(proposed) > MAX_STEPS:
        raise ValueError(f"it has more than {MAX_STEPS} steps")
    texts = known or [" ".join(step.text.split()) for step in proposed]
    steps = [_timed(text, step, sampled.length) for text, step in zip(texts, proposed, strict=True)]
    starts = [step.start for step in steps if step.start is not None]
    if not starts:
        raise ValueError("it has no step with a start")
    if starts != sorted(starts):
        raise ValueError("its steps are not in the order of their starts")
    return steps


def _timed(text: str, step: TimedStep, length: float) -> Step:
    if not text:
        raise ValueError("a step has no text")
    if step.start is None:
        return Step(text=text)
    start = parse_time(step.start)
    if start >= length:
        raise ValueError(f"a step starts at {step.start}, and the video ends at {_clock(length)}")
    end = None if step.end is None else min(parse_time(step.end), length)
    if end is not None and end < start:
        raise ValueError(f"the step at {step.start} ends before it starts")
    return Step(text=text, start=start, end=end)


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
