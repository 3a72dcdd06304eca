import pytest
from msgspec.structs import astuple

from groundtrace.audit.statistics import cohen_kappa, share_of_both, weighted_sum
from groundtrace.support.intervals import Interval, percent, weighted_mean, wilson


@pytest.mark.parametrize(
    ("successes", "total", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilson_gives_the_published_limits(successes, total, low, high):
    assert astuple(wilson(successes, total)) == pytest.approx((successes / total, low, high), abs=1e-4)


def test_nothing_to_count_is_none():
    nothing = Interval(0, 0, 3)
    assert [wilson(0, 0), weighted_mean([]), cohen_kappa([]), share_of_both(nothing, nothing)] == [None] * 4
    assert cohen_kappa([("ok", "ok")] * 9) is None


def test_more_successes_than_trials_is_refused():
    with pytest.raises(ValueError, match="3 successes cannot come from 2"):
        wilson(3, 2)


def test_equal_weights_change_nothing_and_unequal_ones_widen_the_interval():
    assert astuple(weighted_mean([(1, 7)] * 3 + [(0, 7)] * 9)) == pytest.approx(astuple(wilson(3, 12)))
    uneven = weighted_mean([(1, 9), (1, 1), (0, 9), (0, 1)])
    assert uneven.estimate == 0.5
    assert uneven.low < wilson(2, 4).low


def test_a_sum_keeps_the_doubt_about_a_part_in_which_nothing_was_found():
    total = weighted_sum([(wilson(10, 20), 100), (wilson(0, 20), 1000)])
    assert total.estimate == 50
    assert total.high > 50 + 160


def test_recall_is_not_certain_just_because_no_miss_was_seen():
    recall = share_of_both(Interval(50, 30, 70), Interval(0, 0, 160))
    assert (recall.estimate, recall.high) == (1, 1)
    assert recall.low == pytest.approx(0.223, abs=1e-3)


def test_kappa_of_a_worked_table():
    pairs = [("y", "y")] * 20 + [("y", "n")] * 5 + [("n", "y")] * 10 + [("n", "n")] * 15
    assert astuple(cohen_kappa(pairs)) == pytest.approx((0.4, 0.125, 0.618), abs=1e-3)


def test_only_none_and_all_print_as_0_and_100():
    shares = [0, 0.0004, 0.021, 0.4, 0.996, 0.9999, 1]
    assert list(map(percent, shares)) == ["0%", "<0.1%", "2.1%", "40%", "99.6%", ">99.9%", "100%"]
