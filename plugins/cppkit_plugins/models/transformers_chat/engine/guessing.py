"""Guesses a text's next tokens from the text itself, for speculative decoding.

A pass is bound by reading the weights, so a further token in it costs a tenth more. Plans repeat
their supplies, and a rewritten step most of the old one. A wrong guess is dropped.
"""

from collections.abc import Sequence
from itertools import takewhile
from operator import eq

import numpy as np

LENGTHS = (0, 1, 2, 3, 5)  # how far to guess, by how many of the last tokens came before too


def guess(tokens: Sequence[int]) -> list[int]:
    """What followed the latest of the longest matches of the text's end. Pictures are negative."""
    ending = tokens[: -len(LENGTHS) : -1]
    matched, follows = 0, 0
    for at in np.flatnonzero(np.equal(tokens[:-1], tokens[-1])).tolist():
        before = reversed(tokens[max(at + 1 - len(ending), 0) : at + 1])
        if (count := sum(takewhile(bool, map(eq, ending, before)))) >= matched:
            matched, follows = count, at + 1
    return list(takewhile(lambda token: token >= 0, tokens[follows : follows + LENGTHS[matched]]))
