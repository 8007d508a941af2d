import gc
from functools import cached_property
from pathlib import Path

import pytest
from pydantic import ValidationError

import cppkit
from cppkit import ChatModel, Component, Judge, Metric, Options, Planner, Runtime, contents, digest
from cppkit.component.base import substitute
from cppkit.testing import FakeChat, FakeJudge, FakePlanner


class Tuning(Options):
    rate: float = 0.1
    workers: Runtime[int] = 1


class Reader(Component):
    prompt: Path | None = None
    model: str | Path = "owner/name"
    tuning: Tuning = Tuning()
    judge: Judge | None = None
    timeout: Runtime[float] = 10

    @cached_property
    def weights(self):
        return [self.model]


def test_options_that_cannot_change_a_result_stay_out_of_the_fingerprint():
    assert Reader(timeout=1, tuning={"workers": 8}).fingerprint == Reader().fingerprint
    assert Reader(tuning={"rate": 0.2}).fingerprint != Reader().fingerprint
    assert Reader(judge="exact").fingerprint != Reader(judge="cosine").fingerprint


def test_a_named_file_counts_by_its_content_and_not_its_name(tmp_path):
    for name, text in {"a": "one", "b": "one", "c": "other"}.items():
        (tmp_path / name).write_text(text)
    a, b, c = (Reader(prompt=tmp_path / name) for name in "abc")
    assert a.fingerprint == b.fingerprint != c.fingerprint
    (tmp_path / "b").write_text("other")
    assert b.fingerprint == c.fingerprint


def test_a_large_file_is_sampled_from_end_to_end(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "WHOLE_FILE_BYTES", 2**17)
    for name, last in {"a": b"a", "b": b"b", "c": b"a"}.items():
        (tmp_path / name).write_bytes(bytes(2**18) + last)
    assert digest(tmp_path / "a") == digest(tmp_path / "c") != digest(tmp_path / "b")


def test_a_model_is_a_folder_only_where_one_exists(tmp_path):
    assert Reader(model=str(tmp_path)).model == tmp_path
    assert Reader(model="owner/other").model == "owner/other"


def test_a_copy_and_a_closed_component_keep_no_stale_weights():
    reader = Reader()
    first = reader.weights
    assert reader.model_copy(update={"model": "other"}).weights == ["other"]
    assert reader.weights is first
    reader.close()
    assert reader.weights is not first


def test_a_slot_takes_an_object_a_name_or_a_mapping():
    judge = FakeJudge()
    assert Reader(judge=judge).judge is judge
    assert type(Reader(judge="exact").judge).__name__ == "ExactJudge"
    assert Reader(judge={"use": "cosine", "threshold": 0.7}).judge.threshold == 0.7
    with pytest.raises(ValidationError, match="judge"):
        Reader(judge=FakePlanner())


def test_components_are_instances_of_their_own_protocols_only():
    assert isinstance(FakeJudge(), Judge)
    assert isinstance(FakeChat(replies=[""]), ChatModel)
    assert not isinstance(FakeJudge(), Planner)


def test_a_mapper_inherits_the_judge_of_its_metric():
    metric = cppkit.build(Metric, {"use": "a-sr", "judge": "exact"})
    assert metric.mapper.judge is metric.judge


def test_substitution_reaches_nested_slots_and_leaves_the_original():
    metric = cppkit.build(Metric, {"use": "a-sr", "judge": "exact"})
    assert substitute(metric, Judge, lambda judge: "stand-in").mapper.judge == "stand-in"
    assert isinstance(metric.mapper.judge, Judge)


def test_a_pasted_key_is_not_echoed():
    with pytest.raises(ValidationError) as raised:
        Reader(api_key="sk-secret")
    assert "api_key" in str(raised.value)
    assert "sk-secret" not in str(raised.value)


def test_closing_reaches_every_slot_and_collects_garbage_once(monkeypatch):
    closed, collections = [], []

    class Own(Reader):
        inner: Reader | None = None

        def close(self):
            closed.append(self.weights)
            super().close()

    monkeypatch.setattr(gc, "collect", lambda: collections.append(len(closed)))
    outer = Own(model="a", inner=Own(model="b", inner=Own(model="c")))
    outer.close()
    assert (closed, collections) == ([["a"], ["b"], ["c"]], [3])
    Reader().close()  # it has loaded nothing
    assert collections == [3]
