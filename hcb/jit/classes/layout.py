"""The type of each attribute, and how a value of that type crosses between Python and machine memory."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.pythonapi import NativeValue
from numba.cpython.listobj import ListInstance
from numba.extending import box, models, register_model, unbox
from numba.np.numpy_support import as_dtype, from_dtype

from hcb.jit.classes.draws import GENERATOR

EMPTY = types.undefined  # What an empty list holds.
_PLAIN = {bool: types.boolean, float: types.float64, str: types.unicode_type, type(None): types.none}


class Instance(types.Type):  # type: ignore[misc]
    """The address of an object's attributes. `label` numbers its class, among those of a `program`."""

    def __init__(self, program: str, label: int) -> None:
        self.label = label
        super().__init__(f"object {label} of {program}")


class Refused(types.Opaque):  # type: ignore[misc]
    """An attribute that compiled code cannot hold. That is a fault only if the code uses it."""


class Retyped(Refused):
    """A change of dtype. One wider type for both would compute otherwise, so each needs its own program."""


register_model(Instance)(models.OpaqueModel)
box(Instance)(lambda kind, value, c: c.pyapi.long_from_ssize_t(c.builder.ptrtoint(value, cgutils.intp_t)))
unbox(Instance)(lambda kind, address, c: NativeValue(c.pyapi.long_as_voidptr(address)))


def type_of(value: Any, instances: dict[type, Instance]) -> Any:
    kind = type(value)
    if kind in _PLAIN or kind in instances:
        return _PLAIN.get(kind) or instances[kind]
    if kind is int:
        return types.int64 if -(2**63) <= value < 2**63 else Refused("an integer of more than 64 bits")
    if kind is np.random.Generator:
        return GENERATOR
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.char in "?bBhHiIlLqQfdFD":
        flags = value.flags
        layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        return _numeric(value.dtype, value.ndim if kind is np.ndarray else None, layout, flags.writeable)
    if kind is range or kind is list or isinstance(value, tuple):
        items = [type_of(item, instances) for item in value]
        if not isinstance(value, tuple):
            items = [reduce(join, dict.fromkeys(items), EMPTY)]
        if refused := [item for item in items if isinstance(item, Refused)]:
            return refused[0]
        return types.BaseTuple.from_types(items, kind) if isinstance(value, tuple) else types.List(items[0])
    return Refused(f"an array of {value.dtype}" if kind is np.ndarray else f"a {kind.__name__}")


@cache
def _numeric(dtype: Any, ndim: int | None, layout: str, writeable: bool) -> Any:
    if not dtype.isnative:
        return Refused("an array in a foreign byte order")
    return from_dtype(dtype) if ndim is None else types.Array(from_dtype(dtype), ndim, layout, not writeable)


def join(a: Any, b: Any) -> Any:
    """The narrowest type that holds the values of both."""
    a, b = types.unliteral(a), types.unliteral(b)
    if a == b or b == EMPTY or isinstance(a, Refused):
        return a
    if a == EMPTY or isinstance(b, Refused):
        return b
    if types.none in (a, b) or isinstance(a, types.Optional) or isinstance(b, types.Optional):
        inner = join(*(EMPTY if kind == types.none else present(kind) for kind in (a, b)))
        return inner if isinstance(inner, Refused) else types.Optional(inner)
    if is_number(a) and is_number(b):
        if mixes_types([a, b]):
            return Retyped(f"now {a} and now {b}")
        return from_dtype(np.promote_types(as_dtype(a), as_dtype(b)))
    if is_array(a) and is_array(b) and a.ndim == b.ndim:
        if a.dtype != b.dtype:
            return Retyped(f"now an array of {a.dtype} and now one of {b.dtype}")
        layout = a.layout if a.layout == b.layout else "A"
        return types.Array(a.dtype, a.ndim, layout, readonly=not (a.mutable and b.mutable))
    if isinstance(a, types.List) and isinstance(b, types.List):
        inner = join(a.dtype, b.dtype)
        return inner if isinstance(inner, Refused) else types.List(inner)
    if (
        isinstance(a, types.BaseAnonymousTuple)
        and isinstance(b, types.BaseAnonymousTuple)
        and len(a) == len(b)
    ):
        items = list(map(join, a, b))
        if not any(isinstance(item, Refused) for item in items):
            return types.BaseTuple.from_types(items)
    return Refused(f"now {a} and now {b}")


def present(kind: Any) -> Any:
    return kind.type if isinstance(kind, types.Optional) else kind


def is_number(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


def is_whole(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Boolean)


def is_array(kind: Any, dtype: Any = None) -> bool:
    return isinstance(kind, types.Array) and dtype in (None, kind.dtype)


def scalar_of(kind: Any) -> Any:
    """The type of a number, or of the numbers in an array, a list or a tuple."""
    while isinstance(kind, types.Array | types.List | types.UniTuple):
        kind = kind.dtype
    return types.unliteral(kind)


def is_narrow(kind: Any) -> bool:
    """Whether its numbers have a type that Python's own lack, such as int8 or float32."""
    scalar = scalar_of(kind)
    return isinstance(scalar, types.Number) and scalar not in (types.int64, types.float64, types.complex128)


def mixes_types(kinds: Sequence[Any]) -> bool:
    """Whether one type for all of these numbers would hide a narrow one. int32 counts as wide enough."""
    scalars = {types.unliteral(kind) for kind in map(present, kinds) if is_number(kind)}
    return len(scalars) > 1 and any(is_narrow(scalar) and scalar != types.int32 for scalar in scalars)


def settled(kind: Any) -> Any:
    """A list that nothing is known to enter is taken to be of integers."""
    if isinstance(kind, types.List):
        return types.List(settled(kind.dtype))
    if isinstance(kind, types.Optional):
        return types.Optional(settled(kind.type))
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.BaseTuple.from_types([settled(item) for item in kind])
    return types.int64 if kind == EMPTY else kind


def convert(kind: Any, value: Any, leaf: Callable[[Any, Any], Any]) -> Any:
    """`value` with `leaf(kind, item)` in place of each item that is not a list, a tuple or a plain value."""
    if type(value) in _PLAIN or (type(value) is int and type(kind) is types.Integer):
        return value
    kind = present(kind)
    if isinstance(kind, types.List):
        return [convert(kind.dtype, item, leaf) for item in value]
    if isinstance(kind, types.BaseTuple):
        items = [convert(inner, item, leaf) for inner, item in zip(kind, value, strict=True)]
        return kind.instance_class(*items) if isinstance(kind, types.BaseNamedTuple) else tuple(items)
    return leaf(kind, value)


def holds(kind: Any, wanted: Any) -> bool:
    """Whether a value of this type can be, or contain, one of the `wanted` classes of type."""
    kind = present(kind)
    inner = (
        kind if isinstance(kind, types.BaseTuple) else [kind.dtype] if isinstance(kind, types.List) else []
    )
    return isinstance(kind, wanted) or any(holds(item, wanted) for item in inner)


def to_native(context: Any, builder: Any, kind: Any, value: Any, own: bool) -> Any:
    """Emit the reading of a Python `value` that is known to fit `kind`.

    Unless `own`, Python must keep its arrays alive. The code then counts no references to them.
    """
    python = context.get_python_api(builder)
    if isinstance(kind, types.List):
        size = python.list_size(value)
        items = ListInstance.allocate(context, builder, kind, size)
        items.size = size
        with cgutils.for_range(builder, size) as loop:
            item = to_native(context, builder, kind.dtype, python.list_getitem(value, loop.index), own)
            items.inititem(loop.index, item, incref=False)
        return items.value
    if isinstance(kind, types.BaseTuple):
        parts = [
            to_native(context, builder, k, python.tuple_getitem(value, i), own) for i, k in enumerate(kind)
        ]
        return context.make_tuple(builder, kind, parts)
    if isinstance(kind, types.Optional):
        result = cgutils.alloca_once_value(builder, context.make_optional_none(builder, kind.type))
        with builder.if_then(builder.icmp_unsigned("!=", value, python.borrow_none())):
            inner = to_native(context, builder, kind.type, value, own)
            builder.store(context.make_optional_value(builder, kind.type, inner), result)
        return builder.load(result)
    if isinstance(kind, types.Array) and not own:
        array = context.make_array(kind)(context, builder)
        python = context.subtarget(enable_nrt=False).get_python_api(builder)
        python.numba_array_adaptor(value, builder.bitcast(array._getpointer(), python.voidptr))
        return array._getvalue()
    return python.to_native_value(kind, value).value


def to_python(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Emit a new Python object for `value`, which gives up one reference."""
    python = context.get_python_api(builder)
    return python.from_native_value(kind, value, _Constants(python))


class _Constants:
    """Stands for the environment in which numba looks up dtypes, which an inlined function does not have."""

    def __init__(self, python: Any) -> None:
        self.add_const = python.serialize_object
        self.read_const = python.unserialize
