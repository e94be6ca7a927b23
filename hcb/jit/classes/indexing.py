"""Rules for reading and writing the entries of an array."""

import operator
from typing import Any

import numpy as np
from numba import types

from hcb.jit.classes import guards
from hcb.jit.classes.layout import is_array, is_number, is_whole, scalar_of
from hcb.jit.classes.operation import Operation


def applies(operation: Operation) -> bool:
    return operation.target in (operator.getitem, operator.setitem) and is_array(operation.kinds[0])


def compile_indexing(operation: Operation) -> Any:
    operation = _without_list(operation)
    index = operation.kinds[1]
    parts = list(index) if isinstance(index, types.BaseTuple) else [index]
    is_vector = (
        is_array(index) and index.ndim == 1
    )  # numba lays out the results of the other forms otherwise.
    if not (is_vector or all(map(_is_basic, parts))) or operation.numba_result is None:
        return operation.by_python()
    if is_array(index, types.boolean):
        operation.value(guards.covers, operation.inputs[1], operation.value(len, operation.inputs[0]))
    if operation.target is operator.setitem:
        return _write(operation)
    return operation.by_numba()


def _without_list(operation: Operation) -> Operation:
    """A list of numbers indexes as an array of them does."""
    (array, index, *value), kinds = operation.inputs, operation.kinds
    if not (isinstance(kinds[1], types.List) and is_whole(kinds[1].dtype)):
        return operation
    vector = types.Array(kinds[1].dtype, 1, "C")
    return operation.on([array, operation.value(np.array, index), *value], [kinds[0], vector, *kinds[2:]])


def _is_basic(index: Any) -> bool:
    return isinstance(index, types.Integer | types.SliceType | types.NoneType | types.EllipsisType)


def _write(operation: Operation) -> Any:
    """NumPy raises on a number that an array of integers cannot hold."""
    array, _, value = operation.kinds
    if isinstance(array.dtype, types.Integer) and scalar_of(value) not in (array.dtype, types.boolean):
        if not is_number(value):
            return operation.by_python()
        operation.value(guards.fits(array.dtype), operation.inputs[2])
    return operation.by_numba()
