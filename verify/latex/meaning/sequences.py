"""Which terms of which sequences a claim uses."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sympy as sp

from verify.latex.meaning.binders import bearing_on, parts_of
from verify.latex.meaning.context import Context, Limits
from verify.latex.meaning.scope import Declaration
from verify.latex.notation.atoms import spelled


class Use(NamedTuple):
    sequence: Declaration
    indices: tuple[sp.Expr, ...]
    limits: Limits  # The ranges that its indices run over.


def uses_in(context: Context, formulas: Sequence[sp.Basic]) -> list[Use]:
    """With every term of a sequence of vectors that has been read so far."""
    owners = {symbol: declaration for declaration, symbol in context.symbols.declared.items()}
    numbers = [
        Use(owners[part.base], tuple(part.indices), bearing_on(part, limits))
        for formula in formulas
        for part, limits in parts_of(formula)
        if isinstance(part, sp.Indexed)
    ]
    vectors = [Use(sequence, indices, ()) for sequence, indices in context.symbols.vectors]
    return list(dict.fromkeys(numbers + vectors))


def require_names_apart(context: Context, uses: Iterable[Use]) -> None:
    """`x_0` is a name of its own, so it must not also be a term of `x_t` that is in use."""
    subscripted = [each for each in context.scope.names.values() if each.name.sub]
    for use in uses:
        for named in subscripted:
            if named.name.with_indices(1) == use.sequence.name and _may_be(context, use, named.name.sub):
                raise named.atom.refusal(
                    f"{named.name} is a name of its own and also a term of {spelled([use.sequence.atom])}: "
                    "state what holds of the term by `% hcb assume`, or rename one of them"
                )


def _may_be(context: Context, use: Use, subscript: str) -> bool:
    symbols = {str(declaration.name): symbol for declaration, symbol in context.symbols.declared.items()}
    index = sp.Integer(subscript) if subscript.isdecimal() else symbols.get(subscript)
    return index is not None and bool(index.is_integer) and not (use.indices[0] - index).is_nonzero
