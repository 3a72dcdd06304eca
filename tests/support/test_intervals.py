from math import comb

import pytest
from msgspec.structs import astuple

from groundtrace.support.intervals import difference, rose_beyond_noise, wilson


# Newcombe (1998), "Interval estimation for the difference between independent proportions", table II, method 10.
@pytest.mark.parametrize(
    ("new", "old", "low", "high"),
    [((56, 70), (48, 80), 0.0524, 0.3339), ((9, 10), (3, 10), 0.1705, 0.8090), ((0, 10), (0, 20), -0.1611, 0.2775)],
)
def test_a_difference_has_the_published_limits(new, old, low, high):
    assert astuple(difference(wilson(*old), wilson(*new)))[1:] == pytest.approx((low, high), abs=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "rose"),
    [
        ((10, 200), (50, 200), True),
        ((10, 200), (12, 200), False),
        ((50, 200), (10, 200), False),
        ((0, 1), (1, 1), False),
        ((0, 0), (50, 200), False),
        ((10, 200), (0, 0), False),
    ],
)
def test_a_rise_counts_only_beyond_noise(old, new, rose):
    assert rose_beyond_noise(wilson(*old), wilson(*new)) is rose


@pytest.mark.parametrize("total", [20, 100])
@pytest.mark.parametrize("rate", [0.02, 0.1, 0.4])
def test_equal_rates_seldom_look_like_a_rise(total, rate):
    odds = [(comb(total, k) * rate**k * (1 - rate) ** (total - k), wilson(k, total)) for k in range(total + 1)]
    assert sum(p * q for p, old in odds for q, new in odds if rose_beyond_noise(old, new)) < 0.03
