"""Expand a sympy expression in one growing variable, by a rule for each function that it holds."""

import contextlib
from collections.abc import Callable
from functools import reduce

import sympy as sp
from sympy import Expr

from verify.proofs.orders.constants import Constants
from verify.proofs.orders.finiteness import as_constant
from verify.proofs.orders.obstacles import Cancelled
from verify.proofs.orders.rewriting import rewritten
from verify.proofs.orders.series import LINEAR, STEADY, Arithmetic, Parts, Series, growth_at, single
from verify.proofs.orders.signs import ANY, NONNEGATIVE, POSITIVE, Signs

LENGTHS = (2, 4, 8)  # Of the series that are tried in turn. A longer one survives more cancelling.

# A function's series, from those of its arguments.
_OPERATIONS: dict[type, Callable[..., Series]] = {
    sp.Add: Arithmetic.add,
    sp.Mul: lambda a, *parts: reduce(a.multiply, parts),
    sp.exp: Arithmetic.exp,
    sp.log: Arithmetic.log,
    sp.Abs: Arithmetic.absolute,
    sp.Max: lambda a, *parts: reduce(a.larger, parts),
    sp.Min: lambda a, *parts: -reduce(a.larger, [-part for part in parts]),
}
_SMOOTH_EVERYWHERE = (sp.sin, sp.cos, sp.erf, sp.erfc, sp.atan)


class Expansion:
    """The scope of one variable."""

    def __init__(self, variable: sp.Symbol, constants: Constants) -> None:
        self.variable, self.variables = variable, [variable]
        self.constants = constants
        self.doubts: list[Expr] = []
        self.arithmetic = Arithmetic(constants, LENGTHS[0])
        self._known: dict[tuple[Expr, int], Series] = {}

    def along(self, variable: sp.Symbol) -> "Expansion":
        return Expansion(variable, self.constants)

    def of(self, e: Expr) -> Series:
        """The shortest series that shows a leading term, or else the longest that can be had."""
        for length in LENGTHS[:-1]:
            with contextlib.suppress(Cancelled):
                found = self._series(e, Arithmetic(self.constants, length))
                if found.terms or found.rest is None:
                    return found
        return self._series(e, Arithmetic(self.constants, LENGTHS[-1]))

    def parts(self, e: Expr) -> Parts:
        """From the shortest series whose remainder tends to 0."""
        for length in LENGTHS:
            with contextlib.suppress(Cancelled):
                return self.arithmetic.split(self._series(e, Arithmetic(self.constants, length)))
        raise Cancelled

    def signs(self, e: Expr) -> Signs:
        found = self.of(e)
        return ANY if found.rest is not None and not found.terms else self.arithmetic.signs(found)

    def tends_to_infinity(self, e: Expr) -> bool:
        if self.signs(e) != POSITIVE:
            return False
        return self.arithmetic.compare(self.of(e).terms[0].growth, STEADY) > 0

    def leading(self, e: Expr) -> Expr:
        """The leading term as an expression or, if there is none, a bound up to a constant factor."""
        found = self.of(e)
        if found.size is None:
            return sp.S.Zero
        coefficient = found.terms[0].coefficient if found.terms else 1
        return coefficient * growth_at(found.size, self.variable)

    def _series(self, e: Expr, a: Arithmetic) -> Series:
        if (e, a.length) not in self._known:
            self._known[e, a.length] = self._expand(e, a)
        return self._known[e, a.length]

    def _expand(self, e: Expr, a: Arithmetic) -> Series:
        if self.variable not in e.free_symbols:
            return a.add(single(as_constant(e, self)))
        if e == self.variable:
            return single(sp.S.One, LINEAR)
        if e.func in _OPERATIONS:
            return _OPERATIONS[e.func](a, *(self._series(part, a) for part in e.args))
        found = self._power(e, a) if e.is_Pow else self._near_a_limit(e, a)
        return self._series(rewritten(e, self), a) if found is None else found

    def _power(self, e: sp.Pow, a: Arithmetic) -> Series | None:
        base = self._series(e.base, a)
        if self.variable not in e.exp.free_symbols:
            if not (e.exp.is_integer or self.signs(e.base) <= NONNEGATIVE):
                self.doubts.append(e)
            return a.power(base, as_constant(e.exp, self))
        if self.signs(e.base) == POSITIVE:
            return a.exp(a.multiply(self._series(e.exp, a), a.log(base)))
        return None

    def _near_a_limit(self, e: Expr, a: Arithmetic) -> Series | None:
        """A function of an argument that stays bounded. None if the argument does not."""
        if not isinstance(e, (*_SMOOTH_EVERYWHERE, sp.gamma, sp.loggamma, sp.floor, sp.ceiling)):
            return None
        (argument,) = e.args
        try:
            size = self.of(argument).size
            if size is not None and a.compare(size, STEADY) > 0:
                return None
            _, limit, vanishing = a.split(self._series(argument, a))
        except Cancelled:
            return None
        if isinstance(e, sp.floor | sp.ceiling):
            return self._rounded(e, limit)
        if not (isinstance(e, _SMOOTH_EVERYWHERE) or (limit.is_Rational and limit > 0)):
            return None
        x = sp.Dummy(real=True)
        derivatives = [e.func(x).diff(x, j).xreplace({x: limit}) for j in range(a.length)]
        return a.taylor([slope / sp.factorial(j) for j, slope in enumerate(derivatives)], vanishing)

    def _rounded(self, e: Expr, limit: Expr) -> Series | None:
        """A floor or a ceiling is constant in the end, if its argument nears a fraction from one side."""
        if not limit.is_Rational:
            return None
        side, *others = self.signs(e.args[0] - limit)
        return None if others else single(e.func(limit + sp.Rational(side, 2 * limit.q)))
