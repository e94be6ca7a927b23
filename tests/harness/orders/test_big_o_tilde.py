"""Orders that hide logarithms."""

import pytest
import sympy as sp
from sympy import exp, log, sqrt

import verify

T, K, a = sp.symbols("T K a", positive=True)
n, k = sp.symbols("n k", positive=True, integer=True)


@pytest.mark.parametrize(
    ("verdict", "row"),
    [
        ("proved", (sqrt(K * T * log(T)) * log(K), sqrt(K * T))),
        ("proved", (T * log(T) ** 5000, T)),
        ("proved", (T * log(T) ** a, T)),
        ("proved", (T, T / log(T) ** 3)),
        ("proved", (K * log(T) ** 2 + sqrt(K * T), sqrt(K * T), T >= K)),
        ("proved", (sp.Sum(log(k) / k, (k, 1, n)), 1)),
        ("refuted", (T ** sp.Rational(501, 1000), sqrt(T))),
        ("refuted", (exp(sqrt(log(T))), 1)),
        ("refuted", (log(T) ** log(log(T)), 1)),
        ("refuted", (K * sqrt(T), sqrt(K * T))),
        ("refuted", (K + sqrt(K * T), sqrt(K * T))),
    ],
    ids=str,
)
def test_verdict(judged, verdict, row):
    assert judged(*row, stated=verify.big_o_tilde).verdict == verdict


def test_a_proof_names_the_power_and_a_refutation_a_regime(judged):
    proved = judged(T * log(T) ** sp.Rational(3, 2), T, stated=verify.big_o_tilde)
    assert "to the power 2." in proved.evidence["steps"][0]
    refuted = judged(K * log(T) + sqrt(K * T), sqrt(K * T), stated=verify.big_o_tilde)
    assert refuted.evidence["regime"] == "T >= K"
