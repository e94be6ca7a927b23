"""Adapt a user's function for numba, before its types are known."""

from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import ir, ir_utils
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.dispatcher import Dispatcher
from numba.core.errors import UnsupportedError
from numba.core.inline_closurecall import inline_closure_call

from hcb.jit.classes import exact
from hcb.jit.classes.callback import look_for_signals
from hcb.jit.classes.instance import attempts, setter
from hcb.jit.classes.reach import SCALARS, is_library, is_object
from hcb.jit.store import store

_DTYPES = {float: np.float64, int: np.int64, bool: np.bool_}
_KEYED = {max: exact.largest_by, min: exact.least_by}
MISSING = object()


class Editor:
    """Goes through a function's statements, and can put new ones before the current one."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def edit(self, change: Callable[[Any], Any]) -> None:
        """`change` returns a statement's replacement, or None to drop it."""
        self.function._definitions = ir_utils.build_definitions(self.function.blocks)
        for block in self.function.blocks.values():
            self.block, self.body = block, list[Any]()
            for statement in self.block.body:
                self.loc = statement.loc
                if (changed := change(statement)) is not None:
                    self.body.append(changed)
            self.block.body = self.body
        self.function._definitions = ir_utils.build_definitions(self.function.blocks)

    def assign(self, value: Any) -> Any:
        target = self.block.scope.make_temp(self.loc)
        self.body.append(ir.Assign(value, target, self.loc))
        return target

    def call(self, function: Any, *arguments: Any) -> Any:
        if isinstance(function, FunctionType):
            function = attempts[-1].part(function)
        callee = self.assign(ir.Global("added", function, self.loc))
        return ir.Expr.call(callee, list(arguments), (), self.loc)

    def source(self, variable: Any, *operations: str) -> Any:
        """What `variable` was assigned, if that is known. With `operations`, only such an expression."""
        found = ir_utils.guard(ir_utils.get_definition, self.function, variable)
        return found if not operations or operation(found) in operations else None

    def constant(self, variable: Any) -> Any:
        """The value of a global, or of a chain of attributes from one that cannot change during the run."""
        found = self.source(variable)
        if isinstance(found, ir.Global | ir.FreeVar | ir.Const):
            return found.value
        if operation(found) != "getattr" or (holder := self.constant(found.value)) is MISSING:
            return MISSING
        value = getattr(holder, found.attr, MISSING)
        if is_object(holder):
            fixed = isinstance(value, SCALARS) and found.attr not in attempts[-1].assigned
            return value if fixed else MISSING
        scipy = type(holder).__module__.startswith("scipy.") and not hasattr(holder, "args")
        return value if isinstance(holder, ModuleType | type) or scipy else MISSING


def value_of(statement: Any) -> Any:
    return getattr(statement, "value", None)


def operation(value: Any) -> str:
    return value.op if isinstance(value, ir.Expr) else ""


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
        if operation(value) == "call" and (method := editor.source(value.func, "getattr")):
            parent = editor.source(method.value, "call")
            if owner and parent and editor.constant(parent.func) is super:
                plain = function.func_id.func
                home = plain.__closure__[plain.__code__.co_freevars.index("__class__")].cell_contents
                home = editor.constant(parent.args[0]) if parent.args else home
                part = attempts[-1].part(getattr(super(home, owner), method.attr), owner)
                dropped.update((id(method), id(parent)))
                value.func = editor.assign(ir.Global(method.attr, part, value.loc))
                value.args = [editor.block.scope.get_exact(function.arg_names[0]), *value.args]
        if operation(value) == "call" and editor.constant(value.func) is np.errstate:
            statement.value = ir.Const(None, value.loc)
        return None if isinstance(statement, ir.PopBlock) else statement

    editor.edit(change)
    editor.edit(lambda statement: None if id(value_of(statement)) in dropped else statement)
    while keyed := _keyed_call(editor):
        block, i, call = keyed
        callee, call.args, call.kws = _KEYED[editor.constant(call.func)], [*call.args, call.kws[0][1]], ()
        inline_closure_call(function, vars(exact), block, i, callee)
        function._definitions = ir_utils.build_definitions(function.blocks)


def _keyed_call(editor: Editor) -> Any:
    for block in editor.function.blocks.values():
        for i, statement in enumerate(block.body):
            call = value_of(statement)
            keyed = operation(call) == "call" and len(call.args) == 1 and list(dict(call.kws)) == ["key"]
            if keyed and any(editor.constant(call.func) is extreme for extreme in _KEYED):
                return block, i, call
    return None


def after_inlining(function: Any) -> None:
    """Bind globals and assignments to attributes, and let signals interrupt each loop."""
    editor = Editor(function)

    def bind(statement: Any) -> Any:
        value = value_of(statement)
        if isinstance(statement, ir.SetAttr):
            editor.assign(editor.call(setter(statement.attr), statement.target, value))
            return None
        if operation(value) == "call" and editor.constant(value.func) is not isinstance:
            value.args = [as_dtype(argument) for argument in value.args]
            value.kws = [(key, as_dtype(argument)) for key, argument in dict(value.kws).items()]
        elif isinstance(value, ir.Global | ir.FreeVar):
            statement.value = ir.Global(value.name, _compilable(value.value), value.loc)
        elif operation(value) == "getattr" and (holder := editor.constant(value.value)) is not MISSING:
            alone = len(function._definitions[statement.target.name]) == 1
            found = editor.constant(statement.target) if alone else MISSING
            if found is MISSING and isinstance(holder, ModuleType):
                found = getattr(holder, value.attr, MISSING)
            if found is not MISSING:
                statement.value = ir.Global(value.attr, _compilable(found), value.loc)
        return statement

    def as_dtype(argument: Any) -> Any:
        found = editor.constant(argument)
        python = isinstance(found, type) and found in _DTYPES
        return editor.assign(ir.Global("dtype", _DTYPES[found], editor.loc)) if python else argument

    editor.edit(bind)
    for header in compute_cfg_from_blocks(function.blocks).loops():
        editor.block, editor.body = function.blocks[header], []
        editor.loc = editor.block.terminator.loc
        editor.assign(editor.call(look_for_signals))
        editor.block.body[-1:-1] = editor.body
    drop_unused(editor)


def _compilable(value: Any) -> Any:
    plain = value.py_func if isinstance(value, Dispatcher) and not hasattr(value, "owner") else value
    if isinstance(plain, FunctionType) and not is_library(plain) and plain is not store:
        return attempts[-1].part(plain)
    return tuple(value) if type(value) is list else value


def drop_unused(editor: Editor) -> None:
    """numba refuses a global or an attribute that it cannot type, even if nothing uses it."""
    used = {
        variable.name
        for block in editor.function.blocks.values()
        for statement in block.body
        for variable in statement.list_vars()
        if not (isinstance(statement, ir.Assign) and variable is statement.target)
    }

    def unused(statement: Any) -> bool:
        value = statement.value if isinstance(statement, ir.Assign) else None
        inert = isinstance(value, ir.Global | ir.FreeVar) or operation(value) == "getattr"
        return inert and statement.target.name not in used

    editor.edit(lambda statement: None if unused(statement) else statement)
