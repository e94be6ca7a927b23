"""What the result of a symbolic claim says of its links, its statement and its point."""

import json
from pathlib import Path

import pytest
import sympy as sp
from sympy import Eq, Sum, log, sqrt

import verify
from verify import at_most, chain, for_all
from verify.errors import UsageError
from verify.store.saved import load_witness

a, c = sp.symbols("a c", positive=True)
n, t, d = sp.symbols("n t d", positive=True, integer=True)
r = sp.IndexedBase("r", nonnegative=True)
OLD = Path(__file__).parents[2] / "fixtures/format-1-kinds/audit/witnesses/old.sum.json"


def verdicts(result):
    return [link["verdict"] for link in result.evidence["links"]]


def test_every_link_is_judged_and_a_slip_is_told_from_a_false_theorem(judge):
    slip = judge(chain(a, "<=", 3 * a, "<=", 2 * a, "<", 4 * a))
    assert verdicts(slip) == ["proved", "refuted", "proved"]
    assert slip.reason.startswith("Link 2 of 3, at test_links.py:")
    assert slip.evidence["ends"]["verdict"] == "proved"
    assert slip.evidence["links"][1]["latex"] == r"3 a \le 2 a"
    assert (slip.witness.left, slip.witness.right) == (3, 2)
    assert judge(chain(2 * a, "<=", 3 * a, "<=", a)).evidence["ends"]["verdict"] == "refuted"


def test_a_list_names_the_comparison_that_fails(judge):
    result = judge([at_most(a, 2 * a), at_most(2 * a, a)])
    assert result.reason.startswith("Comparison 2 of 2")
    assert "ends" not in result.evidence


def test_a_claim_is_as_well_checked_as_its_weakest_link(judge):
    kernel = judge(chain(a, "<=", 2 * a, "<=", 3 * a))
    assert kernel.evidence["checked_by"] == "kernel"
    assert verify.replay(kernel.certificate).verdict == "proved"
    rules = judge(chain(0, "<=", a / 2, "==", sp.Integral(a * c, (c, 0, 1))))
    assert [link["checked_by"] for link in rules.evidence["links"]] == ["kernel", "rules"]
    assert (rules.evidence["checked_by"], rules.certificate) == ("rules", None)


def test_a_proof_names_the_condition_that_it_assumed(judge):
    result = judge(at_most(0, sqrt(log(n / d))))
    (condition,) = result.evidence["conditions"]
    assert "n/d" in condition
    assert f"`{condition}`" in result.reason


def test_the_statement_is_shown_with_its_ranges_and_hypotheses(judge):
    decided = judge(at_most(Sum(r[t], (t, 1, n)), c), for_all(r[t] <= c, (t, 1, n))).evidence["decided"]
    texts = {key: [part["text"] for part in parts] for key, parts in decided.items()}
    assert texts == {
        "comparisons": ["Sum(r[t], (t, 1, n)) <= c"],
        "ranges": ["c is real > 0", "n is an integer > 0", "r[.] is real >= 0"],
        "hypotheses": ["for_all(r[t] <= c, (t, 1, n))"],
    }


def test_hypotheses_that_nothing_meets_are_named_with_their_line():
    @verify.symbolic("test.claim")
    def claim():
        verify.assume(Eq(Sum(r[t], (t, 1, n)), 1))
        verify.assume(for_all(r[t] >= 2, (t, 1, n)))
        return at_most(r[1], 1)

    result = verify.audit(claim)[0]
    assert result.verdict == "inconclusive"
    assert result.reason.startswith(f"test_links.py:{claim.function.__code__.co_firstlineno + 3}: ")
    assert "r[t] >= 2" in result.reason


def test_a_witness_that_was_stored_without_its_point_gets_one(tmp_path):
    assert load_witness(OLD).point == [["n", "2"]]
    fields = json.loads(OLD.read_text())
    fields["details"]["At"] = "c = sqrt(2), n = 7"
    (path := tmp_path / "witness.json").write_text(json.dumps(fields))
    claim = verify.symbolic("old.sum")(lambda: at_most(Sum(1 / sqrt(t), (t, 1, n)), sqrt(n)))
    assert verify.replay(path, claim).witness.details["At"] == "n = 7"
    path.write_text(json.dumps(fields | {"point": [["n", "1/0"]]}))
    with pytest.raises(UsageError, match="point"):
        verify.replay(path, claim)
