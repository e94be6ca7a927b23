"""A marked display, as the hypotheses and comparisons of a symbolic claim."""

from dataclasses import dataclass
from typing import cast

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.claims.chains import Chain, chain
from verify.claims.comparison import Comparison, Symbolic
from verify.claims.places import Malformed
from verify.latex.meaning.context import Context, Symbols
from verify.latex.meaning.definedness import lost
from verify.latex.meaning.functions import ORDER, ORDER_TILDE, standard_name
from verify.latex.meaning.hypotheses import hypotheses_for
from verify.latex.meaning.letters import index_value, match
from verify.latex.meaning.names import name_of
from verify.latex.meaning.ranges import bind, clauses_in
from verify.latex.meaning.relations import alike, conjuncts, require_plain_commas
from verify.latex.meaning.scope import scope_after
from verify.latex.meaning.sides import evaluate
from verify.latex.notation.atoms import Atom, Atoms, spelled, split, written
from verify.latex.notation.layout import layout_of
from verify.latex.notation.setting import atoms_of
from verify.latex.tex.document import Display
from verify.latex.vocabulary import COMPARING, RELATIONS
from verify.proofs.orders.statement import big_o, big_o_tilde


@dataclass(frozen=True)
class Reading:
    hypotheses: list[Boolean]
    comparisons: list[Comparison]


@dataclass(frozen=True)
class _Link:
    left: sp.Expr
    sign: Atom
    right: sp.Expr
    written: str

    def placed(self, comparison: Comparison) -> Comparison:
        link = cast(Symbolic, comparison)
        link.place, link.written = self.sign.at.place, self.written
        return link


def read(display: Display) -> Reading:
    """Raises Malformed, with the line and the mend."""
    try:
        return _read(display)
    except Malformed:
        raise
    except (ArithmeticError, RecursionError, TypeError, ValueError, IndexError) as error:
        raise display.at.refusal(f"sympy cannot take this formula ({error}): simplify it") from None


def _read(display: Display) -> Reading:
    atoms, scope = atoms_of(display.tokens, display.at), scope_after(display.comments)
    if scope.fault:
        raise Malformed(scope.fault)
    context = Context(evaluate, scope, Symbols())
    layout = layout_of(atoms, display.environment, lambda atom: _is_name(context, atom))
    if not layout.chains:
        raise display.at.refusal("this display is empty: mark one that compares two sides")
    given = [relation for condition in layout.conditions for relation in _condition(context, condition)]
    comparisons = []
    for row in layout.chains:
        comparisons += _comparisons(context, _links(context, row, given))
    hypotheses = [*hypotheses_for(context, [*context.notes.sides, *given]), *given]
    if sp.false in hypotheses:
        raise display.at.refusal("the condition in this display is never met: mend it, or the declarations")
    return Reading(_without_repeats(hypotheses), comparisons)


def _is_name(context: Context, atom: Atom) -> bool:
    return bool(match(context, atom) or standard_name(context, atom))


def _condition(context: Context, atoms: Atoms) -> list[Boolean]:
    """What follows "for" or "if" in the display."""
    found: list[Boolean] = []
    require_plain_commas(context, atoms)
    for clause in clauses_in(atoms):
        is_listed = r"\dots" in (atom.text for atom in clause.atoms)
        bound = bind(context, clause) if is_listed or _has_new_index(context, clause.atoms) else None
        if bound:
            found += _in_ranges(context, *bound)
        elif clause.atoms:
            commas = [atom for letter in clause.letters for atom in (letter, Atom(",", letter.at))]
            found += conjuncts(context, [*commas, *clause.atoms], atoms[0])
    return found + lost(context, sp.Tuple(*found), atoms[0])


def _has_new_index(context: Context, atoms: Atoms) -> bool:
    r"""As in `k \in [K]` with k undeclared."""
    return len(atoms) > 1 and atoms[1].text == r"\in" and not context.knows(name_of(atoms[0]))


def _in_ranges(context: Context, bound: Context, letters: list[Atom]) -> list[Boolean]:
    found = []
    for letter, limit in zip(letters, bound.limits, strict=True):
        del context.notes.ranges[name_of(letter)]
        if not context.knows(name_of(letter)):
            label = context.symbols.label(
                limit.symbol.name, context.symbols.owners.pop(limit.symbol.name) and letter
            )
            context.notes.free[name_of(letter)] = sp.Symbol(label, **limit.symbol.assumptions0)
        index = index_value(context, [letter], letter)
        found += [index >= limit.first, *([index <= limit.last] if limit.last is not sp.oo else [])]
    return found


def _links(context: Context, atoms: Atoms, given: list[Boolean]) -> list[_Link]:
    """Conditions of definedness that sympy loses are added to `given`."""
    sides, signs = split(atoms, COMPARING)
    context.notes.ended.clear()
    values = []
    for side, at in zip(sides, [*signs[:1], *signs] or atoms[:1], strict=True):
        context.notes.ended_in_side.clear()
        if (at.text not in (*RELATIONS, r"\in") and at in signs) or (at in signs and at.has_scripts):
            raise at.refusal(
                _UNCHECKED.get(at.text, rf"{spelled([at])} cannot be checked: write <, \le, =, \ge or >")
            )
        values.append(context.end(side, at))
        given += lost(context, values[-1], at)
    if not signs:
        raise atoms[0].refusal(
            rf"{spelled(atoms)[:60]} compares nothing: mark a display with <, \le, =, \ge or >"
        )
    context.notes.sides += values
    return [
        _Link(values[i], sign, values[i + 1], written([*sides[i], sign, *sides[i + 1]]))
        for i, sign in enumerate(signs)
    ]


_UNCHECKED = {
    ":=": "a definition cannot be checked: state it by `% hcb let NAME := FORMULA`",
    r"\lesssim": r"\lesssim hides its constant: write = O(...), after `% hcb grow T`",
}


def _comparisons(context: Context, links: list[_Link]) -> list[Comparison]:
    """A chain, and then any links that end in an order."""
    count = next(
        (i for i, link in enumerate(links) if sp.Tuple(link.left, link.right).has(*_ORDERS)), len(links)
    )
    orders = [link.placed(_order(context, link)) for link in links[count:]]
    return [_chain(links[:count]), *orders] if count else orders


def _chain(links: list[_Link]) -> Comparison:
    parts: list[sp.Expr | str] = []
    ways = set()
    for link in links:
        left, right = alike(link.left, link.right, link.sign)
        relation = RELATIONS.get(link.sign.text)
        if relation is None or (left.is_Matrix and relation != "=="):
            raise link.sign.refusal(f"{link.sign.text} cannot be checked here: compare two numbers, or use =")
        ways |= {relation[0]} - {"="}
        if len(ways) > 1:
            raise link.sign.refusal(
                r"the chain points both ways: part it into two formulas, with \quad between"
            )
        parts += [relation, right] if parts else [left, relation, right]
    whole = cast(Chain, chain(*parts))
    for link, comparison in zip(links, whole.links, strict=True):
        link.placed(comparison)
    cast(Symbolic, whole.ends).place = links[0].sign.at.place
    return whole


_ORDERS = (ORDER, ORDER_TILDE)


def _order(context: Context, link: _Link) -> Comparison:
    """f = h + O(g) says that f - h is O(g), and O(f) = O(g) that f is."""
    terms = sp.Add.make_args(link.right)
    orders = [term for term in terms if term.func in _ORDERS]
    rest = sp.Add(*(term for term in terms if term not in orders))
    left, sign = link.left, link.sign
    is_whole_order = left.func in _ORDERS and rest == 0
    if is_whole_order and (left.func is ORDER or all(order.func is ORDER_TILDE for order in orders)):
        left = left.args[0]
    sizes = [order.args[0] for order in orders]
    is_plain = len({order.func for order in orders}) == 1 and not sp.Tuple(left, rest, *sizes).has(*_ORDERS)
    if not is_plain or left.is_Matrix or sign.text not in ("=", r"\in", r"\le"):
        raise sign.refusal(r"an order is read as f = O(g), f \le O(g) or f = h + O(g): write it so")
    excess = left - rest
    if sign.text == r"\le" and not _is_plainly_nonnegative(excess):
        excess = sp.Max(excess, 0, evaluate=False)
    return (big_o if orders[0].func is ORDER else big_o_tilde)(
        excess, sp.Add(*sizes), *_growing(context, sign)
    )


def _is_plainly_nonnegative(number: sp.Expr) -> bool:
    """Where it is defined."""
    if isinstance(number, sp.log):
        return bool((number.args[0] - 1).is_nonnegative)
    if isinstance(number, sp.Pow):
        return number.exp.is_integer is False or _is_plainly_nonnegative(number.base)
    if isinstance(number, sp.Add | sp.Mul) and all(map(_is_plainly_nonnegative, number.args)):
        return True
    return bool(number.is_nonnegative)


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


def _without_repeats(hypotheses: list[Boolean]) -> list[Boolean]:
    """A positive definite matrix has an inverse and gives norms, which need not be said again."""
    definite = {
        each.arguments[0] for each in hypotheses if getattr(each, "function", None) == sp.Q.positive_definite
    }
    definite |= {matrix.inv() for matrix in definite}

    def is_implied(relation: Boolean) -> bool:
        if isinstance(relation, sp.Ne) and isinstance(relation.lhs, sp.Determinant):
            return relation.lhs.arg in definite
        is_form = isinstance(relation, sp.Ge) and isinstance(relation.lhs, sp.Trace) and relation.rhs == 0
        factors = relation.lhs.arg.args if is_form and isinstance(relation.lhs.arg, sp.MatMul) else ()
        return len(factors) == 3 and factors[1] in definite and factors[0] == factors[2].T

    return [each for each in dict.fromkeys(hypotheses) if each is not sp.true and not is_implied(each)]
