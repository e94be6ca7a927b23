"""Terms in floating point, at many points at once. This guides searches, and is never evidence.

The last axis of a value runs over the points. The one before has a row for the plain value and, if the
estimate is shaken, two more that are disturbed after every operation: their spread shows what rounding could
do. Further left is an axis for each index in scope, the innermost first. A matrix has two more axes at the
end. NaN stands for "undefined".
"""

import math
from collections.abc import Callable, Collection, Mapping
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from importlib import import_module
from itertools import count as counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcb.maths.arrays import Floats
from verify.proofs.kernel.functions import function, unfolded
from verify.proofs.kernel.terms import PROPERTIES, RELATIONS, SYMBOLS, Term, is_whole, negation, subterms
from verify.proofs.refuting import matrices

Name = tuple[str, int]  # A variable's or a sequence's label, and how many indices it has.
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

ROUNDING = 4e-15  # The relative error of one operation, with room to spare.
_OF_A_ROOT = 10_000  # How many times as large the error is of a value that an equation was solved for.
_MOST_LISTED = 1000  # A longer range is estimated from stretches of its terms, unless they are a sequence's.
_STRETCHES, _NESTED_STRETCHES = 128, 16  # More of them are more precise, and slower.
_MOST_VALUES = 2 * 10**7  # In one array.
_INDEX_AXIS = -3
_OVERHEAD = 4000  # One operation on an array takes as long as so many of its elements.


class Block(NamedTuple):
    """The rows of a matrix of points that hold one variable, or the terms of one sequence.

    Indices wrap around, and real ones are rounded down, so a finite table gives a value to every term.
    """

    start: int
    firsts: tuple[int, ...] = ()
    shape: tuple[int, ...] = ()
    cells: int = 1  # In a unit of each index. A function of a real number has several.

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)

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


@dataclass
class Layout:
    """Where the points hold each symbol, and what has been computed on them."""

    blocks: Mapping[Name, Block]
    fixed: Mapping[Term, float]  # Variables that are the same at every point, and have no row.
    solved: Collection[Name] = ()  # The symbols that equations determine.
    work: int = 0  # In elements of arrays. It stands for time, and is the same on every machine.
    is_coarse: bool = False  # Whether some range was too long to list.


class Estimate:
    """Called on a number or a matrix, it gives its values. Use it with NumPy's warnings turned off."""

    def __init__(self, points: Floats, layout: Layout, shake: float = 0.0) -> None:
        self.points, self.layout, self.shake = points, layout, shake
        self.known = self.closed = {x: np.full((1, 1), float(value)) for x, value in layout.fixed.items()}
        self.indices: tuple[Floats, ...] = ()
        self.turns = counter()  # Of the disturbances.

    def __call__(self, u: Term) -> Floats:
        known = self.known if u.loose else self.closed
        if u not in known:
            known[u] = _FORMS.get(u.head, Estimate._call)(self, u)
            self.layout.work += _OVERHEAD + 2 * known[u].size
        return known[u]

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
        if formula.head.removeprefix("not_") in PROPERTIES:
            return self._shortfall(formula)
        if formula.head in ("all", "some"):
            inside, reached = self.under(formula)
            each = inside.violation(formula.parts[-1], lenient)
            if formula.head == "all":
                return np.where(np.isnan(self._count(formula)), 2.0, _folded(np.add, 0.0, each, reached))
            return _folded(np.minimum, 2.0, each, reached)
        if formula.head not in ("and", "or", "implies"):
            return np.full((1, 1), 2.0)
        parts = (self.violation(part, lenient) for part in _operands(formula))
        if formula.head == "and":
            return reduce(np.add, parts, np.zeros((1, 1)))
        return reduce(np.minimum, parts, np.full((1, 1), 2.0))

    def under(self, binder: Term, only: float | None = None) -> tuple["Estimate", Mask]:
        """The scope inside a binder, or at one value of its index, and which of those values are in range."""
        first, last = self._ends(binder)
        low, high = np.fmin.reduce(first, axis=None), np.fmax.reduce(last, axis=None)
        if only is not None:
            index = np.full((1, 1, 1), only)
        elif not high - low < self._most_listed(binder):
            self.layout.is_coarse |= bool(high > low)
            index = first + self._edges(binder, last - first)
        else:
            index = np.arange(low, max(low, high) + 1).reshape(-1, 1, 1)
        reached = (first <= index) & (index <= last)
        self.layout.work += 3 * _OVERHEAD + 5 * reached.size
        return self._with_index(index), reached

    def rows(self, entry: Term) -> Rows:
        """Where the points hold this variable, or this term of a sequence."""
        return self.layout.blocks[name_of(entry)].rows(*(self(index)[..., :1, :] for index in entry.parts))

    def _distance(self, relation: Term, lenient: bool) -> Floats:
        excess, noise, size = self.gap(relation)
        if relation.head == "!=":
            holds = excess > noise
        elif relation.head == "<":
            holds = excess < -noise
        elif lenient or relation.head == "==":
            holds = excess <= np.minimum(
                1e-9 * np.maximum(size, 1), noise if self.shake else 1e-12 * size + 1e-14
            )
        else:
            holds = excess <= -noise
        distance = 1e-9 + np.arcsinh(abs(excess)) / 1500 + abs(excess) / (2 * size + 1e-300)
        return np.where(holds, 0.0, np.fmin(distance, 2.0))

    def _shortfall(self, formula: Term) -> Floats:
        """The violation of a property of matrices."""
        a, *others = (self(part)[..., :1, :, :, :] for part in formula.parts)
        b = others[0] if others else matrices.transpose(a)
        size = matrices.largest(a) + matrices.largest(b) + 1e-300
        off = matrices.largest(a - b) / size
        if formula.head.endswith("definite"):
            needed = 1e-11 if formula.head == "definite" else 0.0
            off = np.maximum(off, needed - matrices.least_eigenvalue(a) / size)
        if formula.head.startswith("not_"):
            return np.where(off > 1e-6, 0.0, 1.0)
        return np.where(off <= 1e-12, 0.0, np.fmin(off, 2.0))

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
        value = u.value or Fraction(0)
        return np.full((1, 1), float(value) if value == 0 or 1e-300 < abs(value) < 1e300 else np.nan)

    def _index(self, u: Term) -> Floats:
        return self.indices[u.loose.bit_length() - 1]

    def _symbol(self, u: Term) -> Floats:
        is_root = u.head == "real" and name_of(u) in self.layout.solved
        return self._disturbed(self._entry(u), _OF_A_ROOT * self.shake) if is_root else self._entry(u)

    def _entry(self, u: Term) -> Floats:
        if not u.parts:
            return self.points[self.layout.blocks[name_of(u)].span]
        rows, count = self.rows(u), self.points.shape[1]
        values = self.points[rows[..., 0]] if rows.shape[-1] == 1 else self.points[rows, np.arange(count)]
        undefined = sum(0 * self(index) for index in u.parts)
        return values + undefined if np.isnan(undefined).any() else values

    def _matrix(self, m: Term) -> Floats:
        rows, columns = (np.arange(self(size).flat[0]) for size in m.shape)
        places = self.layout.blocks[name_of(m)].rows(rows[:, None], columns[None, :])
        return self._shaken_matrix(np.moveaxis(self.points[places], -1, 0)[None])

    def _of_matrices(self, u: Term) -> Floats:
        arguments = [self(part) for part in u.parts]
        self.layout.work += sum(part.size for part in arguments) * (10 if u.head in ("inverse", "det") else 2)
        value = matrices.OPERATIONS[u.head](*arguments)
        return self._shaken_matrix(value) if u.sort == "m" else _finite(value)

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
        return _finite(value)

    def _total(self, u: Term) -> Floats:
        first, last = self._ends(u)
        count = self._count(u)
        span = np.fmax.reduce(last, axis=None) - np.fmin.reduce(first, axis=None)
        if u.head in ("sum", "product") and span >= self._most_listed(u):
            return self._long_total(u, first, count[..., None, :, :])
        inside, reached = self.under(u)
        terms = inside(u.parts[-1])
        if u.head == "sum" and self.shake and not _is_whole(u):
            terms = inside._shaken_unevenly(terms)
        self.layout.work += terms.size if _are_running(terms, reached) else np.broadcast(terms, reached).size
        value = _folded(*_FOLDS[u.head], terms, reached) + 0 * count
        if u.head == "product":  # One that has underflowed on the way has lost its digits.
            least = _folded(*_FOLDS[u.head], np.where(terms == 0, 1, np.minimum(abs(terms), 1)), reached)
            value = np.where((least < 1e-300) & (value != 0), np.nan, value)
        return self._shaken(u, _finite(value), self.shake * (u.head in ("sum", "product")))

    def _long_total(self, u: Term, first: Floats, count: Floats) -> Floats:
        """Two Gauss points stand for each stretch. For a stretch of one or two terms, they are the terms."""
        self.layout.is_coarse = True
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
        return self._disturbed(_finite(value), self.shake + coarseness**4 / 300)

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
        if has_entries(binder):
            return _MOST_LISTED // 4 if varies else _MOST_VALUES
        return 2 * self._stretches(binder) if varies else _MOST_LISTED

    def _edges(self, binder: Term, count: Floats) -> Floats:
        """From 0 to count, by steps that grow geometrically."""
        steps = np.arange(self._stretches(binder) + 1).reshape(-1, 1, 1)
        growing = np.round(np.maximum(count, 0) ** (steps / steps[-1])) - 1 + (steps == steps[-1])
        return np.asarray(np.minimum(count, np.maximum(steps, growing)))

    def _with_index(self, index: Floats) -> "Estimate":
        inside = copy(self)
        inside.known, inside.indices = {}, (index, *(outer[..., None, :, :] for outer in self.indices))
        return inside

    def _shaken(self, u: Term, value: Floats, error: float) -> Floats:
        if not error:
            return value
        return self._disturbed(value, np.where(abs(value) > 2.0**53, error, 0.0) if _is_whole(u) else error)

    def _disturbed(self, value: Floats, error: Floats | float) -> Floats:
        if not self.shake:
            return value
        return np.asarray(value * (1 + error * _SHIFTS[next(self.turns) % len(_SHIFTS)]))

    def _shaken_unevenly(self, terms: Floats) -> Floats:
        """Each term of a sum in its own way, so that terms that cancel leave noise."""
        length = terms.shape[_INDEX_AXIS] if terms.ndim > 2 else 1
        return terms * (1 + self.shake * self._shifts(length))

    def _shaken_matrix(self, a: Floats) -> Floats:
        if not self.shake:
            return a
        rows, columns = a.shape[-2:]
        shifts = np.moveaxis(self._shifts(rows * columns), 0, -1).reshape(3, 1, rows, columns)
        return a * (1 + self.shake * shifts)

    def _shifts(self, length: int) -> Floats:
        return _SHIFTS[(31 * next(self.turns) + np.arange(length)) % len(_SHIFTS)]


def name_of(entry: Term) -> Name:
    """A matrix has two parts, its sizes, so it has the name of the array of its entries."""
    return str(entry.label), len(entry.parts)


@lru_cache(maxsize=10_000)
def has_entries(u: Term) -> bool:
    """Whether a term of a sequence, or a matrix, occurs in it."""
    return any(part.sort == "m" or (part.head in SYMBOLS and part.parts) for part in subterms(u))


@lru_cache(maxsize=10_000)
def _has_ranges(u: Term) -> bool:
    return any(part.head in (*_FOLDS, "all", "some") for part in subterms(u))


_is_whole = lru_cache(maxsize=10_000)(is_whole)


def _finite(value: Floats) -> Floats:
    """An infinity becomes NaN."""
    return np.asarray(value + (value - value))


def _operands(formula: Term) -> tuple[Term, ...]:
    return (negation(formula.parts[0]), formula.parts[1]) if formula.head == "implies" else formula.parts


def _folded(fold: np.ufunc, neutral: float, terms: Floats, reached: Mask) -> Floats:
    """The sum, product or extremum of the terms that are in range."""
    shape = np.broadcast_shapes(terms.shape, reached.shape)
    if _are_running(terms, reached):
        for way in (1, -1):
            if (np.diff(reached[:, ::way].astype(int), axis=1) <= 0).all():
                running = fold.accumulate(terms[::way], axis=0)
                totals = np.concatenate([np.full_like(terms[:1], neutral), running])
                return np.asarray(totals[reached.sum((1, 2, 3))])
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


def _disturbances(count: int) -> Floats:
    """For each, the shifts of the three rows: none, and then one up and one down, in either order."""
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], (count, 1, 1)) * [[0], [1], [-1]]
    return np.asarray(rng.uniform(0.5, 2, (count, 3, 1)) * signs)


_SHIFTS = _disturbances(1009)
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
    **dict.fromkeys(SYMBOLS, Estimate._symbol),
    **dict.fromkeys(_FOLDS, Estimate._total),
    "matrix": Estimate._matrix,
    **dict.fromkeys(matrices.OPERATIONS, Estimate._of_matrices),
}
