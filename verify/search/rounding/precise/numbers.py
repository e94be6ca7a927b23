"""Numbers with 200 digits that stand in for floats and integers, and what one run with them has met."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import Any

import mpmath
import numpy as np
from mpmath import libmp

from verify.search.rounding.inputs import is_rounded
from verify.search.twins import Unsupported

DIGITS = 200
LARGEST_ARRAY, MOST_WORK = 2_000, 20_000  # Past these a run is given up, since it would take seconds.
LARGEST_EXPONENT = 4_000  # In bits. The exponential of a larger number would not fit in memory.

wide = mpmath.mp.clone()  # Functions are computed here, with digits to spare.
wide.dps = DIGITS + 10
_context = mpmath.mp.clone()
_context.dps = DIGITS
Real = _context.mpf
_BITS = _context.prec
_BLUR = {1: 16, -1: 48}  # Last bits that are scrambled in the run that rounds up, and in the other.
_NUDGE = 64  # Last bits by which a rounded float may be off, after the few operations that made it.
_COMMON_DENOMINATOR = 720720  # Every denominator up to 16 divides it.
_UNSURE = 72  # Last bits in which two numbers may differ and still be equal.


class PreciseRun:
    """The state of the run in hand. All of it rounds one way, so two runs show what was lost."""

    def start(
        self, turn: int, integer_arrays: bool, most_work: int, drawn: set[float], nudging: bool
    ) -> None:
        """Even turns round up. With `nudging`, a rounded float that was not `drawn` moves as it enters."""
        self.direction = -1 if turn % 2 else 1
        _context._prec_rounding[1] = libmp.round_ceiling if self.direction > 0 else libmp.round_floor
        self.random = Random(turn ^ 1)
        self.turn = turn // 2  # Each pair moves the floats that pass through a library in its own way.
        self.integer_arrays = integer_arrays  # Whether those get more digits too. Then they cannot index.
        self.drawn, self.nudging = drawn, nudging
        self.lifted_integers = self.met_rounded = False
        self.leaked = False  # Whether some of it was computed in floats after all.
        self.singular = False  # Whether it divided by 0, or left a function's domain.
        self.names: set[str] = set()  # All that the claim's code mentions.
        self.work, self.operations = 20, 0  # Arithmetic inside NumPy shows only in the second.
        self._most_work = most_work

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self._most_work:
            raise Unsupported


arithmetic = PreciseRun()
arithmetic.start(0, True, MOST_WORK, set(), False)
_CONSTANTS = {math.e: wide.e, **{math.pi * k / 4: wide.pi * k / 4 for k in (1, 2, 4, 8, -2, -4)}}


def real(x: Any) -> Any:
    """A float is read as its author meant it: 0.1 as a tenth, 1 / 3 as a third and math.pi as pi."""
    if type(x) is Real:
        return x
    if isinstance(x, int | np.integer | np.bool_):
        return _context.make_mpf(libmp.from_int(int(x)))
    if not isinstance(x, float | np.floating | Fraction):
        raise TypeError(f"{type(x).__name__} is not a real number")
    if not isinstance(x, Fraction):
        if (x := float(x)) in _CONSTANTS:
            return _context.make_mpf(libmp.mpf_pos(_CONSTANTS[x]._mpf_, _BITS, libmp.round_nearest))
        if (simple := _as_fraction(x)) is None:
            return _context.make_mpf(libmp.from_str(repr(x), _BITS, libmp.round_nearest))
        x = simple
    return _context.make_mpf(libmp.from_rational(x.numerator, x.denominator, _BITS, libmp.round_nearest))


def entered(x: float, last_bit: float = 2.0**-52) -> Any:
    """A float from outside the claim's arithmetic, such as a constant of its module."""
    is_known = abs(x) in arithmetic.drawn or not is_rounded(x) or x in _CONSTANTS or _as_fraction(x)
    if is_known:
        return real(x)
    arithmetic.met_rounded = True
    if not arithmetic.nudging:
        return real(x)
    # The two runs of a pair move it by opposite amounts, so that a step next to it is crossed in one.
    share = 1 + (hash((x, arithmetic.turn)) >> 16) % 2**10 / 2**10 * (_NUDGE if last_bit < 1e-15 else 2)
    return real(x) + real(x * last_bit * share * arithmetic.direction)


def _as_fraction(x: float) -> Fraction | None:
    """The fraction with a small denominator that a long float stands for, if there is one."""
    scaled = x * _COMMON_DENOMINATOR
    if not abs(x) <= 1e6 or abs(scaled - round(scaled)) > 1e-9 * abs(x) or len(repr(x)) < 17:
        return None
    simple = Fraction(round(scaled), _COMMON_DENOMINATOR)
    return simple if float(simple) == x else None


def rounded(x: Any, nudge: bool = False, source: object = ()) -> Any:
    """A `wide` number as a Real. With `nudge` it counts as inexact, since its last digit may hide a tail."""
    value = +_context.make_mpf(x._mpf_)
    return _blurred(value, (x._mpf_, source)) if nudge or _is_inexact(value) else value


def _is_inexact(x: Any) -> bool:
    return bool(x._mpf_[3] > _BITS - _UNSURE)


def _blurred(x: Any, source: object) -> Any:
    """Push an inexact result further the run's way, by an amount that only the same `source` repeats.

    Plain rounding would err alike in two close terms. Their difference would then be wrong, and the same in
    both runs, as with sqrt(x + 1) - sqrt(x) at x = 1e250.
    """
    _, mantissa, exponent, length = x._mpf_
    steps = arithmetic.direction * (1 + hash((source,)) % 2 ** _BLUR[arithmetic.direction])
    push = libmp.from_man_exp(steps, exponent + length - _BITS)
    return _context.make_mpf(libmp.mpf_add(x._mpf_, push, *_context._prec_rounding)) if mantissa else x


def _blurring(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(a: Any, b: Any) -> Any:
        result, arithmetic.operations = operation(a, b), arithmetic.operations + 1
        if type(result) is not Real or not _is_inexact(result):
            return result
        first, second = a._mpf_, (b if hasattr(b, "_mpf_") else real(b))._mpf_
        is_unchanged = result._mpf_[1] in (first[1], second[1])  # As by adding 0, or by doubling.
        return result if is_unchanged else _blurred(result, hash(first) + hash(second))

    return method


def widened(x: Any) -> Any:
    return wide.make_mpf(real(x)._mpf_)


def to_float(x: Any) -> float:
    """A number that is not 0 stays so."""
    value: float = libmp.to_float(x._mpf_, rnd=libmp.round_nearest)
    return value if value or not x else math.ulp(0.0) * (-1 if x._mpf_[0] else 1)


def lifted(array: Any, convert: Callable[[Any], Any] = real) -> Any:
    """An array of such numbers, with its mask if it has one."""
    if array.size > LARGEST_ARRAY:
        raise Unsupported
    arithmetic.spend(array.size)
    cells = np.array([*map(convert, np.asarray(array).ravel().tolist())], object).reshape(array.shape)
    return np.ma.array(cells, mask=array.mask) if hasattr(array, "mask") else cells


class Whole(int):
    """An integer whose quotients keep their digits."""

    def __truediv__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, Fraction) else real(self) / other

    def __rtruediv__(self, other: Any) -> Any:
        return other / real(self)

    def __pow__(self, other: Any, modulus: Any = None) -> Any:
        if isinstance(other, int) and (other >= 0 or modulus):
            return Whole(pow(int(self), int(other), modulus))
        return real(self) ** other

    def __rpow__(self, other: Any, modulus: Any = None) -> Any:
        return Whole(other) ** self if isinstance(other, int) else other ** real(self)


def _staying_whole(name: str) -> Callable[..., Any]:
    def method(self: int, *other: Any) -> Any:
        if other and isinstance(other[0], float):
            return getattr(real(self), name)(real(other[0]))
        result = getattr(int, name)(self, *other)
        return result if result is NotImplemented else Whole(result)

    return method


def _to_whole(rounding: Callable[[Any], Any]) -> Callable[[Any], Whole]:
    """Rounding, ours or that of a float which entered, must not carry a number across a step."""

    def method(x: Any) -> Whole:
        if not wide.mag(x := widened(x)) < LARGEST_EXPONENT:
            raise OverflowError("too large for an integer")
        near = wide.nint(x)
        doubt = min(4 * _NUDGE * 2.0**-52 * abs(near), 1e-3) if arithmetic.met_rounded else 0
        return Whole(int(near if _ties(x, near) or abs(x - near) < doubt else rounding(x)))

    return method


def _ties(a: Any, b: Any) -> bool:
    return bool(a == b or (wide.isfinite(a - b) and wide.mag(a - b) < wide.mag(a) - _BITS + _UNSURE))


def _on_numbers(operation: Callable[[Any, Any], Any], swap: bool = False) -> Callable[[Any, Any], Any]:
    def method(a: Any, b: Any) -> Any:
        try:
            b = real(b)
        except TypeError:
            return NotImplemented
        return operation(b, a) if swap else operation(a, b)

    return method


def _comparing(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], Any]:
    def method(a: Any, b: Any) -> bool:
        a, b = widened(a), widened(b)
        return compare(0, 0) if _ties(a, b) else compare(a, b)

    return _on_numbers(method)


def _divide(a: Any, b: Any) -> Any:
    if b:
        return _context.make_mpf(libmp.mpf_div(a._mpf_, b._mpf_, *_context._prec_rounding))
    arithmetic.singular = True
    if "ZeroDivisionError" in arithmetic.names:  # It expects Python's error, not NumPy's inf.
        raise ZeroDivisionError
    return a * _context.inf


def _power(a: Any, b: Any) -> Any:
    base, exponent = widened(a), widened(b)
    if wide.isfinite(exponent) and wide.mag(exponent) > LARGEST_EXPONENT:
        raise OverflowError("too large an exponent")
    arithmetic.spend(1 if wide.isint(exponent) else 5)
    if not base and exponent < 0:
        return _divide(real(1), a)
    is_huge = base > 0 and 2**64 < abs(exponent) < wide.inf  # Repeated squaring would take long.
    power = wide.exp(exponent * wide.log(base)) if is_huge else real_part(base**exponent)
    return rounded(power, 0 < abs(exponent) < 1e-18 and base != 1, (a._mpf_, b._mpf_))


def real_part(x: Any) -> Any:
    """The root of a rounding error below 0 is 0. Any other complex result is NaN."""
    if not isinstance(x, wide.mpc):
        return wide.mpf(x)
    arithmetic.singular |= abs(x.imag) > 1e-50
    return wide.nan if abs(x.imag) > 1e-50 else x.real


def _leak(x: Any) -> float:
    """A number that no float holds is moved by a few last bits, so that a library's own errors change."""
    arithmetic.leaked = True
    nearest = float(libmp.to_float(x._mpf_, rnd=libmp.round_nearest))
    if not (nearest and math.isfinite(nearest)) or Real(nearest) == x:
        return nearest
    return nearest + math.ulp(nearest) * (hash((nearest, arithmetic.turn, arithmetic.direction)) % 17 - 8)


def _round(x: Any, digits: int | None = None) -> Any:
    if digits is not None:
        return _round(x * Whole(10) ** digits) / Whole(10) ** digits
    above = floor(x + 0.5)
    return above - above % 2 if above == x + 0.5 else above  # Halves go to the even side, as in Python.


floor, ceil, trunc = _to_whole(wide.floor), _to_whole(wide.ceil), _to_whole(int)
_BINARY = {
    "truediv": _blurring(_divide),
    "pow": _power,
    "floordiv": lambda a, b: real(floor(a / b)),
    "mod": lambda a, b: real(0) if a == b * (times := floor(a / b)) else a - b * times,
    "divmod": lambda a, b: (a // b, a % b),
}
_METHODS = {
    **{
        name: _blurring(getattr(Real, name))
        for name in ("__add__", "__radd__", "__sub__", "__rsub__", "__mul__", "__rmul__")
    },
    **{f"__{name}__": _on_numbers(operation) for name, operation in _BINARY.items()},
    **{f"__r{name}__": _on_numbers(operation, swap=True) for name, operation in _BINARY.items()},
    **{f"__{name}__": _comparing(getattr(operator, name)) for name in ("lt", "le", "eq", "ne", "ge", "gt")},
    **dict.fromkeys(["__deepcopy__", "item", "sum", "mean", "max", "min", "copy"], lambda x, *_, **__: x),
    "__float__": _leak,
    "__floor__": floor,
    "__ceil__": ceil,
    "__trunc__": trunc,
    "__int__": lambda x: int(trunc(x)),
    "__round__": _round,
    "__format__": lambda x, form: format(to_float(x), form),
    "is_integer": lambda x: x == floor(x),
}
for _name, _method in _METHODS.items():
    setattr(Real, _name, _method)
for _name in (
    "add",
    "radd",
    "sub",
    "rsub",
    "mul",
    "rmul",
    "floordiv",
    "rfloordiv",
    "mod",
    "rmod",
    "neg",
    "abs",
):
    setattr(Whole, f"__{_name}__", _staying_whole(f"__{_name}__"))
