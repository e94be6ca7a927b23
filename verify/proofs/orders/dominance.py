"""Whether a sum of monomials bounds a monomial, given some bounds that are known.

After taking logarithms, a monomial is linear in the logarithms of its factors and a sum is a maximum. So the
sum is a bound unless some linear program has a solution. Where it has none, its weights are those of an
inequality between weighted means (AM-GM).
"""

import math
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from verify.proofs.orders.posynomial import (
    Factor,
    Magnitude,
    Monomial,
    Posynomial,
    is_plainly_below,
    quotient,
    times,
)
from verify.proofs.orders.simplex import solve

MAX_ENTRIES = 100_000  # Of all the linear programs' tables. More would allow more cases.
STEEP = 10**12  # x is at least (log x)^STEEP in the end. Any power would be sound.

Logarithms = dict[Factor, Fraction]  # Of each factor, along some way to infinity.


class KnownBound(NamedTuple):
    """small = O(large), once every variable is large."""

    small: Monomial
    large: Posynomial

    @property
    def margins(self) -> list[Monomial]:
        """One of these does not tend to 0."""
        return [quotient(term, self.small) for term in sorted(self.large)]


class Reason(NamedTuple):
    """Why a sum bounds a monomial: the weight of each term, if no cases were needed, and the bounds used."""

    weights: dict[Monomial, Fraction]
    uses: frozenset[KnownBound] = frozenset()


class Row(NamedTuple):
    """The logarithm of the monomial is at least `least`. With 1 it grows, and with 0 it does not vanish."""

    monomial: Monomial
    least: int = 0


class Dominance:
    def __init__(self) -> None:
        self._known: dict[KnownBound, None] = {}  # An ordered set.
        self._opaque: dict[Expr, Factor] = {}
        self._entries = 0

    def factor(self, expression: Expr) -> Factor:
        """The opaque factor that stands for a positive expression."""
        return self._opaque.setdefault(expression, Factor.opaque(len(self._opaque), expression))

    def note(self, small: Magnitude, large: Magnitude) -> None:
        """Take it as known that small = O(large)."""
        terms, bound = small.across(large)
        for term in sorted(terms):
            if not any(is_plainly_below(term, other) for other in bound):
                self._known[KnownBound(term, bound)] = None

    def at_most(self, small: Magnitude, large: Magnitude) -> bool:
        """Whether small / large is certain to stay bounded."""
        terms, bound = small.across(large)
        return all(self.reason(term, bound) for term in sorted(terms))

    def far_below(self, small: Magnitude, large: Magnitude) -> bool:
        """Whether small / large is certain to tend to 0."""
        terms, bound = small.across(large)
        return all(self.reason(term, bound, vanishing=True) for term in sorted(terms))

    def reason(self, small: Monomial, large: Posynomial, vanishing: bool = False) -> Reason | None:
        terms = sorted(large)
        for term in terms:
            if is_plainly_below(small, term) and not (vanishing and small == term):
                return Reason({term: Fraction(1)})
        if len(terms) < 2 and not self._known:
            return None
        # Suppose that it outgrows every term or, if it is to vanish, that it keeps up with them.
        rows = [Row(quotient(small, term), 0 if vanishing else 1) for term in terms]
        return self._contradiction(terms, rows, [], vanishing)

    def direction(
        self, variables: list[sp.Symbol], small: Monomial, large: Posynomial
    ) -> tuple[int, ...] | None:
        """Powers a that the bounds allow, such that along x_i = t^a_i no term of `large` beats `small`."""
        factors = [Factor.of(x) for x in variables]
        rows = [Row(factor.monomial, 1) for factor in factors]
        for bound in self._simple():
            if not any(factor.is_opaque for factor, _ in bound.small + min(bound.large)):
                rows.append(Row(bound.margins[0]))
        for gain in (1, 0):
            point, _ = _solve([*rows, *(Row(quotient(small, term), gain) for term in sorted(large))], factors)
            if point is not None:
                scale = math.lcm(*(power.denominator for power in point.values()))
                powers = [int(point[factor] * scale) for factor in factors]
                return tuple(power // math.gcd(*powers) for power in powers)
        return None

    def _simple(self) -> list[KnownBound]:
        """The bounds by one term, each of which is one row."""
        return [bound for bound in self._known if len(bound.large) == 1]

    def _contradiction(
        self, terms: list[Monomial], supposed: list[Row], cases: list[Row], vanishing: bool
    ) -> Reason | None:
        """Show that the supposed rows, one for each term, cannot all hold in these cases."""
        if self._entries > MAX_ENTRIES:
            return None
        simple, factors = self._simple(), self._factors(supposed)
        rows = [*supposed, *(Row(bound.margins[0]) for bound in simple), *cases, *_rows_of_scale(factors)]
        if vanishing:
            rows += [Row(factor.monomial, 1) for factor in factors if not factor.is_opaque]
        self._entries += len(rows) * len(factors)
        point, weights = _solve(rows, factors)
        if point is None:
            uses = frozenset(bound for row, bound in enumerate(simple, len(terms)) if row in weights)
            return Reason({term: weights[row] for row, term in enumerate(terms) if row in weights}, uses)

        broken = next((bound for bound in self._known if _breaks(point, bound)), None)
        if broken is None:
            return None
        uses = frozenset([broken])
        for margin in broken.margins:  # One case for each of its terms that may be the largest.
            found = self._contradiction(terms, supposed, [*cases, Row(margin)], vanishing)
            if found is None:
                return None
            uses |= found.uses
        return Reason({}, uses)

    def _factors(self, rows: list[Row]) -> list[Factor]:
        monomials = [row.monomial for row in rows]
        for small, large in self._known:
            monomials += [small, *large]
        return sorted({factor for monomial in monomials for factor, _ in monomial})


def _rows_of_scale(factors: list[Factor]) -> list[Row]:
    """Each variable, and each of its logarithms, passes any power of the next."""
    return [
        Row(times(faster.monomial, slower.monomial, -STEEP))
        for faster, slower in pairwise(factors)
        if faster.name == slower.name and not faster.is_opaque
    ]


def _breaks(point: Logarithms, bound: KnownBound) -> bool:
    def logarithm(monomial: Monomial) -> Fraction:
        return sum((point[factor] * exponent for factor, exponent in monomial), Fraction(0))

    return all(logarithm(margin) < 0 for margin in bound.margins)


def _solve(rows: list[Row], factors: list[Factor]) -> tuple[Logarithms | None, dict[int, Fraction]]:
    """Logarithms that meet every row, or else the weights of the rows that contradict each other."""
    # An opaque factor may be small, so its logarithm is the difference of two unknowns that are not negative.
    columns = [(factor, sign) for factor in factors for sign in ((1, -1) if factor.is_opaque else (1,))]
    lines = []
    for monomial, least in rows:
        exponents = dict(monomial)
        slopes = {
            i: sign * exponents[factor] for i, (factor, sign) in enumerate(columns) if factor in exponents
        }
        lines.append((slopes, least))
    values, weights = solve(lines, len(columns))
    if values is None:
        return None, weights
    point = dict.fromkeys(factors, Fraction(0))
    for (factor, sign), value in zip(columns, values, strict=True):
        point[factor] += sign * value
    return point, weights
