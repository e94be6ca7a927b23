"""Steps about matrices of any size are proved, and their near misses are not."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from verify.proofs.prover import Proved, prove
from verify.proofs.reading.statement import read

_LEMMAS = runpy.run_path(str(Path(__file__).with_name("matrix_lemmas.py")))
TRUE = _LEMMAS["TRUE"] | _LEMMAS["MORE"] | _LEMMAS["FORMS"]
QUICK = [
    "sherman-morrison",
    "potential-step",
    "ridge-width",
    "frobenius",
    "policy-value",
    "order-of-inverses",
]


def outcome(comparison, hypotheses, **options):
    return prove(read(replace(comparison, hypotheses=tuple(hypotheses))), **options)


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.thorough) for name in TRUE]
)
def test_the_kernel_checks_a_true_step(name):
    assert outcome(*TRUE[name]).checked_by == "kernel"


@pytest.mark.parametrize(
    "name", ["leverage", "young", pytest.param("determinants-grow", marks=pytest.mark.thorough)]
)
def test_a_step_is_not_proved_without_its_hypothesis(name):
    assert not isinstance(outcome(TRUE[name][0], [], work=500_000), Proved)
