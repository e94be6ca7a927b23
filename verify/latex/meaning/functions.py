"""A function and its argument: a logarithm, a maximum, an indicator, an order, or the paper's own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import sympy as sp

from verify.latex.meaning import algebra
from verify.latex.meaning.context import Context
from verify.latex.meaning.definedness import for_logarithm, require
from verify.latex.meaning.letters import letter_value
from verify.latex.meaning.matching import match
from verify.latex.meaning.operands import INDICATORS, indicator, raised
from verify.latex.meaning.scope import arguments_in
from verify.latex.notation.atoms import Atom, Atoms, listed, spelled
from verify.latex.vocabulary import FUNCTIONS, SYNONYMS

ORDERS = ORDER, ORDER_TILDE = sp.Function("O"), sp.Function("O~")  # They stand in until a link is made.
_ORDER_SIGN = re.compile(r"(?P<tilde>\\tilde\{)?(O|\\math(cal|rm)\{O\})\}?")
_TRACE = re.compile(r"\\math(rm|sf)\{([tT]r|[tT]race)\}")
_ELEMENTARY = {
    r"\sin": sp.sin,
    r"\cos": sp.cos,
    r"\tan": sp.tan,
    r"\sinh": sp.sinh,
    r"\cosh": sp.cosh,
    r"\tanh": sp.tanh,
    r"\arctan": sp.atan,
}
_POWER_OF_VALUE = (r"\det", r"\tr", r"\max", r"\min")  # Nobody reads det(V)^2 as det(V^2).


def standard_name(context: Context, atom: Atom) -> str:
    """Which standard function this is, or nothing. A declared name is never one."""
    if atom.kind != "letter":
        return atom.text
    if match(context, atom):
        return ""
    if order := _ORDER_SIGN.fullmatch(atom.nucleus):
        return "O~" if order["tilde"] else "O"
    if atom.nucleus in INDICATORS:
        return "indicator" if atom.sub is None else ""
    if _TRACE.fullmatch(atom.nucleus):
        return r"\tr"
    command = SYNONYMS.get(f"\\{atom.text}", f"\\{atom.text}")
    return command if command in FUNCTIONS and atom.marks == (r"\mathrm",) else ""


def is_function(context: Context, atom: Atom) -> bool:
    found = match(context, atom)
    return (
        bool(found.declaration and found.declaration.arguments)
        if found
        else bool(standard_name(context, atom))
    )


def of_bracket(context: Context, function: Atom, bracket: Atom) -> sp.Expr:
    name, held = standard_name(context, function), bracket.parts[0]
    if bracket.sub is not None or (bracket.sups and name not in ("", "indicator", *_POWER_OF_VALUE)):
        raise bracket.refusal(
            f"{spelled([function, bracket])[:60]} has two readings: put the script on a further pair "
            "of brackets, around the function or inside it"
        )
    if name == "":
        value = _declared(context, function, arguments_in(bracket))
    elif name == "indicator" and not function.sups:
        value = indicator(context, [replace(bracket, sups=())], function)
    elif name in (r"\max", r"\min") and not function.has_scripts and len(items := listed(held)) > 1:
        value = extreme(name, [context.number(item, bracket) for item in items])
    else:
        value = of_value(context, function, partial(context.value, held, bracket), is_bracketed=True)
    return raised(context, value, bracket.sups, bracket)


def of_factor(context: Context, function: Atom, factor: Callable[[], sp.Expr], atom: Atom | None) -> sp.Expr:
    """`atom` is the factor, where that is one atom."""
    if standard_name(context, function) == "" and atom:
        return _declared(context, function, [[atom]])
    return of_value(context, function, factor, is_bracketed=False)


def extreme(name: str, numbers: Sequence[sp.Expr]) -> sp.Expr:
    kind = sp.Max if name in (r"\max", r"\vee") else sp.Min
    return kind(*numbers, evaluate=all(number.is_Rational for number in numbers))


def _declared(context: Context, function: Atom, arguments: Sequence[Atoms]) -> sp.Expr:
    value, sups = letter_value(context, function, arguments)
    if sups:
        raise function.refusal(
            f"{spelled([function])} may be a power or a repeat: put the power after its bracket"
        )
    return value


def of_value(
    context: Context, function: Atom, argument: Callable[[], sp.Expr], is_bracketed: bool
) -> sp.Expr:
    name = standard_name(context, function)
    takes = _OF_MATRICES if name in _OF_MATRICES else _OF_NUMBERS
    is_misused = (function.sub is not None and name != r"\log") or (function.sups and name == r"\exp")
    if name not in takes or is_misused or (name.startswith("O") and (function.sups or not is_bracketed)):
        raise function.refusal(
            rf"{spelled([function])} is not read so: write f(x), \max\{{a, b\}}, \max_{{k \in [K]}} or "
            "O(T), or declare the letter"
        )
    value = argument()
    if value.is_Matrix != (takes is _OF_MATRICES) or (value.is_Matrix and not value.is_square):
        raise function.refusal(
            f"{spelled([function])} cannot take {algebra.shape_of(value)}: check its argument"
        )
    if any(spelled(sup).startswith(("-", "(")) for sup in function.sups):
        raise function.refusal(f"{spelled([function])} may be a power or an inverse: write a fraction")
    return raised(
        context, algebra.checked(takes[name](context, function, value), function), function.sups, function
    )


def _logarithm(context: Context, function: Atom, number: sp.Expr) -> sp.Expr:
    require(context, for_logarithm(number), function)
    if function.sub is None:
        return sp.log(number)
    base = context.number(function.sub, function)
    require(context, for_logarithm(base), function)
    return algebra.quotient(context, sp.log(number), sp.log(base), function)


def _plainly(function: Callable[[sp.Expr], sp.Expr]) -> Callable[[Context, Atom, sp.Expr], sp.Expr]:
    return lambda _, __, value: function(value)


_OF_NUMBERS: dict[str, Callable[[Context, Atom, sp.Expr], sp.Expr]] = {
    r"\log": _logarithm,
    r"\exp": lambda context, function, number: algebra.power(context, sp.E, number, function),
    **{name: _plainly(partial(function, evaluate=False)) for name, function in _ELEMENTARY.items()},
    # Each has a constant of its own, so that O(T) - O(T) does not cancel.
    "O": _plainly(lambda size: ORDER(size, sp.Dummy())),
    "O~": _plainly(lambda size: ORDER_TILDE(size, sp.Dummy())),
}
_OF_MATRICES = {r"\det": _plainly(sp.Determinant), r"\tr": _plainly(sp.Trace)}
