"""A `big_o` claim as the rules take it: without floats, and with its regime set apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from verify.claims.assumptions import Undecided
from verify.proofs.orders.constants import Constants
from verify.proofs.orders.magnitudes import Magnitudes
from verify.proofs.orders.statement import BigO
from verify.proofs.reading import floats

TRACE = sp.Rational(1, 10**12)  # An exponent below it may be all that rounding left of 0.
ANY_POWER = sp.Dummy("k", positive=True)  # No path gives it a value, so what a path shows holds for all.
_BINDERS = (sp.Sum, sp.Product, sp.Integral)


@dataclass(frozen=True)
class Question:
    f: Expr
    g: Expr
    variables: dict[sp.Symbol, sp.Symbol]  # For each that grows, a positive symbol, and the declared one.
    regime: tuple[Boolean, ...]  # The hypotheses that hold a variable.
    hypotheses: tuple[Boolean, ...]  # The others.
    floats: dict[sp.Symbol, floats.Inexact]

    @staticmethod
    def of(claim: BigO, hypotheses: Sequence[Boolean]) -> "Question":
        large = {symbol: _as_large(symbol) for symbol in claim.growing}
        parts, inexact = _without_floats(sp.Tuple(claim.left, claim.right, *hypotheses))
        f, g, *assumed = (_with_own_indices(_differentiated(part)).xreplace(large) for part in parts)
        relations = [part for whole in assumed for part in sp.And.make_args(whole.to_nnf(simplify=False))]
        regime = tuple(part for part in relations if part.free_symbols & set(large.values()))
        others = tuple(part for part in relations if part not in regime)
        return Question(f, g, {new: old for old, new in large.items()}, regime, others, inexact)

    @property
    def logarithm(self) -> Expr:
        """What `big_o_tilde` hides powers of."""
        return sp.log(sp.Mul(*self.variables))

    def with_logarithms(self, power: Expr | int) -> "Question":
        return replace(self, g=self.g * self.logarithm**power)

    def within(self, *regime: Boolean) -> "Question":
        return replace(self, regime=(*self.regime, *regime))

    @property
    def fixed(self) -> list[sp.Symbol]:
        """The symbols that do not grow, and for which a number can be put."""
        whole = sp.Tuple(self.f, self.g, *self.regime, *self.hypotheses)
        labels = {base.label for base in whole.atoms(sp.IndexedBase)}
        return sorted(self.fixed_in(whole) - labels, key=str)

    def fixed_in(self, e: sp.Basic) -> set[sp.Symbol]:
        symbols = {symbol for symbol in e.free_symbols if isinstance(symbol, sp.Symbol)}
        return symbols - {*self.variables, *self.floats, ANY_POWER}

    def constants(self, assuming: bool = True) -> Constants:
        ranges = {symbol: (number.low, number.high) for symbol, number in self.floats.items()}
        return Constants(self.hypotheses if assuming else (), ranges)

    def magnitudes(self) -> Magnitudes:
        return Magnitudes(list(self.variables), self.constants(), self.regime)

    def shown(self, text: str) -> str:
        """With each float in place of the symbol that stood for it."""
        for symbol, number in reversed(self.floats.items()):
            text = text.replace(symbol.name, repr(float(number.value)))
        return text


def _as_large(symbol: sp.Symbol) -> sp.Symbol:
    if symbol.is_positive is False:
        raise Undecided(f"`{symbol}` is declared so that it cannot grow.")
    return sp.Symbol(symbol.name, positive=True, integer=symbol.is_integer or None)


def _without_floats(parts: sp.Tuple) -> tuple[list[sp.Basic], dict[sp.Symbol, floats.Inexact]]:
    """Where exponents cancel, as in T / T^0.9999999999999999, the trace that is left may stand for 0."""
    exponents = sp.Tuple(*(power.exp for power in parts.atoms(sp.Pow, sp.exp)))
    traces = [x for x in sorted(exponents.atoms(sp.Float)) if abs(x) < TRACE and floats.evident(x) is None]
    symbols = {x: sp.Symbol(f"trace_{number}", real=True) for number, x in enumerate(traces, 1)}
    exact, inexact = floats.read(*parts.xreplace(symbols))
    for x, symbol in symbols.items():
        inexact[symbol] = floats.Inexact(x, -2 * TRACE, 2 * TRACE)
    return exact, inexact


def _differentiated(e: sp.Basic) -> sp.Basic:
    return e.replace(lambda part: isinstance(part, sp.Derivative), lambda part: part.doit(deep=False))


def _with_own_indices(e: sp.Basic) -> sp.Basic:
    """Each sum with one limit, and an index that is no other symbol, so that substitution leaves it alone."""

    def renamed(whole: Expr) -> Expr:
        body = whole.function
        for index, *ends in whole.limits:
            if not ends:
                return whole
            nested = len(sp.Tuple(body, *ends).atoms(*_BINDERS))  # No sum inside has as many inside it.
            own = sp.Dummy(index.name, dummy_index=nested, **index.assumptions0)
            body = whole.func(body.subs(index, own), (own, *ends))
        return body

    return e.replace(lambda part: isinstance(part, _BINDERS), renamed)
