"""Reading and changing numba's form of a function."""

from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import ir, ir_utils

from hcb.jit.classes.instance import attempts
from hcb.jit.classes.reach import SCALARS, is_library, is_object

MISSING = object()


class Editor:
    """Goes through a function's statements, and can put new ones before the current one."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def statements(self) -> Iterator[Any]:
        for block in self.function.blocks.values():
            yield from block.body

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

    def given(self, value: Any) -> Any:
        """A variable that holds this Python value."""
        if isinstance(value, FunctionType) and not is_library(value):
            value = attempts[-1].part(value)
        return self.assign(ir.Global("added", value, self.loc))

    def call(self, function: Any, *arguments: Any) -> Any:
        return ir.Expr.call(self.given(function), list(arguments), (), self.loc)

    def packed(self, variables: list[Any]) -> Any:
        return self.assign(ir.Expr.build_tuple(list(variables), self.loc))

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
            fixed = isinstance(value, SCALARS) and not attempts[-1].reach.may_change(holder, found.attr)
            return value if fixed else MISSING
        scipy = type(holder).__module__.startswith("scipy.") and not hasattr(holder, "args")
        return value if isinstance(holder, ModuleType | type | np.ufunc) or scipy else MISSING

    def drop_unused(self) -> None:
        """numba refuses a global, an attribute or a list that it cannot type, even if nothing uses it."""
        used = {variable.name for statement in self.statements() for variable in reads(statement)}

        def unused(statement: Any) -> bool:
            value = statement.value if isinstance(statement, ir.Assign) else None
            inert = isinstance(value, ir.Global | ir.FreeVar) or operation(value) in ("getattr", "build_list")
            return inert and statement.target.name not in used

        self.edit(lambda statement: None if unused(statement) else statement)


def value_of(statement: Any) -> Any:
    return getattr(statement, "value", None)


def operation(value: Any) -> str:
    return value.op if isinstance(value, ir.Expr) else ""


def reads(statement: Any) -> list[Any]:
    """The variables whose values the statement uses."""
    if not isinstance(statement, ir.Assign):
        return list(statement.list_vars())
    if isinstance(statement.value, ir.Var):
        return [statement.value]
    return list(statement.value.list_vars()) if isinstance(statement.value, ir.Expr) else []
