"""One call, operator or indexing in a user's function, and the things that can be put in its place."""

import contextlib
import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from numba import types
from numba.core import ir
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numba.np.numpy_support import as_dtype

from hcb.jit.classes import guards
from hcb.jit.classes.callback import Call, in_python
from hcb.jit.classes.editor import Editor
from hcb.jit.classes.layout import is_narrow, is_number, present, type_of
from hcb.jit.classes.origins import Origin

AMBIGUOUS = "arithmetic on booleans or small types, whose result depends on whether a number is NumPy's"


@dataclass(frozen=True)
class Operation:
    """Methods that give an expression first add the statements that it needs to the `editor`."""

    editor: Editor
    target: Any  # A library's function or operator, or the name of a method of the first input.
    inputs: list[Any]
    kinds: list[Any]
    origins: list[Origin]
    keywords: tuple[str, ...] = ()  # Of the last inputs.
    written: Any = None  # The user's own expression, if numba can be given that.
    is_written_to: bool = False  # Whether the function changes the result in place, or keeps it.

    @property
    def name(self) -> str:
        return self.target if isinstance(self.target, str) else getattr(self.target, "__name__", "")

    def literal(self, place: int) -> Any:
        """An input's value, if it is a constant."""
        value = self.editor.constant(self.inputs[place])
        return value if isinstance(value, int | float | str) else None

    def on(self, inputs: list[Any], kinds: list[Any]) -> "Operation":
        return replace(self, inputs=inputs, kinds=kinds, written=None)

    def without_none(self) -> "Operation":
        """The same on inputs that are not None. One that is raises."""
        if not any(isinstance(kind, types.Optional) for kind in self.kinds):
            return self
        inputs = [
            self.value(_not_none, variable) if isinstance(kind, types.Optional) else variable
            for variable, kind in zip(self.inputs, self.kinds, strict=True)
        ]
        return self.on(inputs, list(map(present, self.kinds)))

    def value(self, function: Any, *inputs: Any) -> Any:
        """Call a function before the operation. Gives a variable that holds the result."""
        return self.editor.assign(self.editor.call(function, *inputs))

    def doubt(self, reason: str) -> None:
        self.value(guards.always(reason))

    def by(self, stand_in: Any, count: int | None = None) -> Any:
        """A call of `stand_in` on the inputs, or on the first `count`."""
        return self.editor.call(stand_in, *self.inputs[:count])

    def by_numba(self) -> Any:
        if self.written is not None:
            return self.written
        editor, (inputs, keywords) = self.editor, self._split(self.inputs)
        if isinstance(self.target, str):
            callee = editor.assign(ir.Expr.getattr(inputs.pop(0), self.target, editor.loc))
        else:
            callee = editor.given(self.target)
        return ir.Expr.call(callee, inputs, list(keywords.items()), editor.loc)

    def by_python(self) -> Any:
        """A call back to Python. It raises if a trial of that call does."""
        if self.is_delicate and len({type_of(outcome, {}) for outcome in self.outcomes}) > 1:
            self.doubt(AMBIGUOUS)
        call, result = self._trials[0]
        if isinstance(result, Exception):
            raise result
        return self.editor.call(in_python(call, self.kinds, result), self.editor.packed(self.inputs))

    @property
    def is_delicate(self) -> bool:
        """Whether it may matter who made each number."""
        booleans = all(isinstance(getattr(kind, "dtype", kind), types.Boolean) for kind in self.kinds)
        return booleans or any(map(is_narrow, self.kinds))

    @cached_property
    def numba_result(self) -> Any:
        """The type that numba gives the result. None if it cannot compile the operation."""
        typing, (kinds, keywords) = cpu_target.typing_context, self._split(self.kinds)
        with contextlib.suppress(NumbaError, AttributeError, KeyError, ValueError):
            if isinstance(self.target, str):
                callee = typing.resolve_getattr(kinds.pop(0), self.target)
            else:
                callee = typing.resolve_value_type(self.target)
            return getattr(
                callee and typing.resolve_function_type(callee, kinds, keywords), "return_type", None
            )
        return None

    @property
    def outcomes(self) -> list[Any]:
        """What Python gives or raises on small inputs, for each way in which the numbers may be NumPy's."""
        return [outcome for _, outcome in self._trials]

    @property
    def examples(self) -> list[list[Any]]:
        """The inputs of those trials."""
        return [call.examples(self.kinds, 2) for call, _ in self._trials]

    @cached_property
    def _trials(self) -> list[tuple[Call, Any]]:
        """Those that give a value come first."""
        ways = itertools.product(*map(self._makers, self.kinds, self.origins))
        calls = [Call.of(self.target, self.keywords, makers) for makers in ways]
        trials = [(call, call.trial(self.kinds)) for call in calls]
        return sorted(trials, key=lambda trial: isinstance(trial[1], Exception))

    def _makers(self, kind: Any, origin: Origin) -> list[type | None]:
        """The NumPy types that an input may have. None leaves it as Python's."""
        if not is_number(kind) or Origin.NUMPY not in origin:
            return [None]
        scalar = as_dtype(types.unliteral(kind)).type
        if Origin.PYTHON not in origin:
            return [scalar]
        return [None, scalar] if self.is_delicate else [None]

    def _split(self, items: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        count = len(items) - len(self.keywords)
        return items[:count], dict(zip(self.keywords, items[count:], strict=True))


@intrinsic  # type: ignore[untyped-decorator]
def _not_none(typing: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.nrt.incref(builder, signature.return_type, values[0])
        return values[0]

    return present(kind)(present(kind)), emit  # numba converts the argument, and raises if it is None.
