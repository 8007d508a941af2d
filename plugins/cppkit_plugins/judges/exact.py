"""The `exact` judge."""

from collections.abc import Sequence

from cppkit import Case, Matches, Registries, hookimpl
from cppkit.text import same_text
from cppkit_plugins.judges._keywords import KeywordRater


class ExactJudge(KeywordRater):
    """Matches equal text, ignoring case, outer spaces and a final full stop. Needs no model."""

    def match(self, cases: Sequence[Case]) -> list[Matches]:
        return [_equal_steps(case) for case in cases]


def _equal_steps(case: Case) -> Matches:
    plan = [same_text(step) for step in case.plan]
    return Matches(
        pairs=[
            (i, j)
            for i, wanted in enumerate(map(same_text, case.reference))
            for j, step in enumerate(plan)
            if step == wanted
        ]
    )


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.judges.add("exact", ExactJudge)
