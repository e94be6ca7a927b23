"""The signs of what does not grow: numbers, fixed symbols, and quantities that stay in a bounded range.

Every question of sign in the rules ends here.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from typing import NamedTuple

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from verify.proofs.orders import side_conditions
from verify.proofs.orders.enclosure import Ranges, enclosure
from verify.proofs.orders.obstacles import NotReal, Unsettled
from verify.proofs.orders.side_conditions import eq, le, lt, ne
from verify.proofs.orders.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
    of_maximum,
    of_minimum,
    of_product,
    of_size,
    of_sum,
)

# A step is about one product of two terms. More of them would settle longer expressions, and delay the rest.
MAX_STEPS = 80_000
STEPS_PER_SIDE_CONDITION = 500
# Past these, multiplying out costs more than it shows.
MAX_OPERATIONS, MAX_POWER_OF_A_SUM, MAX_MULTIPLE_OF_A_LOG = 60, 8, 98

_FOLDS: dict[type, Callable[[Signs, Signs], Signs]] = {
    sp.Add: of_sum,
    sp.Mul: of_product,
    sp.Max: of_maximum,
    sp.Min: of_minimum,
}
# The signs of a function, from those of its argument.
_OF_ARGUMENT: dict[type, Callable[[Signs], Signs]] = {
    sp.exp: lambda _: POSITIVE,
    sp.erfc: lambda _: POSITIVE,
    sp.erf: lambda signs: signs,
    sp.atan: lambda signs: signs,
    sp.Abs: of_size,
    sp.ceiling: lambda signs: signs | ZERO if -1 in signs else signs,
    sp.floor: lambda signs: signs | ZERO if 1 in signs else signs,
}
_ASSUMPTIONS = {
    POSITIVE: "positive",
    NEGATIVE: "negative",
    NONNEGATIVE: "nonnegative",
    NONPOSITIVE: "nonpositive",
}


class Rewriting(NamedTuple):
    rule: str
    value: Expr


class Constants:
    """What is known of the fixed symbols, and the symbols that the rules bring in for bounded quantities.

    A bounded quantity, such as sin(T), moves within a closed range. A continuous function of it that is
    positive there stays away from 0, so its sign can be argued as a constant's can.
    """

    def __init__(self, hypotheses: Sequence[Boolean] = (), ranges: Ranges | None = None) -> None:
        self.hypotheses = list(hypotheses)
        self.ranges = dict(ranges or {})
        self.moving: set[sp.Symbol] = set()  # The symbols for bounded quantities.
        self.rewritten: dict[Expr, Rewriting] = {}  # For the sentences of a proof.
        self.memory: dict[Hashable, object] = {}  # For what a rule has derived from these hypotheses.
        self.steps = 0
        self._symbols: dict[Hashable, sp.Symbol] = {}
        self._signs: dict[Expr, Signs] = {}

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise Unsettled("it takes too many steps")

    def unknown(self, key: Hashable, signs: Signs = ANY) -> sp.Symbol:
        """A finite constant of which only the sign is known. The same key gives the same symbol."""
        return self._symbols.setdefault(("constant", key), symbol_with(signs, "C"))

    def between(self, key: Hashable, low: int, high: int) -> sp.Symbol:
        """A quantity that stays in [low, high]."""
        theta = self.bounded((key, low, high))
        self.ranges[theta] = sp.Integer(low), sp.Integer(high)
        return theta

    def bounded(self, key: Hashable, positive: bool = False) -> sp.Symbol:
        """A quantity that stays between two unknown constants, which may be known to be positive."""
        fresh = symbol_with(POSITIVE if positive else ANY, "theta")
        theta = self._symbols.setdefault(("bounded", key, positive), fresh)
        self.moving.add(theta)
        return theta

    def follows(self, relation: Boolean, also: Sequence[Boolean] = ()) -> bool:
        """Whether the prover derives the relation from the hypotheses."""
        limits = []
        for symbol, (low, high) in self.ranges.items():
            if relation.has(symbol):
                limits += [le(low, symbol), le(symbol, high)]
        self.spend(STEPS_PER_SIDE_CONDITION)
        return side_conditions.follows(relation, (*self.hypotheses, *limits, *also))

    def signs(self, e: Expr) -> Signs:
        """Wherever it is defined and the hypotheses hold."""
        if e.is_Rational:
            return frozenset([(e.p > 0) - (e.p < 0)])
        if e not in self._signs:
            self.spend(3 + len(e.args))
            found = self._by_form(e)
            for rule in (self._by_interval, self._by_cancelling, self._by_hypotheses):
                if len(found) > 1:
                    found &= rule(e)
            if not found:
                raise NotReal(f"`{e}` is not a real number")
            self._signs[e] = found
        return self._signs[e]

    def _by_form(self, e: Expr) -> Signs:
        if e.is_Symbol:
            return declared_signs(e)
        if e.is_Pow:
            return self._of_power(e.base, e.exp)
        if isinstance(e, sp.log):
            return self.signs(e.args[0] - 1)
        if e.func in _FOLDS:
            return reduce(_FOLDS[e.func], map(self.signs, e.args))
        if e.func in _OF_ARGUMENT:
            return _OF_ARGUMENT[e.func](self.signs(e.args[0]))
        return ANY

    def _of_power(self, base: Expr, exponent: Expr) -> Signs:
        signs = self.signs(base)
        if 0 in signs and self.signs(exponent) == NEGATIVE:
            signs -= ZERO
        if exponent.is_odd:
            return signs
        if exponent.is_Rational:  # It is even, or a root, which is real only if its base is not negative.
            return of_size(signs)
        if exponent.is_even or -1 not in signs:
            return of_size(signs) | POSITIVE  # 0^0 is 1.
        return ANY

    def _by_interval(self, e: Expr) -> Signs:
        low, high = enclosure(e, self.ranges)
        possible = {-1: low < 0, 0: low <= 0 <= high, 1: high > 0}
        return frozenset(sign for sign in ANY if possible[sign])

    def _by_cancelling(self, e: Expr) -> Signs:
        if not e.is_Add:
            return ANY
        rules = (self._of_two_powers, self._of_logarithms, self._multiplied_out)
        return next(filter(None, (rule(e) for rule in rules)), ANY)

    def _of_two_powers(self, e: Expr) -> Signs | None:
        """a + b = -a (base^exponent - 1), and the second factor has the sign of exponent log(base)."""
        if len(e.args) != 2 or 0 in self.signs(e.args[0]):
            return None
        a, b = e.args
        base, exponent = sp.powsimp(-b / a).as_base_exp()
        if exponent.is_Rational or self.signs(base) != POSITIVE:
            return None
        return of_product(self.signs(-a), self.signs(exponent * sp.log(base)))

    def _of_logarithms(self, e: Expr) -> Signs | None:
        """A sum of whole multiples of logarithms is the logarithm of a product."""
        product = sp.S.One
        for term in e.args:
            multiple, logarithm = term.as_coeff_Mul()
            is_modest = multiple.is_Integer and abs(multiple) <= MAX_MULTIPLE_OF_A_LOG
            if not (is_modest and isinstance(logarithm, sp.log)):
                return None
            product *= logarithm.args[0] ** multiple
        return self.signs(product - 1)

    def _multiplied_out(self, e: Expr) -> Signs | None:
        if sp.count_ops(e) > MAX_OPERATIONS or not has_low_powers(e, MAX_POWER_OF_A_SUM):
            return None
        above, below = (sp.expand(sp.expand_log(part, factor=True)) for part in e.as_numer_denom())
        return of_product(self._by_form(above) & self._by_interval(above), self._by_form(below) - ZERO)

    def _by_hypotheses(self, e: Expr) -> Signs:
        if not any(e.free_symbols & hypothesis.free_symbols for hypothesis in self.hypotheses):
            return ANY
        for smaller, larger, signs in ((0, e, POSITIVE), (e, 0, NEGATIVE)):
            if self.follows(lt(smaller, larger)):
                return signs
            if self.follows(le(smaller, larger)):
                return ZERO if self.follows(eq(e, 0)) else signs | ZERO
        return NONZERO if self.follows(ne(e, 0)) else ANY


def declared_signs(symbol: Expr) -> Signs:
    """What the assumptions of a symbol, a sequence or an unknown function allow."""
    declared = {-1: symbol.is_negative, 0: symbol.is_zero, 1: symbol.is_positive}
    return frozenset(sign for sign in ANY if declared[sign] is not False)


def symbol_with(signs: Signs, name: str) -> sp.Symbol:
    """A new real symbol, whose assumptions allow these signs."""
    return sp.Dummy(name, **{_ASSUMPTIONS.get(signs, "real"): True})


def has_low_powers(e: sp.Basic, most: int) -> bool:
    """Whether no sum in it is raised to a higher power than this, so that it can be multiplied out."""
    powers = (power for power in e.atoms(sp.Pow) if power.exp.is_Rational and power.base.has(sp.Add))
    return all(abs(power.exp) <= most for power in powers)
