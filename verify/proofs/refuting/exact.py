"""The kernel's evaluation at a point that is read on demand, with long sums and rare functions added."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from verify.claims.assumptions import Undecided
from verify.proofs.kernel.derivatives import derivative, smooth
from verify.proofs.kernel.evaluation import PRECISIONS, Box, Evaluation
from verify.proofs.kernel.intervals import MAX_FACTORIAL, Undefined, Value
from verify.proofs.kernel.terms import SYMBOLS, Refused, Term, at, occurs, real, term
from verify.proofs.reading.expressions import Reader
from verify.proofs.refuting.estimates import has_entries

Point = dict[Term, Fraction]  # Its keys are variables, and terms of sequences such as a[3].
Functions = Mapping[str, Callable[..., sp.Expr]]  # sympy's, for those that the kernel does not know.

_MOST_TERMS = 40_000  # Of all the sums of one evaluation. They take a second or two.
_MOST_STRETCHES = 2000  # Of one long sum.
_LARGEST_ARGUMENT = 1000  # Of a function that the kernel does not know.
_INDEX = real("index#taylor")


class Exact(Evaluation):
    """`read` holds the entries of the box that it has needed, in order."""

    def __init__(self, box: Box, functions: Functions, bits: int = PRECISIONS[0]) -> None:
        super().__init__({}, bits)
        self.box, self.functions, self.terms_left = box, functions, _MOST_TERMS
        self.read: dict[Term, None] = {}
        self.may_jump = False  # Whether a floor may have taken several values on the box.
        self._totals: dict[tuple[str, Term, int, int], Value] = {}

    def total(self, u: Term) -> Value:
        first, last = self.limits(u)
        if u.head not in ("sum", "product") or last < first:
            return super().total(u)
        fold = self.arithmetic.add if u.head == "sum" else self.arithmetic.times
        key = u.head, u.parts[-1]
        if (shorter := self._totals.get((*key, first, last - 1))) is not None:
            value = fold(shorter, self(at(u, last)))
        elif u.head == "sum" and last - first > 2 * self.arithmetic.bits and _has_a_bend(u):
            value = fold(*self._stretches(u, first, last))
        else:
            value = super().total(u)
        self._totals[*key, first, last] = value
        return value

    def middle(self, u: Term) -> Fraction:
        low, high = self.arithmetic.fractions(self(u))
        return (low + high) / 2

    def _value(self, u: Term) -> Value:
        if u.head in SYMBOLS:
            return self._entry(u.with_parts(*(term(self.exactly(index)) for index in u.parts)))
        if u.head in self.functions and (u.head != "zeta" or self.middle(u.parts[0]) < 1):
            return self._unlisted(u)
        if u.head == "binomial" and (count := self._binomial(*map(self, u.parts))) is not None:
            return count
        value = super()._value(u)
        self.may_jump |= u.head == "floor" and not isinstance(value, Fraction)
        return value

    def _entry(self, entry: Term) -> Value:
        try:
            value = self.box[entry]
        except KeyError:
            raise Undefined from None
        self.read[entry] = None
        return value if isinstance(value, Fraction) else self.arithmetic.between(*value)

    def _binomial(self, n: Value, k: Value) -> Fraction | None:
        """Of whole numbers, at once. The kernel multiplies k factors, which are paid for here."""
        if not (isinstance(k, Fraction) and k.denominator == 1 and 0 <= k < MAX_FACTORIAL):
            return None
        if isinstance(n, Fraction) and n.denominator == 1 and 0 <= n < 10**7:
            return Fraction(math.comb(n.numerator, k.numerator))
        self._spend(k.numerator**2 // 4)
        return None

    def _stretches(self, u: Term, first: int, last: int) -> list[Value]:
        """By Taylor's theorem, k terms around m add up to k f(m) + f''(somewhere) k (k^2 - 1) / 24."""
        is_smooth, bend = _taylor(u)
        fineness, times = self.arithmetic.bits // 6, self.arithmetic.times
        if fineness * math.log(last - first + 1) > _MOST_STRETCHES:
            raise Undefined
        parts, start = [], first
        while start <= last:
            count = min(1 + (start - first) // fineness, last - start + 1)
            if count > 1:
                across = self._with_index(start, start + count - 1)
                if not across.truth(is_smooth):
                    return [super().total(u)]
                parts.append(times(Fraction(count**3 - count, 24), across(bend)))
            parts.append(times(Fraction(count), self(at(u, start + Fraction(count - 1, 2)))))
            self._spend(5)
            start += count
        return parts

    def _with_index(self, first: int, last: int) -> "Exact":
        box = {x: self.box[x] for x in self.read} | {_INDEX: (Fraction(first), Fraction(last))}
        return Exact(box, self.functions, self.arithmetic.bits)

    def _unlisted(self, u: Term) -> Value:
        """sympy's exact value, or else digits on which two evaluations of very different precision agree."""
        arguments = [self.exactly(part) for part in u.parts]
        if any(abs(argument) >= _LARGEST_ARGUMENT for argument in arguments):
            raise Undefined
        try:
            value = self.functions[u.head](*map(sp.Rational, arguments))
            if not value.atoms(sp.Function) - value.atoms(sp.log, sp.exp):
                return self(Reader()(value))
            # Near a pole, every digit of an argument counts.
            digits = self.arithmetic.bits // 3 + 10 + sum(len(str(x.denominator)) for x in arguments)
            rough, fine = (value.evalf(n, maxn=2 * n) for n in (2 * digits, 4 * digits))
        except (ArithmeticError, ValueError, TypeError, Undecided):
            raise Undefined from None
        if not (rough.is_Float and fine.is_Float and fine):
            raise Undefined
        first, second = (Fraction(str(sp.Rational(number))) for number in (rough, fine))
        error = abs(second) / 2**self.arithmetic.bits
        if abs(first - second) > error:
            raise Undefined
        return self.arithmetic.between(second - error, second + error)


def _has_a_bend(u: Term) -> bool:
    try:
        return not (has_entries(u) or occurs(_INDEX, u)) and bool(_taylor(u))
    except Refused:
        return False


@lru_cache(maxsize=64)
def _taylor(u: Term) -> tuple[Term, Term]:
    """The condition under which the term of a sum is smooth in its index, and its second derivative."""
    f = at(u, _INDEX)
    return smooth(f, _INDEX), derivative(derivative(f, _INDEX), _INDEX)
