"""Bound a sympy expression above and below, up to constant factors, once its variables are all large."""

import contextlib
import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from verify.proofs.orders.constants import Constants
from verify.proofs.orders.dominance import Dominance
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.finiteness import as_constant
from verify.proofs.orders.obstacles import NotReal, Unsettled
from verify.proofs.orders.posynomial import NOTHING, ONE, Bounds, Factor, Magnitude, total
from verify.proofs.orders.rewriting import rewritten
from verify.proofs.orders.scope import variables_in
from verify.proofs.orders.series import STEADY, Scale, growth_at, ordered
from verify.proofs.orders.side_conditions import le
from verify.proofs.orders.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Signs
from verify.proofs.orders.transcendental import SLIGHT, Transcendental

LOGARITHMS_OF_A_HYPOTHESIS = 3  # T >= K also says that log T >= log K, and so on, this many times.
LARGE = 10**6  # What the prover may take each variable to exceed. Any number would be sound.
FIRM_SHARE = sp.Rational(1, 1000)  # A difference that keeps this share of its terms has their order.

_WAYS = {"<": [-1], "<=": [-1], ">": [1], ">=": [1], "==": [1, -1], "!=": []}  # Of lhs - rhs.


class Magnitudes:
    """The scope of several variables, within a regime."""

    def __init__(self, variables: Sequence[sp.Symbol], constants: Constants, regime: Sequence[Boolean] = ()):
        self.variables, self.constants = list(variables), constants
        self.dominance = Dominance()
        self.doubts: list[Expr] = []
        self._regime: list[Boolean] = []
        self._known: dict[Expr, Bounds] = {}
        self._transcendental = Transcendental(self)
        for relation in regime:
            for way in _WAYS[relation.rel_op] if relation.is_Relational else ():
                with contextlib.suppress(Unsettled):  # A proof may do without a hypothesis.
                    self._assume(way * (relation.lhs - relation.rhs), LOGARITHMS_OF_A_HYPOTHESIS)
        # What was bounded on the way may be bounded better with the whole regime.
        self._regime, self._known, self.doubts = list(regime), {}, []

    def along(self, variable: sp.Symbol) -> Expansion:
        return Expansion(variable, self.constants)

    def of(self, e: Expr) -> Bounds:
        if e not in self._known:
            self._known[e] = self._by_series(e) or self._by_form(e)
        return self._known[e]

    def signs(self, e: Expr) -> Signs:
        found = self.of(e)
        if not found.upper.above:
            return ZERO
        signs = {1: NONNEGATIVE, -1: NONPOSITIVE, 0: ANY}[found.sign]
        return signs - ZERO if found.lower else signs

    def tends_to_infinity(self, e: Expr) -> bool:
        found = self.of(e)
        return found.sign == 1 and found.lower is not None and self.dominance.far_below(ONE, found.lower)

    # The regime.

    def _assume(self, gap: Expr, logarithms: int) -> None:
        """Note what gap >= 0 says of orders."""
        terms = sp.Add.make_args(gap)
        small = [-term for term in terms if self.of(term).sign == -1]
        large = [term for term in terms if self.of(term).sign != -1]
        lowers = [lower for term in small if (lower := self.of(term).lower)]
        for lower in lowers:
            self.dominance.note(lower, total(self.of(term).upper for term in large))
        if logarithms and lowers and large:  # With a lower bound, the divisor is not 0.
            self._assume_of_logarithms(sp.Add(*large) / sp.Add(*small), logarithms)

    def _assume_of_logarithms(self, ratio: Expr, logarithms: int) -> None:
        """The ratio is at least 1."""
        above, below = ratio.as_numer_denom()
        if self.signs(above) != POSITIVE or not self.tends_to_infinity(below):
            return
        high, low = (sp.expand_log(sp.log(side)) for side in (above, below))
        self._assume(high - low, logarithms - 1)
        if lower := self.of(high).lower:  # high = low + log(ratio), which is below any power of the ratio.
            self.dominance.note(lower, self.of(low).upper + self.of(above / below).upper ** SLIGHT)

    def _is_nonnegative_in_the_regime(self, e: Expr) -> bool:
        large = [le(LARGE, variable) for variable in self.variables]
        return bool(self._regime) and self.constants.follows(le(0, e), [*self._regime, *large])

    # One variable.

    def _by_series(self, e: Expr) -> Bounds | None:
        """In one variable a series does better, since it sees terms cancel."""
        held = variables_in(self, e)
        if len(held) != 1 or e.is_Symbol or e.is_Mul:
            return None
        along = self.along(held[0])
        try:
            size, signs = along.of(e).size, along.signs(e)
            factors = [self._of_scale(scale, power, held[0]) for scale, power in ordered(size or STEADY)]
        except NotReal:
            raise
        except Unsettled:
            return None
        if signs == ANY:  # Terms of one sign cannot cancel, which a series does not see.
            with contextlib.suppress(Unsettled):
                if (found := self._by_form(e)).lower:
                    return found
        self.doubts += along.doubts
        return _signed(math.prod(factors, start=NOTHING if size is None else ONE), signs)

    def _of_scale(self, scale: Scale, exponent: Expr, variable: sp.Symbol) -> Magnitude:
        if isinstance(scale, int) and exponent.is_Rational:
            factor = Factor.of(variable)
            for _ in range(scale):
                factor = factor.log
            return Magnitude.of(factor) ** Fraction(exponent.p, exponent.q)
        logarithm = sp.log(growth_at(frozenset([(scale, sp.S.One)]), variable))
        return self._transcendental.exp(exponent * sp.expand_log(logarithm, force=True))

    # A rule for each form.

    def _by_form(self, e: Expr) -> Bounds:
        if not variables_in(self, e):
            return self._constant(e)
        if e.is_Symbol:
            return _signed(Magnitude.of(Factor.of(e)), POSITIVE)
        if isinstance(e, AppliedUndef) and e.is_positive:
            return _signed(Magnitude.of(self.dominance.factor(e)), POSITIVE)
        return _FORMS.get(e.func, Magnitudes._rewritten)(self, e)

    def _constant(self, e: Expr) -> Bounds:
        fixed = self.along(self.variables[0])
        signs = self.constants.signs(as_constant(e, fixed))
        self.doubts += fixed.doubts
        return _signed(NOTHING if signs == ZERO else ONE, signs)

    def _rewritten(self, e: Expr) -> Bounds:
        return self.of(rewritten(e, self))

    def _product(self, e: sp.Mul) -> Bounds:
        parts = [self.of(part) for part in e.args]
        lowers = [part.lower for part in parts if part.lower]
        return Bounds(
            upper=math.prod((part.upper for part in parts), start=ONE),
            sign=math.prod(part.sign for part in parts),
            lower=math.prod(lowers, start=ONE) if len(lowers) == len(parts) else None,
        )

    def _power(self, e: sp.Pow) -> Bounds:
        if not e.exp.is_Rational:
            return self._exponential(e) if self.signs(e.base) == POSITIVE else self._rewritten(e)
        base, power = self.of(e.base), Fraction(e.exp.p, e.exp.q)
        if power.denominator > 1 and base.sign != 1:
            if self.signs(e.base) == NEGATIVE:
                raise NotReal(f"`{e}` is not real")
            self.doubts.append(e)
            base = base._replace(upper=self._positive_part(e.base))
        sign = base.sign if e.exp.is_odd else 1
        if power > 0:
            return Bounds(base.upper**power, sign, base.lower**power if base.lower else None)
        if base.lower is None:
            raise Unsettled("a divisor may come close to 0")
        return Bounds(base.lower**power, sign, base.upper**power)

    def _exponential(self, e: sp.exp | sp.Pow) -> Bounds:
        return _signed(self._transcendental.exp(e.exp * sp.log(e.base)), POSITIVE)

    def _logarithm(self, e: sp.log) -> Bounds:
        return self._transcendental.log(e.args[0])

    def _absolute(self, e: sp.Abs) -> Bounds:
        return self.of(e.args[0])._replace(sign=1)

    def _maximum(self, e: sp.Max) -> Bounds:
        found = _largest([self.of(part) for part in e.args])
        return found._replace(upper=total(map(self._positive_part, e.args))) if found.sign == 1 else found

    def _minimum(self, e: sp.Min) -> Bounds:
        return -_largest([-self.of(part) for part in e.args])

    def _ceiling(self, e: sp.ceiling) -> Bounds:
        found = self._rewritten(e)
        if self.signs(e.args[0]) != POSITIVE:
            return found
        return Bounds(found.upper + ONE, 1, (self.of(e.args[0]).lower or ONE) + ONE)  # It is 1 or more.

    def _floor(self, e: sp.floor) -> Bounds:
        found, (argument,) = self._rewritten(e), e.args
        if not self.signs(argument) <= NONNEGATIVE:
            return found
        exact = self.of(argument)
        if found.lower is None and self.signs(argument - 1) <= NONNEGATIVE:  # It keeps half or more.
            return exact
        return Bounds(exact.upper, 1, found.lower)

    def _positive_part(self, e: Expr) -> Magnitude:
        """A bound on max(0, e)."""
        found = self.of(e)
        if found.sign or found.lower:
            return NOTHING if found.sign == -1 else found.upper
        if isinstance(e, sp.log):
            return self.of(sp.log(1 + e.args[0])).upper
        if e.is_Add and len(variables_in(self, e)) > 1:
            return total(map(self._positive_part, e.args))
        unsigned = [part for part in e.args if self.of(part).sign != 1] if e.is_Mul else []
        if len(unsigned) == 1:
            return self._positive_part(unsigned[0]) * self.of(e / unsigned[0]).upper
        return found.upper

    # Sums, whose terms may cancel.

    def _sum(self, e: sp.Add) -> Bounds:
        upper = total(self.of(term).upper for term in e.args)
        for sign in (1, -1):
            if found := self._led_by(sign, e, upper):
                return found
        with contextlib.suppress(Unsettled):
            if (equal := self._without_cancelling(e)) is not None and self.of(equal).sign:
                return self.of(equal)
        for sign in (1, -1):
            if found := self._kept_apart(sign, e, upper):
                return found
        return Bounds(upper)

    def _led_by(self, sign: int, e: sp.Add, upper: Magnitude) -> Bounds | None:
        """If the terms of this sign are all there is, or outgrow the others."""
        fixed, moving = e.as_independent(*self.variables, as_Add=True)  # Hypotheses may sign the fixed part.
        parts = [self.of(term) for term in (*sp.Add.make_args(moving), fixed) if term != 0]
        lowers = [part.lower for part in parts if part.sign == sign and part.lower]
        against = [part.upper for part in parts if part.sign != sign]
        if not lowers:
            return None if against else Bounds(upper, sign)
        lower = total(lowers)
        is_led = all(self.dominance.far_below(other, lower) for other in against)
        return Bounds(upper, sign, lower) if is_led else None

    def _without_cancelling(self, e: sp.Add) -> Expr | None:
        """An expression with the sign and order of log p - log q, sqrt p - sqrt q or 1 - exp(-u)."""
        if len(e.args) != 2:
            return None
        a, b = e.args
        for p, q in ((a, -b), (b, -a)):
            if isinstance(p, sp.log) and isinstance(q, sp.log) and self.signs(q.args[0]) == POSITIVE:
                return sp.log(1 + sp.expand_mul(p.args[0] - q.args[0]) / q.args[0])
            if all(part.is_Pow and part.exp == sp.S.Half for part in (p, q)) and self.of(p + q).lower:
                return (p.base - q.base) / (p + q)
            if p == 1 and isinstance(q, sp.exp) and self.signs(q.exp) == NEGATIVE:
                return 1 / (1 - 1 / q.exp)  # Both have the order of min(1, u).
        return None

    def _kept_apart(self, sign: int, e: sp.Add, upper: Magnitude) -> Bounds | None:
        """If constant factors decide, as in T - K where T >= 2 K."""
        own = sp.Add(*(term for term in e.args if self.of(term).sign == sign))
        if own == 0 or not self._is_nonnegative_in_the_regime(sign * e):
            return None
        is_firm = self._is_nonnegative_in_the_regime(sign * (e - FIRM_SHARE * own))
        return Bounds(upper, sign, self.of(own).lower if is_firm else None)


_FORMS: dict[type, Callable[[Magnitudes, Expr], Bounds]] = {
    sp.Add: Magnitudes._sum,
    sp.Mul: Magnitudes._product,
    sp.Pow: Magnitudes._power,
    sp.exp: Magnitudes._exponential,
    sp.log: Magnitudes._logarithm,
    sp.Abs: Magnitudes._absolute,
    sp.Max: Magnitudes._maximum,
    sp.Min: Magnitudes._minimum,
    sp.ceiling: Magnitudes._ceiling,
    sp.floor: Magnitudes._floor,
}


def _signed(size: Magnitude, signs: Signs) -> Bounds:
    sign = 1 if signs <= NONNEGATIVE else -1 if signs <= NONPOSITIVE else 0
    return Bounds(size, sign, None if 0 in signs else size)


def _largest(parts: list[Bounds]) -> Bounds:
    """Of a maximum."""
    if all(part.sign == -1 for part in parts):
        lowers = [part.lower for part in parts if part.lower]
        lower = _least(lowers) if len(lowers) == len(parts) else None
        return Bounds(_least([part.upper for part in parts]), -1, lower)
    if not any(part.sign == 1 for part in parts):
        return Bounds(total(part.upper for part in parts))
    lowers = [part.lower for part in parts if part.sign == 1 and part.lower]
    return Bounds(
        total(part.upper for part in parts if part.sign != -1), 1, total(lowers) if lowers else None
    )


def _least(sizes: list[Magnitude]) -> Magnitude:
    """min(a, b) has the order of 1 / (1 / a + 1 / b)."""
    if not all(size.above for size in sizes):
        return NOTHING
    return total(size**-1 for size in sizes) ** -1
