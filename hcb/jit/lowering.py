"""From typed instructions to LLVM's, for code that does not allocate.

numba copies an array's description to the stack at each use, and writes some thirty instructions for one
element. Writing, parsing and removing those is most of a compilation. So the commonest operations are
written directly here, and all others are left to numba. The results are numba's, with one exception: an
index counts from the end only if it is a constant. To test every other would cost a tenth of a loop's time.
"""

import operator
from collections import Counter
from functools import cache, reduce
from typing import Any

from numba import types
from numba.core import cgutils, ir, lowering, typed_passes
from numba.core.callconv import RETCODE_NONE, RETCODE_OK
from numba.core.compiler_machinery import register_pass

from hcb.jit.entry import add_entry
from hcb.jit.frontend import is_plain

_ZERO, _ONE = cgutils.intp_t(0), cgutils.intp_t(1)


class _Lower(lowering.Lower):  # type: ignore[misc]
    """A method `_direct_<op>` gives the value of an expression of that kind, or None to leave it to numba."""

    _disable_sroa_like_opt = False  # numba would keep every variable on the stack for a debugger.

    def init(self) -> None:
        """Keep off the stack what the first block sets for good, such as the arguments."""
        super().init()
        assigned = {
            label: [s.target.name for s in b.find_insts(ir.Assign)] for label, b in self.blocks.items()
        }
        times = Counter(name for names in assigned.values() for name in names)
        self._singly_assigned_vars |= {name for name in assigned[self.firstblk] if times[name] == 1}

    def create_cpython_wrapper(self, release_gil: bool = False) -> None:
        add_entry(self.context, self.library, self.fndesc, self.env, release_gil)

    def lower_inst(self, step: Any) -> None:
        if isinstance(step, ir.Assign):
            self.storevar(self.lower_assign(self.typeof(step.target.name), step), step.target.name)
        elif isinstance(step, ir.StaticSetItem) and isinstance(self.typeof(step.target.name), types.Array):
            self.lower_setitem(step.target, step.index_var, step.value, self.fndesc.calltypes[step])
        else:
            super().lower_inst(step)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._singly_assigned_vars:
            self._blk_local_varmap[name] = value
        else:
            self.builder.store(value, self.getvar(name))

    def lower_expr(self, result: Any, expr: Any) -> Any:
        direct = getattr(self, f"_direct_{expr.op}", None)
        value = direct(result, expr) if direct else None
        return super().lower_expr(result, expr) if value is None else value

    def lower_binop(self, result: Any, expr: Any, operation: Any) -> Any:
        signature, exponent = self.fndesc.calltypes[expr], self.typeof(expr.rhs.name)
        if not all(isinstance(kind, types.Number | types.Boolean) for kind in signature.args):
            return super().lower_binop(result, expr, operation)
        left, right = self._cast_var(expr.lhs, signature.args[0]), self._cast_var(expr.rhs, signature.args[1])
        if operation is operator.pow and signature.args[0] == types.float64 and _is_natural(exponent):
            value = self._power(left, exponent.literal_value)
        else:
            chosen = _overload(self.context.typing_context, operation, signature.args)
            value = self.context.get_function(*chosen)(self.builder, (left, right))
        return self.context.cast(self.builder, value, signature.return_type, result)

    def _power(self, base: Any, exponent: int) -> Any:
        """By repeated squaring, as numba does. Its loop would stay a loop, since none is unrolled."""
        value = base.type(1)
        for bit in range(exponent.bit_length()):
            value = self.builder.fmul(value, base) if exponent >> bit & 1 else value
            base = self.builder.fmul(base, base)
        return value

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        kind, axes = self.typeof(target.name), self._axes_indexed(target, index)
        if not axes or axes < kind.ndim:
            return super().lower_setitem(target, index, value, signature)
        number = self._cast_var(value, signature.args[2])
        number = self.context.cast(self.builder, number, signature.args[2], kind.dtype)
        return self.context.pack_value(self.builder, kind.dtype, number, self._address(target, index))

    def _direct_getitem(self, result: Any, expr: Any) -> Any:
        return self._item(result, expr.value, expr.index)

    def _direct_static_getitem(self, result: Any, expr: Any) -> Any:
        kind = self.typeof(expr.value.name)
        if isinstance(kind, types.BaseTuple) and type(expr.index) is int:
            return self._member(result, expr.value, expr.index % len(kind))
        return expr.index_var and self._item(result, expr.value, expr.index_var)

    def _direct_getattr(self, result: Any, expr: Any) -> Any:
        kind = self.typeof(expr.value.name)
        if isinstance(kind, types.BaseNamedTuple) and expr.attr in kind.fields:
            return self._member(result, expr.value, kind.fields.index(expr.attr))
        if isinstance(kind, types.Array) and expr.attr == "shape":
            return self.context.make_tuple(self.builder, result, self._shape(expr.value))
        return None

    def _direct_pair_first(self, result: Any, expr: Any) -> Any:
        return self.builder.extract_value(self.loadvar(expr.value.name), 0)

    def _direct_pair_second(self, result: Any, expr: Any) -> Any:
        return self.builder.extract_value(self.loadvar(expr.value.name), 1)

    def _direct_call(self, result: Any, expr: Any) -> Any:
        callee = self.typeof(expr.func.name)
        function = getattr(callee, "typing_key", callee)
        if expr.vararg:
            return None
        if isinstance(function, types.Dispatcher) and not isinstance(result, types.Optional):
            return self._call(result, expr, function.dispatcher)
        if function is len and isinstance(self.typeof(expr.args[0].name), types.Array):
            return self.context.cast(self.builder, self._shape(expr.args[0])[0], types.intp, result)
        if function is range and result == types.range_state64_type and len(expr.args) < 3:
            ends = [_ZERO, *(self._cast_var(end, types.int64) for end in expr.args)][-2:]
            return self._struct(result, start=ends[0], stop=ends[1], step=_ONE)
        return None

    def _call(self, result: Any, expr: Any, dispatcher: Any) -> Any:
        """The callee writes any exception where our caller looks for it, so only its status is handed on."""
        builder, context, signature = self.builder, self.context, self.fndesc.calltypes[expr]
        values = self.fold_call_args(self.typeof(expr.func.name), signature, expr.args, None, expr.kws)
        values = [self.loadvar(expr.func.name), *values] if signature.recvr else values
        compiled = dispatcher.overloads[signature.as_function().args]
        self.library.add_linking_library(compiled.library)
        function = context.declare_function(self.module, compiled.fndesc)
        room = cgutils.alloca_once(builder, function.args[0].type.pointee)
        arguments = context.get_arg_packer(compiled.fndesc.argtypes).as_arguments(builder, values)
        status = builder.call(function, [room, self.function.args[1], *arguments])
        failed, done = builder.append_basic_block("failed"), builder.append_basic_block("done")
        choice = builder.switch(status, failed)
        for code in (RETCODE_OK, RETCODE_NONE):
            choice.add_case(code, done)
        builder.position_at_end(failed)
        builder.ret(status)
        builder.position_at_end(done)
        value = context.get_returned_value(builder, signature.return_type, builder.load(room))
        return context.cast(builder, value, signature.return_type, result)

    def _direct_getiter(self, result: Any, expr: Any) -> Any:
        made = self._made(expr.value)
        if result != types.range_iter64_type or len(made) > 1 or not self._is_unit_range(made[0]):
            return None
        start, stop = self._field(expr.value, "start"), self._field(expr.value, "stop")
        place, count = (
            cgutils.alloca_once_value(self.builder, v) for v in (start, self.builder.sub(stop, start))
        )
        return self._struct(result, iter=place, stop=stop, step=_ONE, count=count)

    def _is_unit_range(self, made: Any) -> bool:
        called = isinstance(made, ir.Expr) and made.op == "call" and not made.vararg and len(made.args) < 3
        return called and getattr(self.typeof(made.func.name), "typing_key", None) is range

    def _direct_iternext(self, result: Any, expr: Any) -> Any:
        if self.typeof(expr.value.name) != types.range_iter64_type:
            return None
        builder = self.builder
        place, stop, step, count = (
            self._field(expr.value, name) for name in ("iter", "stop", "step", "count")
        )
        value, left = builder.load(place), builder.load(count)
        builder.store(builder.add(value, step, flags=["nsw"]), place)
        builder.store(builder.sub(left, _ONE, flags=["nsw"]), count)
        tests = builder.icmp_signed("<", value, stop), builder.icmp_signed(">", left, _ZERO)
        more = builder.select(builder.icmp_signed("==", step, _ONE), *tests)  # The first needs no count.
        return self._struct(result, first=value, second=more)

    def _item(self, result: Any, array: Any, index: Any) -> Any:
        """An element, a row, or a stretch of a row."""
        kind, axes = self.typeof(array.name), self._axes_indexed(array, index)
        if self.typeof(index.name) == types.slice2_type and _is_contiguous(kind) and kind.ndim == 1:
            return self._stretch(result, array, index)
        if not axes:
            return None
        address = self._address(array, index)
        if axes == kind.ndim:
            element = self.context.unpack_value(self.builder, kind.dtype, address)
            return self.context.cast(self.builder, element, kind.dtype, result)
        return self._view(result, array, address, self._shape(array)[axes:])

    def _stretch(self, result: Any, row: Any, ends: Any) -> Any:
        builder, (size,) = self.builder, self._shape(row)

        def clipped(name: str, least: Any) -> Any:
            end = self._from_start(self._field(ends, name), size)
            end = builder.select(builder.icmp_signed("<", end, least), least, end)
            return builder.select(builder.icmp_signed(">", end, size), size, end)

        start = clipped("start", _ZERO)
        length = builder.sub(clipped("stop", start), start)
        return self._view(result, row, builder.gep(self._field(row, "data"), [start]), [length])

    def _view(self, result: Any, array: Any, address: Any, shape: list[Any]) -> Any:
        strides = cgutils.unpack_tuple(self.builder, self._field(array, "strides"))[-len(shape) :]
        return self._struct(
            result,
            nitems=reduce(self.builder.mul, shape),
            itemsize=self._field(array, "itemsize"),
            data=address,
            shape=cgutils.pack_array(self.builder, shape),
            strides=cgutils.pack_array(self.builder, strides),
        )

    def _from_start(self, place: Any, size: Any) -> Any:
        builder = self.builder
        return builder.select(builder.icmp_signed("<", place, _ZERO), builder.add(place, size), place)

    def _axes_indexed(self, array: Any, index: Any) -> int:
        """How many integers index a contiguous array. It is 0 for any other access."""
        parts = _parts(self.typeof(index.name))
        whole = all(isinstance(part, types.Integer) for part in parts)
        return len(parts) if whole and _is_contiguous(self.typeof(array.name)) else 0

    def _address(self, array: Any, index: Any) -> Any:
        builder, kind, value = self.builder, self.typeof(index.name), self.loadvar(index.name)
        values = cgutils.unpack_tuple(builder, value) if isinstance(kind, types.BaseTuple) else [value]
        offset, shape = None, self._shape(array)
        constant = all(isinstance(made, ir.Const | ir.Global | ir.FreeVar) for made in self._made(index))
        for part, given, size in zip(_parts(kind), values, shape, strict=False):
            place = self.context.cast(builder, given, part, types.intp)
            if (constant or isinstance(part, types.IntegerLiteral)) and not _is_natural(part):
                place = self._from_start(place, size)
            if self.context.enable_boundscheck:
                cgutils.do_boundscheck(self.context, builder, place, size)
            offset = place if offset is None else builder.add(builder.mul(offset, size), place)
        return builder.gep(self._field(array, "data"), [reduce(builder.mul, shape[len(values) :], offset)])

    def _made(self, variable: Any) -> Any:
        """The right sides of the assignments to a variable."""
        return self.func_ir._definitions[variable.name]

    def _shape(self, array: Any) -> list[Any]:
        kind, value = self.typeof(array.name), self.loadvar(array.name)
        position = self.context.data_model_manager[kind].get_field_position("shape")
        return [self.builder.extract_value(value, [position, axis]) for axis in range(kind.ndim)]

    def _member(self, result: Any, items: Any, position: int) -> Any:
        value = self.builder.extract_value(self.loadvar(items.name), position)
        return self.context.cast(self.builder, value, self.typeof(items.name)[position], result)

    def _field(self, variable: Any, name: str) -> Any:
        model = self.context.data_model_manager[self.typeof(variable.name)]
        return model.get(self.builder, self.loadvar(variable.name), name)

    def _struct(self, kind: Any, **fields: Any) -> Any:
        model = self.context.data_model_manager[kind]
        value = model.get_value_type()(None)
        for name, field in fields.items():
            value = model.set(self.builder, value, field, name)
        return value


@cache
def _overload(typing: Any, operation: Any, kinds: Any) -> tuple[Any, Any]:
    function = typing.resolve_value_type(operation)
    return function, function.get_call_type(typing, kinds, {})


def _is_contiguous(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.layout == "C" and is_plain(kind.dtype)


def _parts(index: Any) -> list[Any]:
    return list(index) if isinstance(index, types.BaseTuple) else [index]


def _is_natural(kind: Any) -> bool:
    return isinstance(kind, types.IntegerLiteral) and kind.literal_value >= 0


@register_pass(mutates_CFG=False, analysis_only=False)
class Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "hcb_lowering"
    lowering_class = _Lower
