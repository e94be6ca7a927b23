"""Attributes and methods of an ordinary object, in compiled code.

An attribute's type starts as that of its value. If a method assigns something wider, such as a float to an
integer or an array to None, the type is widened and the compiling starts again. A change of dtype is left to
Python, and the state that it leaves gets a program of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import impl_ret_borrowed, lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.cpython.listobj import ListInstance
from numba.extending import intrinsic
from numba.np.numpy_support import as_dtype

from hcb.jit.classes.guards import emit_doubt
from hcb.jit.classes.layout import Instance, Refused, Retyped, join, present, settled, to_native, to_python
from hcb.jit.classes.reach import Reach, member
from hcb.jit.compiler import Method, Part

Fields = list[dict[str, Any]]  # For each class, the types of its attributes.
Wider = dict[tuple[int, str], Any]  # The types that attributes need, by their class's label and their name.
ENTER, SHOW, LEAVE = range(3)  # What `exchange` does.
_SETTER = "assign to "


@dataclass
class Attempt:
    """One try at compiling. numba's lock allows only one at a time."""

    reach: Reach
    classes: list[type]
    fields: Fields
    functions: list[dict[str, Any]]  # The attributes that hold a function.
    fixed: list[dict[str, Any]]  # For each number that no code assigns, a value of the same Python type.
    new_part: Callable[[FunctionType, type | None], Part]
    wider: Wider = field(default_factory=dict)
    parts: dict[Any, Part] = field(default_factory=dict)

    def part(self, function: Any, owner: type | None = None) -> Part:
        key = getattr(function, "py_func", function), owner
        if key not in self.parts:
            self.parts[key] = self.new_part(*key)
        return self.parts[key]

    def held(self, label: int) -> dict[str, Any]:
        return {name: settled(k) for name, k in self.fields[label].items() if not isinstance(k, Refused)}

    def admit(self, kind: Instance, name: str, value: Any, wider: Wider) -> bool:
        """Note in `wider` what the attribute needs to hold such a value. False if its dtype would change."""
        now = self.fields[kind.label].get(name, types.none)
        needed = join(wider.get((kind.label, name), now), value)
        if isinstance(needed, Retyped) and not isinstance(now, Refused):
            return False
        if isinstance(needed, Refused) or not _is_data(value):
            raise TypeError(f"`{name}` is {needed}, which compiled code cannot hold")
        if isinstance(member(self.classes[kind.label], name), property) or name in self.functions[kind.label]:
            raise TypeError(f"compiled code cannot assign to `{name}`")
        if needed != now or name not in self.fields[kind.label]:
            wider[kind.label, name] = needed
        return True

    def freeze(self, constant: Any) -> str:
        """A global is copied into the code, so an attribute that holds the same memory must not write to it.

        Makes such arrays read-only. Gives the name of an attribute for which that cannot be done, if any.
        """
        for item, name in self.reach.sharing(constant):
            label = self.classes.index(type(item))
            kind = self.fields[label][name]
            if not isinstance(kind, types.Array | Refused):
                return name
            if isinstance(kind, types.Array) and kind.mutable:
                self.wider[label, name] = kind.copy(readonly=True)
        return ""


class _NewList:
    """Stands for [] where it is assigned to an attribute, since only the attribute can give it a type."""

    _numba_type_ = types.Opaque("an empty list")


NEW_LIST = _NewList()
attempts: list[Attempt] = []


def _is_data(kind: Any) -> bool:
    return not isinstance(kind, types.Callable | types.IteratorType | types.RangeType | types.DictType)


def struct_type(context: Any, held: dict[str, Any]) -> Any:
    return cgutils.ir.LiteralStructType([context.get_value_type(kind) for kind in held.values()])


def _slot(context: Any, builder: Any, label: int, address: Any, name: str) -> Any:
    held = attempts[-1].held(label)
    struct = builder.bitcast(address, struct_type(context, held).as_pointer())
    return cgutils.gep_inbounds(builder, struct, 0, list(held).index(name))


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Instance

    def generic_resolve(self, kind: Instance, name: str) -> Any:
        attempt = attempts[-1]
        owner, fields = attempt.classes[kind.label], attempt.fields[kind.label]
        found = attempt.functions[kind.label].get(name) or member(owner, name)
        if isinstance(fields.get(name), Refused):
            raise TypingError(f"`{name}` is {fields[name]}, which compiled code cannot hold")
        if name in fields:
            return settled(fields[name])
        if isinstance(found, staticmethod) or name in attempt.functions[kind.label]:
            found = getattr(found, "__func__", found) if isinstance(found, staticmethod) else found
            ours = isinstance(getattr(found, "py_func", found), FunctionType)
            return self.context.resolve_value_type(attempt.part(found) if ours else found)
        if isinstance(found, property):
            return (
                Method(attempt.part(found.fget, owner), kind).get_call_type(self.context, (), {}).return_type
            )
        if isinstance(found, FunctionType):
            return Method(attempt.part(found, owner), kind)
        if found is None and name in attempt.reach.assigned:  # A method is the first to set it.
            return types.none
        why = "has no attribute" if found is None else f"cannot compile the {type(found).__name__}"
        raise TypingError(f"{owner.__name__} {why} `{name}`")


@lower_getattr_generic(Instance)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, kind: Instance, address: Any, name: str) -> Any:
    attempt = attempts[-1]
    owner, held = attempt.classes[kind.label], attempt.held(kind.label)
    if name in held:
        value = builder.load(_slot(context, builder, kind.label, address, name))
        return impl_ret_borrowed(context, builder, held[name], value)
    if isinstance(found := member(owner, name), property):
        getter = Method(attempt.part(found.fget, owner), kind)
        call = context.get_function(getter, getter.get_call_type(context.typing_context, (), {}))
        return call(builder, [address])
    return context.get_dummy_value()


def setter(name: str) -> Any:
    """A function that assigns to this attribute."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (kind, given), (address, value) = signature.args, values
        needed, slot = attempts[-1].held(kind.label)[name], _slot(context, builder, kind.label, address, name)
        if given == NEW_LIST._numba_type_:
            given = present(needed)
            value = ListInstance.allocate(context, builder, given, 0).value
        elif isinstance(given, types.List) and given.dtype != present(needed).dtype:
            scalar, wide = as_dtype(present(needed).dtype).type, present(needed)
            value = context.compile_internal(builder, lambda x: [scalar(i) for i in x], wide(given), [value])
            given = wide
        else:
            context.nrt.incref(builder, given, value)
        before = builder.load(slot)
        builder.store(context.cast(builder, value, given, needed), slot)
        context.nrt.decref(builder, needed, before)
        return context.get_dummy_value()

    def leave_to_python(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emit_doubt(context, builder, cgutils.true_bit, f"a change of the dtype of `{name}`")
        return context.get_dummy_value()

    def typed(typing: Any, kind: Any, value: Any) -> Any:
        if not isinstance(kind, Instance):
            raise TypingError(f"compiled code cannot assign to `{name}` here")
        retypes = isinstance(join(attempts[-1].fields[kind.label].get(name, types.none), value), Retyped)
        return types.none(kind, types.unliteral(value)), leave_to_python if retypes else emit

    typed.__name__ = _SETTER + name
    return intrinsic(typed)


def attribute_set_by(function: Any) -> str:
    """The attribute's name, if this is a `setter`."""
    name = str(getattr(function, "__name__", ""))
    return name.removeprefix(_SETTER) if name.startswith(_SETTER) else ""


@intrinsic  # type: ignore[untyped-decorator]
def exchange(typing: Any, program: Any, label: Any, address: Any, values: Any, way: Any) -> Any:
    """Move an object's attributes into memory from a Python list, given by its id, or back onto one.

    After SHOW the memory is still in use, and shares its arrays with Python.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python, (_, label, address, values, way) = context.get_python_api(builder), arguments
        address, values = builder.inttoptr(address, python.voidptr), builder.inttoptr(values, python.pyobj)
        lock = python.gil_ensure()
        for index in range(len(attempts[-1].classes)):
            with builder.if_then(builder.icmp_signed("==", label, label.type(index))):
                for i, (name, kind) in enumerate(attempts[-1].held(index).items()):
                    slot = _slot(context, builder, index, address, name)
                    with builder.if_else(builder.icmp_signed("==", way, way.type(ENTER))) as (
                        entering,
                        leaving,
                    ):
                        with entering:
                            item = python.list_getitem(values, cgutils.intp_t(i))
                            builder.store(to_native(context, builder, kind, item, own=False), slot)
                        with leaving:
                            with builder.if_then(builder.icmp_signed("==", way, way.type(SHOW))):
                                context.nrt.incref(builder, kind, builder.load(slot))
                            item = to_python(context, builder, kind, builder.load(slot))
                            python.list_append(values, item)
                            python.decref(item)
        python.gil_release(lock)
        return context.get_dummy_value()

    return types.none(program, label, address, values, way), emit
