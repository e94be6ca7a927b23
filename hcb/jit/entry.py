"""The machine code by which Python calls a function.

numba's spells out the reading of each array in the arguments, and then copies all their fields to the stack.
For a learner and a problem, that takes as long to compile as their loop. This one makes the same checks in
one subroutine for each kind of value, and inlines the function, so that only the fields in use are loaded.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.core.callwrapper import PyCallWrapper
from numba.np.numpy_support import as_dtype

_POINTER, _SIZE = cgutils.voidptr_t, cgutils.intp_t
_GET_ITEM = ir.FunctionType(_POINTER, [_POINTER, _SIZE])
_ANY_ARRAY = types.Array(types.uint8, 1, "A")  # All arrays' descriptions start as this one's does.


def add_entry(context: Any, library: Any, description: Any, environment: Any, release_gil: bool) -> None:
    module = context.create_module("entry")
    kind = context.call_conv.get_function_type(description.restype, description.argtypes)
    function = ir.Function(module, kind, description.llvm_func_name)
    _Entry(context, module, function, description, environment, None, release_gil).build()
    library.add_ir_module(module)
    library.get_function(function.name).linkage = "internal"


class _Entry(PyCallWrapper):  # type: ignore[misc]
    def build_wrapper(self, api: Any, builder: Any, closure: Any, given: Any, keywords: Any) -> None:
        kinds, convention = self.fndesc.argtypes, self.context.call_conv
        room = cgutils.alloca_once(builder, ir.LiteralStructType(map(self.context.get_value_type, kinds)))
        _read_tuple(api, given, room, _SIZE(len(kinds)))
        self._read_members(builder, kinds, given, room)
        with cgutils.if_unlikely(builder, api.c_api_error()):
            builder.ret(api.get_null_object())
        environment = self.get_env(api, builder)
        thread = api.save_thread() if self.release_gil else None
        values = [builder.load(cgutils.gep_inbounds(builder, room, 0, i)) for i in range(len(kinds))]
        status, result = convention.call_function(
            builder, self.func, self.fndesc.restype, kinds, values, attrs=["alwaysinline"]
        )
        if thread:
            api.restore_thread(thread)
        with builder.if_then(status.is_ok, likely=True):
            with builder.if_then(status.is_none):
                api.return_none()
            builder.ret(api.from_native_return(self._simplified_return_type(), result, environment))
        convention.raise_error(builder, api, status)
        builder.ret(api.get_null_object())

    def _read_members(self, builder: Any, kinds: Any, items: Any, room: Any) -> None:
        """Write the members of the Python tuple `items` into `room`, or else set an exception."""
        for position, kind in enumerate(kinds):
            place = cgutils.gep_inbounds(builder, room, 0, position)
            if isinstance(kind, types.BaseTuple):
                reader, size = self._reader("tuple", _read_tuple), len(kind)
            elif isinstance(kind, types.Array):
                reader, size = self._reader("array", _read_array), as_dtype(kind.dtype).itemsize
            elif isinstance(kind, types.Omitted):
                continue
            else:
                reader, size = self._reader(str(kind), partial(_read_other, kind)), 0
            item = builder.call(
                reader, [items, _SIZE(position), builder.bitcast(place, _POINTER), _SIZE(size)]
            )
            if isinstance(kind, types.BaseTuple):
                self._read_members(builder, kind, item, place)

    def _reader(self, name: str, read: Callable[..., Any]) -> Any:
        """A subroutine that reads one member of a tuple and returns it. NULL stands for a fault."""
        if (name := f"read {name}") in self.module.globals:
            return self.module.globals[name]
        function = ir.Function(
            self.module, ir.FunctionType(_POINTER, [_POINTER, _SIZE, _POINTER, _SIZE]), name
        )
        function.linkage = "internal"
        function.attributes.add("noinline")
        builder, (items, position, room, size) = ir.IRBuilder(function.append_basic_block()), function.args
        api = self.context.get_python_api(builder)
        getter = cgutils.get_or_insert_function(self.module, _GET_ITEM, "PyTuple_GetItem")
        with builder.if_then(cgutils.is_not_null(builder, items)):
            item = builder.call(getter, [items, position])
            with builder.if_then(cgutils.is_not_null(builder, item)):
                read(api, item, room, size)
                builder.ret(item)
        builder.ret(api.get_null_object())
        return function


def _read_tuple(api: Any, item: Any, room: Any, length: Any) -> None:
    _refuse_if(api, api.builder.icmp_unsigned("!=", api.tuple_size(item), length))


def _read_array(api: Any, item: Any, room: Any, itemsize: Any) -> None:
    builder, model = api.builder, api.context.data_model_manager[_ANY_ARRAY]
    failed = cgutils.is_not_null(builder, api.numba_array_adaptor(item, room))
    array = builder.bitcast(room, model.get_value_type().as_pointer())
    found = builder.load(cgutils.gep_inbounds(builder, array, 0, model.get_field_position("itemsize")))
    _refuse_if(api, builder.or_(failed, builder.icmp_unsigned("!=", found, itemsize)))


def _read_other(kind: Any, api: Any, item: Any, room: Any, size: Any) -> None:
    value = api.to_native_value(kind, item).value
    api.builder.store(value, api.builder.bitcast(room, value.type.as_pointer()))


def _refuse_if(api: Any, wrong: Any) -> None:
    with api.builder.if_then(wrong):
        api.err_set_string("PyExc_TypeError", "an argument is not of the type that the code was compiled for")
        api.builder.ret(api.get_null_object())
