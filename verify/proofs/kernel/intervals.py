"""Arithmetic that is exact on fractions, and otherwise gives an interval that holds the true value."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from typing import TypeAlias

from mpmath import libmp, mpf
from mpmath.ctx_iv import MPIntervalContext, ivmpf
from mpmath.ctx_mp import MPContext

from verify.proofs.kernel.terms import MAX_LENGTH, length

Value: TypeAlias = Fraction | ivmpf
GUARD_BITS = 20  # mpmath's functions may be off in their last bits, so they run with this many more.
MAX_MAGNITUDE = 2000  # In bits, of an argument whose exponential can be computed at all.
MAX_FACTORIAL = 3000  # Beyond it, an interval serves better than the exact number.


class Undefined(ArithmeticError):
    """It has no real value here, or this precision cannot show that it has one."""


class Intervals:
    """Operations at one precision, on contexts of our own, since a claim may change mpmath's."""

    def __init__(self, bits: int) -> None:
        self.bits, self.iv, self.mp = bits, MPIntervalContext(), MPContext()
        self.iv.prec, self.mp.prec = bits, bits + GUARD_BITS

    def interval(self, u: Value) -> ivmpf:
        return self.iv.mpf(u.numerator) / u.denominator if isinstance(u, Fraction) else u

    def ends(self, u: Value) -> tuple[mpf, mpf]:
        low, high = map(self.mp.make_mpf, self.interval(u)._mpi_)
        return low, high

    def between(self, low: Value, high: Value) -> Value:
        return self.iv.mpf([self.ends(low)[0], self.ends(high)[1]])

    def fractions(self, u: Value) -> tuple[Fraction, Fraction]:
        """Its ends, exactly."""
        if isinstance(u, Fraction):
            return u, u
        if any(end and abs(self.mp.mag(end)) > 100 * MAX_MAGNITUDE for end in self.ends(u)):
            raise Undefined
        low, high = (Fraction(*libmp.to_rational(end._mpf_)) for end in self.ends(u))
        return low, high

    def add(self, *values: Value) -> Value:
        return self._fold(operator.add, Fraction(0), *values)

    def times(self, *values: Value) -> Value:
        if any(isinstance(u, Fraction) and u == 0 for u in values):
            return Fraction(0)
        return self._fold(operator.mul, Fraction(1), *values)

    def power(self, base: Value, exponent: Value) -> Value:
        low, high = self.ends(base)
        if low <= 0 <= high and self.ends(exponent)[0] < 0:
            raise Undefined
        if isinstance(exponent, Fraction) and exponent.denominator == 1:
            return self._whole_power(base, exponent.numerator)
        if low == 0 and self.ends(exponent)[0] > 0:
            top = Fraction(0) if high == 0 else self.power(self.iv.mpf(high), exponent)
            return top if high == 0 else self.between(Fraction(0), top)
        if low <= 0:
            raise Undefined
        rounded = self.monotone("exp", self.times(exponent, self.monotone("log", base)))
        return self._exact_root(base, exponent) or rounded

    def extreme(self, pick: Callable[..., Value], *values: Value) -> Value:
        """`pick` is min or max."""
        if not values:
            raise Undefined
        if all(isinstance(u, Fraction) for u in values):
            return pick(values)
        return self.iv.mpf([pick(side) for side in zip(*map(self.ends, values), strict=True)])

    def floor(self, u: Value) -> Value:
        if isinstance(u, Fraction):
            return Fraction(math.floor(u))
        low, high = (Fraction(int(self.mp.floor(end))) for end in self._moderate(u))
        return low if low == high else self.between(low, high)

    def monotone(self, name: str, u: Value) -> Value:
        """One of mpmath's functions that rises or falls on an interval, which is all of its real domain."""
        if isinstance(u, Fraction) and (name, u) in _EXACT:
            return Fraction(_EXACT[name, u])
        ends = self.ends(u) if name == "log" else self._moderate(u)
        values = [getattr(self.mp, name)(end) for end in ends]
        if not all(isinstance(value, self.mp.mpf) and self.mp.isfinite(value) for value in values):
            raise Undefined
        return self._around(min(values), max(values))

    def waving(self, name: str, u: Value) -> Value:
        """sin or cos."""
        if isinstance(u, Fraction) and (name, u) in _EXACT:
            return Fraction(_EXACT[name, u])
        self._moderate(u)
        return self._around(*self.ends(getattr(self.iv, name)(self.interval(u))))

    def gamma(self, u: Value) -> Value:
        if isinstance(u, Fraction) and u.denominator == 1 and 0 < u < MAX_FACTORIAL:
            return Fraction(math.factorial(u.numerator - 1))
        low, _ = self._moderate(u)
        if low < -20:
            raise Undefined
        if low <= 0:
            return self.times(self.gamma(self.add(u, Fraction(1))), self.power(u, Fraction(-1)))
        return self._around(*self.ends(self.iv.gamma(self.interval(u))))

    def binomial(self, n: Value, k: Value) -> Value:
        if isinstance(k, Fraction) and k.denominator == 1:
            if k < 0 or (isinstance(n, Fraction) and n.denominator == 1 and 0 <= n < k):
                return Fraction(0)
            if k < MAX_FACTORIAL:
                falling = self.times(*(self.add(n, Fraction(-step)) for step in range(k.numerator)))
                return self.times(falling, Fraction(1, math.factorial(k.numerator)))
        rest = self.add(n, -k)
        top, first, second = (self.gamma(self.add(u, Fraction(1))) for u in (n, k, rest))
        return self.times(top, self.power(self.times(first, second), Fraction(-1)))

    def zeta(self, s: Value) -> Value:
        if self.ends(s)[0] <= 1:
            raise Undefined
        return self.monotone("zeta", s)

    def constant(self, name: str) -> Value:
        value = +getattr(self.mp, name)
        return self._around(value, value)

    def _whole_power(self, base: Value, exponent: int) -> Value:
        if isinstance(base, Fraction):
            length = (max(abs(base.numerator), base.denominator) - 1).bit_length()
            if length * abs(exponent) <= 20 * self.bits:
                return base**exponent
        if abs(exponent) < 2**30:
            return self.interval(base) ** exponent
        if self.ends(base)[1] < 0:
            return self.times(self._whole_power(-base, exponent), Fraction(-1 if exponent % 2 else 1))
        return self.monotone("exp", self.times(Fraction(exponent), self.monotone("log", base)))

    def _exact_root(self, base: Value, exponent: Value) -> Value | None:
        """Such as 8^(2/3) = 4."""
        if not (isinstance(base, Fraction) and isinstance(exponent, Fraction)):
            return None
        degree = exponent.denominator
        if degree > 100:
            return None
        top, bottom = (int(self.mp.nint(self.mp.root(part, degree))) for part in base.as_integer_ratio())
        root = Fraction(top, bottom)
        return self._whole_power(root, exponent.numerator) if root**degree == base else None

    def _fold(self, operation: Callable[[Value, Value], Value], *values: Value) -> Value:
        def joined(a: Value, b: Value) -> Value:
            exact = all(isinstance(u, Fraction) and length(u) <= MAX_LENGTH for u in (a, b))
            return operation(a, b) if exact else operation(self.interval(a), self.interval(b))

        return reduce(joined, values)

    def _moderate(self, u: Value) -> tuple[mpf, mpf]:
        low, high = self.ends(u)
        if self.mp.mag(max(-low, high)) > MAX_MAGNITUDE:
            raise Undefined
        return low, high

    def _around(self, low: mpf, high: mpf) -> Value:
        error = self.mp.ldexp(1, 4 - self.bits)
        return self.iv.mpf([low - abs(low) * error, high + abs(high) * error])


_EXACT: dict[tuple[str, Fraction | int], int] = {("exp", 0): 1, ("cos", 0): 1, ("log", 1): 0}
_EXACT |= {(name, 0): 0 for name in ("sin", "atan", "asin", "erf")}

intervals = cache(Intervals)
