"""From a task's procedures, and the place in each, to one plan that is not yet tailored."""

from collections.abc import Sequence

import numpy as np

from cppkit import Encoder, Location, Plan, Query, Video


def draft(
    query: Query, procedures: Sequence[Video], locations: Sequence[Location], encoder: Encoder
) -> tuple[Plan, list[str]]:
    """The plan, and the supplies of the procedure that it follows."""
    procedure, location = max(zip(procedures, locations, strict=True), key=lambda p: p[1].evidence)
    steps = procedure.plan
    start = int(np.argmax(location.probabilities)) if any(location.probabilities) else len(steps)
    left = [index for index in range(start, len(steps)) if index not in location.done]
    warnings = [
        f'"{said}" is no step of the procedure, so it was not used to find the place.'
        for said, index in zip(query.done, location.done, strict=False)
        if index is None
    ]
    if not left:
        warnings.append("The last step is done, so nothing is left to do.")
    plan = Plan(
        steps=[steps[index] for index in left],
        earlier=[step for index, step in enumerate(steps) if index not in left],
        sources=[procedure.id] if procedure.id else [],
        seen=steps[start] if query.image and left else "",
        warnings=warnings,
    )
    return plan, procedure.supplies
