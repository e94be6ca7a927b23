"""Rules for calls of NumPy, `math` and Python's built-ins. A rule gives None where it does not apply."""

import builtins
import heapq
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.np.numpy_support import from_dtype

from hcb.jit.classes import exact, guards, keyed, linear
from hcb.jit.classes.draws import GENERATOR
from hcb.jit.classes.einsum import einsum
from hcb.jit.classes.instance import attempts
from hcb.jit.classes.layout import (
    Refused,
    is_array,
    is_narrow,
    is_number,
    is_whole,
    mixes_types,
    scalar_of,
    type_of,
)
from hcb.jit.classes.operation import AMBIGUOUS, Operation
from hcb.jit.classes.origins import Origin, is_numpy

Rule = Callable[[Operation], Any]

# What numba may compile for itself. These only move or compare numbers, so any dtype will do.
_MOVING = set(
    """all amax amin any argmax argmin ascontiguousarray copy count_nonzero empty empty_like eye flatnonzero
    flatten identity item max min ndim nonzero ones ones_like ravel repeat reshape roll shape size sort
    transpose zeros zeros_like""".split()  # noqa: SIM905
)
# These also convert or add them, as NumPy does for booleans, int64 and float64.
_CONVERTING = set(
    """append array asarray astype bincount clip column_stack concatenate cumsum diag fill full full_like
    hstack searchsorted stack vstack where""".split()  # noqa: SIM905
)
_ON_INTEGERS = {"arange", "mean", "prod", "sum"}  # On floats, numba rounds otherwise.
_FROM_C = {
    "atan",
    "cos",
    "erf",
    "erfc",
    "exp",
    "expm1",
    "log",
    "log10",
    "log1p",
    "log2",
    "sin",
    "sqrt",
    "tanh",
}


def compile_call(operation: Operation) -> Any:
    if operation.target in (operator.is_, operator.is_not, isinstance):
        return _identity(operation)
    rules, otherwise = _rules_for(operation)
    rule = rules.get(operation.name)
    expression = rule(operation.without_none()) if rule else None
    return otherwise(operation) if expression is None else expression


def _rules_for(operation: Operation) -> tuple[dict[str, Rule], Rule]:
    target, name = operation.target, operation.name
    if isinstance(target, str):
        holder = getattr(operation.kinds[0], "type", operation.kinds[0])
        if is_array(holder) or is_number(holder):
            return _NUMPY, _of_numpy
        return _METHODS, _by_numba_if_it_can
    if isinstance(target, type) and issubclass(target, np.number):
        return {}, _conversion
    if target is getattr(math, name, None):
        return _MATH, _by_python
    if target is getattr(builtins, name, None) or target is getattr(operator, name, None):
        return _BUILT_IN, _by_numba_if_it_can
    if target is getattr(np, name, None) or target is getattr(np.linalg, name, None):
        return _NUMPY, _of_numpy
    if target is getattr(heapq, name, None):  # They change a list, of which Python would only get a copy.
        return {}, _by_numba_if_it_can
    return {}, _by_python


def _by_python(operation: Operation) -> Any:
    return operation.without_none().by_python()


def _by_numba_if_it_can(operation: Operation) -> Any:
    if operation.numba_result is None:
        operation = operation.without_none()
    return operation.by_python() if operation.numba_result is None else operation.by_numba()


def _of_numpy(operation: Operation) -> Any:
    operation = operation.without_none()
    name, outcome = operation.name, operation.outcomes[0]
    expected = type_of(outcome, {})
    if isinstance(expected, Refused) and not isinstance(outcome, np.ndarray | np.generic):
        return _by_numba_if_it_can(operation)  # As for np.finfo, or where the trial's inputs do not suit.
    wide = not any(map(is_narrow, (*operation.kinds, expected)))
    whole = all(is_whole(scalar_of(kind)) for kind in operation.kinds)
    known = name in _MOVING or (wide and name in _CONVERTING) or (whole and name in _ON_INTEGERS)
    if not known or operation.numba_result is None or _form(operation.numba_result) != _form(expected):
        return operation.by_python()
    return _typed_by_value(operation) if name in ("array", "asarray", "full") else operation.by_numba()


def _form(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return list(map(_form, kind))
    return scalar_of(kind), getattr(kind, "ndim", None)


def _typed_by_value(operation: Operation) -> Any:
    """np.array([x, y]) holds integers if x and y do, which shows once a fraction is written into it."""
    source = int(operation.name == "full")
    from_floats = scalar_of(operation.kinds[source]) == types.float64 and len(operation.kinds) == source + 1
    if not (from_floats and Origin.WHOLE in operation.origins[source] and operation.is_written_to):
        return operation.by_numba()
    array = operation.editor.assign(operation.by_numba())
    operation.value(guards.fraction_among, array)
    return array


def _conversion(operation: Operation) -> Any:
    """Such as np.int8(x)."""
    kind = from_dtype(np.dtype(operation.target))
    if len(operation.kinds) != 1 or not is_number(operation.kinds[0]):
        return _by_python(operation)
    if isinstance(kind, types.Integer):
        operation.value(guards.fits(kind), operation.inputs[0])
    return operation.by_numba()


def _ranks(operation: Operation, places: slice = slice(None)) -> tuple[int, ...]:
    """The number of axes of each input that is an array of floats, and 0 for any other input."""
    return tuple(kind.ndim if is_array(kind, types.float64) else 0 for kind in operation.kinds[places])


def _by_ranks(stand_ins: dict[tuple[int, ...], Any]) -> Rule:
    """A rule that has a stand-in for arrays of floats with these numbers of axes."""

    def rule(operation: Operation) -> Any:
        stand_in = stand_ins.get(_ranks(operation))
        return operation.by(stand_in) if stand_in and not operation.keywords else None

    return rule


def _of_matrices(stand_in: Any) -> Rule:
    return _by_ranks({(2,): stand_in, (3,): stand_in})


def _quickly(stand_ins: dict[tuple[int, ...], Any], exactly: Rule) -> Rule:
    """Where eigenvalues repeat, the last digits decide the eigenvectors. Code that takes those is exact."""
    quickly = _by_ranks(stand_ins)

    def rule(operation: Operation) -> Any:
        needs_digits = attempts[-1].reach.mentions("eig", "eigh", "multivariate_normal", "svd")
        return (None if needs_digits else quickly(operation)) or exactly(operation)

    return rule


def _product(operation: Operation) -> Any:
    ranks, most = _ranks(operation), 2 if operation.name == "dot" else 3
    if operation.keywords or len(ranks) != 2 or not all(1 <= rank <= most for rank in ranks):
        return operation.by_python()
    return operation.editor.call(linear.product(*ranks), operation.editor.packed(operation.inputs))


def _einsum(operation: Operation) -> Any:
    subscripts = operation.literal(0)
    function = isinstance(subscripts, str) and einsum(subscripts, _ranks(operation, slice(1, None)))
    if not function or operation.keywords:
        return None
    return operation.editor.call(function, operation.editor.packed(operation.inputs[1:]))


def _sum(operation: Operation) -> Any:
    ranks = _ranks(operation)
    if ranks == (1,):
        return operation.by(exact.total)
    if ranks[0] < 2 or operation.kinds[0].layout != "C" or operation.keywords not in ((), ("axis",)):
        return None
    if len(ranks) == 1:
        return operation.by(exact.grand_total)
    last = len(ranks) == 2 and operation.literal(1) in (-1, ranks[0] - 1)
    return operation.by(exact.last_totals, 1) if last else None


def _reshaped(operation: Operation) -> Any:
    """Of an array that is not in C's order, NumPy may give a view where numba copies or raises."""
    is_plain = getattr(operation.kinds[0], "layout", "C") == "C" or isinstance(
        operation.outcomes[0], Exception
    )
    return None if is_plain else operation.by_python()


def _clip(operation: Operation) -> Any:
    numbers = len(operation.kinds) == 3 and all(map(is_number, operation.kinds))
    return operation.by(exact.clip) if numbers and not (operation.keywords or operation.is_delicate) else None


def _multivariate_normal(operation: Operation) -> Any:
    if operation.kinds[0] != GENERATOR or _ranks(operation, slice(1, 3)) != (1, 2):
        return None
    if len(operation.kinds) == 3 and not operation.keywords:
        return operation.by(linear.normal_by_svd)
    by_cholesky = (len(operation.kinds), operation.keywords, operation.literal(-1)) == (
        4,
        ("method",),
        "cholesky",
    )
    return operation.by(linear.normal_by_cholesky, 3) if by_cholesky else None


def _from_c(operation: Operation) -> Any:
    """numba calls the same C function as `math` does, but never raises."""
    if len(operation.kinds) != 1 or not is_number(operation.kinds[0]):
        return None
    argument = operation.value(np.float64, operation.inputs[0])
    result = operation.value(operation.target, argument)
    operation.value(guards.finite, result, argument)
    return result


def _math_pow(operation: Operation) -> Any:
    result = operation.value(exact.real_power, *operation.inputs)
    operation.value(guards.finite, result, operation.editor.given(math.nan))
    return result


def _to_integer(operation: Operation) -> Any:
    """Python raises on NaN and on an infinity, and gives a long integer for a large float."""
    if len(operation.kinds) != 1 or not is_number(operation.kinds[0]):
        return None
    if scalar_of(operation.kinds[0]) != types.int64:
        operation.value(guards.fits(types.int64), operation.inputs[0])
    whole = is_whole(operation.kinds[0]) or operation.name == "int"
    return operation.by(np.int64) if whole else operation.by_numba()


def _to_float(operation: Operation) -> Any:
    """numba's float() leaves a float32 as it is."""
    return operation.by(np.float64) if len(operation.kinds) == 1 and is_number(operation.kinds[0]) else None


def _round(operation: Operation) -> Any:
    if len(operation.kinds) == 1:
        return _to_integer(operation)
    if scalar_of(operation.kinds[0]) != types.float64 or Origin.NUMPY not in operation.origins[0]:
        return operation.by_python()
    either = operation.editor.given(not is_numpy(operation.origins[:1]))
    return operation.editor.call(exact.rounded, *operation.inputs, either)


def _numpy_round(operation: Operation) -> Any:
    kinds = operation.kinds
    if kinds[0] != types.float64 or len(kinds) != 2 or not is_whole(kinds[1]):
        return None
    return operation.editor.call(exact.rounded, *operation.inputs, operation.editor.given(False))


def _extreme(operation: Operation) -> Any:
    """Of a sequence, numba's max and min give NaN wherever it stands."""
    first = operation.kinds[0]
    if mixes_types(operation.kinds):
        operation.doubt(AMBIGUOUS)
    sequence = isinstance(first, types.List | types.UniTuple) or (is_array(first) and first.ndim == 1)
    if len(operation.kinds) == 1 and sequence:
        return operation.by(exact.largest if operation.name == "max" else exact.least)
    return None


def _built_in_sum(operation: Operation) -> Any:
    """The total of small integers or of float32 has their type."""
    if not any(map(is_narrow, operation.kinds)) or scalar_of(operation.kinds[0]) == types.int32:
        return None
    if not is_array(operation.kinds[0]):
        operation.doubt(AMBIGUOUS)
    return operation.by_python()


def _sorted(operation: Operation) -> Any:
    return None if is_whole(scalar_of(operation.kinds[0])) else operation.by_python()


def _sort(operation: Operation) -> Any:
    is_list = isinstance(operation.kinds[0], types.List)
    return operation.by(keyed.sort) if is_list and not is_whole(scalar_of(operation.kinds[0])) else None


def _identity(operation: Operation) -> Any:
    """np.True_ is not True, and NumPy's integers are not instances of int."""
    pairs = zip(operation.kinds, operation.origins, strict=True)
    if types.none not in operation.kinds and any(is_number(k) and Origin.NUMPY in o for k, o in pairs):
        operation.doubt("`is` or isinstance on a number that may be NumPy's")
    return operation.by_numba()


_NUMPY: dict[str, Rule] = {
    "sum": _sum,
    "mean": _by_ranks({(1,): exact.mean}),
    "var": _by_ranks({(1,): exact.variance}),
    "std": _by_ranks({(1,): exact.deviation}),
    "ravel": _reshaped,
    "reshape": _reshaped,
    "clip": _clip,
    "round": _numpy_round,
    "dot": _product,
    "matmul": _product,
    "einsum": _einsum,
    "outer": _by_ranks({(1, 1): linear.outer}),
    "norm": _by_ranks({(1,): linear.norm}),
    "inv": _quickly({(2,): linear.quick_inv}, _of_matrices(linear.inv)),
    "cholesky": _of_matrices(linear.cholesky),
    "det": _of_matrices(linear.det),
    "slogdet": _of_matrices(linear.slogdet),
    "solve": _quickly(
        {(2, 1): linear.quick_solve_vector, (2, 2): linear.quick_solve_matrix},
        _by_ranks(
            dict.fromkeys([(2, 1), (3, 1)], linear.solve_vector)
            | dict.fromkeys([(2, 2), (2, 3), (3, 2), (3, 3)], linear.solve_matrix)
        ),
    ),
}
_MATH: dict[str, Rule] = {
    **dict.fromkeys(_FROM_C, _from_c),
    **dict.fromkeys(["ceil", "floor", "trunc"], _to_integer),
    **dict.fromkeys(["copysign", "fabs", "isfinite", "isinf", "isnan"], _by_numba_if_it_can),
    "pow": _math_pow,
}
_BUILT_IN: dict[str, Rule] = {
    "int": _to_integer,
    "float": _to_float,
    "round": _round,
    "max": _extreme,
    "min": _extreme,
    "sum": _built_in_sum,
    "sorted": _sorted,
    "matmul": _product,
    "imatmul": Operation.by_python,
    "print": Operation.by_python,
}
_METHODS: dict[str, Rule] = {"sort": _sort, "multivariate_normal": _multivariate_normal}
