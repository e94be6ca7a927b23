"""The conditions that sympy loses as it simplifies, as when x / x becomes 1."""

from collections.abc import Callable
from functools import lru_cache

import sympy as sp

from verify.proofs.reading.parts import BINDERS

Condition = tuple[Callable[..., sp.Basic], sp.Expr]  # Such as (sp.Ne, x), which compares x with 0.


def lost(own: frozenset[Condition], operands: list[sp.Basic], result: sp.Basic) -> list[sp.Basic]:
    """What an operation and its operands need in order to be defined, and its result does not show."""
    missing = own.union(*map(conditions, operands)) - conditions(result)
    relations = (relation(u, 0) for relation, u in missing if u.free_symbols)
    return sorted((relation for relation in relations if relation.is_Relational), key=sp.default_sort_key)


@lru_cache(maxsize=10_000)
def conditions(u: sp.Basic) -> frozenset[Condition]:
    """Those that hold wherever it is defined. A branch or a term of a sum may not be reached."""
    if isinstance(u, (sp.Piecewise, *BINDERS)):
        return frozenset()
    own = of_power(*u.as_base_exp()) if u.is_Pow else of_call(u.func, *u.args)
    own |= of_power(u.base, u.exp) if isinstance(u, sp.MatPow) else frozenset()
    return own.union(*(conditions(part) for part in u.args if isinstance(part, sp.Basic)))


def of_power(base: sp.Expr, exponent: sp.Expr) -> frozenset[Condition]:
    needed: set[Condition] = set()
    if exponent.is_negative and base.is_Matrix:
        needed.add((sp.Ne, sp.Determinant(base)))
    elif exponent.is_negative:
        needed |= {(sp.Ne, factor.base if factor.is_Pow else factor) for factor in sp.Mul.make_args(base)}
    if exponent.is_integer is False and not base.is_Matrix:
        needed.add((sp.Ge, base))
    return frozenset(needed)


def of_call(function: object, *arguments: sp.Basic) -> frozenset[Condition]:
    return frozenset({(sp.Gt, arguments[0])} if function is sp.log else ())
