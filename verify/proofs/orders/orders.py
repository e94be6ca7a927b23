"""Bound a sympy expression above and below, up to constant factors, once its variables are all large."""

import contextlib
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from verify.proofs.orders import domain, special
from verify.proofs.orders.constants import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    Constants,
    Signs,
    Undefined,
    Unknown,
)
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.posynomial import Factor, Facts, Magnitude
from verify.proofs.orders.series import ordered, written
from verify.proofs.orders.transcendental import SLIGHT, Transcendental

ONE, NOTHING = Magnitude(), Magnitude(frozenset())
_MOST = sp.Rational(999, 1000)


class Order(NamedTuple):
    """c lower <= |e| <= C upper, and sign * e >= 0. A sign of 0 says nothing."""

    upper: Magnitude
    sign: int = 0
    lower: Magnitude | None = None


class Orders:
    def __init__(self, variables: Sequence[Any], constants: Constants, regime: Sequence[Any] = ()) -> None:
        self.variables, self.constants, self.facts = list(variables), constants, Facts()
        self.doubts: list[Any] = []  # What may fail to be real. A bound holds wherever these are.
        self.regime: list[Any] = []
        self._known: dict[Any, Order] = {}
        self._transcendental = Transcendental(self)
        for relation in regime:
            if relation.is_Relational and relation.rel_op != "!=":
                gap = relation.lhs - relation.rhs
                for sign in {"<": [-1], ">": [1], "=": [1, -1]}[relation.rel_op[0]]:
                    with contextlib.suppress(Unknown):  # A proof may do without a hypothesis.
                        self._assume(sign * gap)
        self.regime, self._known, self.doubts = list(regime), {}, []

    def _assume(self, gap: Any, depth: int = 3) -> None:
        """Record what gap >= 0 says of orders, and of their logarithms."""
        terms = sp.Add.make_args(gap)
        small = [-term for term in terms if self.of(term).sign == -1]
        large = [term for term in terms if self.of(term).sign != -1]
        for term in small:
            if lower := self.of(term).lower:
                self.facts.add(lower, reduce(add, (self.of(other).upper for other in large), NOTHING))
        if depth and small and large:
            above, below = (sp.Add(*large) / sp.Add(*small)).as_numer_denom()
            if self.signs(above) == POSITIVE and self.large(below):
                high, low = (sp.expand_log(sp.log(side)) for side in (above, below))
                self._assume(high - low, depth - 1)
                if lower := self.of(
                    high
                ).lower:  # log a = log b + log(a / b), which is below any power of a / b.
                    self.facts.add(lower, self.of(low).upper + self.of(above / below).upper ** SLIGHT)

    def along(self, variable: Any) -> Expansion:
        return Expansion(variable, self.constants)

    def signs(self, e: Any) -> Signs:
        found = self.of(e)
        if not found.upper.above:
            return ZERO
        signs = {1: NONNEGATIVE, -1: NONPOSITIVE, 0: ANY}[found.sign]
        return signs - ZERO if found.lower else signs

    def large(self, e: Any) -> bool:
        found = self.of(e)
        return found.sign == 1 and found.lower is not None and self.facts.at_most(ONE, found.lower, True)

    def of(self, e: Any) -> Order:
        if e not in self._known:
            self._known[e] = self._alone(e) or self._by_form(e)
        return self._known[e]

    def _alone(self, e: Any) -> Order | None:
        """In one variable a series does better, since it sees terms cancel."""
        held = [variable for variable in self.variables if variable in e.free_symbols]
        if len(held) != 1 or isinstance(e, sp.Symbol) or e.is_Mul:
            return None
        along = self.along(held[0])
        try:
            size, signs = along.of(e).size, along.signs(e)
            magnitude = NOTHING if size is None else ONE
            for factor in ordered(size or frozenset()):
                magnitude *= self._of_factor(factor, held[0])
        except Undefined:
            raise
        except Unknown:
            return None
        if signs == ANY:  # Terms of one sign cannot cancel, which a series does not see.
            with contextlib.suppress(Unknown):
                if (found := self._by_form(e)).lower:
                    return found
        self.doubts += along.doubts
        return _signed(magnitude, signs)

    def _of_factor(self, pair: tuple[Any, Any], variable: Any) -> Magnitude:
        level, exponent = pair
        if not (isinstance(level, int) and exponent.is_Rational):
            logarithm = sp.expand_log(sp.log(written(frozenset([(level, sp.S.One)]), variable)), force=True)
            return self._transcendental.exp(exponent * logarithm)
        factor = Factor(variable.name, 0, variable)
        for _ in range(level):
            factor = factor.log
        return Magnitude.of(factor) ** Fraction(exponent.p, exponent.q)

    def _by_form(self, e: Any) -> Order:
        if not e.free_symbols & set(self.variables):
            fixed = self.along(self.variables[0])
            signs = self.constants.signs(domain.checked(e, fixed))
            self.doubts += fixed.doubts
            return _signed(NOTHING if signs == ZERO else ONE, signs)
        if isinstance(e, sp.Symbol):
            return _signed(Magnitude.of(Factor(e.name, 0, e)), POSITIVE)
        if isinstance(e, AppliedUndef) and e.is_positive:
            return _signed(Magnitude.of(self.facts.factor(e)), POSITIVE)
        if e.is_Pow and e.exp.is_Rational:
            base = self.of(e.base)
            if e.exp.q > 1 and self.signs(e.base) == NEGATIVE:
                raise Undefined(f"`{e}` is not real")
            if e.exp.q > 1 and base.sign != 1:
                self.doubts.append(e)
                base = base._replace(upper=self._positive_part(e.base))
            return _power(base, Fraction(e.exp.p, e.exp.q))
        if isinstance(e, sp.exp) or (e.is_Pow and self.signs(e.base) == POSITIVE):
            return _signed(self._transcendental.exp(e.exp * sp.log(e.base)), POSITIVE)
        if isinstance(e, sp.log):
            return Order(*self._transcendental.log(e.args[0]))
        if e.is_Add:
            return self._difference(e)
        if not isinstance(e, sp.Mul | sp.Abs | sp.Max | sp.Min):
            found = self.of(special.elementary(e, self))
            if isinstance(e, sp.ceiling) and self.signs(e.args[0]) == POSITIVE:  # It is 1 or more.
                return Order(found.upper + ONE, 1, (found.lower or ONE) + ONE)
            if isinstance(e, sp.floor) and self.signs(e.args[0]) <= NONNEGATIVE:
                return Order(self.of(e.args[0]).upper, 1, found.lower)
            return found
        parts = [self.of(part) for part in e.args]
        if e.is_Mul:
            lowers = [part.lower for part in parts if part.lower]
            lower = reduce(mul, lowers) if len(lowers) == len(parts) else None
            return Order(reduce(mul, (p.upper for p in parts)), reduce(mul, (p.sign for p in parts)), lower)
        if isinstance(e, sp.Abs):
            return parts[0]._replace(sign=1)
        if isinstance(e, sp.Min):
            return _negated(_largest(list(map(_negated, parts))))
        if (found := _largest(parts)).sign == 1:
            return found._replace(upper=reduce(add, map(self._positive_part, e.args)))
        return found

    def _positive_part(self, e: Any) -> Magnitude:
        """A bound on max(0, e)."""
        found = self.of(e)
        if found.sign or found.lower:
            return NOTHING if found.sign == -1 else found.upper
        if isinstance(e, sp.log):
            return self.of(sp.log(1 + e.args[0])).upper
        if e.is_Add and sum(x in e.free_symbols for x in self.variables) > 1:
            return reduce(add, map(self._positive_part, e.args))
        if e.is_Mul and len(unsigned := [part for part in e.args if self.of(part).sign != 1]) == 1:
            return self._positive_part(unsigned[0]) * self.of(e / unsigned[0]).upper
        return found.upper

    def _difference(self, e: Any) -> Order:
        parts = {term: self.of(term) for term in e.args}
        upper = reduce(add, (part.upper for part in parts.values()))
        for sign in (1, -1):
            leading = [part.lower for part in parts.values() if part.sign == sign and part.lower]
            against = {term: part for term, part in parts.items() if part.sign != sign}
            if not against:
                return Order(upper, sign, reduce(add, leading) if leading else None)
            if leading and all(
                self.facts.at_most(p.upper, reduce(add, leading), True) for p in against.values()
            ):
                return Order(upper, sign, reduce(add, leading))
        with contextlib.suppress(Unknown):
            if len(e.args) == 2 and (found := self._two_terms(*e.args)) and found.sign:
                return found
        for sign in (1, -1):  # Constant factors decide, as in T - K where T >= 2 K.
            own = sp.Add(*(term for term, part in parts.items() if part.sign == sign))
            if own != 0 and self._in_regime(sign * e >= 0):
                firmly = self._in_regime(sign * (e - own + _MOST * own) >= 0)
                return Order(upper, sign, self.of(own).lower if firmly else None)
        return Order(upper)

    def _two_terms(self, a: Any, b: Any) -> Order | None:
        """A difference of logarithms or of square roots, or one between an exponential and 1."""
        for p, q in ((a, -b), (b, -a)):
            if isinstance(p, sp.log) and isinstance(q, sp.log) and self.signs(q.args[0]) == POSITIVE:
                return self.of(sp.log(1 + sp.expand_mul(p.args[0] - q.args[0]) / q.args[0]))
            if all(part.is_Pow and part.exp == sp.S.Half for part in (p, q)) and self.of(p + q).lower:
                return self.of((p.base - q.base) / (p + q))
            if p == 1 and isinstance(q, sp.exp) and self.signs(q.exp) == NEGATIVE:
                return self.of(1 / (1 - 1 / q.exp))  # 1 - exp(-u) has the order of min(1, u).
        return None

    def _in_regime(self, relation: Any) -> bool:
        large = [variable >= 10**6 for variable in self.variables]
        return bool(self.regime) and self.constants.follows(relation, [*self.regime, *large])


def _signed(size: Magnitude, signs: Signs) -> Order:
    sign = 1 if signs <= NONNEGATIVE else -1 if signs <= NONPOSITIVE else 0
    return Order(size, sign, None if 0 in signs else size)


def _negated(order: Order) -> Order:
    return order._replace(sign=-order.sign)


def _power(base: Order, power: Fraction) -> Order:
    sign = base.sign if power.denominator == 1 and power.numerator % 2 else 1
    if power > 0:
        return Order(base.upper**power, sign, base.lower**power if base.lower else None)
    if base.lower is None:
        raise Unknown("a divisor may come close to 0")
    return Order(base.lower**power, sign, base.upper**power)


def _largest(parts: list[Order]) -> Order:
    """Of a maximum."""
    if all(part.sign == -1 for part in parts):  # The least in size: 1 / (1 / a + 1 / b + ...).
        lowers = [part.lower**-1 for part in parts if part.lower]
        upper = (
            reduce(add, (p.upper**-1 for p in parts)) ** -1 if all(p.upper.above for p in parts) else NOTHING
        )
        return Order(upper, -1, reduce(add, lowers) ** -1 if len(lowers) == len(parts) else None)
    if not any(part.sign == 1 for part in parts):
        return Order(reduce(add, (part.upper for part in parts)))
    lowers = [part.lower for part in parts if part.sign == 1 and part.lower]
    upper = reduce(add, (part.upper for part in parts if part.sign != -1))
    return Order(upper, 1, reduce(add, lowers) if lowers else None)
