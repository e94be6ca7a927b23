"""What follows "for" or "if" in a display. It is a hypothesis of that display alone."""

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.latex.meaning.assumed import in_doubt
from verify.latex.meaning.context import Context
from verify.latex.meaning.definedness import lost
from verify.latex.meaning.letters import index_value
from verify.latex.meaning.names import name_of
from verify.latex.meaning.ranges import Clause, bind, clauses_in
from verify.latex.meaning.relations import conjuncts, require_plain_commas
from verify.latex.notation.atoms import Atom, Atoms, has_sign


def condition(context: Context, atoms: Atoms) -> list[Boolean]:
    require_plain_commas(atoms)
    found: list[Boolean] = []
    for clause in clauses_in(atoms):
        if _gives_an_index(context, clause) and (bound := bind(context, clause)):
            found += _in_range(context, *bound)
        elif clause.atoms:
            others = [atom for letter in clause.letters for atom in (letter, Atom(",", letter.at))]
            found += conjuncts(context, [*others, *clause.atoms], atoms[0])
    return in_doubt(found + lost(context, sp.Tuple(*found), atoms[0]), atoms[0])


def _gives_an_index(context: Context, clause: Clause) -> bool:
    r"""As in `t = 1, \dots, n`, or in `k \in [K]` with k undeclared."""
    is_new = has_sign(clause.atoms[1:2], [r"\in"]) and not context.knows(name_of(clause.atoms[0]))
    return is_new or has_sign(clause.atoms, [r"\dots"])


def _in_range(context: Context, bound: Context, letters: list[Atom]) -> list[Boolean]:
    """An undeclared letter becomes a free index."""
    found = []
    for letter, (symbol, first, last) in zip(letters, bound.limits, strict=True):
        name = name_of(letter)
        context.notes.ranges.pop(name, None)
        if not context.knows(name):
            context.symbols.owners[symbol.name] = name
            context.notes.free[name] = symbol
        index = index_value(context, [letter], letter)
        found += [index >= first, index <= last]
    return found
