"""Made-up inputs of any size for the `doors` job. Nearly every step differs from all others."""

import csv
import json
import random
from pathlib import Path

import yaml
from PIL import Image

from speed_jobs.controls import SYLLABLES

VERBS = ["Chop", "Rinse", "Fry", "Boil", "Stir", "Roast", "Grate", "Simmer", "Season", "Drain"]
FOODS = ["onions", "rice", "butter", "leeks", "milk", "lentils", "cheese", "carrots", "eggs"]
FOODS += ["garlic", "beans", "spinach", "noodles", "tomatoes", "peppers", "mushrooms", "tofu"]
PLACES = ["in a pan", "in a large bowl", "in the pot", "on a tray", "over low heat"]
DISHES = ["soup", "stew", "pie", "salad", "curry", "bake", "fritters", "gratin"]
STEPS, VIDEOS_A_TASK = 8, 10


class Inputs:
    """Each method writes its files under `folder`, and gives their path."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._chance = random.Random(0)
        self.tasks = [self._task() for _ in range(5000)]
        folder.mkdir(parents=True)

    def recipes(self, count: int) -> Path:
        (folder := self.folder / "recipes").mkdir()
        for number, task in enumerate(self.tasks[:count]):
            supplies = [f"- 100 g {food}" for food in self._chance.sample(FOODS, 6)]
            steps = [f"{at}. {step}." for at, step in enumerate(self._steps(), 1)]
            lines = [f"# {task}", "## Ingredients", *supplies, "", "## Steps", *steps]
            (folder / f"{number}.md").write_text("\n".join(lines))
        return folder

    def photo(self) -> Path:
        blots = Image.frombytes("RGB", (16, 12), self._chance.randbytes(16 * 12 * 3))
        blots.resize((4000, 3000)).save(self.folder / "photo.jpg")  # a phone's size
        return self.folder / "photo.jpg"

    def plans(self, count: int) -> Path:
        rows = [
            {"id": str(at), "reference": self._steps(), "plan": self._steps()}
            for at in range(count)
        ]
        (self.folder / "plans.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return self.folder / "plans.jsonl"

    def pipeline(self, videos: int) -> Path:
        with (self.folder / "steps.csv").open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["video", "task", "step"])
            for video in range(videos):
                task = self.tasks[video // VIDEOS_A_TASK]
                table.writerows([video, task, step] for step in self._steps())
        pipeline = {
            "output": "run",
            "dataset": {"use": "table", "path": "steps.csv"},
            "label": {"subsets": "full"},
            "windows": {"history": True},
            "planners": {"consensus": "consensus", "grounded": {"use": "grounded", "chat": None}},
        }
        (self.folder / "pipeline.yaml").write_text(yaml.safe_dump(pipeline))
        return self.folder / "pipeline.yaml"

    def videos(self, count: int) -> Path:
        """Each is narrated by espeak-ng, and lasts about 45 seconds."""
        from tests.sounds import spoken, write_sounding

        for number in range(count):
            speech = spoken(". Then ".join(self._steps()))
            write_sounding(self.folder / "videos" / f"{number}.mp4", speech)
        return self.folder / "videos"

    def _task(self) -> str:
        name = "".join(self._chance.choices(SYLLABLES, k=4))
        return f"{name} {self._chance.choice(DISHES)}"

    def _steps(self) -> list[str]:
        pick = self._chance.choice
        return [
            f"{pick(VERBS)} the {pick(FOODS)} and the {pick(FOODS)} {pick(PLACES)} "
            f"for {self._chance.randrange(2, 60)} minutes"
            for _ in range(STEPS)
        ]
