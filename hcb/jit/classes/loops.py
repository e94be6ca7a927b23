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
from hcb.jit.classes.layout import is_array

LAPACK = import_module("numpy.linalg._umath_linalg")
Values = list[Any]  # As LLVM holds them.
_ZERO, _ONE, _FLOAT = map(cgutils.intp_t, (0, 1, 8))  # The last is in bytes.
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


def _run(
    context: Any, builder: Any, ufunc: np.ufunc, addresses: Values, lengths: Values, steps: Values
) -> None:
    """Call the loop, which takes three tables: each operand's address, the axes' lengths, and the strides."""
    pair = cgutils.ir.ArrayType(cgutils.voidptr_t, 2)
    published = builder.load(context.get_c_value(builder, pair, f"hcb_loop_{ufunc.__name__}"))
    function, data = cgutils.unpack_tuple(builder, published, 2)
    addresses = [builder.bitcast(address, cgutils.voidptr_t) for address in addresses]
    tables = [
        cgutils.alloca_once_value(builder, cgutils.pack_array(builder, v))
        for v in (addresses, lengths, steps)
    ]
    arguments = [builder.bitcast(table, cgutils.voidptr_t) for table in tables]
    builder.call(builder.bitcast(function, _LOOP.as_pointer()), [*arguments, data])


class _Operand(NamedTuple):
    address: Any
    shape: Values
    strides: Values


class _Operands:
    """Reads floats and arrays of floats, and makes room for results."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def read(self, kinds: Any, packed: Any) -> list[_Operand]:
        pairs = zip(kinds, cgutils.unpack_tuple(self.builder, packed), strict=True)
        return [self._array(*pair) if is_array(pair[0]) else self._number(*pair) for pair in pairs]

    def allocate(self, kind: Any, shape: Values) -> tuple[_Operand, Any]:
        """An output, and the address at which its value will be."""
        if not is_array(kind):
            number = self._number(kind, cgutils.ir.DoubleType()(0))
            return number, number.address
        array = _empty_nd_impl(self.context, self.builder, kind, shape)
        return self._array(kind, array._getvalue()), array._getpointer()

    def broadcast(self, lengths: Values) -> Any:
        """The one length to which these stretch."""
        builder = self.builder
        common = reduce(lambda a, b: builder.select(builder.icmp_signed("==", a, _ONE), b, a), lengths, _ONE)
        for length in lengths:
            self.require_equal(
                builder.select(builder.icmp_signed("==", length, _ONE), common, length), common
            )
        return common

    def step(self, operand: _Operand, axis: int) -> Any:
        """The stride along an axis that is counted from the end. It is 0 where the operand is stretched."""
        if -axis > len(operand.shape):
            return _ZERO
        stretched = self.builder.icmp_signed("==", operand.shape[axis], _ONE)
        return self.builder.select(stretched, _ZERO, operand.strides[axis])

    def require_equal(self, a: Any, b: Any) -> None:
        emit_doubt(
            self.context, self.builder, self.builder.icmp_signed("!=", a, b), "shapes that do not match"
        )

    def _array(self, kind: Any, value: Any) -> _Operand:
        array = self.context.make_array(kind)(self.context, self.builder, value)
        shape, strides = (cgutils.unpack_tuple(self.builder, part) for part in (array.shape, array.strides))
        return _Operand(array.data, shape, strides)

    def _number(self, kind: Any, value: Any) -> _Operand:
        """NumPy takes another path for operands that touch, so each number has room around it."""
        room = cgutils.alloca_once(self.builder, cgutils.ir.ArrayType(cgutils.ir.DoubleType(), 3))
        address = cgutils.gep_inbounds(self.builder, room, 0, 1)
        self.builder.store(self.context.cast(self.builder, value, kind, types.float64), address)
        return _Operand(address, [], [])


def _floats(rank: int) -> Any:
    return types.Array(types.float64, rank, "C") if rank else types.float64


@cache
def entry_by_entry(ufunc: np.ufunc, in_place: bool) -> Any:
    """A ufunc such as np.exp, as a function of a tuple of floats and arrays. It may write to the first."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        work, given, result = _Operands(context, builder), signature.args[0], signature.return_type
        inputs, axes = work.read(given, arguments[0]), range(-getattr(result, "ndim", 0), 0)
        shape = [work.broadcast([x.shape[axis] for x in inputs if -axis <= len(x.shape)]) for axis in axes]
        if in_place:
            output, value = inputs[0], builder.extract_value(arguments[0], 0)
            for length, needed in zip(output.shape, shape, strict=True):
                work.require_equal(length, needed)
            context.nrt.incref(builder, result, value)
        else:
            output, room = work.allocate(result, shape)
        packed = len(shape) > 1 and all(kind.layout == "C" for kind in given if is_array(kind))
        _run_entries(work, ufunc, [*inputs, output], packed)
        return value if in_place else builder.load(room)

    def typed(typing: Any, given: Any) -> Any:
        rank = max(getattr(kind, "ndim", 0) for kind in given)
        return (given[0] if in_place else _floats(rank))(given), emit

    return intrinsic(typed)


def _run_entries(work: _Operands, ufunc: np.ufunc, operands: list[_Operand], packed: bool) -> None:
    """One call for each row. If the arrays are `packed` and none is stretched, they make one long row."""
    context, builder, shape = work.context, work.builder, operands[-1].shape
    sizes = [reduce(builder.mul, operand.shape, _ONE) for operand in operands if operand.shape]
    as_one = cgutils.true_bit if packed else cgutils.false_bit
    for size in sizes:
        as_one = builder.and_(as_one, builder.icmp_signed("==", size, sizes[-1]))
    rows = [builder.select(as_one, _ONE, length) for length in shape[:-1]]
    length = builder.select(as_one, sizes[-1], shape[-1]) if shape else _ONE
    steps = [builder.select(as_one, _FLOAT if x.shape else _ZERO, work.step(x, -1)) for x in operands]
    with cgutils.loop_nest(builder, rows, cgutils.intp_t) as indices:
        addresses = []
        for operand in operands:
            offsets = [
                builder.mul(i, work.step(operand, axis)) for axis, i in enumerate(indices, -len(shape))
            ]
            addresses.append(
                cgutils.pointer_add(builder, operand.address, reduce(builder.add, offsets, _ZERO))
            )
        _run(context, builder, ufunc, addresses, [length], steps)


@cache
def on_axes(ufunc: np.ufunc, signature: str, order: str) -> Any:
    """A ufunc such as np.matmul, as a function of a tuple of arrays whose axes are as in "nk,km->nm".

    A capital is an axis that the loop expects and the array lacks. `order` lists the axes as the loop wants
    their lengths. An input may be a stack, with one more axis in front. The outputs are then stacks too.
    """
    given_axes, result_axes = (side.split(",") for side in signature.split("->"))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        work, result = _Operands(context, builder), signature.return_type
        operands, lengths, stacks = work.read(signature.args[0], arguments[0]), dict[str, Any](), []
        for (_, shape, _), axes in zip(operands, given_axes, strict=True):
            stacks += shape[: -_rank(axes)]
            for axis, length in zip(filter(str.islower, axes), shape[-_rank(axes) :], strict=True):
                work.require_equal(lengths.setdefault(axis, length), length)
        count, values = work.broadcast(stacks), []
        for kind, axes in zip(result if len(result_axes) > 1 else [result], result_axes, strict=True):
            shape = [count] * bool(stacks) + [lengths[axis] for axis in axes if axis.islower()]
            output, room = work.allocate(kind, shape)
            operands.append(output)
            values.append(room)
        steps = _steps(work, operands, [*given_axes, *result_axes])
        table = [count, *(lengths.get(axis, _ONE) for axis in order)]
        _run(context, builder, ufunc, [operand.address for operand in operands], table, steps)
        values = [builder.load(room) for room in values]
        return context.make_tuple(builder, result, values) if len(values) > 1 else values[0]

    def typed(typing: Any, given: Any) -> Any:
        stacked = any(kind.ndim > _rank(axes) for kind, axes in zip(given, given_axes, strict=True))
        results = [_floats(_rank(axes) + stacked) for axes in result_axes]
        return (types.BaseTuple.from_types(results) if len(results) > 1 else results[0])(given), emit

    return intrinsic(typed)


def _rank(axes: str) -> int:
    return sum(map(str.islower, axes))


def _steps(work: _Operands, operands: list[_Operand], signature: list[str]) -> Values:
    """Each operand's stride along the stack, and then each one's strides along its own axes."""
    outer, inner = [], []
    for operand, axes in zip(operands, signature, strict=True):
        outer.append(work.step(operand, -1 - _rank(axes)))
        own = iter(operand.strides[len(operand.shape) - _rank(axes) :])
        inner += [next(own) if axis.islower() else _ZERO for axis in axes]
    return outer + inner
