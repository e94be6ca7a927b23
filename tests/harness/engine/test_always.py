"""What an `always` claim concludes, what its result records, and what its search costs."""

import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hcb
import verify
from verify import Budget, at_most, strategies
from verify.claims import encoding
from verify.claims.results import Origin
from verify.search.trial import Conditions, Trial
from verify.store import saved

UNIT, SMALL = {"x": st.floats(0, 1)}, Budget(instances=200)


def test_a_witness_is_small_and_round(judge):
    given = {"n": st.integers(0, 10**6), "x": st.floats(0, 10)}
    result = judge(verify.always, lambda n, x: at_most(min(n, 1) * x, 1.234), given, budget=SMALL)
    assert result.witness.instance == {"n": 1, "x": 2.0}


def test_a_list_sheds_the_elements_that_do_not_matter(judge):
    given = {"xs": st.lists(st.integers(0, 9), min_size=1, max_size=40)}
    result = judge(verify.always, lambda xs: at_most(7 in xs and 3 in xs, 0), given, budget=SMALL)
    assert sorted(result.witness.instance["xs"]) == [3, 7]


def test_a_size_shrinks_though_that_changes_what_a_seed_builds(judge):
    given = {"drawn": st.tuples(st.integers(1, 9), st.integers(0, 2**32 - 1))}

    def no_late_heads(drawn):
        return at_most(np.random.default_rng(drawn).random() < 0.4 and drawn[0] > 1, 0)

    for seed in range(5):
        result = judge(verify.always, no_late_heads, given, seed=seed, budget=SMALL)
        assert result.witness.choices["drawn"][0] == 2


def test_a_witness_meets_the_assumptions(judge):
    def claim(x):
        verify.assume(x > 0.77)
        return at_most(x, 0.5)

    assert judge(verify.always, claim, UNIT, budget=SMALL).witness.instance["x"] > 0.77


def test_assumptions_that_nothing_meets_leave_the_claim_open(judge):
    result = judge(verify.always, lambda x: verify.assume(x > 2), UNIT, budget=SMALL)
    assert (result.verdict, result.evidence["instances"]) == ("inconclusive", 0)


def test_a_control_that_survives_leaves_the_claim_open(judge):
    result = judge(verify.always, lambda x, top=2: at_most(x, top), UNIT, control={"top": 1}, budget=SMALL)
    assert (result.verdict, result.control) == ("inconclusive", "supported")


def test_tightness_is_the_best_that_the_optimiser_reached(judge):
    """By Cauchy-Schwarz the largest ratio is 1 / 2, which no sample comes near in 12 dimensions."""
    weights, given = np.arange(12) - 5.5, {"x": arrays(float, 12, elements=st.floats(-1, 1))}
    bound = 2 * np.linalg.norm(weights)
    result = judge(
        verify.always,
        lambda x: at_most(weights @ x, bound * np.linalg.norm(x)),
        given,
        budget=Budget(instances=1100),
    )
    assert result.tightness == pytest.approx(0.5, abs=1e-3)


def test_an_equality_in_a_list_does_not_hide_the_inequality_from_the_optimiser(judge):
    def claim(x):
        return [verify.equal(x.sum(), x[::-1].sum()), at_most(1, 0.999 + ((x - 0.3) ** 2).sum())]

    given = {"x": arrays(float, 8, elements=st.floats(0, 1))}
    assert judge(verify.always, claim, given, budget=Budget(instances=1100)).verdict == "refuted"


def test_a_refutation_reports_its_strongest_witness_and_where_it_starts(judge):
    """x n <= 12 fails from x = 12 / n, and from the first n past 12 / x."""
    given = {"x": st.floats(0, 5), "n": st.integers(1, 1000), "scale": st.sampled_from([3, 1, 2])}
    result = judge(verify.always, lambda x, n, scale: at_most(x * n, 12 * scale**0), given)
    witness, edges = (
        result.witness.instance,
        {edge["argument"]: edge for edge in result.evidence["boundaries"]},
    )
    assert (result.evidence["strongest"]["left"], result.evidence["strongest"]["right"]) == (5000, 12)
    assert edges.keys() == {"x", "n"}
    assert edges["x"]["holds_at"] * witness["n"] <= 12 + 1e-7
    assert 12 < edges["x"]["fails_at"] * witness["n"] < 12.001
    last = math.floor(12 / witness["x"])
    assert (edges["n"]["holds_at"], edges["n"]["fails_at"]) == (last, last + 1)


def test_a_sweep_finds_both_ends_and_puts_options_in_order(judge):
    given = {"delta": strategies.scales(1e-6, 1), "k": st.sampled_from([50, 2, 7, 20])}
    result = judge(verify.always, lambda delta, k: at_most(1e-4 < delta < 0.02 and k > 10, 0), given)
    edges = {(edge["argument"], edge["holds_at"], edge["fails_at"]) for edge in result.evidence["boundaries"]}
    assert edges == {("delta", 1e-4, 1.5e-4), ("delta", 0.02, 0.015), ("k", 7, 20)}


def test_a_result_records_what_was_searched_and_discarded(judge):
    def claim(n, xs):
        verify.assume(n <= 5)
        return at_most(len(xs), 4)

    given = {"n": st.integers(1, 9), "xs": st.lists(st.floats(-1, 1), min_size=2, max_size=4)}
    evidence = judge(verify.always, claim, given, budget=SMALL).evidence
    assert evidence["ranges"]["n"] == {
        "declared": "whole numbers from 1 to 9",
        "searched": "1 to 5",
        "low": 1,
        "high": 5,
    }
    assert evidence["ranges"]["xs"]["searched"] == "length 2 to 4, entries -1 to 1"
    assert (evidence["discarded"] > 50, evidence["rounding"]) == (True, 0)


def test_the_parts_of_a_tuple_have_ranges_of_their_own(judge):
    given = {"case": st.tuples(st.integers(1, 3), st.lists(st.just(7), min_size=1, max_size=2))}
    ranges = judge(verify.always, lambda case: at_most(case[0], 3), given, budget=SMALL).evidence["ranges"]
    assert ranges["case"]["searched"] == "item 1: 1 to 3, item 2: length 1 to 2, item 2: entries 7"


@pytest.mark.parametrize("digits", [400, 5000])
def test_a_huge_integer_is_found_saved_and_replayed(digits, tmp_path):
    claim = verify.always("huge", {"n": st.integers(0, 10**digits)}, budget=Budget(instances=40))(
        lambda n: at_most(Fraction(n), 10 ** (digits - 50))
    )
    saved.save(verify.audit(claim), tmp_path)
    witness = saved.load(tmp_path / "audit.json")[0].witness
    assert encoding.decode(witness.instance)["n"] > 10 ** (digits - 50)
    assert verify.replay(witness, claim).verdict == "refuted"


@pytest.mark.parametrize(
    ("strategy", "claim"),
    [
        (st.floats(), lambda x: at_most(x, x**2 + 1)),
        (st.floats().map(lambda x: x**2), lambda x: at_most(math.sqrt(x), x + 1)),
        (st.integers(min_value=1), lambda x: at_most(np.log(x), x)),
        (st.lists(st.floats(1, 1e5)), lambda x: at_most(len(x), math.prod(x) ** 1.01 + 300)),
        (
            arrays(float, 3, elements=st.floats(min_value=1)).map(lambda w: w**2 / (w @ w)),
            lambda x: verify.at_least(x.max(), 1 / 3),
        ),
    ],
)
def test_overflow_far_out_is_neither_an_error_nor_a_counterexample(judge, strategy, claim):
    assert judge(verify.always, claim, {"x": strategy}, budget=Budget(instances=400)).verdict == "supported"


@pytest.mark.parametrize("instances", [10, 300])
def test_a_lowered_budget_bounds_the_calls(judge, instances):
    calls = []
    given = {"x": arrays(float, 20, elements=st.floats(0, 1))}
    judge(
        verify.always,
        lambda x: calls.append(0) or at_most(x.sum(), 30),
        given,
        budget=Budget(instances=instances),
    )
    assert 0.8 * instances <= len(calls) <= instances


def test_a_compiled_learner_gets_the_claims_own_budget():
    class Learner:
        def __init__(self, spec, rng):
            self.arms = spec.arms

        def select(self, context):
            return 0

        def update(self, context, action, feedback):
            pass

    options = {"learner": "ucb1", "budget": SMALL, "on_learner": Budget(instances=5)}
    claim = verify.always("mine", **options)(lambda make=None: at_most(0, 1))
    trials = [
        Trial(claim, Origin(code=""), Conditions(make=m), False) for m in (Learner, hcb.compiled(Learner))
    ]
    assert [trial.instances for trial in trials] == [5, 200]


@pytest.mark.thorough
def test_an_audit_leaves_no_folder_behind(tmp_path):
    code = (
        "import verify; from hypothesis import strategies as st\n"
        "given = {'s': st.text() | st.from_regex('a+')}\n"
        "claim = verify.always('a', given)(lambda s: verify.at_most(len(s), 3))\n"
        "assert verify.replay(verify.audit(claim)[0].witness, claim).verdict == 'refuted'"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("end", "verdict"), [(-0.0, "supported"), (0.0, "refuted")])
def test_an_end_of_minus_zero_keeps_its_sign(judge, end, verdict):
    given = {
        "x": st.floats(-1, end),
        "xs": st.lists(st.floats(-1, end), max_size=3),
        "other": st.floats(0, 1),
    }
    result = judge(verify.always, lambda x, xs, other: at_most(np.copysign(1, [x, *xs]), -1), given)
    assert result.verdict == verdict
