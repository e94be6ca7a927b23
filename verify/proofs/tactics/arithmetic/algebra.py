"""Equations that are solved for an atom, and what other relations become once those atoms are gone."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from verify.proofs.kernel.arithmetic import Solved
from verify.proofs.kernel.polynomials import (
    Polynomial,
    constant,
    is_reciprocal,
    margin,
    of_atom,
    polynomial,
    product,
    total,
)
from verify.proofs.kernel.terms import Term
from verify.proofs.tactics.factoring import quotient

Values = Callable[[Term], Fraction]


class Row(NamedTuple):
    """0 <= p, 0 < p, 0 == p or 0 != p, where p is the product of the margins of some hypotheses."""

    head: str
    p: Polynomial
    factors: tuple[Term, ...]


class Ratio(NamedTuple):
    top: Polynomial
    below: Counter[Term]  # Powers of positive polynomials.


class Algebra:
    def __init__(self) -> None:
        self.solved: dict[Term, Term] = {}  # The equation for each atom.
        # For the atom 1 / b: a multiplier m, and the hypothesis 0 < m b.
        self._positive: dict[Term, tuple[Term, Term]] = {}
        self._forget()

    def copy(self) -> "Algebra":
        other = Algebra()
        other.solved, other._positive = dict(self.solved), dict(self._positive)
        return other

    def solve(self, equation: Term, atom: Term) -> bool:
        """Let the equation define the atom, if its slope in it is a constant and no circle comes of it."""
        parts = margin(equation).by_power_of(atom)
        if atom in self.solved or is_reciprocal(atom) or len(parts) != 2 or not parts[1].value:
            return False
        if atom in self._reached(parts[0].atoms(), through_reciprocals=True):
            return False
        self.solved[atom] = equation
        self._forget()
        return True

    def invert(self, atom: Term, equation: Term, multiplier: Term, positive: Term) -> None:
        self.solved[atom], self._positive[atom] = equation, (multiplier, positive)
        self._forget()

    def is_negative(self, atom: Term) -> bool:
        """Whether it is the reciprocal of something that is known to be negative."""
        return atom in self._positive and self._positive[atom][0].value == -1

    def row(self, relation: Term) -> Row:
        if relation not in self._rows:
            top, below = self._ratio(margin(relation))
            below = Counter(below)
            for divisor in list(below):
                while below[divisor] and (shorter := quotient(top, polynomial(divisor))) is not None:
                    top, below[divisor] = shorter, below[divisor] - 1
            self._rows[relation] = Row(relation.head, top, (relation, *self._evidence(below)))
        return self._rows[relation]

    def order(self, formulas: Iterable[Term]) -> tuple[Solved, ...]:
        """The equations that bear on these relations, as the kernel must apply them."""
        reached = self._reached([atom for formula in formulas for atom in margin(formula).atoms()], False)
        return tuple((self.solved[atom], atom) for atom in reversed(reached) if atom in self.solved)

    def values(self, free: Values) -> Values:
        """The value of any term, from those of the atoms that no equation defines."""

        @cache
        def of_an_atom(atom: Term) -> Fraction:
            if atom not in self.solved:
                return free(atom)
            b, a = (evaluated(part, of_an_atom) for part in margin(self.solved[atom]).by_power_of(atom))
            return -b / a if a else Fraction(0)

        return cache(lambda u: evaluated(polynomial(u), of_an_atom))

    def generic(self, u: Term, count: int = 2) -> tuple[Fraction, ...]:
        """Its values at arbitrary points. Terms that agree at them are, in practice, equal."""
        while len(self._generic) < count:
            self._generic.append(self.values(_arbitrary(len(self._generic))))
        return tuple(point(u) for point in self._generic[:count])

    def _forget(self) -> None:
        self._rows: dict[Term, Row] = {}
        self._atoms: dict[Term, Ratio] = {}
        self._divisors: dict[Term, tuple[Term, ...]] = {}  # Each with the hypotheses that multiply to it.
        self._generic: list[Values] = []

    def _reached(self, atoms: Iterable[Term], through_reciprocals: bool) -> list[Term]:
        """Each after those that its equation has."""
        found: dict[Term, None] = {}

        def visit(atom: Term) -> None:
            if atom in self.solved:
                inside = [other for other in margin(self.solved[atom]).atoms() if other is not atom]
            else:
                inside = (
                    polynomial(atom.parts[0]).atoms() if through_reciprocals and is_reciprocal(atom) else []
                )
            for other in inside:
                if other not in found:
                    visit(other)
            found[atom] = None

        for atom in atoms:
            visit(atom)
        return list(found)

    def _evidence(self, below: Counter[Term]) -> tuple[Term, ...]:
        return tuple(hypothesis for divisor in below.elements() for hypothesis in self._divisors[divisor])

    def _ratio(self, p: Polynomial) -> Ratio:
        if not any(atom in self.solved for monomial in p.coefficients for atom in monomial):
            return Ratio(p, Counter())
        summands, common = [], Counter[Term]()
        for monomial, c in p.coefficients.items():
            ratios = [self._of_an_atom(atom) for atom in monomial]
            below = sum((ratio.below for ratio in ratios), Counter[Term]())
            summands.append(Ratio(product(ratio.top for ratio in ratios).scaled(c), below))
            common |= below
        return Ratio(total(top * _expanded(common - below) for top, below in summands), common)

    def _of_an_atom(self, atom: Term) -> Ratio:
        if atom not in self._atoms:
            if atom in self._positive:
                self._atoms[atom] = self._reciprocal(*self._positive[atom])
            elif atom in self.solved:
                b, a = margin(self.solved[atom]).by_power_of(atom)
                self._atoms[atom] = self._ratio(b.scaled(-1 / (a.value or Fraction(1))))
            else:
                self._atoms[atom] = Ratio(of_atom(atom), Counter())
        return self._atoms[atom]

    def _reciprocal(self, multiplier: Term, positive: Term) -> Ratio:
        """1 / b = m / (m b)."""
        top, below = self._ratio(polynomial(multiplier))
        divisor, cleared = self._ratio(margin(positive))
        top *= _expanded(cleared)
        if divisor.value is not None:
            return Ratio(top.scaled(1 / divisor.value) if divisor else constant(0), below)
        key = divisor.as_term()
        self._divisors.setdefault(key, (positive, *self._evidence(cleared)))
        return Ratio(top, below + Counter([key]))


def evaluated(p: Polynomial, value: Values) -> Fraction:
    return sum((c * math.prod(map(value, monomial)) for monomial, c in p.coefficients.items()), Fraction(0))


def _expanded(powers: Counter[Term]) -> Polynomial:
    return product(map(polynomial, powers.elements()))


def _arbitrary(seed: int) -> Values:
    return lambda atom: Fraction(50 + int.from_bytes(atom.digest) % (7919 + 210 * seed), 1009)
