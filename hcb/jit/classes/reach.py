"""All that compiled methods can reach: the objects that hold the state, and the code with its constants.

Attributes are followed by name. Any name that the code mentions may belong to any object that it holds.
"""

import contextlib
import dis
import hashlib
import random
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import lru_cache
from types import (
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.serialize import dumps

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
        self._their_names: set[str] = set()  # The attributes and globals in the user's own code.
        self._globals: list[Any] = []  # The constants that are arrays or lists.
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
        self.code.append([[name for _, name in self.sharing(constant)] for constant in self._globals])
        self.code.append(sorted(self._their_names))

    def own_names(self, item: Any) -> set[str]:
        """The attributes of this object that the code mentions, other than its methods and properties."""
        shared = {
            name
            for base in type(item).__mro__[:-1]
            for name in self.names.intersection(vars(base))
            if isinstance(m := vars(base)[name], MemberDescriptorType) or not hasattr(m, "__get__")
        }
        return {
            name
            for name in self.names.intersection(getattr(item, "__dict__", ())) | shared
            if name[:2] != "__"
        }

    def may_change(self, holder: Any, name: str) -> bool:
        """Whether a run may change this attribute of a global object."""
        return name in self.assigned or (id(holder) in self.attributes and name not in self.own_names(holder))

    def is_only_ours(self, function: FunctionType) -> bool:
        """Whether this is a learner's `update` that only the loop calls."""
        return function.__name__ == "update" and not self.mentions("update")

    def mentions(self, *words: str) -> bool:
        """Whether the user's code has an attribute or a global of one of these names."""
        return not self._their_names.isdisjoint(words)

    def sharing(self, constant: Any) -> Iterator[tuple[Any, str]]:
        """The objects, with the names of their attributes, that hold memory of this constant."""
        if not (parts := list(_mutable_parts(constant))):
            return
        for item in (item for objects in self.objects.values() for item in objects):
            for name, value in self.attributes[id(item)].items():
                if any(_overlap(part, held) for held in _mutable_parts(value) for part in parts):
                    yield item, name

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
        found = self.attributes[id(item)]
        for name in sorted(self.own_names(item).difference(found)):
            if hasattr(item, name):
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
        if not isinstance(holder, type):  # A slot, a property or __getattr__ may give a number too.
            for name in sorted(names.difference(getattr(holder, "__dict__", ()))):
                with contextlib.suppress(Exception):
                    if isinstance(value := getattr(holder, name), SCALARS):
                        self.code.append((name, repr(value)))

    def _constant(self, value: Any) -> None:
        if isinstance(value, list | np.ndarray):
            self._globals.append(value)
        if isinstance(value, Enum):
            self._constant((type(value).__qualname__, value.name, value.value))
        elif isinstance(value, SCALARS):
            self.code.append(
                (type(value).__name__, repr(value.item() if isinstance(value, np.generic) else value))
            )
        elif isinstance(value, np.ndarray):
            content = hashlib.sha256(value.tobytes()).digest()
            self.code.append((value.dtype.descr, value.shape, value.strides, content))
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
            self.code.append(_identity(value))
        else:
            self._numbers[id(value)] = len(self._numbers)
            if isinstance(value, FunctionType):
                return self._function(value)
            self._holders.append((value, set()))
            if isinstance(value, type):
                fields = getattr(value, "_fields", ())  # Cached code imports a NamedTuple's module.
                self.code.append((value.__qualname__, fields, fields and value.__module__))
                self._constant(
                    [*getattr(value, "__members__", {}).values(), getattr(value, "_field_defaults", None)]
                )
            elif not isinstance(value, ModuleType):
                self._constant(type(value))

    def _function(self, function: FunctionType) -> None:
        text, names, assigned, used = _read(function.__code__)
        self.code.append(text)
        self.names |= names
        if not function.__globals__.get("__name__", "").startswith("hcb."):
            self._their_names |= names | set(used)
        self.assigned |= assigned
        constants = [function.__globals__.get(name, "a built-in") for name in used]
        constants += [cell.cell_contents for cell in function.__closure__ or ()]
        for value in (*constants, function.__defaults__, *(function.__kwdefaults__ or {}).items()):
            self._constant(value)


def _identity(value: Any) -> Any:
    """What tells one library object from another, such as scipy's `norm(0, 2).ppf` from `norm(0, 3).ppf`.

    It is the pickle, which is all that compiled code can hold of the object. Without one, no other process
    reuses the code.
    """
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, MemberDescriptorType | GetSetDescriptorType) or _is_global_draw(value):
        return value.__qualname__
    try:
        return hashlib.sha256(dumps(value)).digest()
    except Exception:
        return _unique(value)


def _is_global_draw(value: Any) -> bool:
    """Such a function is found by its name, and its pickle would change with each draw."""
    return any(
        getattr(module, getattr(value, "__name__", ""), None) is value for module in (np.random, random)
    )


_unseen: dict[int, tuple[Any, str]] = {}


def _unique(value: Any) -> str:
    """A name for this very object, in this process."""
    return _unseen.setdefault(id(value), (value, uuid.uuid4().hex))[1]


def _mutable_parts(value: Any) -> Iterator[Any]:
    if isinstance(value, list | np.ndarray):
        yield value
    if isinstance(value, list | tuple):
        for item in value:
            if not isinstance(item, SCALARS):
                yield from _mutable_parts(item)


def _overlap(a: Any, b: Any) -> bool:
    arrays = isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
    return np.may_share_memory(a, b) if arrays else a is b


@lru_cache(maxsize=4096)
def _read(code: CodeType) -> tuple[str, set[str], set[str], list[str]]:
    """The code's digest, the attributes that it mentions, those that it assigns, and its globals."""
    steps = list(dis.get_instructions(code))
    names = {step.argval for step in steps if step.opname.endswith(("_ATTR", "LOAD_METHOD"))}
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
