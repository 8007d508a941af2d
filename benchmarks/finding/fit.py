"""Fits the weights in planners/_finding/evidence.py to tuning.toml.

python benchmarks/finding/fit.py DATA
"""

import sys
import tomllib
from pathlib import Path

from measure import libraries
from sklearn.linear_model import LogisticRegression

import cppkit
from cppkit_plugins.planners._finding import TaskIndex

labels = tomllib.loads(Path(__file__).with_name("tuning.toml").read_text("utf-8"))
encoder = cppkit.build(cppkit.Encoder, "sentence-transformers")
rows = []
for name, titles in libraries(Path(sys.argv[1]), labels):
    if name == "everyday":  # its loose wordings are for the rule in `_stands_alone`
        continue
    index, reworded = TaskIndex(titles, encoder), labels[name]["reworded"]
    for task in [*reworded, *labels[name]["absent"]]:
        meant = reworded.get(task)
        nearest = index.candidates(task)
        # Each of the nearest is also tried as a library of one title.
        alone = [TaskIndex([title], encoder).candidates(task) for title in list(nearest)[:3]]
        for title, evidence in [pair for found in (nearest, *alone) for pair in found.items()]:
            # Another title that answers all of a vague request is not wrong.
            is_also_right = meant and title != meant and evidence.weakest >= 0.85
            if not (is_also_right or evidence.other_model):
                rows.append(
                    (evidence[:-3], title == meant, 3 if title == meant else 1 if meant else 3)
                )
evidence, is_meant, weights = zip(*rows, strict=True)
model = LogisticRegression(C=2, max_iter=1000).fit(evidence, is_meant, weights)
print(f"WEIGHTS = {tuple(round(float(w), 1) for w in model.coef_[0])}")
# New wordings score lower than those that the vocabulary was written for, so allow for it.
print(f"BIAS = {model.intercept_[0] + 1:.1f}")
