"""A proof that was found once is read from the cache, and the kernel checks it again."""

import json

import pytest
import sympy as sp

from hcb.jit import cache
from verify import at_most
from verify.proofs import keeping, prover
from verify.proofs.reading.statement import read

n, t = sp.symbols("n t", positive=True, integer=True)
ROOTS = sp.Sum(1 / sp.sqrt(t), (t, 1, n))
TRUE, LOOSER, FALSE = (at_most(ROOTS, factor * sp.sqrt(n)) for factor in (2, 3, sp.Rational(3, 2)))


@pytest.fixture
def entry(judge):
    assert judge(TRUE).verdict == "proved"
    (path,) = keeping.cache_folder().iterdir()
    return path


def test_the_second_audit_has_the_same_result_with_no_search(judge, monkeypatch):
    d = sp.Symbol("d", positive=True)
    with_a_condition = at_most(ROOTS, 2 * sp.sqrt(n) + sp.sqrt(n - d))
    first = judge(with_a_condition)
    assert (first.verdict, len(first.evidence["conditions"])) == ("proved", 1)
    monkeypatch.setattr(prover, "prove", lambda *_, **__: prover.Stuck("`the goal`", False, []))
    assert judge(with_a_condition) == first
    assert judge(LOOSER).verdict != "proved"


def test_a_proof_does_not_serve_another_statement(judge, entry):
    assert keeping.recall(read(TRUE)) is not None
    keeping._entry(read(FALSE)).write_bytes(entry.read_bytes())
    assert judge(FALSE).verdict == "refuted"


def test_a_proof_that_needs_a_hypothesis_does_not_serve_without_it(judge):
    c = sp.Symbol("c", positive=True)
    claim = at_most(ROOTS, c * sp.sqrt(n))
    assert judge(claim, c >= 2).verdict == "proved"
    (path,) = keeping.cache_folder().iterdir()
    keeping._entry(read(claim)).write_bytes(path.read_bytes())
    assert judge(claim).verdict == "refuted"


def test_a_proof_that_the_kernel_refuses_is_searched_for_again(judge, entry):
    goals, proof, conditions = json.loads(cache.read(entry))
    cache.write(entry, json.dumps([goals, proof | {"steps": proof["steps"][:-1]}, conditions]).encode())
    assert keeping.recall(read(TRUE)) is None
    assert judge(TRUE).verdict == "proved"
    assert keeping.recall(read(TRUE)) is not None


def test_a_proof_from_other_code_is_not_used(entry, monkeypatch):
    monkeypatch.setattr(keeping, "_product", lambda: "another version")
    assert keeping.recall(read(TRUE)) is None
