"""Expand a sympy expression in one growing variable, by a rule for each function that it holds."""

from functools import reduce
from typing import Any

import sympy as sp

from verify.proofs.orders import domain, special
from verify.proofs.orders.constants import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Constants,
    Signs,
)
from verify.proofs.orders.series import ONE, Arithmetic, Imprecise, Series, X, single, written

LENGTHS = (2, 4, 8)
_ANALYTIC = (sp.sin, sp.cos, sp.erf, sp.erfc, sp.atan, sp.gamma, sp.loggamma)


class Expansion:
    def __init__(self, variable: Any, constants: Constants) -> None:
        self.variable, self.variables, self.constants = variable, [variable], constants
        self.doubts: list[Any] = []  # What may fail to be real. A bound holds wherever these are.
        self.arithmetic = Arithmetic(constants, LENGTHS[0])
        self._known: dict[tuple[Any, int], Series] = {}

    def along(self, variable: Any) -> "Expansion":
        return Expansion(variable, self.constants)

    def of(self, e: Any) -> Series:
        """The shortest series that shows a leading term, or else the longest that can be had."""
        for length in LENGTHS:
            try:
                found = self._series(e, Arithmetic(self.constants, length))
                if found.terms or found.rest is None or length == LENGTHS[-1]:
                    return found
            except Imprecise:
                if length == LENGTHS[-1]:
                    raise
        raise AssertionError

    def signs(self, e: Any) -> Signs:
        found = self.of(e)
        return ANY if found.rest is not None and not found.terms else self.arithmetic.signs(found)

    def large(self, e: Any) -> bool:
        """Whether it is certain to tend to plus infinity."""
        return self.signs(e) == POSITIVE and self.arithmetic.compare(self.of(e).terms[0][1], ONE) > 0

    def leading(self, e: Any) -> Any:
        """The leading term as an expression or, if there is none, a bound up to a constant factor."""
        found = self.of(e)
        if found.size is None:
            return sp.S.Zero
        return (found.terms[0][0] if found.terms else 1) * written(found.size, self.variable)

    def _series(self, e: Any, a: Arithmetic) -> Series:
        if (e, a.length) not in self._known:
            self._known[e, a.length] = self._expand(e, a)
        return self._known[e, a.length]

    def _expand(self, e: Any, a: Arithmetic) -> Series:
        if self.variable not in e.free_symbols:
            return a.add(single(domain.checked(e, self)))
        if e == self.variable:
            return single(1, X)
        if e.is_Add or e.is_Mul:
            parts = [self._series(part, a) for part in e.args]
            return a.add(*parts) if e.is_Add else reduce(a.multiply, parts)
        if e.is_Pow and self.variable not in e.exp.free_symbols:
            base = self._series(e.base, a)
            if not e.exp.is_integer and not self.signs(e.base) <= NONNEGATIVE:
                self.doubts.append(e)
            return a.power(base, domain.checked(e.exp, self))
        if e.is_Pow and self.signs(e.base) == POSITIVE:
            return a.exp(a.multiply(self._series(e.exp, a), a.log(self._series(e.base, a))))
        if isinstance(e, sp.exp | sp.log):
            return (a.exp if isinstance(e, sp.exp) else a.log)(self._series(e.args[0], a))
        if isinstance(e, sp.Abs):
            return self._absolute(self._series(e.args[0], a), a)
        if isinstance(e, sp.Max | sp.Min):
            parts = [self._series(part, a) for part in e.args]
            if isinstance(e, sp.Max):
                return reduce(lambda p, q: self._larger(p, q, a), parts)
            return a.negate(reduce(lambda p, q: self._larger(p, q, a), map(a.negate, parts)))
        if (
            isinstance(e, (*_ANALYTIC, sp.floor, sp.ceiling))
            and (found := self._near_limit(e, a)) is not None
        ):
            return found
        return self._series(special.elementary(e, self), a)

    def _absolute(self, s: Series, a: Arithmetic) -> Series:
        if not s.terms or a.signs(s) <= NONNEGATIVE:
            return s
        if a.signs(s) <= NONPOSITIVE:
            return a.negate(s)
        return Series(((sp.Abs(s.terms[0][0]), s.terms[0][1]),), Series(s.terms[1:], s.rest).size)

    def _larger(self, p: Series, q: Series, a: Arithmetic) -> Series:
        gap = a.add(p, a.negate(q))
        if gap.terms and a.signs(gap) in (POSITIVE, NEGATIVE):
            return p if a.signs(gap) == POSITIVE else q
        if gap.terms and p.terms and q.terms and p.size == q.size:
            rests = [Series(s.terms[1:], s.rest).size for s in (p, q)]
            return a.collect([(sp.Max(p.terms[0][0], q.terms[0][0]), p.terms[0][1])], rests)
        return a.multiply(single(sp.S.Half), a.add(p, q, self._absolute(gap, a)))

    def _near_limit(self, e: Any, a: Arithmetic) -> Series | None:
        """A function of an argument that stays bounded. None if the argument does not."""
        try:
            size = self.of(e.args[0]).size
            if size is not None and a.compare(size, ONE) > 0:
                return None
            _, limit, small = a.split(self._series(e.args[0], a))
        except Imprecise:
            return None
        if isinstance(e, sp.floor | sp.ceiling):
            if not limit.is_Rational or len(side := self.signs(e.args[0] - limit)) > 1:
                return None
            return single(e.func(limit + sp.Rational(min(side), 2 * limit.q)))
        if isinstance(e, sp.gamma | sp.loggamma) and not (limit.is_Rational and limit > 0):
            return None
        x = sp.Dummy(real=True)
        slopes = [e.func(x).diff(x, j).xreplace({x: limit}) / sp.factorial(j) for j in range(a.length)]
        return a.taylor(slopes, small)
