import json
import shutil
import subprocess

import pytest

import cppkit
from cppkit.records.results import MetricInfo
from cppkit.report import render_latex, summarize
from tests.projects import write_pipeline
from tests.report.runs import HOSTILE, planner, results, rows

PAPER = r"""\documentclass[twocolumn]{article}\usepackage{booktabs}
\begin{document}See Table~\ref{tab:%s}.\input{report}\end{document}"""
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and booktabs")


def compiled(folder, label="results"):
    """The log of the second pass, which has the references."""
    (folder / "paper.tex").write_text(PAPER % label)
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
        done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout
    assert "undefined" not in done.stdout
    return done.stdout


def test_the_table_has_the_fields_names_a_label_and_the_best_in_bold():
    planners = {"good": planner([1, 1, 1, 0], "macc"), "poor": planner([0] * 4, "macc")}
    text = render_latex(summarize(results(planners)))
    assert r"Method & mAcc & Steps \\" in text
    assert r"good & \textbf{75.0} & 1.0 \\" in text
    assert r"\label{tab:results}" in text
    assert r"\caption{Results on 4 test examples from 2 videos. Scores are in percent." in text


@needs_tex
def test_one_pipeline_gives_a_compiled_table_of_our_planners_and_a_file_over_three_seeds(tmp_path):
    from tests.loopback import Loopback

    keys = {"windows": {"horizon": 3}, "seeds": [0, 1, 2], "limit": 3}
    cppkit.run(write_pipeline(tmp_path, **keys), until="examples")
    held = [e for e in cppkit.load_results(tmp_path / "run").examples if e.split == "test"]
    lines = [json.dumps({"id": example.id, "plan": example.generic}) for example in held]
    (tmp_path / "plans.jsonl").write_text("\n".join(lines))
    with Loopback() as server:
        chat = {"use": "litellm", **server.openai()}
        planners = {
            "markov": "markov",
            "few_shot": {"use": "llm", "chat": chat, "shots": 1, "frames": False},
            "theirs": {"use": "predictions", "path": "plans.jsonl"},
        }
        cppkit.run(write_pipeline(tmp_path, planners=planners, **keys))
    text = (tmp_path / "run/report.tex").read_text()
    assert r"theirs & \textbf{100.0}" in text
    assert r"few\_shot & 0.0 $\pm$ 0.0" in text
    assert "The task is given" in text
    assert "Overfull" not in compiled(tmp_path / "run", "results-t3")


@needs_tex
def test_any_name_and_any_number_compiles(tmp_path):
    planners = {
        HOSTILE: planner([-0.5, 0.2] * 6, "abert", floor=rows([0.5] * 12, "abert")),
        "[crème] ~^`": planner([0.9, None] * 6, "abert", control=True),
        "*failed": planner([None] * 12, "abert"),
    }
    metrics = {"abert": MetricInfo(signature="s", scale="similarity")}
    report = summarize(results(planners, metrics=metrics, notes=[HOSTILE]))
    (tmp_path / "report.tex").write_text(render_latex(report))
    compiled(tmp_path)
