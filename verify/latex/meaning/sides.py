"""One side of a relation, from its tree to sympy. A product that could be read in two ways is refused."""

from collections.abc import Callable, Sequence
from functools import partial

import lark
import sympy as sp

from verify.latex.meaning import algebra, functions, totals
from verify.latex.meaning.context import Context
from verify.latex.meaning.names import lone_letter
from verify.latex.meaning.operands import factorial, operand
from verify.latex.notation.atoms import Atom, Atoms, only, spelled
from verify.latex.notation.grammar import Tree, parse
from verify.latex.vocabulary import BRACKETS

Node = Tree | lark.Token


def evaluate(context: Context, atoms: Atoms, at: Atom) -> sp.Expr:
    tree = parse(atoms, at.at, lambda atom: "FUNCTION" if functions.is_function(context, atom) else "OPERAND")
    return _sum(context, tree)


def _atom(node: Node) -> Atom:
    """Its first."""
    while isinstance(node, lark.Tree):
        node = node.children[0]
    atom: Atom = node.value
    return atom


def _trees(tree: Tree) -> list[Tree]:
    return [child for child in tree.children if isinstance(child, lark.Tree)]


def _signs(tree: Tree) -> list[Atom]:
    return [_atom(child) for child in tree.children if not isinstance(child, lark.Tree)]


def _atoms(*trees: Tree) -> list[Atom]:
    return [leaf.value for tree in trees for leaf in tree.scan_values(lambda _: True)]


def _text(*trees: Tree) -> str:
    return spelled(_atoms(*trees))[:60]


def _sum(context: Context, tree: Tree) -> sp.Expr:
    terms, sign = [], "+"
    for child in tree.children:
        if not isinstance(child, lark.Tree):
            sign = _atom(child).text
            continue
        if (lattice := _signs(child)) and _signs(tree):
            raise lattice[0].refusal(f"{lattice[0].text} beside + or - has two readings: add brackets")
        value = _term(context, child)
        terms.append(-value if sign == "-" else value)
    return algebra.total(terms, _atom(tree))


def _term(context: Context, tree: Tree) -> sp.Expr:
    values, signs = [_product(context, child) for child in _trees(tree)], _signs(tree)
    if not signs:
        return values[0]
    if len({sign.text for sign in signs}) > 1 or any(value.is_Matrix for value in values):
        raise signs[0].refusal(
            r"\wedge and \vee are read between numbers, and one kind at a time: add brackets"
        )
    return functions.extreme(signs[0].text, values)


def _product(context: Context, tree: Tree) -> sp.Expr:
    factors: list[sp.Expr] = []
    latest: Tree | None = None
    sign, is_divisor = "", False
    for child in tree.children:
        if not isinstance(child, lark.Tree):
            sign = _atom(child).text
            continue
        if latest is not None:
            _require_one_reading(latest, sign, child, is_divisor)
        value, is_divisor = _FACTORS[child.data](context.deeper(_atom(child)), child), sign == "/"
        factors.append(algebra.quotient(context, sp.S.One, value, _atom(child)) if is_divisor else value)
        latest, sign = child, ""
    return factors[0] if len(factors) == 1 else algebra.product(factors, _atom(tree))


def _require_one_reading(left: Tree, sign: str, right: Tree, is_divisor: bool) -> None:
    first, second = _atom(left), _atom(right)
    if is_divisor and not sign:
        raise second.refusal(rf"/{_text(left, right)} has two readings: write a \frac, or add brackets")
    if _is_bare(left) and (sign == "/" or (not sign and right.data == "operand")):
        raise second.refusal(
            f"{_text(left)} {sign}{_text(right)} has two readings: put the function's argument in brackets"
        )
    if not sign and left.data == right.data == "operand" and _looks_applied(first, second):
        raise second.refusal(
            rf"{_text(left, right)} may be a function's value or a product: declare it, or add \cdot"
        )
    if not sign and left.data == "operand" and first.kind == "number" and not first.sups:
        is_mixed = second.text == r"\frac" and all(
            (a := only(part)) and a.kind == "number" for part in second.parts
        )
        if is_mixed or second.kind == "number":
            raise second.refusal(
                rf"{first.text} {_text(right)} may be one number or a product: add + or \cdot"
            )


def _looks_applied(letter: Atom, bracket: Atom) -> bool:
    """Nobody writes the product of N and t as N(t)."""
    is_round = bracket.kind == "bracket" and bracket.text == "(" and not (bracket.space or bracket.sups)
    return letter.kind == "letter" and is_round and bool(lone_letter(bracket.parts[0]))


def _is_bare(factor: Tree) -> bool:
    """Whether it is a function whose argument has no brackets to end it."""
    return factor.data == "application" and _bracket(factor) is None


def _bracket(application: Tree) -> Atom | None:
    (argument,) = _trees(application)
    atom = _atom(argument)
    is_plain = (
        atom.kind == "bracket" and atom.text in ("(", "[", r"\{") and BRACKETS[atom.text] == atom.closer
    )
    return atom if argument.data == "operand" and is_plain else None


def _operand(context: Context, tree: Tree) -> sp.Expr:
    atom, *bang = _signs(tree)
    value = operand(context, atom)
    return factorial(context, value, atom) if bang else value


def _application(context: Context, tree: Tree) -> sp.Expr:
    function, (argument,), bracket = _atom(tree), _trees(tree), _bracket(tree)
    is_one_atom = argument.data == "operand" and len(argument.children) == 1
    if bracket and not is_one_atom:
        raise bracket.refusal(f"{_text(tree)} has two readings: add brackets")
    if bracket:
        return functions.of_bracket(context, function, bracket)
    value = partial(_FACTORS[argument.data], context.deeper(function), argument)
    return functions.of_factor(context, function, value, _atom(argument) if is_one_atom else None)


def _total(context: Context, tree: Tree) -> sp.Expr:
    (term,) = _trees(tree)
    return totals.total(context, _atom(tree), lambda inner: _term(inner, term), _atoms(term))


def _integral(context: Context, tree: Tree) -> sp.Expr:
    (sign, differential), terms = _signs(tree), _trees(tree)
    return totals.integral(context, sign, differential.parts[0][0], partial(_integrand, terms))


def _integrand(terms: Sequence[Tree], context: Context) -> sp.Expr:
    return _sum(context, terms[0]) if terms else sp.S.One


_FACTORS: dict[str, Callable[[Context, Tree], sp.Expr]] = {
    "operand": _operand,
    "application": _application,
    "total": _total,
    "integral": _integral,
}
