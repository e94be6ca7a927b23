"""A derivation's bound comes from its steps, and a false step is refuted."""

import pytest
import sympy as sp

import verify
from verify.papers.baheri import analysis
from verify.papers.derivation import Derivation, counts, sequences, typeset
from verify.papers.li import set_analysis
from verify.papers.li.counting import T, m
from verify.papers.li.set_bounds import K

(x,), (t, i, n) = sequences("x", nonnegative=True), counts("t i n")
a, b = sp.symbols("a b", positive=True)


def test_a_lemma_replaces_an_inner_sum_that_sympy_has_merged():
    inner = sp.Sum(x[t, i], (t, 1, n))
    steps = Derivation(2 * sp.Sum(inner, (i, 1, n))).by(inner <= a, over=((i, 1, n),))
    assert steps.bound == 2 * sp.Sum(a, (i, 1, n))


def test_a_step_that_changes_nothing_is_refused():
    with pytest.raises(ValueError, match="does not occur"):
        Derivation(a).by(b <= 1)


@pytest.mark.parametrize(("start", "verdict"), [(1 + a, "proved"), (1 - a, "refuted")])
def test_a_substitution_is_judged_and_not_trusted(start, verdict):
    claim = verify.symbolic("mine.step")(lambda: Derivation(start).by(a <= b).chain())
    assert verify.audit(claim, jobs=1)[0].verdict == verdict


def test_the_derived_bounds_are_those_of_a_derivation_on_paper():
    beta, gamma, rounds = analysis.last_radius, analysis.gamma, analysis.T
    assert sp.expand(analysis.REGRET.bound**2 - (4 * beta**2 + sp.S.Half) * rounds * gamma) == 0
    assert analysis.VIOLATION.bound == analysis.REGRET.bound
    assert sp.expand(set_analysis.CUCB_REGRET - (4 * sp.sqrt(m * K * T * sp.log(T)) + m + 2 * m * K)) == 0


def test_a_bound_is_typeset_under_one_root():
    assert typeset(4 * sp.sqrt(a * b) + sp.sqrt(a)) == r"4 \sqrt{a b} + \sqrt{a}"
