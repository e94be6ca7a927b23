"""The rules behind `big_o`, against mpmath and scipy."""

from fractions import Fraction
from random import Random

import pytest
import sympy as sp
from scipy.optimize import linprog

from verify.proofs.orders.constants import Constants
from verify.proofs.orders.enclosure import enclosure
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.rewriting import rewritten
from verify.proofs.orders.simplex import solve

x = sp.Symbol("x", positive=True)


@pytest.mark.parametrize(
    ("e", "points"),
    [
        *(
            (f(x), ["1/50", "1/2", 3, 40])
            for f in (sp.gamma, sp.loggamma, sp.digamma, sp.trigamma, sp.Si, sp.Ci)
        ),
        *((f(x), [1, 2, 41]) for f in (sp.harmonic, sp.fibonacci, sp.erfc, sp.factorial2)),
        (sp.gamma(1 / x), [1, 2, 100]),
        *((sp.zeta(s), ["1/50", 2, 41]) for s in (1 + x, 1 + 1 / x)),
        *(
            (e, ["1/50", 1, 41])
            for e in (sp.LambertW(1 / x), sp.Ei(-x), sp.polygamma(2, x), sp.besselj(1, x))
        ),
        (sp.erfi(x), [2, 3, 20]),
        (sp.LambertW(x), [3, 100, 10**9]),
        (sp.Ei(1 / x), ["1/9", 1, 50]),
        (sp.Ei(x), [10, 30, 200]),
    ],
    ids=str,
)
def test_an_estimate_brackets_its_function(e, points):
    constants = Constants()
    estimate = rewritten(e, Expansion(x, constants))
    (theta,) = constants.moving
    for point in map(sp.Rational, points):
        low, high = sorted(estimate.subs({x: point, theta: end}).evalf(60) for end in constants.ranges[theta])
        assert low <= e.subs(x, point).evalf(60) <= high


@pytest.mark.parametrize(
    "e",
    [
        sp.E - (1 + 1 / x) ** x,
        sp.sqrt(x**2 + x) - x - sp.S.Half,
        sp.log(sp.log(x + 1)) - sp.log(sp.log(x)),
        sp.atan(x) - sp.pi / 2 + sp.sin(1 / x),
        sp.gamma(x + sp.S.Half) / sp.gamma(x) - sp.sqrt(x),
        sp.Min(x, sp.sqrt(x**2 - 1)) - abs(-x),
    ],
    ids=str,
)
def test_a_leading_term_is_the_value_at_a_large_point(e):
    ratio = (e / Expansion(x, Constants()).leading(e)).evalf(20, subs={x: sp.Float(10**6, 80)})
    assert abs(ratio - 1) < 1e-5


def test_an_enclosure_holds_the_values_on_its_range():
    e = sp.exp(-x) * sp.cos(3 * x) + sp.Max(sp.log(x), x**-2) - sp.floor(x) ** 2 + abs(x - 2) ** sp.sqrt(2)
    box = enclosure(e, {x: (sp.S.One, sp.Integer(3))})
    assert box.high - box.low < 20
    assert all(box.low <= float(e.subs(x, sp.Rational(i, 10))) <= box.high for i in range(10, 31))


def test_the_simplex_method_agrees_with_scipy_and_certifies_each_answer():
    random, solved = Random(0), 0
    for _ in range(60):
        rows = [
            ({i: Fraction(random.randint(-3, 2)) for i in range(3)}, random.randint(-2, 1)) for _ in range(4)
        ]
        point, weights = solve(rows, 3)
        theirs = linprog([0] * 3, [[-float(v) for v in a.values()] for a, _ in rows], [-b for _, b in rows])
        assert (point is not None) == theirs.success
        if point is None:
            assert min(weights.values()) > 0
            assert all(sum(w * rows[r][0][i] for r, w in weights.items()) <= 0 for i in range(3))
            assert sum(w * rows[r][1] for r, w in weights.items()) > 0
        else:
            solved += 1
            assert min(point) >= 0
            assert all(sum(a[i] * point[i] for i in a) >= b for a, b in rows)
    assert 10 < solved < 50


@pytest.mark.parametrize("function", [sp.gamma, sp.factorial, sp.harmonic, sp.fibonacci], ids=str)
def test_a_constant_that_no_estimate_covers_may_have_any_size(judged, function):
    T, power = sp.Symbol("T", positive=True), function(sp.Symbol("a", real=True))  # Each passes 2 at a = 10.
    assert judged(T**power, T**2).verdict == "refuted"
    assert judged(T**power, T ** (power + 1)).verdict == "proved"
