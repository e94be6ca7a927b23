"""A sum or an integral, as the rules take it: a term, its variable and two ends."""

from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr

from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.scope import Scope
from verify.proofs.orders.signs import Signs

INDEX = sp.Dummy("k", positive=True, integer=True)
POINT = sp.Dummy("x", positive=True)
_ANY_NAME = sp.Dummy("k")
LEAST_LARGE = 3  # Past it, log log x is positive.


@dataclass(frozen=True)
class Total:
    """A sum takes k = low, low + 1, ... as far as `high`. It is 0 if there is no such k."""

    term: Expr
    k: sp.Symbol
    low: Expr
    high: Expr
    is_sum: bool

    def at(self, place: Expr) -> Expr:
        return self.term.xreplace({self.k: place})

    def of(self, term: Expr) -> "Total":
        """Another term on the same range."""
        return replace(self, term=term)

    @property
    def expression(self) -> Expr:
        return (sp.Sum if self.is_sum else sp.Integral)(self.term, (self.k, self.low, self.high))

    @property
    def variable(self) -> sp.Symbol:
        """A symbol for the large values of k."""
        return INDEX if self.is_sum and self.low.is_integer else POINT

    @property
    def key(self) -> tuple[Expr, Expr, Expr, bool]:
        """The same for two that differ only in the name of k."""
        return self.at(_ANY_NAME), self.low, self.high, self.is_sum

    @property
    def reaches_its_end(self) -> bool:
        """Otherwise the last index may fall short of `high`."""
        return not self.is_sum or bool((self.high - self.low).is_integer)


def certain_signs(e: Expr, scope: Scope) -> Signs:
    """At every value of the symbols that do not grow, and not only in the end. It must be defined there."""
    fixed = scope.along(sp.Dummy())
    large = {x: LEAST_LARGE + sp.Dummy(positive=True) for x in scope.variables}
    signs = fixed.signs(e.xreplace(large))
    if fixed.doubts:
        raise Unsettled("a term of a sum or an integral may be undefined")
    return signs
