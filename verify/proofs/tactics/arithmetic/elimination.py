"""Fourier and Motzkin's elimination of an atom in which some relations are linear."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from verify.proofs.kernel import rules
from verify.proofs.kernel.arithmetic import Summand
from verify.proofs.kernel.polynomials import Polynomial, margin, total
from verify.proofs.kernel.terms import (
    ONE,
    ZERO,
    Term,
    negation,
    term,
)
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.arithmetic.linear import leaf
from verify.proofs.tactics.proof import Script, by


class Scaled(NamedTuple):
    """A relation, or an equation turned round, with the hypothesis that gives its slope's sign."""

    way: int
    relation: Term
    sign: Term

    @property
    def slope(self) -> int:
        return 0 if self.sign.head == "==" else self.way if self.sign.parts[0] is ZERO else -self.way


def slopes_in(atom: Term, relations: Sequence[Term], algebra: Algebra) -> dict[Term, Polynomial]:
    """In each relation that has the atom. None at all, if one is not linear in it."""
    parts = {relation: algebra.row(relation).p.by_power_of(atom) for relation in relations}
    if any(len(powers) > 2 for powers in parts.values()):
        return {}
    return {relation: powers[1] for relation, powers in parts.items() if len(powers) == 2}


def without(atom: Term, signs: dict[Term, Term], script: Script, algebra: Algebra) -> list[Term]:
    """Add what follows, free of the atom, from relations whose slopes in it have these signs."""
    sides = [
        Scaled(way, r, sign) for r, sign in signs.items() for way in ((1, -1) if r.head == "==" else (1,))
    ]
    found = []
    for flat in (side for side in sides if side.slope == 0):
        row = algebra.row(flat.relation)
        head = "<" if flat.relation.head == "<" else "<="
        conclusion = Term(head, (ZERO, flat.way * row.p.by_power_of(atom)[0].as_term()))
        summands = [(term(flat.way), *row.factors), (-flat.way * atom, flat.sign)]
        found.append(_derived(conclusion, summands, script, algebra))
    for rising, falling in permutations(sides, 2):
        if rising.slope > 0 > falling.slope and rising.relation is not falling.relation:
            crossed = [
                (one.way, algebra.row(one.relation), other.sign)
                for one, other in permutations((rising, falling))
            ]
            p = total((row.p * margin(sign)).scaled(Fraction(way)) for way, row, sign in crossed)
            head = "<" if "<" in (rising.relation.head, falling.relation.head) else "<="
            summands = [(term(way), *row.factors, sign) for way, row, sign in crossed]
            found.append(_derived(Term(head, (ZERO, p.as_term())), summands, script, algebra))
    return found


def _derived(conclusion: Term, summands: list[Summand], script: Script, algebra: Algebra) -> Term:
    denied = leaf([(ONE, negation(conclusion)), *summands], algebra)
    return script.cut(conclusion, by(rules.deny, then=[denied]))
