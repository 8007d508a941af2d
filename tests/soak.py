"""Labels CrossTask against a server that fails one call in ten, and is stopped twice on the way.

python -m tests.soak CROSSTASK_FOLDER
"""

import hashlib
import json
import os
import random
import signal
import subprocess
import sys
import threading
from collections import Counter
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from cppkit_plugins.datasets.crosstask import CrossTask
from tests import labelling
from tests.loopback import Fault, Loopback

FAULTS = [Fault.RATE_LIMIT, Fault.SERVER_ERROR, Fault.CUT_OFF, Fault.FILTERED, Fault.DROPPED]
KEY = "made-up-0123456789abcdef"


class Flaky:
    """Whether a call fails depends on its item and its try alone, so every soak meets the same."""

    def __init__(self):
        self.tries = Counter()
        self.answers = Counter()
        self.faults = Counter()
        self.stop_at = self.stop = None
        self._lock = threading.Lock()

    def __call__(self, call):
        item = hashlib.sha256(json.dumps(call.messages).encode()).hexdigest()
        with self._lock:
            self.tries[item] += 1
            chance = random.Random(f"{item} {self.tries[item]}")
            if chance.random() < 0.1:
                fault = chance.choice(FAULTS)
                self.faults[fault.name] += 1
                return fault
            self.answers[item] += 1
            if self.answers[item] == 1 and len(self.answers) == self.stop_at:
                self.stop()
        return labelling.answer(call)


def start(pipeline, environment):
    command = [sys.executable, "-m", "cppkit", "run", pipeline, "--until", "label"]
    return subprocess.Popen(command, env=environment)


def soak(root, folder, concurrency=32, signals=(signal.SIGKILL, signal.SIGKILL)):
    videos = CrossTask(root=root).videos()
    keys = {"OPENAI_API_KEY": KEY, "GEMINI_API_KEY": KEY}
    environment = os.environ | keys | {"CPPKIT_CACHE": str(folder / "cache")}
    flaky = Flaky()
    with Loopback(flaky) as server:
        pipeline = labelling.write_pipeline(folder, root, server, concurrency)
        # Once among the keywords, and once among the plans.
        for stop_at, sent in zip(
            [len(videos) * 3 // 4, len(videos) * 9 // 2], signals, strict=True
        ):
            run = start(pipeline, environment)
            flaky.stop_at, flaky.stop = stop_at, lambda run=run, sent=sent: run.send_signal(sent)
            assert run.wait() == (1 if sent == signal.SIGINT else -sent)
        assert start(pipeline, environment).wait() == 0
        calls = len(server.calls)
        assert start(pipeline, environment).wait() == 0
        assert len(server.calls) == calls, "a rerun made calls"
    labels = _check_labels(videos, folder / "run" / "labels.jsonl")
    repeated = flaky.answers.total() - len(flaky.answers)
    assert repeated <= len(signals) * concurrency, f"{repeated} answered calls were repeated"
    assert not any(
        KEY.encode() in file.read_bytes() for file in folder.rglob("*") if file.is_file()
    )
    return {
        "videos": len(videos),
        "labels": labels,
        "calls": calls,
        "faults": dict(flaky.faults),
        "repeated": repeated,
    }


def _check_labels(videos, path):
    found = {}
    for row in map(json.loads, path.read_text().splitlines()):
        subset = tuple(keyword["text"] for keyword in row["keywords"])
        found[row["video"], subset] = [step["text"] for step in row["customization"]["steps"]]
    expected = {
        (video.id, subset): [labelling.tailor(step, subset) for step in video.plan]
        for video in videos
        for size in (1, 2, 3)
        for subset in combinations(labelling.keywords_of(video.id), size)
    }
    wrong = [key for key in expected.keys() | found.keys() if expected.get(key) != found.get(key)]
    assert not wrong, f"{len(wrong)} labels are lost or wrong, such as {wrong[0]}"
    return len(found)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(json.dumps(soak(Path(sys.argv[1]).absolute(), Path(scratch)), indent=2))
