"""What a term means, by mpmath at 50 digits. It shares no code with the kernel's own evaluation."""

import math
import zlib

import mpmath

mp = mpmath.mp.clone()
mp.dps = 50
CLOSE = mp.mpf(10) ** -35
# Stands for the real line. Each pole or kink of a function that a test uses lies on it.
GRID = [mp.mpf(k) / 4 for k in range(-14, 15)]


def _power(base, exponent):
    if exponent == 0:
        return mp.one
    if base == 0 or (base < 0 and not mp.isint(exponent)):
        return mp.zero
    return base**exponent


def _binomial(n, k):
    if mp.isint(k):
        return mp.fprod((n - step) / (step + 1) for step in range(int(k))) if k >= 0 else mp.zero
    return _gamma(n + 1) * mp.rgamma(k + 1) * mp.rgamma(n - k + 1)


def _gamma(x):
    return mp.zero if x <= 0 and mp.isint(x) else mp.gamma(x)


def _snapped(x):
    return mp.nint(x) if abs(x - mp.nint(x)) < CLOSE * max(1, abs(x)) else x


# Where a function is undefined, its value is 0.
FUNCTIONS = {
    "+": lambda *parts: mp.fsum(parts),
    "*": lambda *parts: mp.fprod(parts),
    "^": _power,
    "max": lambda *parts: max(parts),
    "min": lambda *parts: min(parts),
    "abs": abs,
    "pi": lambda: +mp.pi,
    "log": lambda x: mp.log(x) if x > 0 else mp.zero,
    "asin": lambda x: mp.asin(x) if abs(x) <= 1 else mp.zero,
    "zeta": lambda s: mp.zeta(s) if s != 1 else mp.zero,
    "gamma": _gamma,
    "binomial": _binomial,
    **{name: getattr(mp, name) for name in ("exp", "sin", "cos", "atan", "erf", "floor")},
}
TOTALS = {
    "sum": mp.fsum,
    "product": mp.fprod,
    "max_over": lambda terms: max(terms, default=mp.zero),
    "min_over": lambda terms: min(terms, default=mp.zero),
    "all": all,
    "some": any,
}
RELATIONS = {"<=": (-1, 0), "<": (-1,), "==": (0,), "!=": (-1, 1)}


def arbitrary(name, indices, whole):
    """The value of a symbol that a test leaves open."""
    draw = zlib.crc32(repr((name, *map(float, indices))).encode()) % 9 - 3
    return mp.mpf(draw) if whole else mp.mpf(draw) / 2


def meaning(u, symbol=arbitrary, bound=()):
    """A number, or for a formula its truth. `bound` holds the values of the indices, the innermost first."""

    def part(place):
        return meaning(u.parts[place], symbol, bound)

    def body(indices):
        return (meaning(u.parts[-1], symbol, (mp.mpf(index), *bound)) for index in indices)

    if u.head == "number":
        return mp.mpf(u.label.numerator) / u.label.denominator
    if u.head == "bound":
        return bound[u.label]
    if u.head in TOTALS:
        return TOTALS[u.head](body(range(math.ceil(part(0)), math.floor(part(1)) + 1)))
    if u.head in ("every", "any"):
        return (all if u.head == "every" else any)(body(GRID))
    if u.head == "if":
        return part(1 if part(0) else 2)
    if u.head == "implies":
        return not part(0) or part(1)
    parts = map(part, range(len(u.parts)))
    if u.head in ("and", "or"):
        return (all if u.head == "and" else any)(parts)
    if u.head in RELATIONS:
        left, right = parts
        is_tie = abs(left - right) <= CLOSE * max(1, abs(left), abs(right))
        return (0 if is_tie else int(mp.sign(left - right))) in RELATIONS[u.head]
    if u.head in ("real", "whole"):
        return symbol(u.label, list(parts), u.head == "whole")
    return _snapped(FUNCTIONS[u.head](*parts))
