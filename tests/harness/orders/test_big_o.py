"""What `big_o` reports, and how it treats a measured quantity."""

# ruff: noqa: SIM300

import subprocess
import sys

import pytest
import sympy as sp

import verify

T, d, K, a, delta = sp.symbols("T d K a delta", positive=True)
n, m = sp.symbols("n m", positive=True, integer=True)


def test_a_proof_gives_its_steps_and_what_its_constant_depends_on(judged):
    result = judged(d * T * sp.log(1 / delta), d**2 + T**2)
    assert result.evidence["constant_depends_on"] == ["delta"]
    assert any("geometric mean" in step for step in result.evidence["steps"])
    assert judged(K, T, T >= K).evidence["constant_depends_on"] == []
    assert judged(K, T, T >= a * K).evidence["constant_depends_on"] == ["a"]
    assert "Stirling" in str(judged(sp.factorial(n), n**n).evidence["steps"])


@pytest.mark.parametrize(
    "row",
    [
        (K * sp.log(K) ** 2, T, T >= 7 * K * sp.log(K)),
        (T * sp.log(T), K, T > 2 * K, T < 3 * K),
        (n**2, m, m > n * sp.sqrt(n)),
        (T**a, sp.sqrt(T), a < sp.Rational(51, 100)),
    ],
    ids=str,
)
def test_a_path_stays_in_the_regime_and_the_ratio_grows_on_it(judged, row):
    f, g, *hypotheses = row
    symbols = {symbol.name: symbol for symbol in sp.Tuple(*row).free_symbols}
    pairs = [part.split(" = ") for part in judged(*row).witness.details["Path"].split(", ")]
    ratios = []
    for power in (3, 30, 300):
        point = {symbols[name]: sp.sympify(way).subs("t", 10**power) for name, way in pairs}
        assert all(hypothesis.subs(point) for hypothesis in hypotheses)
        assert all(value.is_integer for symbol, value in point.items() if symbol.is_integer)
        ratios.append((f / g).subs(point).evalf(30))
    assert ratios[0] < ratios[1] < ratios[2]


def test_a_refutation_names_a_regime_in_which_the_claim_holds(judged):
    # d^2 <= sqrt(d T) exactly where T >= d^3.
    result = judged(sp.sqrt(d * T) + d**2 + d, sp.sqrt(d * T), T >= d)
    assert (result.verdict, result.evidence["regime"]) == ("refuted", "T >= d**3")
    assert "regime" not in judged(d * T * sp.log(T), d * T).evidence


def test_a_proof_names_the_conditions_under_which_its_sides_are_real(judged):
    assert judged(sp.sqrt(T * sp.log(1 / delta)), T).evidence["conditions"] == ["log(1/delta) >= 0"]
    assert judged(sp.sqrt(T * sp.log(1 / delta)), T, delta < 1).evidence["conditions"] == []
    assert judged(sp.sqrt(K * sp.log(T / K)), T).evidence["conditions"] == ["log(T/K) >= 0"]
    assert judged(sp.sqrt(K * sp.log(T / K)), T, T >= K).evidence["conditions"] == []
    assert "Ne(a" in judged(T / (a - 1), T).reason


def test_an_open_claim_says_what_is_missing(judged):
    assert "log(1/delta)" in judged(T, T * sp.log(1 / delta)).reason
    assert "2.718281828459045" in judged(2.718281828459045**T, sp.exp(T)).reason
    assert "No large point" in judged(T, T, T <= 100).reason
    assert "airyai" in judged(sp.airyai(-T), 1).reason


RUNS, j = [({T: 10}, 100)], sp.Symbol("j", positive=True)


def test_runs_refute_only_with_comparisons_that_are_proved(judged):
    result = judged(T**2, T, runs=RUNS, because=[verify.at_most(T**2, T**2 + T, details={"Why": "A round."})])
    assert result.verdict == "refuted"
    assert all(text in str(result.witness.details) for text in ("T**2 <= T**2 + T", "A round.", "premise"))
    assert "because=" in judged(T**2, T, runs=RUNS).reason


@pytest.mark.parametrize(
    "options",
    [
        {"runs": RUNS},
        {"runs": RUNS, "because": []},
        {"runs": RUNS, "because": [verify.at_most(0, 1)]},
        {"runs": RUNS, "because": [verify.at_most(T, T + 1), verify.at_most(T, T**2)]},
        {"runs": RUNS, "because": [verify.at_most(sp.Function("regret")(T), T)]},
        {"runs": [({T: 10}, 99)], "because": [verify.at_most(T, T + 1)]},
    ],
)
def test_a_lower_bound_that_is_not_shown_leaves_the_claim_open(judged, options):
    assert judged(T**2, T, **options).verdict == "inconclusive"


@pytest.mark.parametrize(
    "value",
    [sp.Integral(2 * j, (j, 0, T)), sp.Limit(T**2 * j / (j + 1), j, sp.oo)],
    ids=["integral", "limit"],
)
def test_a_reason_may_hold_an_integral_or_a_limit(judged, value):
    assert judged(T**2, T, runs=RUNS, because=[verify.at_most(T**2, value)]).verdict == "refuted"
    assert judged(T**2, T, runs=RUNS, because=[verify.at_most(2 * T**2, value)]).verdict == "inconclusive"


def test_a_lower_bound_never_proves_and_a_negative_one_never_refutes(judged):
    because = verify.at_most(T, T + 1)
    assert judged(T**2, T**2, runs=RUNS, because=because).verdict == "inconclusive"
    assert judged(-(T**2), T, runs=RUNS, because=because).verdict == "inconclusive"


def test_a_hypothesis_on_a_round_serves_the_premise_and_is_no_regime(judged):
    because = [verify.at_most(T / 4, j / 2)]
    assert judged(T**2, T, j >= T / 2, runs=RUNS, because=because).verdict == "refuted"
    assert judged(T**2, T, runs=RUNS, because=because).verdict == "inconclusive"


@pytest.mark.parametrize("hypotheses", [[(j <= T) & (T >= K)], [j <= T, K <= j], [j <= 100, T <= j]], ids=str)
def test_a_path_leaves_the_premises_own_symbols_a_value(judged, hypotheses):
    result = judged(K * T, T**2, *hypotheses, because=[verify.at_most(j, j + T)])
    assert result.verdict == "inconclusive"


def test_bad_input(judged):
    with pytest.raises(TypeError, match="comparisons"):
        verify.big_o(T, T, T, runs=RUNS, because=[T <= T**2])
    with pytest.raises(TypeError, match="scalar"):
        verify.big_o(sp.Matrix([T]), T, T)
    assert "two symbols are called `T`" in judged(T, T, sp.Symbol("T", real=True) >= 1).reason
    assert "a value for d" in judged(d * T, T, runs=RUNS).reason


@pytest.mark.thorough
def test_an_order_with_no_hypothesis_needs_no_solver():
    code = (
        "import sys, sympy, verify; T, d = sympy.symbols('T d', positive=True);"
        "verify.audit(verify.symbolic('a')(lambda: verify.big_o(d * T, d**2 + T**2, T, d))).require();"
        "assert 'z3' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
