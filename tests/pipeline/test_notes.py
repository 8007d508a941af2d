import pytest

import cppkit
from tests.projects import write_pipeline


@pytest.mark.parametrize(("setting", "is_noted"), [("remaining", True), ("all", False)])
def test_the_report_says_when_keywords_give_away_the_position(tmp_path, setting, is_noted):
    label = {"extractor": "distinctive-terms", "window_keywords": setting}
    path = write_pipeline(tmp_path, label=label, planners={"p": "keywords-only"}, metrics=[])
    notes = cppkit.run(path, limit=1, until="score").notes
    assert any("gives away how far along" in note for note in notes) == is_noted
