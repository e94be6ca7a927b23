"""One sympy expression or relation as a term."""

from collections.abc import Callable, Collection, Mapping
from fractions import Fraction

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import ITE, BooleanAtom

from verify.claims.assumptions import Undecided
from verify.claims.indexed import ForAll, MaxOver, MinOver
from verify.proofs.kernel.functions import FUNCTIONS, branch, exp, floor, gamma, log, sqrt
from verify.proofs.kernel.terms import (
    FALSE,
    SIGNATURES,
    TRUE,
    ZERO,
    Term,
    add,
    both,
    call,
    either,
    eq,
    implies,
    is_whole,
    le,
    lt,
    ne,
    negation,
    over,
    power,
    term,
    times,
)

Scope = Mapping[sp.Basic, Term]  # The indices that are bound here.
Symbol = tuple[str, int]  # A variable's or sequence's name, and how many indices it has.


class Unreadable(Undecided):
    """It is not a real number or a relation that the kernel has a term for."""

    def __init__(self, part: sp.Basic) -> None:
        super().__init__(f"The prover has no rules for `{part}`. It knows a fixed list of real functions.")


class Reader:
    """It remembers the symbols that it meets. One with no assumptions is real."""

    def __init__(self, counts: Collection[sp.Basic] = ()) -> None:
        self.counts = counts  # Symbols that are integers because they end a range.
        self.symbols: dict[Symbol, tuple[Term, sp.Basic]] = {}  # One use of each, as a term and as written.
        self.indices: dict[Term, str] = {}  # What the author calls an index, by the end of its range.
        self._dummies: dict[sp.Dummy, str] = {}

    def __call__(self, node: sp.Basic, scope: Scope | None = None) -> Term:
        scope = scope or {}
        if node in scope:
            return scope[node]
        if node in _CONSTANTS:
            return _CONSTANTS[node]
        for kind, read in _STRUCTURES.items():
            if isinstance(node, kind):
                return read(self, node, scope)
        if node.func in _OPERATIONS:
            return _OPERATIONS[node.func](*(self(part, scope) for part in node.args))
        name = _FUNCTIONS.get(node.func, type(node).__name__)
        is_ours = node.func in _FUNCTIONS and FUNCTIONS[name].arity in (None, len(node.args))
        is_unlisted = isinstance(node, sp.Function) and name not in FUNCTIONS and name not in SIGNATURES
        if not (is_ours or is_unlisted):
            raise Unreadable(node)
        return call(name, *(self(part, scope) for part in node.args))

    def _symbol(self, node: sp.Basic, name: str, indices: tuple[Term, ...]) -> Term:
        declared_complex = node.is_complex is not None and not node.is_real
        if declared_complex or node.is_commutative is False or node.is_finite is False:
            raise Unreadable(node)
        read = Term("whole" if node.is_integer or node in self.counts else "real", indices, name)
        self.symbols.setdefault((name, len(indices)), (read, node))
        return read

    def _variable(self, node: sp.Symbol, scope: Scope) -> Term:
        if isinstance(node, sp.Dummy):
            self._dummies.setdefault(node, f"{node.name}#d{len(self._dummies)}")
        return self._symbol(node, self._dummies.get(node, node.name), ())

    def _entry(self, node: sp.Indexed, scope: Scope) -> Term:
        return self._symbol(node, str(node.base.label), tuple(self(index, scope) for index in node.indices))

    def _application(self, node: AppliedUndef, scope: Scope) -> Term:
        return self._symbol(node, node.name, tuple(self(argument, scope) for argument in node.args))

    def _piecewise(self, node: sp.Piecewise, scope: Scope) -> Term:
        value = call("undefined")
        for piece, condition in reversed(node.args):
            then = call("undefined") if piece is sp.nan else self(piece, scope)
            value = then if condition is sp.true else branch(self(condition, scope), then, value)
        return value

    def _ranged(self, node: sp.Sum, scope: Scope) -> Term:
        head = _RANGED[type(node)]

        def inside(limits: tuple[sp.Tuple, ...], scope: Scope) -> Term:
            if not limits:
                return self(node.function, scope)
            index, *ends = limits[-1]
            first, last = (self._end(end, scope) for end in ends)
            self.indices.setdefault(last, str(index))
            return over(head, first, last, lambda k: inside(limits[:-1], {**scope, index: k}))

        return inside(node.limits, scope)

    def _end(self, end: sp.Expr, scope: Scope) -> Term:
        if not is_whole(read := self(end, scope)):
            raise Undecided(
                f"A range ends at `{end}`, which may not be an integer. Write its floor or ceiling."
            )
        return read

    def _harmonic(self, node: sp.harmonic, scope: Scope) -> Term:
        count, order = (self(part, scope) for part in (*node.args, sp.S.One)[:2])
        if not is_whole(count):
            return call("harmonic", count, order)
        return branch(le(0, count), over("sum", 1, count, lambda k: k**-order), call("undefined"))

    def _delta(self, node: sp.KroneckerDelta, scope: Scope) -> Term:
        return branch(eq(*(self(part, scope) for part in node.args[:2])), 1, 0)


def assumed(use: Term, written: sp.Basic) -> Term:
    """What the assumptions of a sympy symbol, or of a sequence, say of this use of it."""
    beyond_zero = (le(1, use), le(use, -1)) if use.head == "whole" else (lt(0, use), lt(use, 0))
    signs = {
        "prime": le(2, use),
        "extended_positive": beyond_zero[0],
        "extended_negative": beyond_zero[1],
        "zero": eq(use, 0),
        "extended_nonnegative": le(0, use),
        "extended_nonpositive": le(use, 0),
        "extended_nonzero": ne(use, 0),
    }
    parities = {"even": eq(use, 2 * floor(use / 2)), "odd": eq(use, 2 * floor(use / 2) + 1)}
    strongest = (
        [f for fact, f in table.items() if getattr(written, f"is_{fact}")][:1] for table in (signs, parities)
    )
    return both(*(formula for found in strongest for formula in found))


_RANGED = {sp.Sum: "sum", sp.Product: "product", MaxOver: "max_over", MinOver: "min_over", ForAll: "all"}
_CONSTANTS = {
    sp.E: exp(1),
    sp.pi: call("pi"),
    sp.EulerGamma: call("EulerGamma"),
    sp.Catalan: call("Catalan"),
    sp.GoldenRatio: (1 + sqrt(term(5))) / 2,
}
_STRUCTURES: dict[type, Callable[[Reader, sp.Basic, Scope], Term]] = {
    sp.Rational: lambda _, node, __: term(Fraction(node.p, node.q)),
    BooleanAtom: lambda _, node, __: TRUE if node else FALSE,
    sp.Symbol: Reader._variable,
    sp.Idx: Reader._variable,
    sp.Indexed: Reader._entry,
    AppliedUndef: Reader._application,
    sp.Piecewise: Reader._piecewise,
    sp.harmonic: Reader._harmonic,
    sp.KroneckerDelta: Reader._delta,
    **dict.fromkeys(_RANGED, Reader._ranged),
}
_OPERATIONS: dict[type, Callable[..., Term]] = {
    sp.Add: add,
    sp.Mul: times,
    sp.Pow: power,
    sp.Le: le,
    sp.Lt: lt,
    sp.Ge: lambda a, b: le(b, a),
    sp.Gt: lambda a, b: lt(b, a),
    sp.Eq: eq,
    sp.Ne: ne,
    sp.And: both,
    sp.Or: either,
    sp.Not: negation,
    sp.Implies: implies,
    sp.Equivalent: lambda *parts: either(both(*parts), both(*map(negation, parts))),
    ITE: lambda test, then, otherwise: either(both(test, then), both(negation(test), otherwise)),
    sp.Heaviside: lambda u, at_zero: branch(lt(0, u), 1, branch(lt(u, 0), 0, at_zero)),
    sp.loggamma: lambda u: branch(lt(0, u), log(gamma(u)), call("undefined")),
    sp.im: lambda _: ZERO,
    **dict.fromkeys((sp.re, sp.conjugate, sp.UnevaluatedExpr), lambda u: u),
}
_FUNCTIONS = {getattr(sp, name): name for name in FUNCTIONS if isinstance(getattr(sp, name, None), type)}
_FUNCTIONS |= {sp.Abs: "abs", sp.Max: "max", sp.Min: "min", sp.Mod: "mod"}
