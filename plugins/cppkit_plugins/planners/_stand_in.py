"""What a trained planner says when it plans with another task's steps."""

from cppkit.text import words


def stand_in_warnings(task: str, stand_in: str) -> list[str]:
    if words(task) == words(stand_in):
        return []
    return [f'Training had no task "{task}". These are the steps of the nearest, "{stand_in}".']
