"""Orders of magnitude in several variables, as ratios of sums of monomials.

Constant factors are dropped, so a sum is a set.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from verify.proofs.orders.obstacles import Unsettled

MAX_TERMS = 400  # Of one product of sums.


@dataclass(frozen=True, order=True)
class Factor:
    """A variable under `level` logarithms or, if it is opaque, a positive expression with known bounds."""

    name: str
    level: int
    expression: Expr = field(compare=False)

    @staticmethod
    def of(variable: sp.Symbol) -> "Factor":
        return Factor(variable.name, 0, variable)

    @staticmethod
    def opaque(number: int, expression: Expr) -> "Factor":
        return Factor(str(number), -1, expression)

    @property
    def is_opaque(self) -> bool:
        return self.level < 0

    @property
    def log(self) -> "Factor":
        return Factor(self.name, self.level + 1, sp.log(self.expression))

    @property
    def monomial(self) -> "Monomial":
        return ((self, Fraction(1)),)


Monomial = tuple[tuple[Factor, Fraction], ...]  # Sorted, and without zero exponents.
Posynomial = frozenset[Monomial]
UNIT: Posynomial = frozenset([()])


@dataclass(frozen=True)
class Magnitude:
    above: Posynomial = UNIT  # Empty for zero.
    below: Posynomial = UNIT

    @staticmethod
    def of(factor: Factor) -> "Magnitude":
        return Magnitude(frozenset([factor.monomial]))

    def __mul__(self, other: "Magnitude") -> "Magnitude":
        return Magnitude(_product(self.above, other.above), _product(self.below, other.below))

    def __truediv__(self, other: "Magnitude") -> "Magnitude":
        return self * other**-1

    def __add__(self, other: "Magnitude") -> "Magnitude":
        if self.below == other.below:
            return Magnitude(_pruned(self.above | other.above), self.below)
        left, right = self.across(other)
        return Magnitude(_pruned(left | right), _product(self.below, other.below))

    def __pow__(self, power: Fraction | int) -> "Magnitude":
        """(a + b)^p has the order of a^p + b^p, for p > 0."""
        above, below = (self.above, self.below) if power > 0 else (self.below, self.above)
        if len(below) == 1:  # A single divisor goes into the exponents, where it can cancel.
            (divisor,) = below
            above, below = frozenset(quotient(term, divisor) for term in above), UNIT
        size = max(power, -power)
        return Magnitude(_raised(above, size), _raised(below, size))

    def across(self, other: "Magnitude") -> tuple[Posynomial, Posynomial]:
        """Both sides of self <= other, with the denominators multiplied out."""
        return _product(self.above, other.below), _product(other.above, self.below)

    @property
    def expression(self) -> Expr:
        return written(*self.above) / written(*self.below)


ONE, NOTHING = Magnitude(), Magnitude(frozenset())


class Bounds(NamedTuple):
    """Of an expression e: c lower <= |e| <= C upper, and sign * e >= 0. A sign of 0 says nothing."""

    upper: Magnitude
    sign: int = 0
    lower: Magnitude | None = None  # None if e may be 0.

    def __neg__(self) -> "Bounds":
        return self._replace(sign=-self.sign)


def total(magnitudes: Iterable[Magnitude]) -> Magnitude:
    first, *others = list(magnitudes) or [NOTHING]
    return sum(others, first)


def times(first: Monomial, second: Monomial, power: Fraction | int = 1) -> Monomial:
    """first * second^power."""
    exponents = dict(first)
    for factor, exponent in second:
        raised = exponent if power == 1 else exponent * power
        exponents[factor] = exponents[factor] + raised if factor in exponents else raised
    return tuple(sorted((factor, exponent) for factor, exponent in exponents.items() if exponent))


def quotient(first: Monomial, second: Monomial) -> Monomial:
    return times(first, second, -1)


def leading(monomial: Monomial) -> Monomial:
    """For each variable, its fastest factor, which outweighs any power of those beneath it."""
    fastest: dict[tuple[str, bool], tuple[Factor, Fraction]] = {}
    for factor, exponent in monomial:
        fastest.setdefault((factor.name, factor.is_opaque), (factor, exponent))
    return tuple(fastest.values())


def is_plainly_below(small: Monomial, large: Monomial) -> bool:
    """Whether they are equal, or small / large tends to 0 in each variable that it holds."""
    lower, upper, settled = dict(small), dict(large), set()
    for factor in sorted(lower.keys() | upper.keys()):  # A variable's fastest factor comes first.
        exponent, other = lower.get(factor, 0), upper.get(factor, 0)
        if exponent != other and (factor.is_opaque or factor.name not in settled):
            if factor.is_opaque or exponent > other:
                return False
            settled.add(factor.name)
    return True


def written(*terms: Monomial) -> Expr:
    """Their sum, as a sympy expression."""
    return sp.Add(*map(_written, terms))


def _written(term: Monomial) -> Expr:
    return sp.Mul(*(factor.expression ** sp.Rational(exponent) for factor, exponent in term))


def _raised(terms: Posynomial, power: Fraction | int) -> Posynomial:
    return frozenset(times((), term, power) for term in terms)


def _product(first: Posynomial, second: Posynomial) -> Posynomial:
    if len(first) * len(second) > MAX_TERMS:
        raise Unsettled("it has too many terms")
    return _pruned(frozenset(times(m, n) for m in first for n in second))


def _pruned(terms: Posynomial) -> Posynomial:
    def is_needless(term: Monomial) -> bool:
        return any(is_plainly_below(term, other) for other in terms if other != term)

    return frozenset(term for term in terms if not is_needless(term)) if len(terms) > 1 else terms
