"""How to move a point onto the hypotheses: which symbol gives way to each, and in what order.

No draw meets an equation by chance, nor an inequality at each of 200 indices.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verify.proofs.kernel import matrices
from verify.proofs.kernel.functions import floor
from verify.proofs.kernel.terms import (
    ZERO,
    Refused,
    Term,
    at,
    call,
    eq,
    is_whole,
    le,
    over,
    real,
    shifted,
)
from verify.proofs.refuting import solving
from verify.proofs.refuting.estimates import Name, name_of
from verify.proofs.refuting.unknowns import Unknown, names_in

DEFINITE = ("definite", "semidefinite")


@dataclass(frozen=True)
class Constraint:
    """A relation that holds over the ranges of some binders, the outermost first."""

    binders: tuple[Term, ...]
    relation: Term

    @cached_property
    def formula(self) -> Term:
        formula = self.relation
        for binder in reversed(self.binders):
            formula = Term("all", (*binder.parts[:2], formula))
        return formula

    @property
    def is_equation(self) -> bool:
        return self.relation.head == "=="


class Move(NamedTuple):
    """Wherever the constraint fails, the target takes this value. All its indices move at once."""

    where: Constraint
    target: Term
    value: Term


class Option(NamedTuple):
    """One way to meet a constraint. The lowest rank is tried first."""

    rank: tuple[int, ...]
    name: Name
    moves: tuple[Move, ...]


class Stage(NamedTuple):
    """Symbols that are settled together. Its constraints read no symbol of a later stage."""

    names: frozenset[Name]
    constraints: tuple[Constraint, ...]
    moves: tuple[Move, ...]

    @property
    def equations(self) -> list[Constraint]:
        return [constraint for constraint in self.constraints if constraint.is_equation]


_DEFINITION, _WHOLE_SEQUENCE, _SIDE, _INSIDE, _NO_FORMULA = range(5)  # How the target occurs.


def plan(given: Sequence[Term], unknowns: Mapping[Name, Unknown], fixed: set[Name]) -> list[Stage]:
    movable = {name: unknown for name, unknown in unknowns.items() if name not in fixed}
    constraints = [constraint for hypothesis in given for constraint in _constraints((), hypothesis)]
    constraints = [_as_equation(constraint, constraints) for constraint in constraints]
    offers = {constraint: sorted(_options(constraint, movable), key=_rank) for constraint in constraints}
    chosen: dict[Constraint, Option] = {}
    for constraint in sorted((c for c in offers if offers[c]), key=lambda c: _urgency(c, offers[c])):
        if option := _choose(constraint, offers[constraint], chosen):
            chosen[constraint] = option
    return _in_order(chosen)


def _constraints(binders: tuple[Term, ...], formula: Term) -> Iterator[Constraint]:
    if formula.head == "and":
        for part in formula.parts:
            yield from _constraints(binders, part)
    elif formula.head == "all":
        yield from _constraints((*binders, formula), formula.parts[-1])
    elif formula.head == "same" and not binders:
        yield from _constraints((), _entry_by_entry(*formula.parts))
    elif formula.head in ("<", "<=", "==") or (formula.head in DEFINITE and not binders):
        yield Constraint(binders, formula)


def _as_equation(constraint: Constraint, others: Sequence[Constraint]) -> Constraint:
    """a <= b and b <= a leave no room between them."""
    if constraint.relation.head != "<=":
        return constraint
    left, right = sorted(constraint.relation.parts, key=lambda side: side.digest)
    pair = (Constraint(constraint.binders, le(*sides)).formula for sides in ((left, right), (right, left)))
    is_squeezed = {*pair} <= {other.formula for other in others}
    return Constraint(constraint.binders, eq(left, right)) if is_squeezed else constraint


def _entry_by_entry(a: Term, b: Term) -> Term:
    def entry(m: Term, i: Term, j: Term) -> Term:
        return real(str(m.label), i, j) if m.head == "matrix" else matrices.entry(m, i, j)

    def equation(i: Term, j: Term) -> Term:
        if a is matrices.transpose(b) or b is matrices.transpose(a):
            m = min(a, b, key=lambda side: side.size)
            return eq(entry(m, i, j), entry(m, call("min", i, j), call("max", i, j)))
        return eq(entry(a, i, j), entry(b, i, j))

    rows, columns = a.shape
    return over("all", 0, rows - 1, lambda i: over("all", 0, columns - 1, lambda j: equation(i, j)))


def _options(constraint: Constraint, movable: Mapping[Name, Unknown]) -> Iterator[Option]:
    relation = constraint.relation
    if relation.head in DEFINITE:
        (m,) = relation.parts
        for part in m.parts if m.head == "plus" else (m,):
            if part.head == "matrix":
                yield Option((0, _SIDE), name_of(part), (Move(constraint, part, m),))
        return
    try:
        yield from _single_targets(constraint, movable)
        yield from _sequence_targets(constraint, movable)
    except Refused:  # A formula for the root passes the kernel's limits.
        pass
    for name in sorted(names_in(relation) & movable.keys() if constraint.is_equation else ()):
        if not movable[name].is_whole:
            yield Option((1, _NO_FORMULA), name, ())


def _single_targets(constraint: Constraint, movable: Mapping[Name, Unknown]) -> Iterator[Option]:
    relation = constraint.relation
    for x in dict.fromkeys(solving.entries_in(relation)):
        if name_of(x) not in movable or (value := solving.root(relation, x)) is None:
            continue
        is_awkward = x.head == "whole" and not is_whole(value)
        is_shared = x.loose.bit_count() < len(constraint.binders)  # One target for many indices.
        if is_shared and constraint.is_equation:
            continue
        way = _INSIDE if x not in relation.parts else _DEFINITION if x.parts else _SIDE
        is_later = x is not relation.parts[0]
        rank = is_awkward and constraint.is_equation, _INSIDE if is_shared else way, is_later, value.size
        yield Option(rank, name_of(x), (Move(constraint, x, value),))


def _sequence_targets(constraint: Constraint, movable: Mapping[Name, Unknown]) -> Iterator[Option]:
    """Scale or shift a whole sequence, as weights are made to sum to 1."""
    relation = constraint.relation
    for side, other in (relation.parts, relation.parts[::-1]):
        sums = _sums_around(side)
        if not sums:
            continue
        body, depth = sums[-1].parts[-1], len(sums)
        where = Constraint((*constraint.binders, *sums), shifted(relation, depth))
        for x in dict.fromkeys(solving.entries_in(body)):
            name = name_of(x)
            if name not in movable or name in names_in(other) or x.loose.bit_count() < len(where.binders):
                continue
            if not (power := solving.degree(side, name)):
                continue
            unknown, slopes = movable[name], solving.coefficients(body, x) or []
            if len(slopes) == 2 and side is sums[0] and unknown.low < 0:
                total_slope = slopes[1]
                for binder in reversed(sums):
                    total_slope = Term("sum", (*binder.parts[:2], total_slope))
                moves = [Move(where, x, x + shifted((other - side) / total_slope, depth))]
            elif other is not ZERO:
                moves = [Move(where, x, x * shifted((other / side) ** (1 / power), depth))]
            else:
                continue
            if unknown.is_whole and constraint.is_equation:
                moves = _in_integers(moves[0], constraint, sums[0], other - side)
            yield Option((unknown.is_whole, _WHOLE_SEQUENCE, body is not x), name, tuple(moves))


def _in_integers(move: Move, constraint: Constraint, total: Term, shortfall: Term) -> list[Move]:
    """Round each count down, and give what is then missing to the first."""
    rounded = move._replace(value=floor(move.value))
    if total.parts[-1] is not move.target:
        return [rounded]
    first = at(total, total.parts[0])
    return [rounded, Move(constraint, first, first + shortfall)]


def _sums_around(u: Term) -> list[Term]:
    """The nested sums that hold all its sequences, as in 2 sqrt(sum of sums), the outermost first."""
    if u.head in ("sum", "max_over"):
        inner = u.parts[-1]
        return [u, *(_sums_around(inner) if inner.head == "sum" else ())]
    found = [sums for part in u.parts if u.head in ("*", "^", "abs") and (sums := _sums_around(part))]
    return found[0] if len(found) == 1 else []


def _rank(option: Option) -> tuple[tuple[int, ...], Name]:
    return option.rank, option.name


def _urgency(constraint: Constraint, options: list[Option]) -> tuple[bool, bool, tuple[int, ...], int]:
    """Equations choose first. A comparison with 0 is mostly a condition of definedness, and chooses last."""
    is_sign = ZERO in constraint.relation.parts
    return not constraint.is_equation, is_sign, options[0].rank[:2], len(options)


def _choose(constraint: Constraint, options: list[Option], chosen: dict[Constraint, Option]) -> Option | None:
    if constraint.is_equation and options[0].rank[:2] == (False, _DEFINITION):
        return options[0]  # As a recurrence or a Bellman equation defines its left side.
    settled = {option.name for other, option in chosen.items() if other.is_equation}
    sources = _sources(chosen)
    for option in options:
        read = names_in(constraint.formula) - {option.name}
        makes_a_circle = any(option.name in sources.get(name, ()) for name in read)
        if not makes_a_circle and (option.name not in settled or constraint.relation.head in DEFINITE):
            return option
    if not constraint.is_equation:
        return None
    return next((option for option in options if option.name[1] or option.name not in settled), None)


def _sources(chosen: Mapping[Constraint, Option]) -> dict[Name, set[Name]]:
    """For each target, itself and every symbol whose change would move it."""
    sources: dict[Name, set[Name]] = {}
    for constraint, option in chosen.items():
        sources.setdefault(option.name, set()).update(names_in(constraint.formula))
    for through, further in sources.items():
        for names in sources.values():
            if through in names:
                names |= further
    return sources


def _in_order(chosen: Mapping[Constraint, Option]) -> list[Stage]:
    sources = _sources(chosen)
    stages: dict[frozenset[Name], Stage] = {}
    for target in sorted(sources, key=lambda name: (len(sources[name]), name)):
        circle = frozenset(name for name in sources if sources[name] == sources[target])
        constraints = tuple(constraint for constraint, option in chosen.items() if option.name in circle)
        moves = tuple(move for constraint in constraints for move in chosen[constraint].moves)
        stages[circle] = Stage(circle, constraints, moves)
    return list(stages.values())
