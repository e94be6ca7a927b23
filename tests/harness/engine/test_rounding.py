import itertools
import math
from math import sqrt

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import verify

LARGE, NEAR = st.floats(1e6, 1e12), st.floats(1e9, 1e9 + 1)
# Each is a theorem whose floating-point form fails by far more than the tolerance.
THEOREMS = {
    "square": (lambda x, y: verify.at_most(0, x * x - 2 * x * y + y * y), {"x": NEAR, "y": NEAR}),
    "math": (lambda x: verify.at_most(math.sqrt(x * x + 1e4) - x, 1e4 / (2 * x)), {"x": LARGE}),
    "from math": (
        lambda n: verify.at_most(sqrt(n + 1) - sqrt(n), 0.5 / sqrt(n)),
        {"n": st.integers(1, 10**12)},
    ),
    "numpy": (lambda x: verify.at_most(x * (np.log(x + 1) - np.log(x)), 1), {"x": LARGE}),
    "array": (
        lambda x: verify.at_most(0, (x**2).mean() - x.mean() ** 2),
        {"x": arrays(float, 3, elements=NEAR)},
    ),
    "overflow": (lambda x: verify.at_most(math.sqrt(x * x), x), {"x": st.floats(0, 1e300)}),
}


@pytest.mark.parametrize("name", THEOREMS)
def test_cancellation_and_overflow_refute_nothing(judge, name):
    function, given = THEOREMS[name]
    assert judge(verify.always, function, given, budget=verify.Budget(instances=150)).verdict == "supported"


def test_a_violation_smaller_than_the_rounding_around_it_is_still_found(judge):
    result = judge(
        verify.always, lambda x: verify.at_most(x * (math.log(x + 1) - math.log(x)), 0.999), {"x": LARGE}
    )
    assert result.verdict == "refuted"


def test_without_tolerance_the_floats_decide(judge):
    result = judge(
        verify.always, lambda x: verify.equal(x + 1 - 1, x, atol=0, rtol=0), {"x": st.floats(0, 1)}
    )
    assert result.verdict == "refuted"


def test_a_failure_that_does_not_repeat_is_not_taken_for_rounding(judge):
    calls = itertools.count()
    result = judge(verify.always, lambda x: verify.at_most(next(calls) == 20, 0), {"x": st.floats(0, 1)})
    assert result.verdict == "refuted"
