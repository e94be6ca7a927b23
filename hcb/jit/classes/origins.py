"""Whether a number is Python's or NumPy's. numba gives both one type, but they behave differently.

1.0 / 0.0 raises where np.float64(1) / 0.0 is infinite, True + True is 2 where NumPy's is True, and a float32
stays one when Python's 0.1 multiplies it. This follows the numbers within one function.
"""

import math
import operator
from enum import Flag, auto
from functools import reduce
from typing import Any

import numpy as np
from numba import types
from numba.core import ir

from hcb.jit.classes.editor import MISSING, Editor, operation
from hcb.jit.classes.instance import attempts
from hcb.jit.classes.layout import Instance, is_narrow, present


class Origin(Flag):
    """What a value, or an item of it, may be in Python."""

    PYTHON = auto()
    NUMPY = auto()
    WHOLE = auto()  # An integer, even if it is compiled as a float.


_NOTHING, _ANYTHING = Origin(0), ~Origin(0)
_PYTHON_WHOLE = Origin.PYTHON | Origin.WHOLE
_REDUCTIONS = {
    "all",
    "any",
    "argmax",
    "argmin",
    "dot",
    "max",
    "mean",
    "min",
    "norm",
    "prod",
    "std",
    "sum",
    "var",
}
_CHOOSERS = abs, max, min  # They give one of their arguments, or a number like it.


def origin_of(value: Any) -> Origin:
    if isinstance(value, np.generic):
        return Origin.NUMPY
    return {float: Origin.PYTHON, int: _PYTHON_WHOLE, bool: _PYTHON_WHOLE}.get(type(value), _ANYTHING)


def is_numpy(origins: list[Origin]) -> bool:
    """Whether an operator on such operands is sure to be NumPy's."""
    return any(Origin.PYTHON not in origin for origin in origins)


class Origins:
    """The origin of each variable of a function in static single assignment form."""

    def __init__(self, editor: Editor, kinds: dict[str, Any]) -> None:
        self.editor, self.kinds = editor, kinds
        self.found: dict[str, Origin] = {}
        assignments = [statement for statement in editor.statements() if isinstance(statement, ir.Assign)]
        before = None
        while before != (before := dict(self.found)):  # Origins only grow, around the loops.
            for statement in assignments:
                self.found[statement.target.name] = self[statement.target] | self._assigned(statement)

    def __getitem__(self, variable: Any) -> Origin:
        return self.found.get(getattr(variable, "name", ""), _NOTHING)

    def _kind(self, variable: Any) -> Any:
        return present(self.kinds.get(variable.name))

    def _assigned(self, statement: Any) -> Origin:
        value, kind = statement.value, self._kind(statement.target)
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar):
            return origin_of(value.value)
        if isinstance(kind, types.Array) or (isinstance(kind, types.Number) and is_narrow(kind)):
            return Origin.NUMPY
        if isinstance(kind, types.List):  # Anything may enter it later.
            return _ANYTHING
        if isinstance(value, ir.Var):
            return self[value]
        if isinstance(value, ir.Arg):
            is_reward = kind == types.float64 and attempts[-1].reach.is_only_ours(
                self.editor.function.func_id.func
            )
            return Origin.PYTHON if is_reward else _ANYTHING
        rule = _RULES.get(operation(value))
        origin = rule(self, value) if rule else _ANYTHING
        return origin | Origin.WHOLE if origin and isinstance(kind, types.Integer) else origin

    def _any_of(self, variables: list[Any]) -> Origin:
        return reduce(operator.or_, [self[variable] for variable in variables], _NOTHING)

    def _chosen(self, value: Any) -> Origin:
        return self._any_of(value.list_vars())

    def _item(self, value: Any) -> Origin:
        return self[value.value]

    def _computed(self, value: Any) -> Origin:
        """One NumPy operand makes the result NumPy's, and one float makes it a float."""
        if value.fn in (operator.not_, operator.is_, operator.is_not, operator.contains):
            return _PYTHON_WHOLE
        shared = reduce(operator.and_, [self[variable] for variable in value.list_vars()])
        origin = (shared & _PYTHON_WHOLE) | (self._chosen(value) & Origin.NUMPY)
        return origin & ~Origin.WHOLE if value.fn in (operator.truediv, operator.itruediv) else origin

    def _attribute(self, value: Any) -> Origin:
        holder = self._kind(value.value)
        if isinstance(holder, Instance):
            return origin_of(attempts[-1].fixed[holder.label].get(value.attr))
        return (
            _PYTHON_WHOLE
            if isinstance(holder, types.Array) and value.attr in ("shape", "size")
            else _ANYTHING
        )

    def _returned(self, value: Any) -> Origin:
        function = self.editor.constant(value.func)
        if function is MISSING:
            method = self.editor.source(value.func, "getattr")
            of_array = method and isinstance(self._kind(method.value), types.Array)
            return Origin.NUMPY if of_array and method.attr in _REDUCTIONS else _ANYTHING
        name = getattr(function, "__name__", "")
        if function is float or function is getattr(math, name, None):
            return Origin.PYTHON
        if any(function is builtin for builtin in (bool, int, len, range)):
            return _PYTHON_WHOLE
        if any(function is builtin for builtin in _CHOOSERS) and not value.kws and not value.vararg:
            return self._any_of(value.args)
        is_type = isinstance(function, type) and issubclass(function, np.generic)
        is_reduction = name in _REDUCTIONS and function is getattr(np, name, None)
        return Origin.NUMPY if is_type or is_reduction or isinstance(function, np.ufunc) else _ANYTHING


_RULES = {
    **dict.fromkeys(["binop", "inplace_binop", "unary"], Origins._computed),
    **dict.fromkeys(["getitem", "static_getitem", "getiter", "iternext", "pair_first"], Origins._item),
    **dict.fromkeys(["exhaust_iter", "cast"], Origins._item),
    **dict.fromkeys(["phi", "build_tuple"], Origins._chosen),
    "getattr": Origins._attribute,
    "call": Origins._returned,
}
