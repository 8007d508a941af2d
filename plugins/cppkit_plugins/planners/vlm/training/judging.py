"""The judge's part in the customization loss: a model's own plan against its label."""

import random
from collections.abc import Sequence
from typing import Literal

from cppkit import Comparison, Example, Failure, meter, monitor
from cppkit_plugins.planners.vlm.distributed import ProcessGroup
from cppkit_plugins.planners.vlm.options import CustomizationLoss, Training
from cppkit_plugins.planners.vlm.training.data import batches

Verdict = Literal["label", "own", "tie", "failed"]
NO_GRADIENT = (
    "customization_loss.mode is `paper`: its term has no gradient, so the judge's calls "
    "are logged and change no weight. `preference` learns from them."
)


class PairwiseJudge:
    """Asks the loss's judge on rank 0, and lets training go on without it when it fails."""

    def __init__(self, loss: CustomizationLoss, group: ProcessGroup) -> None:
        self.loss, self._group, self._warned = loss, group, False
        if loss.mode == "paper" and group.is_main:
            monitor().warn(NO_GRADIENT)

    def verdicts(self, pairs: Sequence[tuple[Example, list[str]]], seed: int) -> list[Verdict]:
        """Each example's label meets the model's plan in a random position."""
        chance = random.Random(seed)
        places = {
            index: chance.choice("ab")
            for index, (example, plan) in enumerate(pairs)
            if plan != example.customized
        }
        asked = [_comparison(*pairs[index], place) for index, place in places.items()]
        picks = self._group.broadcast(self._ask(asked) if asked and self._group.is_main else [])
        verdicts: list[Verdict] = ["tie"] * len(pairs)
        for (index, place), pick in zip(places.items(), picks, strict=True):
            if isinstance(pick, Failure):
                verdicts[index] = "failed"
            elif pick != "tie":
                verdicts[index] = "label" if pick == place else "own"
        return verdicts

    def rates(self, verdicts: Sequence[Verdict]) -> dict[str, float]:
        """`judge_error` is the paper's term: the share of picks that were not the label."""
        given = [verdict for verdict in verdicts if verdict != "failed"]
        found = {"judge_failed": 1 - len(given) / len(verdicts)} if verdicts else {}
        if given:
            found["judge_error"] = given.count("own") / len(given)
            found["judge_tied"] = given.count("tie") / len(given)
            if self.loss.mode == "paper":
                found["customization_loss"] = self.loss.share * found["judge_error"]
        return found

    def _ask(self, comparisons: list[Comparison]) -> Sequence[str | Failure]:
        try:
            picks = self.loss.judge.prefer(comparisons)
        except Exception as error:  # whatever a judge does, hours of training go on
            meter().check()  # except that a spent budget stops the run, as the user asked
            cause = str(error).partition("\n")[0] or type(error).__name__
            picks = [Failure(message=cause, kind="provider")] * len(comparisons)
        failures = [pick for pick in picks if isinstance(pick, Failure)]
        if failures and not self._warned:
            self._warned = True
            monitor().warn(
                f"The customization loss's judge failed: {failures[0].message}\n"
                "Training goes on without such verdicts, and logs their share as judge_failed."
            )
        return picks


def rehearse_judge(examples: Sequence[Example], training: Training, seed: int) -> None:
    """Ask as many comparisons as training can, with generic steps for the model's plans."""
    loss = training.customization_loss
    if loss is None:
        return
    if loss.mode == "paper":
        monitor().warn(NO_GRADIENT)
    steps = batches(examples, training.batch_size, training.epochs, seed)
    # The step's number keeps the requests distinct, as a learning model's plans are.
    loss.judge.prefer(
        [
            _comparison(example, [*example.generic, str(step)], "a")
            for step in range(0, len(steps), loss.every)
            for example in steps[step].examples
            if example.keywords
        ]
    )


def _comparison(example: Example, plan: list[str], label_place: str) -> Comparison:
    a, b = (example.customized, plan) if label_place == "a" else (plan, example.customized)
    return Comparison(task=example.task, keywords=example.keywords, a=a, b=b)
