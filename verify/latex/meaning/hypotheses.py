"""The hypotheses in scope that bear on a display, each at the indices where it is needed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.latex.meaning.binders import bearing_on, everywhere, parts_of
from verify.latex.meaning.context import Context, Limits, Notes, Symbols
from verify.latex.meaning.definedness import lost
from verify.latex.meaning.letters import domain
from verify.latex.meaning.names import Name, name_of
from verify.latex.meaning.ranges import bind, clauses_in
from verify.latex.meaning.relations import conjuncts, require_plain_commas
from verify.latex.meaning.scope import Declaration, Hypothesis
from verify.latex.notation.atoms import Atom, Atoms, spelled
from verify.latex.notation.layout import is_condition_word, phrase

Place = tuple[tuple[sp.Expr, ...], Limits]  # Values for a hypothesis's free indices, and their ranges.


@dataclass(frozen=True)
class _Outline:
    """What a hypothesis is about, from one reading by itself."""

    declarations: frozenset[Declaration]
    free: tuple[Name, ...]  # It holds for any value of these indices.
    # For each sequence, where those indices stand in it. None if it ties one term to another.
    positions: Mapping[Declaration, tuple[int, ...]] | None
    fixed: frozenset[Declaration]  # The declared symbols that it uses as indices.
    only_of: Declaration | None  # Some value of this symbol meets it, whatever the others are.


_outlines: WeakKeyDictionary[Hypothesis, _Outline] = WeakKeyDictionary()


def hypotheses_for(context: Context, formulas: Sequence[sp.Basic]) -> list[Boolean]:
    """One that shares no symbol with the formulas, even by way of others, cannot change a verdict."""
    outlines = {each: _outline(context, each) for each in _candidates(context)}
    mentions: Counter[Declaration | None] = Counter(
        declaration for outline in outlines.values() for declaration in outline.declarations
    )
    shown = set(context.symbols.declared)
    found: dict[tuple[Hypothesis, Place], list[Boolean]] = {}
    terms = _terms(context, formulas)
    is_growing = True
    while is_growing:
        is_growing = False
        for hypothesis, outline in outlines.items():
            about = {outline.only_of} if mentions[outline.only_of] == 1 else outline.declarations
            if about.isdisjoint(context.symbols.declared):
                continue
            _require_unbound(context, hypothesis, outline, shown)
            for place in list(_places(context, hypothesis, outline, terms)):
                if (hypothesis, place) not in found:
                    found[hypothesis, place] = relations = _instance(context, hypothesis, outline, place)
                    terms |= _terms(context, relations)
                    is_growing = True
    _require_names_apart(context, terms)
    order = {hypothesis: position for position, hypothesis in enumerate(outlines)}
    return [relation for key in sorted(found, key=lambda key: order[key[0]]) for relation in found[key]]


def _candidates(context: Context) -> Iterator[Hypothesis]:
    """A `let` that cannot be read matters only to the claims that use its name."""
    for hypothesis in context.scope.hypotheses:
        try:
            if _outline(context, hypothesis).declarations:
                yield hypothesis
        except ValueError:
            if not hypothesis.declares or hypothesis.declares in context.symbols.declared:
                raise


def _outline(context: Context, hypothesis: Hypothesis) -> _Outline:
    if hypothesis not in _outlines:
        alone = Context(context.evaluate, hypothesis.scope, Symbols())
        relations = _kept(_read(alone, hypothesis), hypothesis.atoms[0])
        terms = _terms(alone, relations)
        declared, free = alone.symbols.declared, alone.notes.free
        indices = {index for _, each, _ in terms for index in each}
        fixed = frozenset(declaration for declaration, symbol in declared.items() if symbol in indices)
        about = frozenset(declared if relations else ())
        only_of = _always_met_by(alone, hypothesis, relations)
        _outlines[hypothesis] = _Outline(about, tuple(free), _positions(terms, free), fixed, only_of)
    return _outlines[hypothesis]


def _always_met_by(context: Context, hypothesis: Hypothesis, relations: list[Boolean]) -> Declaration | None:
    """So `k` in [K] says nothing of K, and a positive definite `V` nothing of its size."""
    if hypothesis.declares:
        return hypothesis.declares if domain(context, hypothesis.declares).is_inhabited is sp.true else None
    symbols = context.symbols.declared.items()
    return next((each for each, symbol in symbols if relations == [sp.Q.positive_definite(symbol)]), None)


_Term = tuple[Declaration, tuple[sp.Expr, ...], Limits]  # Of a sequence, with the ranges that it stands in.


def _terms(context: Context, formulas: Sequence[sp.Basic]) -> dict[_Term, None]:
    owners = {symbol: declaration for declaration, symbol in context.symbols.declared.items()}
    found = [
        (owners[part.base], tuple(part.indices), bearing_on(part, limits))
        for formula in formulas
        for part, limits in parts_of(formula)
        if isinstance(part, sp.Indexed)
    ]
    return dict.fromkeys([*found, *((owner, indices, ()) for owner, indices in context.symbols.vectors)])


def _positions(
    terms: Mapping[_Term, None], free: Mapping[Name, sp.Symbol]
) -> dict[Declaration, tuple[int, ...]] | None:
    varying = {owner for owner, indices, limits in terms if sp.Tuple(*indices, *limits).has(*free.values())}
    positions: dict[Declaration, tuple[int, ...]] = {}
    for owner, indices, _ in terms:
        if owner not in varying:
            continue
        if not all(symbol in indices for symbol in free.values()):
            return None
        own = tuple(indices.index(symbol) for symbol in free.values())
        others = [index for position, index in enumerate(indices) if position not in own]
        if positions.setdefault(owner, own) != own or sp.Tuple(*others).has(*free.values()):
            return None
    return positions


def _places(
    context: Context, hypothesis: Hypothesis, outline: _Outline, terms: Mapping[_Term, None]
) -> Iterator[Place]:
    """A hypothesis about each term by itself is needed at just the terms that are in use."""
    if not outline.free:
        yield (), ()
    elif outline.positions is None:
        if any(owner in outline.declarations for owner, _, _ in terms):
            yield _shared_range(context, hypothesis, outline)
    else:
        used = [term for term in terms if term[0] in outline.positions]
        for owner, indices, limits in used:
            values = tuple(indices[position] for position in outline.positions[owner])
            yield values, bearing_on(sp.Tuple(*values), limits)
        if not used:  # |a_t| <= B still says that B >= 0.
            yield (), ()


def _shared_range(context: Context, hypothesis: Hypothesis, outline: _Outline) -> Place:
    """Its free indices run as the display's sums do, or are the display's own free indices."""
    values, limits = [], []
    for name in outline.free:
        ranges = {bearing_on(each[-1].symbol, each) for each in context.notes.ranges.get(name, ())}
        if len(ranges) != 1 or name in context.notes.free or len(shared := ranges.pop()) > 1:
            if name in context.notes.free and not ranges and _covers(context, hypothesis, outline):
                values.append(context.notes.free[name])
                continue
            raise hypothesis.atoms[0].refusal(
                rf"this ties terms together, so it needs a range: add \text{{ for }} {name} = 1, \dots, n"
            )
        values.append(shared[0].symbol)
        limits += shared
    return tuple(values), tuple(limits)


def _covers(context: Context, hypothesis: Hypothesis, outline: _Outline) -> bool:
    """Whether the hypothesis, at the display's own indices, has all the display's terms of its sequences."""
    own = replace(context, scope=hypothesis.scope, notes=Notes(free=dict(context.notes.free)))
    stated = _terms(own, _read(own, hypothesis))
    return all(
        term in stated for term in _terms(context, context.notes.sides) if term[0] in outline.declarations
    )


def _instance(context: Context, hypothesis: Hypothesis, outline: _Outline, place: Place) -> list[Boolean]:
    values, limits = place
    own = Context(context.evaluate, hypothesis.scope, context.symbols, limits=limits)
    if outline.free and not values:
        if hypothesis.declares:
            first = [sp.S.One] * len(outline.free)
            return _kept([domain(own, hypothesis.declares, first).is_inhabited], hypothesis.atoms[0])
        values = (sp.S.One,) * len(outline.free)
    own.notes.free.update(zip(outline.free, values, strict=True))
    own = replace(own, bound=dict(own.notes.free))
    return _kept(_read(own, hypothesis), hypothesis.atoms[0])


def _kept(relations: Sequence[Boolean], at: Atom) -> list[Boolean]:
    if any(relation is sp.false for relation in relations):
        raise at.refusal(
            "this is false for all values of its symbols, as they are declared: mend one of them"
        )
    return [relation for relation in relations if relation is not sp.true]


def _read(context: Context, hypothesis: Hypothesis) -> list[Boolean]:
    atoms = hypothesis.atoms
    cut = next(
        (i for i, atom in enumerate(atoms) if phrase(atom).startswith("for") and is_condition_word(atom)),
        len(atoms),
    )
    relation = [atom for atom in atoms[:cut] if atom.text != r"\quad"]
    while relation and relation[-1].text == ",":
        relation.pop()
    if atoms[cut:]:
        context = _for_each(context, atoms[cut], atoms[cut + 1 :])
    require_plain_commas(context, relation)
    relations = conjuncts(context, relation, atoms[0])
    relations += lost(context, sp.Tuple(*relations), atoms[0])
    return [everywhere(each, context.limits) for each in relations]


def _for_each(context: Context, word: Atom, atoms: Atoms) -> Context:
    parted = [
        Atom(",", atom.at) if phrase(atom) == "and" else atom for atom in atoms if atom.text != r"\quad"
    ]
    for clause in clauses_in(parted or [word]):
        bound = bind(context, clause) if clause.atoms else (context, clause.letters)
        if bound is None:
            raise word.refusal(rf"{spelled(atoms)[:60]} is not a range: write t = 1, \dots, n or t \in [n]")
        for letter in bound[1]:
            declaration = context.scope.names.get(name_of(letter))
            if declaration and not (
                clause.atoms and not declaration.is_definition and domain(context, declaration).is_whole
            ):
                raise word.refusal(
                    f"{name_of(letter)} is declared as one number: run an index of another letter"
                )
        context = bound[0]
    return context


def _require_unbound(
    context: Context, hypothesis: Hypothesis, outline: _Outline, shown: set[Declaration]
) -> None:
    for declaration in outline.fixed - shown:
        if declaration.name in context.notes.ranges:
            raise hypothesis.atoms[0].refusal(
                f"{declaration.name} is declared, so this holds at that one index, and the display runs over "
                rf"others: add \text{{ for }} {declaration.name} = 1, \dots, n"
            )


def _require_names_apart(context: Context, terms: Mapping[_Term, None]) -> None:
    """`x_0` is a name of its own, so it must not also be a term of the sequence `x_t` that is in use."""
    for owner, indices, limits in terms:
        for named in context.scope.names.values():
            is_alike = named.name.sub and named.name.with_indices(1) == owner.name
            if is_alike and _may_be(context, indices[0], limits, named):
                raise named.atom.refusal(
                    f"{named.name} is a name of its own and also a term of {spelled([owner.atom])}: "
                    "state what holds of the term by `% hcb assume`, or rename one of them"
                )


def _may_be(context: Context, index: sp.Expr, limits: Limits, named: Declaration) -> bool:
    if named.name.sub.isdigit():
        return not (index - int(named.name.sub)).is_nonzero
    symbols = context.symbols.declared
    subscript = next((symbols[each] for each in symbols if str(each.name) == named.name.sub), None)
    return subscript is not None and bool(subscript.is_integer) and not (index - subscript).is_nonzero
