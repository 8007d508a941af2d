"""What a training keeps in its folder: a checkpoint to resume from, and its best weights."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open

from cppkit import Example, InputError, __version__, training_keys
from cppkit.files import read_text, replacing, write_text
from cppkit_plugins.planners.vlm.learner import Learner
from cppkit_plugins.planners.vlm.parallel import gathered, placed_like
from cppkit_plugins.planners.vlm.weights import read_facts, save_tensors, stage_path, stages

MOMENTS = ("exp_avg", "exp_avg_sq", "step")


@dataclass
class Position:
    """With the seed, the step also fixes the learning rate and the examples that come next."""

    step: int = 0
    best_loss: float | None = None
    finished: bool = False


class Checkpoints:
    def __init__(self, workdir: Path, learner: Learner, examples: Sequence[Example]) -> None:
        self.weights = workdir / "weights"
        self.latest = workdir / "checkpoint.safetensors"
        self._learner, self._team = learner, learner.team
        self._saved = time.monotonic()
        lessons = [(e.id, e.task, e.keywords, e.customized) for e in examples]
        self._keys = self._team.broadcast(training_keys(learner.backbone.settings, lessons))
        earlier = learner.backbone.settings.weights
        self._earlier = stages(earlier) if earlier else []
        if self._team.leads:
            for torn in [*workdir.glob(".*.safetensors"), *self.weights.glob(".*")]:
                torn.unlink()  # what a killed run was writing

    def resume(self) -> Position:
        if not self.latest.exists():
            return Position()
        learner, facts = self._learner, read_facts(self.latest)
        if facts["identity"] not in self._keys:
            raise InputError(
                f"{self.latest.parent} holds a training with other options or examples.",
                "Give this one a folder of its own.",
            )
        position = Position(**facts["position"])
        if position.finished:
            return position if any(self.weights.glob("stage*")) else Position()
        with safe_open(self.latest, "pt") as file, torch.no_grad():
            stored = set(file.keys())
            for name, weight in learner.weights.items():
                weight.copy_(placed_like(file.get_tensor(name), weight))
                if f"{name}/step" in stored:
                    state = {key: file.get_tensor(f"{name}/{key}").clone() for key in MOMENTS}
                    learner.optimizer.state[weight] = {
                        key: placed_like(value, weight) if value.ndim else value.to(weight.device)
                        for key, value in state.items()
                    }
        learner.scaler.load_state_dict(facts["scaler"])
        return position

    def is_due(self) -> bool:
        minutes = (time.monotonic() - self._saved) / 60
        return self._team.broadcast(minutes >= self._learner.training.save_minutes)

    def save(self, position: Position) -> None:
        learner = self._learner
        tensors = dict[str, torch.Tensor](learner.weights)
        for name, weight in learner.weights.items():
            state = learner.optimizer.state.get(weight, {})
            tensors |= {f"{name}/{key}": value for key, value in state.items()}
        self._checkpoint(position, tensors)

    def keep(self, position: Position, examples: int) -> None:
        """Make the present weights the result. The folder needs nothing beside it."""
        learner, settings = self._learner, self._learner.backbone.settings
        training = learner.training
        loss = training.customization_loss
        facts = {
            "cppkit": __version__,
            "model": settings.model.name if isinstance(settings.model, Path) else settings.model,
            "lora_scale": training.lora_scale,
            "method": training.method,
            "examples": examples,
            "steps": position.step,
            "learning_rate": training.learning_rate,
            "batch_size": training.batch_size,
            "customization_loss": loss and loss.mode,
            "validation_loss": position.best_loss,
        }
        self._write(stage_path(self.weights, len(self._earlier) + 1), dict(learner.weights), facts)
        if self._team.leads:
            write_text(self.weights / "prompt.jinja", read_text(settings.prompt))
            for stage in self._earlier:
                if not (self.weights / stage.name).exists():
                    with replacing(self.weights / stage.name) as temporary:
                        shutil.copyfile(stage, temporary)

    def finish(self, position: Position) -> None:
        """Empties the checkpoint, which is three times the weights' size and of no more use."""
        self._checkpoint(replace(position, finished=True), {})

    def _checkpoint(self, position: Position, tensors: dict[str, torch.Tensor]) -> None:
        scaler = self._learner.scaler.state_dict()
        facts = {"identity": self._keys[0], "position": asdict(position), "scaler": scaler}
        self._write(self.latest, tensors, facts)
        self._saved = time.monotonic()

    def _write(self, path: Path, tensors: dict[str, torch.Tensor], facts: dict[str, Any]) -> None:
        whole = {}
        for name, tensor in tensors.items():
            tensor = gathered(tensor)
            if self._team.leads:
                whole[name] = tensor.cpu().contiguous()
        if self._team.leads:
            save_tensors(path, whole, facts)
