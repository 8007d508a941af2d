"""How often a reworded task finds its procedure, and an absent one finds none.

    python benchmarks/finding/measure.py DATA [--part tuning] [--misses]

DATA holds procedures/repairs.jsonl (MyFixit), procedures/recipes/ (based.cooking) and youcook2/.
"""

import argparse
import json
import tomllib
from pathlib import Path

import cppkit
from cppkit_plugins.planners._finding import TaskIndex


def libraries(data, labels):
    folders = {"recipes": "procedures/recipes", "youcook2": "youcook2"}
    for name in labels:
        if name == "repairs":
            guides = (data / "procedures" / "repairs.jsonl").read_text("utf-8").splitlines()
            yield name, [json.loads(line)["title"] for line in guides]
        elif name in folders:
            videos = cppkit.build(cppkit.Dataset, data / folders[name]).videos()
            yield name, [video.task for video in videos]
        else:
            yield name, list(labels[name]["reworded"].values())


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["tuning", "held-out", "loose"], default="held-out")
    parser.add_argument("--misses", action="store_true", help="show each wrong answer")
    arguments = parser.parse_args()
    labels = tomllib.loads(Path(__file__).with_name(f"{arguments.part}.toml").read_text("utf-8"))
    encoder = cppkit.build(cppkit.Encoder, "sentence-transformers")
    for name, titles in libraries(arguments.data, labels):
        reworded, index = labels[name]["reworded"], TaskIndex(titles, encoder)
        assert set(reworded.values()) <= set(titles), set(reworded.values()) - set(titles)
        found = {task: index.find(task) for task in reworded}
        absent = {task: index.find(task) for task in labels[name]["absent"]}
        alone = {task: TaskIndex([title], encoder).find(task) for task, title in reworded.items()}
        checks = {
            "found": (found, lambda task, match, meant=reworded: meant[task] in match.tasks),
            "found as the only title": (alone, lambda task, match: match.tasks),
            "absent, with no match": (absent, lambda task, match: not match.tasks),
            "absent, with a warning": (absent, lambda task, match: match.warning),
        }
        for label, (matches, is_right) in checks.items():
            misses = [task for task, match in matches.items() if not is_right(task, match)]
            print(f"{name}: {label}: {len(matches) - len(misses)} of {len(matches)}")
            for task in misses if arguments.misses else []:
                print(f"    {matches[task].warning or (task, matches[task].tasks)}")


if __name__ == "__main__":
    main()
