"""The statement that was decided, as plain text and as LaTeX, made from the claim's own expressions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypedDict

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from verify.claims.comparison import Comparison, Numeric, Symbolic
from verify.proofs.orders.statement import BigO
from verify.proofs.reading.statement import counts_in

_RELATIONS = {"<": "<", "<=": r"\le", "==": "=", ">=": r"\ge", ">": ">"}
_SIGNS = {  # The strongest first.
    "positive": ("> 0", "> 0"),
    "negative": ("< 0", "< 0"),
    "zero": ("= 0", "= 0"),
    "nonnegative": (">= 0", r"\ge 0"),
    "nonpositive": ("<= 0", r"\le 0"),
    "nonzero": ("!= 0", r"\ne 0"),
}
_KINDS = ("prime", "composite", "even", "odd", "irrational", "transcendental")


class Shown(TypedDict):
    text: str
    latex: str


class Decided(TypedDict):
    comparisons: list[Shown]
    ranges: list[Shown]
    hypotheses: list[Shown]


def decided(links: Sequence[Comparison], hypotheses: Sequence[Boolean]) -> Decided:
    sides = [side for link in links if isinstance(link, Symbolic) for side in (link.left, link.right)]
    return Decided(
        comparisons=[comparison(link) for link in links],
        ranges=list(_ranges([*sides, *hypotheses])),
        hypotheses=[_shown(hypothesis) for hypothesis in hypotheses],
    )


def sides(link: Comparison) -> tuple[Shown, Shown]:
    assert isinstance(link, Symbolic | Numeric)
    left, right = (link.sides if isinstance(link, Numeric) else None) or (link.left, link.right)
    return _shown(left), _shown(right)


def comparison(link: Comparison) -> Shown:
    assert isinstance(link, Symbolic | Numeric)
    left, right = sides(link)
    if not isinstance(link, BigO):
        return Shown(
            text=f"{left['text']} {link.relation} {right['text']}",
            latex=f"{left['latex']} {_RELATIONS[link.relation]} {right['latex']}",
        )
    name, letter = ("O~", r"\tilde{O}") if link.hides_logs else ("O", "O")
    growing = [_shown(symbol) for symbol in link.growing]
    return Shown(
        text=f"{left['text']} = {name}({right['text']}) as {', '.join(x['text'] for x in growing)} -> oo",
        latex=rf"{left['latex']} = {letter}\left({right['latex']}\right) \text{{ as }} "
        rf"{', '.join(x['latex'] for x in growing)} \to \infty",
    )


def _shown(part: object) -> Shown:
    if isinstance(part, sp.Basic | sp.MatrixBase):
        return _printed(sp.S(part)).copy()
    text = np.array2string(np.asarray(part), threshold=20, separator=", ", formatter={"all": str})
    return Shown(text=text, latex=text)


@lru_cache(maxsize=256)
def _printed(part: sp.Basic) -> Shown:
    """Each side of a chain is shown several times, and sympy prints slowly."""
    return Shown(text=str(part), latex=sp.latex(part))


def _ranges(parts: list[sp.Basic]) -> Iterator[Shown]:
    """A symbol with no assumptions is real, and one that ends a range is an integer."""
    whole = sp.Tuple(*parts)
    uses = sorted(whole.atoms(sp.Indexed, AppliedUndef), key=sp.default_sort_key)
    families = {(use.base if use.is_Indexed else use.func): use for use in uses}
    labels = {use.base.label for use in uses if use.is_Indexed}
    counts = counts_in(parts)
    for x in sorted((x for x in whole.free_symbols - labels if isinstance(x, sp.Symbol)), key=str):
        yield _range(x, _shown(x), bool(x.is_integer or x in counts))
    for use in families.values():
        yield _range(use, _any_term(use), bool(use.is_integer))
    for m in sorted(whole.atoms(sp.MatrixSymbol), key=str):
        rows, columns = map(_shown, map(sp.S, m.shape))
        yield Shown(
            text=f"{m} is a real {rows['text']} by {columns['text']} matrix",
            latex=rf"{sp.latex(m)} \in \mathbb{{R}}^{{{rows['latex']} \times {columns['latex']}}}",
        )


def _any_term(use: sp.Indexed | AppliedUndef) -> Shown:
    count = len(use.indices if use.is_Indexed else use.args)
    dots, centred = ", ".join("." * count), ", ".join([r"\cdot"] * count)
    if use.is_Indexed:
        return Shown(text=f"{use.base}[{dots}]", latex=f"{{{sp.latex(use.base)}}}_{{{centred}}}")
    return Shown(text=f"{use.name}({dots})", latex=f"{sp.latex(sp.Symbol(use.name))}({centred})")


def _range(x: sp.Basic, name: Shown, is_integer: bool) -> Shown:
    if x.is_commutative is False:
        return Shown(
            text=f"{name['text']} does not commute", latex=rf"{name['latex']} \text{{ does not commute}}"
        )
    noun, letter = (
        ("an integer", "Z") if is_integer else ("rational", "Q") if x.is_rational else ("real", "R")
    )
    if x.is_complex and not x.is_real:
        noun, letter = "complex", "C"
    text, latex = f"{name['text']} is {noun}", rf"{name['latex']} \in \mathbb{{{letter}}}"
    for fact in [fact for fact in _SIGNS if getattr(x, f"is_{fact}")][:1]:
        text, latex = f"{text} {_SIGNS[fact][0]}", rf"{latex},\ {name['latex']} {_SIGNS[fact][1]}"
    for kind in [kind for kind in _KINDS if getattr(x, f"is_{kind}")]:
        text, latex = f"{text}, {kind}", rf"{latex}, \text{{ {kind}}}"
    return Shown(text=text, latex=latex)
