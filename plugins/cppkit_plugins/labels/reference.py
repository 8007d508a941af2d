"""The customizer for steps that people already wrote for each video."""

from collections.abc import Sequence
from typing import ClassVar

from cppkit import Component, Customization, CustomizeRequest, Registries, TailoredStep, hookimpl
from cppkit.text import mentions


class ReferenceCustomizer(Component):
    """Keeps a video's steps as they are. A step serves the keywords that it mentions."""

    batch_hint: ClassVar[int] = 512

    def customize(self, requests: Sequence[CustomizeRequest]) -> list[Customization]:
        return [Customization(steps=_tagged(request)) for request in requests]


def _tagged(request: CustomizeRequest) -> list[TailoredStep]:
    keywords = [keyword.text for keyword in request.keywords]
    # A condition that no step spells out, such as "vegan", holds for all of them.
    general = {k for k in keywords if not mentions("\n".join(request.steps), k)}
    return [
        TailoredStep(
            text=step,
            source=index,
            keywords=[k for k in keywords if k in general or mentions(step, k)],
        )
        for index, step in enumerate(request.steps)
    ]


@hookimpl
def cppkit_register(registries: Registries) -> None:
    registries.customizers.add("reference", ReferenceCustomizer)
