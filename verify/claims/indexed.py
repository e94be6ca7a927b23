"""What sympy lacks for sequences of any length: "for every index", and the largest or least term."""

from collections.abc import Sequence
from typing import ClassVar, Self

import sympy as sp
from sympy.logic.boolalg import Boolean
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

Limit = Sequence[sp.Expr | int]  # (index, first, last)


class OverRange(sp.Basic):  # type: ignore[misc]
    """A body and its limits, laid out as in `sp.Sum`: the first limit is the innermost."""

    spelling: ClassVar[str]

    @property
    def function(self) -> sp.Basic:
        return self.args[0]

    @property
    def limits(self) -> tuple[sp.Tuple, ...]:
        return tuple(self.args[1:])

    @property
    def bound_symbols(self) -> list[sp.Symbol]:
        return [index for index, _, _ in self.limits]

    @property
    def free_symbols(self) -> set[sp.Basic]:
        free = set(self.function.free_symbols)
        for index, first, last in self.limits:
            free = (free - {index}) | first.free_symbols | last.free_symbols
        return free

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> Self:
        """A bound index is not the symbol of that name outside, so it is neither replaced nor captured."""
        body, limits = self.function, [list(limit) for limit in self.limits]
        for limit in reversed(limits):
            index = limit[0]
            limit[1:] = [end._subs(old, new) for end in limit[1:]]
            if index in old.free_symbols:
                break
            if index in new.free_symbols and self.has(old):
                raise ValueError(f"{new} cannot be put under an index that is also called {index}")
        else:
            body = body._subs(old, new)
        return type(self)(body, *(sp.Tuple(*limit) for limit in limits))

    def _sympystr(self, printer: StrPrinter) -> str:
        return f"{self.spelling}({', '.join(printer._print(part) for part in self.args)})"

    def _ranges(self, printer: LatexPrinter) -> list[str]:
        return [
            r" \le ".join(printer._print(part) for part in (first, index, last))
            for index, first, last in reversed(self.limits)
        ]


class ForAll(OverRange, Boolean):  # type: ignore[misc]
    spelling = "for_all"

    def __bool__(self) -> bool:
        raise TypeError("for_all has no truth value: pass it to verify.assume")

    def _latex(self, printer: LatexPrinter) -> str:
        return rf"{printer._print(self.function)} \text{{ for }} {', '.join(self._ranges(printer))}"


class Extremum(OverRange, sp.Expr):  # type: ignore[misc]
    is_commutative = True
    is_real = True
    is_number = False
    precedence = 60  # As tight as a power, so that a product brackets nothing but its sums.

    def _latex(self, printer: LatexPrinter) -> str:
        operator = self.spelling.removesuffix("_over")
        ranges, term = ", ".join(self._ranges(printer)), printer._print(self.function)
        return rf"\{operator}_{{{ranges}}} \left({term}\right)"


class MaxOver(Extremum):
    spelling = "max_over"


class MinOver(Extremum):
    spelling = "min_over"


def for_all(relation: Boolean | bool, *limits: Limit) -> Boolean:
    """The hypothesis that `relation` holds at every index, for `verify.assume`.

    limits: Each is (index, first, last), as in `sp.Sum`. Terms outside these ranges stay free.

    >>> import sympy as sp, verify
    >>> r, (t, n) = sp.IndexedBase("r"), sp.symbols("t n", positive=True, integer=True)
    >>> verify.for_all(r[t] <= 1, (t, 1, n))
    for_all(r[t] <= 1, (t, 1, n))
    """
    body = sp.sympify(relation) if isinstance(relation, bool) else relation
    if not isinstance(body, Boolean) and hasattr(body, "_sympy_"):
        body = body._sympy_()
    if not isinstance(body, Boolean) or body.is_Symbol:
        raise TypeError(f"for_all takes a relation, such as a[t] <= 1 or sp.Eq(a[t], 0), not {relation}")
    return ForAll(body, *_nested(limits, "for_all"))


def max_over(term: sp.Expr, *limits: Limit) -> sp.Expr:
    """The largest value of `term` over its indices. It is defined if no range is empty.

    limits: Each is (index, first, last), as in `sp.Sum`.

    >>> import sympy as sp, verify
    >>> q, (a, A) = sp.IndexedBase("q"), sp.symbols("a A", positive=True, integer=True)
    >>> verify.max_over(q[a], (a, 1, A)) >= q[1]
    max_over(q[a], (a, 1, A)) >= q[1]
    """
    return MaxOver(_number(term, "max_over"), *_nested(limits, "max_over"))


def min_over(term: sp.Expr, *limits: Limit) -> sp.Expr:
    """The least value of `term` over its indices. The `limits` are as for `max_over`.

    >>> import sympy as sp, verify
    >>> q, (a, A) = sp.IndexedBase("q"), sp.symbols("a A", positive=True, integer=True)
    >>> verify.min_over(q[a], (a, 1, A))
    min_over(q[a], (a, 1, A))
    """
    return MinOver(_number(term, "min_over"), *_nested(limits, "min_over"))


def _number(term: sp.Expr, caller: str) -> sp.Expr:
    term = sp.sympify(term, strict=True)
    if isinstance(term, sp.MatrixExpr) and term.shape == (1, 1):
        return term[0, 0]
    if not isinstance(term, sp.Expr) or term.is_Matrix or isinstance(term, sp.IndexedBase):
        raise TypeError(f"{caller} takes a number that depends on the index, such as q[a], not {term}")
    return term


def _nested(limits: Sequence[Limit], caller: str) -> list[sp.Tuple]:
    """The limits, innermost first. A range that depends on another index lies inside it, in either order."""
    if not limits or not all(_is_limit(limit) for limit in limits):
        raise TypeError(f"{caller} needs each index as (symbol, first, last), such as (t, 1, n)")
    waiting = [sp.Tuple(*limit) for limit in limits]
    if len({index for index, _, _ in waiting}) < len(waiting):
        raise ValueError(f"{caller} has one index twice: give each range an index of its own")
    nested = []
    while waiting:
        needed = sp.Tuple(*(limit[1:] for limit in waiting)).free_symbols
        innermost = next((limit for limit in waiting if limit[0] not in needed), None)
        if innermost is None:
            raise ValueError(f"the range of an index of {caller} depends on that index itself")
        nested.append(innermost)
        waiting.remove(innermost)
    return nested


def _is_limit(limit: object) -> bool:
    return isinstance(limit, tuple | list | sp.Tuple) and len(limit) == 3 and isinstance(limit[0], sp.Symbol)
