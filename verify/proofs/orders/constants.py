"""The signs of what does not grow: numbers, fixed symbols, and quantities that stay in a bounded range."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import sympy as sp
from mpmath.ctx_iv import MPIntervalContext

from verify.proving import algebra

Signs = frozenset[int]  # The signs that an expression may have.
ANY, ZERO, POSITIVE, NEGATIVE = (frozenset(signs) for signs in ((-1, 0, 1), (0,), (1,), (-1,)))
NONNEGATIVE, NONPOSITIVE = POSITIVE | ZERO, NEGATIVE | ZERO
# At a number, mpmath computes each of these to any precision.
TABULATED = (
    *(sp.gamma, sp.loggamma, sp.polygamma, sp.factorial, sp.binomial, sp.harmonic, sp.zeta, sp.LambertW),
    *(sp.erf, sp.erfc, sp.Ei, sp.li, sp.asin, sp.acos, sp.atan),
)

MAX_STEPS = 40_000  # A search starts no new path after these, and none ends later than twice as many.

_iv = MPIntervalContext()
_iv.dps = 150
_LINE = _iv.mpf(["-inf", "inf"])


class Unknown(Exception):
    """The rules do not settle this. The message is a clause for the reason."""


class Undefined(Unknown):
    """The expression is certainly not a real number."""


class Constants:
    """What is known of the fixed symbols, and the symbols that the rules bring in for bounded quantities.

    A bounded quantity, such as sin(T), moves within a closed range. A continuous function of it that is
    positive there stays away from 0, so its sign can be argued as a constant's can.
    """

    def __init__(self, hypotheses: Sequence[Any] = (), ranges: Mapping[Any, tuple[Any, Any]] | None = None):
        self.hypotheses, self.ranges = list(hypotheses), dict(ranges or {})
        self.moving: set[Any] = set()
        self.rewritten: dict[Any, tuple[str, Any]] = {}  # The rule that replaced an expression, and by what.
        self.antiderivatives: dict[Any, Any] = {}
        self.steps = 0
        self._symbols: dict[Any, Any] = {}
        self._signs: dict[Any, Signs] = {}

    def spend(self, steps: int) -> None:
        """Count work, in units of about one product of two terms."""
        self.steps += steps
        if self.steps > 2 * MAX_STEPS:
            raise Unknown("it takes too many steps")

    def unknown(self, key: Any, signs: Signs = ANY) -> Any:
        """A finite constant of which only the sign is known. The same key gives the same symbol."""
        fact = {POSITIVE: "positive", NEGATIVE: "negative", NONNEGATIVE: "nonnegative"}.get(signs, "real")
        # A rule that gave up may have left a bounded quantity under the same key.
        return self._symbols.setdefault(("constant", key), sp.Dummy("C", **{fact: True}))

    def bounded(self, key: Any, low: Any = None, high: Any = None, positive: bool = False) -> Any:
        """A quantity that stays in [low, high], or between two unknown constants, which may be positive."""
        if key not in self._symbols:
            symbol = self._symbols[key] = sp.Dummy("theta", real=True, positive=positive or None)
            self.moving.add(symbol)
            if low is not None:
                self.ranges[symbol] = sp.S(low), sp.S(high)
        return self._symbols[key]

    def signs(self, e: Any) -> Signs:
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
                raise Undefined(f"`{e}` is not a real number")
            self._signs[e] = found
        return self._signs[e]

    def _by_form(self, e: Any) -> Signs:
        if e.is_Symbol:
            facts = ((-1, e.is_negative), (0, e.is_zero), (1, e.is_positive))
            return frozenset(sign for sign, possible in facts if possible is not False)
        if e.is_Add or e.is_Mul:
            return reduce(sum_of if e.is_Add else product_of, map(self.signs, e.args))
        if e.is_Pow:
            base = self.signs(e.base) - (ZERO if e.exp.is_negative else frozenset())
            if e.exp.is_odd:
                return base
            sizes = frozenset(map(abs, base)) | (frozenset() if e.exp.is_Rational else POSITIVE)
            return sizes if e.exp.is_even or e.exp.is_Rational or -1 not in base else ANY
        if isinstance(e, sp.exp | sp.erfc):
            return POSITIVE
        if isinstance(e, sp.log):
            return self.signs(e.args[0] - 1)
        if isinstance(e, sp.erf | sp.atan):
            return self.signs(e.args[0])
        if isinstance(e, sp.Abs):
            return frozenset(map(abs, self.signs(e.args[0])))
        if isinstance(e, sp.Max | sp.Min):
            pick = max if isinstance(e, sp.Max) else min
            return reduce(lambda p, q: frozenset(pick(a, b) for a in p for b in q), map(self.signs, e.args))
        if isinstance(e, sp.ceiling):
            return POSITIVE if self.signs(e.args[0]) == POSITIVE else ANY
        return ANY

    def _by_interval(self, e: Any) -> Signs:
        box = enclosure(e, self.ranges)
        return frozenset(s for s, can in ((-1, box.a < 0), (0, box.a <= 0 <= box.b), (1, box.b > 0)) if can)

    def _by_cancelling(self, e: Any) -> Signs:
        if e.is_Add and len(e.args) == 2 and (-e.args[0]).is_positive is not None:
            ratio = sp.powsimp(-e.args[1] / e.args[0])  # a + b = -a (ratio - 1).
            base, exponent = ratio.as_base_exp()
            if not exponent.is_Rational and self.signs(base) == POSITIVE:
                return product_of(self.signs(-e.args[0]), self.signs(exponent * sp.log(base)))
        terms = [term.as_coeff_Mul() for term in sp.Add.make_args(e)]
        if e.is_Add and all(isinstance(log, sp.log) and n.is_Integer and abs(n) < 99 for n, log in terms):
            return self.signs(sp.Mul(*(log.args[0] ** n for n, log in terms)) - 1)
        if not e.is_Add or sp.count_ops(e) > 60 or any(abs(power.exp) > 8 for power in _powers_of_sums(e)):
            return ANY
        above, below = (sp.expand(sp.expand_log(part, factor=True)) for part in e.as_numer_denom())
        return product_of(self._by_form(above) & self._by_interval(above), self._by_form(below) - ZERO)

    def _by_hypotheses(self, e: Any) -> Signs:
        if not any(e.free_symbols & hypothesis.free_symbols for hypothesis in self.hypotheses):
            return ANY
        for weak, strict, signs in ((e >= 0, e > 0, POSITIVE), (e <= 0, e < 0, NEGATIVE)):
            if self.follows(strict):
                return signs
            if self.follows(weak):
                return ZERO if self.follows(sp.Eq(e, 0)) else signs | ZERO
        return ANY - ZERO if self.follows(sp.Ne(e, 0)) else ANY

    def follows(self, relation: Any, also: Sequence[Any] = ()) -> bool:
        """Whether the prover derives the relation from the hypotheses."""
        ranged = [(symbol, *ends) for symbol, ends in self.ranges.items() if relation.has(symbol)]
        limits = [limit for symbol, low, high in ranged for limit in (low <= symbol, symbol <= high)]
        self.spend(500)
        return algebra.follows(relation, (*self.hypotheses, *limits, *also))


def sum_of(first: Signs, second: Signs) -> Signs:
    opposed = any(a * b < 0 for a in first for b in second)
    return ANY if opposed else frozenset(a or b for a in first for b in second)


def product_of(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


def _powers_of_sums(e: Any) -> list[Any]:
    return [power for power in e.atoms(sp.Pow) if power.exp.is_Rational and power.base.has(sp.Add)]


def enclosure(e: Any, ranges: Mapping[Any, tuple[Any, Any]]) -> Any:
    """An interval that holds every real value of the expression: the whole line, if no rule applies."""
    if e.is_Rational:
        return _iv.mpf(e.p) / e.q
    if e in ranges:
        return _iv.mpf([enclosure(ranges[e][0], {}).a, enclosure(ranges[e][1], {}).b])
    if e.is_Symbol:
        least = int(bool(e.is_positive and e.is_integer))
        return _iv.mpf([least if e.is_nonnegative else "-inf", 0 if e.is_nonpositive else "inf"])
    if e.is_NumberSymbol or (isinstance(e, TABULATED) and all(_modest(part) for part in e.args)):
        value = e.evalf(60)
        return _iv.mpf(str(value)) * _SLACK + (_SLACK - 1) if value.is_Float else _LINE
    if not isinstance(e, _ELEMENTARY):
        return _LINE
    first, *others = parts = [enclosure(part, ranges) for part in e.args]
    if e.is_Add or e.is_Mul:
        return sum(others, first) if e.is_Add else math.prod(others, start=first)
    if e.is_Pow and e.exp.is_Integer and abs(e.exp) < 10**6:
        return first ** int(e.exp)
    if e.is_Pow:
        return _exp(others[0] * _log(first)) if first.a >= 0 or e.exp.is_integer is False else _LINE
    if isinstance(e, sp.Max | sp.Min):
        pick = max if isinstance(e, sp.Max) else min
        return _iv.mpf([pick(part.a for part in parts), pick(part.b for part in parts)])
    if isinstance(e, sp.sin | sp.cos):
        return getattr(_iv, type(e).__name__)(first) if abs(first).b < 1e100 else _iv.mpf([-1, 1])
    if isinstance(e, sp.floor | sp.ceiling):
        return first + _iv.mpf([-1, 0] if isinstance(e, sp.floor) else [0, 1])
    return abs(first) if isinstance(e, sp.Abs) else _exp(first) if isinstance(e, sp.exp) else _log(first)


_SLACK = 1 + _iv.mpf(["-1e-50", "1e-50"])
_ELEMENTARY = (
    sp.Add,
    sp.Mul,
    sp.Pow,
    sp.exp,
    sp.log,
    sp.Abs,
    sp.Max,
    sp.Min,
    sp.sin,
    sp.cos,
    sp.floor,
    sp.ceiling,
)


def _modest(e: Any) -> bool:
    return bool(e.is_number and abs(enclosure(e, {})).b < 1e100)


def _exp(x: Any) -> Any:
    """Past 1e100, mpmath would spend its time on the digits of the exponent."""
    low = 0 if x.a < -1e100 else _iv.exp(min(x.a, _iv.mpf(1e100))).a
    return _iv.mpf([low, "inf" if x.b > 1e100 else _iv.exp(max(x.b, _iv.mpf(-1e100))).b])


def _log(x: Any) -> Any:
    return _iv.log(_iv.mpf([x.a if x.a > 0 else 0, x.b])) if x.b > 0 else _LINE
