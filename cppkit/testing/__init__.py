"""Fakes and contract checks for plugin authors."""

from cppkit.testing.contracts import (
    check_annotator,
    check_chat,
    check_customizer,
    check_dataset,
    check_encoder,
    check_extractor,
    check_judge,
    check_locator,
    check_mapper,
    check_metric,
    check_planner,
    check_transcriber,
)
from cppkit.testing.fakes import (
    FakeChat,
    FakeEncoder,
    FakeJudge,
    FakeLocator,
    FakePlanner,
    FakeTranscriber,
)

__all__ = [
    "FakeChat",
    "FakeEncoder",
    "FakeJudge",
    "FakeLocator",
    "FakePlanner",
    "FakeTranscriber",
    "check_annotator",
    "check_chat",
    "check_customizer",
    "check_dataset",
    "check_encoder",
    "check_extractor",
    "check_judge",
    "check_locator",
    "check_mapper",
    "check_metric",
    "check_planner",
    "check_transcriber",
]
