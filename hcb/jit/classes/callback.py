"""Calls from compiled code back into Python: to NumPy for what numba lacks, and to look for signals."""

import contextlib
import importlib
import operator
import random
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.numpy_support import as_dtype

from hcb.jit.classes.draws import GENERATOR
from hcb.jit.classes.layout import Refused, convert, present, settled, to_native, to_python, type_of

_IN_PLACE = operator.iadd, operator.isub, operator.imul, operator.itruediv, operator.imatmul, operator.getitem
_STATEFUL = {"numpy.random": np.random, "random": random}  # Pickling their functions would copy the state.


@dataclass(frozen=True)
class _Call:
    target: Any  # A function, a method's name, or (module, name).
    keywords: tuple[str, ...]  # Of the last arguments.
    result: Any = None

    def unchecked(self, *arguments: Any) -> Any:
        function = self.target
        if isinstance(function, str):
            function, arguments = getattr(arguments[0], function), arguments[1:]
        elif isinstance(function, tuple):
            function = getattr(importlib.import_module(function[0]), function[1])
        split = len(arguments) - len(self.keywords)
        return function(*arguments[:split], **dict(zip(self.keywords, arguments[split:], strict=True)))

    def __call__(self, *arguments: Any) -> Any:
        value = self.unchecked(*arguments)
        if type_of(value, {}) is self.result:
            return value
        if type(value) in (type(None), bool, float, str) and type_of(value, {}) != self.result:
            raise TypeError(f"{self.target} gave {value!r} where {self.result} was expected")
        return convert(self.result, value, _fitted)


def _fitted(kind: Any, value: Any) -> Any:
    ndim, dtype = getattr(kind, "ndim", 0), as_dtype(getattr(kind, "dtype", kind))
    array = np.asarray(value).astype(
        dtype, "C" if getattr(kind, "layout", "") == "C" else "K", "safe", copy=False
    )
    if array.ndim != ndim:
        raise TypeError(f"NumPy gave {array.ndim} dimensions where {ndim} were expected")
    return array if isinstance(kind, types.Array) else array.item()


def in_python(target: Any, kinds: Sequence[Any], keywords: Sequence[str]) -> Any:
    """A function for compiled code that has Python call `target`, a function or a method's name.

    A trial on small arguments of these types shows the type of the result. If none works, this raises.
    """
    name = getattr(target, "__name__", "")
    home = [module for module, space in _STATEFUL.items() if getattr(space, name, None) is target]
    call = _Call((home[0], name) if home else target, tuple(keywords))
    try:
        result = _trial(call, kinds, 2)
    except Exception:
        result = _trial(call, kinds, 1)
    kind = settled(type_of(result, {}))
    if isinstance(kind, Refused) or kind == GENERATOR:
        raise TypeError(f"it gives {kind}, which compiled code cannot hold")
    if result is None and any(isinstance(k, types.List) for k in kinds):
        raise TypeError("compiled code cannot change a list in this way")
    call = replace(call, result=_any_layout(kind, in_place=target in _IN_PLACE or "out" in keywords))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python, items = context.get_python_api(builder), []
        lock = python.gil_ensure()
        for given, value in zip(signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True):
            if isinstance(given, types.NumberClass):
                items.append(python.unserialize(python.serialize_object(as_dtype(given.instance_type))))
            else:
                context.nrt.incref(builder, given, value)
                items.append(to_python(context, builder, given, value))
        function = python.unserialize(python.serialize_object(call))
        answer = python.call_function_objargs(function, items)
        for item in (*items, function):
            python.decref(item)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        native = to_native(context, builder, call.result, answer, own=True)
        python.decref(answer)
        python.gil_release(lock)
        return native

    return intrinsic(lambda typing, arguments: (call.result(types.unliteral(arguments)), emit))


def _any_layout(kind: Any, in_place: bool) -> Any:
    """A result's layout can depend on its size, so it is made C, unless it may be a view."""
    if isinstance(kind, types.Array):
        return types.Array(kind.dtype, kind.ndim, "A" if in_place else "C")
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([_any_layout(item, in_place) for item in kind])
    return kind


def _trial(call: _Call, kinds: Sequence[Any], whole: int) -> Any:
    with warnings.catch_warnings(action="ignore"), _states_kept():
        return call.unchecked(*(_example(kind, whole) for kind in kinds))


@contextlib.contextmanager
def _states_kept() -> Iterator[None]:
    ours, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(ours)
        np.random.set_state(numpys)  # noqa: NPY002


def _example(kind: Any, whole: int) -> Any:
    """A value that most functions accept. A vector is a distribution, and a matrix is positive definite."""
    kind = present(kind)
    if isinstance(kind, types.Literal) and not isinstance(kind, types.LiteralList):
        small = not isinstance(kind, types.IntegerLiteral) or abs(kind.literal_value) < 2
        return kind.literal_value if small else whole
    if isinstance(kind, types.Array):
        array = np.full(
            (2,) * kind.ndim, 0.5 if isinstance(kind.dtype, types.Float) else 1, as_dtype(kind.dtype)
        )
        return array + np.eye(2, dtype=array.dtype) if kind.ndim > 1 and array.dtype.kind == "f" else array
    if isinstance(kind, types.List):
        return [_example(kind.dtype, 1) for _ in range(2)]
    if isinstance(kind, types.BaseTuple):
        return tuple(_example(item, whole) for item in kind)
    if isinstance(kind, types.NumberClass):
        return as_dtype(kind.instance_type)
    if isinstance(kind, types.Number | types.Boolean):
        return kind.cast_python_value(0.5 if isinstance(kind, types.Float) else whole)
    if isinstance(kind, types.SliceType | types.RangeType | types.NoneType) or kind == GENERATOR:
        return {types.SliceType: slice(None), types.RangeType: range(2)}.get(
            type(kind), np.random.default_rng(0) if kind == GENERATOR else None
        )
    raise TypeError("compiled code cannot make this call")


@intrinsic  # type: ignore[untyped-decorator]
def look_for_signals(typing: Any) -> Any:
    """In a loop, this lets Ctrl-C and a time limit interrupt it, as they would in Python."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python, turns = context.get_python_api(builder), cgutils.alloca_once(builder, cgutils.int32_t)
        count = builder.add(builder.load(turns), cgutils.int32_t(1))
        builder.store(count, turns)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.and_(count, count.type(1023)))):
            lock = python.gil_ensure()
            check = python._get_function(cgutils.ir.FunctionType(cgutils.int32_t, []), "PyErr_CheckSignals")
            raised = cgutils.is_not_null(builder, builder.call(check, []))
            python.gil_release(lock)
            with cgutils.if_unlikely(builder, raised):
                context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), emit
