"""One side of a relation: its value, or why it is refused."""

from math import comb, e, exp, factorial, log, pi, prod, sqrt

import numpy as np
import pytest
import sympy as sp

from verify.claims.chains import links_in
from verify.claims.places import Malformed

T, K, n, d, a, b, c, x, y = 7, 3, 4, 2, 0.6, 1.7, 2.9, -1.3, 0.8
r, q = np.array([0.2, 1.5, 0.4, 2.5, 0.9, 3.1]), np.array([0.7, 0.3, 1.1, 0.6, 1.9, 0.1])
u, v, V = np.array([0.5, -2.0]), np.array([1.5, 0.25]), np.array([[2.0, 0.3], [0.7, 1.0]])
SCALARS = {"T": T, "K": K, "n": n, "d": d, "a": a, "b": b, "c": c, "x": x, "y": y}
VALUES = SCALARS | {"r": r, "q": q, "u": u[:, None], "v": v[:, None], "V": V}
ROUNDS = range(1, n + 1)

READ = {
    "x^23": 3 * x**2,
    "2^23": 12,
    r"\frac12x + \frac1n + \sqrt2x + x^\frac42": x / 2 + 1 / n + sqrt(2) * x + x**2,
    r"{a+b}^2 c": a + b**2 * c,
    r"{a \over b + c} + {n \choose 2} + \binom{T}{K} + n!": a / (b + c) + 6 + comb(T, K) + factorial(n),
    r"10\,000 + .25 + 0.5 + 10^{-3}": 10000.751,
    r"-x^2 - a \cdot b \times c": -(x**2) - a * b * c,
    r"a/b/c + a/b \cdot c + a/(bc) + a/\log T": 2 * a / b / c + a / b * c + a / log(T),
    r"\log\log T + \log T \log K + \ln(T)/n": log(log(T)) + log(T) * log(K) + log(T) / n,
    r"\log^2 T + \log T^2 + \log_2 T + \log_2(K) b": log(T) ** 2 + log(T**2) + log(T, 2) + log(K, 2) * b,
    r"\exp\{-a\} + e^{x} + \mathrm{e}^{(a+b)} + \pi": exp(-a) + e**x + exp(a + b) + pi,
    r"\sqrt[3]{x} + \sqrt[4]{a}": -((-x) ** (1 / 3)) + a**0.25,
    r"\lfloor x \rfloor + \left\lceil \frac{T}{2} \right\rceil + (x)_+ + [y]^+": -2 + 4 + 0 + y,
    r"||x| - |y|| + |x||y| - 2|x| - 3|y|": abs(abs(x) - abs(y)) + abs(x * y) - 2 * abs(x) - 3 * abs(y),
    r"\bigl| x - a |y| \bigr|^2": (x - a * abs(y)) ** 2,
    r"(2a \wedge b) + (a \vee b \vee c)": 2 * a + c,
    r"\max\{a, b\} c + \min(a, b, c)^2": b * c + a**2,
    r"\sum_{t=1}^n r_t + 1": sum(r[t] for t in ROUNDS) + 1,
    r"\sum_{t \in [n]} 1 \wedge r_t - 1": sum(min(1, r[t]) for t in ROUNDS) - 1,
    r"\sum_{t=1}^n r_t \sum_{t=1}^K q_t": r[1:5].sum() * q[1:4].sum(),
    r"\sum_{t=1}^n r_t / \sqrt{\sum_{s=1}^t q_s}": sum(r[t] / sqrt(q[1 : t + 1].sum()) for t in ROUNDS),
    r"\sum_{1 \le i < j \le n} r_i q_j": sum(r[i] * q[j] for i in ROUNDS for j in ROUNDS if i < j),
    r"\sum_{i,j=1}^n r_i q_j": r[1:5].sum() * q[1:5].sum(),
    r"\sum_{t \in [n] : r_t > 1} q_t": q[1] + q[3],
    r"\sum_{t=0}^{n-1} \sqrt{(t - 1)^2} + \sum_{t=T}^{n} t": 1 + 0 + 1 + 2,
    r"\sum_{t \in [n] : 1 < r_t \le 2} q_t + \sum_{t=1, t \ne K}^n t": q[1] + 1 + 2 + 4,
    r"\sum_{t \in [d], n \in [K]} t n": 3 * 6,
    r"\sum_{n=1}^K n": 6,
    r"\prod_{t=1}^n (1 + r_{t-1})": prod(1 + r[t - 1] for t in ROUNDS),
    r"\max_{1 \le k \le K} r_k - \min_{k \in \{1, \dots, K\}} \{q_k + 1\}": 2.5 - 1.3,
    r"\sum_{k=1}^K \sum_{t=1}^n \mathbb{I}\{r_t > k\}": 3,
    r"\mathbb{I}\{\sum_{t=1}^n \mathbb{I}\{r_t > 1\} = 2\}^2": 1,
    r"\mathbb{1}[x < 0] + 2 \mathbf{1}_{\{a \le y \le b\}} + 4 \mathbb{I}(x > 0, y > 0)": 3,
    r"u^\top V v + \langle u, v \rangle + u_2 + V_{1,2} + V_{2,1}": u @ V @ v + u @ v + u[1] + 0.3 + 0.7,
    r"\|u\| + ||u||_1 + \lVert u \rVert_\infty + \|u\|_2^2": sqrt(u @ u) + 2.5 + 2 + u @ u,
    r"\|u - v\|_{V^{-1}}": sqrt((u - v) @ np.linalg.inv(V) @ (u - v)),
    r"\det(a I + u v^\top) + \operatorname{tr}(V^2)": a * (a + u @ v) + np.trace(V @ V),
    r"\underbrace{a + b}_{\text{two}} - \textcolor{red}{c}": a + b - c,
    "2 · π \N{MINUS SIGN} a": 2 * pi - a,
}


@pytest.mark.parametrize("formula", READ)
def test_a_side_has_the_value_that_it_prints(read, value_of, formula):
    (link,) = links_in(read(rf"{formula} \le 0").comparisons)
    values = VALUES | {f"{name}'": value for name, value in VALUES.items()}
    assert value_of(link.left, values) == pytest.approx(READ[formula])


@pytest.mark.parametrize(
    ("formula", "mend"),
    [
        ("a/bc", r"\frac"),
        (r"1/2\sqrt{n}", r"\frac"),
        (r"\log 2T", "brackets"),
        (r"\log T / n", "brackets"),
        (r"\log\log(T) K", "brackets"),
        (r"\log(T)^2", "brackets"),
        (r"\log^{-1} T", "inverse"),
        (r"2\frac12", r"\cdot"),
        (r"\frac{a}{b}^2", "brackets"),
        (r"a \wedge b + c", "brackets"),
        (r"a \wedge b \vee c", "brackets"),
        ("x^{(n)}", "declare it"),
        (r"x^\pi", "declare it"),
        ("r_t(n)", "declare it"),
        ("{x^2}^3", "brackets"),
        ("u^T u", r"\top"),
        ("|x| a |y|", r"\lvert"),
        (r"\sum_{t=1}^n r_t + q_t", "after its sum ends"),
        (r"\sum_{n=1}^K r_n + n", "after its sum ends"),
        (r"\sum_t r_t", "needs a range"),
        (r"\sum_{t=1}^{T/2} r_t", "floor"),
        (r"\sum_{T=1}^T r_T", "own index"),
        (r"\sum_{t = n, \dots, 1} r_t", "steps of 1"),
        (r"\sum_{t = 1, 3, \dots, n} r_t", "steps of 1"),
        (r"\max_{z \in [0, 1]} z", "needs a range"),
        (r"r_1 + \dots + r_n", r"\sum"),
        ("r_{opt}", "declare it"),
        (r"\max_{0 \le z \le 1} z (1 - z)", "may be real"),
        (r"\min_{\eta > 0} \eta", "may be real"),
        (r"\prod_{t=1}^n r_t / \prod_{t=1}^n q_t", "brackets"),
        ("r_a", "whole"),
        (r"2 \underbrace{a + b}_{c}", "brackets"),
        (r"\frac{d}{dx} x", "derivative"),
        (r"\int_0^1 dx \, x", "after its sum ends"),
        ("1e-3", "10^{-3}"),
        (r"\max\{1,000, x\}", "not a number"),
        (r"\epsilon", "hcb let"),
        ("x'", "hcb let"),
        (r"2\text{Reg}", "hcb let"),
        (r"\foo x", r"\newcommand"),
        ("(a + b", "no partner"),
        ("(a + b]", "match"),
        ("a +", "without a term"),
        ("u + 1", "cannot be added"),
        (r"u \cdot v", r"\langle"),
        ("|u|", r"\det"),
        (r"\frac{1}{n - n}", "never defined"),
        (r"\sqrt{-a}", "never defined"),
    ],
)
def test_what_has_two_readings_or_none_is_refused_with_its_line_and_mend(read, formula, mend):
    with pytest.raises(Malformed, match=r"^p\.tex:6: ") as refusal:
        read(f"0 \\le\n{formula}")
    assert mend in str(refusal.value)


@pytest.mark.parametrize(
    ("formula", "kept"),
    [
        ("x/x", ["Ne(x, 0)"]),
        (r"\sqrt{x}^2 + e^{\log y}", ["x >= 0", "y > 0"]),
        (r"0 \log x", ["x > 0"]),
        (r"\sum_{t=1}^n \frac{r_t}{r_t}", ["for_all(Ne(r[t], 0), (t, 1, n))"]),
        (r"u^\top V^{-1} V u", ["Ne(Determinant(V), 0)"]),
        (r"\|u\|_V^2", ["Trace(u.T*V*u) >= 0"]),
        ("u_n", ["n <= d"]),
        (r"\frac{\sqrt{x}}{y} + \frac{a}{a} + \sum_{i=1}^d u_i", []),
    ],
)
def test_a_condition_that_sympy_would_lose_becomes_a_hypothesis(read, formula, kept):
    assert list(map(str, read(rf"{formula} \le 1").hypotheses)) == kept


@pytest.mark.parametrize(
    ("formula", "ends"),
    [(r"\int_1^n \frac{dz}{z}", (1, 4)), (r"\int_0^\infty z^{-1} \,\mathrm{d}z", (0, sp.oo))],
)
def test_an_integral_runs_to_its_differential(read, formula, ends):
    (link,) = links_in(read(rf"{formula} + 1 \le 0").comparisons)
    integral = link.left - 1
    ((z, *limits),) = integral.limits
    assert integral.function == 1 / z
    assert tuple(4 if end.is_Symbol else end for end in limits) == ends


@pytest.mark.parametrize(
    ("formula", "before"),
    [
        ("9^{9^{9^9}}", ()),
        ("e^{e^{e^{e^e}}}", ()),
        (r"\exp(10^9 \log 2)", ()),
        ("((2a)^{900})^{900}", ()),
        ("1000000!", ()),
        (r"\sum_{t=1}^{10^{100}} 1/t", ()),
        ("(" * 500 + "x" + ")" * 500, ()),
        ("{" * 500 + "x" + "}" * 500, ()),
        (r"\sqrt" * 500 + " x", ()),
        (r"\log" * 500 + " x", ()),
        ("x + " * 5000 + "x", ()),
        ("f(" * 15 + "x" + ")" * 15, ("let f(x) := x (x + 1)",)),
        ("f(" * 15 + "3" + ")" * 15, (r"let f(x) := x \cdot x",)),
        ("z", ("let z := 1", *["let z := z + z"] * 30)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_formula_past_a_limit_is_refused(read, formula, before):
    with pytest.raises(Malformed, match=r"^p\.tex:\d+: .*limit of"):
        read(rf"{formula} \le 1", *before)
