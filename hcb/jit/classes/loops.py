"""NumPy's own C loops, called from compiled code on arrays of floats.

These are the loops behind np.exp, `@` and np.linalg, so each result is NumPy's to the last digit. On a small
array nearly all of NumPy's time goes to finding the loop, and that is saved.
"""

import ctypes
from functools import cache, reduce
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding as llvm  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import _empty_nd_impl

from hcb.jit.classes.guards import emit_doubt

LAPACK = import_module("numpy.linalg._umath_linalg")
_ZERO, _ONE = cgutils.intp_t(0), cgutils.intp_t(1)
_LOOP = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [cgutils.voidptr_t] * 4)


class _PyUFuncObject(ctypes.Structure):
    """The first fields of a ufunc, as NumPy's C interface documents them."""

    _fields_ = (
        ("head", ctypes.c_byte * object.__basicsize__),
        ("counts", ctypes.c_int * 4),
        ("functions", ctypes.POINTER(ctypes.c_void_p)),
        ("data", ctypes.POINTER(ctypes.c_void_p)),
    )


def _publish(ufunc: np.ufunc) -> Any:
    """Give the linker the ufunc's loop for floats, and the data to call it with. None if it has none."""
    floats = "d" * ufunc.nin + "->" + "d" * ufunc.nout
    if floats not in ufunc.types:
        return None
    fields, place = _PyUFuncObject.from_address(id(ufunc)), ufunc.types.index(floats)
    pair = (ctypes.c_void_p * 2)(fields.functions[place], fields.data[place] if fields.data else None)
    llvm.add_symbol(f"hcb_loop_{ufunc.__name__}", ctypes.addressof(pair))
    return pair if pair[0] else None


# Code from the cache may need any of them, so all are published at once.
_UFUNCS = {item for module in (np, LAPACK) for item in vars(module).values() if isinstance(item, np.ufunc)}
_PUBLISHED = {ufunc: pair for ufunc in _UFUNCS if (pair := _publish(ufunc))}


def has_loop(function: Any) -> bool:
    return function in _PUBLISHED


class _Operand(NamedTuple):
    address: Any
    shape: list[Any]
    strides: list[Any]


@cache
def loop(ufunc: np.ufunc, signature: str, order: str = "") -> Any:
    """A function of a tuple of floats and arrays. `signature` names their last axes, as "nk,km->nm" does.

    A capital is an axis that the loop expects and the array lacks. `order` lists the axes as the loop wants
    their lengths. An input may have one more axis in front, and the outputs then have it too.
    """
    inputs, outputs = (side.split(",") for side in signature.split("->"))

    def typed(typing: Any, given: Any) -> Any:
        kinds = [kind if isinstance(kind, types.Array) else types.float64 for kind in given]
        stacked = any(getattr(kind, "ndim", 0) > _rank(axes) for kind, axes in zip(kinds, inputs, strict=True))
        ranks = [_rank(axes) + stacked for axes in outputs]
        results = [types.Array(types.float64, rank, "C") if rank else types.float64 for rank in ranks]
        result = results[0] if len(results) == 1 else types.BaseTuple.from_types(results)

        def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            call = _Call(context, builder)
            for kind, value, axes in zip(given, cgutils.unpack_tuple(builder, arguments[0]), inputs, strict=True):
                call.read(kind, value, axes)
            rooms = [call.allocate(kind, axes) for kind, axes in zip(results, outputs, strict=True)]
            call.run(ufunc, [*inputs, *outputs], order)
            values = [builder.load(room) for room in rooms]
            return values[0] if len(values) == 1 else context.make_tuple(builder, result, values)

        return result(given), emit

    return intrinsic(typed)


def _rank(axes: str) -> int:
    return sum(map(str.islower, axes))


class _Call:
    """Gathers what a loop takes: each operand's address, the lengths of the axes, and the strides."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder
        self.operands: list[_Operand] = []
        self.lengths: dict[str, Any] = {}
        self.stacks: list[Any] = []  # The lengths of the axes in front.

    def read(self, kind: Any, value: Any, axes: str) -> None:
        if not isinstance(kind, types.Array):
            number = self.context.cast(self.builder, value, kind, types.float64)
            self.builder.store(number, self._number())
            return
        shape = list(self._array(kind, value).shape)
        if len(shape) > _rank(axes):
            self.stacks.append(shape.pop(0))
        for axis, length in zip(filter(str.islower, axes), shape, strict=True):
            self._require(self.builder.icmp_signed("==", self.lengths.setdefault(axis, length), length))

    def allocate(self, kind: Any, axes: str) -> Any:
        """The address at which the output's value will be."""
        if not isinstance(kind, types.Array):
            return self._number()
        shape = [self.lengths[axis] for axis in axes if axis.islower()]
        array = _empty_nd_impl(self.context, self.builder, kind, [self._count()] * bool(self.stacks) + shape)
        self._array(kind, array._getvalue())
        return array._getpointer()

    def run(self, ufunc: np.ufunc, signature: list[str], order: str) -> None:
        builder, count = self.builder, self._count()
        for length in self.stacks:
            self._require(builder.or_(builder.icmp_signed("==", length, count), self._is_one(length)))
        outer, inner = [], []
        for (_, shape, strides), axes in zip(self.operands, signature, strict=True):
            stacked, core = len(shape) > _rank(axes), iter(strides[len(shape) - _rank(axes) :])
            outer.append(builder.select(self._is_one(shape[0]), _ZERO, strides[0]) if stacked else _ZERO)
            inner += [next(core) if axis.islower() else _ZERO for axis in axes]
        addresses = [builder.bitcast(operand.address, cgutils.voidptr_t) for operand in self.operands]
        lengths = [count, *(self.lengths.get(axis, _ONE) for axis in order)]
        pair = cgutils.ir.ArrayType(cgutils.voidptr_t, 2)
        published = builder.load(self.context.get_c_value(builder, pair, f"hcb_loop_{ufunc.__name__}"))
        function, data = cgutils.unpack_tuple(builder, published, 2)
        tables = [self._table(values) for values in (addresses, lengths, outer + inner)]
        builder.call(builder.bitcast(function, _LOOP.as_pointer()), [*tables, data])

    def _array(self, kind: Any, value: Any) -> _Operand:
        array = self.context.make_array(kind)(self.context, self.builder, value)
        shape, strides = (cgutils.unpack_tuple(self.builder, part) for part in (array.shape, array.strides))
        self.operands.append(_Operand(array.data, shape, strides))
        return self.operands[-1]

    def _number(self) -> Any:
        """NumPy takes another path for operands that touch, so each number has room around it."""
        room = cgutils.alloca_once(self.builder, cgutils.ir.ArrayType(cgutils.ir.DoubleType(), 3))
        address = cgutils.gep_inbounds(self.builder, room, 0, 1)
        self.operands.append(_Operand(address, [], []))
        return address

    def _count(self) -> Any:
        return reduce(lambda a, b: self.builder.select(self._is_one(a), b, a), self.stacks, _ONE)

    def _is_one(self, length: Any) -> Any:
        return self.builder.icmp_signed("==", length, _ONE)

    def _require(self, condition: Any) -> None:
        emit_doubt(self.context, self.builder, self.builder.not_(condition), "shapes that do not match")

    def _table(self, values: list[Any]) -> Any:
        table = cgutils.alloca_once_value(self.builder, cgutils.pack_array(self.builder, values))
        return self.builder.bitcast(table, cgutils.voidptr_t)
