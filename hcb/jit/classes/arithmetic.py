"""Rules for operators and ufuncs. Each gives the expression that is to be compiled."""

import operator as op
from dataclasses import replace
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.np.numpy_support import as_dtype, from_dtype

from hcb.jit.classes import exact, guards
from hcb.jit.classes.layout import is_array, is_narrow, is_number, is_whole, scalar_of, type_of
from hcb.jit.classes.loops import entry_by_entry, has_loop
from hcb.jit.classes.operation import AMBIGUOUS, Operation
from hcb.jit.classes.origins import is_numpy

_UFUNCS: dict[Any, np.ufunc] = {
    op.add: np.add,
    op.sub: np.subtract,
    op.mul: np.multiply,
    op.truediv: np.divide,
    op.floordiv: np.floor_divide,
    op.mod: np.remainder,
    divmod: np.divmod,
    op.pow: np.power,
    pow: np.power,
    op.and_: np.bitwise_and,
    op.or_: np.bitwise_or,
    op.xor: np.bitwise_xor,
    op.invert: np.invert,
    op.lshift: np.left_shift,
    op.rshift: np.right_shift,
    op.neg: np.negative,
    op.pos: np.positive,
    abs: np.absolute,
    op.eq: np.equal,
    op.ne: np.not_equal,
    op.lt: np.less,
    op.le: np.less_equal,
    op.gt: np.greater,
    op.ge: np.greater_equal,
}
_IN_PLACE = {
    getattr(op, f"i{name}"): getattr(op, f"__{name}__")
    for name in (
        "add",
        "sub",
        "mul",
        "truediv",
        "floordiv",
        "mod",
        "pow",
        "and",
        "or",
        "xor",
        "lshift",
        "rshift",
    )
}
_COMPARISONS = {np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal}
_BITWISE = {np.bitwise_and, np.bitwise_or, np.bitwise_xor}
_LOGICAL = {np.logical_and, np.logical_or, np.logical_xor, np.logical_not, np.isnan, np.isinf, np.isfinite}
_DIVISIONS = {np.floor_divide, np.remainder, np.divmod}
# On operands of one type, numba computes these to the bit as NumPy does.
_EXACT = {
    *(np.add, np.subtract, np.multiply, np.divide, np.negative, np.positive, np.absolute, np.fabs, np.invert),
    *(np.sqrt, np.square, np.maximum, np.minimum, np.floor, np.ceil, np.rint, np.trunc),
    *_COMPARISONS,
    *_BITWISE,
    *_LOGICAL,
}
_ON_BOOLEANS = {op.add: op.or_, op.mul: op.and_, op.iadd: op.ior, op.imul: op.iand}  # As NumPy reads them.
_GROWING = {np.add: op.add, np.subtract: op.sub, np.multiply: op.mul, np.left_shift: op.lshift}


def _ufunc(operation: Operation) -> Any:
    target = operation.target
    return target if isinstance(target, np.ufunc) else _UFUNCS.get(_IN_PLACE.get(target, target))


def applies(operation: Operation) -> bool:
    ufunc, numeric = _ufunc(operation), all(is_number(kind) or is_array(kind) for kind in operation.kinds)
    return ufunc is not None and not ufunc.signature and numeric


def compile_arithmetic(operation: Operation) -> Any:
    ufunc, scalars = _ufunc(operation), [scalar_of(kind) for kind in operation.kinds]
    if operation.keywords or len(scalars) != ufunc.nin or any(isinstance(s, types.Complex) for s in scalars):
        return operation.by_python()
    if operation.target in _IN_PLACE and not is_array(operation.kinds[0]):
        written = ir.Expr.binop(_IN_PLACE[operation.target], *operation.inputs, operation.editor.loc)
        operation = replace(operation, target=written.fn, written=written)
    if operation.target in _IN_PLACE and _fails_in_place(operation):
        operation.doubt(
            "an array that cannot take this operation in place"
        )  # It may get another dtype first.
        return operation.inputs[0]
    compares_integers = ufunc in _COMPARISONS and all(map(is_whole, scalars))
    on_flags = ufunc in _BITWISE | _LOGICAL and not any(map(is_narrow, scalars))
    if operation.is_delicate and not (compares_integers or on_flags):
        return _in_numpy_s_type(operation)
    return _of_numbers(operation) if _is_python_s(operation) else _of_arrays(operation)


def _is_python_s(operation: Operation) -> bool:
    """Whether it is one of Python's operators, on single numbers."""
    return not isinstance(operation.target, np.ufunc) and all(map(is_number, operation.kinds))


def _fails_in_place(operation: Operation) -> bool:
    left, right = (getattr(kind, "ndim", 0) for kind in operation.kinds)
    return right > left or all(isinstance(outcome, TypeError) for outcome in operation.outcomes)


def _of_numbers(operation: Operation) -> Any:
    ufunc, inputs = _ufunc(operation), operation.inputs
    by_numpy, whole = is_numpy(operation.origins), all(map(is_whole, operation.kinds))
    if ufunc is np.power:
        return _power(operation)
    if ufunc in _DIVISIONS or (ufunc is np.divide and not by_numpy):
        operation.value(guards.nonzero, inputs[1])
    if ufunc in (np.left_shift, np.right_shift):
        operation.value(guards.shiftable, *inputs)
    if ufunc in _GROWING and whole and not by_numpy:
        operation.value(guards.no_overflow(_GROWING[ufunc]), *inputs)
    return operation.by_numba()


def _power(operation: Operation) -> Any:
    if all(map(is_whole, operation.kinds)):
        sign = operation.editor.source(operation.inputs[1], "unary")
        negative = (sign and sign.fn is op.neg) or (operation.literal(1) or 0) < 0
        if not negative or is_numpy(operation.origins):
            return operation.by(exact.whole_power)
    result = operation.value(exact.real_power, *operation.inputs)
    if not is_numpy(operation.origins):
        operation.value(guards.finite, result, operation.editor.given(np.nan))
    return result


def _of_arrays(operation: Operation) -> Any:
    """Also a ufunc on single numbers."""
    ufunc, kinds, expected = _ufunc(operation), operation.kinds, type_of(operation.outcomes[0], {})
    exponent = (
        operation.literal(1) if operation.target is op.pow and is_array(kinds[0], types.float64) else None
    )
    if exponent in (0.5, 2):  # As NumPy does.
        return operation.by(np.sqrt if exponent == 0.5 else np.square, 1)
    in_place = operation.target in _IN_PLACE
    loops = has_loop(ufunc) and scalar_of(expected) == types.float64 and not any(map(is_narrow, kinds))
    # numba fuses the operations on vectors into one loop. On matrices, and in place, it is the slower.
    is_slow = in_place or (
        getattr(expected, "ndim", 0) > 1 and all(getattr(k, "layout", "") != "F" for k in kinds)
    )
    if loops and (is_slow or ufunc not in _EXACT):
        inputs = _converted(_apart(operation), types.float64).inputs
        return operation.editor.call(entry_by_entry(ufunc, in_place), operation.editor.packed(inputs))
    by_whole_number = ufunc in _DIVISIONS and is_whole(scalar_of(kinds[0])) and is_whole(kinds[1])
    if not (ufunc in _EXACT or by_whole_number) or scalar_of(operation.numba_result) != scalar_of(expected):
        return operation.by_python()
    if by_whole_number:
        operation.value(guards.nonzero, operation.inputs[1])
    return _apart(operation).by_numba()


def _apart(operation: Operation) -> Operation:
    """The same, but if it is in place, with a right side that fits the left and does not overlap it."""
    if operation.target not in _IN_PLACE or not is_array(operation.kinds[1]):
        return operation
    return operation.on(
        [operation.inputs[0], operation.value(guards.apart, *operation.inputs)], operation.kinds
    )


def _in_numpy_s_type(operation: Operation) -> Any:
    """Booleans, small integers and float32. numba would widen them, where NumPy mostly does not."""
    ufunc, editor, common = _ufunc(operation), operation.editor, _common_type(operation)
    if common == types.boolean and operation.target in _ON_BOOLEANS:
        return _of_arrays(replace(operation, target=_ON_BOOLEANS[operation.target], written=None))
    if common == types.boolean and ufunc is np.invert:
        return operation.by_numba()
    if isinstance(common, types.Integer) and _is_python_s(operation) and ufunc is not np.divmod:
        # While every number fits its type, the arithmetic is that of any integers.
        for variable in operation.inputs:
            operation.value(guards.fits(common), variable)
        result = editor.assign(_of_numbers(_converted(operation, types.int64)))
        return _convert(operation, result, types.int64, common)
    changes_target = operation.target in _IN_PLACE and scalar_of(operation.kinds[0]) != common
    if common in (None, types.boolean) or changes_target or (is_narrow(common) and ufunc not in _EXACT):
        return operation.by_python()
    alike = _converted(operation, common)
    result = _of_numbers(alike) if _is_python_s(alike) else _of_arrays(alike)
    return editor.assign(result)  # Or numba would fuse it with the next operation, and widen in between.


def _common_type(operation: Operation) -> Any:
    """The type in which Python computes it. None if that cannot be told."""
    outcomes = operation.outcomes
    if any(isinstance(outcome, Exception | tuple) for outcome in outcomes):
        return None
    if _ufunc(operation) in _COMPARISONS | _LOGICAL or operation.target in _IN_PLACE:
        dtypes = {np.result_type(*inputs) for inputs in operation.examples}
    else:
        dtypes = {np.result_type(outcome) for outcome in outcomes}
    if len(dtypes) > 1 and not (_is_python_s(operation) and all(dtype.kind in "iu" for dtype in dtypes)):
        operation.doubt(AMBIGUOUS)
    narrowest = min(dtypes, key=lambda dtype: (dtype.itemsize, dtype.kind))
    return None if narrowest == np.float16 else from_dtype(narrowest)


def _converted(operation: Operation, scalar: Any) -> Operation:
    """The same operation, on inputs whose numbers all have this type."""
    inputs = [
        _convert(operation, *pair, scalar) for pair in zip(operation.inputs, operation.kinds, strict=True)
    ]
    kinds = [kind.copy(dtype=scalar) if is_array(kind) else scalar for kind in operation.kinds]
    return operation.on(inputs, kinds)


def _convert(operation: Operation, variable: Any, kind: Any, scalar: Any) -> Any:
    editor, maker = operation.editor, as_dtype(scalar).type
    if scalar_of(kind) == scalar:
        return variable
    if is_array(kind):
        method = editor.assign(ir.Expr.getattr(variable, "astype", editor.loc))
        return editor.assign(ir.Expr.call(method, [editor.given(maker)], (), editor.loc))
    if isinstance(scalar, types.Integer):
        operation.value(guards.fits(scalar), variable)
    return operation.value(maker, variable)
