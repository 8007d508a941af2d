import json
from collections import Counter

import pytest
from PIL import Image

from cppkit import InputError
from cppkit.rating.blinding import choose_questions, write_page
from cppkit.rating.unblinding import unblind
from tests.rating.runs import GOOD, POOR, run_of
from tests.report.runs import example, planner, results


@pytest.mark.parametrize("mode", ["rate", "pick"])
def test_the_page_names_no_planner(mode, tmp_path):
    run = run_of(default=GOOD, typical=POOR, cpp=[])
    write_page(choose_questions(run, mode, [], 8, seed=0), tmp_path, tmp_path / "page.html")
    source = (tmp_path / "page.html").read_text().lower()
    assert GOOD[0] in source
    assert [name for name in run.planners if name in source] == []


def test_the_draw_is_seeded_spread_over_videos_and_even_between_sides():
    first, again, other = (choose_questions(run_of(40), "pick", [], 20, s) for s in (1, 1, 2))
    assert first == again != other
    assert len({question.example.video for question in first.questions}) == 20
    assert Counter(q.authors[0][0] for q in first.questions) == {"zebra": 10, "yak": 10}


def test_a_plan_that_two_planners_wrote_is_rated_once_and_never_picked_against_itself():
    run = run_of(one=GOOD, two=GOOD, three=POOR)
    rated = choose_questions(run, "rate", [], 1, seed=0).questions
    assert sorted(question.authors[0] for question in rated) == [["one", "two"], ["three"]]
    picked = choose_questions(run, "pick", [], 8, seed=0).questions
    assert [question.plans[0] != question.plans[1] for question in picked] == [True] * 8


@pytest.mark.parametrize(
    ("run", "mode", "names", "message"),
    [
        (run_of(), "rate", ["zebro"], "Did you mean 'zebra'"),
        (run_of(), "pick", ["yak"], "needs two planners"),
        (run_of(keywords=()), "rate", [], "have none"),
        (run_of(one=GOOD, two=GOOD), "pick", [], "the same plans"),
        (results({}, []), "rate", [], "no plans"),
    ],
)
def test_what_cannot_be_judged_is_refused(run, mode, names, message):
    with pytest.raises(InputError, match=message):
        choose_questions(run, mode, names, 5, seed=0)


@pytest.mark.parametrize(
    ("id_", "message"), [("abc123-1", "not from a rating page"), ("row one", "Save answers")]
)
def test_answers_from_anywhere_but_this_runs_pages_are_refused(id_, message, tmp_path):
    (tmp_path / "saved.jsonl").write_text(json.dumps({"id": id_, "rating": 3}))
    with pytest.raises(InputError, match=message):
        unblind(tmp_path, [tmp_path / "saved.jsonl"], seed=0)


@pytest.fixture
def save(tmp_path):
    """Writes picks as a page would: + for yak, - for zebra."""
    key = choose_questions(run_of(16), "pick", [], 8, seed=0)
    write_page(key, tmp_path, tmp_path / "page.html")
    (page,) = (tmp_path / "rating-keys").iterdir()

    def save(name, picks, **fields):
        rows = [
            {
                "id": f"{page.stem}-{n}",
                "preferred": "ab"[(q.authors[0] == ["yak"]) == (pick == "-")],
            }
            for n, (q, pick) in enumerate(zip(key.questions, picks, strict=False), 1)
        ]
        (tmp_path / name).write_text("".join(json.dumps(row | fields) + "\n" for row in rows))
        return tmp_path / name

    return save


def duel(*files):
    (found,) = unblind(files[0].parent, files, seed=0).preferences
    return found.wins, found.losses, found.p


def test_an_earlier_save_that_names_no_rater_counts_once(save, caplog):
    half, whole = save("half", "++++++"), save("whole", "++++++--")
    assert duel(whole) == (6, 2, pytest.approx(74 / 256))
    assert caplog.text == ""
    assert duel(half, whole) == duel(whole, whole) == duel(whole)
    assert duel(half, save("named", "++++++--", rater="r")) == duel(whole)
    assert "count as one rater" in caplog.text


def test_saves_that_name_no_rater_and_differ_are_two_raters_even_in_one_file(save, caplog):
    one, two = save("one", "++++++--"), save("two", "-+++++++")
    assert duel(one, two)[:2] == (13, 3)
    assert "each save counts as another rater" in caplog.text
    (both := one.with_name("both")).write_text(one.read_text() + two.read_text())
    assert duel(both) == duel(one, two)


def test_a_second_rater_of_some_examples_gives_them_no_more_weight(save):
    one, two = save("one", "++++++--", rater="one"), save("two", "++++++", rater=2)
    assert duel(one, two) == (12, 2, duel(one)[2])


def test_missing_frames_are_warned_of(tmp_path, caplog):
    frames = [tmp_path / name for name in ("fine.png", "gone.png", "broken.png")]
    Image.new("RGB", (8, 8)).save(frames[0])
    frames[2].write_text("no picture")

    def write(frames):
        examples = [example(i, keywords=["honey"], image=frame) for i, frame in enumerate(frames)]
        run = results({"one": planner([1] * len(frames))}, examples)
        write_page(choose_questions(run, "rate", [], 9, seed=0), tmp_path, tmp_path / "page.html")

    write([frames[0], None])
    assert caplog.text == ""
    write([*frames, None])
    assert "missing from 2 of 4 questions" in caplog.text


def test_a_page_replaces_an_earlier_page_and_nothing_else(tmp_path):
    key = choose_questions(run_of(), "rate", [], 4, seed=0)
    (other := tmp_path / "index.html").write_text("<p>Mine</p>")
    with pytest.raises(InputError, match="is no rating page"):
        write_page(key, tmp_path, other)
    with pytest.raises(InputError, match="the run's report"):  # which the next run would write
        write_page(key, tmp_path, tmp_path / "report.html")
    assert (list(tmp_path.iterdir()), other.read_text()) == ([other], "<p>Mine</p>")
    write_page(key, tmp_path, tmp_path / "page.html")
    write_page(choose_questions(run_of(), "pick", [], 4, seed=0), tmp_path, tmp_path / "page.html")
    assert "Pick the better plan" in (tmp_path / "page.html").read_text()
