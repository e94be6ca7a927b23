"""The kernel's intervals, for symbols whose ranges may have no end."""

import contextlib
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import sympy as sp
from mpmath import inf, mpf
from sympy import Expr

from verify.claims.assumptions import Undecided
from verify.proofs.kernel.evaluation import Evaluation
from verify.proofs.kernel.intervals import Undefined, Value
from verify.proofs.kernel.terms import SYMBOLS, Refused, Term
from verify.proofs.reading.expressions import Reader

BITS = 500  # More would tell closer constants apart, and slow every question of sign.
MAX_TERMS = 2_000  # A longer sum is left to the rules for sums.

Ranges = Mapping[sp.Symbol, tuple[sp.Rational, sp.Rational]]
_BOUNDED = {"sin": 1, "cos": 1, "erf": 1, "atan": 2, "asin": 2}


class Ends(NamedTuple):
    low: mpf
    high: mpf


def enclosure(e: Expr, ranges: Ranges) -> Ends:
    """An interval that holds every real value of the expression: the whole line, if no rule applies."""
    reader, evaluation = Reader(), _Unbounded()
    try:
        read = reader(e)
    except (Undecided, Refused):
        return Ends(-inf, inf)
    for use, written in reader.symbols.values():
        if written in ranges:
            low, high = (Fraction(end.p, end.q) for end in ranges[written])
            evaluation.known[use] = evaluation.arithmetic.between(low, high)
        elif not use.parts:
            evaluation.known[use] = evaluation.between(*_declared(written))
    return Ends(*evaluation.arithmetic.ends(evaluation(read)))


def is_finite_number(e: Expr) -> bool:
    """Whether the kernel can compute it, which shows that each part of it is defined and real."""
    evaluation = Evaluation({}, BITS)
    evaluation.terms_left = MAX_TERMS
    try:
        evaluation(Reader()(e))
    except (Undecided, Refused, Undefined):
        return False
    return True


def _declared(symbol: sp.Symbol) -> Ends:
    least = 1 if symbol.is_positive and symbol.is_integer else 0
    return Ends(least if symbol.is_nonnegative else -inf, 0 if symbol.is_nonpositive else inf)


class _Unbounded(Evaluation):
    """Where the kernel gives up, it still bounds the values that are real."""

    def __init__(self) -> None:
        super().__init__({}, BITS)
        self.terms_left = MAX_TERMS

    def between(self, low: mpf, high: mpf) -> Value:
        return self.arithmetic.iv.mpf([low, high])

    def _value(self, u: Term) -> Value:
        try:
            return super()._value(u)
        except Undefined:
            return self.between(-inf, inf) if u.head in SYMBOLS else self._loosely(u)

    def _loosely(self, u: Term) -> Value:
        if u.head in ("exp", "log"):
            return self._rising(u.head, self(u.parts[0]))
        if u.head == "floor":
            return self.arithmetic.add(self(u.parts[0]), self.between(-1, 0))
        if u.head == "^" and self._has_no_negative_base(*u.parts):
            base, exponent = map(self, u.parts)
            return self._rising("exp", self.arithmetic.times(exponent, self._rising("log", base)))
        size = _BOUNDED.get(u.head, inf)
        return self.between(-size, size)

    def _has_no_negative_base(self, base: Term, exponent: Term) -> bool:
        is_root = exponent.value is not None and exponent.value.denominator > 1
        return is_root or bool(self.arithmetic.ends(self(base))[0] >= 0)

    def _rising(self, name: str, argument: Value) -> Value:
        """exp or log. An end at which it cannot be computed gives way to the end of its whole range."""
        ends = [0 if name == "exp" else -inf, inf]
        for side, end in enumerate(self.arithmetic.ends(argument)):
            with contextlib.suppress(Undefined):
                ends[side] = self.arithmetic.ends(self.arithmetic.monotone(name, self.between(end, end)))[
                    side
                ]
        return self.between(*ends)
