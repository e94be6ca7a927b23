"""Compile one of a user's functions, or say on which line it cannot be."""

import linecache
import re
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, ClassVar

from numba.core import inline_closurecall, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError

from hcb.jit.backend import PartCompiler
from hcb.jit.classes import rewrite
from hcb.jit.classes.opcodes import teach_numba
from hcb.jit.classes.repair import FAULT, repair
from hcb.jit.compiler import Part

teach_numba()

_ADVICE = {  # For what a reason mentions, what to write in its place.
    r"(?i)\ba \w*dict\b|dict'>|DictType|\bCounter\b": "Write an array with an entry for each key, such as"
    " `self.counts = np.zeros(spec.arms)`, or an attribute for each fixed key",
    r"\bdeque\b": "Write a list: `window.append(x)`, and then `if len(window) > size: window.pop(0)`",
    r"\bgenerator\b": "Write a list comprehension, such as `sum([f(x) for x in xs])`, or return a list."
    " For a sequence without end, keep a counter in an attribute",
    r"\ba (frozen)?set\b|no sets": "Write a list, or a mask such as `np.zeros(spec.arms, bool)`",
}


def _step(name: str, run: Callable[[Any], object]) -> Any:
    members = {
        "_name": name,
        "__init__": lambda self: FunctionPass.__init__(self),
        "run_pass": lambda _, s: run(s) or True,
    }
    return register_pass(mutates_CFG=True, analysis_only=False)(type(name, (FunctionPass,), members))


def _inline_closures(state: Any) -> None:
    """numba's own step, without its way of building np.array([...]) in place, which fails on many loops."""
    usual, inline_closurecall.enable_inline_arraycall = inline_closurecall.enable_inline_arraycall, False
    try:
        untyped_passes.InlineClosureLikes().run_pass(state)
    finally:
        inline_closurecall.enable_inline_arraycall = usual


class _UserCompiler(PartCompiler):
    steps: ClassVar = {
        untyped_passes.WithLifting: [
            _step("hcb_before_inlining", lambda s: rewrite.before_inlining(s.func_ir, _owners[-1]))
        ],
        untyped_passes.InlineClosureLikes: [
            _step("hcb_inline_closures", _inline_closures),
            _step("hcb_after_inlining", lambda state: rewrite.after_inlining(state.func_ir)),
        ],
        untyped_passes.LiteralPropagationSubPipelinePass: [
            _step("hcb_repair", repair),
            untyped_passes.LiteralPropagationSubPipelinePass,
        ],
        typed_passes.AnnotateTypes: [],
    }


_owners: list[type | None] = []


class UserPart(Part):
    """A user's function, or a method of the class `owner`. It may allocate, and checks its indices."""

    def __init__(self, function: Any, owner: type | None) -> None:
        super().__init__(_adopted(function), _UserCompiler, _nrt=True, boundscheck=True)
        self.owner = owner

    def compile(self, signature: Any) -> Any:
        _owners.append(self.owner)
        try:
            return super().compile(signature)
        except Exception as error:
            if FAULT.search(str(error)):
                raise
            raise TypingError(f"<<<{_explain(self.py_func, error)}>>>") from error
        finally:
            _owners.pop()


def _adopted(function: Any) -> Any:
    """A copy that belongs to this module, since loading cached code imports each function's module.

    It has ordinary arguments in place of keyword-only ones, which numba binds wrongly.
    """
    code, keywords = function.__code__, function.__kwdefaults__ or {}
    count = code.co_argcount + code.co_kwonlyargcount
    defaults = (
        *(function.__defaults__ or ()),
        *map(keywords.get, code.co_varnames[code.co_argcount : count]),
    )
    code = code.replace(co_argcount=count, co_kwonlyargcount=0)
    copy = FunctionType(code, function.__globals__, function.__name__, defaults or None, function.__closure__)
    copy.__module__ = __name__
    return copy


def _explain(function: Any, error: Exception) -> str:
    """One line in place of numba's pages: the user's line, and the reason."""
    code, text = function.__code__, re.sub(r"\x1b\[[\d;]*m", "", str(error))
    lines = [line.strip() for line in text.splitlines() if not line.startswith(("Failed in", "Internal"))]
    ours = [line.split("Error: ")[-1] for line in lines if "compiled code" in line]
    reason = next(filter(None, [*ours, *lines]), type(error).__name__)
    if "yield in a closure" in text:
        reason = "compiled code cannot run a generator"
    reason += next((f". {advice}" for sign, advice in _ADVICE.items() if re.search(sign, reason)), "")
    if function.__globals__.get("__name__", "").startswith("hcb."):
        return f"{function.__doc__ or function.__name__} ({reason})"
    named = re.search(rf'{re.escape(Path(code.co_filename).name)}", line (\d+)', text)
    number, place = int(named[1]) if named else code.co_firstlineno, getattr(error, "loc", None)
    if place and place.filename == code.co_filename:
        number = place.line
    source = linecache.getline(code.co_filename, number).strip()
    return f"{code.co_filename}, line {number}, in {code.co_qualname}: {source and f'`{source}`: '}{reason}"
