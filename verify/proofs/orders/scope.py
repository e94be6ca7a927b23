"""What a rule may ask about the expression around it. Each method raises Unsettled where no rule applies."""

from typing import Protocol

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean, BooleanAtom

from verify.proofs.orders.constants import Constants
from verify.proofs.orders.series import Arithmetic, Series
from verify.proofs.orders.signs import MEETING, Signs


class Scope(Protocol):
    """What is known once the variables are large."""

    variables: list[sp.Symbol]
    constants: Constants
    doubts: list[Expr]  # What may fail to be real. An answer holds wherever these are.

    def signs(self, e: Expr) -> Signs: ...
    def tends_to_infinity(self, e: Expr) -> bool: ...
    def along(self, variable: sp.Symbol) -> "SeriesScope": ...


class SeriesScope(Scope, Protocol):
    """With one variable, an expression has a series."""

    variable: sp.Symbol
    arithmetic: Arithmetic

    def of(self, e: Expr) -> Series: ...


def variables_in(scope: Scope, *expressions: sp.Basic) -> list[sp.Symbol]:
    symbols = sp.Tuple(*expressions).free_symbols
    return [variable for variable in scope.variables if variable in symbols]


def truth(condition: Boolean, scope: Scope) -> bool | None:
    """Whether the condition holds at every large point, or fails at every one. None if neither is known."""
    if isinstance(condition, BooleanAtom):
        return bool(condition)
    if isinstance(condition, sp.And | sp.Or):
        parts = [truth(part, scope) for part in condition.args]
        decisive = isinstance(condition, sp.Or)  # One true part decides an Or, and one false part an And.
        if decisive in parts:
            return decisive
        return None if None in parts else not decisive
    if not condition.is_Relational:
        return None
    signs, meeting = scope.signs(condition.lhs - condition.rhs), MEETING[condition.rel_op]
    if signs <= meeting:
        return True
    return None if signs & meeting else False
