"""One sympy expression or relation as a term."""

from collections.abc import Callable, Collection, Mapping
from fractions import Fraction

import sympy as sp
from sympy.assumptions import AppliedPredicate
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import ITE, BooleanAtom
from sympy.matrices.expressions.matexpr import MatrixElement

from verify.claims.assumptions import Undecided
from verify.claims.indexed import ForAll, MaxOver, MinOver
from verify.claims.places import Malformed
from verify.proofs.kernel import matrices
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

MAX_FACTORS = 8  # A power of a matrix up to this one is read as a product.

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
        if node.is_Matrix:
            return self._one_by_one(node, scope)
        if node.is_Relational and any(side.is_Matrix for side in node.args):
            return self._between_matrices(node, scope)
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

    def matrix(self, node: sp.Basic, scope: Scope | None = None) -> Term:
        """A number counts as a 1 by 1 matrix."""
        scope = scope or {}
        if not node.is_Matrix:
            return matrices.scaled(self(node, scope), matrices.identity(1))
        if node.func in _OF_SIZES:
            return _OF_SIZES[node.func](*(self._end(size, scope) for size in node.args))
        if node.func in _OF_MATRICES:
            return _OF_MATRICES[node.func](*(self.matrix(part, scope) for part in node.args))
        if node.func in _MATRICES:
            return _MATRICES[node.func](self, node, scope)
        raise Unreadable(node)

    def element(self, side: sp.Basic, row: Term, column: Term, scope: Scope | None = None) -> Term:
        """A number stands for every entry of the other side."""
        if not side.is_Matrix or side.shape == (1, 1):
            return self(side, scope)
        return matrices.entry(self.matrix(side, scope), row, column)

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
        i, j = (self(part, scope) for part in node.args[:2])
        if node.delta_range is not None and node.delta_range[0] == 0:  # An entry of an identity.
            return matrices.entry(matrices.identity(self._end(node.delta_range[1] + 1, scope)), i, j)
        return branch(eq(i, j), 1, 0)

    # Matrices.

    def _one_by_one(self, node: sp.MatrixExpr, scope: Scope) -> Term:
        if node.shape != (1, 1):
            raise Unreadable(node)
        if isinstance(node, sp.MatPow):
            return self(node.base, scope) ** self(node.exp, scope)
        return matrices.trace(self.matrix(node, scope))

    def _between_matrices(self, node: sp.Rel, scope: Scope) -> Term:
        """An inequality holds entry by entry."""
        relation, shape = _OPERATIONS[node.func], shape_of(*node.args)
        if shape == (1, 1):
            return relation(*(self(side, scope) for side in node.args))
        if node.func in (sp.Eq, sp.Ne):
            equal = matrices.same(*(self.matrix(side, scope) for side in node.args))
            return equal if node.func is sp.Eq else negation(equal)
        rows, columns = (self._end(size, scope) for size in shape)

        def in_row(i: Term) -> Term:
            return over(
                "all",
                0,
                columns - 1,
                lambda j: relation(*(self.element(side, i, j, scope) for side in node.args)),
            )

        return over("all", 0, rows - 1, in_row)

    def _named_matrix(self, node: sp.MatrixSymbol, scope: Scope) -> Term:
        read = matrices.matrix(node.name, *(self._end(size, scope) for size in node.shape))
        self.symbols.setdefault((node.name, 2), (read, node))
        return read

    def _matrix_product(self, node: sp.MatMul, scope: Scope) -> Term:
        numbers = [self(part, scope) for part in node.args if not part.is_Matrix]
        factors = [self.matrix(part, scope) for part in node.args if part.is_Matrix]
        return matrices.scaled(times(*numbers), matrices.dot(*factors))

    def _matrix_power(self, node: sp.MatPow, scope: Scope) -> Term:
        if node.shape == (1, 1):
            return matrices.scaled(self._one_by_one(node, scope), matrices.identity(1))
        base, exponent = self.matrix(node.base, scope), self(node.exp, scope)
        if not is_whole(exponent):
            raise Unreadable(node)
        if exponent.value and abs(exponent.value) <= MAX_FACTORS:
            factor = base if exponent.value > 0 else matrices.inverse(base)
            return matrices.dot(*[factor] * abs(exponent.value.numerator))
        return matrices.matrix_power(base, exponent)

    def _slice(self, node: sp.MatrixSlice, scope: Scope) -> Term:
        """One row, one column, or both."""
        whole = self.matrix(node.parent, scope)
        picks = []
        for (start, stop, step), size, count in zip(
            node.args[1:], node.parent.shape, whole.shape, strict=True
        ):
            if step != 1 or (stop - start != 1 and (start, stop) != (0, size)):
                raise Unreadable(node)
            picks.append([matrices.unit(count, self(start, scope))] if stop - start == 1 else [])
        return matrices.dot(*map(matrices.transpose, picks[0]), whole, *picks[1])

    def _matrix_entry(self, node: MatrixElement, scope: Scope) -> Term:
        if node.parent.shape == (1, 1) and node.indices == (0, 0):
            return self(node.parent, scope)
        return matrices.entry(self.matrix(node.parent, scope), self(node.i, scope), self(node.j, scope))

    def _property(self, node: AppliedPredicate, scope: Scope) -> Term:
        if node.function not in _PROPERTIES or not node.arguments[0].is_Matrix:
            raise Unreadable(node)
        return _PROPERTIES[node.function](self.matrix(node.arguments[0], scope))


def shape_of(*sides: sp.Basic, place: str = "") -> tuple[sp.Expr, sp.Expr]:
    """That of the matrices among the sides of a comparison."""
    shapes = list(dict.fromkeys(side.shape for side in sides if side.is_Matrix)) or [(sp.S.One, sp.S.One)]
    if len(shapes) > 1:
        raise Malformed(
            f"the two sides have the shapes {shapes[0]} and {shapes[1]}, which must be the same.", place
        )
    rows, columns = shapes[0]
    return rows, columns


def assumed(use: Term, written: sp.Basic) -> Term:
    """What the assumptions of a sympy symbol, or of a sequence, say of this use of it."""
    signs, parities = (
        [fact for name, fact in table.items() if getattr(written, f"is_{name}")]
        for table in (_SIGNS, _PARITIES)
    )
    return both(*(strongest(use) for strongest in signs[:1] + parities))


_SIGNS: dict[str, Callable[[Term], Term]] = {
    "prime": lambda use: le(2, use),
    "extended_positive": lambda use: le(1, use) if use.head == "whole" else lt(0, use),
    "extended_negative": lambda use: le(use, -1) if use.head == "whole" else lt(use, 0),
    "zero": lambda use: eq(use, 0),
    "extended_nonnegative": lambda use: le(0, use),
    "extended_nonpositive": lambda use: le(use, 0),
    "extended_nonzero": lambda use: ne(use, 0),
}
_PARITIES: dict[str, Callable[[Term], Term]] = {
    "even": lambda use: eq(use, 2 * floor(use / 2)),
    "odd": lambda use: eq(use, 2 * floor(use / 2) + 1),
}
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
    MatrixElement: Reader._matrix_entry,
    sp.Trace: lambda read, node, scope: matrices.trace(read.matrix(node.arg, scope)),
    sp.Determinant: lambda read, node, scope: matrices.det(read.matrix(node.arg, scope)),
    AppliedPredicate: Reader._property,
}
_OF_SIZES: dict[type, Callable[..., Term]] = {
    sp.Identity: matrices.identity,
    sp.ZeroMatrix: matrices.zeros,
    sp.OneMatrix: lambda rows, columns: matrices.dot(
        matrices.ones(rows), matrices.transpose(matrices.ones(columns))
    ),
}
_OF_MATRICES: dict[type, Callable[..., Term]] = {
    sp.MatAdd: matrices.plus,
    sp.Transpose: matrices.transpose,
    sp.Adjoint: matrices.transpose,
}
_MATRICES: dict[type, Callable[[Reader, sp.Basic, Scope], Term]] = {
    sp.MatrixSymbol: Reader._named_matrix,
    sp.MatMul: Reader._matrix_product,
    sp.MatPow: Reader._matrix_power,
    sp.Inverse: Reader._matrix_power,
    sp.MatrixSlice: Reader._slice,
}
_PROPERTIES: dict[sp.Predicate, Callable[[Term], Term]] = {
    sp.Q.positive_definite: matrices.definite,
    sp.Q.symmetric: matrices.symmetric,
    sp.Q.invertible: lambda m: ne(matrices.det(m), 0),
    sp.Q.singular: lambda m: eq(matrices.det(m), 0),
    sp.Q.orthogonal: lambda m: both(
        matrices.same(matrices.dot(matrices.transpose(m), m), matrices.identity(m.shape[0])),
        matrices.same(matrices.dot(m, matrices.transpose(m)), matrices.identity(m.shape[0])),
    ),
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
    sp.im: lambda u: Term("*", (ZERO, u)),  # It keeps the condition that u is real.
    **dict.fromkeys((sp.re, sp.conjugate, sp.UnevaluatedExpr), lambda u: u),
}
_FUNCTIONS = {getattr(sp, name): name for name in FUNCTIONS if isinstance(getattr(sp, name, None), type)}
_FUNCTIONS |= {sp.Abs: "abs", sp.Max: "max", sp.Min: "min", sp.Mod: "mod"}
