"""The small changes that turn a formula into a slip of it. Each alters one place."""

import ast
import copy
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Maker
from verify.conformance.causes.findings import CUT
from verify.conformance.formula import BREAKDOWNS, Formula, rewritten

FREE = "_k"  # Stands for a constant that is still to be fitted.
COUNTS = {"n", "t", "T", "K", "S", "A", "H", "d", "levels", "steps_left"}
CLOCKS = "n", "t"
CLIPS = (
    "minimum({}, 1)",
    "maximum({}, 0)",
    "clip({}, 0, 1)",
    "clip({}, -1, 1)",
    "abs({})",
    "round({})",
    "trunc({})",
)
OPERATORS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
LOOKALIKES = {
    "log": ("log2({0})", "log10({0})", "log(log({0}))"),
    "max": ("min({0})", "mean({0})", "sum({0})", "argmax({0})"),
    "mean": ("sum({0})",),
    "maximum": ("minimum({0}, {1})", "abs({0})"),
    "minimum": ("maximum({0}, {1})",),
    "outer": ("dot({0}, {1})", "{0} * {1}", "diag({0} * {1})"),
}


@dataclass(frozen=True)
class Edit:
    formula: Formula
    kind: str
    spelling: str  # The right formula, in the spelling that was changed.
    text: str
    unit: float | None = None  # If the text has a free constant, about how large it is.

    def at(self, factor: float) -> "Edit":
        """With the free constant at this multiple of its unit."""
        assert self.unit is not None
        return replace(self, text=self.text.replace(FREE, f"{factor * self.unit:.6g}"), unit=None)

    def applied_to(self, make: Maker) -> Maker:
        return rewritten(make, self.formula, self.text)

    def __str__(self) -> str:
        used = re.findall(r"\w+", self.text)
        legend = [
            f"`{name}` is {what}" for name, what in self.formula.others.items() if what and name in used
        ]
        where = f" ({', and '.join(legend)})" if legend else ""
        return f"{self.kind}: {self.formula.name} is `{self.text}`{where}, not `{self.spelling}`"


@dataclass(frozen=True)
class Place:
    """A part of a formula."""

    node: ast.expr
    names: list[str]  # Those that a slip may use.
    is_term: bool  # Whether it is the whole, a term of a sum, or the argument of a logarithm.

    @property
    def text(self) -> str:
        return _text(self.node)

    @property
    def name(self) -> str:
        return self.node.id if isinstance(self.node, ast.Name) else ""


Changes = Iterator[str | tuple[str, float]]  # What may stand in a place, with the unit of any free constant.


def _dropped(place: Place) -> Changes:
    match place.node:
        case ast.BinOp(left, _, right):
            yield from (_text(left), _text(right))
        case ast.Call(_, arguments):
            yield from map(_text, arguments)


def _off_by_one(place: Place) -> Changes:
    if place.name in COUNTS:
        yield from (f"{place.name} + 1", f"{place.name} - 1")


def _other_name(place: Place) -> Changes:
    if place.name:
        yield from place.names
    if isinstance(node := place.node, ast.Subscript):
        for name in place.names:
            yield from (f"{name}[{_text(node.slice)}]", f"{_text(node.value)}[{name}]")


def _other_operator(place: Place) -> Changes:
    if isinstance(node := place.node, ast.BinOp):
        yield from (f"{_text(node.left)} {sign} {_text(node.right)}" for sign in OPERATORS.values())
        if sign := OPERATORS.get(type(node.op)):
            yield f"{_text(node.right)} {sign} {_text(node.left)}"


def _other_function(place: Place) -> Changes:
    if isinstance(node := place.node, ast.Call):
        arguments = [_text(argument) for argument in node.args]
        yield from (form.format(*arguments) for form in LOOKALIKES.get(ast.unparse(node.func), ()))


def _moved_bracket(place: Place) -> Changes:
    match place.node:
        case ast.BinOp(ast.BinOp(a, first, b), second, c):
            yield _text(ast.BinOp(a, first, ast.BinOp(b, second, c)))
    match place.node:
        case ast.BinOp(a, first, ast.BinOp(b, second, c)):
            yield _text(ast.BinOp(ast.BinOp(a, first, b), second, c))
        case ast.BinOp(a, sign, ast.Call(function, [b])):
            yield _text(ast.Call(function, [ast.BinOp(a, sign, b)], []))
    match place.node:
        case ast.BinOp(ast.Call(function, [a]), sign, b):
            yield _text(ast.Call(function, [ast.BinOp(a, sign, b)], []))
        case ast.Call(function, [ast.BinOp(a, sign, b)]):
            yield _text(ast.BinOp(ast.Call(function, [a], []), sign, b))
            yield _text(ast.BinOp(a, sign, ast.Call(function, [b], [])))


def _other_power(place: Place) -> Changes:
    if not isinstance(place.node, ast.Constant):
        yield from (f"{place.text} ** 2", f"sqrt({place.text})")
    match place.node:
        case ast.Call(ast.Name("sqrt"), [argument]):
            yield f"{_text(argument)} ** {FREE}", 0.5
        case ast.Name(name) if name in CLOCKS:
            yield f"{name} ** {FREE}", 1


def _other_schedule(place: Place) -> Changes:
    if place.name in ("epsilon", "step_size"):
        yield f"1 - {place.name}"
        yield from (f"1 / {decay}" for decay in _decays(place.names))
        if "t" in place.names:
            yield f"{place.name} * (1 - {FREE}) ** t", 0.003


def _further_factor(place: Place) -> Changes:
    if place.is_term:
        for factor, sign in itertools.product([*place.names, *_decays(place.names)], "*/"):
            yield f"{place.text} {sign} {factor}"


def _clipped(place: Place) -> Changes:
    if place.is_term or place.name == "r":
        yield from (form.format(place.text) for form in CLIPS)


def _other_number(place: Place) -> Changes:
    if isinstance(place.node, ast.Constant) and isinstance(number := place.node.value, int | float):
        yield from (str(number + 1), str(number - 1))
        yield from [(FREE, number)] if number else [(FREE, 1), (f"-{FREE}", 1)]


def _other_scale(place: Place) -> Changes:
    if place.is_term and not isinstance(place.node, ast.Constant):
        yield f"{FREE} * {place.text}", 1


def _number_for_name(place: Place) -> Changes:
    if place.name:
        yield from ((FREE, 1), (f"{place.name} + {FREE}", 0.3))


# The likeliest slips come first. Of two changes that compute the same, the shorter is kept.
KINDS: dict[str, Callable[[Place], Changes]] = {
    "a count is off by one": _off_by_one,
    "a part is missing": _dropped,
    "a term is swapped": _other_name,
    "a function is wrong": _other_function,
    "a bracket is misplaced": _moved_bracket,
    "an operator is wrong": _other_operator,
    "a rate is wrong": _other_schedule,
    "a constant is wrong": _other_number,
    "a constant is fixed or added": _number_for_name,
    "a constant factor is wrong": _other_scale,
    "a power is wrong": _other_power,
    "there is a further factor": _further_factor,
    CUT: _clipped,
}


def edits_of(algorithm: Algorithm) -> list[Edit]:
    """Every small change to its formulas, without those that compute the same as another."""
    found: dict[tuple[Formula, bytes | str], Edit] = {}
    fingerprints = {formula: _fingerprints(formula, algorithm.parameters) for formula in algorithm.formulas}
    for (kind, change), formula in itertools.product(KINDS.items(), algorithm.formulas):
        for spelling in (formula.text, *formula.spellings):
            for tree, unit in _changed(Place(_parse(spelling), formula.vocabulary, is_term=True), change):
                edit = Edit(formula, kind, spelling, ast.unparse(tree), unit)
                key = formula, fingerprints[formula](edit.text)
                if key not in found or len(edit.text) < len(found[key].text):
                    found[key] = edit
    right = {(formula, fingerprint(formula.text)) for formula, fingerprint in fingerprints.items()}
    return [edit for key, edit in found.items() if key not in right]


def _changed(place: Place, change: Callable[[Place], Changes]) -> Iterator[tuple[ast.expr, float | None]]:
    """This part of a formula, with the change made to it or to one place inside it."""
    for new in change(place):
        text, unit = (new, None) if isinstance(new, str) else new
        yield _parse(text), unit
    node = place.node
    is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
    is_logarithm = isinstance(node, ast.Call) and ast.unparse(node.func) == "log"
    for position, part in reversed(list(enumerate(_parts(node)))):  # A bonus comes before its mean.
        for inner, unit in _changed(Place(part, place.names, is_sum or is_logarithm), change):
            yield _with_part(node, position, inner), unit


def _parts(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.Call(_, arguments):
            return arguments
    return []


def _with_part(node: ast.expr, position: int, part: ast.expr) -> ast.expr:
    changed = copy.copy(node)
    if isinstance(changed, ast.Call):
        changed.args = [*changed.args[:position], part, *changed.args[position + 1 :]]
    else:
        setattr(changed, ("left", "right")[position], part)
    return changed


def _decays(names: list[str]) -> list[str]:
    forms = "{}", "({} + 1)", "sqrt({})", "sqrt({} + 1)"
    return [form.format(clock) for clock in CLOCKS if clock in names for form in forms]


def _fingerprints(formula: Formula, parameters: Mapping[str, Any]) -> Callable[[str], bytes | str]:
    """A text's values at fixed points, of which some are negative. If it has none there, the text itself."""
    rng, values = np.random.default_rng(0), {FREE: 1.37, **parameters}
    for name in formula.vocabulary:
        sizes = rng.lognormal(size=24)
        values.setdefault(
            name, np.ceil(3 * sizes) if name in COUNTS else sizes * rng.choice([1, 1, 1, -1], 24)
        )
    values |= {name: formula.respelled(text).evaluate(values) for name, text in formula.equal.items()}

    @cache
    def fingerprint(text: str) -> bytes | str:
        try:
            with np.errstate(all="ignore"):
                result = (np.zeros(24) + formula.respelled(text).evaluate(values)).round(9).astype(np.float32)
        except BREAKDOWNS:
            return text
        return np.nan_to_num(result + 0).tobytes() if np.isfinite(result).any() else text

    return fingerprint


def _parse(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _text(node: ast.expr) -> str:
    return f"({ast.unparse(node)})"
