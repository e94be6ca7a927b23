"""The value of a letter: a symbol, a term of a sequence, a definition, an index or a constant."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import sympy as sp

from verify.claims.places import Malformed
from verify.latex.meaning.algebra import checked
from verify.latex.meaning.context import Context
from verify.latex.meaning.definedness import is_whole, require
from verify.latex.meaning.matching import after_its_sum, match, require_one_reading
from verify.latex.meaning.names import Name, label_of, lone_letter, name_of
from verify.latex.meaning.scope import Declaration
from verify.latex.meaning.sets import Domain, domain_of
from verify.latex.notation.atoms import PRIME, STAR, Atom, Atoms, spelled

_CONSTANTS = {"e": sp.E, r"\mathrm{e}": sp.E, r"\pi": sp.pi}
_IDENTITIES = ("I", r"\mathbf{I}", r"\bm{I}", r"\mathrm{I}")


class VaryingVector(Malformed):
    """sympy has no sequences of vectors or matrices."""


def letter_value(
    context: Context, atom: Atom, arguments: Sequence[Atoms] = ()
) -> tuple[sp.Expr, Sequence[Atoms]]:
    """Its value, and the superscripts that are no part of its name."""
    found = match(context, atom)
    if found is None or any(spelled(sup) in (PRIME, STAR) for sup in found.sups):
        return _undeclared(context, atom)
    require_one_reading(context, atom, found)
    if found.declaration is None:
        value = context.bound[found.name]
    else:
        own = found.indices if found.name.indices else ()
        value = _declared(context, found.declaration, atom, own, arguments)
    is_entry = found.indices and not found.name.indices
    return _entry(context, value, atom, found.indices) if is_entry else value, found.sups


def _undeclared(context: Context, atom: Atom) -> tuple[sp.Expr, Sequence[Atoms]]:
    count = next((i for i, sup in enumerate(atom.sups) if spelled(sup) not in (PRIME, STAR)), len(atom.sups))
    name, sups = name_of(atom, count), atom.sups[count:]
    if not context.is_in_declaration:
        if name in context.notes.ended:
            raise after_its_sum(atom)
        may_be_free = context.is_index and lone_letter([replace(atom, sups=atom.sups[:count])])
        if may_be_free and name not in context.notes.free:
            return free_index(context, atom, name), sups
        if name in context.notes.free:
            return context.notes.free[name], sups
    if str(name) in _CONSTANTS:
        return _CONSTANTS[str(name)], sups
    if name.letter in _IDENTITIES and not name.sups and (size := _identity_size(context, atom)) is not None:
        return sp.Identity(size), sups
    if name.letter in (r"\Omega", r"\Theta", "o", r"\tilde{\Omega}", r"\tilde{\Theta}"):
        raise atom.refusal(
            f"{name} is not declared, and of the orders only O is read: write g = O(f) for f = Ω(g)"
        )
    alike = next((each for each in context.scope.names.values() if each.name.letter == name.letter), None)
    hint = f" (only {spelled([alike.atom])} is)" if alike else ""
    raise atom.refusal(
        rf"{name} is not declared here{hint}: add a comment such as `% hcb let {name} \in \mathbb{{R}}`"
    )


def free_index(context: Context, atom: Atom, name: Name) -> sp.Symbol:
    label = context.symbols.label(label_of(atom, name), ("free", name))
    return context.notes.free.setdefault(name, sp.Symbol(label, integer=True, positive=True))


def _identity_size(context: Context, atom: Atom) -> sp.Expr | None:
    """That of `I_d` or, where all vectors and matrices have one size, that of `I`."""
    spaces = [each for each in context.scope.names.values() if each.is_in_a_space]
    sizes = {size for each in spaces for size in domain(context, each).shape or ()} - {1}
    if atom.sub is not None:
        sizes &= {context.number(atom.sub, atom)} if sizes else set()
    return sizes.pop() if len(sizes) == 1 else None


def index_value(context: Context, atoms: Atoms, at: Atom) -> sp.Expr:
    for pair in pairwise(atoms):
        if all(lone_letter([atom]) for atom in pair) and not all(match(context, atom) for atom in pair):
            raise at.refusal(f"{spelled([at])} may be a name or have a product as its index: declare it")
    index = replace(context, is_index=True).number(atoms, at)
    if not is_whole(index):
        raise at.refusal(rf"the index {spelled(atoms)} may not be whole: declare it \in \mathbb{{N}}")
    return index


def _declared(
    context: Context,
    declaration: Declaration,
    atom: Atom,
    indices: Sequence[Atoms],
    arguments: Sequence[Atoms],
) -> sp.Expr:
    if len(arguments) != len(declaration.arguments):
        count = len(declaration.arguments)
        raise atom.refusal(
            f"{declaration.name} is declared with {count} argument{'s' * (count != 1)}: give as many"
        )
    values = [index_value(context, index, atom) for index in indices]
    if declaration.is_definition:
        values += [context.value(argument, atom) for argument in arguments]
        return checked(inside(context, declaration, values).value(declaration.body, declaration.sign), atom)
    values += [index_value(context, argument, atom) for argument in arguments]
    if declaration not in context.symbols.declared:
        context.symbols.declared[declaration] = _symbol(context, declaration)
    symbol = context.symbols.declared[declaration]
    if values and symbol.is_Matrix:
        return _vector(context, declaration, tuple(values), atom)
    return symbol[tuple(values)] if values else symbol


def inside(context: Context, declaration: Declaration, values: Sequence[sp.Expr]) -> Context:
    """Where a declaration's body is read, with these values for its indices and arguments."""
    bound = dict(zip(map(name_of, declaration.parameters), values, strict=True))
    return replace(context, scope=declaration.scope, bound=bound, is_index=False, is_in_declaration=True)


def domain(context: Context, declaration: Declaration, values: Sequence[sp.Expr] | None = None) -> Domain:
    """By default, at any index."""
    anywhere = [sp.Dummy(integer=True) for _ in declaration.parameters]
    aside = replace(context.deeper(declaration.sign), notes=replace(context.notes, needs=[]))
    return domain_of(inside(aside, declaration, values or anywhere), declaration.sign, declaration.body)


def _symbol(context: Context, declaration: Declaration) -> sp.Basic:
    own = domain(context, declaration)
    label = context.symbols.label(label_of(declaration.atom, declaration.name), declaration)
    if own.shape:
        return sp.MatrixSymbol(label, *own.shape)
    symbol = sp.Symbol(label, **own.assumptions)
    return sp.IndexedBase(label, **own.assumptions) if declaration.parameters else symbol


def _vector(context: Context, declaration: Declaration, indices: tuple[sp.Expr, ...], at: Atom) -> sp.Expr:
    """Terms of a sequence of vectors or matrices are separate symbols, so they must be separate terms."""
    vectors, model = context.symbols.vectors, context.symbols.declared[declaration]
    others = [other for owner, other in vectors if owner is declaration and other != indices]
    are_apart = all(any((a - b).is_nonzero for a, b in zip(indices, other, strict=True)) for other in others)
    if not are_apart or any(sp.Tuple(*indices).has(limit.symbol) for limit in context.limits):
        raise VaryingVector(
            f"{spelled([at])} is a vector or matrix whose index varies, which is not read: name each one, or "
            r"make them the rows of a matrix X, so that X^\top X is the sum of their squares",
            at.at.place,
        )
    subscripts = [str(index) if index.is_Atom else f"({index})" for index in indices]
    label = "_".join([model.name, *subscripts]).replace(" ", "")
    label = context.symbols.label(label, (declaration, indices))
    return vectors.setdefault((declaration, indices), sp.MatrixSymbol(label, *model.shape))


def _entry(context: Context, matrix: sp.Expr, atom: Atom, subscripts: Sequence[Atoms]) -> sp.Expr:
    """A paper counts entries from 1, and sympy from 0."""
    if not matrix.is_Matrix:
        return _undeclared(context, atom)[0]
    sizes = [size for size in matrix.shape if size != 1]
    if len(subscripts) == 1 and len(subscripts[0]) == len(sizes) == 2:
        subscripts = [[each] for each in subscripts[0]]
    if len(subscripts) != len(sizes):
        raise atom.refusal(
            f"{spelled([atom])} is not an entry: give {len(sizes)} indices, or declare this name"
        )
    indices = [index_value(context, subscript, atom) for subscript in subscripts]
    for index, size in zip(indices, sizes, strict=True):
        if (index, 1, size) not in context.limits:
            require(context, iter([index >= 1, index <= size]), atom)
    places = iter(indices)
    return matrix[tuple(0 if size == 1 else next(places) - 1 for size in matrix.shape)]
