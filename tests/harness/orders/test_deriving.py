"""`order_of`, `minimise` and `best_constant`."""

import numpy as np
import pytest
import sympy as sp
from sympy import Sum, log, sqrt

import verify

from .questions import CONSTANTS, MINIMA, ORDERS, K, T, a, b, delta, eta, gap, i, m, t, u, w, x


def cases(table):
    """Every fifth runs by default."""
    return [
        pytest.param(row, id=name, marks=[pytest.mark.thorough] * bool(place % 5))
        for place, (name, row) in enumerate(table.items())
    ]


@pytest.mark.parametrize("row", cases(ORDERS))
def test_the_order(row):
    f, order, growing, given = row
    assert verify.order_of(f, *growing, given=given) == order


def test_discounts_logarithms_that_bend_and_exponentials():
    assert verify.order_of(Sum(t * (1 - 1 / K) ** t, (t, 1, sp.oo)), K) == K**2
    assert verify.order_of(Sum(log(1 + K / t), (t, 1, T)), T, K, given=[T >= K**2]) == K * log(T)
    assert verify.order_of(Sum(t * 2**t, (t, 1, T)), T) == T * 2**T
    assert verify.order_of(log(a + b * T / K), T, K, given=[T >= K, a >= 1]) == log(1 + T / K)


def test_an_order_keeps_the_symbols_as_they_were_declared_and_ignores_the_sign():
    n = sp.Symbol("n")
    assert verify.order_of(3 - 0.5 * n**2, n) == n**2
    assert verify.order_of((n + 1) ** 2 - n**2 - 2 * n - 1, n) == 0
    assert verify.order_of(Sum(1, (t, K + 1, T)) + K, T, K, given=T >= K) == T


@pytest.mark.parametrize(
    ("f", "given", "reason"),
    [
        (sp.Min(T, K), [], "no sum of products"),
        (T * log(1 / delta), [], "hypothesis on `delta`"),
        (w * T**2 + T, [], "hypothesis on `w`"),
        (T * sp.sin(T), [], "far smaller"),
        (Sum(1, (t, K + 1, T)), [T >= K], "far smaller"),
        (T, [T <= 100], "no large point"),
        (T, [T != 1], "sp.Ne"),
        (T, [sp.Symbol("T") >= K], "two symbols"),
        (T**2.718281828459045, [], "float"),
        (sp.airyai(T), [], "no rule covers"),
        ("T", [], "sympy expression"),
    ],
    ids=str,
)
def test_an_order_that_is_not_proved_is_refused_with_the_reason(f, given, reason):
    with pytest.raises(verify.UsageError, match=reason):
        verify.order_of(f, T, K, given=given)


def at_a_point(e):
    """Each symbol has its own value, and r[t] is 1 / t."""
    e = e.replace(lambda part: isinstance(part, sp.Indexed), lambda part: 1 / part.indices[0])
    values = {s: 2 + sum(map(ord, s.name)) % 7 for s in e.free_symbols}
    return float(e.subs(values).doit())


@pytest.mark.parametrize("row", cases(MINIMA))
def test_the_minimum(row):
    f, parameter, best, least, given = row
    choice, value = verify.minimise(f, parameter, given)
    assert at_a_point(choice) == pytest.approx(at_a_point(best))
    assert at_a_point(value) == pytest.approx(at_a_point(f.subs(parameter, best) if least is None else least))


@pytest.mark.parametrize(("rounds", "size"), [(5, 0.1), (1000, 0.3), (10**4, 0.9)])
def test_a_whole_parameter_is_the_best_integer(rounds, size):
    choice, value = verify.minimise(m * gap + T * gap * sp.exp(-m * gap**2 / 4), m)
    tries = np.arange(1, 2000)
    regrets = tries * size + rounds * size * np.exp(-tries * size**2 / 4)
    point = {T: rounds, gap: sp.Rational(str(size))}
    assert choice.subs(point) == tries[regrets.argmin()]
    assert float(value.subs(point)) == pytest.approx(regrets.min())


def test_a_least_value_at_an_end_a_kink_or_one_of_two_wells():
    assert verify.minimise(a / eta, eta, [eta <= 1 / K]) == (1 / K, a * K)
    assert verify.minimise(a / w + w, w) == (sqrt(a), 2 * sqrt(a))
    assert verify.minimise(x * log(x) + (1 - x) * log(1 - x), x) == (sp.S.Half, -log(2))
    assert verify.minimise(abs(u - 1) + u**2 / 4, u) == (1, sp.Rational(1, 4))
    # The slope is 12 u (u + 2) (u - 1), and the wells are -32 and -5 deep.
    assert verify.minimise(3 * u**4 + 4 * u**3 - 12 * u**2, u) == (-2, -32)


@pytest.mark.parametrize(
    ("f", "parameter", "given", "reason"),
    [
        (1 / eta, eta, [], "not attained"),
        (1 / eta, eta, [eta < 1], "not attained"),
        (1 / (i + 1), i, [], "not attained"),
        (log(K) / eta + eta * T, eta, [], r"sign of `log\(K\)`"),  # At K = 1.
        (a / eta + b * eta, eta, [eta < 1], "may not be attained"),  # Where a > b.
        (1 / eta + eta, eta, [sp.Ne(eta, 1)], "may not be attained"),
        (a / u + b * u, u, [], "declare it"),
        (u**3 - u, u, [], "may not be attained"),
        (1 / (eta * (1 - eta)), eta, [], "may not be attained"),
        (eta + 1 / eta, eta, [eta >= 2, eta <= 1], "no point"),
        (a, eta, [], "does not depend"),
        (eta, 2, [], "symbol"),
    ],
    ids=str,
)
def test_a_minimum_that_is_not_proved_is_refused_with_the_reason(f, parameter, given, reason):
    with pytest.raises(verify.UsageError, match=reason):
        verify.minimise(f, parameter, given)


@pytest.mark.parametrize("row", cases(CONSTANTS))
def test_the_best_constant_is_bracketed_within_a_hundredth(row):
    left, right, best, given = row
    low, high = verify.best_constant(left, right, given)
    assert low <= best <= high <= 1.01 * low


def test_a_constant_may_be_negative_or_far_from_1_and_a_negative_right_side_does_not_count():
    for left, right, best in [(-(1 + x**2), x, -2), (10**9 * x, 1 + x**2, 5 * 10**8), (2 * u - u**3, u, 2)]:
        low, high = verify.best_constant(left, right)
        assert best - abs(best) / 100 <= low <= best <= high <= best + abs(best) / 100


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("left", "right"), [(Sum(1 / t, (t, 1, T)), 1), (log(log(3 + x)), 1), (1, w), (x, log(1 + x))], ids=str
)
def test_a_ratio_with_no_bound_gets_no_constant(left, right):
    low, high = verify.best_constant(left, right)
    assert (low > 2, high) == (True, sp.oo)


def test_a_right_side_that_is_never_positive_is_refused():
    with pytest.raises(verify.UsageError, match="positive right side"):
        verify.best_constant(x, -x)


@pytest.mark.parametrize(
    ("comparison", "constant"),
    [
        (verify.at_most(Sum(1 / sqrt(t), (t, 1, T)), sqrt(T)), "2"),
        (verify.at_most(sp.Min(1, x), log(1 + x)), "1/log(2)"),
        (verify.at_least(a**2 + b**2, (a + b) ** 2), "1/2"),
        (verify.at_most(x, x**2), None),
        (verify.at_most(sp.sin(u), u), None),
        (verify.equal(2 * x, x), None),
    ],
)
def test_a_claim_that_fails_only_for_its_constant_is_told_one_that_serves(comparison, constant):
    (result,) = verify.audit(verify.symbolic("loose")(lambda: comparison))
    assert (result.verdict, result.evidence.get("serving_constant")) == ("refuted", constant)
    assert (f"`{constant}` times the right side" in result.reason) == bool(constant)


def test_a_claim_may_derive_its_own_bound():
    def claim():
        verify.assume(K >= 2)
        _, bound = verify.minimise(log(K) / eta + eta * T, eta, given=[K >= 2])
        return verify.big_o(verify.order_of(bound, T, K), sqrt(T * log(K)), T, K)

    assert verify.audit(verify.symbolic("derived")(claim))[0].verdict == "proved"
