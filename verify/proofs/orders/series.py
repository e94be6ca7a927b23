"""Arithmetic on asymptotic series in one variable x, each with a bound on what it leaves out.

A monomial is a product of powers of x, log x, log log x, ... and of the exponentials of other monomials
that tend to infinity. Of two monomials, the larger is the one with more of the fastest factor in which they
differ. This is Hardy's scale, from Orders of Infinity.
"""

from collections.abc import Iterable, Sequence
from functools import cmp_to_key, lru_cache
from typing import Any, NamedTuple

import sympy as sp

from verify.proofs.orders.constants import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Constants,
    Undefined,
    Unknown,
)

# Pairs of a factor and its exponent. The factor k is x under k logarithms, and a monomial m means exp(m).
Monomial = frozenset[tuple[Any, Any]]
Term = tuple[Any, Monomial]
ONE: Monomial = frozenset()
X: Monomial = frozenset([(0, sp.S.One)])


class Imprecise(Unknown):
    """The terms that were kept have cancelled, and more of them may help."""

    def __init__(self) -> None:
        super().__init__("its leading terms cancel")


class Series(NamedTuple):
    """The sum of coefficient * monomial over the terms, largest first, plus O(rest)."""

    terms: tuple[Term, ...] = ()
    rest: Monomial | None = None

    @property
    def size(self) -> Monomial | None:
        """The series is O(size). None if it is exactly 0."""
        return self.terms[0][1] if self.terms else self.rest


def single(coefficient: Any, monomial: Monomial = ONE) -> Series:
    return Series(((sp.S(coefficient), monomial),)) if coefficient != 0 else Series()


def times(first: Monomial, second: Monomial, power: Any = 1) -> Monomial:
    """first * second^power."""
    exponents = dict(first)
    for factor, exponent in second:
        total = exponents.get(factor, 0) + exponent * power
        exponents[factor] = total if total.is_Atom else sp.expand_mul(total)
    return frozenset(pair for pair in exponents.items() if pair[1] != 0)


def written(monomial: Monomial, x: Any) -> Any:
    """As a sympy expression."""

    def factor(kind: Any, exponent: Any) -> Any:
        if not isinstance(kind, int):
            return sp.exp(exponent * written(kind, x))
        return (x if kind == 0 else sp.log(factor(kind - 1, 1))) ** exponent

    return sp.Mul(*(factor(*pair) for pair in monomial))


def ordered(monomial: Monomial) -> list[tuple[Any, Any]]:
    """Its pairs, in an order that does not depend on hashing."""
    return sorted(
        monomial, key=lambda pair: (0, pair[0]) if isinstance(pair[0], int) else (1, _text(pair[0]))
    )


@lru_cache(maxsize=1024)
def _text(monomial: Monomial) -> str:
    return str(written(monomial, sp.Symbol("x", positive=True)))


def _logarithm(factor: Any) -> Monomial:
    return frozenset([(factor + 1, sp.S.One)]) if isinstance(factor, int) else factor


def _exponential(monomial: Monomial) -> Any:
    (factor, exponent), *others = monomial
    return factor - 1 if not others and isinstance(factor, int) and factor and exponent == 1 else monomial


class Arithmetic:
    """Each result keeps `length` terms at most."""

    def __init__(self, constants: Constants, length: int) -> None:
        self.constants, self.length = constants, length

    def compare(self, first: Monomial, second: Monomial) -> int:
        """1 if first / second tends to infinity, -1 if it tends to 0, and 0 if they are equal."""
        ratio = [pair for pair in ordered(times(first, second, -1)) if self.constants.signs(pair[1]) != ZERO]
        if not ratio:
            return 0
        _, exponent = max(ratio, key=lambda pair: cmp_to_key(self._faster)(pair[0]))
        return self.sign(exponent)

    def _faster(self, first: Any, second: Any) -> int:
        if isinstance(first, int) and isinstance(second, int):
            return second - first
        if order := self.compare(_logarithm(first), _logarithm(second)):
            return order
        raise Unknown("one exponential is written in two ways")

    def sign(self, constant: Any) -> int:
        sign, *others = self.constants.signs(constant)
        if others:
            raise Unknown(f"the sign of `{constant}` is not known")
        return sign

    def collect(self, terms: Iterable[Term], rests: Iterable[Monomial | None] = ()) -> Series:
        order, groups = cmp_to_key(self.compare), dict[Monomial, list[Any]]()
        for coefficient, monomial in terms:
            groups.setdefault(monomial, []).append(coefficient)
        self.constants.spend(1 + sum(map(len, groups.values())))
        rest, kept = max((m for m in rests if m is not None), key=order, default=None), list[Term]()
        ranked = sorted(groups, key=order, reverse=True)
        for monomial, following in zip(ranked, [*ranked[1:], None], strict=False):
            if rest is not None and self.compare(monomial, rest) <= 0:
                break
            if following is not None and self.compare(monomial, following) == 0:
                groups[following] += groups[monomial]
            elif self.constants.signs(coefficient := sp.Add(*groups[monomial])) != ZERO:
                if len(kept) == self.length:
                    return Series(tuple(kept), monomial)
                kept.append((coefficient, monomial))
        return Series(tuple(kept), rest)

    def add(self, *parts: Series) -> Series:
        return self.collect((term for part in parts for term in part.terms), (part.rest for part in parts))

    def multiply(self, a: Series, b: Series) -> Series:
        if a.size is None or b.size is None:
            return Series()
        rests = [times(rest, size) for rest, size in ((a.rest, b.size), (b.rest, a.size)) if rest is not None]
        return self.collect(((c * k, times(m, n)) for c, m in a.terms for k, n in b.terms), rests)

    def negate(self, a: Series) -> Series:
        return Series(tuple((-coefficient, monomial) for coefficient, monomial in a.terms), a.rest)

    def signs(self, a: Series) -> frozenset[int]:
        """The signs that it may have once x is large."""
        if a.size is None:
            return ZERO
        if not a.terms:
            raise Imprecise
        signs = self.constants.signs(a.terms[0][0])
        return signs if 0 not in signs or a == Series(a.terms[:1]) else signs | POSITIVE | NEGATIVE

    def power(self, a: Series, exponent: Any) -> Series:
        """For a constant exponent. Where the base may be negative, the bound holds wherever it is real."""
        if exponent.is_Integer and 1 < exponent <= 8:
            return self.multiply(a, self.power(a, exponent - 1))
        if exponent == 1:
            return a
        signs = self.signs(a) if a.terms or a.rest is None else None
        if signs == POSITIVE or (signs == NEGATIVE and exponent.is_integer):
            coefficient, monomial, small = self._factored(a)
            binomials = [sp.S.One]
            for j in range(1, self.length):
                binomials.append(binomials[-1] * (exponent - j + 1) / j)
            leading = single(coefficient**exponent, times(ONE, monomial, exponent))
            return self.multiply(leading, self.taylor(binomials, small))
        if signs == NEGATIVE or (signs == ZERO and self.constants.signs(exponent) == NEGATIVE):
            raise Undefined("it takes a root of a negative number, or divides by 0")
        if self.constants.signs(exponent) != POSITIVE:
            raise Unknown("a divisor may come close to 0") if a.terms else Imprecise()
        if a.size is None:
            return a
        size = times(ONE, a.size, exponent)
        return single(a.terms[0][0] ** exponent, size) if signs == NONNEGATIVE else Series((), size)

    def log(self, a: Series) -> Series:
        if (signs := self.signs(a)) != POSITIVE:
            if 1 not in signs:
                raise Undefined("it takes the logarithm of a number that is not positive")
            raise Unknown("the argument of a logarithm may come close to 0")
        coefficient, monomial, small = self._factored(a)
        large = self.collect((exponent, _logarithm(factor)) for factor, exponent in monomial)
        mercator = [sp.S.Zero, *(sp.Rational((-1) ** (j + 1), j) for j in range(1, self.length))]
        return self.add(large, single(sp.expand_log(sp.log(coefficient))), self.taylor(mercator, small))

    def exp(self, a: Series) -> Series:
        large, limit, small = self.split(a)
        monomial = frozenset((_exponential(m), sp.expand_mul(coefficient)) for coefficient, m in large)
        ones = [1 / sp.factorial(j) for j in range(self.length)]
        return self.multiply(single(sp.exp(limit), monomial), self.taylor(ones, small))

    def split(self, a: Series) -> tuple[list[Term], Any, Series]:
        """The terms that tend to infinity, the constant, and what tends to 0."""
        if a.rest is not None and self.compare(a.rest, ONE) >= 0:
            raise Imprecise
        parts: dict[int, list[Term]] = {1: [], 0: [], -1: []}
        for term in a.terms:
            parts[self.compare(term[1], ONE)].append(term)
        return parts[1], sp.Add(*(c for c, _ in parts[0])), Series(tuple(parts[-1]), a.rest)

    def taylor(self, coefficients: Sequence[Any], small: Series) -> Series:
        """A smooth function with these Taylor coefficients, of a series that tends to 0."""
        total = Series((), ONE)
        for coefficient in reversed(coefficients):
            total = self.add(single(coefficient), self.multiply(small, total))
        return total

    def _factored(self, a: Series) -> tuple[Any, Monomial, Series]:
        """c, m and s, where a = c m (1 + s) and s tends to 0."""
        coefficient, monomial = a.terms[0]
        inverse = single(1 / coefficient, times(ONE, monomial, -1))
        return coefficient, monomial, self.multiply(inverse, Series(a.terms[1:], a.rest))
