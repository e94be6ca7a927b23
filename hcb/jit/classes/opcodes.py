"""Bytecode of Python 3.12 and later that numba cannot read: `super().name`, and comprehensions with `if`."""

from collections.abc import Callable
from functools import partialmethod
from typing import Any

from numba.core import bytecode, ir
from numba.core.byteflow import TraceRunner
from numba.core.interpreter import Interpreter

_JUMPS = ("POP_JUMP_", "JUMP_", "NOT_TAKEN", "NOP", "EXTENDED_ARG")


def _trace(runner: Any, state: Any, instruction: Any) -> None:
    this, home = state.pop(), state.pop()
    runner.op_LOAD_ATTR(state, instruction)  # On `super` itself, which is next on the stack.
    state.instructions[-1][1].update(home=home, this=this, parent=state.make_temp())


def _interpret(reader: Any, instruction: Any, item: str, res: str, home: str, this: str, parent: str) -> None:
    reader.store(ir.Expr.call(reader.get(item), [reader.get(home), reader.get(this)], (), reader.loc), parent)
    reader.store(
        ir.Expr.getattr(reader.get(parent), reader.code_names[instruction.arg >> 2], reader.loc), res
    )


def _with_ranges_joined(code: Any, remove: Callable[..., Any], ranges: list[Any]) -> Any:
    """A comprehension lies in a range with a handler. numba removes that, unless an `if` has split it."""
    joined = ranges[:1]
    for following in ranges[1:]:
        between = (step for offset, step in code.table.items() if joined[-1].end <= offset < following.start)
        if following.target == joined[-1].target and all(step.opname.startswith(_JUMPS) for step in between):
            joined[-1] = joined[-1]._replace(end=following.end)
        else:
            joined.append(following)
    return remove(code, joined)


def teach_numba() -> None:
    if remove := getattr(bytecode.ByteCode, "remove_build_list_swap_pattern", None):
        bytecode.ByteCode.remove_build_list_swap_pattern = partialmethod(_with_ranges_joined, remove)
    if not hasattr(TraceRunner, "op_LOAD_SUPER_ATTR"):
        TraceRunner.op_LOAD_SUPER_ATTR, Interpreter.op_LOAD_SUPER_ATTR = _trace, _interpret
