import json

from cppkit import Plan
from cppkit.wishes import checked
from tests.projects import ROOT


def test_the_check_agrees_with_the_verdicts_on_the_benchmarks_development_plans():
    lines = (ROOT / "benchmarks" / "wishes" / "development.jsonl").read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if row["kept"] is not None]
    found = [not checked(Plan(**row["plan"]), [row["wish"]]).missing_keywords for row in rows]
    assert rows
    assert found == [row["kept"] for row in rows]
