"""The order of a logarithm or an exponential in several variables.

Where it is not that of a ratio of sums of monomials, as with log(1 + T / d), it becomes a factor of its
own, and the bounds that are known of it become facts.
"""

import contextlib
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy as sp

from verify.proofs.orders.constants import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Undefined,
    Unknown,
    enclosure,
)
from verify.proofs.orders.posynomial import Factor, Magnitude, leading, times

if TYPE_CHECKING:
    from verify.proofs.orders.orders import Orders

ONE, SLIGHT = Magnitude(), Fraction(1, 1000)


class Transcendental:
    def __init__(self, orders: "Orders") -> None:
        self.orders, self.facts = orders, orders.facts
        self._logs: dict[Factor, Magnitude] = {}  # A bound on the size of each new factor's logarithm.
        self._of_log: dict[Factor, tuple[Magnitude, Magnitude | None]] = {}  # Bounds on r, in log(1 + r).
        self._of_exp: dict[Factor, Any] = {}
        self._plain = [Factor(x.name, 0, x) for x in orders.variables]

    def log(self, argument: Any) -> tuple[Magnitude, int, Magnitude | None]:
        """The upper bound, the sign and the lower bound of log(argument)."""
        orders = self.orders
        if argument.has(sp.exp) or any(not power.exp.is_Rational for power in argument.atoms(sp.Pow)):
            split = sp.expand_log(sp.log(argument))
            if not isinstance(split, sp.log):
                return orders.of(split)
        u = orders.of(argument)
        if orders.signs(argument) <= NONPOSITIVE:
            raise Undefined(f"`{sp.log(argument)}` is not real")
        if u.sign != 1 or u.lower is None:
            raise Unknown(f"`{argument}` may come close to 0, under a logarithm")
        excess = orders.of(argument - 1)
        if excess.sign == 1:
            return self._log_of_one_plus(sp.log(argument), excess.upper, excess.lower, 1)
        if excess.sign == -1:  # log(u) = -log(1 + (1 - u) / u).
            lower = excess.lower * u.upper**-1 if excess.lower else None
            return self._log_of_one_plus(-sp.log(argument), excess.upper * u.lower**-1, lower, -1)
        above = self._log_of_one_plus(sp.log(1 + argument), u.upper, u.lower, 1)[0]
        below = self._log_of_one_plus(sp.log(1 + 1 / argument), u.lower**-1, u.upper**-1, 1)[0]
        return above + below, 0, None

    def _log_of_one_plus(
        self, e: Any, upper: Magnitude, lower: Magnitude | None, sign: int
    ) -> tuple[Magnitude, int, Magnitude | None]:
        """e = log(1 + r), where r >= 0 has these bounds."""
        facts = self.facts
        if facts.at_most(upper, ONE):
            return upper, sign, lower
        most = self._log_above(upper)
        least = lower and (
            self._log_below(lower) if facts.at_most(ONE, lower) else lower * (ONE + lower) ** -1
        )
        if least and facts.at_most(most, least):
            return most, sign, least
        # Without a lower bound it may be 0, so the factor stands for log(1 + upper), which is positive.
        factor = facts.factor(e if lower else sp.log(1 + upper.expression))
        size = Magnitude.of(factor)
        for bound in (most, upper, upper**SLIGHT):
            facts.add(size, bound)
        if least:
            facts.add(least, size)
        for other, (its_upper, its_lower) in self._of_log.items():  # log(1 + C r) <= C log(1 + r) for C >= 1.
            if other != factor and facts.at_most(upper, its_lower or its_upper):
                facts.add(size, Magnitude.of(other))
            if other != factor and facts.at_most(its_upper, lower or upper):
                facts.add(Magnitude.of(other), size)
        self._of_log[factor] = upper, lower
        self._logs[factor] = self._log_above(most) + self._log_above((lower or upper) ** -1)
        return size, sign, size if lower else None

    def _log_above(self, size: Magnitude) -> Magnitude:
        """A bound on max(1, log size): for each factor that can raise the size, its logarithm."""
        total = ONE
        for term in sorted(size.above):
            for factor, exponent in leading(times(term, max(size.below), -1)):
                if factor.level >= 0:
                    total += Magnitude.of(factor.log) if exponent > 0 else ONE
                elif factor in self._logs:
                    total += self._logs[factor]
                else:
                    raise Unknown(f"no rule covers `{factor.expression}`")
        return total

    def _log_below(self, size: Magnitude) -> Magnitude:
        """A lower bound on log(1 + size), given that the size does not tend to 0."""
        total = ONE
        for plain in self._plain:
            for factor in (plain, plain.log, plain.log.log):
                if self.facts.at_most(Magnitude.of(factor) ** SLIGHT, size):
                    total += Magnitude.of(factor.log)
                    break
        return total

    def exp(self, u: Any) -> Magnitude:
        """The order of exp(u)."""
        orders, facts, u = self.orders, self.facts, sp.expand_log(u)
        found = orders.of(u)
        if facts.at_most(found.upper, ONE):
            return ONE
        terms = sp.Add.make_args(sp.expand_mul(u))
        if len(terms) > 1 and (not found.sign or any(self._as_power(term) for term in terms)):
            return self.exp(terms[0]) * self.exp(sp.Add(*terms[1:]))
        power = self._as_power(u)
        if power and power[1].is_Rational:
            return Magnitude.of(power[0]) ** Fraction(power[1].p, power[1].q)
        if found.sign == -1:
            return self.exp(-u) ** -1

        factor = facts.factor(sp.exp(u))
        size, others = Magnitude.of(factor), dict(self._of_exp)
        if factor in others:
            return size
        self._of_exp[factor], self._logs[factor] = u, ONE + found.upper
        if found.sign == 1:
            facts.add(ONE + (found.lower or ONE) ** 1000, size)
        for plain in [*self._plain, *(plain.log for plain in self._plain)]:
            logarithm, base = Magnitude.of(plain.log), Magnitude.of(plain)
            if facts.at_most(found.upper, logarithm, True):
                facts.add(size + size**-1, base**SLIGHT)
            elif found.sign == 1 and found.lower and facts.at_most(logarithm, found.lower, True):
                facts.add(base**1000, size)
        if power:
            self._between_powers(size, *power)
        for other, v in others.items():
            with contextlib.suppress(Unknown):
                gap = orders.of(sp.factor_terms(u - v))
                if gap.sign == -1 or facts.at_most(gap.upper, ONE):
                    facts.add(size, Magnitude.of(other))
                if gap.sign == 1 or facts.at_most(gap.upper, ONE):
                    facts.add(Magnitude.of(other), size)
        return size

    def _as_power(self, u: Any) -> tuple[Factor, Any] | None:
        """The factor x and the constant p, if u = p log x."""
        exponent, rest = u.as_independent(*self.orders.variables, as_Add=False)
        factors = (factor for plain in self._plain for factor in (plain, plain.log))
        return next(((factor, exponent) for factor in factors if factor.log.expression == rest), None)

    def _between_powers(self, size: Magnitude, factor: Factor, exponent: Any) -> None:
        constants = self.orders.constants
        box = enclosure(exponent, constants.ranges)
        near = [
            Fraction(round(float(end) * 10**9) + step, 10**9)
            for end, step in ((box.a, -1), (box.b, 1))
            if abs(end) < 1e6
        ]
        named = [n for hypothesis in constants.hypotheses for n in hypothesis.atoms(sp.Rational)]
        for bound in sorted({Fraction(1), *near, *(Fraction(n.p, n.q) for n in named)} - {0}):
            signs, base = self.orders.signs(exponent - sp.Rational(bound)), Magnitude.of(factor) ** bound
            margin = Magnitude.of(factor.log) ** 1000 if signs in (POSITIVE, NEGATIVE) else ONE
            if signs <= NONPOSITIVE:
                self.facts.add(size * margin, base)
            if signs <= NONNEGATIVE:
                self.facts.add(base * margin, size)
