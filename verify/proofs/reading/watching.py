"""While a claim's function runs, keep Python and sympy from turning it into another statement.

Some of sympy's methods are replaced for that time. Outside the claim's context each acts as before.
"""

import dis
import sys
import threading
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from types import CodeType, FrameType
from typing import Any, NoReturn

import sympy as sp
from sympy.concrete import expr_with_limits
from sympy.functions.elementary import piecewise
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from verify.claims.places import Malformed, calling_line, is_theirs, line_of
from verify.proofs.reading import cancelling
from verify.proofs.reading.parts import BINDERS, ranges_of

Method = Callable[..., Any]  # One of sympy's, which have no types.
Site = tuple[CodeType, int]  # One instruction.
ASKED_TOO_SOON = (
    "Python cannot tell whether `{}` holds, since that depends on the symbols. For cases write sp.Piecewise, "
    "sp.Max or sp.Min. In place of `and`, `or`, `not`, `in` and `a < x < b`, join relations by &, | and ~. "
    "To ask whether two symbols are one, write `is`."
)


@dataclass
class Watch:
    """What was seen, each with its file:line."""

    lost: dict[sp.Basic, str] = field(default_factory=dict)  # Conditions that sympy cancelled.
    evaluated: dict[sp.Basic, str] = field(default_factory=dict)  # Integrals and limits that it worked out.
    is_evaluating: bool = False
    # `a != b` in a loop over symbols is bookkeeping. That shows when the same instruction meets `a != a`.
    between_symbols: dict[sp.Basic, Site] = field(default_factory=dict)
    doubts: dict[Site, Malformed] = field(default_factory=dict)
    loops: set[Site] = field(default_factory=set)


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watching() -> Iterator[Watch]:
    watch = Watch()
    token = _watch.set(watch)
    try:
        with _IN_CLAIMS.installed(), indices_kept_bound():
            yield watch
    finally:
        _watch.reset(token)
    for site, refusal in watch.doubts.items():
        if site not in watch.loops:
            raise refusal


@contextmanager
def indices_kept_bound() -> Iterator[None]:
    """Inside it, an expression may be rebuilt without a Piecewise leaving the sum that it is in."""
    with _IN_SUMS.installed():
        yield


def undecided(relation: type[sp.Rel], a: object, b: object) -> sp.Basic | None:
    """What `a == b` or `a != b` means, if it is a question about the values of symbols."""
    for side in (a, b):
        if not isinstance(side, sp.Expr | sp.MatrixBase | Real) or isinstance(side, sp.IndexedBase):
            return None
    sides = sp.Tuple(a, b)
    return relation(*_of_one_shape(*sides)) if sides.free_symbols else None


# Each of these gets the watch, the user's frame, and then the method that it replaces and its arguments.


def _compare(relation: type[sp.Rel], watch: Watch, frame: FrameType, method: Method, a: Any, b: Any) -> Any:
    """A look-up in a dict or a set compares too, but by another instruction."""
    instruction, site = _instruction(frame), (frame.f_code, frame.f_lasti)
    are_reals = all(isinstance(side, sp.Symbol | sp.MatrixSymbol) and not side.is_integer for side in (a, b))
    are_integers = all(isinstance(side, sp.Expr) and side.is_integer for side in (a, b))
    has_values = are_integers or any(isinstance(side, Real) for side in (a, b))
    if not (instruction == "COMPARE_OP" or (instruction == "CONTAINS_OP" and has_values)):
        return method(a, b)
    if are_reals and a is b:
        watch.loops.add(site)
    if (meant := undecided(relation, a, b)) is None:
        return method(a, b)
    if are_reals:
        watch.between_symbols[meant] = site
    return meant


def _hash(watch: Watch, frame: FrameType, method: Method, u: sp.Expr) -> Any:
    """`n in {1, 2}` compares nothing. Such a set is a constant, which is loaded just before."""
    if _instruction(frame) == "CONTAINS_OP" and u.free_symbols:
        *_, loaded = (step for step in dis.get_instructions(frame.f_code) if step.offset < frame.f_lasti)
        if isinstance(loaded.argval, frozenset) and any(isinstance(x, Real) for x in loaded.argval):
            raise Malformed(ASKED_TOO_SOON.format(f"{u} in {set(loaded.argval)}"), line_of(frame))
    return method(u)


def _relate(watch: Watch, frame: FrameType, method: Method, kind: type, *sides: Any, **options: Any) -> Any:
    """To sympy, a 1 by 1 product never equals a number."""
    has_a_matrix = len(sides) == 2 and any(isinstance(side, sp.MatrixExpr) for side in sides)
    return method(kind, *(_of_one_shape(*sp.Tuple(*sides)) if has_a_matrix else sides), **options)


def _truth(watch: Watch, frame: FrameType, method: Method, asked: sp.Basic) -> bool:
    is_a_number = isinstance(asked, sp.Expr)
    if is_a_number and (asked.is_Matrix or asked.is_zero is not None or not asked.free_symbols):
        return bool(method(asked))
    refusal = Malformed(ASKED_TOO_SOON.format(f"{asked} != 0" if is_a_number else asked), line_of(frame))
    if asked not in watch.between_symbols:
        raise refusal
    watch.doubts.setdefault(watch.between_symbols[asked], refusal)
    return isinstance(asked, sp.Ne)


def _as_a_number(watch: Watch, frame: FrameType, method: Method, relation: sp.Basic, *_: Any) -> NoReturn:
    raise Malformed(
        f"`{relation}` is used as a number. Write sp.Piecewise((1, {relation}), (0, True)).", line_of(frame)
    )


def _total(
    watch: Watch, frame: FrameType, method: Method, kind: type, term: Any, *limits: Any, **options: Any
) -> Any:
    if isinstance(term, sp.Rel):
        _as_a_number(watch, frame, method, term)
    total = method(kind, term, *limits, **options)
    ranges = ranges_of(total) if isinstance(total, kind) else ()
    if any((last - first + 1).is_negative and (last - first).is_number for _, (first, last), _ in ranges):
        return sp.S.Zero if kind is sp.Sum else sp.S.One  # sympy would compare it by another value.
    return total


def _operate(
    name: str, watch: Watch, frame: FrameType, method: Method, *operands: Any, **options: Any
) -> Any:
    result = method(*operands, **options)
    ours = [sp.sympify(u) for u in operands if isinstance(u, sp.Basic | Real)]
    if isinstance(result, sp.Expr):
        own = _NEEDS[name](*ours) if name in _NEEDS and len(ours) == len(operands) else frozenset()
        own |= cancelling.of_call(operands[0], *ours)
        for condition in cancelling.lost(own, ours, result):
            watch.lost.setdefault(condition, line_of(frame))
    return result


def _entry(watch: Watch, frame: FrameType, method: Method, matrix: sp.MatrixExpr, place: Any) -> Any:
    """sympy would write an entry of a product as sums, which are harder to read."""
    entry = method(matrix, place)
    is_a_place = isinstance(place, tuple) and not entry.is_Matrix
    return (
        MatrixElement(matrix, *place)
        if is_a_place and entry.has(sp.Sum) and not matrix.has(sp.ImmutableMatrix)
        else entry
    )


# These act whoever calls them, since sp.summation and sp.simplify do.


def _sum_up(watch: Watch, frame: FrameType, method: Method, total: sp.Sum, **hints: Any) -> Any:
    """A closed form is wrong where the range is empty, so such a sum stays as it was written."""
    for index, (first, last), _ in ranges_of(total):
        if not ((last - first + 1).is_extended_nonnegative and _inherits_its_sign(index, first, last)):
            return total
    return method(total, **hints)


def _work_out(watch: Watch, frame: FrameType, method: Method, binder: sp.Basic, **hints: Any) -> Any:
    if watch.is_evaluating:
        return method(binder, **hints)
    watch.evaluated.setdefault(binder, calling_line())
    watch.is_evaluating = True
    try:
        return method(binder, **hints)
    finally:
        watch.is_evaluating = False


def _fold(fold: Method, expression: Any, *options: Any, **named: Any) -> Any:
    binders = expression.atoms(*BINDERS) if isinstance(expression, sp.Basic) else ()
    return (
        expression
        if any(binder.has(sp.Piecewise) for binder in binders)
        else fold(expression, *options, **named)
    )


def _instruction(frame: FrameType) -> str:
    return dis.opname[frame.f_code.co_code[frame.f_lasti]]


def _inherits_its_sign(index: sp.Symbol, first: sp.Expr, last: sp.Expr) -> bool:
    ends = {"positive": first, "nonnegative": first, "negative": last, "nonpositive": last}
    return all(getattr(end, f"is_{sign}") for sign, end in ends.items() if getattr(index, f"is_{sign}"))


def _of_one_shape(*sides: sp.Expr) -> list[sp.Expr]:
    """A 1 by 1 matrix counts as a number, and 0 as a matrix of zeros."""
    shapes = list(dict.fromkeys(side.shape for side in sides if side.is_Matrix))
    if shapes == [(1, 1)]:
        return [MatrixElement(side, 0, 0) if side.is_Matrix else side for side in sides]
    if len(shapes) > 1 or (shapes and not all(side.is_Matrix or side.is_zero for side in sides)):
        raise Malformed(
            f"`{sides[0]}` and `{sides[1]}` are compared, but their shapes differ.", calling_line()
        )
    return [sp.ZeroMatrix(*shapes[0]) if shapes and not side.is_Matrix else side for side in sides]


def _watched(hook: Method, from_anywhere: bool = False) -> Callable[[Method], Method]:
    def around(method: Method) -> Method:
        def replacement(*arguments: Any, **options: Any) -> Any:
            watch, frame = _watch.get(), sys._getframe(1)
            if watch is not None and (from_anywhere or is_theirs(frame.f_code.co_filename)):
                return hook(watch, frame, method, *arguments, **options)
            return method(*arguments, **options)

        return replacement

    return around


class _Replacements:
    """They are in place for as long as any thread needs them."""

    def __init__(self, rows: list[tuple[Any, str, Callable[[Method], Method]]]) -> None:
        self.rows, self.lock, self.users = rows, threading.Lock(), 0
        self.saved: list[tuple[Any, str, object]] = []

    @contextmanager
    def installed(self) -> Iterator[None]:
        with self.lock:
            self.users += 1
            if self.users == 1:
                self._install()
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if self.users == 0:
                    self._restore()

    def _install(self) -> None:
        methods = [
            getattr(owner, name, None) or _WITHOUT.get(name, _declined) for owner, name, _ in self.rows
        ]
        for (owner, name, around), method in zip(self.rows, methods, strict=True):
            self.saved.append((owner, name, vars(owner).get(name)))
            setattr(owner, name, staticmethod(around(method)) if name == "__new__" else around(method))

    def _restore(self) -> None:
        while self.saved:
            owner, name, method = self.saved.pop()
            if method is None:
                delattr(owner, name)
            else:
                setattr(owner, name, method)


def _declined(*_: object) -> object:
    return NotImplemented


# What Python does for a class that lacks the method. An answer of NotImplemented raises TypeError.
_WITHOUT: dict[str, Method] = {"__bool__": lambda u: not isinstance(u, Sized) or len(u) > 0}
_NEEDS: dict[str, Callable[..., frozenset[cancelling.Condition]]] = {
    "__truediv__": lambda _, divisor: cancelling.of_power(divisor, sp.S.NegativeOne),
    "__rtruediv__": lambda divisor, _: cancelling.of_power(divisor, sp.S.NegativeOne),
    "__pow__": cancelling.of_power,
}
_ARITHMETIC = [f"__{side}{name}__" for name in ("add", "sub", "mul", "truediv", "pow") for side in ("", "r")]
_OF_MATRICES = ["__add__", "__sub__", "__mul__", "__rmul__", "__matmul__", "__pow__", "inv", "inverse"]
_COMPARED = (sp.Expr, sp.Rational, sp.Integer, sp.Float, sp.NumberSymbol, sp.Matrix, sp.ImmutableMatrix)

_IN_CLAIMS = _Replacements(
    [
        *((kind, "__eq__", _watched(partial(_compare, sp.Eq))) for kind in _COMPARED),
        *((kind, "__ne__", _watched(partial(_compare, sp.Ne))) for kind in _COMPARED),
        *((kind, "__new__", _watched(_relate)) for kind in (sp.Eq, sp.Ne)),
        *((kind, "__bool__", _watched(_truth)) for kind in (sp.Expr, sp.Rel, Boolean)),
        *((sp.Rel, name, _watched(_as_a_number)) for name in (*_ARITHMETIC, "__index__")),
        *((kind, "__new__", _watched(_total)) for kind in (sp.Sum, sp.Product)),
        *((sp.Expr, name, _watched(partial(_operate, name))) for name in _ARITHMETIC),
        *((sp.MatrixExpr, name, _watched(partial(_operate, name))) for name in _OF_MATRICES),
        (sp.Expr, "__hash__", _watched(_hash)),
        (sp.exp, "__new__", _watched(partial(_operate, "call"))),
        (sp.MatrixExpr, "__getitem__", _watched(_entry)),
        *((kind, "doit", _watched(_sum_up, from_anywhere=True)) for kind in (sp.Sum, sp.Product)),
        *((kind, "doit", _watched(_work_out, from_anywhere=True)) for kind in (sp.Integral, sp.Limit)),
    ]
)
_IN_SUMS = _Replacements(
    [
        (module, "piecewise_fold", lambda fold: partial(_fold, fold))
        for module in (expr_with_limits, piecewise)
    ]
)
