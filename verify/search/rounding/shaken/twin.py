"""The twin of a claim that computes in shaken floats, and the numbers and arrays that carry the shaking."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import FunctionType
from typing import Any, ClassVar

import numpy as np

from verify.claims.comparison import Comparison, Details, Relation, compared
from verify.search.rounding.inputs import is_rounded
from verify.search.rounding.shaken import operations
from verify.search.rounding.shaken.operations import EXACT, STEPS, LibraryCall
from verify.search.rounding.shaken.tremor import WHOLE_UP_TO, is_short, sum_error, tremor
from verify.search.twins import Twin, home_of, names_in, rebuilt

_KNOWN = ("numpy", "scipy", "math", "statistics", "hcb", "verify", "builtins")  # Their errors are usual.
_UNCOMPILED_WORK = 300_000  # Past this, a compiled function is left compiled.
_CAUGHT = {"ZeroDivisionError", "OverflowError", "ArithmeticError"}


class ShakenTwin(Twin):
    current: ClassVar["ShakenTwin"]

    def __init__(self, function: Callable[..., Any], uncompiles: bool) -> None:
        """If it `uncompiles`, numba's functions run as Python, which is slow but can be shaken."""
        super().__init__(function)
        self._uncompiles, self.has_uncompiled = uncompiles, False
        self.builtins |= {"float": Foreign(float), "type": _type}
        ShakenTwin.current, tremor.names = self, self.names

    def data(self, value: Any) -> Any:
        if type(value) is float:
            return Shaky(tremor.moved(value, value) if is_rounded(value) else value)
        if type(value) is np.ndarray:
            value = value.copy("K")
        return carrying(operations.each_array(value, operations.as_given))

    def wrapper(self, value: Any) -> Any:
        """Code that sympy has written takes long to write again, so its cache is kept."""
        if isinstance(value.__wrapped__, FunctionType) and "lambdify" in names_in(value.__wrapped__.__code__):
            return lambda *arguments, **keywords: self(value(*plain(arguments), **plain(keywords)))
        if hasattr(value, "py_func"):
            if not self._uncompiles:
                return Foreign(value)
            self.has_uncompiled, tremor.most_work = True, _UNCOMPILED_WORK
        return super().wrapper(value)

    def foreign(self, value: Any) -> Any:
        if value is np.ndarray or value is np.dtype or home_of(value).startswith("sympy"):
            return value
        return Foreign(value) if callable(value) else carrying(value)

    def compared(
        self, relation: Relation, a: Any, b: Any, atol: float, rtol: float, details: Details
    ) -> Comparison:
        for side in (a, b):
            is_plain = type(side) in (float, np.ndarray) or isinstance(side, np.floating)
            tremor.blind |= is_plain and not is_short(np.asarray(side, float)).all()
        return compared(relation, plain(a), plain(b), float(atol), float(rtol), None)


class Shaky(float):
    """A float. Its operators are set below."""

    __slots__ = ()
    __hash__ = float.__hash__

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(Foreign(np.float64(self)), name)

    def __int__(self) -> int:
        return int(operations.snapped(float(self)))

    def __round__(self, digits: Any = None) -> Any:
        return carrying(round(float(self), digits))

    def __neg__(self) -> "Shaky":
        return Shaky(-float(self))

    def __abs__(self) -> "Shaky":
        return Shaky(abs(float(self)))


class Count(int):
    """An integer that never wraps around, and whose quotients are shaky."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(Foreign(np.int64(self)), name)


class ShakyArray(np.ndarray[Any, Any]):
    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **keywords: Any) -> Any:
        return _apply(ufunc, method, inputs, keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        return Foreign(function)(*arguments, **keywords)

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        return item if isinstance(item, np.ndarray) else carrying(item)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def astype(self, dtype: Any, *arguments: Any, **keywords: Any) -> Any:
        array, dtype = plain(self), plain(dtype)
        if np.dtype(dtype).kind in "iu":
            array = np.asarray(operations.snapped(array))
            limits = np.iinfo(dtype)
            if array.size and not limits.min <= array.min() <= array.max() <= limits.max:
                tremor.widened = True
                return carrying(np.trunc(array.astype(float)))
        return Foreign(array.astype)(dtype, *arguments, **keywords)


class Foreign:
    """A library's function, class or object. It is given plain numbers, and what it returns is shaken."""

    def __init__(self, wrapped: Any, terms: int = 1) -> None:
        self._wrapped, self._terms = wrapped, terms  # An object's numbers may rest on so many others.

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        function = self._wrapped
        if isinstance(function, np.ufunc):
            return _apply(function, "__call__", arguments, keywords)
        if isinstance(function, type) and issubclass(function, float | np.floating):
            tremor.widened |= operations.is_narrow(function)
            return carrying(np.float64(*plain(arguments)))
        name, home = getattr(function, "__name__", ""), home_of(function)
        if home == "math" and name not in ("fsum", "prod"):
            return _from_math(function, plain(arguments), plain(keywords))
        tremor.blind |= not home.startswith(_KNOWN)
        owner = getattr(function, "__self__", None)
        if isinstance(owner, np.ufunc):
            return _apply(owner, name, arguments, keywords)
        if isinstance(owner, np.ndarray):  # As the first argument, where an integer's overflow is looked for.
            function, arguments = getattr(type(owner), name), (owner, *arguments)
        call = LibraryCall(function, name, home, plain(arguments), plain(keywords))
        result = operations.result_of(call)
        return carrying(result, call.terms if home.startswith("hcb") else 1)

    def __getattr__(self, name: str) -> Any:
        if name == "dtype" and isinstance(self._wrapped, type):  # By which NumPy reads it as a type.
            return np.dtype(self._wrapped)
        value = getattr(self._wrapped, name)
        if callable(value):
            return Foreign(value)
        shaken = operations.each_array(
            value, lambda xs: operations.accumulated(xs, self._terms, ~is_short(xs))
        )
        return carrying(shaken, self._terms)

    def __getitem__(self, key: Any) -> Any:
        return carrying(self._wrapped[plain(key)])

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(plain(value), self._wrapped)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return Foreign if isinstance(self._wrapped, type) else type(self._wrapped)


def carrying(value: Any, terms: int = 1) -> Any:
    """The same value, in the types whose arithmetic is shaken."""
    if type(value) is np.ndarray:
        return value.view(ShakyArray)
    if isinstance(value, float | np.floating):
        return Shaky(value)
    if type(value) is int or isinstance(value, np.integer):
        tremor.widened |= isinstance(value, np.unsignedinteger | np.int8 | np.int16)
        return Count(value)
    if isinstance(value, list | tuple):
        return rebuilt(value, [carrying(item, terms) for item in value])
    home = type(value).__module__
    if home.startswith(("hcb", "numpy.random", "scipy.stats", "scipy.optimize")):
        return Foreign(value, terms)
    tremor.blind |= not home.startswith(("builtins", "numpy", __name__))
    return value


def plain(value: Any) -> Any:
    """What a library is given."""
    kind = type(value)
    if kind is Shaky or kind is Count:
        return float(value) if kind is Shaky else int(value)
    if kind is ShakyArray:
        return value.view(np.ndarray)
    if kind is Foreign:
        return value._wrapped
    if kind is dict:
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return rebuilt(value, map(plain, value))
    return ShakenTwin.current.original(value)


def _apply(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    name, by_element = ufunc.__name__, method == "__call__" and ufunc.signature is None
    if method != "__call__" and name not in EXACT:
        name = "prod" if name == "multiply" else "sum"
    # The result is shaken beside its inputs, so it must not overwrite one first.
    out = keywords.pop("out", None) if keywords.get("where", True) is True else None
    call = LibraryCall(getattr(ufunc, method), name, "numpy", plain(inputs), plain(keywords), by_element)
    result = operations.result_of(call)
    target = out[0] if isinstance(out, tuple) else out
    if target is None:
        return carrying(result)
    plain(target)[...] = result
    return target


def _from_math(function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    tremor.spend(3)
    name = function.__name__
    result = function(operations.snapped(*arguments)) if name in STEPS else function(*arguments, **keywords)
    if type(result) is not float or name in EXACT or not arguments[0]:
        return carrying(result)
    if result == 0 and name.startswith(("exp", "erfc", "pow")):
        return Shaky(tremor.in_range(np.asarray(result), np.asarray(math.isfinite(arguments[0]))))
    return Shaky(tremor.moved(result, (result, str(arguments[0]))))


def _type(value: Any, *rest: Any) -> Any:
    return type(value, *rest) if rest else ShakenTwin.current(type(plain(value)))


def _in_floats(ufunc: np.ufunc, operation: Callable[[Any, Any], Any], a: float, b: float) -> Any:
    """Most of a loop's time is spent here, so only what overflows or underflows is left to NumPy."""
    tremor.spend(1)
    try:
        result = operation(a, b)
    except ArithmeticError:
        if tremor.names & _CAUGHT:
            raise
        result = None
    if type(result) is not float or math.isinf(result) or (result == 0 and a and b and ufunc not in _SUMS):
        return _apply(ufunc, "__call__", (float(a), float(b)), {})
    if ufunc in _SUMS:
        error = sum_error(float(a), float(b if ufunc is np.add else -b))
        return Shaky(tremor.moved(result, (result, abs(error))) if error else result)
    if ufunc is np.power:
        return Shaky(tremor.moved(result, (a, b)) if a != 1 and b and result != a else result)
    is_exact = ufunc.__name__ in EXACT or (abs(result) < WHOLE_UP_TO and (result * 1024).is_integer())
    return Shaky(result if is_exact else tremor.moved(result, result))


def _operator(ufunc: np.ufunc, operation: Callable[[Any, Any], Any], swap: bool) -> Callable[[Any, Any], Any]:
    def method(own: Any, other: Any) -> Any:
        if isinstance(other, np.number | np.bool_):
            other = other.item()
        if not isinstance(other, int | float):
            return NotImplemented
        a, b = (int(x) if isinstance(x, int) else float(x) for x in ((other, own) if swap else (own, other)))
        stays_whole = ufunc is not np.divide and (ufunc is not np.power or b >= 0)
        if type(a) is int and type(b) is int and stays_whole:
            tremor.spend(1)
            whole = operation(a, b)
            tremor.widened |= abs(whole) >= 2**31  # One of NumPy's integers may have wrapped around.
            return Count(whole)
        return _in_floats(ufunc, operation, a, b)

    return method


def _order(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], Any]:
    def method(own: Any, other: Any) -> Any:
        if not isinstance(other, int | float):
            return NotImplemented
        a, b = float(own), other if isinstance(other, int) else float(other)
        with suppress(OverflowError):
            if a != b and abs(a - b) < tremor.tie * abs(a):
                tremor.decided = True
                return compare(0, 0)
        return compare(a, b)

    return method


def _method(name: str) -> Callable[..., Any]:
    return lambda array, *arguments, **keywords: Foreign(getattr(plain(array), name))(*arguments, **keywords)


_SUMS = (np.add, np.subtract)
_OPERATORS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "pow": np.power,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
}
for _name, _ufunc in _OPERATORS.items():
    for _number in (Shaky, Count):
        setattr(_number, f"__{_name}__", _operator(_ufunc, getattr(operator, _name), swap=False))
        setattr(_number, f"__r{_name}__", _operator(_ufunc, getattr(operator, _name), swap=True))
for _name in ("lt", "le", "eq", "ne", "ge", "gt"):
    setattr(Shaky, f"__{_name}__", _order(getattr(operator, _name)))
for _name in ("mean", "var", "std", "dot", "trace", "round", "item", "tolist", "argmax", "argmin", "argsort"):
    setattr(ShakyArray, _name, _method(_name))
