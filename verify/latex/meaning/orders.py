"""A link that ends in O(.)."""

import sympy as sp

from verify.claims.comparison import Comparison
from verify.latex.meaning.context import Context
from verify.latex.meaning.definedness import is_plainly_nonnegative
from verify.latex.meaning.functions import ORDER, ORDER_TILDE, ORDERS
from verify.latex.notation.atoms import Atom, spelled
from verify.proofs.orders.statement import big_o, big_o_tilde


def order(context: Context, left: sp.Expr, sign: Atom, right: sp.Expr) -> Comparison:
    """f + O(g) = h + O(k) says that |f - h| + g is O(k). With <=, only the excess of f over h counts."""
    (f, lefts), (h, rights) = _parted(left), _parted(right)
    kinds = {term.func for term in rights}
    loses_logarithms = kinds == {ORDER} and any(term.func is ORDER_TILDE for term in lefts)
    is_nested = sp.Tuple(f, h, _size(lefts), _size(rights)).has(*ORDERS)
    if (
        len(kinds) != 1
        or loses_logarithms
        or is_nested
        or f.is_Matrix
        or sign.text not in ("=", r"\in", r"\le")
    ):
        raise sign.refusal(r"an order is read as f = O(g), f \le O(g) or f = h + O(g): write it so")
    excess = f - h
    if not is_plainly_nonnegative(excess) and (lefts or sign.text == r"\le"):
        excess = sp.Max(excess, 0, evaluate=False) if sign.text == r"\le" else sp.Abs(excess, evaluate=False)
    compare = big_o if kinds == {ORDER} else big_o_tilde
    return compare(excess + _size(lefts), _size(rights), *_growing(context, sign))


def _parted(side: sp.Expr) -> tuple[sp.Expr, list[sp.Expr]]:
    """What is not an order, and the orders that are added to it."""
    orders = [term for term in sp.Add.make_args(side) if term.func in ORDERS]
    return side - sp.Add(*orders) if orders else side, orders


def _size(orders: list[sp.Expr]) -> sp.Expr:
    return sp.Add(*(term.args[0] for term in orders))


def _growing(context: Context, at: Atom) -> list[sp.Expr]:
    if not context.scope.growing:
        raise at.refusal("an order needs the symbols that grow: add a comment such as `% hcb grow T, K`")
    context.notes.ended_in_side.clear()
    symbols = [context.value([letter], letter) for letter in context.scope.growing]
    for letter, symbol in zip(context.scope.growing, symbols, strict=True):
        if not symbol.is_Symbol:
            raise letter.refusal(
                f"{spelled([letter])} cannot grow: name symbols that are declared as numbers"
            )
    return symbols
