"""False claims whose failures a search can miss. A comment says where each fails.

Each row is name: (comparison, *hypotheses).
"""

import sympy as sp
from sympy import Abs, Eq, Max, Piecewise, Sum, exp, floor, log, pi, sin, sqrt
from sympy import Rational as R

from verify import at_least, at_most, equal, less_than
from verify.claims.indexed import max_over

n, m, t, j, d = sp.symbols("n m t j d", positive=True, integer=True)
x, y = sp.symbols("x y", real=True)
a, b = sp.symbols("a b", positive=True)
z, p = (sp.IndexedBase(name, nonnegative=True) for name in "zp")
g, v = sp.IndexedBase("g", positive=True), sp.IndexedBase("v", real=True)
V = sp.MatrixSymbol("V", d, d)
ROUNDS = t, 1, n


def total(term, first=1):
    return Sum(term, (t, first, n))


def bump(condition):
    return Piecewise((1, condition), (0, True))


adaptive = total(g[t] / sqrt(Sum(g[j], (j, 1, t))))
HIDDEN = {
    # At large sizes. The first ratio tends to 2, and the others fail at equal terms.
    "near-constant": (at_most(adaptive, R(1999, 1000) * sqrt(total(g[t]))),),
    "root-of-n": (at_most(total(z[t]), 500 * sqrt(total(z[t] ** 2))),),
    "entropy": (at_most(-total(g[t] * log(g[t])), 20), Eq(total(g[t]), 1)),
    "behind-a-tight-case": (at_most(total(z[t]), z[1] + 900 * sqrt(total(z[t] ** 2, 2))),),
    "logarithm-behind-a-tie": (at_most(total(z[t] / t), z[1] + 30 * max_over(z[t] * (t - 1) / t, ROUNDS)),),
    "signed-sides": (at_least(30 - log(total(exp(v[t]))) + max_over(v[t], ROUNDS), 0),),
    "large-matrix": (at_most(sp.trace(V), 100 * sqrt(sp.trace(V.T * V))),),
    "one-size": (at_most(total(z[t]) + bump(Eq(n, 77)), n * max_over(z[t], ROUNDS)),),
    "late-start": (at_most(total(z[t] * Max(1, t - 400)), total(z[t])),),
    "between-two-sizes": (at_most(total(z[t]) * (n - 130) * (140 - n), total(z[t])),),
    "only-large-sizes": (at_most(total(z[t]), 800 * max_over(z[t], ROUNDS)), n >= 500),
    "an-identity-that-ends": (equal(total(v[t] * sp.Min(t, 300)), total(v[t] * t)),),
    # Far out, for large or small a.
    "iterated-logarithm": (at_most(log(log(a + 3)), 10),),
    "under-a-large-term": (at_most(a + log(log(a + 3)), a + 30),),
    "under-a-square": (at_most(sqrt(a**2 + a * log(log(a + 3))), a + 9),),
    "late-turn": (at_most(a ** R(1, 100), log(a) ** 10), a >= 10),
    "overflow": (at_most(exp(a), (a + 2) ** 200),),
    "toward-zero": (at_most(log(log(3 + 1 / a)), 10),),
    "toward-an-end": (at_most(log(1 / (1 - a)), 100), a < 1),
    "slow-series": (at_most(total(1 / (t * log(t + 1))), 12),),
    "under-rounding": (at_most(1 - exp(-a), 1 - exp(100 - 2 * a)), a >= 0),
    "cancelled": (at_most(sp.tanh(a), 1 - exp(-2 * a) * (300 - a) ** 2 / 900**2),),
    # In a tiny region.
    "peak": (at_most(exp(-900 * (30 * (x - 737)) ** 2), R(1, 2)),),
    "peak-in-two": (at_most(exp(-900 * ((x - 37) ** 2 + (y + 91) ** 2)), R(1, 2)),),
    "pole": (at_most(1 / (900 * (x - 53) ** 2 + R(1, 900)), 800),),
    "window": (at_most(bump((x**2 > 2) & (x**2 < 2 + exp(-30))), 0),),
    "ridge": (at_most(Max(0, 1 - 900 * Abs(x * y - 314) - 900 * Abs(x - 27)), R(1, 2)),),
    "peak-in-a-sum": (at_most(total(exp(-900 * (v[t] - 137) ** 2)), n / 2),),
    "window-in-a-sum": (at_most(total(bump((v[t] ** 2 > 170) & (v[t] ** 2 < R(17001, 100)))), n / 2),),
    "thin-hypothesis": (at_most(x, 5), (x <= 1) | ((x - 321) ** 2 <= R(1, 900))),
    # At isolated points.
    "irrational-tie": (less_than(0, (x**2 - 2) ** 2),),
    "tie-at-pi": (less_than(0, Abs(x - pi)),),
    "equation": (at_most(bump(Eq(x**3, 5)), 0),),
    "sine": (at_most(sin(n), 1 - exp(-6) ** 5),),
    "pell": (at_least((n**2 - 61 * m**2 - 1) ** 2, 1),),  # n = 1766319049.
    "divisors": (at_least(2**n + 1 - 641 * floor((2**n + 1) / 641) + bump(n < 20), 1),),  # n = 32.
    "function": (at_most(sp.Function("f")(x), sp.Function("f")(x + R(1, 999)) + 0 * y),),
}
