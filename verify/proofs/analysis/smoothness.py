"""Where an expression is defined, continuous and differentiable."""

from collections.abc import Iterable, Iterator, Sequence

import sympy as sp
from sympy import Expr, Rel
from sympy.logic.boolalg import Boolean

from verify.proofs.orders import table
from verify.proofs.orders.side_conditions import follows, is_defined, le, lt

Hypotheses = Sequence[Boolean]


def all_follow(relations: Iterable[Boolean], given: Hypotheses) -> bool:
    return all(follows(relation, given) for relation in relations)


def by_definition(e: Expr) -> Expr:
    """Without the functions that the table defines through others."""
    while (unfolded := e.replace(lambda part: table.definition(part) is not None, table.definition)) != e:
        e = unfolded
    return e


def differentiability(f: Expr, x: sp.Symbol) -> list[Rel] | None:
    """Open conditions under which f has derivatives of every order in x. None if it has a kink or a jump."""
    conditions = []
    for part in _parts_with(x, f):
        if part.is_Pow:
            conditions += table.domain(part) if part.exp.is_Integer else [lt(0, part.base)]
        elif table.is_smooth(part):
            conditions += table.interior(part)
        elif not (part.is_Add or part.is_Mul or part == x):
            return None
    return conditions


def is_smooth(f: Expr, x: sp.Symbol, given: Hypotheses) -> bool:
    """At every point that meets the hypotheses."""
    conditions = differentiability(f, x)
    return conditions is not None and all_follow(conditions, given) and is_defined(f, given)


def is_continuous(f: Expr, x: sp.Symbol, given: Hypotheses) -> bool:
    """On the points that meet the hypotheses. Of the smooth functions, only 0^x has a jump in its domain."""
    if differentiability(f, x) is None or not is_defined(f, given):
        return False
    powers = [part for part in _parts_with(x, f) if part.is_Pow and not part.exp.is_integer]
    powers += [part for part in _parts_with(x, f) if part.is_Pow and x in part.exp.free_symbols]
    return all(follows(lt(0, power.base), given) or follows(lt(0, power.exp), given) for power in powers)


def between(low: Expr, x: sp.Symbol, high: Expr, strictly: bool) -> list[Rel]:
    """An infinite end says nothing."""
    relation = lt if strictly else le
    return [relation(a, b) for a, b in ((low, x), (x, high)) if a is not -sp.oo and b is not sp.oo]


def _parts_with(x: sp.Symbol, e: Expr) -> Iterator[Expr]:
    """Each after its own parts."""
    if x in e.free_symbols:
        for part in e.args:
            yield from _parts_with(x, part)
        yield e
