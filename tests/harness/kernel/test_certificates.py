"""A certificate proves its own statement and no other, however it is changed."""

import copy
import json
import subprocess
import sys
from functools import cache
from random import Random

import cvc5
import pytest
import sympy as sp

import verify
from verify.claims.results import Certificate
from verify.proofs.checking import checked
from verify.proofs.kernel import certificates
from verify.proofs.kernel.arithmetic import in_smt_lib
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.rules import Step, check
from verify.proofs.kernel.terms import FALSE, MAX_DEPTH, Refused, lt, real
from verify.proofs.reading.statement import read

x, y, z, w = sp.symbols("x y z w", real=True)
n, t = sp.symbols("n t", positive=True, integer=True)
a = sp.IndexedBase("a", real=True)
# A true claim, and then the constant that makes it false.
CLAIMS = {
    "cosh": (lambda c=1: verify.at_most(sp.cosh(x), sp.exp(c * x**2 / 2)), sp.Rational(9, 10)),
    "harmonic": (lambda c=1: verify.at_most(sp.Sum(1 / t, (t, 1, n)), c + sp.log(n)), sp.Rational(9, 10)),
    "squares": (
        lambda c=1: verify.at_most(sp.Sum(a[t], (t, 1, n)) ** 2, c * n * sp.Sum(a[t] ** 2, (t, 1, n))),
        sp.Rational(9, 10),
    ),
}
MOTZKIN = verify.at_least(x**4 * y**2 + x**2 * y**4 - 3 * x**2 * y**2 + 1, 0)  # It is no sum of squares.


def judged(comparison):
    return verify.audit(verify.symbolic("test.claim")(lambda: comparison))[0]


@cache
def proved(name):
    result = judged(CLAIMS[name][0]())
    assert result.evidence["checked_by"] == "kernel"
    return result.certificate


def false_statement(name):
    claim, constant = CLAIMS[name]
    return certificates.write_goals([read(claim(constant)).goal])


def verdict(statement, proof):
    try:
        return verify.replay(Certificate(statement=statement, proof=proof)).verdict
    except verify.UsageError:
        return "damaged"


def mutated(part, random):
    """One entry of one of its lists is dropped, doubled or replaced."""
    part = copy.deepcopy(part)
    rows = part[random.choice(sorted(part))]
    while (
        isinstance(rows[place := random.randrange(len(rows))], list) and rows[place] and random.random() < 0.8
    ):
        rows = rows[place]
    others = [random.randrange(len(part["terms"])), -1, None, "cut", "9/10", "0", [], {}, 1.5, True, "<="]
    rows[place : place + 1] = random.choice([[], [rows[place]] * 2, *([other] for other in others)])
    return part


@pytest.mark.parametrize("name", CLAIMS)
def test_no_change_to_a_proof_makes_it_prove_a_false_twin(name):
    certificate, false, random = proved(name), false_statement(name), Random(name)
    assert verdict(certificate.statement, certificate.proof) == "proved"
    assert verdict(false, certificate.proof) == "inconclusive"
    outcomes = set()
    for _ in range(25):
        proof = mutated(certificate.proof, random)
        assert verdict(false, proof) != "proved"
        outcomes.add(verdict(certificate.statement, proof))
    assert {"damaged", "inconclusive"} <= outcomes


def test_a_damaged_statement_ends_in_a_verdict_or_a_message():
    certificate, random = proved("harmonic"), Random(0)
    outcomes = {verdict(mutated(certificate.statement, random), certificate.proof) for _ in range(150)}
    assert {"damaged", "inconclusive"} <= outcomes


def test_a_term_past_the_limits_is_refused_before_any_step():
    def tower(width, height):
        rows = [["real", "x"], *(["exp" if width == 1 else "+", None, *[k] * width] for k in range(height))]
        return {"terms": [*rows, ["<=", None, height, height]], "goals": [[height + 1, []]]}

    assert certificates.read_goals(tower(1, MAX_DEPTH - 2))
    for too_much in (tower(1, MAX_DEPTH), tower(2, 40)):
        with pytest.raises(certificates.Damaged, match="limit"):
            certificates.read_goals(too_much)


@pytest.mark.thorough
def test_a_kernel_proof_replays_where_sympy_and_z3_cannot_be_imported(tmp_path):
    verify.audit(verify.symbolic("mine")(CLAIMS["squares"][0])).save(tmp_path)
    script = (
        "import sys; sys.modules.update(sympy=None, z3=None); from verify.cli import main; sys.exit(main())"
    )
    path = tmp_path / "proofs" / "mine.json"

    def replay():
        return subprocess.run([sys.executable, "-c", script, "replay", path], capture_output=True, text=True)

    assert (right := replay()).returncode == 0, right.stderr
    assert "Sum(a[i], (i, 1, n))**2" in right.stdout
    path.write_text(json.dumps(json.loads(path.read_text()) | {"statement": false_statement("squares")}))
    assert replay().returncode == 1


def by_cvc5(script):
    manager = cvc5.TermManager()
    solver, symbols = cvc5.Solver(manager), cvc5.SymbolManager(manager)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "leaf")
    while not (command := parser.nextCommand()).isNull():
        answer = command.invoke(solver, symbols)
    return answer.strip()


@pytest.mark.thorough
@pytest.mark.parametrize(
    "comparison", [MOTZKIN, verify.at_most(x * y + z * w, sp.sqrt(x**2 + z**2) * sp.sqrt(y**2 + w**2))]
)
def test_a_second_solver_confirms_the_leaves_that_are_left_to_z3(comparison):
    result = judged(comparison)
    assert result.evidence["checked_by"] == "kernel and z3"
    goals, steps = (
        certificates.read_goals(result.certificate.statement),
        certificates.read_steps(result.certificate.proof),
    )
    scripts = check(goals, steps)
    assert {by_cvc5(script) for script in scripts} == {"unsat"}
    assert by_cvc5(scripts[0].split("(assert")[0] + "(check-sat)") == "sat"


def test_a_leaf_that_z3_does_not_confirm_proves_nothing():
    def by_z3(relation):
        return checked([Goal(FALSE, (relation,))], [Step("solver", ((relation,), in_smt_lib([relation])))])

    assert by_z3(lt(real("x") ** 2, 0)) == "kernel and z3"
    with pytest.raises(Refused, match="z3 does not confirm"):
        by_z3(lt(real("x") ** 2, 1))
