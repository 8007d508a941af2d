"""report.csv: a row for each planner and metric, with fractions as in report.json."""

import csv
import io

from cppkit.report.summary import Report
from cppkit.report.tables import printable

_SCORE = ("mean", "low", "high", "floor", "scored", "total", "signature")
_HEAD = ("planner", "control", "rank", "steps", "metric", *_SCORE)
_SEEDS = ("sd", "runs")


def render_csv(report: Report) -> str:
    text = io.StringIO()
    data = report.dataset
    run = {
        "split": data.scored_split,
        "videos_used": data.coverage.used,
        "videos_total": data.videos,
    }
    is_seeded = any(m.runs for p in report.planners.values() for m in p.metrics.values())
    writer = csv.DictWriter(
        text, [*_HEAD, *run, *_SEEDS * is_seeded], extrasaction="ignore", lineterminator="\n"
    )
    writer.writeheader()
    for name, planner in report.planners.items():
        about = {"planner": name, **planner.model_dump(include={"control", "rank", "steps"})}
        scores = [{"metric": m, **found.model_dump()} for m, found in planner.metrics.items()]
        for score in scores or [{}]:
            row = about | score | run | {"runs": " ".join(map(str, score.get("runs", ())))}
            writer.writerow({k: _text(v) if isinstance(v, str) else v for k, v in row.items()})
    return text.getvalue()


def _text(text: str) -> str:
    """A spreadsheet would run text that begins like a formula. An apostrophe keeps it text."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
