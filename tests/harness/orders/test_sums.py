"""The orders of sums in two variables, against the sums themselves."""

from random import Random

import numpy as np
import pytest
import sympy as sp
from sympy import Max, Min, Product, Rational, Sum, exp, log, sqrt

import verify

n, m, k, arms = sp.symbols("n m k arms", positive=True, integer=True)
T, d, K = sp.symbols("T d K", positive=True)
w = sp.Symbol("w", nonnegative=True)
SIZES = [30, 300, 10**4, 10**5]


def drawn(random):
    """A term, the first index, and a regime."""
    bends = [k, k + m, Min(k, m), Max(k, m), k**2 + m, Min(1, m / k), 1 + sqrt(m / k)]
    slow = [1, 1, log(k + 1), log(1 + k / m), log(k * m), log(3 * n / k), log(1 + m / k), exp(-k / m)]
    term = random.choice(bends) ** Rational(random.choice([-4, -2, -1, 1, 2]), 2) * random.choice(slow)
    return term * random.choice([1, 1, 1 / sqrt(k)]), random.choice([1, 1, m]), random.choice([2 * m, m**2])


@pytest.mark.parametrize("count", [4, pytest.param(24, marks=pytest.mark.thorough)])
def test_a_sum_keeps_in_step_with_its_order(count):
    answered = 0
    for seed in range(count):
        term, first, least = drawn(Random(seed))
        try:
            order = verify.order_of(Sum(term, (k, first, n)), n, m, given=[n >= least])
        except verify.UsageError:
            continue
        answered += 1
        terms = sp.lambdify((k, n, m), term.rewrite(sp.Piecewise))
        points = [{n: N, m: M} for M in SIZES for N in (2 * M, 30 * M, M**2) if least.subs(m, M) <= N <= 3e6]
        sums = [terms(np.arange(float(sp.S(first).subs(p)), p[n] + 1), p[n], p[m]).sum() for p in points]
        ratios = [total / float(order.subs(point)) for total, point in zip(sums, points, strict=True)]
        # The sizes span a factor of 1,000 or more, so a wrong power would move the ratio by 30 or more.
        assert max(ratios) < 10 * min(ratios), (term, first, least, order)
    assert answered >= count / 2


@pytest.mark.parametrize(
    ("verdict", "row"),
    [
        ("proved", (n**5 * Sum(k, (k, 2 * n, n)), 1)),
        ("refuted", (n, Sum(1, (k, 2 * n, n)) ** 2)),
        ("refuted", (n, n * abs(Sum(k, (k, 9, 2))))),
        ("proved", (Sum(1 / sqrt(k), (k, m + 1, n)), sqrt(n))),
        ("proved", (Product(2 + 1 / k, (k, 3 * n, n)), 1)),
        ("inconclusive", (n, n * Sum(1 / k, (k, 3, arms)))),  # It is 0 for two arms.
    ],
    ids=str,
)
def test_a_range_that_ends_before_it_starts_is_empty(judged, verdict, row):
    assert judged(*row).verdict == verdict


def test_a_harmonic_number_between_integers_is_no_sum(judged):
    # Half way between two integers they differ by about 1 / (2 T^2).
    gap = sp.harmonic(T, 2) - Sum(k**-2, (k, 1, T))
    assert judged(gap, T**-3).verdict != "proved"
    assert judged(gap, T**-2).verdict == "proved"


def test_a_hypothesis_whose_sides_may_both_be_0_says_nothing(judged):
    assert judged(log(K), log(T), w * T >= w * K).verdict == "refuted"
    assert judged(log(K), log(T), (w + 1) * T >= (w + 1) * K).verdict == "proved"


def test_a_constant_near_a_pole_is_not_taken_from_evalf(judged):
    # zeta(1 + e) is 1 / e + 0.577...
    power = sp.zeta(1 + Rational(1, 10**30), evaluate=False) - 10**30
    assert judged(T, T**power).verdict == "refuted"
    assert judged(T**power, T).verdict == "proved"
