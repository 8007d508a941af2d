"""The customization loss's steps: the model writes plans, which a judge sets against labels."""

from collections.abc import Sequence

from cppkit import Example, Plan
from cppkit_plugins.planners.vlm import parallel
from cppkit_plugins.planners.vlm.judging import Referee, Verdict, rates
from cppkit_plugins.planners.vlm.learner import Learner
from cppkit_plugins.planners.vlm.options import CustomizationLoss
from cppkit_plugins.planners.vlm.samples import Sample
from cppkit_plugins.planners.vlm.writing import write_plans


class Customization:
    def __init__(self, learner: Learner, loss: CustomizationLoss) -> None:
        self._learner, self._loss = learner, loss
        self._referee = Referee(loss.judge)

    def is_due(self, step: int) -> bool:
        return step % self._loss.every == 0

    def samples(self, batch: Sequence[Example], seed: int) -> tuple[list[Sample], dict[str, float]]:
        """The batch with the model's own plan beside each label that won or lost against it."""
        team, tokenizing = self._learner.team, self._learner.backbone.tokenizing
        plans = self._write(batch, seed)
        pairs = [(batch[index], plan) for index, plan in plans.items()]
        verdicts: list[Verdict] = self._referee.verdicts(pairs, seed) if team.leads else []
        verdicts = team.broadcast(verdicts)
        samples = [tokenizing.sample(example.query, example.customized) for example in batch]
        values = rates(verdicts)
        if self._loss.mode == "paper":
            if "judge_error" in values:
                values["customization_loss"] = self._loss.share * values["judge_error"]
            return samples, values
        for index, (example, plan), verdict in zip(plans, pairs, verdicts, strict=True):
            if verdict in ("label", "own"):
                samples[index] = tokenizing.sample(
                    example.query, example.customized, plan, label_wins=verdict == "label"
                )
        return samples, values

    def _write(self, batch: Sequence[Example], seed: int) -> dict[int, list[str]]:
        """A plan for each example that has keywords, by its place in the batch."""
        learner = self._learner
        asked = [index for index, example in enumerate(batch) if example.keywords]
        queries = [batch[index].query for index in learner.team.share(asked)]
        plain = {"max_tokens": self._loss.max_tokens, "keyword_boost": 0, "stop_at_repeat": False}
        learner.backbone.model.eval()
        with parallel.whole(learner.module), learner.backbone.autocast():
            mine = write_plans(learner.backbone, queries, self._loss.temperature, seed, **plain)
        plans = [plan for part in learner.team.gather(mine) for plan in part]
        return {at: p.steps for at, p in zip(asked, plans, strict=True) if isinstance(p, Plan)}
