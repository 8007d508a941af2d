"""Stand-ins for models, for tests. None of them is registered as a plugin."""

import math
import zlib
from collections.abc import Callable, Sequence

from pydantic import PrivateAttr

from cppkit.component.base import Component
from cppkit.records.base import Failure
from cppkit.records.chat import ChatRequest, Reply
from cppkit.records.locations import LocateRequest, Location
from cppkit.records.plans import Case, Comparison, Matches, Plan, Preference, Query
from cppkit.records.videos import Step, Transcript, Video
from cppkit.text import mentions, same_text, stems


class FakeChat(Component):
    """Gives its replies in turn, repeating the last, or what a function makes of each request."""

    replies: list[str | Failure] | Callable[[ChatRequest], str | Failure]
    _requests: list[ChatRequest] = PrivateAttr(default_factory=list)

    @property
    def requests(self) -> list[ChatRequest]:
        """All that it was asked so far."""
        return self._requests

    def complete(self, requests: Sequence[ChatRequest]) -> list[Reply | Failure]:
        return [self._answer(request) for request in requests]

    def _answer(self, request: ChatRequest) -> Reply | Failure:
        self._requests.append(request)
        if callable(self.replies):
            reply = self.replies(request)
        else:
            reply = self.replies[min(len(self._requests), len(self.replies)) - 1]
        return reply if isinstance(reply, Failure) else Reply(text=reply, model="fake")


class FakeEncoder(Component):
    """A hashed bag of words: texts are as close as the words that they share."""

    size: int = 256

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        vectors = []
        for text in texts:
            counts = [0.0] * self.size
            for stem in stems(text) or [""]:
                counts[zlib.crc32(stem.encode()) % self.size] += 1
            length = math.hypot(*counts)
            vectors.append([count / length for count in counts])
        return vectors


class FakeJudge(Component):
    """Matches equal steps, and rates and prefers by the keywords mentioned."""

    def match(self, cases: Sequence[Case]) -> list[Matches]:
        return [
            Matches(
                pairs=[
                    (i, j)
                    for i, wanted in enumerate(case.reference)
                    for j, step in enumerate(case.plan)
                    if same_text(wanted) == same_text(step)
                ]
            )
            for case in cases
        ]

    def rate(self, cases: Sequence[Case]) -> list[float]:
        return [1 + 4 * _share(case.plan, case.keywords) for case in cases]

    def prefer(self, comparisons: Sequence[Comparison]) -> list[Preference]:
        leads = (_share(c.a, c.keywords) - _share(c.b, c.keywords) for c in comparisons)
        return ["a" if lead > 0 else "b" if lead < 0 else "tie" for lead in leads]


class FakeLocator(Component):
    """Picks the step that a frame's file name mentions, or else the one after those done."""

    def locate(self, requests: Sequence[LocateRequest]) -> list[Location]:
        return [self._location(request) for request in requests]

    def _location(self, request: LocateRequest) -> Location:
        texts = [same_text(step.text) for step in request.steps]
        done = [texts.index(t) if t in texts else None for t in map(same_text, request.done)]
        first = max((index + 1 for index in done if index is not None), default=0)
        name = request.image.stem if request.image else ""
        now = next((i for i in range(first, len(texts)) if mentions(texts[i], name)), first)
        return Location(probabilities=[float(i == now) for i in range(len(texts))], done=done)


class FakePlanner(Component):
    """Answers every query with the same steps."""

    steps: list[str] = ["Do the next thing"]

    def plan(self, queries: Sequence[Query]) -> list[Plan]:
        return [Plan(steps=self.steps) for _ in queries]


class FakeTranscriber(Component):
    """Hears the same sentences in every video."""

    sentences: list[Step] = []

    def transcribe(self, videos: Sequence[Video]) -> list[Transcript]:
        return [Transcript(sentences=self.sentences, model="fake") for _ in videos]


def _share(plan: list[str], keywords: list[str]) -> float:
    return sum(mentions("\n".join(plan), keyword) for keyword in keywords) / max(len(keywords), 1)
