"""What is said at once of the other functions, and of the terms of a sequence."""

from fractions import Fraction

from verify.proofs.kernel import facts
from verify.proofs.kernel.functions import PI, cos, sin
from verify.proofs.kernel.polynomials import normal, polynomial
from verify.proofs.kernel.terms import SYMBOLS, Term, call, conjuncts, subterms, times
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.atoms import exponentials
from verify.proofs.tactics.atoms.problem import Meaning, Problem
from verify.proofs.tactics.proof import Fact

NEAR = 4  # Values of a function whose arguments differ by no larger an integer are related.


def _citing(fact: Fact) -> Meaning:
    return lambda atom, problem: problem.cite(fact, *atom.parts)


def _conditionally(fact: Fact, problem: Problem, *arguments: Term) -> None:
    """Without its premises, where they are plain."""
    for part in conjuncts(problem.script.cite(fact, *arguments)):
        problem.assume(problem.script.conclude(part, linear) or part)


def _indicator(atom: Term, problem: Problem) -> None:
    problem.cite(facts.indicator, atom.parts[0])


def _entry(atom: Term, problem: Problem) -> None:
    """What is assumed of every term of its sequence."""
    for hypothesis in problem.script.goal.given if atom.parts else ():
        uses = [u for u in subterms(hypothesis) if u.head in SYMBOLS] if hypothesis.head == "every" else []
        if [(u.label, len(u.parts)) for u in uses] == [(atom.label, len(atom.parts))]:
            for index in atom.parts:
                hypothesis = (
                    problem.script.instance(hypothesis, index) if hypothesis.head == "every" else hypothesis
                )
            problem.assume(hypothesis)


def _angle(atom: Term, problem: Problem) -> None:
    (angle,) = atom.parts
    others = [u.parts[0] for u in problem.atoms if u.head in ("sin", "cos") and u.parts[0] is not angle]
    problem.atoms |= dict.fromkeys((sin(angle), cos(angle)))
    problem.meet(PI)
    (monomial, c), *rest = polynomial(angle).in_order()
    unit = Fraction(1, 2) if monomial == (PI,) else Fraction(1)
    if angle is normal(PI / 2):
        problem.cite(facts.quarter_turn)
    elif c < 0 and not rest:
        problem.cite(facts.opposite_angle, normal(-angle))
    elif rest and (others or PI in polynomial(angle).atoms()):
        problem.cite(facts.sum_of_angles, first := times(c, *monomial), normal(angle - first))
    elif monomial and unit < c <= NEAR and (c / unit).denominator == 1 and (others or unit < 1):
        problem.cite(facts.sum_of_angles, first := times(unit, *monomial), normal(angle - first))
    elif not rest and normal(angle / 2) in others:
        problem.cite(facts.sum_of_angles, normal(angle / 2), normal(angle / 2))
    elif normal(2 * angle) in others:
        problem.cite(facts.sum_of_angles, angle, angle)
    problem.cite(facts.circle, angle)


def _gamma(atom: Term, problem: Problem) -> None:
    (x,) = atom.parts
    _conditionally(facts.shape_of_gamma, problem, x)
    for other in problem.like(atom):
        if (gap := _gap(x, other.parts[0], problem)) is not None:
            for step in range(min(0, gap), max(0, gap)):
                _conditionally(facts.next_factorial, problem, other.parts[0] + step)


def _binomial(atom: Term, problem: Problem) -> None:
    n, k = atom.parts
    _conditionally(facts.shape_of_binomial, problem, n, k)
    if k.value is not None and k.value.denominator == 1 and 0 < k.value <= 2 * NEAR:
        _conditionally(facts.binomial_ratio, problem, n, k - 1)
    for other in problem.like(atom):
        gaps = _gap(n, other.parts[0], problem), _gap(k, other.parts[1], problem)
        if gaps[0] is None or gaps[1] is None or max(abs(gaps[0]), abs(gaps[1])) != 1:
            continue
        row, column = other.parts[0] + min(0, gaps[0]), other.parts[1] + min(0, gaps[1])
        corner = row, column if gaps[1] else column - 1
        _conditionally(facts.binomial_ratio, problem, *corner)
        if gaps[0] and gaps[0] != -gaps[1]:
            _conditionally(facts.pascal, problem, *corner)


def _gap(u: Term, v: Term, problem: Problem) -> int | None:
    """u - v, if it is a small integer."""
    gap = problem.value_of(u - v)
    return int(gap) if gap is not None and gap.denominator == 1 and abs(gap) <= NEAR else None


def _zeta(atom: Term, problem: Problem) -> None:
    if atom in (call("zeta", 2), call("zeta", 4)):
        problem.cite(facts.even_values_of_zeta)


MEANINGS: dict[str, Meaning] = {
    "^": exponentials.of_a_power,
    "exp": exponentials.of_an_exponential,
    "log": exponentials.of_a_logarithm,
    "abs": _citing(facts.absolute_value),
    "max": _citing(facts.maximum),
    "min": _citing(facts.minimum),
    "floor": _citing(facts.rounding_down),
    "if": _indicator,
    "sin": _angle,
    "cos": _angle,
    "gamma": _gamma,
    "binomial": _binomial,
    "zeta": _zeta,
    **dict.fromkeys(SYMBOLS, _entry),
}
