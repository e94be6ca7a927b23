import pytest
import sympy as sp

from verify import at_most

from . import oracle
from .textbook import FALSE, TRUE

# One for each of the main rules. The others run in CI.
QUICK = {"log-lower", "cosh", "mediant", "harmonic", "sum-squares"}


def rows(names, quick):
    return [pytest.param(name, marks=[] if name in quick else pytest.mark.thorough) for name in names]


@pytest.mark.parametrize("name", rows(TRUE, QUICK))
def test_a_true_lemma_is_proved(judge, name):
    left, right, *hypotheses = TRUE[name]
    result = judge(at_most(left, right), *hypotheses)
    assert result.verdict == "proved", result
    assert result.evidence["steps"]


@pytest.mark.parametrize("name", rows(FALSE, {"log-prod", "simplex", "basel"}))
def test_a_near_miss_is_refuted_at_a_point_that_the_oracle_confirms(judge, name):
    left, right, *hypotheses = FALSE[name]
    result = judge(at_most(left, right), *hypotheses)
    assert result.verdict == "refuted", result
    assert oracle.confirms(result.witness.details["At"], *map(sp.S, (left, right)), hypotheses)
