"""The files that people saved on rating pages, with each person's answers counted once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pydantic import ConfigDict, Field

from cppkit.errors import InputError
from cppkit.files import read_rows, require_rows
from cppkit.monitoring import monitor
from cppkit.rating.blinding import Key, Question, key_file
from cppkit.records.base import Record
from cppkit.records.plans import Preference
from cppkit.report.numbers import count


class Answer(Record):
    # The task and the plans are for `agree`. A spreadsheet may turn a rater's name into a number.
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    id: str = Field(pattern=r"^[0-9a-f]+-[0-9]{1,9}$")
    rater: str | None = None  # the first release's pages saved neither this nor the time
    at: float = 0  # in milliseconds since 1970
    rating: float | None = Field(default=None, ge=1, le=5)
    preferred: Preference | None = None

    @property
    def page(self) -> str:
        return self.id.partition("-")[0]

    @property
    def number(self) -> int:
        return int(self.id.partition("-")[2])


@dataclass
class _Sheet:
    """One rater's answers on one page, by the question's number."""

    file: Path
    answers: dict[int, Answer] = field(default_factory=dict)

    @property
    def verdicts(self) -> set[tuple[int, float | str | None]]:
        return {(number, a.rating or a.preferred) for number, a in self.answers.items()}


def read_answers(run: Path, files: Sequence[Path]) -> Iterator[tuple[Question, Answer]]:
    @cache
    def read_key(page: str) -> Key | None:
        file = key_file(run, page)
        return next(iter(read_rows(file, Key)), None) if file.exists() else None

    hint = "Give a file that `Save answers` wrote on a rating page."
    pages: defaultdict[str, list[tuple[Path, Answer]]] = defaultdict(list)
    questions = {}
    for file in files:
        for answer in require_rows(file, Answer, "holds no answers", hint):
            key = read_key(answer.page)
            if key is None or not 1 <= answer.number <= len(key.questions):
                raise InputError(
                    f"{file}: {answer.id} is not from a rating page of {run}.",
                    "Give the run that the page was made from.",
                )
            wanted = "rating" if key.mode == "rate" else "preferred"
            if set(answer.model_dump(include={"rating", "preferred"}, exclude_none=True)) != {
                wanted
            }:
                raise InputError(f"{file}: {answer.id} must have `{wanted}`, and no other answer.")
            pages[answer.page].append((file, answer))
            questions[answer.page] = key.questions
    for page, rows in pages.items():
        sheets = _with_unnamed(_named(rows), rows)
        answered = {number for sheet in sheets for number in sheet.answers}
        monitor().notice(
            f"Page {page}: {count(len(sheets), 'rater')} answered "
            f"{len(answered):,} of {count(len(questions[page]), 'question')}."
        )
        for sheet in sheets:
            yield from ((questions[page][n - 1], answer) for n, answer in sheet.answers.items())


def _named(rows: list[tuple[Path, Answer]]) -> list[_Sheet]:
    """Each rater's latest answer to each question, in whichever file it is."""
    sheets: dict[str, _Sheet] = {}
    for file, answer in sorted(rows, key=lambda row: row[1].at):
        if answer.rater:
            sheets.setdefault(answer.rater, _Sheet(file)).answers[answer.number] = answer
    return list(sheets.values())


def _with_unnamed(named: list[_Sheet], rows: list[tuple[Path, Answer]]) -> list[_Sheet]:
    """A save that names no rater is a rater of its own, unless another holds all its answers."""
    saves: list[_Sheet] = []
    for file, answer in rows:
        if not answer.rater:
            # A question comes twice where several saves were joined into one file.
            if not saves or saves[-1].file != file or answer.number in saves[-1].answers:
                saves.append(_Sheet(file))
            saves[-1].answers[answer.number] = answer
    sheets = list(named)
    for save in sorted(saves, key=lambda save: -len(save.answers)):
        if whole := next((sheet for sheet in sheets if save.verdicts <= sheet.verdicts), None):
            monitor().warn(
                f"{save.file} names no rater and only repeats answers in {whole.file}, so the two "
                "count as one rater. If they are two, give its rows a `rater`."
            )
        else:
            sheets.append(save)
    if len(sheets) > 1 and (unnamed := dict.fromkeys(str(s.file) for s in sheets[len(named) :])):
        monitor().warn(
            f"No rater is named in {', '.join(unnamed)}, so each save counts as another rater. "
            "Give only the last file that each person saved."
        )
    return sheets
