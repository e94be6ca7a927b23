"""Terms in floating point, at many points at once. This guides searches, and is never evidence.

The last axis of a value runs over the points. The one before has a row for the plain value and, if the
estimate is shaken, two more that are disturbed after every operation: their spread shows what rounding could
do. Further left is an axis for each index in scope, the innermost first. NaN stands for "undefined".
"""

import math
from collections.abc import Callable, Mapping
from copy import copy
from functools import lru_cache, reduce
from importlib import import_module
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcb.maths.arrays import Floats
from verify.proofs.kernel.functions import function, unfolded
from verify.proofs.kernel.terms import RELATIONS, SYMBOLS, Term, is_whole, negation, subterms

Name = tuple[str, int]  # A variable's or a sequence's label, and how many indices it has.
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

ROUNDING = 1e-15  # The relative error of one operation.
MOST_LISTED = 1000  # A longer range is estimated from stretches of its terms.
_STRETCHES, _NESTED_STRETCHES = 128, 16  # More of them are more precise, and slower.
_MOST_VALUES = 2 * 10**7  # In one array.
_INDEX_AXIS = -3


class Block(NamedTuple):
    """The rows of a matrix of points that hold one variable, or the terms of one sequence.

    Indices wrap around, and real ones are rounded down, so a finite table gives a value to every term.
    """

    start: int
    firsts: tuple[int, ...] = ()
    shape: tuple[int, ...] = ()
    cells: int = 1  # In a unit of each index. A function of a real number has several.

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + math.prod(self.shape))

    def rows(self, *indices: Floats) -> Rows:
        place = np.zeros((1, 1), np.intp)
        for index, first, length in zip(indices, self.firsts, self.shape, strict=True):
            cell = np.floor(np.where(abs(index) < 1e15, index, 0) * self.cells + 1e-9).astype(np.intp)
            place = place * length + (cell - first) % length
        return self.start + place


class Gap(NamedTuple):
    excess: Floats  # By how much the left side passes the right, or for an equation differs from it.
    noise: Floats  # How much of that rounding may explain.
    size: Floats  # Of the two sides.


class Estimate:
    """Called on a number, it gives its values. Use it with NumPy's warnings turned off."""

    def __init__(
        self, points: Floats, blocks: Mapping[Name, Block], fixed: Mapping[Term, float], shake: float = 0.0
    ) -> None:
        self.points, self.blocks, self.shake = points, blocks, shake
        self.known = {x: np.full((1, 1), float(value)) for x, value in fixed.items()}
        self.indices: tuple[Floats, ...] = ()
        self.outermost, self.random = self, Random(0)
        self.is_coarse = False  # Whether some range was too long to list.

    def __call__(self, u: Term) -> Floats:
        scope = self if u.loose else self.outermost
        if u not in scope.known:
            scope.known[u] = _FORMS.get(u.head, Estimate._call)(scope, u)
        return scope.known[u]

    def gap(self, relation: Term) -> Gap:
        left, right = map(self, relation.parts)
        excess = left - right
        plain, size = excess[..., :1, :], abs(left[..., :1, :]) + abs(right[..., :1, :])
        noise = 8 * np.fmax.reduce(abs(excess - plain), axis=-2, keepdims=True)
        return Gap(abs(plain) if relation.head in ("==", "!=") else plain, noise, size)

    def violation(self, formula: Term, lenient: bool = False) -> Floats:
        """0 where it clearly holds, and more the further it is from that.

        An equation may be off by rounding. If `lenient`, so may an inequality.
        """
        if formula.head in RELATIONS:
            return self._distance(formula, lenient)
        if formula.head in ("all", "some"):
            inside, reached = self.under(formula)
            each = inside.violation(formula.parts[-1], lenient)
            if formula.head == "all":
                return _folded(np.add, 0.0, each, reached) + 2 * np.isnan(self._count(formula))
            return _folded(np.minimum, 2.0, each, reached)
        if formula.head not in ("and", "or", "implies"):
            return np.full((1, 1), 2.0)
        parts = (self.violation(part, lenient) for part in _operands(formula))
        if formula.head == "and":
            return reduce(np.add, parts, np.zeros((1, 1)))
        return reduce(np.minimum, parts, np.full((1, 1), 2.0))

    def under(self, binder: Term) -> tuple["Estimate", Mask]:
        """The scope inside a binder, and which values of its index are in range."""
        first, last = self._ends(binder)
        low, high = np.fmin.reduce(first, axis=None), np.fmax.reduce(last, axis=None)
        if not high - low < self._most_listed(binder):
            self.outermost.is_coarse |= bool(high > low)
            index = first + self._edges(binder, last - first)
        else:
            index = np.arange(low, max(low, high) + 1).reshape(-1, 1, 1)
        return self._with_index(index), (first <= index) & (index <= last)

    def rows(self, entry: Term) -> Rows:
        """Where the points hold this variable, or this term of a sequence."""
        return self.blocks[name_of(entry)].rows(*(self(index)[..., :1, :] for index in entry.parts))

    def _distance(self, relation: Term, lenient: bool) -> Floats:
        excess, noise, size = self.gap(relation)
        if relation.head == "!=":
            holds = excess > noise
        elif relation.head == "<":
            holds = excess < -noise
        elif lenient or relation.head == "==":
            holds = excess <= np.minimum(1e-9 * np.maximum(size, 1), noise if self.shake else np.inf)
        else:
            holds = excess <= -noise
        distance = 1e-9 + np.arcsinh(abs(excess)) / 1500 + abs(excess) / (2 * size + 1e-300)
        return np.where(holds, 0.0, np.fmin(distance, 2.0))

    def _truth(self, formula: Term) -> Floats:
        """1 or 0 in each row by itself, so that a condition that rounding could turn shows as noise."""
        if formula.head in RELATIONS:
            left, right = map(self, formula.parts)
            return np.asarray(_COMPARISONS[formula.head](left, right) + 0 * (left + right))
        if formula.head in ("all", "some"):
            inside, reached = self.under(formula)
            fold, neutral = (np.minimum, 1.0) if formula.head == "all" else (np.maximum, 0.0)
            return _folded(fold, neutral, inside._truth(formula.parts[-1]), reached)
        if formula.head not in ("and", "or", "implies"):
            return np.full((1, 1), np.nan)
        fold, neutral = (np.minimum, 1.0) if formula.head == "and" else (np.maximum, 0.0)
        return reduce(fold, map(self._truth, _operands(formula)), np.full((1, 1), neutral))

    def _number(self, u: Term) -> Floats:
        value = u.value or 0
        return np.full((1, 1), float(value) if value == 0 or 1e-300 < abs(value) < 1e300 else np.nan)

    def _index(self, u: Term) -> Floats:
        return self.indices[u.loose.bit_length() - 1]

    def _entry(self, u: Term) -> Floats:
        if not u.parts:
            return self.points[self.blocks[name_of(u)].span]
        rows, count = self.rows(u), self.points.shape[1]
        values = self.points[rows[..., 0]] if rows.shape[-1] == 1 else self.points[rows, np.arange(count)]
        undefined = sum(0 * self(index) for index in u.parts)
        return values + undefined if np.isnan(undefined).any() else values

    def _branch(self, u: Term) -> Floats:
        holds = self._truth(u.parts[0])
        return np.where(holds == 1, self(u.parts[1]), np.where(holds == 0, self(u.parts[2]), np.nan))

    def _call(self, u: Term) -> Floats:
        if definition := unfolded(u):
            return self(definition)
        if u.head not in _FUNCTIONS or not function(u).enclosure:
            return np.full((1, 1), np.nan)
        arguments = [self(part) for part in u.parts]
        value = np.atleast_2d(_FUNCTIONS[u.head](*arguments))
        if u.head not in ("max", "min", "abs", "floor"):
            value = self._shaken(u, value, 1000 * self.shake if u.head in _SPECIAL else self.shake)
        if self.shake and u.head in ("exp", "^") and not value.all():
            has_underflowed = (value == 0) & (arguments[0] != 0)
            value = value + has_underflowed * np.array([[0], [1e-300], [1e-300]])
        return value + (value - value)  # An infinity becomes NaN.

    def _total(self, u: Term) -> Floats:
        first, last = self._ends(u)
        count = self._count(u)
        span = np.fmax.reduce(last, axis=None) - np.fmin.reduce(first, axis=None)
        if u.head in ("sum", "product") and span >= self._most_listed(u):
            return self._long_total(u, first, count[..., None, :, :])
        inside, reached = self.under(u)
        terms = inside._shaken(u.parts[-1], inside(u.parts[-1]), self.shake * (u.head == "sum"))
        value = _folded(*_FOLDS[u.head], terms, reached) + 0 * count
        return self._shaken(u, value + (value - value), self.shake * (u.head in ("sum", "product")))

    def _long_total(self, u: Term, first: Floats, count: Floats) -> Floats:
        """Two Gauss points stand for each stretch. For a stretch of one or two terms, they are the terms."""
        self.outermost.is_coarse = True
        edges = self._edges(u, count)
        sizes = np.diff(edges, axis=_INDEX_AXIS)
        middle, spread = first + edges[..., :-1, :, :] + (sizes - 1) / 2, np.sqrt(abs(sizes**2 - 1) / 12)
        if sizes.size > _MOST_VALUES / 10:
            return np.full((1, 1), np.nan)
        lower, upper = (self._with_index(middle + side * spread)(u.parts[-1]) for side in (-1, 1))
        if u.head == "sum":
            stretches = sizes * (lower + upper) / 2
        else:
            stretches = np.where(sizes == 1, lower, (lower * upper) ** (sizes / 2))
        value = _folded(*_FOLDS[u.head], stretches, sizes != 0)
        stretch_count, count = sizes.shape[_INDEX_AXIS], count[..., 0, :, :]
        coarseness = np.where(count > stretch_count, np.log(count) / stretch_count, 0)
        return self._disturbed(value + (value - value), self.shake + coarseness**4 / 300)

    def _ends(self, binder: Term) -> tuple[Floats, Floats]:
        first, last = (self(end)[..., None, :1, :] for end in binder.parts[:2])
        return first, last

    def _count(self, binder: Term) -> Floats:
        first, last = self._ends(binder)
        return np.maximum(last - first + 1, 0)[..., 0, :, :]

    def _stretches(self, binder: Term) -> int:
        return _NESTED_STRETCHES if self.indices or _has_ranges(binder.parts[-1]) else _STRETCHES

    def _most_listed(self, binder: Term) -> int:
        first, last = self._ends(binder)
        varies = max(first.shape[-1], last.shape[-1]) > 1
        return 2 * self._stretches(binder) if varies and not has_entries(binder) else MOST_LISTED

    def _edges(self, binder: Term, count: Floats) -> Floats:
        """From 0 to count, by steps that grow geometrically."""
        steps = np.arange(self._stretches(binder) + 1).reshape(-1, 1, 1)
        growing = np.round(np.maximum(count, 0) ** (steps / steps[-1])) - 1 + (steps == steps[-1])
        return np.minimum(count, np.maximum(steps, growing))

    def _with_index(self, index: Floats) -> "Estimate":
        inside = copy(self)
        inside.known, inside.indices = {}, (index, *(outer[..., None, :, :] for outer in self.indices))
        return inside

    def _shaken(self, u: Term, value: Floats, error: float) -> Floats:
        if not error:
            return value
        return self._disturbed(value, error * (abs(value) > 2.0**53) if _is_whole(u) else error)

    def _disturbed(self, value: Floats, error: Floats | float) -> Floats:
        if not self.shake:
            return value
        up, down = self.random.uniform(0.5, 2), -self.random.uniform(0.5, 2)
        shifts = [[0], [up], [down]] if self.random.random() < 0.5 else [[0], [down], [up]]
        return value * (1 + error * np.array(shifts))


def name_of(entry: Term) -> Name:
    return str(entry.label), len(entry.parts)


@lru_cache(maxsize=10_000)
def has_entries(u: Term) -> bool:
    """Whether a term of a sequence occurs in it."""
    return any(part.head in SYMBOLS and part.parts for part in subterms(u))


@lru_cache(maxsize=10_000)
def _has_ranges(u: Term) -> bool:
    return any(part.head in (*_FOLDS, "all", "some") for part in subterms(u))


_is_whole = lru_cache(maxsize=10_000)(is_whole)


def _operands(formula: Term) -> tuple[Term, ...]:
    return (negation(formula.parts[0]), formula.parts[1]) if formula.head == "implies" else formula.parts


def _folded(fold: np.ufunc, neutral: float, terms: Floats, reached: Mask) -> Floats:
    """The sum, product or extremum of the terms that are in range."""
    shape = np.broadcast_shapes(terms.shape, reached.shape)
    if _are_running(terms, reached):
        for way in (1, -1):
            if (np.diff(reached[:, ::way].astype(int), axis=1) <= 0).all():
                running = fold.accumulate(terms[::way], axis=0)
                return np.concatenate([np.full_like(terms[:1], neutral), running])[reached.sum((1, 2, 3))]
    if math.prod(shape) > _MOST_VALUES:
        return np.full((1, 1), np.nan)
    terms = np.broadcast_to(terms, shape) if reached.all() else np.where(reached, terms, neutral)
    return np.asarray(fold.reduce(terms, axis=_INDEX_AXIS))


def _are_running(terms: Floats, reached: Mask) -> bool:
    """Whether only the range moves with the outer index. Then one pass gives all the totals."""
    return terms.ndim == 3 and reached.shape[1:] == (len(terms), 1, 1)


def _power(base: Floats, exponent: Floats) -> Floats:
    if exponent.size == 1 and exponent.flat[0] != 0 and not np.isnan(exponent.flat[0]):
        return base ** float(exponent.flat[0])  # NumPy has fast paths for squares and roots.
    return np.asarray(base**exponent + 0 * base * exponent)  # NumPy takes 1 ** NaN for 1.


def _special(name: str) -> Callable[..., Floats]:
    return lambda *arguments: getattr(import_module("scipy.special"), name)(*arguments)  # Slow to import.


_SPECIAL = {"erf": "erf", "gamma": "gamma", "binomial": "binom", "zeta": "zeta"}
_FUNCTIONS: dict[str, Callable[..., Floats | float]] = {
    "+": lambda *parts: reduce(np.add, parts) if parts else 0.0,
    "*": lambda *parts: reduce(np.multiply, parts) if parts else 1.0,
    "max": lambda *parts: reduce(np.maximum, parts) if parts else np.nan,
    "min": lambda *parts: reduce(np.minimum, parts) if parts else np.nan,
    "^": _power,
    "pi": lambda: np.pi,
    "EulerGamma": lambda: np.euler_gamma,
    "Catalan": lambda: 0.915965594177219,
    **{name: getattr(np, name) for name in ("abs", "floor", "exp", "log", "sin", "cos")},
    "atan": np.arctan,
    "asin": np.arcsin,
    **{head: _special(name) for head, name in _SPECIAL.items()},
}
_COMPARISONS = {"<=": np.less_equal, "<": np.less, "==": np.equal, "!=": np.not_equal}
_FOLDS: dict[str, tuple[np.ufunc, float]] = {
    "sum": (np.add, 0.0),
    "product": (np.multiply, 1.0),
    "max_over": (np.maximum, -np.inf),
    "min_over": (np.minimum, np.inf),
}
_FORMS: dict[str, Callable[[Estimate, Term], Floats]] = {
    "number": Estimate._number,
    "bound": Estimate._index,
    "if": Estimate._branch,
    **dict.fromkeys(SYMBOLS, Estimate._entry),
    **dict.fromkeys(_FOLDS, Estimate._total),
}
