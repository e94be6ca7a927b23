"""The value of a term at a point or on a box, and the truth of a formula there."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce

from verify.proofs.kernel import grids
from verify.proofs.kernel.functions import function, unfolded
from verify.proofs.kernel.grids import Grid, Grids
from verify.proofs.kernel.intervals import Undefined, Value, intervals
from verify.proofs.kernel.terms import PROPERTIES, RELATIONS, SYMBOLS, TOTALS, Term, at, negation, real, term

PRECISIONS = (100, 500, 2500)  # In bits. Each is tried where the one before could not tell.
MAX_TERMS = 200_000  # Of all the sums, ranges and matrices of one evaluation.
MAX_EXPONENT = 250  # Of a matrix.

# The terms of a sequence are keys such as a[3], and the entries of a matrix such as real("V", 0, 1).
Box = Mapping[Term, Fraction | tuple[Fraction, Fraction]]


class Evaluation:
    """Called on a number, it gives a Fraction or an interval, or raises Undefined."""

    def __init__(self, box: Box, bits: int = PRECISIONS[0]) -> None:
        self.arithmetic, self.terms_left = intervals(bits), MAX_TERMS
        self.grids, self.known_matrices = Grids(self.arithmetic), dict[Term, Grid]()
        self.known: dict[Term, Value] = {
            x: value if isinstance(value, Fraction) else self.arithmetic.between(*value)
            for x, value in box.items()
        }

    def __call__(self, u: Term) -> Value:
        if u not in self.known:
            self.known[u] = self._value(u)
        return self.known[u]

    def truth(self, formula: Term) -> bool | None:
        """None if it is undefined, or too close to tell."""
        try:
            if formula.head in RELATIONS:
                return self._compare(formula)
            if formula.head == "implies":
                return self._combine([negation(formula.parts[0]), formula.parts[1]], decisive=True)
            if formula.head in ("and", "or"):
                return self._combine(formula.parts, decisive=formula.head == "or")
            if formula.head in ("all", "some"):
                return self._combine(self.instances(formula), decisive=formula.head == "some")
            if (name := formula.head.removeprefix("not_")) in PROPERTIES:
                return self._has(name, *map(self.matrix, formula.parts)) == (name == formula.head)
        except Undefined:
            pass
        return None

    def instances(self, binder: Term) -> Iterator[Term]:
        """Its body at each index. A range that ends before it starts has none."""
        first, last = self.limits(binder)
        self._spend(max(0, last - first + 1))
        return (at(binder, index) for index in range(first, last + 1))

    def limits(self, binder: Term) -> tuple[int, int]:
        first, last = (self.exactly(end) for end in binder.parts[:2])
        if first.denominator != 1 or last.denominator != 1:
            raise Undefined
        return first.numerator, last.numerator

    def exactly(self, u: Term) -> Fraction:
        if isinstance(value := self(u), Fraction):
            return value
        raise Undefined

    def total(self, u: Term) -> Value:
        values = [self(instance) for instance in self.instances(u)]
        if u.head in ("sum", "product"):
            return self.arithmetic.add(*values) if u.head == "sum" else self.arithmetic.times(*values)
        return self.arithmetic.extreme(max if u.head == "max_over" else min, *values)

    def matrix(self, m: Term) -> Grid:
        if m not in self.known_matrices:
            rows, columns = map(self._count, m.shape)
            self._spend(rows * columns)
            self.known_matrices[m] = self._matrix(m, rows, columns)
        return self.known_matrices[m]

    def _value(self, u: Term) -> Value:
        if u.value is not None:
            return u.value
        if u.head in SYMBOLS:
            entry = u.with_parts(*(term(self.exactly(index)) for index in u.parts))
            if entry not in self.known:
                raise Undefined
            return self.known[entry]
        if u.head == "if":
            if (holds := self.truth(u.parts[0])) is None:
                raise Undefined
            return self(u.parts[1 if holds else 2])
        if u.head in TOTALS:
            return self.total(u)
        if u.head == "entry":
            m, *place = u.parts
            row, column = map(self._place, place, m.shape)
            return (
                self(real(str(m.label), row, column)) if m.head == "matrix" else self.matrix(m)[row][column]
            )
        if u.head == "trace":
            return self.grids.trace(self.matrix(u.parts[0]))
        if u.head == "det":
            return self.grids.det(self._paid_for(self.matrix(u.parts[0])))
        if definition := unfolded(u):
            return self(definition)
        if enclosure := function(u).enclosure:
            return enclosure(self.arithmetic, *map(self, u.parts))
        raise Undefined

    def _matrix(self, m: Term, rows: int, columns: int) -> Grid:
        match m.head, m.parts:
            case "matrix", _:
                return [[self(real(str(m.label), i, j)) for j in range(columns)] for i in range(rows)]
            case "zeros" | "ones", _:
                return [[Fraction(m.head == "ones")] * columns] * rows
            case "identity", [_]:
                return grids.identity(rows)
            case "unit", [size, index]:
                return [[Fraction(i == self._place(index, size))] for i in range(rows)]
            case "plus", _:
                return self.grids.plus(*map(self.matrix, m.parts))
            case "@", _:
                return reduce(self._dot, map(self.matrix, m.parts))
            case "scaled", [factor, inner]:
                return self.grids.scaled(self(factor), self.matrix(inner))
            case "transpose", [inner]:
                return grids.transpose(self.matrix(inner))
            case "inverse", [inner]:
                return self.grids.inverse(self._paid_for(self.matrix(inner)))
            case "matrix_power", [inner, exponent]:
                return self._power(self.matrix(inner), self.exactly(exponent))
        raise Undefined

    def _power(self, a: Grid, exponent: Fraction) -> Grid:
        if exponent.denominator != 1 or abs(exponent) > MAX_EXPONENT:
            raise Undefined
        factor = a if exponent >= 0 else self.grids.inverse(self._paid_for(a))
        return reduce(self._dot, [factor] * abs(exponent.numerator), grids.identity(len(a)))

    def _dot(self, a: Grid, b: Grid) -> Grid:
        self._spend(len(a) * len(b) * len(b[0]))
        return self.grids.dot(a, b)

    def _has(self, name: str, a: Grid, *others: Grid) -> bool:
        if name == "same":
            return self.grids.same(a, *others)
        return self.grids.is_definite(self._paid_for(a), strictly=name == "definite")

    def _count(self, size: Term) -> int:
        if (count := self.exactly(size)).denominator != 1 or count < 1:
            raise Undefined
        return count.numerator

    def _place(self, index: Term, size: Term) -> int:
        if (place := self.exactly(index)).denominator != 1 or not 0 <= place < self._count(size):
            raise Undefined
        return place.numerator

    def _paid_for(self, a: Grid) -> Grid:
        """A matrix that is about to be eliminated."""
        self._spend(len(a) ** 3)
        return a

    def _spend(self, terms: int) -> None:
        self.terms_left -= terms
        if self.terms_left < 0:
            raise Undefined

    def _compare(self, relation: Term) -> bool | None:
        left, right = map(self, relation.parts)
        low, high = self.arithmetic.ends(self.arithmetic.add(right, -left))
        if relation.parts[0] is relation.parts[1]:
            low = high = 0
        equal, apart = low == high == 0, low > 0 or high < 0
        holds, fails = {
            "<": (low > 0, high <= 0),
            "<=": (low >= 0, high < 0),
            "==": (equal, apart),
            "!=": (apart, equal),
        }[relation.head]
        return True if holds else False if fails else None

    def _combine(self, formulas: Iterable[Term], decisive: bool) -> bool | None:
        """One true part decides an "or", and one false part an "and"."""
        unsure = False
        for formula in formulas:
            answer = self.truth(formula)
            if answer is decisive:
                return decisive
            unsure |= answer is None
        return None if unsure else not decisive


def truth(formula: Term, box: Box) -> bool | None:
    answers = (Evaluation(box, bits).truth(formula) for bits in PRECISIONS)
    return next((answer for answer in answers if answer is not None), None)
