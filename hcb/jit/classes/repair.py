"""Adapt a user's function once its types are known.

A repair can give the next operation a type, or another one. So the user's statements are repaired afresh,
under the types that the last repair led to, until those stay the same.
"""

import operator
import re
from functools import partial
from typing import Any

import numpy as np
from numba import types
from numba.core import ir, typed_passes
from numba.core.errors import TypingError
from numba.core.registry import cpu_target

from hcb.jit.classes import arithmetic, exact, guards, indexing
from hcb.jit.classes.callback import InPython
from hcb.jit.classes.calls import compile_call
from hcb.jit.classes.editor import MISSING, Editor, operation, reads, value_of
from hcb.jit.classes.instance import NEW_LIST, Wider, attempts, attribute_set_by
from hcb.jit.classes.layout import EMPTY, Instance, is_array, is_number, join, mixes_types, present
from hcb.jit.classes.operation import AMBIGUOUS, Operation
from hcb.jit.classes.origins import Origins
from hcb.jit.classes.reach import is_library

FAULT = re.compile(r"<<<(.*?)>>>", re.DOTALL)  # numba wraps an error in each caller's. This finds ours again.
_MOST_REPAIRS = 100
_WRITES = ir.SetItem | ir.StaticSetItem


def repair(state: Any) -> None:
    attempt, editor, blocks = attempts[-1], Editor(state.func_ir), state.func_ir.blocks.values()
    state.typingctx.refresh()
    editor.edit(partial(_hide_from_numba, editor))
    written, names = [block.body for block in blocks], list(state.func_ir._definitions)
    kinds: dict[str, Any] = {}
    for turn in range(_MOST_REPAIRS):
        for block, body in zip(blocks, written, strict=True):
            block.body = body
        repairs = _Repairs(state.func_ir, kinds)
        repairs.edit(repairs.look_at)
        repairs.drop_unused()
        if turn and not repairs.changed:
            break
        before, (found, errors) = kinds, _infer(state, names)
        kinds = {
            name: kind for name, kind in before.items() if name not in state.func_ir._definitions
        } | found
        if kinds == before or attempt.wider:
            break
    else:
        raise TypingError("compiled code cannot settle on the types in this function")
    attempt.wider = attempt.wider or repairs.wider  # If a callee has asked, the types here are not final.
    if attempt.wider:
        raise TypingError("an attribute needs a wider type")
    if repairs.failure and not any(FAULT.search(str(error)) for error in errors):
        raise repairs.failure


def _infer(state: Any, names: list[str]) -> tuple[dict[str, Any], list[Exception]]:
    """The types of these variables, as far as they can be found, and why the others cannot."""
    state.typingctx.refresh()
    found = typed_passes.type_inference_stage(
        state.typingctx, state.targetctx, state.func_ir, state.args, None, raise_errors=False
    )
    kinds = {name: found.typemap.get(name, types.unknown) for name in names}
    known = {name: kind for name, kind in kinds.items() if kind not in (types.unknown, types.undefined)}
    return known, found.typing_errors or []


def _hide_from_numba(editor: Editor, statement: Any) -> Any:
    """numba fails on a function that it does not know, and is slow to type its own linear algebra."""
    value = value_of(statement)
    if isinstance(value, ir.Global) and callable(function := value.value) and is_library(function):
        if function in (np.dot, *vars(np.linalg).values()) or not _is_typed(function):
            value.value = InPython(function)
    elif operation(value) == "binop" and value.fn is operator.matmul:
        statement.value = editor.call(InPython(operator.matmul), value.lhs, value.rhs)
    return statement


def _is_typed(value: Any) -> bool:
    try:
        return cpu_target.typing_context.resolve_value_type(value) is not None
    except ValueError:
        return False


class _Repairs(Editor):
    """One look at a function whose types are known as far as they can be."""

    def __init__(self, function: Any, kinds: dict[str, Any]) -> None:
        super().__init__(function)
        self.edit(lambda statement: statement)  # It finds the definitions again.
        self.kinds, self.origins = kinds, Origins(self, kinds)
        self.written_to = {id(self.source(variable)) for variable in self._written_to()}
        self.changed, self.failure = False, None
        self.wider: Wider = {}

    def kind(self, variable: Any) -> Any:
        return self.kinds.get(variable.name)

    def look_at(self, statement: Any) -> Any:
        try:
            self._check(statement)
            if (found := self._operation(statement)) is None:
                return self._for_now(statement)
            better = _compile(found)
        except Exception as error:  # Other types may yet mend it.
            self.failure = self.failure or TypingError(f"{error}", self.loc)
            return self._for_now(statement)
        if better is found.written:
            if not self._is_overtaken(statement):
                return statement
            better = self.assign(better)
        self.changed = True
        target = (
            statement.target if isinstance(statement, ir.Assign) else self.block.scope.make_temp(self.loc)
        )
        return ir.Assign(better, target, self.loc)

    def _for_now(self, statement: Any) -> Any:
        """What stands for a statement until it can be repaired. numba crashes on `integers += 0.5`."""
        value = value_of(statement)
        if operation(value) != "inplace_binop" or isinstance(present(self.kind(value.lhs)), types.List):
            return statement
        self.changed = True
        return ir.Assign(
            ir.Expr.binop(value.immutable_fn, value.lhs, value.rhs, self.loc), statement.target, self.loc
        )

    def _operation(self, statement: Any) -> Operation | None:
        """The statement's call of a library or use of an operator, once its inputs have types."""
        target, inputs, keywords = self._parts(statement)
        kinds = [self.kind(variable) for variable in inputs]
        if target is MISSING or not all(kind is not None and kind.is_precise() for kind in kinds):
            return None
        written = statement.value if isinstance(statement, ir.Assign) else statement
        if isinstance(target, InPython):
            target, written = target.function, None
        origins = [self.origins[variable] for variable in inputs]
        return Operation(
            self, target, inputs, kinds, origins, keywords, written, id(written) in self.written_to
        )

    def _parts(self, statement: Any) -> tuple[Any, list[Any], tuple[str, ...]]:
        """A library's function or a method's name, its inputs, and the keywords of the last ones."""
        value = value_of(statement)
        if isinstance(statement, _WRITES) and (index := getattr(statement, "index_var", statement.index)):
            return operator.setitem, [statement.target, index, value], ()
        if operation(value) in ("binop", "inplace_binop"):
            return value.fn, [value.lhs, value.rhs], ()
        if operation(value) == "unary":
            return value.fn, [value.value], ()
        if operation(value) in ("getitem", "static_getitem") and (
            index := value._kws.get("index_var", value.index)
        ):
            is_tuple = isinstance(present(self.kind(value.value)), types.BaseTuple)
            return MISSING if is_tuple else operator.getitem, [value.value, index], ()
        if operation(value) != "call" or value.vararg:
            return MISSING, [], ()
        keywords, target = dict(value.kws), self.constant(value.func)
        inputs = [*value.args, *keywords.values()]
        method = self.source(value.func, "getattr") if target is MISSING else None
        if method and not isinstance(present(self.kind(method.value)), Instance):
            return method.attr, [method.value, *inputs], tuple(keywords)
        if isinstance(target, InPython):
            return target, inputs, tuple(keywords)
        theirs = (
            target is not MISSING and is_library(target) and not type(target).__module__.startswith("numba")
        )
        return target if theirs else MISSING, inputs, tuple(keywords)

    def _check(self, statement: Any) -> None:
        """Refuse what cannot be repaired."""
        target, inputs, _ = self._parts(statement)
        kinds = [self.kind(variable) for variable in inputs]
        if isinstance(statement, ir.Assign) and isinstance(self.kind(statement.target), types.Set):
            raise TypeError("compiled code has no sets, since their order would differ")
        if (target is hasattr or target is getattr) and isinstance(kinds[0], Instance):
            raise TypeError(f"compiled code cannot use {target.__name__}: set the attribute in __init__")
        writes = target is operator.setitem or operation(value_of(statement)) == "inplace_binop"
        if writes and is_array(present(kinds[0])) and not present(kinds[0]).mutable:
            raise TypeError(_READ_ONLY)
        if isinstance(target, str) and target in ("append", "insert"):
            self._entering(inputs[0], kinds[-1])
        elif target is operator.iadd or (isinstance(target, str) and target == "extend"):
            self._entering(inputs[0], getattr(kinds[-1], "dtype", None))
        elif target is operator.setitem:
            is_slice = isinstance(kinds[1], types.SliceType)
            self._entering(inputs[0], getattr(kinds[2], "dtype", None) if is_slice else kinds[2])
        if operation(call := value_of(statement)) == "call" and (
            name := attribute_set_by(self.constant(call.func))
        ):
            self._assigning(call.args[0], name, call.args[1])
        if statement.is_terminator and self._is_mixed(statement):
            self.assign(self.call(guards.always(AMBIGUOUS)))

    def _assigning(self, holder: Any, name: str, value: Any) -> None:
        kind = types.List(EMPTY) if self.constant(value) is NEW_LIST else self.kind(value)
        if isinstance(self.kind(holder), Instance) and kind is not None:
            attempts[-1].admit(self.kind(holder), name, kind, self.wider)

    def _entering(self, variable: Any, item: Any) -> None:
        """numba would silently round a float that enters a list of integers."""
        kind = present(self.kind(variable))
        if not isinstance(kind, types.List) or item is None:
            return
        needed, found = types.List(types.unliteral(item)), self.source(variable)
        while operation(found) in ("getitem", "static_getitem"):
            needed, found = types.List(needed), self.source(found.value)
        if operation(found) == "getattr" and isinstance(holder := self.kind(found.value), Instance):
            if not attempts[-1].admit(holder, found.attr, needed, self.wider):
                raise TypeError(f"compiled code cannot keep {item} and another dtype in one list")
        elif kind.is_precise() and join(kind.dtype, item) != kind.dtype:
            raise TypeError(f"this list holds {kind.dtype}, so start it with values of {item}")

    def _is_mixed(self, terminator: Any) -> bool:
        """Whether a number of this block goes where numba has widened it, as from float32 to float64."""
        if isinstance(terminator, ir.Return):
            returned = [s.value for s in self.statements() if isinstance(s, ir.Return)]
            return mixes_types([self.kind(variable) for variable in returned])
        choices = [s.value for s in self.block.body if operation(value_of(s)) in ("phi", "build_list")]
        return any(mixes_types([self.kind(variable) for variable in c.list_vars()]) for c in choices)

    def _written_to(self) -> list[Any]:
        """The variables whose arrays the function changes in place, or keeps in an attribute."""
        found = []
        for statement in self.statements():
            value = value_of(statement)
            if isinstance(statement, _WRITES):
                found.append(statement.target)
            elif operation(value) == "inplace_binop":
                found.append(value.lhs)
            elif operation(value) == "call" and attribute_set_by(self.constant(value.func)):
                found.append(value.args[1])
        return found

    def _is_overtaken(self, statement: Any) -> bool:
        """numba puts off an array's arithmetic until it is used. Whether the user's code runs in between."""
        if not (isinstance(statement, ir.Assign) and statement.target.is_temp):
            return False
        if not is_array(self.kind(statement.target)):
            return False
        place = next(i for i, other in enumerate(self.block.body) if other is statement)
        for later in self.block.body[place + 1 :]:
            if statement.target in reads(later):
                return False
            target = self._parts(later)[0]
            if target is operator.setitem or (operation(value_of(later)) == "call" and target is MISSING):
                return True
        return False


_READ_ONLY = (
    "compiled code cannot write to an array that is read-only or a global: keep a copy in an attribute"
)


def _compile(found: Operation) -> Any:
    optional = [isinstance(kind, types.Optional) for kind in found.kinds]
    if found.target in (operator.eq, operator.ne) and any(optional):
        if all(optional) or not all(is_number(present(kind)) for kind in found.kinds):
            return compile_call(found)
        ordered = found.inputs if optional[0] else found.inputs[::-1]
        return found.editor.call(exact.same if found.target is operator.eq else exact.different, *ordered)
    if found.kinds[:1] == [types.none]:  # The attribute has yet to get its type.
        return found.written if found.written is not None else found.by_numba()
    given = found.on(found.inputs, list(map(present, found.kinds)))
    if arithmetic.applies(given):
        return arithmetic.compile_arithmetic(found.without_none())
    return indexing.compile_indexing(found.without_none()) if indexing.applies(given) else compile_call(found)
