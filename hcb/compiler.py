"""`compiled`: one source that runs from Python and inside the compiled loop.

This file and `cache.py` hold every use of numba's private API.

Compiled code runs without reference counting, which would cost more than a UCB round does. So it
cannot allocate: all arrays, scratch space included, are made in Python and handed in.
"""

import inspect
from collections import Counter
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NopythonTypeInference
from numba.extending import overload_method

from hcb.cache import CodeCache

T = TypeVar("T", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_classes: set[type] = set()
_class_names: Counter[str] = Counter()
_arities: dict[str, int] = {}


def compiled(target: T) -> T:
    """Compile a function, or make the methods of a NamedTuple callable from compiled code.

    A function is always compiled, so loops belong in functions. It returns numbers, and writes arrays
    into its arguments. A method is interpreted when Python calls it, and may return an array.
    """
    if not isinstance(target, type):
        dispatcher = numba.njit(target, **_OPTIONS)
        dispatcher._cache = CodeCache(target)
        return cast(T, dispatcher)
    # numba tells NamedTuples apart by name and fields alone: an edited copy would run the original.
    _class_names[target.__name__] += 1
    target.__name__ += f"_{_class_names[target.__name__]}"
    _classes.add(target)
    for name, member in vars(target).items():
        if isinstance(member, FunctionType) and not name.startswith("_"):
            if name not in _arities:
                _register(name, member)
            if _arities[name] != member.__code__.co_argcount:
                raise TypeError(f"numba needs every method called {name!r} to take as many arguments")
    return cast(T, target)


def _register(name: str, first: FunctionType) -> None:
    _arities[name] = first.__code__.co_argcount
    options = {**_OPTIONS, "pipeline_class": _MethodCompiler, "forceinline": True}

    def implementation(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name, None) if self.instance_class in _classes else None

    vars(implementation)["__signature__"] = inspect.signature(first)
    overload_method(numba.types.BaseNamedTuple, name, strict=False, jit_options=options)(implementation)


@register_pass(mutates_CFG=True, analysis_only=False)
class _AllowArrayResults(NopythonTypeInference):  # type: ignore[misc]
    """Lets a method return an array. That is safe: its caller is compiled, and nothing is ever freed."""

    _name = "hcb_allow_array_results"

    def run_pass(self, state: Any) -> Any:
        context, state.targetctx = state.targetctx, state.targetctx.subtarget(enable_nrt=True)
        try:
            return super().run_pass(state)
        finally:
            state.targetctx = context


class _MethodCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_AllowArrayResults if step is NopythonTypeInference else step, description)
            for step, description in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
