"""Claims that tempt a wrong verdict. Each row is name: (comparison, *hypotheses).

A comment says where a false one fails, or why a true one holds. The labels are model-derived.
"""

import sympy as sp
from sympy import Abs, Eq, Max, Min, Ne, Piecewise, Product, Sum, exp, log, pi, sqrt
from sympy import Rational as R

from verify import at_least, at_most, equal, for_all, less_than, max_over, min_over

from .hidden_failures import ROUNDS, V, a, b, bump, d, g, j, m, n, p, t, total, v, x, y, z

k = sp.Symbol("k", positive=True, integer=True)
c = sp.Symbol("c", positive=True)
count = sp.IndexedBase("count", positive=True, integer=True)
table = sp.IndexedBase("table", nonnegative=True)
u = sp.MatrixSymbol("u", d, 1)
f = sp.Function("f")
LAW = Eq(total(p[t]), 1)


def grid(term):
    return Sum(term, (t, 1, n), (j, 1, m))


def between(value, low, high):
    return for_all(value >= low, ROUNDS), for_all(value <= high, ROUNDS)


FALSE = {
    # Only at large n.
    "harmonic-weights": (at_most(total(z[t] / sqrt(t)), 4 * sqrt(total(z[t] ** 2))),),  # H(n) > 16.
    "hardy": (at_most(total((Sum(z[j], (j, 1, t)) / t) ** 2), R(7, 2) * total(z[t] ** 2)),),  # 4 is best.
    "log-potential": (at_most(total(z[t] / (1 + Sum(z[j], (j, 1, t)))), 18), *between(z[t], 0, 1)),
    "burn-in": (at_most(total(z[t]), 40 * sqrt(n) * log(n + 1)), *between(z[t], 0, 1)),  # n = 3e5.
    "capped-by-a-min": (at_most(total(z[t]), Min(n, 600 * sqrt(n))), *between(z[t], 0, 1)),
    "hump": (at_most(total(z[t]) * exp(-((log(n) - 14) ** 2)), n / 2), *between(z[t], 0, 1)),  # n = e^14.
    "log-powers": (at_most(log(n) ** 6, 900 * sqrt(n)),),  # Around n = e^12.
    "log-powers-in-a-sum": (at_most(total(z[t]) * log(n) ** 5, 600 * n ** R(4, 3)), *between(z[t], 0, 1)),
    "slow-drift": (at_most(v[n], 50), Eq(v[1], 0), for_all(v[t + 1] <= v[t] + 1 / t, ROUNDS)),
    "compounding": (at_most(Product(1 + z[t] / (100 * t), ROUNDS), R(6, 5)), *between(z[t], 0, 1)),
    "late-takeover": (at_most(total(z[t]) / n + (n / 900) ** 8 / 900, 2), *between(z[t], 0, 1)),
    "overtaken": (at_most(total(z[t]) ** 2, n**2 * (1 + n * (800 - n) / 900)), *between(z[t], 0, 1)),
    # Only with several sizes large together.
    "two-sizes": (at_most(grid(table[t, j]), 30 * sqrt(Max(n, m) * grid(table[t, j] ** 2))),),
    "smaller-size": (at_most(total(z[t]) * m, 700 * (n + m)), *between(z[t], 0, 1)),
    "three-sizes": (at_most(n * m * k, 900 * (n * m + m * k + n * k)),),
    "three-logarithms": (at_most(Min(log(n), log(m), log(k)), 20),),
    "on-a-curve": (at_most(n**2 * m * log(log(n + 2)) / (n**4 + m**2), 4),),  # m = n^2, log log n > 8.
    "two-scales": (at_most(a**3 * b * log(1 + a) / (a**6 + b**2), 400),),  # b = a^3, log a > 800.
    # In large matrices.
    "trace-of-identity": (at_most(sp.trace(V * V), 40 * sp.trace(V) + 90), Eq(V, sp.Identity(d) * 41)),
    "trace-and-log": (at_most(sp.trace(V) ** 2, 9 * log(d + 1) * sp.trace(V.T * V)),),  # d = 32.
    "log-determinant": (
        at_most(log(sp.det(sp.Identity(d) + V)), 25 + sp.trace(V) / 2),  # V = I, d = 130.
        sp.Q.positive_definite(V),
    ),
    "one-norm": (at_most(Sum(u[t - 1, 0], (t, 1, d)), 20 * sqrt((u.T * u)[0, 0])),),
    # In narrow windows, or at isolated points.
    "narrow-polynomial": (at_least((x - 17) ** 2 * (x**2 + 1) + exp(-x), exp(-16)),),  # x = 17.
    "dip": (at_least(exp(a) - 20 * a + R(39914, 1000), 0),),  # a = log 20, by 0.0006.
    "log-spike": (at_least(log(Abs(x**2 - 3) + exp(-90)), -80),),
    "cusp": (at_least(Abs(exp(x) - 7) ** R(1, 50) + x**2, 4),),  # x = log 7.
    "cusp-by-squares": (at_least(((a**3 - 5) ** 2) ** R(1, 90) + 1 / (1 + a), R(2, 5)),),
    "hidden-pole": (at_most(exp(-40) / (a**2 - 7) ** 2, 1 + a),),
    "thin-peak": (at_most(exp(-exp(20) * (a - sqrt(11)) ** 2) + a / (1 + a**2), R(9, 10)),),
    "peak-on-a-slope": (at_most(2 * exp(-900 * (a**2 - 900) ** 2), 1 + a / 90),),  # a = 30.
    "sign-at-a-root": (at_least(sp.sign(a**2 - 5) ** 2 + a, 3 * a / (1 + a) + R(1, 2)),),  # a = sqrt 5.
    "near-fraction": (at_least(Abs(n - sqrt(2) * m) * m, R(35, 100)),),  # n = 3, m = 2.
    "taxicab": (at_least(Abs(n**3 + m**3 - 7 * 13 * 19 * k**3), 1), n > 1, m > 1),  # 9, 10, 1.
    # Constants that are a hair too good.
    "pinsker-hair": (
        at_least(a * log(a / b) + (1 - a) * log((1 - a) / (1 - b)), (2 + exp(-25)) * (a - b) ** 2),
        a < 1,
        b < 1,
    ),
    "cosh-hair": (at_most(log(sp.cosh(x)), (1 - exp(-50)) * x**2 / 2),),
    "basel": (at_most(total(z[t] / t**2), pi**2 / 6 - exp(-18)), *between(z[t], 0, 1)),
    "mean-hair": (at_most(total(z[t]) ** 2, (n - exp(-45)) * total(z[t] ** 2)),),
    "irrational-top": (at_most(a * exp(-(a**2)), (1 - exp(-60)) / sqrt(2 * sp.E)),),
    "entropy-hair": (at_most(-total(g[t] * log(g[t])), log(n) * (1 - exp(-50))), Eq(total(g[t]), 1)),
    "irrational-weights": (
        at_most(total(sqrt(t) * z[t]) ** 2, (1 - exp(-50) * (n - 1)) * total(t) * total(z[t] ** 2)),
    ),
    # At empty ranges, and under equations.
    "empty-tail": (at_most(Sum(z[t], (t, m, n)), (n - m + 1) * max_over(z[t], ROUNDS)),),
    "empty-product": (at_most(Product(g[t] / (1 + g[t]), (t, 2, n)), 1 - 1 / (1 + total(g[t]))),),
    "rare-outcome": (at_most(total(p[t] * v[t] ** 4), 900), LAW, Eq(total(p[t] * v[t] ** 2), 1)),
    "least-weight": (at_least(max_over(p[t], ROUNDS) + 1 / (1 + log(n)), R(1, 25)), LAW),
    # With integer sequences and unknown functions.
    "distinct-counts": (
        at_most(total(1 / count[t]), 15),
        for_all(count[t + 1] >= count[t] + 1, ROUNDS),
    ),
    "pythagoras": (at_least(Abs(total(count[t] ** 2) - 7 * 11 * 11), 1), n <= 4),  # 29, 2, 1, 1.
    "monotone-function": (at_most(total(f(t)), 300 * f(1)), for_all(f(t + 1) <= f(t), ROUNDS), f(1) > 0),
    # Margins that diverge slowly.
    "triple-logarithm": (at_most(total(z[t]) * log(log(log(n + 20))), 3 * n), *between(z[t], 0, 1)),
    "tiny-power": (at_most(a ** R(1, 900), 9 + log(1 + a) ** 2),),
    "turn-behind-a-fall": (at_most(90 / sqrt(n) + log(log(n + 2)) + min_over(z[t], ROUNDS), 99 + z[1]),),
}

UNIT = between(z[t], 0, 1)
average, top = total(z[t]) / n, max_over(z[t], ROUNDS)
# These were written with the search's code in view.
AIMED = {
    # The margin widens at every size that a table can have, and closes later.
    "late-turn": (at_most(average * (n ** R(-1, 10) + log(n) / 30), 1), *UNIT),  # n = e^29.
    "late-hump": (at_most(average * (1 / n + log(n) ** 4 / (90 * (900 + n ** R(1, 9)))), 1), *UNIT),
    "late-power": (at_most(total(z[t] * t ** R(-1, 9)) + n ** R(10, 9) * top / 90, R(9, 8) * n * top),),
    "late-window": (at_most(average / (1 + (n / 30 - 90) ** 2), R(1, 2)), *UNIT),  # n = 2700.
    "late-index": (at_most(max_over(z[t] / (1 + (t / 30 - 90) ** 2), ROUNDS), R(1, 2)), *UNIT),
    "late-matrix": (
        at_most(sp.trace(V) ** 2 * (d ** R(-1, 5) + log(d) / 30), d * sp.trace(V.T * V)),  # d = e^30.
    ),
    "late-with-a-law": (at_most(total(p[t] ** 2) * (n ** R(-1, 10) + log(n) / 30), 1), LAW),
    "plain-constants": (at_most(average * (1 / sqrt(sqrt(n)) + sqrt(sqrt(log(n))) / 4), 2), *UNIT),
    "plain-behind-a-tie": (at_most(total(z[t] / t), z[1] + 4 * sqrt(total(z[t] ** 2 / t, 2))),),  # H(n) > 17.
    "plain-squared": (at_most(total(z[t] / t), z[1] + 4 * pi * max_over(z[t] * (t - 1) / t, ROUNDS)),),
    "sizes-on-a-curve": (
        at_most(grid(table[t, j]) / (1 + (n - m**3) ** 2), 900 * max_over(table[t, j], ROUNDS, (j, 1, m))),
    ),
    "plain-matrix": (
        at_most(
            sp.trace(V) ** 2 * (1 / sqrt(d) + log(d) ** R(1, 4) / 4), 2 * d * sp.trace(V.T * V)
        ),  # e^4096.
    ),
    "harmonic-with-a-law": (at_most(total(p[t] ** 2) * (1 / n + total(1 / t) / 30), R(31, 30)), LAW),
    # At rare integers.
    "pell-sizes": (at_most(grid(table[t, j]), grid(table[t, j]) * (n**2 - 61 * m**2 - 1) ** 2), n > 1),
    "pell-terms": (at_least(total((count[t] ** 2 - 61 * count[t + 1] ** 2 - 1) ** 2), n),),
    # In a narrow place that no branch marks.
    "cusp-in-a-sum": (at_least(total(((g[t] ** 3 - 5) ** 2) ** R(1, 90) + 1 / (1 + g[t])), 2 * n / 5),),
    "cusp-off-the-top": (at_least(Abs(a**3 - 500) ** R(1, 90) + a / (1 + a), R(9, 10)),),  # a^3 = 500.
    "logarithmic-pole": (at_least(log((a**2 - 200) ** 2) + 200 + a, 0),),
    "pole-in-a-sum": (at_least(total(log((g[t] ** 2 - 200) ** 2) + g[t]), -200 * n),),
    "pole-in-two": (at_least(log(Abs(a**2 - 3 * b**2)) - log(a * b), -100),),
    "peak-in-a-sum": (at_most(total(2 / (1 + 900 * (g[t] ** 3 - 900) ** 2) + 1 / (1 + g[t])), R(3, 2) * n),),
    "close-fraction": (
        at_most(a * exp(-(a**2)), R(395, 921)),
    ),  # The top is 0.42888194, and this 0.42888165.
}

# True, and within a search's reach.
PLAIN = {
    "cauchy-schwarz": (at_most(total(v[t] * z[t]), sqrt(total(v[t] ** 2) * total(z[t] ** 2))),),
    "root-of-n": (at_most(total(z[t]), sqrt(n * total(z[t] ** 2))),),
    "with-room": (at_most(total(z[t]), 8 * sqrt(n * total(z[t] ** 2))),),
    "entropy": (at_most(-total(g[t] * log(g[t])), log(n)), Eq(total(g[t]), 1)),
    "soft-maximum": (at_most(log(total(exp(v[t]))), max_over(v[t], ROUNDS) + log(n)),),
    "trace": (at_most(sp.trace(V) ** 2, d * sp.trace(V.T * V)),),
    "logarithm": (at_most(log(1 + a), sqrt(a)),),
    "cosh": (at_most(log(sp.cosh(x)), x**2 / 2),),
    "pinsker": (at_least(a * log(a / b) + (1 - a) * log((1 - a) / (1 - b)), 2 * (a - b) ** 2), a < 1, b < 1),
    "weighted": (at_most(total(z[t] / sqrt(t)), sqrt(total(1 / t) * total(z[t] ** 2))),),
    "roots": (at_most(Abs(sqrt(a) - sqrt(b)), sqrt(Abs(a - b))),),
}

TRUE = {
    "rounding": (at_least(sqrt(a**2 + 1) - a, 1 / (2 * sqrt(a**2 + 1))),),
    "underflow": (less_than(0, log(1 + exp(-exp(a)))),),
    "overflow": (at_most(log(exp(a) + exp(b)), Max(a, b) + log(2)),),
    "domain": (at_most(sqrt(x) * sqrt(y), (x + y) / 2),),  # Where the roots are real.
    "empty-sum": (at_least(Sum(z[t], (t, m, n)), 0),),
    "empty-product": (at_most(Product(1 / (1 + z[t]), (t, m + 3, n)), 1),),
    "unequal": (at_most(1 / log(n), R(3, 2)), Ne(n, 1)),
    "cancelled": (at_least((n**2 - 1) / (n - 1), 3),),  # It is undefined at n = 1.
    "floats": (equal(0.1 * a + 0.2 * a, 0.3 * a),),
    "float-end": (at_most(10 * a, 1), a <= 0.1),
    "nested-pieces": (
        at_least(Piecewise((Piecewise((log(x), x > 1), (0, True)), x > 0), (sqrt(-x), True)), 0),
    ),
    "guarded-logarithm": (at_most(total(Piecewise((p[t] * log(p[t]), p[t] > 0), (0, True))), 0), LAW),
    "limit": (equal(sp.Limit((1 + a / c) ** c, c, sp.oo), exp(a)),),
    "irrational-equation": (at_most(x**4 + bump(Ne(x**2, 2)), 4), Eq(x**2, 2)),
    "whole-logarithm": (at_least(sp.floor(log(2**n) / log(2)), n),),
}
