"""Matrices of fractions and intervals, as lists of rows."""

from fractions import Fraction

from verify.proofs.kernel.intervals import Intervals, Undefined, Value

Grid = list[list[Value]]


def identity(size: int) -> Grid:
    return [[Fraction(i == j) for j in range(size)] for i in range(size)]


def transpose(a: Grid) -> Grid:
    return [list(column) for column in zip(*a, strict=True)]


class Grids:
    """Each operation raises Undefined where it needs a sign that this precision cannot tell."""

    def __init__(self, arithmetic: Intervals) -> None:
        self.add, self.times, self.arithmetic = arithmetic.add, arithmetic.times, arithmetic

    def plus(self, *grids: Grid) -> Grid:
        return [list(map(self.add, *rows)) for rows in zip(*grids, strict=True)]

    def scaled(self, factor: Value, a: Grid) -> Grid:
        return [[self.times(factor, value) for value in row] for row in a]

    def dot(self, a: Grid, b: Grid) -> Grid:
        columns = transpose(b)
        return [[self.add(*map(self.times, row, column)) for column in columns] for row in a]

    def trace(self, a: Grid) -> Value:
        return self.add(*(row[i] for i, row in enumerate(a)))

    def det(self, a: Grid) -> Value:
        return self._eliminate(list(a))

    def inverse(self, a: Grid) -> Grid:
        rows = [row + beside for row, beside in zip(a, identity(len(a)), strict=True)]
        if self._sign(self._eliminate(rows)) == 0:
            raise Undefined
        return [row[len(a) :] for row in rows]

    def same(self, a: Grid, b: Grid) -> bool:
        gaps = self.plus(a, self.scaled(Fraction(-1), b))
        return all(self._sign(gap) == 0 for row in gaps for gap in row)

    def is_definite(self, a: Grid, strictly: bool) -> bool:
        """By the pivots on the diagonal. Where one is 0, a semidefinite matrix has a row of zeros."""
        if not self.same(a, transpose(a)):
            return False
        rows = list(a)
        for k in range(len(rows)):
            sign = self._sign(rows[k][k])
            if sign > 0:
                self._clear_column(rows, k)
            elif sign < 0 or strictly or any(map(self._sign, rows[k][k:])):
                return False
        return True

    def _eliminate(self, rows: Grid) -> Value:
        """Turn the leading square into the identity, if it can be. The answer is its determinant."""
        determinant: Value = Fraction(1)
        for k in range(len(rows)):
            pivot = next((i for i in range(k, len(rows)) if self._sign(rows[i][k])), None)
            if pivot is None:
                return Fraction(0)
            rows[k], rows[pivot] = rows[pivot], rows[k]
            determinant = self.times(determinant, rows[k][k], Fraction(1 if pivot == k else -1))
            self._clear_column(rows, k)
        return determinant

    def _clear_column(self, rows: Grid, k: int) -> None:
        [rows[k]] = self.scaled(self.arithmetic.power(rows[k][k], Fraction(-1)), [rows[k]])
        for i, row in enumerate(rows):
            if i != k:
                [rows[i]] = self.plus([row], self.scaled(-row[k], [rows[k]]))

    def _sign(self, value: Value) -> int:
        low, high = (value, value) if isinstance(value, Fraction) else self.arithmetic.ends(value)
        if low <= 0 <= high and low != high:
            raise Undefined
        return 1 if low > 0 else -1 if high < 0 else 0
