"""Measures cppkit beside what a user would do instead. `ratio` is how many times faster it is.

python benchmarks/speed.py {doors,train,predict,plan,serve,label,score,scale} [--json]
"""

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path

import yaml
from speed_jobs import arguments
from speed_jobs.harness import machine

from cppkit import CppkitError

JOBS = ("doors", "train", "predict", "plan", "serve", "label", "score", "scale")
# Some jobs borrow the tests' loopback server and their builders of models with random weights.
sys.path.append(str(Path(__file__).parents[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--repeats", type=arguments.count, default=3, help="turns for each contender"
    )
    # Only the chosen job is imported, since each loads heavy libraries.
    job = next((import_module(f"speed_jobs.{word}") for word in sys.argv if word in JOBS), None)
    if job:
        job.add_arguments(parser)
    parser.add_argument("-h", "--help", action="help")
    options = parser.parse_args()
    assert job is not None
    try:
        result = {"job": options.job, **job.run(options), "machine": machine()}
    except CppkitError as error:
        raise SystemExit(str(error)) from None
    print(json.dumps(result, indent=2) if options.json else yaml.dump(result, sort_keys=False))


if __name__ == "__main__":
    main()
