"""The order of a logarithm or an exponential in several variables.

Where it is not that of a ratio of sums of monomials, as with log(1 + T / d), it becomes an opaque factor,
and what is known of that factor is noted.
"""

import contextlib
from fractions import Fraction
from typing import NamedTuple, Protocol

import sympy as sp
from sympy import Expr

from verify.proofs.orders.dominance import Dominance
from verify.proofs.orders.enclosure import enclosure
from verify.proofs.orders.obstacles import NotReal, Unsettled
from verify.proofs.orders.posynomial import ONE, Bounds, Factor, Magnitude, leading, quotient
from verify.proofs.orders.scope import Scope
from verify.proofs.orders.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE

# They stand for "any small power" and "any large power". Other values would be as sound.
SLIGHT, HUGE = Fraction(1, 1000), 1000
NEAR = 10**9  # An irrational exponent is put between two fractions with this denominator.
MAX_EXPONENT = 10**6


class BoundingScope(Scope, Protocol):
    dominance: Dominance

    def of(self, e: Expr) -> Bounds: ...


class Power(NamedTuple):
    base: Factor
    exponent: Expr  # A constant.


class Transcendental:
    def __init__(self, scope: BoundingScope) -> None:
        self.scope, self.dominance = scope, scope.dominance
        self._variables = [Factor.of(x) for x in scope.variables]
        # Of the opaque factors:
        self._logarithms: dict[Factor, Magnitude] = {}  # a bound on the size of the factor's logarithm,
        self._excesses: dict[Factor, Bounds] = {}  # bounds on r, if it is log(1 + r),
        self._exponents: dict[Factor, Expr] = {}  # and u, if it is exp(u).

    def log(self, u: Expr) -> Bounds:
        scope = self.scope
        if isinstance(u, sp.binomial) and self._chooses_a_minority(*u.args):
            n, k = u.args
            return scope.of(k * sp.log(1 + n / k))  # (n / k)^k <= binomial(n, k) <= (e n / k)^k.
        has_exponential = u.has(sp.exp) or any(not power.exp.is_Rational for power in u.atoms(sp.Pow))
        if has_exponential and not isinstance(split := sp.expand_log(sp.log(u)), sp.log):
            return scope.of(split)
        upper, sign, lower = scope.of(u)
        if scope.signs(u) <= NONPOSITIVE:
            raise NotReal(f"`{sp.log(u)}` is not real")
        if sign != 1 or lower is None:
            raise Unsettled(f"`{u}` may come close to 0, under a logarithm")
        excess = scope.of(u - 1)
        if excess.sign == 1:
            return self._log_of_one_plus(excess, sp.log(u))
        if excess.sign == -1:  # log(u) = -log(1 + (1 - u) / u).
            shortfall = Bounds(excess.upper / lower, 1, excess.lower and excess.lower / upper)
            return -self._log_of_one_plus(shortfall, -sp.log(u))
        # |log(u)| <= log(1 + u) + log(1 + 1 / u).
        above = self._log_of_one_plus(Bounds(upper, 1, lower), sp.log(1 + u))
        below = self._log_of_one_plus(Bounds(lower**-1, 1, upper**-1), sp.log(1 + 1 / u))
        return Bounds(above.upper + below.upper)

    def _chooses_a_minority(self, n: Expr, k: Expr) -> bool:
        are_counts = bool(n.is_integer and k.is_integer) and self.scope.signs(k) == POSITIVE
        return are_counts and self.scope.signs(n - 2 * k) <= NONNEGATIVE

    def _log_of_one_plus(self, r: Bounds, e: Expr) -> Bounds:
        """Of e = log(1 + r), where r >= 0."""
        dominance = self.dominance
        if dominance.at_most(r.upper, ONE):
            return r
        most = self._log_above(r.upper)
        least = r.lower and self._log_below(r.lower)
        if least and dominance.at_most(most, least):
            return Bounds(most, 1, least)
        # Without a lower bound e may be 0, so the factor stands for log(1 + upper), which is positive.
        factor = dominance.factor(e if r.lower else sp.log(1 + r.upper.expression))
        size = Magnitude.of(factor)
        for bound in (most, r.upper, r.upper**SLIGHT):
            dominance.note(size, bound)
        if least:
            dominance.note(least, size)
        excess = r._replace(lower=r.lower or r.upper)
        self._compare_logarithms(factor, excess)
        self._excesses[factor] = excess
        self._logarithms[factor] = self._log_above(most) + self._log_above((r.lower or r.upper) ** -1)
        return Bounds(size, 1, size if r.lower else None)

    def _compare_logarithms(self, factor: Factor, excess: Bounds) -> None:
        """log(1 + C r) <= C log(1 + r) for C >= 1."""
        for other in self._excesses.items():
            for (small, r), (large, s) in (((factor, excess), other), (other, (factor, excess))):
                if small != large and s.lower and self.dominance.at_most(r.upper, s.lower):
                    self.dominance.note(Magnitude.of(small), Magnitude.of(large))

    def _log_above(self, size: Magnitude) -> Magnitude:
        """A bound on max(1, log size): for each factor that can raise the size, its logarithm."""
        bound, divisor = ONE, max(size.below)
        for term in sorted(size.above):
            for factor, exponent in leading(quotient(term, divisor)):
                if factor in self._logarithms:
                    bound += self._logarithms[factor]
                elif factor.is_opaque:
                    raise Unsettled(f"no rule covers `{factor.expression}`")
                elif exponent > 0:
                    bound += Magnitude.of(factor.log)
        return bound

    def _log_below(self, size: Magnitude) -> Magnitude:
        """A lower bound on log(1 + size)."""
        if not self.dominance.at_most(ONE, size):
            return size / (ONE + size)
        bound = ONE
        for x in self._variables:
            for factor in (x, x.log, x.log.log):
                if self.dominance.at_most(Magnitude.of(factor) ** SLIGHT, size):
                    bound += Magnitude.of(factor.log)
                    break
        return bound

    def exp(self, u: Expr) -> Magnitude:
        """The order of exp(u)."""
        u = sp.Add(*map(self._unrounded, sp.Add.make_args(sp.expand_log(u))))
        found = self.scope.of(u)
        if self.dominance.at_most(found.upper, ONE):
            return ONE
        first, *others = sp.Add.make_args(sp.expand_mul(u))
        if others and (not found.sign or any(self._as_power(term) for term in (first, *others))):
            return self.exp(first) * self.exp(sp.Add(*others))
        power = self._as_power(u)
        if power and power.exponent.is_Rational:
            return Magnitude.of(power.base) ** Fraction(power.exponent.p, power.exponent.q)
        if found.sign == -1:
            return self.exp(-u) ** -1

        factor = self.dominance.factor(sp.exp(u))
        size, earlier = Magnitude.of(factor), dict(self._exponents)
        if factor not in earlier:
            self._exponents[factor], self._logarithms[factor] = u, ONE + found.upper
            self._compare_with_powers(size, found)
            if power:
                self._put_between_fractions(size, power)
            for other, v in earlier.items():
                with contextlib.suppress(Unsettled):
                    self._compare_exponentials(size, Magnitude.of(other), sp.factor_terms(u - v))
        return size

    def _unrounded(self, term: Expr) -> Expr:
        """In an exponent, a constant multiple of a floor or a ceiling may lose its rounding."""
        multiple, rest = term.as_independent(*self.scope.variables, as_Add=False)
        if not isinstance(rest, sp.floor | sp.ceiling):
            return term
        return sp.expand_mul(multiple * rest.args[0])

    def _as_power(self, u: Expr) -> Power | None:
        """exp(u) as x^p, if u = p log x for a constant p, and a variable or its logarithm x."""
        exponent, rest = u.as_independent(*self.scope.variables, as_Add=False)
        bases = (base for x in self._variables for base in (x, x.log))
        return next((Power(base, exponent) for base in bases if base.log.expression == rest), None)

    def _compare_with_powers(self, size: Magnitude, u: Bounds) -> None:
        """size is exp(u), which passes any power of u, and of x if u outgrows log x."""
        dominance = self.dominance
        if u.sign == 1:
            dominance.note(ONE + (u.lower or ONE) ** HUGE, size)
        for x in [*self._variables, *(x.log for x in self._variables)]:
            logarithm = Magnitude.of(x.log)
            if dominance.far_below(u.upper, logarithm):
                dominance.note(size + size**-1, Magnitude.of(x) ** SLIGHT)
            elif u.sign == 1 and u.lower and dominance.far_below(logarithm, u.lower):
                dominance.note(Magnitude.of(x) ** HUGE, size)

    def _put_between_fractions(self, size: Magnitude, power: Power) -> None:
        """size is x^p. If p is strictly on one side of a fraction, logarithms do not close the gap."""
        for fraction in self._fractions_near(power.exponent):
            signs = self.scope.signs(power.exponent - sp.Rational(fraction))
            other = Magnitude.of(power.base) ** fraction
            margin = Magnitude.of(power.base.log) ** HUGE if signs in (POSITIVE, NEGATIVE) else ONE
            if signs <= NONPOSITIVE:
                self.dominance.note(size * margin, other)
            if signs <= NONNEGATIVE:
                self.dominance.note(other * margin, size)

    def _fractions_near(self, exponent: Expr) -> list[Fraction]:
        """Those worth comparing it with: 1, the ends of its range, and the numbers in the hypotheses."""
        constants, fractions = self.scope.constants, {Fraction(1)}
        for end, step in zip(enclosure(exponent, constants.ranges), (-1, 1), strict=True):
            if abs(end) < MAX_EXPONENT:
                fractions.add(Fraction(round(float(end) * NEAR) + step, NEAR))
        fractions |= {Fraction(n.p, n.q) for n in sp.Tuple(*constants.hypotheses).atoms(sp.Rational)}
        return sorted(fractions - {0})

    def _compare_exponentials(self, size: Magnitude, other: Magnitude, gap: Expr) -> None:
        """size / other is exp(gap)."""
        found = self.scope.of(gap)
        is_bounded = self.dominance.at_most(found.upper, ONE)
        if is_bounded or found.sign == -1:
            self.dominance.note(size, other)
        if is_bounded or found.sign == 1:
            self.dominance.note(other, size)
