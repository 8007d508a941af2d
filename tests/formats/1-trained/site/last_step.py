"""A plugin from outside cppkit, with a planner that learns."""

from cppkit import Component, Plan, hookimpl


class LastStep(Component):
    step: str = ""
    times: int = 1

    def fit(self, train, validation, workdir):
        (workdir / "fitted").touch(exist_ok=False)
        return self.model_copy(update={"step": train[0].generic[-1]})

    def plan(self, queries):
        return [Plan(steps=[self.step] * self.times) for _ in queries]


@hookimpl
def cppkit_register(registries):
    registries.planners.add("last-step", LastStep)
