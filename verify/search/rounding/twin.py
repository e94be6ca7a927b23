"""A copy of a claim's function, of the helpers that it reaches and of its instance, with 200 digits.

Nothing of the user's is changed: the copies have their own constants, globals and closures.
"""

import builtins
import enum
import sys
from functools import cache, lru_cache, partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

import hcb
from verify.claims.comparison import at_least, at_most, equal
from verify.search.rounding.library import Float, Library, comparing, home_of, raised
from verify.search.rounding.numbers import LARGEST_ARRAY, Unsupported, Whole, run

_LONGEST_LOOP = 5_000
_FLOAT_TYPES = (float, np.float64, np.float32, np.float16, np.longdouble)
_COMPARISONS = {compare: comparing(compare) for compare in (at_most, at_least, equal)}
_STANDARD = (sys.stdlib_module_names - {"math", "cmath", "statistics"}) | {"hypothesis", "mpmath"}


class Twin:
    """Call it on any value. What is reached twice is copied once, so that identities hold."""

    def __init__(self, package: str) -> None:
        self.package = package  # The claim's own, which is copied even if it is installed.
        self.copies: dict[int, tuple[Any, Any]] = {}
        self.builtins = vars(builtins) | {
            "float": Float,
            "range": _range,
            "len": lambda items: Whole(len(items)),
            "type": _refuse,  # Code that asks would take another branch.
            "__import__": lambda *arguments: self(__import__(*arguments)),
        }

    def __call__(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | str | bytes | enum.Enum):
            return value
        if isinstance(value, int | float | np.number):
            return raised(value)
        if id(value) not in self.copies:
            self._remember(value, self._copy(value))
        return self.copies[id(value)][1]

    def _remember(self, value: Any, twin: Any) -> Any:
        self.copies[id(value)] = value, twin  # The original is kept, so that its id is not used again.
        return twin

    def _copy(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return raised(value)
        if type(value) in (list, tuple, set, frozenset, dict):
            if len(value) > LARGEST_ARRAY:
                run.leaked = True
                return value
            return type(value)(map(self, value.items() if type(value) is dict else value))
        if isinstance(value, ModuleType):
            return value if value.__name__.partition(".")[0] in _STANDARD else _Module(value, self)
        if isinstance(value, type):
            return Float if value in _FLOAT_TYPES else self._class(value) if self._is_own(value) else value
        if isinstance(value, partial):
            return partial(self(value.func), *self(value.args), **self(value.keywords))
        if isinstance(value, MethodType) and self._is_own(value.__func__):
            return MethodType(self(value.__func__), self(value.__self__))
        if isinstance(value, FunctionType) and self._is_own(value):
            return self._function(value)
        if isinstance(value, np.vectorize):
            return np.vectorize(self(value.pyfunc), otypes=[object])
        if callable(value) and self._is_own(getattr(value, "__wrapped__", None)):  # A cache, or numba.
            return (cache if hasattr(value, "cache_info") else lambda f: f)(self(value.__wrapped__))
        if type(value) is SimpleNamespace or self._is_own(type(value)):
            return self._object(value)
        return self._foreign(value)

    def _foreign(self, value: Any) -> Any:
        package = home_of(value).partition(".")[0]
        if isinstance(value, FunctionType) and value in _COMPARISONS:
            return _COMPARISONS[value]
        if package in _STANDARD or home_of(value).startswith("verify.claims"):
            return value
        if package in ("hcb", "verify", "sympy") and not isinstance(value, hcb.Problem):
            return _refuse if callable(value) else value  # A simulation would only be played again in floats.
        if callable(value) or package in ("numpy", "scipy", "hcb"):
            return value if isinstance(value, np.dtype | np.generic) else Library(value)
        run.leaked = True
        return value

    def _is_own(self, value: Any) -> bool:
        """Whether it is a function or a class of the user's, or of a built-in paper."""
        if not isinstance(value, FunctionType | type):
            return False
        home = home_of(value)
        package = home.partition(".")[0]
        if package in ("hcb", "verify"):
            return home.startswith("verify.papers")
        if package in (self.package, "__main__") or package not in sys.modules:
            return True
        file = getattr(sys.modules[package], "__file__", None) or getattr(
            sys.modules[package], "__path__", ""
        )
        return bool(file) and package not in sys.stdlib_module_names and "-packages" not in str(file)

    def _function(self, function: FunctionType) -> FunctionType:
        code, names = _with_precise_constants(function.__code__)
        run.catches_zero |= "ZeroDivisionError" in names
        scope = {name: function.__globals__.get(name) for name in ("__name__", "__package__")}
        cells = tuple(CellType() for _ in code.co_freevars)
        twin = FunctionType(code, scope | {"__builtins__": self.builtins}, None, None, cells)
        self._remember(function, twin)
        twin.__defaults__, twin.__kwdefaults__ = self(function.__defaults__), self(function.__kwdefaults__)
        twin.__globals__.update(
            {n: self(function.__globals__[n]) for n in names if n in function.__globals__}
        )
        for name, cell, old in zip(code.co_freevars, cells, function.__closure__ or (), strict=True):
            cell.cell_contents = old.cell_contents if name == "__class__" else self(old.cell_contents)
        return twin

    def _class(self, cls: Any) -> Any:
        if issubclass(cls, BaseException | enum.Enum):
            return cls
        twin = self._remember(
            cls, type(cls)(f"Precise{cls.__name__}", (cls,), {"__module__": cls.__module__})
        )
        for base in filter(self._is_own, reversed(cls.__mro__)):
            for name, member in vars(base).items():
                if isinstance(member, staticmethod | classmethod):
                    setattr(twin, name, type(member)(self(member.__func__)))
                elif isinstance(member, property):
                    setattr(twin, name, property(self(member.fget), self(member.fset)))
                elif isinstance(member, float) or self._is_own(member):
                    setattr(twin, name, self(member))
        return twin

    def _object(self, value: Any) -> Any:
        cls = self(type(value))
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
        return self._twin(getattr(self._module, name))


@lru_cache(maxsize=256)
def _with_precise_constants(code: CodeType) -> tuple[CodeType, frozenset[str]]:
    """The code, and every name that it or a function inside it uses."""
    names, constants = set(code.co_names), []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            constant, inner = _with_precise_constants(constant)
            names |= inner
        constants.append(
            type(constant)(map(raised, constant)) if type(constant) is frozenset else raised(constant)
        )
    return code.replace(co_consts=tuple(constants)), frozenset(names)


def _range(*ends: int) -> list[Whole]:
    if len(steps := range(*ends)) > _LONGEST_LOOP:
        raise Unsupported
    run.spend(len(steps))
    return [*map(Whole, steps)]


def _refuse(*_: Any, **__: Any) -> None:
    raise Unsupported
