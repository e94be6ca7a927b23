"""One hypothesis: its relations, and what they are about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.latex.meaning.binders import everywhere
from verify.latex.meaning.context import Context, Limits, Symbols
from verify.latex.meaning.definedness import lost
from verify.latex.meaning.functions import ORDERS
from verify.latex.meaning.letters import VaryingVector, domain, free_index
from verify.latex.meaning.names import Name, name_of
from verify.latex.meaning.ranges import Clause, bind, clauses_in, require_integers
from verify.latex.meaning.relations import conjuncts, require_plain_commas, with_commas
from verify.latex.meaning.scope import Declaration, Hypothesis
from verify.latex.meaning.sequences import Use, uses_in
from verify.latex.notation.atoms import Atom, Atoms, spelled
from verify.latex.notation.remarks import says_for

Slot = tuple[int, sp.Expr]  # Which of a sequence's indices a free index is, and what is added to it there.
Positions = Mapping[Declaration, tuple[Slot, ...]]


@dataclass(frozen=True)
class Outline:
    """What one reading of a hypothesis by itself shows."""

    about: frozenset[Declaration]
    free: tuple[Name, ...]  # It holds for any value of these indices.
    has_range: bool  # Whether it says for which of those values it is meant.
    positions: Positions | None  # Where they stand in each sequence. None if it ties one term to another.
    fixed: frozenset[Declaration]  # The declared symbols that it uses as indices.
    met_by: Declaration | None  # Some value of this symbol meets it, whatever the others are.


_outlines: WeakKeyDictionary[Hypothesis, Outline] = WeakKeyDictionary()


def relations_of(context: Context, hypothesis: Hypothesis) -> list[Boolean]:
    """Without those that the declarations already make true."""
    atoms, at = [atom for atom in hypothesis.atoms if atom.text != r"\quad"], hypothesis.atoms[0]
    cut = next((position for position, atom in enumerate(atoms) if says_for(atom)), len(atoms))
    stated = atoms[: cut - 1] if 0 < cut < len(atoms) and atoms[cut - 1].text == "," else atoms[:cut]
    ranged, letters = _for_each(context, atoms[cut:], stated) if atoms[cut:] else (context, [])
    try:
        return [everywhere(relation, ranged.limits) for relation in _stated(ranged, stated, at)]
    except VaryingVector:
        context.notes.needs.clear()
        single, in_range = _at_one_index(context, letters, ranged.limits[len(context.limits) :])
        return in_doubt([sp.Implies(in_range, relation) for relation in _stated(single, stated, at)], at)


def _at_one_index(context: Context, letters: list[Atom], limits: Limits) -> tuple[Context, Boolean]:
    """Vectors cannot run over a range. So its indices are left free, and this says when they are in it."""
    indices, bound = {}, dict(context.bound)
    for letter, limit in zip(letters, limits, strict=True):
        name = name_of(letter)
        indices[limit.symbol] = bound.setdefault(name, free_index(context, letter, name))
    ends = [
        (indices[index], first.xreplace(indices), last.xreplace(indices)) for index, first, last in limits
    ]
    in_range = sp.And(*((index >= first) & (index <= last) for index, first, last in ends))
    return replace(context, bound=bound), in_range


def _stated(context: Context, atoms: Atoms, at: Atom) -> list[Boolean]:
    require_plain_commas(atoms)
    relations = conjuncts(context, atoms, at)
    if sp.Tuple(*relations).has(*ORDERS):
        raise at.refusal(r"an order cannot be assumed: give its constant a name, as in f \le C T")
    return in_doubt(relations + lost(context, sp.Tuple(*relations), at), at)


def in_doubt(relations: Sequence[Boolean], at: Atom) -> list[Boolean]:
    if any(relation is sp.false for relation in relations):
        raise at.refusal("this is false for all values of its symbols as they are declared: mend one of them")
    return [relation for relation in relations if relation is not sp.true]


def _for_each(context: Context, ranges: Atoms, stated: Atoms) -> tuple[Context, list[Atom]]:
    """With the indices bound that have a range, and their letters."""
    word, *atoms = ranges
    letters: list[Atom] = []
    for clause in clauses_in(with_commas(atoms) or [word]):
        bound = bind(context, clause) if clause.atoms else (context, clause.letters)
        if bound is None:
            raise word.refusal(rf"{spelled(atoms)[:60]} is not a range: write t = 1, \dots, n or t \in [n]")
        for letter in bound[1]:
            _require_able_to_run(context, letter, clause)
        if clause.atoms:
            require_integers(clause, bound[1], stated)
            context, letters = bound[0], letters + bound[1]
    return context, letters


def _require_able_to_run(context: Context, letter: Atom, clause: Clause) -> None:
    r"""In `\text{ for } x \ge 0`, a real x is not meant to run over the integers."""
    declaration = context.scope.names.get(name_of(letter))
    if declaration is None:
        return
    if not clause.atoms or declaration.is_definition or not domain(context, declaration).is_whole:
        raise letter.refusal(f"{name_of(letter)} is declared as one number: run an index of another letter")


def outline_of(context: Context, hypothesis: Hypothesis) -> Outline:
    if hypothesis not in _outlines:
        alone = Context(context.evaluate, hypothesis.scope, Symbols())
        relations = relations_of(alone, hypothesis)
        declared, free, uses = dict(alone.symbols.declared), alone.notes.free, uses_in(alone, relations)
        indices = {index for use in uses for index in use.indices}
        _outlines[hypothesis] = Outline(
            about=frozenset(declared if relations else ()),
            free=tuple(free),
            has_range=free.keys() <= alone.notes.ranges.keys(),
            positions=_positions(uses, list(free.values())),
            fixed=frozenset(declaration for declaration, symbol in declared.items() if symbol in indices),
            met_by=_met_by(alone, hypothesis, relations),
        )
    return _outlines[hypothesis]


def _positions(uses: Sequence[Use], free: Sequence[sp.Symbol]) -> Positions | None:
    varying = {use.sequence for use in uses if sp.Tuple(*use.indices, *use.limits).has(*free)}
    positions: dict[Declaration, tuple[Slot, ...]] = {}
    for sequence, indices, _ in uses:
        if sequence not in varying:
            continue
        slots = tuple(filter(None, (_slot(symbol, indices) for symbol in free)))
        others = [index for position, index in enumerate(indices) if position not in dict(slots)]
        if len(slots) < len(free) or sp.Tuple(*others).has(*free):
            return None
        if positions.setdefault(sequence, slots) != slots:
            return None
    return positions


def _slot(symbol: sp.Symbol, indices: Sequence[sp.Expr]) -> Slot | None:
    shifts = enumerate(index - symbol for index in indices)
    return next(((position, shift) for position, shift in shifts if shift.is_Integer), None)


def _met_by(context: Context, hypothesis: Hypothesis, relations: list[Boolean]) -> Declaration | None:
    """So `k` in [K] says nothing of K, and a positive definite `V` nothing of its size."""
    if hypothesis.declares:
        return hypothesis.declares if domain(context, hypothesis.declares).is_inhabited is sp.true else None
    symbols = context.symbols.declared.items()
    return next((each for each, symbol in symbols if relations == [sp.Q.positive_definite(symbol)]), None)
