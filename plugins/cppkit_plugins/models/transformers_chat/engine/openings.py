"""Keys and values of prompts' fixed openings, on disk: reading worked examples takes seconds."""

from contextlib import suppress
from pathlib import Path

import torch

from cppkit import digest
from cppkit.files import replacing

KEPT = 6  # files. A token takes up to 400 kB.


class Openings:
    """Everything in it can be computed again, so a fault only costs time."""

    def __init__(self, graph: Path) -> None:
        # Named after the graph, since a process may go on with one that another has replaced.
        self._folder, self._graph = graph.parent, graph.name

    def read(self, tokens: list[int], states: list[torch.Tensor]) -> bool:
        """Fill `states`, which are (heads, tokens, width) each, if these tokens' are kept."""
        heads = [head.numpy() for each in states for head in each]
        with suppress(OSError), self._path(tokens).open("rb") as file:
            return all(file.readinto(head.data) == head.nbytes for head in heads)
        return False

    def write(self, tokens: list[int], states: list[torch.Tensor]) -> None:
        with suppress(OSError):
            with replacing(self._path(tokens)) as new, new.open("wb") as file:
                file.writelines(head.numpy().data for each in states for head in each)
            files = sorted(self._folder.glob("*.opening"), key=lambda path: path.stat().st_mtime)
            for old in files[:-KEPT]:
                old.unlink()

    def _path(self, tokens: list[int]) -> Path:
        return self._folder / f"{digest(self._graph, tokens)}.opening"
