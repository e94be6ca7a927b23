"""A copy of a claim's function, of the helpers that it reaches and of its instance, on other numbers.

Nothing of the user's is changed: the copies have their own constants, globals and closures.
"""

import builtins
import enum
import sys
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from verify.claims.chains import chain
from verify.claims.comparison import (
    Comparison,
    Details,
    Relation,
    at_least,
    at_most,
    compared,
    equal,
    greater_than,
    less_than,
)

_COMPARING = (at_most, at_least, equal, less_than, greater_than, chain)
_STANDARD = (sys.stdlib_module_names - {"math", "cmath", "statistics"}) | {"hypothesis", "mpmath"}


class Unsupported(BaseException):
    """The code cannot be run on a twin's numbers. `except Exception` in a claim lets it pass."""


class Twin:
    """Call it on any value. What is reached twice is copied once, so that identities hold.

    Each kind of twin overrides the methods from `data` to `compared`, which here change nothing.
    """

    left_alone = _STANDARD  # The packages that it does not look into.

    def __init__(self, function: Callable[..., Any]) -> None:
        self._claim = function
        self._package = _package_of(function)  # The claim's own, which is copied even if it is installed.
        self._copies: dict[int, tuple[Any, Any]] = {}
        self._originals: dict[int, Any] = {}
        self._own_modules: list[ModuleType] = []
        self.names: set[str] = set()  # All that the copied code mentions.
        self.builtins = vars(builtins) | {"__import__": lambda *arguments: self(__import__(*arguments))}

    def run(self, /, *leading: Any, **arguments: Any) -> Any:
        """The claim's function, as `Trial.call` takes it."""
        with np.errstate(all="ignore"):
            return self(self._claim)(*map(self, leading), **self(arguments))

    def data(self, value: Any) -> Any:
        """The twin of a number or an array."""
        return value

    def literal(self, number: float) -> Any:
        """The twin of a number that stands in the code."""
        return self.data(number)

    def container(self, value: Any) -> Any:
        return type(value)(map(self, value.items() if type(value) is dict else value))

    def wrapper(self, value: Any) -> Any:
        """The twin of a function of the user's under a cache, or under numba: its Python, with no memory."""
        function = self(value.__wrapped__)
        return cache(function) if hasattr(value, "cache_info") else function

    def foreign(self, value: Any) -> Any:
        """The twin of a library's function, class or object."""
        return value

    def compared(
        self, relation: Relation, a: Any, b: Any, atol: float, rtol: float, details: Details
    ) -> Comparison:
        return compared(relation, a, b, atol, rtol, details)

    def original(self, value: Any) -> Any:
        """The user's own function or class, given its copy. Any other value is returned as it is."""
        return self._originals.get(id(value), value) if callable(value) else value

    def __call__(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | str | bytes | enum.Enum):
            return value
        if isinstance(value, int | float | np.number):
            return self.data(value)
        if id(value) not in self._copies:
            self._remember(value, self._copy(value))
        return self._copies[id(value)][1]

    def look_into_own_modules(self) -> None:
        """Copy what the code may read from modules of the user's, which is otherwise copied on first use."""
        seen: set[tuple[int, str]] = set()
        while unseen := {(id(module), name) for module in self._own_modules for name in self.names} - seen:
            seen |= unseen
            for module in list(self._own_modules):
                for name in sorted(self.names & vars(module).keys()):
                    self(vars(module)[name])

    def is_own(self, value: Any) -> bool:
        """Whether it is a function or a class of the user's, or of a built-in paper."""
        return isinstance(value, FunctionType | type) and self._is_own_home(home_of(value))

    def _is_own_home(self, home: str) -> bool:
        package = home.partition(".")[0]
        if package in ("hcb", "verify"):
            return home.startswith("verify.papers")
        if package in (self._package, "__main__") or package not in sys.modules:
            return package not in sys.stdlib_module_names
        module = sys.modules[package]
        file = getattr(module, "__file__", None) or getattr(module, "__path__", "")
        return bool(file) and package not in sys.stdlib_module_names and "-packages" not in str(file)

    def _remember(self, value: Any, twin: Any) -> Any:
        self._copies[id(value)] = value, twin  # The original is kept, so that its id is not used again.
        self._originals[id(twin)] = value
        return twin

    def _copy(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return self.data(value)
        if type(value) in (list, tuple, set, frozenset, dict):
            return self.container(value)
        if isinstance(value, ModuleType):
            self._own_modules += [value] * self._is_own_home(value.__name__)
            return value if value.__name__.partition(".")[0] in self.left_alone else _Module(value, self)
        if self.is_own(value):
            return self._class(value) if isinstance(value, type) else self._function(value)
        if type(value) is SimpleNamespace or (self.is_own(type(value)) and not isinstance(value, type)):
            return self._object(value)
        return self._callable(value) if callable(value) else self._foreign(value)

    def _callable(self, value: Any) -> Any:
        if isinstance(value, partial):
            return partial(self(value.func), *self(value.args), **self(value.keywords))
        if isinstance(value, MethodType) and self.is_own(value.__func__):
            return MethodType(self(value.__func__), self(value.__self__))
        if isinstance(value, np.vectorize):
            return np.vectorize(self(value.pyfunc), otypes=[object])
        if not isinstance(value, type) and self.is_own(getattr(value, "__wrapped__", None)):
            return self.wrapper(value)
        if isinstance(value, FunctionType) and value in _COMPARING:
            twin = FunctionType(value.__code__, value.__globals__ | {"compared": self.compared})
            twin.__kwdefaults__ = value.__kwdefaults__
            return twin
        return self._foreign(value)

    def _foreign(self, value: Any) -> Any:
        is_plumbing = _package_of(value) in self.left_alone or home_of(value).startswith("verify.claims")
        is_error = isinstance(value, type) and issubclass(value, BaseException)
        return value if (is_plumbing and value is not float) or is_error else self.foreign(value)

    def _function(self, function: FunctionType) -> FunctionType:
        code, names = self._code(function.__code__), names_in(function.__code__)
        self.names |= names
        scope = {name: function.__globals__.get(name) for name in ("__name__", "__package__")}
        cells = tuple(CellType() for _ in code.co_freevars)
        twin = FunctionType(code, scope | {"__builtins__": self.builtins}, None, None, cells)
        self._remember(function, twin)
        twin.__defaults__, twin.__kwdefaults__ = self(function.__defaults__), self(function.__kwdefaults__)
        for name in sorted(names & function.__globals__.keys()):
            twin.__globals__[name] = self(function.__globals__[name])
        for name, cell, old in zip(code.co_freevars, cells, function.__closure__ or (), strict=True):
            cell.cell_contents = old.cell_contents if name == "__class__" else self(old.cell_contents)
        return twin

    def _code(self, code: CodeType) -> CodeType:
        return code.replace(co_consts=self._constant(code.co_consts))

    def _constant(self, constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return self._code(constant)
        if type(constant) in (tuple, frozenset):
            return type(constant)(map(self._constant, constant))
        return self.literal(constant) if type(constant) in (int, float) else constant

    def _class(self, cls: Any) -> Any:
        if issubclass(cls, BaseException | enum.Enum):
            return cls
        twin = self._remember(cls, type(cls)(f"Twin{cls.__name__}", (cls,), {"__module__": cls.__module__}))
        for base in filter(self.is_own, reversed(cls.__mro__)):
            for name, member in vars(base).items():
                if isinstance(member, staticmethod | classmethod):
                    setattr(twin, name, type(member)(self(member.__func__)))
                elif isinstance(member, property):
                    setattr(twin, name, property(self(member.fget), self(member.fset)))
                elif isinstance(member, float | np.ndarray) or self.is_own(member):
                    setattr(twin, name, self(member))
        return twin

    def _object(self, value: Any) -> Any:
        cls: Any = self(type(value)) if type(value) is not SimpleNamespace else SimpleNamespace
        if isinstance(value, tuple):
            return tuple.__new__(cls, map(self, value))
        twin = self._remember(value, cls() if cls is SimpleNamespace else object.__new__(cls))
        slots = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ())]
        for name in [*getattr(value, "__dict__", ()), *(name for name in slots if name[:2] != "__")]:
            object.__setattr__(twin, name, self(getattr(value, name)))
        return twin


class _Module:
    def __init__(self, module: ModuleType, twin: Twin) -> None:
        self._module, self._twin = module, twin

    def __getattr__(self, name: str) -> Any:
        value = vars(self)[name] = self._twin(getattr(self._module, name))
        return value


@lru_cache(maxsize=256)
def names_in(code: CodeType) -> frozenset[str]:
    """Every global and attribute that it, or a function inside it, mentions."""
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return frozenset(code.co_names).union(*inner)


def home_of(value: Any) -> str:
    """The module that a function, a method or an object comes from."""
    if isinstance(value, np.ufunc):
        return "numpy" if getattr(np, value.__name__, None) is value else "scipy"
    owner = getattr(value, "__self__", None)
    return str(getattr(value, "__module__", None) or type(value if owner is None else owner).__module__)


def rebuilt(like: Any, items: Iterable[Any]) -> Any:
    """A list, tuple or named tuple of the same type."""
    return like._make(items) if hasattr(like, "_make") else type(like)(items)


def _package_of(value: Any) -> str:
    return home_of(value).partition(".")[0]
