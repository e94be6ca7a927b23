"""`jit`: one source that runs from Python and inside the compiled loop.

This code runs without reference counting, which would cost more than a UCB round does. So it cannot
allocate: all arrays, scratch space included, are made in Python and handed in. An index is not checked,
and only a constant one may be negative. NUMBA_BOUNDSCHECK=1 makes a breach of either an IndexError.
"""

import gc
import math
from collections import Counter
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import register_model

from hcb.jit.backend import PartCompiler, VectorisedPartCompiler, WholeCompiler
from hcb.jit.cache import CodeCache

T = TypeVar("T", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_class_names: Counter[str] = Counter()
_methods: dict[type, dict[FunctionType, "Part"]] = {}


def jit(target: T) -> T:
    """Compile a function, or make the methods of a NamedTuple callable from compiled code.

    A function is always compiled, so loops belong in functions. It returns numbers, and writes arrays
    into its arguments. A method is interpreted when Python calls it, and may return an array.
    """
    if not isinstance(target, type):
        return cast(T, _Function(target, PartCompiler))
    # numba tells NamedTuples apart by name and fields alone: an edited copy would run the original.
    _class_names[target.__name__] += 1
    target.__name__ += f"_{_class_names[target.__name__]}"
    _methods[target] = {}
    if hasattr(target, "select"):  # A learner may leave these out.
        for default in (bounds, update):
            setattr(target, default.__name__, getattr(target, default.__name__, default))
    return target


def bounds(self: Any, context: Any) -> float:
    return math.nan


def update(self: Any, context: Any, action: Any, feedback: Any) -> None:
    pass


def vectorised(function: T) -> T:
    """As `jit`, for a function whose loop is long and has independent turns."""
    return cast(T, _Function(function, VectorisedPartCompiler))


def is_compiling() -> bool:
    return bool(global_compiler_lock.is_locked())


class Part(CPUDispatcher):  # type: ignore[misc]
    """A function that only compiled code calls."""

    def __init__(self, function: Callable[..., Any], compiler: type = PartCompiler, **options: Any) -> None:
        options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True, **options}
        super().__init__(function, targetoptions=options, pipeline_class=compiler)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Compile once for all integers, not once for each constant."""
        keywords = {key: types.unliteral(kind) for key, kind in keywords.items()}
        return super().get_call_template([types.unliteral(kind) for kind in arguments], keywords)


class _Function(CPUDispatcher):  # type: ignore[misc]
    """Python calls this, and compiled code inlines its `part`."""

    def __init__(self, function: Callable[..., Any], compiler: type) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS), pipeline_class=WholeCompiler)
        self._cache, self.part = CodeCache(function), Part(function, compiler)

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock:
            # NUMBA_DISABLE_JIT cannot apply: vector instructions and wrapping integers need compiling.
            disabled, numba.config.DISABLE_JIT, collecting = numba.config.DISABLE_JIT, 0, gc.isenabled()
            gc.disable()  # numba makes millions of objects that live on, and each collection visits them all.
            try:
                return super().compile(signature)
            finally:
                numba.config.DISABLE_JIT = disabled
                if collecting:
                    gc.enable()

    @property
    def _numba_type_(self) -> Any:
        return self.part._numba_type_


class Method(types.BoundFunction):  # type: ignore[misc]
    """A part, bound to its first argument. numba's own way would claim the name on every NamedTuple."""

    def __init__(self, part: Part, this: Any) -> None:
        self.part, self.typing_key, self.this, self.template = part, part._numba_type_, this, None
        types.Opaque.__init__(self, f"method {part.py_func.__name__} of {this}")

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        signature = self.typing_key.get_call_type(context, (self.this, *arguments), keywords)
        return signature and signature.as_method()

    def get_impl_key(self, signature: Any) -> Any:
        return self.typing_key.get_impl_key(signature)


register_model(Method)(lambda manager, kind: manager[kind.this])


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = types.BaseNamedTuple

    def generic_resolve(self, kind: Any, name: str) -> Method | None:
        parts, function = _methods.get(kind.instance_class), getattr(kind.instance_class, name, None)
        if parts is None or not isinstance(function, FunctionType):
            return None
        if function not in parts:
            parts[function] = Part(function)
        return Method(parts[function], kind)
