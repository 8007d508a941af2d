import json
from collections import Counter

import pytest

from cppkit import InputError
from cppkit.evaluate.rows import PreferenceRow, RatingRow, read
from cppkit.rating.blinding import choose_questions, write_page
from cppkit.rating.unblinding import unblind
from tests.report.runs import HOSTILE, example, planner, results

GOOD, POOR = ["stir in the honey"], [HOSTILE]


def run_of(size=8, keywords=("honey",), **plans):
    plans = plans or {"zebra": GOOD, "yak": POOR}
    planners = {name: planner([1] * size, steps=steps) for name, steps in plans.items()}
    return results(planners, [example(i, keywords=keywords) for i in range(size)])


def open_page(page, folder, mode):
    write_page(choose_questions(run_of(), mode, [], 4, seed=0), folder, folder / "page.html")
    page.goto((folder / "page.html").as_uri())


def saved(page, file):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(file)
    return file


def test_ratings_survive_a_reload_and_come_back_by_planner(page, tmp_path):
    open_page(page, tmp_path, "rate")
    for number in range(8):
        if number == 3:
            page.reload()
            assert page.inner_text("#count") == "Question 4 of 8, 3 answered"
        page.keyboard.press("5" if page.locator("li").all_text_contents() == GOOD else "2")
    assert page.is_visible("#done")
    file = saved(page, tmp_path / "ratings.jsonl")
    assert Counter((*row.plan, row.rating) for row in read(file, RatingRow)) == {
        (*GOOD, 5): 4,
        (*POOR, 2): 4,
    }
    found = unblind(tmp_path, [file], seed=0)
    assert {name: r.mean for name, r in found.ratings.items()} == {"zebra": 5, "yak": 2}
    assert (found.tests[0].difference, found.tests[0].videos) == (3, 4)


def test_picks_can_be_corrected_and_saved_half_way(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 800})
    open_page(page, tmp_path, "pick")
    page.click("[value=tie]")
    page.click("#previous")
    for _ in range(2):
        page.click(
            "[value=a]" if page.locator("li").first.text_content() == GOOD[0] else "[value=b]"
        )
    page.click("[value=tie]")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    file = saved(page, tmp_path / "picks.jsonl")
    picks = read(file, PreferenceRow)
    assert [getattr(row, row.preferred, None) for row in picks] == [GOOD, GOOD, None]
    (duel,) = unblind(tmp_path, [file, file], seed=0).preferences
    assert (duel.a, duel.wins, duel.ties, duel.losses) == ("yak", 0, 2, 4)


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
