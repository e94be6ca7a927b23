"""Adapt a user's function for numba, before its types are known."""

from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import ir, ir_utils
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.dispatcher import Dispatcher
from numba.core.errors import UnsupportedError
from numba.core.inline_closurecall import inline_closure_call
from numba.np.ufunc.ufunc_base import UfuncBase

from hcb.jit.classes import keyed
from hcb.jit.classes.callback import InPython, look_for_signals
from hcb.jit.classes.editor import MISSING, Editor, operation, reads, value_of
from hcb.jit.classes.instance import NEW_LIST, attempts, setter
from hcb.jit.classes.reach import is_library
from hcb.jit.classes.unbound import guard_unbound
from hcb.jit.compiler import Part
from hcb.jit.store import store

_DTYPES = {float: np.float64, int: np.int64, bool: np.bool_}
_KEYED: dict[Any, Any] = {max: keyed.largest_by, min: keyed.least_by, sorted: keyed.sorted_by}


def before_inlining(function: Any, owner: type | None) -> None:
    """Remove `with np.errstate`, under which compiled code runs anyway, and resolve `super` and `key=`."""
    editor, dropped = Editor(function), set[int]()

    def change(statement: Any) -> Any:
        value = value_of(statement)
        if isinstance(statement, ir.EnterWith):
            manager = editor.source(statement.contextmanager, "call")
            if manager is None or editor.constant(manager.func) is not np.errstate:
                raise UnsupportedError("the only `with` that compiles is np.errstate", statement.loc)
            return None
        if isinstance(value, ir.Global) and value.name == "mark_try_block":
            raise UnsupportedError("compiled code cannot catch exceptions", statement.loc)
        if isinstance(value, ir.Yield):
            raise UnsupportedError("compiled code cannot run a generator", statement.loc)
        if operation(value) == "call" and (method := editor.source(value.func, "getattr")):
            parent = editor.source(method.value, "call")
            if owner and parent and editor.constant(parent.func) is super:
                dropped.update((id(method), id(parent)))
                _call_parent(editor, value, method.attr, parent.args, owner)
        if operation(value) == "call" and editor.constant(value.func) is np.errstate:
            if any(editor.constant(choice) not in ("ignore", "warn") for choice in dict(value.kws).values()):
                raise UnsupportedError("compiled code can only ignore NumPy's errors", statement.loc)
            statement.value = ir.Const(None, value.loc)
        return None if isinstance(statement, ir.PopBlock) else statement

    editor.edit(change)
    editor.edit(lambda statement: None if id(value_of(statement)) in dropped else statement)
    while _paste_keyed_call(editor):
        function._definitions = ir_utils.build_definitions(function.blocks)


def _call_parent(editor: Editor, call: Any, name: str, arguments: list[Any], owner: type) -> None:
    """Turn `super(*arguments).name(...)` into a call of the function that it finds."""
    plain = editor.function.func_id.func
    home = plain.__closure__[plain.__code__.co_freevars.index("__class__")].cell_contents
    home = editor.constant(arguments[0]) if arguments else home
    call.func = editor.given(attempts[-1].part(getattr(super(home, owner), name), owner))
    call.args = [editor.block.scope.get_exact(editor.function.arg_names[0]), *call.args]


def _paste_keyed_call(editor: Editor) -> bool:
    """Put its stand-in in the place of one call that has a key. Whether there was such a call."""
    for block in editor.function.blocks.values():
        for i, statement in enumerate(block.body):
            call = value_of(statement)
            if operation(call) != "call" or "key" not in (keywords := dict(call.kws)):
                continue
            method, function = editor.source(call.func, "getattr"), editor.constant(call.func)
            if method and method.attr == "sort" and not call.args:
                stand_in, items = keyed.sort_by, method.value
            elif len(call.args) == 1 and any(function is builtin for builtin in _KEYED):
                stand_in, items = _KEYED[function], call.args[0]
            else:
                continue
            call.args, call.kws = [items, keywords.pop("key")], list(keywords.items())
            inline_closure_call(editor.function, vars(keyed), block, i, stand_in)
            return True
    return False


def after_inlining(function: Any) -> None:
    """Bind globals and assignments to attributes, and let signals interrupt each loop."""
    editor = Editor(function)
    editor.edit(lambda statement: _index_by_array(editor, statement))
    editor.edit(lambda statement: _bind(editor, statement))
    for header in compute_cfg_from_blocks(function.blocks).loops():
        editor.block, editor.body = function.blocks[header], []
        editor.loc = editor.block.terminator.loc
        editor.assign(editor.call(look_for_signals))
        editor.block.body[-1:-1] = editor.body
    editor.drop_unused()
    guard_unbound(editor)


def _index_by_array(editor: Editor, statement: Any) -> Any:
    """A global list is compiled as a tuple, but as an index that would mean one number for each axis."""
    access = statement if isinstance(statement, ir.SetItem) else value_of(statement)
    indexes = isinstance(access, ir.SetItem) or operation(access) == "getitem"
    if indexes and type(index := editor.constant(access.index)) is list:
        _require_unshared(editor, index)
        access.index = editor.given(np.array(index))
    return statement


def _bind(editor: Editor, statement: Any) -> Any:
    value = value_of(statement)
    if isinstance(statement, ir.SetAttr):
        if _is_new_list(editor, value):
            value = editor.given(NEW_LIST)
        editor.assign(editor.call(setter(statement.attr), statement.target, value))
        return None
    if operation(value) == "call" and editor.constant(value.func) is not isinstance:
        value.args = [_as_dtype(editor, argument) for argument in value.args]
        value.kws = [(key, _as_dtype(editor, argument)) for key, argument in dict(value.kws).items()]
    elif isinstance(value, ir.Global | ir.FreeVar):
        statement.value = ir.Global(value.name, _compilable(editor, value.value), value.loc)
    elif operation(value) == "getattr" and (holder := editor.constant(value.value)) is not MISSING:
        alone = len(editor.function._definitions[statement.target.name]) == 1
        found = editor.constant(statement.target) if alone else MISSING
        if found is MISSING and isinstance(holder, ModuleType):
            found = getattr(holder, value.attr, MISSING)
        if found is not MISSING:
            statement.value = ir.Global(value.attr, _compilable(editor, found), value.loc)
    return statement


def _is_new_list(editor: Editor, variable: Any) -> bool:
    """Whether it holds the literal [], and nothing else does."""
    made = editor.function._definitions[variable.name]
    is_empty = len(made) == 1 and operation(made[0]) == "build_list" and not made[0].items
    return is_empty and sum(variable in reads(statement) for statement in editor.statements()) == 1


def _as_dtype(editor: Editor, argument: Any) -> Any:
    found = editor.constant(argument)
    return editor.given(_DTYPES[found]) if isinstance(found, type) and found in _DTYPES else argument


def _compilable(editor: Editor, value: Any) -> Any:
    _require_unshared(editor, value)
    plain = value.py_func if isinstance(value, Dispatcher) and not isinstance(value, Part) else value
    if isinstance(plain, FunctionType) and not is_library(plain) and plain is not store:
        return attempts[-1].part(plain)
    if value is print or isinstance(
        value, UfuncBase
    ):  # numba's own print can hang, for want of the interpreter's lock.
        return InPython(value)
    return tuple(value) if type(value) is list else value


def _require_unshared(editor: Editor, constant: Any) -> None:
    if name := attempts[-1].freeze(constant):
        message = (
            f"compiled code cannot use both this global and `{name}`, which holds it: copy it in __init__"
        )
        raise UnsupportedError(message, editor.loc)
