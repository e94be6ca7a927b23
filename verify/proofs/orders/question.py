"""A `big_o` claim as the rules take it: without floats, and with its regime set apart."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from verify.claims.assumptions import Undecided
from verify.proofs.orders.constants import Constants
from verify.proofs.orders.statement import BigO, require_distinct
from verify.proving import floats

ANY_POWER = sp.Dummy("k", positive=True)  # No path gives it a value, so what a path shows holds for all.
_TRACE = sp.Rational(1, 10**12)


@dataclass(frozen=True)
class Question:
    f: Any
    g: Any
    variables: dict[Any, Any]  # For each that grows, a positive symbol, and the symbol as it was declared.
    regime: tuple[Any, ...]  # The hypotheses that hold a variable.
    hypotheses: tuple[Any, ...]  # The others.
    floats: dict[Any, floats.Unknown]

    @staticmethod
    def of(claim: BigO, hypotheses: tuple[Any, ...]) -> "Question":
        require_distinct({symbol for h in hypotheses for symbol in h.free_symbols}, claim.growing)
        large = {}
        for symbol in claim.growing:
            if symbol.is_positive is False:
                raise Undecided(f"`{symbol}` is declared so that it cannot grow.")
            large[symbol] = sp.Symbol(symbol.name, positive=True, integer=symbol.is_integer or None)
        parts, unknowns = _without_floats(sp.Tuple(claim.left, claim.right, *hypotheses))
        f, g, *assumed = (_with_own_indices(part).xreplace(large) for part in parts)
        assumed = [part for whole in assumed for part in sp.And.make_args(whole.to_nnf(simplify=False))]
        regime = tuple(part for part in assumed if part.free_symbols & set(large.values()))
        others = tuple(part for part in assumed if part not in regime)
        return Question(f, g, {new: old for old, new in large.items()}, regime, others, unknowns)

    def with_logs(self, power: Any) -> "Question":
        """The right side times a power of the logarithm of the product of the variables."""
        return replace(self, g=self.g * sp.log(sp.Mul(*self.variables)) ** power)

    @property
    def fixed(self) -> list[Any]:
        """The symbols that do not grow, and for which a number can be put."""
        whole = sp.Tuple(self.f, self.g, *self.regime, *self.hypotheses)
        labels = {base.label for base in whole.atoms(sp.IndexedBase)}
        symbols = {symbol for symbol in whole.free_symbols if isinstance(symbol, sp.Symbol)}
        return sorted(symbols - labels - {*self.variables, *self.floats, ANY_POWER}, key=str)

    def constants(self, assuming: bool = True) -> Constants:
        ranges = {symbol: (unknown.low, unknown.high) for symbol, unknown in self.floats.items()}
        return Constants(self.hypotheses if assuming else (), ranges)

    def shown(self, text: str) -> str:
        """With each float in place of the symbol that stood for it."""
        for symbol, unknown in reversed(self.floats.items()):
            text = text.replace(symbol.name, repr(float(unknown.value)))
        return text


def _without_floats(parts: Any) -> tuple[list[Any], dict[Any, floats.Unknown]]:
    """Where exponents cancel, as in T / T^0.9999999999999999, the trace that is left may stand for 0."""
    exponents = sp.Tuple(*(power.exp for power in parts.atoms(sp.Pow, sp.exp))).atoms(sp.Float)
    traces = [x for x in sorted(exponents) if abs(x) < _TRACE and floats.evident(x) is None]
    symbols = {x: sp.Symbol(f"trace_{number}", real=True) for number, x in enumerate(traces, 1)}
    exact, unknowns = floats.read(*parts.xreplace(symbols))
    return exact, unknowns | {
        symbol: floats.Unknown(x, -2 * _TRACE, 2 * _TRACE) for x, symbol in symbols.items()
    }


def _with_own_indices(e: Any) -> Any:
    """Each sum with one limit, and an index that is no other symbol, so that substitution leaves it alone."""

    def renamed(whole: Any) -> Any:
        body = whole.function
        for index, *ends in whole.limits:
            if not ends:
                return whole
            own = sp.Dummy(index.name, dummy_index=0, **index.assumptions0)
            body = whole.func(body.subs(index, own), (own, *ends))
        return body

    e = e.replace(lambda part: isinstance(part, sp.Derivative), lambda part: part.doit(deep=False))
    return e.replace(lambda part: isinstance(part, sp.Sum | sp.Product | sp.Integral), renamed)
