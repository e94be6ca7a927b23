"""The parts of a sympy expression, each with the ranges that enclose it."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp

from verify.claims.indexed import OverRange

DISCRETE = (sp.Sum, sp.Product, OverRange)
BINDERS = (*DISCRETE, sp.Integral, sp.Limit)
INDICES = (sp.Symbol, sp.Idx)


class Range(NamedTuple):
    index: sp.Symbol
    ends: tuple[sp.Expr, ...]  # First and last. Of a limit, the point and the direction.
    binder: type

    def __str__(self) -> str:
        return str((self.index, *self.ends))

    @property
    def is_discrete(self) -> bool:
        return issubclass(self.binder, DISCRETE)


Scope = tuple[Range, ...]  # The outermost first.


def ranges_of(binder: sp.Basic) -> Scope:
    """An integral with no ends binds nothing."""
    limits = [binder.args[1:]] if isinstance(binder, sp.Limit) else reversed(binder.limits)
    return tuple(Range(index, tuple(ends), type(binder)) for index, *ends in limits if len(ends) == 2)


def parts(whole: sp.Basic) -> list[tuple[sp.Basic, Scope]]:
    """Each once. Names, such as the label of a sequence, are not parts."""
    found: dict[tuple[sp.Basic, Scope], None] = {}
    waiting: list[tuple[sp.Basic, Scope]] = [(whole, ())]
    while waiting:
        if (part := waiting.pop()) not in found:
            found[part] = None
            waiting += _children(*part)
    return list(found)


def ranges_in(whole: sp.Basic) -> Iterator[tuple[Range, Scope]]:
    for node, scope in parts(whole):
        own = ranges_of(node) if isinstance(node, BINDERS) else ()
        yield from ((inner, (*scope, *own[:place])) for place, inner in enumerate(own))


def free_in(*wholes: sp.Basic) -> set[sp.Symbol]:
    return {
        node
        for whole in wholes
        for node, scope in parts(whole)
        if isinstance(node, INDICES) and all(node != outer.index for outer in scope)
    }


def _children(node: sp.Basic, scope: Scope) -> Iterator[tuple[sp.Basic, Scope]]:
    if isinstance(node, BINDERS):
        for inner in ranges_of(node):
            yield from ((end, scope) for end in (inner.ends[:1] if inner.binder is sp.Limit else inner.ends))
            scope = (*scope, inner)
        yield node.args[0], scope
    elif isinstance(node, sp.Indexed | sp.MatrixSymbol):
        yield from ((part, scope) for part in node.args[1:])
    elif not isinstance(node, sp.Idx | sp.IndexedBase):
        yield from ((part, scope) for part in node.args if isinstance(part, sp.Basic))
