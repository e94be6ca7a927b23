"""Rounding refutes nothing and hides nothing, and `supported` has tested something."""

import functools
import itertools
import math
import math as m
import statistics
from dataclasses import dataclass
from math import lgamma, sqrt
from typing import NamedTuple

import numpy as np
import pytest
import scipy.special
import scipy.stats
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import gammaln

import hcb
import verify
from verify import at_least, at_most, equal, strategies

F, N = st.floats, st.integers
LARGE, NEAR, ANY = F(1e6, 1e12), F(1e9, 1e9 + 1), F(allow_nan=False, allow_infinity=False)
SMALL = verify.Budget(instances=60)


@dataclass(frozen=True, slots=True)
class Point:
    x: float

    def gap(self):
        return math.sqrt(self.x**2 + 1) - self.x


class Pair(NamedTuple):
    x: float
    y: float


class Accumulator:
    def __init__(self):
        self.sums = np.zeros(2)

    def variance(self, xs):
        for x in xs:
            self.sums += [x, x * x]
        return self.sums[1] / len(xs) - (self.sums[0] / len(xs)) ** 2


@functools.cache
def helper(x):
    return x * (m.log(x + 1) - m.log(x))


def imports_inside(x):
    from math import atan, pi

    return x * (pi / 2 - atan(x))


def opaque(x):
    """Code that only floats can pass through."""
    return float.fromhex(np.array(x, "float64").item().hex())


def least_eigenvalue(seed):
    """Of a Gram matrix of rank 3."""
    rows = 1e5 * np.random.default_rng(seed).normal(size=(12, 3))
    return np.linalg.eigvalsh(rows @ rows.T)[0]


def kl(p, q):
    return np.where(p > 0, p * np.log(p / q), 0).sum()


# Each is a pair of sides with left <= right, which floats break by far more than the tolerance.
THEOREMS = {
    "square": (lambda x, y: (1, 1 + (x * x - 2 * x * y + y * y)), {"x": NEAR, "y": NEAR}),
    "from math": (lambda n: (sqrt(n + 1) - sqrt(n), 0.5 / sqrt(n)), {"n": N(1, 10**14)}),
    "integer": (lambda n: ((1 + 1 / n) ** n, math.e), {"n": N(1, 10**9)}),
    "huge integer": (lambda n: (n * math.log(1 + 1 / n), 1), {"n": N(1, 10**400)}),
    "softplus": (lambda x: (np.log(1 + np.exp(x)), x + 1), {"x": N(0, 1000)}),
    "math overflows": (lambda x: (math.log(1 + math.exp(x)), x + 1), {"x": F(0, 1000)}),
    "underflow": (lambda x: (-np.log(np.exp(-x)), x), {"x": F(1, 1000)}),
    "lgamma": (lambda x: (lgamma(x + 1) - lgamma(x), math.log(x)), {"x": LARGE}),
    "scipy": (lambda x: (gammaln(x + 1) - scipy.special.gammaln(x), np.log(x)), {"x": LARGE}),
    "saturation": (lambda x: (-np.log(1 - scipy.stats.norm.cdf(x)), x * x / 2 + x), {"x": F(2, 12)}),
    "erf": (lambda x: (-np.log(1 - math.erf(x)), x * x + 2 * x), {"x": F(2, 40)}),
    "helper": (lambda x: (helper(x), 1), {"x": LARGE}),
    "import inside": (lambda x: (imports_inside(x), 1), {"x": LARGE}),
    "dict": (lambda p: (2 * p["x"] * Point(p["x"]).gap(), 1), {"p": st.fixed_dictionaries({"x": F(1, 1e9)})}),
    "object": (lambda p: (2 * p.x * p.gap(), 1), {"p": st.builds(Point, F(1, 1e9))}),
    "named tuple": (
        lambda p: (p.x * (np.log(p.x + 1) - np.log(p[0])), 1),
        {"p": st.builds(Pair, LARGE, LARGE)},
    ),
    "class": (lambda xs: (1 - Accumulator().variance(xs), 1), {"xs": st.lists(NEAR, min_size=1, max_size=5)}),
    "float32": (
        lambda v: (v.mean() ** 2, (v**2).mean()),
        {"v": arrays("f4", 5, elements=F(1, 1 + 2**-12, width=32))},
    ),
    "cast": (lambda x: (np.float32(x) * 3, 3 * x), {"x": F(0.1, 1)}),
    "int64": (lambda v: (v.sum() ** 2 / 3, (v * v).sum()), {"v": arrays(int, 3, elements=N(0, 10**12))}),
    "long array": (
        lambda x: (x.mean() ** 2 - (x**2).mean() + 1, 1),
        {"x": arrays(float, 3000, elements=F(1e5, 1e5 + 1e-3))},
    ),
    "masked": (lambda xs: (np.ma.masked_greater(xs, 1), 1), {"xs": st.lists(F(0, 2), min_size=1)}),
    "linalg": (
        lambda a: (1 - np.linalg.eigvalsh(np.outer(a, a))[0], 1),
        {"a": arrays(float, 3, elements=F(1e5, 1e6))},
    ),
    "large linalg": (
        lambda a: (1 - np.linalg.eigvalsh(np.outer(a, a))[0], 1),
        {"a": arrays(float, 12, elements=F(1e5, 1e6))},
    ),
    "seeded": (lambda seed: (1 - least_eigenvalue(seed), 1), {"seed": N(0, 9)}),
    "statistics": (lambda x: (statistics.fmean([x, x + 1, x + 1]) - x, 2 / 3), {"x": LARGE}),
    "opaque": (lambda x: (x * (opaque(math.log(x + 1)) - opaque(math.log(x))), 1), {"x": F(1e6, 1e9)}),
    "step": (lambda n: (math.ceil(n / 49 * 49), n), {"n": N(1, 1000)}),
    "root of rounding": (lambda x: (math.sqrt(x - math.sqrt(x) ** 2) + 1, 1), {"x": F(1, 100)}),
    "rounded weights": (lambda p: (1 + abs(1 - p.sum()) ** 0.5, 1), {"p": strategies.simplex(7)}),
    "problem": (
        lambda b: ((b.means[0] + 1e9) - 1e9 + 1, b.means[0] + 1 if isinstance(b, hcb.Bandit) else 9),
        {"b": strategies.bandits()},
    ),
    "unbounded": (lambda x, y: (2 * x * y + 1, x**2 + y**2 + 1), {"x": ANY, "y": ANY}),
    "interp": (lambda x: (np.interp(x + 0.1, [x, x + 1], [0, 1]), 0.1), {"x": NEAR}),
    "entropy": (lambda e: (2, scipy.stats.entropy([0.5 + e, 0.5 - e], [1, 1]) / e**2), {"e": F(1e-14, 1e-3)}),
    "gammainc": (lambda x: (-np.log(1 - scipy.special.gammainc(1, x)), x), {"x": F(1, 60)}),
    "betainc": (lambda x: ((1 - scipy.special.betainc(1, 1, 1 - x)) / x, 1), {"x": F(1e-30, 0.5)}),
    # In these, more than 200 digits cancel.
    "far roots": (lambda x: (1, 2 * sqrt(x + 2) * (sqrt(x + 2) - sqrt(x + 1))), {"x": F(1, 1e300)}),
    "far sums": (lambda x: (1, ((x + 2) - x) - ((x + 1) - x)), {"x": F(1, 1e300)}),
    "hyperbolic": (lambda x: (1, (np.cosh(x) - np.sinh(x)) * np.exp(x)), {"x": F(0, 700)}),
    "overflow": (lambda x: (math.sqrt(x * x), x), {"x": F(0, 1e300)}),
}
EVERY_DAY = ("integer", "softplus", "scipy", "object", "float32", "opaque", "rounded weights", "masked")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in EVERY_DAY else pytest.mark.thorough) for name in THEOREMS]
)
def test_rounding_refutes_no_theorem_and_hides_no_false_twin(judge, name):
    sides, given = THEOREMS[name]

    def claim(share=1, **instance):
        left, right = sides(**instance)
        return at_most(left, share * right)

    result = judge(verify.always, claim, given, budget=SMALL, control={"share": 0.9})
    assert (result.verdict, result.control) == ("supported", "refuted"), result
    assert result.evidence["rounding"] > 0 or name in ("masked", "unbounded")


@pytest.mark.parametrize(("excess", "verdict"), [(0, "supported"), (1e-6, "refuted")])
def test_an_identity_stands_where_the_digits_of_the_recheck_run_out(judge, excess, verdict):
    def claim(x):
        return equal(1 - math.erf(x), (1 + excess) * math.erfc(x), atol=0)

    assert judge(verify.always, claim, {"x": F(19, 22)}, budget=SMALL).verdict == verdict


@pytest.mark.parametrize(("step", "verdict"), [(0.1, "inconclusive"), (0.1001, "refuted")])
def test_rounding_in_short_loops_puts_a_long_one_in_doubt(judge, step, verdict):
    def claim(n):
        total = 0.0
        for _ in range(n):  # From Python 3.12 on, sum makes up for its rounding.
            total += step
        return at_most(1e9 * (total - n / 10), 0)

    assert judge(verify.always, claim, {"n": N(1, 20_000)}, budget=SMALL).verdict == verdict


# Each is false at one point, at a jump, or only far out.
FALSE = {
    "point": (lambda x: at_most(1.0 if x == 0.1 else x, 0.5), {"x": F(0.1, 0.4)}),
    "opaque point": (lambda x: at_most(1.0 if opaque(x) == 0.5 else x, 0.6), {"x": F(0, 0.6)}),
    "tie": (lambda x, y: at_least((x < y) + (y < x), 1), {"x": F(0, 1), "y": F(0, 1)}),
    "floor": (lambda x: at_most(math.floor(opaque(x)), 0), {"x": F(0, 1)}),
    "power of ten": (
        lambda n: equal(math.floor(math.log10(n)) + 1, math.ceil(math.log10(n))),
        {"n": N(101, 1000)},
    ),
    "infinite": (
        lambda p, q: at_most(kl(p, q), 1e6),
        {"p": strategies.simplex(2), "q": strategies.simplex(2)},
    ),
    "large": (lambda x: at_most(math.log(x), 100), {"x": F(min_value=3)}),
    "large and opaque": (lambda x: at_most(opaque(math.log(x)), 100), {"x": F(min_value=3)}),
    "large integer": (lambda n: at_most(math.log(n), 200), {"n": N(min_value=1)}),
    "both overflow": (lambda x: equal(np.exp(2 * x), np.exp(x)), {"x": F(800, 900)}),
    "both underflow": (lambda x: at_most(math.exp(-x), math.exp(-2 * x), atol=0), {"x": F(800, 900)}),
    "long text": (lambda text: at_most(len(text), 100), {"text": st.text("ab")}),
    "long list": (lambda xs: at_most(len(xs), 150), {"xs": st.lists(st.just(0), max_size=200)}),
    "unmasked": (lambda xs: at_most(np.ma.masked_greater(xs, 1.5), 1), {"xs": st.lists(F(0, 2))}),
    "seeded": (lambda seed: at_most(np.random.default_rng(seed).normal(), 1.5), {"seed": N(0, 10**12)}),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.thorough] if "large" in name else []) for name in FALSE]
)
def test_a_real_failure_stands(judge, name):
    result = judge(verify.always, *FALSE[name], budget=verify.Budget(instances=600))
    assert result.verdict == "refuted", result


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        (lambda x: at_most(math.exp(-0.03 * x), math.exp(-0.3 * x)), "inconclusive"),
        (lambda x: at_most(math.exp(-x), math.exp(-2 * x)), "inconclusive"),
        (lambda x: at_most(math.exp(-0.03 * x), math.exp(-2 * x)), "inconclusive"),
        (lambda x: at_most(scipy.stats.norm.sf(x), scipy.stats.norm.sf(2 * x)), "inconclusive"),
        (lambda x: at_most(np.exp(x), np.exp(2 * x)), "inconclusive"),
        (lambda x: at_most(x, math.inf), "inconclusive"),
        (lambda x: equal(math.sin(x) ** 2 + math.cos(x) ** 2 - 1, 0), "supported"),
        (lambda x: equal(opaque(x) / 3 * 3 - x, 0.0), "supported"),
        (lambda x: equal(np.array([x / 3 * 3 - x, 0]), np.zeros(2)), "supported"),
        (lambda x: at_most(int(x < 0), 0), "supported"),
        (lambda x: at_most(1 / (x - x), 1), "error"),
        (lambda x: at_most(math.log(-x), 1), "error"),
    ],
)
def test_supported_needs_a_comparison_that_could_have_failed(judge, function, verdict):
    result = judge(verify.always, function, {"x": F(1000, 2000)}, budget=verify.Budget(instances=20))
    assert result.verdict == verdict, result


def test_a_rounding_error_in_a_list_hides_no_later_failure(judge):
    def claim(seed):
        return [at_least(least_eigenvalue(seed), 0), at_most(seed, 0.5)]

    assert judge(verify.always, claim, {"seed": N(0, 1)}).witness.instance == {"seed": 1}


def chosen_by_the_claim(left, right):
    at = np.argmax(left - right)
    return at_most(left[at], right[at])


def gains(f, x, y):
    """What x and y each add to the other, and to nothing. Both gain f(x + y) - f(x) - f(y) more."""
    return np.array([f(x + y) - f(y), f(x + y) - f(x)]), np.array([f(x), f(y)])


TIED = {
    "array": lambda f, x, y: at_most(*gains(f, x, y)),
    "chosen": lambda f, x, y: chosen_by_the_claim(*gains(f, x, y)),
    "opposite signs": lambda f, x, y: equal([f(x + y), f(x) + f(y)], [f(x) + f(y), f(x + y)]),
    "residuals": lambda f, x, y: equal(np.array([1, -1]) * (f(x + y) - f(x) - f(y)), 0),
}


@pytest.mark.parametrize("name", TIED)
@pytest.mark.parametrize("through", [lambda x: x, scipy.stats.uniform(0, 8).ppf], ids=["digits", "library"])
@pytest.mark.parametrize(("power", "verdict"), [(1, "supported"), (1.5, "refuted")])
def test_a_failure_stands_whichever_of_two_tied_elements_is_the_worst(judge, name, through, power, verdict):
    def claim(x):
        return TIED[name](lambda z: through(z) ** power, x, 0.4)

    for x in (0.05, 0.1, 0.23, 0.3):
        assert judge(verify.always, claim, {"x": st.just(x)}).verdict == verdict


@pytest.mark.parametrize(("shift", "verdict"), [(0, "supported"), (1e-7, "refuted")])
def test_a_slight_failure_in_every_element_stands(judge, shift, verdict):
    def claim(p):
        return equal(scipy.stats.binom.pmf([0, 1], 1, p), [1 - p - shift, p + shift])

    assert judge(verify.always, claim, {"p": F(0.1, 0.4)}, budget=SMALL).verdict == verdict


@pytest.mark.parametrize(("power", "verdict"), [(1, "supported"), (2, "refuted")])
def test_residuals_that_differ_only_in_sign_are_no_rounding_error(judge, power, verdict):
    def claim(p):
        return equal(scipy.stats.binom.pmf([0, 1], 1, p) - [1 - p**power, p**power], 0)

    assert judge(verify.always, claim, {"p": F(0.1, 0.4)}, budget=SMALL).verdict == verdict


def test_a_mistake_in_the_claim_is_an_error_even_where_every_instance_is_far_out(judge):
    result = judge(verify.always, lambda n: at_most(n.size, 1), {"n": N(10**30, 10**40)}, budget=SMALL)
    assert result.verdict == "error"


def test_a_violation_smaller_than_the_rounding_around_it_is_still_found(judge):
    result = judge(
        verify.always,
        lambda x: at_most(x * (math.log(x + 1) - math.log(x)), 0.999),
        {"x": LARGE},
        budget=SMALL,
    )
    assert result.verdict == "refuted"


def test_without_tolerance_the_floats_decide(judge):
    result = judge(verify.always, lambda x: equal(x + 1 - 1, x, atol=0, rtol=0), {"x": st.floats(0, 1)})
    assert result.verdict == "refuted"


def test_a_failure_that_does_not_repeat_is_not_taken_for_rounding(judge):
    calls = itertools.count()
    result = judge(verify.always, lambda x: at_most(next(calls) == 20, 0), {"x": st.floats(0, 1)})
    assert result.verdict == "refuted"
