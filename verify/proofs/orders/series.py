"""Arithmetic on asymptotic series in one variable x, each with a bound on what it leaves out.

A growth is a product of powers of x, log x, log log x, ... and of the exponentials of other growths that
tend to infinity. Of two growths, the larger is the one with more of the fastest scale in which they differ.
This follows Hardy's Orders of Infinity.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cmp_to_key, lru_cache
from typing import NamedTuple, TypeAlias

import sympy as sp
from sympy import Expr

from verify.proofs.orders.constants import Constants
from verify.proofs.orders.obstacles import Cancelled, NotReal, Unsettled
from verify.proofs.orders.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Signs

Scale: TypeAlias = "int | Growth"  # The number k is x under k logarithms, and a growth m is exp(m).
Growth: TypeAlias = frozenset[tuple[Scale, Expr]]  # Pairs of a scale and its exponent.
STEADY: Growth = frozenset()
LINEAR: Growth = frozenset([(0, sp.S.One)])
MAX_REPEATED_PRODUCT = 8  # A whole power up to this is multiplied out, which needs no sign of its base.


class Summand(NamedTuple):
    coefficient: Expr
    growth: Growth


class Series(NamedTuple):
    """The sum of its terms, largest first, plus O(rest)."""

    terms: tuple[Summand, ...] = ()
    rest: Growth | None = None

    @property
    def size(self) -> Growth | None:
        """The series is O(size). None if it is exactly 0."""
        return self.terms[0].growth if self.terms else self.rest

    @property
    def tail(self) -> "Series":
        """All but its leading term."""
        return Series(self.terms[1:], self.rest)

    def __neg__(self) -> "Series":
        return Series(tuple(Summand(-coefficient, growth) for coefficient, growth in self.terms), self.rest)


class Parts(NamedTuple):
    """Of a series: the terms that tend to infinity, the constant, and what tends to 0."""

    growing: list[Summand]
    constant: Expr
    vanishing: Series


def single(coefficient: Expr, growth: Growth = STEADY) -> Series:
    return Series((Summand(coefficient, growth),)) if coefficient != 0 else Series()


def times(first: Growth, second: Growth, power: Expr | int = 1) -> Growth:
    """first * second^power."""
    exponents = dict(first)
    for scale, exponent in second:
        total = exponents.get(scale, 0) + exponent * power
        exponents[scale] = total if total.is_Atom else sp.expand_mul(total)
    return frozenset((scale, exponent) for scale, exponent in exponents.items() if exponent != 0)


def growth_at(growth: Growth, x: Expr) -> Expr:
    """As a sympy expression."""
    return sp.Mul(*(_power_at(scale, exponent, x) for scale, exponent in growth))


def _power_at(scale: Scale, exponent: Expr, x: Expr) -> Expr:
    if not isinstance(scale, int):
        return sp.exp(exponent * growth_at(scale, x))
    for _ in range(scale):
        x = sp.log(x)
    return x**exponent


def ordered(growth: Growth) -> list[tuple[Scale, Expr]]:
    """Its pairs, in an order that does not depend on hashing."""
    return sorted(growth, key=lambda pair: _rank(pair[0]))


@lru_cache(maxsize=1024)
def _rank(scale: Scale) -> tuple[str, int]:
    if isinstance(scale, int):
        return "", scale
    return str(growth_at(scale, sp.Symbol("x", positive=True))), 0


def _logarithm(scale: Scale) -> Growth:
    return frozenset([(scale + 1, sp.S.One)]) if isinstance(scale, int) else scale


def _exponential(growth: Growth) -> Scale:
    """exp(log x) is the scale x, and so on."""
    (scale, exponent), *others = growth
    if isinstance(scale, int) and scale > 0 and exponent == 1 and not others:
        return scale - 1
    return growth


def _exponential_of(terms: list[Summand]) -> Growth:
    """Of their sum. Each tends to infinity."""
    pairs = ((_exponential(growth), sp.expand_mul(coefficient)) for coefficient, growth in terms)
    return frozenset((scale, exponent) for scale, exponent in pairs if exponent != 0)


class Arithmetic:
    """Each result keeps `length` terms at most."""

    def __init__(self, constants: Constants, length: int) -> None:
        self.constants, self.length = constants, length
        self._order = cmp_to_key(self.compare)

    def compare(self, first: Growth, second: Growth) -> int:
        """1 if first / second tends to infinity, -1 if it tends to 0, and 0 if they are equal."""
        ratio = ordered(times(first, second, -1))
        exponents = {scale: power for scale, power in ratio if self.constants.signs(power) != ZERO}
        if not exponents:
            return 0
        fastest = max(exponents, key=cmp_to_key(self._compare_scales))
        return self.sign(exponents[fastest])

    def _compare_scales(self, first: Scale, second: Scale) -> int:
        if isinstance(first, int) and isinstance(second, int):
            return second - first
        if order := self.compare(_logarithm(first), _logarithm(second)):
            return order
        raise Unsettled("one exponential is written in two ways")

    def sign(self, constant: Expr) -> int:
        sign, *others = self.constants.signs(constant)
        if others:
            raise Unsettled(f"the sign of `{constant}` is not known")
        return sign

    def signs(self, a: Series) -> Signs:
        """The signs that it may have once x is large."""
        if a.size is None:
            return ZERO
        if not a.terms:
            raise Cancelled
        signs = self.constants.signs(a.terms[0].coefficient)
        return ANY if 0 in signs and a.tail.size is not None else signs

    def collect(self, terms: Iterable[Summand], rests: Iterable[Growth | None] = ()) -> Series:
        """The series of a sum of terms and of remainders."""
        groups: dict[Growth, list[Expr]] = defaultdict(list)
        for coefficient, growth in terms:
            groups[growth].append(coefficient)
        self.constants.spend(1 + sum(map(len, groups.values())))
        rest = max((growth for growth in rests if growth is not None), key=self._order, default=None)
        ranked = sorted(groups, key=self._order, reverse=True)

        kept: list[Summand] = []
        for growth, following in zip(ranked, [*ranked[1:], None], strict=False):
            if rest is not None and self.compare(growth, rest) <= 0:
                break
            if following is not None and self.compare(growth, following) == 0:
                groups[following] += groups[growth]
                continue
            coefficient = sp.Add(*groups[growth])
            if self.constants.signs(coefficient) == ZERO:
                continue
            if len(kept) == self.length:
                return Series(tuple(kept), growth)
            kept.append(Summand(coefficient, growth))
        return Series(tuple(kept), rest)

    def add(self, *parts: Series) -> Series:
        terms = [term for part in parts for term in part.terms]
        return self.collect(terms, [part.rest for part in parts])

    def multiply(self, a: Series, b: Series) -> Series:
        if a.size is None or b.size is None:
            return Series()
        terms = [Summand(c * k, times(m, n)) for c, m in a.terms for k, n in b.terms]
        crossed = (a.rest, b.size), (b.rest, a.size)
        return self.collect(terms, [times(rest, size) for rest, size in crossed if rest is not None])

    def power(self, a: Series, exponent: Expr) -> Series:
        """For a constant exponent. Where the base may be negative, the bound holds wherever it is real."""
        if exponent == 1:
            return a
        if exponent.is_Integer and 1 < exponent <= MAX_REPEATED_PRODUCT:
            return self.multiply(a, self.power(a, exponent - 1))
        has_cancelled = not a.terms and a.rest is not None
        signs = ANY if has_cancelled else self.signs(a)
        if signs == POSITIVE or (signs <= NONZERO and exponent.is_integer):
            return self._binomial_series(a, exponent)
        if signs == NEGATIVE or (signs == ZERO and self.constants.signs(exponent) == NEGATIVE):
            raise NotReal("it takes a root of a negative number, or divides by 0")
        if self.constants.signs(exponent) != POSITIVE:
            raise Unsettled("a divisor may come close to 0") if a.terms else Cancelled()
        if a.size is None:
            return a
        size = times(STEADY, a.size, exponent)
        if signs == NONNEGATIVE:  # It is a single term.
            return single(a.terms[0].coefficient ** exponent, size)
        return Series((), size)

    def _binomial_series(self, a: Series, exponent: Expr) -> Series:
        (coefficient, growth), small = self._factored(a)
        binomials = [sp.S.One]
        for j in range(1, self.length):
            binomials.append(binomials[-1] * (exponent - j + 1) / j)
        leading = single(coefficient**exponent, times(STEADY, growth, exponent))
        return self.multiply(leading, self.taylor(binomials, small))

    def log(self, a: Series) -> Series:
        signs = self.signs(a)
        if 1 not in signs:
            raise NotReal("it takes the logarithm of a number that is not positive")
        if signs != POSITIVE:
            raise Unsettled("the argument of a logarithm may come close to 0")
        (coefficient, growth), small = self._factored(a)
        growing = self.collect(Summand(exponent, _logarithm(scale)) for scale, exponent in ordered(growth))
        constant = single(sp.expand_log(sp.log(coefficient)))
        mercator = [sp.S.Zero, *(sp.Rational((-1) ** (j + 1), j) for j in range(1, self.length))]
        return self.add(growing, constant, self.taylor(mercator, small))

    def exp(self, a: Series) -> Series:
        if a.terms and a.rest is not None and self.compare(a.rest, STEADY) >= 0:
            # Only a bound is left: in the end the remainder is below the growth of the last term.
            *leading, last = a.terms
            return Series((), _exponential_of([*leading, Summand(last.coefficient + 1, last.growth)]))
        growing, constant, vanishing = self.split(a)
        growth = _exponential_of(growing)
        reciprocals = [1 / sp.factorial(j) for j in range(self.length)]
        return self.multiply(single(sp.exp(constant), growth), self.taylor(reciprocals, vanishing))

    def absolute(self, a: Series) -> Series:
        if not a.terms or -1 not in self.signs(a):
            return a
        if 1 not in self.signs(a):
            return -a
        coefficient, growth = a.terms[0]
        return Series((Summand(sp.Abs(coefficient), growth),), a.tail.size)

    def larger(self, a: Series, b: Series) -> Series:
        gap = self.add(a, -b)
        if gap.terms and self.signs(gap) in (POSITIVE, NEGATIVE):
            return a if self.signs(gap) == POSITIVE else b
        if gap.terms and a.terms and b.terms and a.size == b.size:
            coefficient = sp.Max(a.terms[0].coefficient, b.terms[0].coefficient)
            return self.collect([Summand(coefficient, a.terms[0].growth)], [a.tail.size, b.tail.size])
        return self.multiply(single(sp.S.Half), self.add(a, b, self.absolute(gap)))

    def split(self, a: Series) -> Parts:
        if a.rest is not None and self.compare(a.rest, STEADY) >= 0:
            raise Cancelled
        terms: dict[int, list[Summand]] = {1: [], 0: [], -1: []}
        for term in a.terms:
            terms[self.compare(term.growth, STEADY)].append(term)
        constant = sp.Add(*(term.coefficient for term in terms[0]))
        return Parts(terms[1], constant, Series(tuple(terms[-1]), a.rest))

    def taylor(self, coefficients: Sequence[Expr], small: Series) -> Series:
        """A smooth function with these Taylor coefficients, of a series that tends to 0."""
        total = Series((), STEADY)
        for coefficient in reversed(coefficients):
            total = self.add(single(coefficient), self.multiply(small, total))
        return total

    def _factored(self, a: Series) -> tuple[Summand, Series]:
        """Its leading term, and the series s that tends to 0 such that it is that term times 1 + s."""
        leading = a.terms[0]
        inverse = single(1 / leading.coefficient, times(STEADY, leading.growth, -1))
        return leading, self.multiply(inverse, a.tail)
