"""`rate` and `prefer` without a language model: how far each keyword is worked into a step."""

from collections.abc import Sequence
from statistics import fmean
from typing import ClassVar

from cppkit import Case, Comparison, Component, Preference
from cppkit.text import STOP_WORDS, spaced, stems, words
from cppkit_plugins._scoring import BATCH

# Words that bring a keyword into a step and say nothing about what to do with it.
FILLERS = frozenset(
    stems("""keyword include incorporate consider remember note mention feature involve ensure sure
    need want should must get thing item ingredient option step plus etc""")
)
FULL_DEPTH = 2  # words of its own that a step needs: an action and what it acts on
TIE = 0.02  # a smaller lead than this, on the scale of 0 to 1, is no preference


class KeywordRater(Component):
    """A keyword's best step counts, so more steps and more words add nothing by themselves."""

    rating_note: ClassVar[str] = (
        "An approximation: it measures how far each keyword is worked into a step, "
        "and no language model applied the rubric."
    )

    batch_hint: ClassVar[int] = BATCH

    def rate(self, cases: Sequence[Case]) -> list[float]:
        return [1 + 4 * fit for fit in self._fits(cases)]

    def prefer(self, comparisons: Sequence[Comparison]) -> list[Preference]:
        fits = self._fits(
            [
                Case(reference=[], plan=plan, task=each.task, keywords=each.keywords)
                for each in comparisons
                for plan in (each.a, each.b)
            ]
        )
        leads = (a - b for a, b in zip(fits[::2], fits[1::2], strict=True))
        return ["a" if lead > TIE else "b" if lead < -TIE else "tie" for lead in leads]

    def presence(self, cases: Sequence[Case]) -> list[list[list[float]]]:
        """For each case, keyword and step: how much of the keyword is there, from 0 to 1."""
        return [
            [[_share(keyword, step) for step in case.plan] for keyword in case.keywords]
            for case in cases
        ]

    def _fits(self, cases: Sequence[Case]) -> list[float]:
        return [_fit(*pair) for pair in zip(cases, self.presence(cases), strict=True)]


def content(text: str) -> dict[str, str]:
    """The words that carry meaning, by stem."""
    pairs = zip(stems(text), words(text), strict=True)
    return {stem: word for stem, word in pairs if word not in STOP_WORDS and stem not in FILLERS}


def terms(keyword: str) -> dict[str, str]:
    """What a step must hold to hold the keyword, even if that is only "off" or "option"."""
    return content(keyword) or dict(zip(stems(keyword), words(keyword), strict=True))


def _share(keyword: str, step: str) -> float:
    wanted = terms(spaced(keyword, [keyword])).keys()
    return len(wanted & set(stems(spaced(step, [keyword])))) / max(len(wanted), 1)


def _fit(case: Case, presence: list[list[float]]) -> float:
    depths = [_depth(step, case.keywords) for step in case.plan]
    best = [max(map(float.__mul__, row, depths), default=0.0) for row in presence]
    return fmean(best) if best else 0.0


def _depth(step: str, keywords: Sequence[str]) -> float:
    """0 for a bare keyword or a list of them, 1 for a step that says what to do with each."""
    said = content(spaced(step, keywords))
    wanted = [terms(spaced(keyword, keywords)).keys() for keyword in keywords]
    own = [
        word
        for stem, word in said.items()
        if not (any(stem in each for each in wanted) or word.endswith("ly") or word.isdigit())
    ]
    # Each further keyword in the same step asks for one more word.
    named = sum(each <= said.keys() for each in wanted)
    return min(len(own) / (FULL_DEPTH + max(named - 1, 0)), 1.0)
