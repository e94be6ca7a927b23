"""Checks for the values on which machine arithmetic and Python's part ways."""

import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import extents_may_overlap, get_array_memory_extents

from hcb.jit.compiler import Part

F = TypeVar("F", bound=Callable[..., Any])

WHOLE_LIMIT = 2.0**63 - 2.0**13  # The margin covers the rounding of a test in floats.


class Doubt(Exception):
    """Compiled code cannot tell what Python would do next. The message says what it met."""


def native(function: F) -> F:
    """Compile one of our own functions as it stands, with no repairs and no checks of its indices."""
    return cast(F, Part(function, _nrt=True))


def emit_doubt(context: Any, builder: Any, condition: Any, reason: str) -> None:
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, Doubt, (reason,))


@cache
def always(reason: str) -> Any:
    """A guard that no value passes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emit_doubt(context, builder, cgutils.true_bit, reason)
        return context.get_dummy_value()

    return intrinsic(lambda typing: (types.none(), emit))


@native
def assigned(flag: bool) -> None:
    if not flag:
        raise Doubt("a variable that has no value")


@native
def nonzero(divisor: Any) -> None:
    if divisor == 0:
        raise Doubt("a division by zero")


@native
def finite(result: float, argument: float) -> None:
    """Where C gives an infinity or NaN, Python's `math` and `**` may raise, or give a complex number."""
    if not math.isfinite(result) and result != argument:
        raise Doubt("a function outside its domain, or a float that overflows")


@native
def fraction_among(values: Any) -> None:
    """A variable that is compiled as a float may hold an integer in Python, and make an array of integers."""
    for value in values.flat:
        if not math.isfinite(value) or value != np.floor(value):
            return
    raise Doubt("an array of whole numbers that may be integers or floats: give it a dtype")


@native
def covers(mask: Any, length: int) -> None:
    if len(mask) != length:
        raise Doubt("a mask of the wrong length")


@native
def shiftable(value: int, places: int) -> None:
    if not 0 <= places < 63:
        raise Doubt("a shift past 64 bits")


@native
def _doubled(value: float, places: float) -> Any:
    return value * 2.0**places if places >= 0 else math.inf


@cache
def no_overflow(operation: Any) -> Any:
    """A guard on two integers, which Python would let grow."""
    in_floats = _doubled if operation is operator.lshift else operation

    def guard(a: int, b: int) -> None:
        if not abs(in_floats(np.float64(a), np.float64(b))) < WHOLE_LIMIT:
            raise Doubt("an integer of more than 64 bits")

    return native(guard)


@cache
def fits(kind: Any) -> Any:
    """A guard on a number that is to become an integer of this type."""
    low, high = max(kind.minval - 1.0, -WHOLE_LIMIT), min(kind.maxval + 1.0, WHOLE_LIMIT)

    def guard(value: Any) -> None:
        if not low < np.float64(value) < high:
            raise Doubt("a number that its type of integer cannot hold")

    return native(guard)


@native
def apart(target: Any, operand: Any) -> Any:
    """The right side of `target += operand`. NumPy checks its shape, and copies it if the two overlap."""
    for axis in range(-operand.ndim, 0):
        if operand.shape[axis] != 1 and operand.shape[axis] != target.shape[axis]:
            raise Doubt("shapes that do not match")
    return operand.copy() if _may_overlap(target, operand) else operand


@intrinsic  # type: ignore[untyped-decorator]
def _may_overlap(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        ends = []
        for kind, value in zip(signature.args, values, strict=True):
            array = context.make_array(kind)(context, builder, value)
            shape, strides = (cgutils.unpack_tuple(builder, part) for part in (array.shape, array.strides))
            ends += get_array_memory_extents(context, builder, kind, array, shape, strides, array.data)
        return extents_may_overlap(context, builder, *ends)

    return types.boolean(a, b), emit
