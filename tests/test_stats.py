import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cppkit.stats import Mean, PairedTest, estimate, paired_test


def own_videos(count):
    return [f"v{i}" for i in range(count)]


def test_the_mean_is_over_examples_and_leaves_out_the_unscored():
    found = estimate([1, 1, 1, 0, None], ["a", "a", "a", "b", "c"])
    assert (found.mean, found.scored, found.total) == (0.75, 4, 5)


def test_no_scores_give_no_mean_and_one_video_no_interval():
    assert estimate([None], ["a"]) == Mean(total=1)
    assert estimate([0, 1], ["a", "a"]) == Mean(mean=0.5, scored=2, total=2)
    assert paired_test([None], [1], ["a"]) == PairedTest()
    assert paired_test([1], [0], ["a"]) == PairedTest(difference=1, examples=1, videos=1)


def test_the_interval_agrees_with_students_on_independent_scores():
    generator = random.Random(1)
    scores = [generator.gauss(0.5, 0.1) for _ in range(60)]
    found = estimate(scores, own_videos(60))
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.003)


def test_more_windows_of_the_same_videos_do_not_narrow_the_interval():
    scores = [i % 7 / 7 for i in range(30)]
    once, tenfold = estimate(scores, own_videos(30)), estimate(scores * 10, own_videos(30) * 10)
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high))


def test_intervals_on_ten_videos_cover_the_truth_about_as_often_as_they_claim():
    generator = random.Random(2)
    samples = ([generator.random() for _ in range(10)] for _ in range(500))
    found = [estimate(scores, own_videos(10)) for scores in samples]
    assert 0.92 < sum(each.low <= 0.5 <= each.high for each in found) / 500 < 0.98


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from("abcde")), min_size=1), st.randoms())
def test_the_order_of_the_scores_changes_nothing(rows, generator):
    found = estimate(*zip(*rows, strict=True))
    assert estimate(*zip(*generator.sample(rows, len(rows)), strict=True)) == found
    assert found.low is None or found.low <= found.mean <= found.high


def test_the_seed_sets_the_resampling():
    scores, videos = [i**0.5 for i in range(30)], own_videos(30)
    assert estimate(scores, videos, seed=1) != estimate(scores, videos, seed=2)


def test_the_p_value_on_few_videos_is_the_exact_one():
    a, b = [0.9, 0.4, 0.7, 0.8, 0.3, 0.6, 0.5], [0.2, 0.5, 0.1, 0.6, 0.35, 0.3, 0.1]
    expected = stats.permutation_test((a, b), lambda x, y: sum(x - y), permutation_type="samples")
    assert paired_test(a, b, own_videos(7)).p == pytest.approx(expected.pvalue)


def test_the_p_value_on_many_videos_agrees_with_students():
    generator = random.Random(3)
    a, b = ([generator.gauss(shift, 1) for _ in range(200)] for shift in (0.1, 0))
    expected = stats.ttest_rel(a, b).pvalue
    assert paired_test(a, b, own_videos(200)).p == pytest.approx(expected, abs=0.02)


def test_many_windows_of_three_videos_prove_nothing():
    test = paired_test([1] * 300, [0] * 300, own_videos(3) * 100)
    assert (test.p, test.significant) == (0.25, False)


def test_equal_systems_do_not_differ_and_a_p_value_is_never_zero():
    assert paired_test([0.3] * 40, [0.3] * 40, own_videos(40)).p == 1
    assert 0 < paired_test([1] * 40, [0] * 40, own_videos(40)).p < 0.001
