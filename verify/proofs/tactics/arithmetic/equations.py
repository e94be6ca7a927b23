"""Solve an equation among the hypotheses for one of its atoms."""

from verify.proofs.kernel.terms import (
    ZERO,
    Refused,
    Term,
)
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.proof import Script


def restated(relation: Term, script: Script, algebra: Algebra) -> Term:
    """Add the relation as it reads without the atoms that are solved for."""
    plain = relation.with_parts(ZERO, algebra.row(relation).p.as_term())
    if not script.have(plain, lambda goal: linear(goal, [relation], algebra)):
        raise Refused("a denominator is 0")
    return plain


def absorb(equation: Term, script: Script, algebra: Algebra) -> bool:
    """As it stands if that can be done, and otherwise as it is restated."""
    reduced = algebra.row(equation).p
    atoms = sorted(reduced.atoms(), key=_keenness_to_go)
    if any(algebra.solve(equation, atom) for atom in atoms):
        return True
    slopes = {atom: reduced.by_power_of(atom)[1:] for atom in atoms}
    solvable = (atom for atom, (slope, *higher) in slopes.items() if slope.value and not higher)
    return any(algebra.solve(restated(equation, script, algebra), atom) for atom in solvable)


def _keenness_to_go(atom: Term) -> tuple[bool, bool, int]:
    """A logarithm or a power may have a law of its own to be solved by, and an integer reads better."""
    return atom.head in ("log", "exp", "^"), atom.head == "whole", -atom.size
