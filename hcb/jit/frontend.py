"""From bytecode to typed instructions, for code that does not allocate. Nothing is worked out twice.

numba translates a function again for each signature, and searches all its templates at each `+` or `[]`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core import ir, ir_utils, rewrites, ssa, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, register_pass

from hcb.jit.cache import members

_PLAIN = types.Number, types.Boolean, types.Array, types.RangeType, types.RangeIteratorType, types.SliceType
_translations: dict[Any, tuple[list[Any], Any]] = {}


@register_pass(mutates_CFG=False, analysis_only=False)
class Translate(FunctionPass):  # type: ignore[misc]
    """Those of numba's steps that our code needs and that no type affects. Later steps change nothing."""

    _name = "hcb_translate"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        used = members(state.func_id.func)
        key = state.func_id.func, *map(id, used)  # The translation holds the values of the globals.
        if key not in _translations:
            _translations[key] = used, _translate(state)
        state.func_ir = _translations[key][1]
        state.func_ir.func_id = state.func_id
        return bool(untyped_passes.FixupArgs().run_pass(state))


def _translate(state: Any) -> Any:
    untyped_passes.TranslateByteCode().run_pass(state)
    rewrites.rewrite_registry.apply("before-inference", state)
    code = typed_passes.PreLowerStripPhis()._strip_phi_nodes(ssa.reconstruct_ssa(state.func_ir))
    for block in code.blocks.values():
        block.body = [step for step in block.body if not _unsets(step)]
    code._definitions = ir_utils.build_definitions(code.blocks)
    return code


def _unsets(step: Any) -> bool:
    """Whether it only says that a variable has no value on this path. That has no type."""
    return isinstance(step, ir.Assign) and isinstance(step.value, ir.Expr) and step.value.op == "null"


def is_plain(kind: Any) -> bool:
    """Whether this is a type of numbers or arrays, whose operations no edit can change."""
    return (
        all(map(is_plain, kind)) if isinstance(kind, types.BaseAnonymousTuple) else isinstance(kind, _PLAIN)
    )


@cache
class _Remembering:
    """A typing context that keeps its answers about plain types."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._answers: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        def ask() -> Any:
            return self._context.resolve_function_type(function, arguments, keywords)

        if keywords or isinstance(function, types.Dispatcher | types.BoundFunction):
            return ask()
        return self._once(ask, function, arguments)

    def resolve_setitem(self, *arguments: Any) -> Any:
        return self._once(lambda: self._context.resolve_setitem(*arguments), "[]=", arguments)

    def resolve_getattr(self, kind: Any, name: str) -> Any:
        if isinstance(kind, types.BaseNamedTuple) and name in kind.fields:
            return kind[kind.fields.index(name)]
        return self._once(lambda: self._context.resolve_getattr(kind, name), f".{name}", [kind])

    def _once(self, ask: Callable[[], Any], question: Any, kinds: Any) -> Any:
        if not all(map(is_plain, kinds)):
            return ask()
        if (key := (question, *kinds)) not in self._answers:
            self._answers[key] = ask()
        return self._answers[key]


@register_pass(mutates_CFG=False, analysis_only=False)
class InferTypes(typed_passes.NopythonTypeInference):  # type: ignore[misc]
    _name = "hcb_infer_types"

    def run_pass(self, state: Any) -> Any:
        contexts = state.typingctx, state.targetctx
        state.typingctx = _Remembering(state.typingctx)
        if (
            state.flags.no_cpython_wrapper
        ):  # It may return an array: its caller is compiled, and none is freed.
            state.targetctx = state.targetctx.subtarget(enable_nrt=True)
        try:
            return super().run_pass(state)
        finally:
            state.typingctx, state.targetctx = contexts
