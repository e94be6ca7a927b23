"""All that compiled methods can reach: the objects that hold the state, and the code with its constants.

Attributes are followed by name. Any name that the code mentions may belong to any object that it holds.
"""

import dis
import hashlib
import pickle
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from types import CodeType, FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from hcb.jit import is_compiled

SCALARS = (type(None), int, float, complex, str, np.number, np.bool_)
_LIBRARIES = (sys.stdlib_module_names - {"__main__"}) | {"numpy", "scipy", "numba", "pandas"}


def is_library(item: Any) -> bool:
    """Whether this module, function, class or object comes from Python or NumPy, and not from the user."""
    if isinstance(item, FunctionType):  # Code that was run by `exec` may claim any module's name.
        module = sys.modules.get(item.__globals__.get("__name__", ""))
        return module is not None and vars(module) is item.__globals__ and is_library(module)
    if isinstance(item, ModuleType):
        return item.__name__.partition(".")[0] in _LIBRARIES
    kind = item if isinstance(item, type) else type(item)
    module = sys.modules.get(kind.__module__)
    own = kind.__module__ == "builtins" and any(isinstance(m, FunctionType) for m in vars(kind).values())
    return module is not None and is_library(module) and not own


def is_object(value: Any) -> bool:
    """Whether `value` is a plain holder of attributes."""
    container = isinstance(value, (*SCALARS, type, tuple, list, dict, set, np.ndarray, np.random.Generator))
    foreign = isinstance(value, FunctionType | ModuleType | Dispatcher) or is_library(value)
    return type(value) is SimpleNamespace or not (container or foreign)


def member(kind: type, name: str) -> Any:
    """What the class or a base defines under this name, unbound."""
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)


class Reach:
    """`objects` hold the state, by class. `code` changes whenever the machine code could."""

    def __init__(self, roots: Sequence[Any], names: Iterable[str]) -> None:
        self.names, self.assigned = set(names), set[str]()
        self.objects: dict[type, list[Any]] = {}
        self.attributes: dict[int, dict[str, Any]] = {}  # The named ones of each object, by its id.
        self.code: list[Any] = []
        self.lists: list[list[Any]] = []
        self._holders: list[tuple[Any, set[str]]] = []  # Classes, modules and such, and the names followed.
        self._numbers: dict[int, int] = {}  # Of the holders and functions met, by id.
        self._state(list(roots))
        size = None
        while size != (size := (len(self.names), len(self._holders), len(self.attributes))):
            for objects in list(self.objects.values()):
                for item in list(objects):
                    self._follow_state(item)
            for holder, followed in list(self._holders):
                self._follow_constants(holder, followed)

    def _state(self, value: Any) -> None:
        if type(value) is list:
            self.lists.append(value)
        if isinstance(value, list | tuple):
            for item in value:
                if not isinstance(item, SCALARS):
                    self._state(item)
        elif id(value) not in self.attributes and not isinstance(value, np.ndarray) and is_object(value):
            self.objects.setdefault(type(value), []).append(value)
            self.attributes[id(value)] = {}
            self._constant(type(value))

    def _follow_state(self, item: Any) -> None:
        found, own = self.attributes[id(item)], getattr(item, "__dict__", {})
        shared = {
            name
            for base in type(item).__mro__[:-1]
            for name in self.names.intersection(vars(base))
            if isinstance(m := vars(base)[name], MemberDescriptorType) or not hasattr(m, "__get__")
        }
        for name in sorted((self.names.intersection(own) | shared).difference(found)):
            if not name.startswith("__") and hasattr(item, name):
                value = found[name] = getattr(item, name)
                if callable(value) and not is_object(value):
                    self.code.append(name)
                    self._constant(value)
                elif not isinstance(value, SCALARS):
                    self._state(value)

    def _follow_constants(self, holder: Any, followed: set[str]) -> None:
        if not (names := self.names - followed):
            return
        followed |= names
        spaces = holder.__mro__[is_compiled(holder) : -1] if isinstance(holder, type) else [holder]
        for depth, space in enumerate(spaces):
            for name in sorted(names.intersection(getattr(space, "__dict__", ()))):
                self.code.append((depth, name))
                self._constant(vars(space)[name])

    def _constant(self, value: Any) -> None:
        if isinstance(value, SCALARS):
            self.code.append(repr(value))
        elif isinstance(value, np.ndarray):
            content = hashlib.sha256(value.tobytes()).digest()
            self.code.append((value.dtype.str, value.shape, value.strides, content))
        elif isinstance(value, list | tuple):
            self.code.append((type(value).__name__, getattr(value, "_fields", ()), len(value)))
            for item in value:
                self._constant(item)
        elif isinstance(value, dict):
            self._constant(list(value.items()))
        elif isinstance(value, staticmethod | classmethod | property):
            self.code.append(type(value).__name__)
            self._constant(value.fget if isinstance(value, property) else value.__func__)
        elif isinstance(value, Dispatcher):  # Under numba.njit.
            self._constant(value.py_func)
        elif id(value) in self._numbers:
            self.code.append(self._numbers[id(value)])
        elif is_library(value) and type(value) is not SimpleNamespace:
            named = hasattr(value, "__name__") and not isinstance(value, MethodType)
            self.code.append(
                (getattr(value, "__module__", None), value.__name__) if named else _pickled(value)
            )
        else:
            self._numbers[id(value)] = len(self._numbers)
            if isinstance(value, FunctionType):
                return self._function(value)
            self._holders.append((value, set()))
            if isinstance(value, type):
                fields = getattr(value, "_fields", ())  # Cached code imports a NamedTuple's module.
                self.code.append((value.__qualname__, fields, fields and value.__module__))
            elif not isinstance(value, ModuleType):
                self._constant(type(value))

    def _function(self, function: FunctionType) -> None:
        text, names, assigned, used = _read(function.__code__)
        self.code.append(text)
        self.names |= names
        self.assigned |= assigned
        constants = [function.__globals__.get(name, "a built-in") for name in used]
        constants += [cell.cell_contents for cell in function.__closure__ or ()]
        for value in (*constants, function.__defaults__, *(function.__kwdefaults__ or {}).items()):
            self._constant(value)


def _pickled(value: Any) -> bytes:
    """What tells one library object from another, such as scipy's `norm(0, 2).ppf` from `norm(0, 3).ppf`."""
    try:
        return hashlib.sha256(pickle.dumps(value)).digest() if callable(value) else b""
    except Exception:  # Then it cannot enter compiled code either.
        return b""


@lru_cache(maxsize=4096)
def _read(code: CodeType) -> tuple[str, set[str], set[str], list[str]]:
    """The code's digest, the attributes that it mentions, those that it assigns, and its globals."""
    steps = list(dis.get_instructions(code))
    names = {step.argval for step in steps if "ATTR" in step.opname or step.opname == "LOAD_METHOD"}
    assigned = {step.argval for step in steps if step.opname == "STORE_ATTR"}
    used = [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
    parts: list[Any] = [code.co_code, code.co_names, code.co_varnames, code.co_argcount, code.co_flags]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            text, *inner = _read(constant)
            names, assigned, used = names | inner[0], assigned | inner[1], used + inner[2]  # type: ignore[operator]
            constant = text
        parts.append(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)
    return hashlib.sha256(repr(parts).encode()).hexdigest(), names, assigned, list(dict.fromkeys(used))
