"""Checks that each name means one thing, and that each index stays where sympy took it to be."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import sympy as sp
from sympy.assumptions import AppliedPredicate
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from verify.claims.indexed import ForAll
from verify.claims.places import Malformed
from verify.proofs.reading.parts import BINDERS, INDICES, Range, Scope, free_in, parts, ranges_in, ranges_of

Placed = Sequence[tuple[sp.Basic, str]]  # Expressions, each with its file:line.
Follows = Callable[
    [Boolean, Sequence[Boolean]], bool
]  # Whether the first is shown to follow from the others.

# What each of an index's assumptions says of it. The first that it has is the strongest.
_SIGNS: dict[str, Callable[[sp.Expr], Boolean]] = {
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "zero": lambda x: sp.Eq(x, 0),
    "nonnegative": lambda x: x >= 0,
    "nonpositive": lambda x: x <= 0,
    "nonzero": lambda x: sp.Ne(x, 0),
}


def require_one_meaning_for_each_name(expressions: Placed) -> None:
    meanings: dict[tuple[str, bool], tuple[object, int]] = {}
    for whole, place in expressions:
        for node, scope in parts(whole):
            if isinstance(node, sp.Dummy) or not (named := _named(node)):
                continue
            name, owner, count = named
            indices = [outer.index for outer in scope if str(outer.index) == name and not count]
            indices = [index for index in indices if not isinstance(index, sp.Dummy)]
            other, other_count = (
                (indices[-1], 0) if indices else meanings.setdefault((name, count > 0), (owner, count))
            )
            if other_count != count:
                raise Malformed(
                    f"`{name}` has {other_count} indices in one place and {count} in another. Rename one.",
                    place,
                )
            if other != owner:
                raise _namesakes(name, place)


def require_suitable_shapes(expressions: Placed) -> None:
    for whole, place in expressions:
        for node, scope in parts(whole):
            for first, second in _sizes_that_must_agree(node):
                if first != second:
                    raise Malformed(
                        f"the shapes in `{node}` do not fit: {first} is not {second}. Is a .T missing?",
                        place,
                    )
            if isinstance(node, MatrixElement):
                for index, size in zip(node.indices, node.parent.shape, strict=True):
                    _require_a_place(index, size, scope, place)


def require_ranges_within_assumptions(whole: sp.Basic, place: str, follows: Follows) -> None:
    for inner, scope in ranges_in(whole):
        if not _stays_within(inner, scope, follows):
            raise Malformed(
                f"the range {inner} is not shown to stay within the assumptions of `{inner.index}`, by "
                "which sympy has already simplified. Give the index a symbol with fewer assumptions, or "
                "assume what keeps the range within them.",
                place,
            )


def require_bound_or_free(sides: Sequence[sp.Basic], hypotheses: Sequence[Boolean], place: str) -> None:
    for whole in (*sides, *hypotheses):
        _require_no_freed_index(whole, place)
    for index in sorted(_bound_in(*sides) & free_in(*sides), key=str):
        if not any(_pins(hypothesis, index) for hypothesis in hypotheses):
            raise Malformed(
                f"`{index}` is an index in one place and free in another. Sum over it there too, or use "
                f"another symbol, or assume its range, as in verify.assume({index} <= n).",
                place,
            )


def for_every_index(
    hypothesis: Boolean, place: str, sides: Sequence[sp.Basic], others: Sequence[Boolean]
) -> Boolean:
    """Over the range of each index in it that only the claim's sums bind."""
    free, everything = free_in(*sides), sp.Tuple(*sides)
    loose = free_in(hypothesis) - free
    wanted: dict[sp.Symbol, Range] = {}
    for index in sorted(loose, key=str):
        uses = [
            _with_its_outer_ranges(inner, scope)
            for inner, scope in ranges_in(everything)
            if inner.index == index and inner.is_discrete
        ]
        if len({tuple(map(str, use)) for use in uses}) > 1:
            written = ", ".join(map(str, reversed(uses[0])))
            raise Malformed(
                f"`{index}` has several ranges in the claim, so say which one this hypothesis covers, as in "
                f"verify.for_all({hypothesis}, {written}).",
                place,
            )
        if uses:
            wanted |= {inner.index: inner for inner in uses[0]}
        elif any(
            str(inner.index) == str(index) and inner.index != index for inner, _ in ranges_in(everything)
        ):
            raise _namesakes(str(index), place)
        elif index in _subscripts(hypothesis) and not any(_pins(other, index) for other in others):
            raise Malformed(
                f"`{index}` has no range, so this hypothesis is about one unknown term. Write "
                f"verify.for_all({hypothesis}, ({index}, first, last)).",
                place,
            )
    limits = [sp.Tuple(inner.index, *inner.ends) for inner in reversed(wanted.values())]
    return ForAll(hypothesis, *limits) if limits else hypothesis


def _named(node: sp.Basic) -> tuple[str, object, int] | None:
    """Its name, what bears that name, and how many indices it has."""
    if isinstance(node, sp.Indexed):
        return str(node.base.label), node.base, len(node.indices)
    if isinstance(node, AppliedUndef):
        return node.name, node.func, len(node.args)
    if isinstance(node, sp.MatrixSymbol):
        return node.name, node, 2
    return (node.name, node, 0) if isinstance(node, INDICES) else None


def _namesakes(name: str, place: str) -> Malformed:
    return Malformed(
        f"two symbols are called `{name}`, with different assumptions or shapes. Define it once.",
        place,
    )


def _sizes_that_must_agree(node: sp.Basic) -> list[tuple[sp.Expr, sp.Expr]]:
    """sympy lets them pass if they might be equal."""
    shapes = [part.shape for part in node.args if isinstance(part, sp.MatrixExpr)]
    if isinstance(node, sp.MatMul):
        return [(left[1], right[0]) for left, right in pairwise(shapes)]
    if isinstance(node, sp.MatAdd | sp.Rel):
        return [sizes for left, right in pairwise(shapes) for sizes in zip(left, right, strict=True)]
    return shapes if isinstance(node, sp.Trace | sp.Determinant | sp.MatPow | AppliedPredicate) else []


def _require_a_place(index: sp.Expr, size: sp.Expr, scope: Scope, place: str) -> None:
    for outer in reversed(scope):
        if outer.is_discrete and index.has(outer.index):
            values = [index.xreplace({outer.index: end}) for end in outer.ends]
            if any(value.is_negative or (value - size).is_nonnegative for value in values):
                raise Malformed(
                    f"the range {outer} leaves the matrix, whose entries count from 0 to {size - 1}.", place
                )
            return


def _stays_within(inner: Range, scope: Scope, follows: Follows) -> bool:
    index = inner.index
    is_sparse = index.is_even or index.is_odd or index.is_prime or index.is_integer is False
    at_infinity = inner.binder is sp.Limit and inner.ends[0].is_infinite
    if is_sparse if inner.is_discrete else (index.is_rational or index.is_irrational) and not at_infinity:
        return False
    sign = next((sign for name, sign in _SIGNS.items() if getattr(index, f"is_{name}")), None)
    if sign is None:
        return True
    if inner.binder is sp.Limit:
        return _approaches_within(sign, inner, scope, follows)
    first, last = inner.ends
    if inner.is_discrete and sp.true in (
        sign(first) & (index.is_nonnegative is True),
        sign(last) & (index.is_nonpositive is True),
    ):
        return True
    if not inner.is_discrete and _lies_on_its_side(index, inner.ends):
        return True
    x = sp.Dummy(str(index), **{"integer" if inner.is_discrete else "real": True})
    return follows(sign(x), [*map(_inside, scope), _inside(inner._replace(index=x))])


def _lies_on_its_side(index: sp.Symbol, ends: Sequence[sp.Expr]) -> bool:
    """An integral does not depend on its integrand at the ends."""
    sides = [side for side in ("nonnegative", "nonpositive") if getattr(index, f"is_{side}")]
    return len(sides) == 1 and all(getattr(end, f"is_extended_{sides[0]}") for end in ends)


def _approaches_within(
    sign: Callable[[sp.Expr], Boolean], limit: Range, scope: Scope, follows: Follows
) -> bool:
    point, direction = limit.ends
    index, around = limit.index, [*map(_inside, scope)]
    if point.is_infinite or not (index.is_nonnegative or index.is_nonpositive):
        return not point.is_infinite or sign(point) is sp.true
    distance, inward = (point, "+") if index.is_nonnegative else (-point, "-")
    return follows(distance >= 0 if str(direction) == inward else distance > 0, around)


def _inside(of: Range) -> Boolean:
    """Its ends have been seen to suit the index's assumptions, or the index has none."""
    if of.binder is sp.Limit:
        return sp.true
    x, (first, last) = of.index, of.ends
    return (
        (first <= x) & (x <= last)
        if of.is_discrete
        else ((first < x) & (x < last)) | ((last < x) & (x < first))
    )


def _require_no_freed_index(whole: sp.Basic, place: str) -> None:
    """Its mark is a Piecewise whose condition has an index that sums in its branches bind."""
    for node, scope in parts(whole):
        if isinstance(node, sp.Piecewise) and all(value.has(*BINDERS) for value, _ in node.args):
            values, conditions = zip(*node.args, strict=True)
            bound = set.intersection(*(_bound_in(value) for value in values)) - {
                outer.index for outer in scope
            }
            for index in sorted(bound & free_in(*conditions), key=str):
                raise Malformed(
                    f"sympy has moved a Piecewise out of the sum over `{index}`. Build that sum inside the "
                    "claim's function, or write sp.KroneckerDelta.",
                    place,
                )


def _bound_in(*wholes: sp.Basic) -> set[sp.Symbol]:
    return {inner.index for whole in wholes for inner, _ in ranges_in(whole) if inner.is_discrete}


def _subscripts(whole: sp.Basic) -> set[sp.Symbol]:
    return free_in(
        *(index for node in whole.atoms(sp.Indexed, AppliedUndef, MatrixElement) for index in _indices(node))
    )


def _indices(node: sp.Basic) -> Sequence[sp.Expr]:
    return tuple(node.args if isinstance(node, AppliedUndef) else node.indices)


def _pins(hypothesis: Boolean, index: sp.Symbol) -> bool:
    """Whether it says where the index lies, as `s <= S` does, or has it as the end of a range."""
    ends = [end for node in hypothesis.atoms(*BINDERS) for inner in ranges_of(node) for end in inner.ends]
    pinning = [part for part in sp.And.make_args(hypothesis) if index not in _subscripts(part)]
    return index in free_in(hypothesis) & free_in(*pinning, *ends)


def _with_its_outer_ranges(inner: Range, scope: Scope) -> list[Range]:
    """The range, after those on whose indices its ends depend."""
    needed = [inner]
    for outer in reversed(scope):
        if outer.is_discrete and any(outer.index in free_in(*later.ends) for later in needed):
            needed.insert(0, outer)
    return needed
