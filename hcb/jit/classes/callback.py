"""Calls from compiled code back into Python: to NumPy for what numba lacks, and to look for signals."""

import importlib
import io
import operator
import random
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.numpy_support import as_dtype

from hcb.jit.classes.draws import GENERATOR
from hcb.jit.classes.layout import Refused, convert, present, settled, to_native, to_python, type_of

_STATEFUL = {"numpy.random": np.random, "random": random}  # Pickling their functions would copy the state.
_MUTABLE = np.random.Generator, np.random.RandomState, random.Random, np.ndarray, Collection, Iterator


class InPython:
    """A function that numba is not to look at. The repairs decide how it is called."""

    _numba_type_ = types.Opaque("a function of a library")

    def __init__(self, function: Any) -> None:
        self.function = function


@dataclass(frozen=True)
class Call:
    """What compiled code has Python call. It is pickled into that code."""

    target: Any  # A function, a method's name, or (module, name).
    keywords: tuple[str, ...]  # Of the last arguments.
    makers: tuple[type | None, ...]  # For each argument that is a NumPy number, its type.
    result: Any = None

    @classmethod
    def of(cls, target: Any, keywords: tuple[str, ...], makers: tuple[type | None, ...]) -> "Call":
        name = getattr(target, "__name__", "")
        for module, space in _STATEFUL.items():
            if getattr(space, name, None) is target:
                return cls((module, name), keywords, makers)
        if isinstance(owner := getattr(target, "__self__", None), _MUTABLE):
            raise TypeError(f"compiled code cannot call a method of a global {type(owner).__name__}")
        return cls(target, keywords, makers)

    def __call__(self, *arguments: Any) -> Any:
        value = self._unchecked(self._made(arguments))
        if type_of(value, {}) is self.result:
            return value
        if type(value) in (type(None), bool, float, str) and type_of(value, {}) != self.result:
            raise TypeError(f"{self.target} gave {value!r} where {self.result} was expected")
        return convert(self.result, value, _fitted)

    def examples(self, kinds: Sequence[Any], whole: int) -> list[Any]:
        """Small arguments of these types, whose integers are `whole`."""
        return self._made([_example(kind, whole) for kind in kinds])

    def trial(self, kinds: Sequence[Any]) -> Any:
        """What it gives on small arguments, or the exception that it raises."""
        for whole in (2, 1):
            try:
                with _without_trace():
                    return self._unchecked(self.examples(kinds, whole))
            except Exception as error:
                failure = error
        return failure

    def _made(self, arguments: Sequence[Any]) -> list[Any]:
        return [make(value) if make else value for make, value in zip(self.makers, arguments, strict=True)]

    def _unchecked(self, arguments: list[Any]) -> Any:
        function = self.target
        if isinstance(function, str):
            function, arguments = getattr(arguments[0], function), arguments[1:]
        elif isinstance(function, tuple):
            function = getattr(importlib.import_module(function[0]), function[1])
        split = len(arguments) - len(self.keywords)
        return function(*arguments[:split], **dict(zip(self.keywords, arguments[split:], strict=True)))


def is_from_compiled_code(error: Exception) -> bool:
    """Whether compiled code raised what its caller caught, and not a signal's handler, such as a timer's."""
    below = error.__traceback__ and error.__traceback__.tb_next
    names = below.tb_frame.f_globals if below else {}  # numba adds a frame that has none.
    is_ours = not names or names.get("__name__", "").startswith((__name__, "numba."))
    return is_ours and not isinstance(error, TimeoutError)


def _fitted(kind: Any, value: Any) -> Any:
    ndim, dtype = getattr(kind, "ndim", 0), as_dtype(getattr(kind, "dtype", kind))
    array = np.asarray(value).astype(
        dtype, "C" if getattr(kind, "layout", "") == "C" else "K", "safe", copy=False
    )
    if array.ndim != ndim:
        raise TypeError(f"NumPy gave {array.ndim} dimensions where {ndim} were expected")
    return array if isinstance(kind, types.Array) else array.item()


def in_python(call: Call, kinds: Sequence[Any], example: Any) -> Any:
    """A function for compiled code that has Python make the call. Its result is like the `example`."""
    kind = settled(type_of(example, {}))
    if isinstance(kind, Refused) or kind == GENERATOR:
        raise TypeError(f"it gives {kind}, which compiled code cannot hold")
    changed = [] if call.target is print else kinds[:1] if call.target is operator.setitem else kinds
    if example is None and any(isinstance(given, types.List) for given in changed):
        raise TypeError("compiled code cannot change a list in this way")
    call = replace(call, result=_any_layout(kind, example))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        items = _objects(context, builder, signature.args[0], values[0])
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


def _objects(context: Any, builder: Any, kinds: Any, packed: Any) -> list[Any]:
    """Emit a new Python object for each item of a tuple."""
    pairs = zip(kinds, cgutils.unpack_tuple(builder, packed), strict=True)
    return [_object(context, builder, kind, value) for kind, value in pairs]


def _object(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    python = context.get_python_api(builder)
    if isinstance(kind, types.NumberClass | types.EllipsisType):
        return python.unserialize(python.serialize_object(_example(kind, 0)))
    if isinstance(kind, types.RangeType | types.SliceType):
        maker = python.unserialize(python.serialize_object(type(_example(kind, 0))))
        ends = [python.long_from_ssize_t(end) for end in cgutils.unpack_tuple(builder, value, 3)]
        made = python.call_function_objargs(maker, ends)
        for part in (maker, *ends):
            python.decref(part)
        return made
    if isinstance(kind, types.BaseAnonymousTuple):  # An index may hold the kinds above.
        made = python.tuple_new(len(kind))
        for place, item in enumerate(_objects(context, builder, kind, value)):
            python.tuple_setitem(made, place, item)
        return made
    context.nrt.incref(builder, kind, value)
    return to_python(context, builder, kind, value)


def _any_layout(kind: Any, example: Any) -> Any:
    """A result's layout can depend on its size, so it is made C, unless it is an input or a view of one."""
    if isinstance(kind, types.Array):
        return types.Array(kind.dtype, kind.ndim, "A" if _is_example(example) else "C", not kind.mutable)
    if isinstance(kind, types.BaseTuple):
        items = list(map(_any_layout, kind, example))
        return types.BaseTuple.from_types(items, getattr(kind, "instance_class", None))
    return kind


@contextmanager
def _without_trace() -> Iterator[None]:
    ours, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            redirect_stdout(io.StringIO()),
        ):
            yield
    finally:
        random.setstate(ours)
        np.random.set_state(numpys)  # noqa: NPY002


class _Room(bytearray):
    """The memory of an example, by which a view of it is known."""


def _is_example(array: Any) -> bool:
    return isinstance(array, _Room) or (isinstance(array, np.ndarray) and _is_example(array.base))


def _example(kind: Any, whole: int) -> Any:
    """A value that most functions accept. A vector is a distribution, and a matrix is positive definite."""
    kind = present(kind)
    if isinstance(kind, types.Literal) and not isinstance(kind, types.LiteralList):
        small = not isinstance(kind, types.IntegerLiteral) or abs(kind.literal_value) < 2
        return kind.literal_value if small else whole
    if kind == types.unicode_type:
        return ""
    if isinstance(kind, types.EllipsisType):
        return ...
    if isinstance(kind, types.Array):
        dtype = as_dtype(kind.dtype)
        array = np.ndarray((2,) * kind.ndim, dtype, _Room(dtype.itemsize << kind.ndim))
        array[...] = 1 if dtype.kind != "f" else 0.5 + np.eye(2) if kind.ndim > 1 else 0.5
        return array
    if isinstance(kind, types.List):
        return [_example(kind.dtype, 1) for _ in range(2)]
    if isinstance(kind, types.BaseTuple):
        return tuple(_example(item, whole) for item in kind)
    if isinstance(kind, types.NumberClass):
        return as_dtype(kind.instance_type)
    if isinstance(kind, types.Number | types.Boolean):
        return as_dtype(kind).type(0.5 if isinstance(kind, types.Float) else whole).item()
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
