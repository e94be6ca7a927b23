"""Adapt a user's function once its types are known."""

import math
import operator
import random
import re
from functools import partial
from typing import Any

import numpy as np
from numba import types
from numba.core import ir, typed_passes
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from hcb.jit.classes import exact, rewrite
from hcb.jit.classes.callback import in_python
from hcb.jit.classes.instance import attempts
from hcb.jit.classes.layout import Instance, join, present
from hcb.jit.classes.reach import is_library
from hcb.jit.classes.rewrite import MISSING, Editor, operation

FAULT = re.compile(r"<<<(.*?)>>>", re.DOTALL)  # numba wraps an error in each caller's. This finds ours again.
_TIES = {"argsort", "argpartition", "partition"}  # numba orders equal entries in another way than NumPy.
_OF_VECTORS = {"sum": exact.total, "mean": exact.mean, "norm": exact.norm}


class _Repairs(Editor):
    """One look at a function whose types are known as far as they can be."""

    def __init__(self, function: Any, kinds: dict[str, Any]) -> None:
        super().__init__(function)
        self.kinds, self.changed, self.failure = kinds, False, None

    def kind(self, variable: Any) -> Any:
        kind = self.kinds.get(variable.name, types.unknown)
        return None if kind in (types.unknown, types.undefined) else kind

    def look_at(self, statement: Any) -> Any:
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            self.entering(statement.target, self.kind(statement.value))
        elif isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
            if isinstance(self.kind(statement.target), types.Set):
                raise TypingError("compiled code has no sets, since their order would differ", self.loc)
            if (better := self.better(statement.value, self.kind(statement.target) is not None)) is not None:
                statement.value, self.changed = better, True
        return statement

    def better(self, value: Any, works: bool) -> Any:
        """What should take the place of this expression, if anything."""
        target, inputs, keywords = self.parts(value)
        kinds = [self.kind(variable) for variable in inputs]
        if target is MISSING or None in kinds:
            return None
        name = target if isinstance(target, str) else getattr(target, "__name__", "")
        if name in ("append", "insert", "extend") and isinstance(present(kinds[0]), types.List):
            self.entering(inputs[0], getattr(kinds[-1], "dtype", None) if name == "extend" else kinds[-1])
        if (target is hasattr or target is getattr) and isinstance(kinds[0], Instance):
            raise TypingError(f"compiled code cannot use {name}: set the attribute in __init__", self.loc)
        optional = [isinstance(kind, types.Optional) for kind in kinds]
        if name in ("eq", "ne") and sum(optional) == 1 and all(map(_is_number, kinds)):
            ordered = inputs if optional[0] else inputs[::-1]
            return self.call(exact.same if name == "eq" else exact.different, *ordered)
        if stand_in := self.stand_in(name, inputs, kinds, keywords):
            return self.call(stand_in, *inputs[: stand_in.__code__.co_argcount])
        if works and name not in _TIES:
            return None
        if value.op == "call" and any(optional[isinstance(target, str) :]):
            value.args = [self.not_none(variable) for variable in value.args]
            value.kws = [(key, self.not_none(variable)) for key, variable in dict(value.kws).items()]
            return value
        if target is None or types.none in kinds[:1]:
            return None
        try:
            function = in_python(target, kinds, keywords)
        except Exception as error:
            self.failure = self.failure or TypingError(f"{error}", self.loc)
            return None
        return self.call(function, self.assign(ir.Expr.build_tuple(inputs, self.loc)))

    def parts(self, value: Any) -> tuple[Any, list[Any], list[str]]:
        """An expression's library function or method name, its inputs, and the keywords of the last ones."""
        if value.op in ("binop", "inplace_binop"):
            return value.fn, [value.lhs, value.rhs], []
        if value.op in ("getitem", "static_getitem") and (index := value._kws.get("index_var", value.index)):
            return operator.getitem, [value.value, index], []
        if value.op != "call" or value.vararg:
            return MISSING, [], []
        keywords, target = dict(value.kws), self.constant(value.func)
        inputs = [*value.args, *keywords.values()]
        if target is sum or target is math.pow:  # Only their names are those of functions that need care.
            return MISSING, [], []
        method = self.source(value.func, "getattr") if target is MISSING else None
        if method and not isinstance(present(self.kind(method.value)), Instance):
            return method.attr, [method.value, *inputs], list(keywords)
        target = target.function if isinstance(target, _InPython) else target
        ours = target is MISSING or not is_library(target) or type(target).__module__.startswith("numba")
        return None if ours else target, inputs, list(keywords)

    def stand_in(self, name: str, inputs: list[Any], kinds: list[Any], keywords: list[str]) -> Any:
        floats = kinds and isinstance(kinds[0], types.Array) and kinds[0].dtype == types.float64
        ndim = kinds[0].ndim if floats else 0
        if len(kinds) == 1:
            return _OF_VECTORS.get(name) if ndim == 1 else None
        if name == "clip" and len(kinds) == 3 and not keywords and all(map(_is_number, kinds)):
            return exact.clip
        if name == "sum" and ndim == 2 and len(kinds) == 2 and keywords in ([], ["axis"]):
            rows = kinds[0].layout == "C" and getattr(kinds[1], "literal_value", 0) in (1, -1)
            return exact.row_totals if rows else None
        if name in ("pow", "ipow") and len(kinds) == 2 and isinstance(present(kinds[1]), types.Integer):
            constant, negated = getattr(kinds[1], "literal_value", None), self.source(inputs[1], "unary")
            if isinstance(present(kinds[0]), types.Integer):
                return exact.real_power if negated or (constant or 0) < 0 else exact.whole_power
            return exact.real_power if constant != 2 and isinstance(kinds[0], types.Float) else None
        return None

    def entering(self, variable: Any, item: Any) -> None:
        """numba would silently round a float that enters a list of integers."""
        kind = present(self.kind(variable))
        if not isinstance(kind, types.List) or item is None:
            return
        needed, found = types.List(types.unliteral(item)), self.source(variable)
        while operation(found) in ("getitem", "static_getitem"):
            needed, found = types.List(needed), self.source(found.value)
        if operation(found) == "getattr" and isinstance(holder := self.kind(found.value), Instance):
            attempts[-1].admit(holder, found.attr, needed)
        elif kind.is_precise() and join(kind.dtype, item) != kind.dtype:
            raise TypingError(f"this list holds {kind.dtype}, so start it with values of {item}", self.loc)

    def not_none(self, variable: Any) -> Any:
        optional = isinstance(self.kind(variable), types.Optional)
        return self.assign(self.call(_not_none, variable)) if optional else variable


def _is_number(kind: Any) -> bool:
    return isinstance(present(kind), types.Number | types.Boolean)


@intrinsic  # type: ignore[untyped-decorator]
def _not_none(typing: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.nrt.incref(builder, signature.return_type, values[0])
        return values[0]

    return present(kind)(present(kind)), emit  # numba converts the argument, and raises if it is None.


class _InPython:
    """A library's function that numba must not supply, since it would give other results."""

    _numba_type_ = types.Opaque("a function of a library")

    def __init__(self, function: Any) -> None:
        self.function = function


def _keep_in_python(editor: Editor, statement: Any) -> Any:
    """numba's random numbers and linear algebra are not NumPy's, and its ufuncs take no keywords."""
    value = rewrite.value_of(statement)
    if isinstance(value, ir.Global) and callable(function := value.value) and is_library(function):
        name = getattr(function, "__name__", "")
        own = any(getattr(module, name, None) is function for module in (np.random, random, np.linalg))
        if own or name in _TIES or not _is_typed(function):
            value.value = _InPython(function)
    elif (
        operation(value) == "call"
        and value.kws
        and isinstance(ufunc := editor.constant(value.func), np.ufunc)
    ):
        value.func = editor.assign(ir.Global(ufunc.__name__, _InPython(ufunc), editor.loc))
    return statement


def _is_typed(value: Any) -> bool:
    try:
        return cpu_target.typing_context.resolve_value_type(value) is not None
    except ValueError:
        return False


def repair(state: Any) -> None:
    state.typingctx.refresh()
    editor = Editor(state.func_ir)
    editor.edit(partial(_keep_in_python, editor))
    while True:
        state.typingctx.refresh()
        found = typed_passes.type_inference_stage(
            state.typingctx, state.targetctx, state.func_ir, state.args, None, raise_errors=False
        )
        repairs = _Repairs(state.func_ir, found.typemap)
        repairs.edit(repairs.look_at)
        if attempts[-1].wider:
            raise TypingError("an attribute needs a wider type")
        if not repairs.changed:
            break
        rewrite.drop_unused(repairs)
    if repairs.failure and not any(FAULT.search(str(error)) for error in found.typing_errors or ()):
        raise repairs.failure
