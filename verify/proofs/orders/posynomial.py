"""Orders of magnitude in several variables, as ratios of sums of monomials, and their comparison.

Constant factors are dropped, so a sum is a set. After taking logarithms, a monomial is linear in the
logarithms of its factors and a sum is a maximum, so one sum bounds another unless some linear program has
a solution. Where it has none, its weights are those of an inequality between weighted means (AM-GM).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import sympy as sp

from verify.proofs.orders.constants import Unknown
from verify.proofs.orders.simplex import solve

MAX_TERMS, MAX_ENTRIES = 400, 100_000  # Of one product of sums, and of all linear programs' tables.
_STEEP = 10**12  # x is at least (log x)^_STEEP in the end. Any power would be sound.


@dataclass(frozen=True, order=True)
class Factor:
    """A variable under `level` logarithms or, with the level -1, a positive expression that facts bound."""

    name: str
    level: int
    expression: Any = field(compare=False)

    @property
    def log(self) -> "Factor":
        return Factor(self.name, self.level + 1, sp.log(self.expression))


Monomial = tuple[tuple[Factor, Fraction], ...]  # Sorted, and without zero exponents.
Sum = frozenset[Monomial]


@dataclass(frozen=True)
class Magnitude:
    above: Sum = frozenset([()])  # Empty for zero.
    below: Sum = frozenset([()])

    @staticmethod
    def of(factor: Factor) -> "Magnitude":
        return Magnitude(frozenset([((factor, Fraction(1)),)]))

    def __mul__(self, other: "Magnitude") -> "Magnitude":
        return Magnitude(_products(self.above, other.above), _products(self.below, other.below))

    def __add__(self, other: "Magnitude") -> "Magnitude":
        if self.below == other.below:
            return Magnitude(_pruned(self.above | other.above), self.below)
        left, right = self.across(other)
        return Magnitude(_pruned(left | right), _products(self.below, other.below))

    def __pow__(self, power: Fraction | int) -> "Magnitude":
        above, below = (self.above, self.below) if power > 0 else (self.below, self.above)
        if len(below) == 1:  # A single divisor goes into the exponents, where it can cancel.
            above, below = frozenset(times(m, min(below), -1) for m in above), frozenset([()])
        return Magnitude(*(frozenset(times((), m, max(power, -power)) for m in s) for s in (above, below)))

    def across(self, other: "Magnitude") -> tuple[Sum, Sum]:
        """Both sides of self <= other, with the denominators multiplied out."""
        return _products(self.above, other.below), _products(other.above, self.below)

    @property
    def expression(self) -> Any:
        return sp.Add(*map(written, self.above)) / sp.Add(*map(written, self.below))


class Argument(NamedTuple):
    """Why a sum bounds a monomial: the weight of each term used, if no cases were needed, and the facts."""

    weights: dict[Monomial, Fraction]
    facts: frozenset[tuple[Monomial, Sum]] = frozenset()


class Facts:
    """Bounds of a monomial by a constant times a sum, which hold once every variable is large."""

    def __init__(self) -> None:
        self.known: dict[tuple[Monomial, Sum], None] = {}  # An ordered set.
        self._entries, self._factors = 0, dict[Any, Factor]()

    def factor(self, expression: Any) -> Factor:
        """The factor that stands for a positive expression."""
        return self._factors.setdefault(expression, Factor(str(len(self._factors)), -1, expression))

    def add(self, small: Magnitude, large: Magnitude) -> None:
        terms, bound = small.across(large)
        for term in sorted(terms):
            if not any(_plainly(term, other) for other in bound):
                self.known[term, bound] = None

    def at_most(self, small: Magnitude, large: Magnitude, vanishing: bool = False) -> bool:
        """Whether small / large is certain to stay bounded or, if `vanishing`, to tend to 0."""
        terms, bound = small.across(large)
        return all(self.argument(term, bound, vanishing) for term in sorted(terms))

    def argument(self, small: Monomial, large: Sum, vanishing: bool = False) -> Argument | None:
        terms = sorted(large)
        for term in terms:
            if _plainly(small, term) and not (vanishing and small == term):
                return Argument({term: Fraction(1)})
        if len(terms) < 2 and not self.known:
            return None
        return self._by_cases([times(small, term, -1) for term in terms], terms, [], vanishing)

    def _by_cases(
        self, excesses: list[Monomial], terms: list[Monomial], cases: list[Monomial], vanishing: bool
    ) -> Argument | None:
        """Show that the excesses cannot all be large. A fact about a sum splits by its largest term."""
        if self._entries > MAX_ENTRIES:
            return None
        simple = [(small, large) for small, large in self.known if len(large) == 1]
        rows = [(excess, int(not vanishing)) for excess in excesses]
        rows += [(times(min(large), small, -1), 0) for small, large in simple] + [(case, 0) for case in cases]
        mentioned = [*excesses, *(m for small, large in self.known for m in (small, *large))]
        factors = sorted({factor for m in mentioned for factor, _ in m})
        for faster, slower in pairwise(factors):
            if faster.name == slower.name and faster.level >= 0:
                rows.append((((faster, Fraction(1)), (slower, Fraction(-_STEEP))), 0))
        rows += [(((factor, Fraction(1)),), 1) for factor in factors if vanishing and factor.level >= 0]
        self._entries += len(rows) * len(factors)
        point, weights = _solve(rows, factors)
        if point is None:
            used = frozenset(fact for i, fact in enumerate(simple, len(terms)) if i in weights)
            return Argument({term: weights[i] for i, term in enumerate(terms) if i in weights}, used)
        for small, large in self.known:
            options = [times(term, small, -1) for term in sorted(large)]
            if all(sum(point[factor] * e for factor, e in option) < 0 for option in options):
                used = frozenset([(small, large)])
                for option in options:
                    if (found := self._by_cases(excesses, terms, [*cases, option], vanishing)) is None:
                        return None
                    used |= found.facts
                return Argument({}, used)
        return None

    def direction(self, names: list[str], small: Monomial, large: Sum) -> tuple[int, ...] | None:
        """Powers a that the facts allow, such that along x_i = t^a_i no term of `large` beats `small`."""
        factors = [Factor(name, 0, None) for name in names]
        rows: list[tuple[Monomial, int]] = [(((factor, Fraction(1)),), 1) for factor in factors]
        plain = [(m, s) for m, s in self.known if len(s) == 1 and all(f.level >= 0 for f, _ in m + min(s))]
        rows += [(times(min(bound), term, -1), 0) for term, bound in plain]
        for gain in (1, 0):
            point, _ = _solve([*rows, *((times(small, term, -1), gain) for term in sorted(large))], factors)
            if point is not None:
                scale = Fraction(math.lcm(*(power.denominator for power in point.values())))
                powers = [int(point[factor] * scale) for factor in factors]
                return tuple(power // math.gcd(*powers) for power in powers)
        return None


def times(first: Monomial, second: Monomial, power: Fraction | int = 1) -> Monomial:
    """first * second^power."""
    exponents = dict(first)
    for factor, exponent in second:
        exponents[factor] = exponents.get(factor, 0) + exponent * power
    return tuple(sorted(pair for pair in exponents.items() if pair[1]))


def leading(monomial: Monomial) -> list[tuple[Factor, Fraction]]:
    """For each variable, its fastest factor, which outweighs any power of those beneath it."""
    return list({(f.name, f.level < 0): (f, exponent) for f, exponent in reversed(monomial)}.values())


def written(monomial: Monomial) -> Any:
    return sp.Mul(*(factor.expression ** sp.Rational(exponent) for factor, exponent in monomial))


def _plainly(small: Monomial, large: Monomial) -> bool:
    return all(factor.level >= 0 and exponent < 0 for factor, exponent in leading(times(small, large, -1)))


def _products(first: Sum, second: Sum) -> Sum:
    if len(first) * len(second) > MAX_TERMS:
        raise Unknown("it has too many terms")
    return _pruned(times(m, n) for m in first for n in second)


def _pruned(terms: Iterable[Monomial]) -> Sum:
    every = set(terms)
    return frozenset(m for m in every if not any(m != n and _plainly(m, n) for n in every))


def _solve(
    rows: list[tuple[Monomial, int]], factors: list[Factor]
) -> tuple[dict[Factor, Fraction] | None, dict[int, Fraction]]:
    """Logarithms of the factors that make each row's logarithm at least its number, or else weights."""
    # A factor that may be small has a logarithm of either sign, which is the difference of two unknowns.
    columns = [(factor, sign) for factor in factors for sign in ((1,) if factor.level >= 0 else (1, -1))]
    lines = [(dict(row), least) for row, least in rows]
    values, weights = solve(
        [({i: sign * a[f] for i, (f, sign) in enumerate(columns) if f in a}, least) for a, least in lines],
        len(columns),
    )
    if values is None:
        return None, weights
    point = dict.fromkeys(factors, Fraction(0))
    for (factor, sign), value in zip(columns, values, strict=True):
        point[factor] += sign * value
    return point, weights
