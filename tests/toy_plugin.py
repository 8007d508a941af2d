"""A project of its own with planners that read files, learn, export and can be interrupted."""

import shutil

import yaml

from tests.projects import DRAWN, install

SOURCE = """
from pathlib import Path

from cppkit import Component, Decoding, Plan, hookimpl
from cppkit.files import read_text

hooks = []  # each is called before a batch, a fit or an export, with its name
log = []


def at(event):
    for hook in list(hooks):
        hook(event)
    log.append(event)


class Reader(Component):
    prompt: Path
    careful: bool = True

    def plan(self, queries):
        at("plan")
        text = read_text(self.prompt) if self.careful else self.prompt.read_text()
        return [Plan(steps=[text, *query.keywords]) for query in queries]


class Tuned(Component):
    prompt: Path
    weights: Path | None = None
    times: Decoding[int] = 1

    def fit(self, train, validation, workdir):
        at("fit")
        (workdir / "weights").write_text(read_text(self.prompt) + train[-1].generic[0])
        return self.model_copy(update={"weights": workdir / "weights"})

    def plan(self, queries):
        at("plan")
        steps = [self.weights.read_text(), read_text(self.prompt)]
        return [Plan(steps=steps * self.times) for _ in queries]

    def export(self, folder):
        (folder / "weights").write_text(self.weights.read_text())
        at("export")


@hookimpl
def cppkit_register(registries):
    registries.planners.add("reader", Reader)
    registries.planners.add("tuned", Tuned)
"""
READER = {"use": "reader", "prompt": "prompt.txt"}
TUNED = {"use": "tuned", "prompt": "prompt.txt"}


def install_toy(site):
    return install(site, "toy-planners", SOURCE)


def write_project(folder):
    """Four drawn videos, one of them to test on, with every file inside the folder."""
    lines = (DRAWN / "steps.csv").read_text().splitlines()[:17]
    folder.mkdir()
    (folder / "steps.csv").write_text("\n".join(lines))
    for line in lines[1:]:
        shutil.copy(DRAWN / line.split(",")[3], folder)
    (folder / "prompt.txt").write_text("Bake it")
    return folder


def configure(folder, **keys):
    dataset = {"use": "table", "path": "steps.csv"}
    usual = {"output": "run", "dataset": dataset, "judge": "exact", "metrics": ["strict-miou"]}
    (folder / "pipeline.yaml").write_text(yaml.safe_dump(usual | keys, sort_keys=False))
    return folder / "pipeline.yaml"
