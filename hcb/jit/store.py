"""Copy a number or an array into a row. Written in LLVM's terms, it takes no time to compile."""

from functools import partial
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray


def store(row: NDArray[Any], value: Any) -> None:
    """Write a number, or an array's elements in order, at the start of `row`, which must have room."""
    row[: np.size(value)] = np.ravel(value)


@type_callable(store)  # type: ignore[untyped-decorator]
def _type(context: Any) -> Any:
    return lambda row, value: types.none if row.ndim == 1 and row.layout == "C" else None


@lower_builtin(store, types.Array, types.Any)  # type: ignore[untyped-decorator]
def _lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (row, kind), value = signature.args, values[1]
    start = context.data_model_manager[row].get(builder, values[0], "data")
    if not isinstance(kind, types.Array):
        builder.store(context.cast(builder, value, kind, row.dtype), start)
        return context.get_dummy_value()
    field = partial(context.data_model_manager[kind].get, builder, value)
    data, shape = field("data"), cgutils.unpack_tuple(builder, field("shape"))
    strides = cgutils.unpack_tuple(builder, field("strides"))
    with cgutils.loop_nest(builder, shape, cgutils.intp_t) as indices:
        place = indices[0]
        for index, size in zip(indices[1:], shape[1:], strict=True):
            place = builder.add(builder.mul(place, size), index)
        address = cgutils.get_item_pointer2(context, builder, data, shape, strides, kind.layout, indices)
        element = context.unpack_value(builder, kind.dtype, address)
        builder.store(context.cast(builder, element, kind.dtype, row.dtype), builder.gep(start, [place]))
    return context.get_dummy_value()
