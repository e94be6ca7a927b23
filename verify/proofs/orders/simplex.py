"""Solve linear inequalities exactly, by the simplex method with the least-index rule, which cannot cycle."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

_CONSTANT = -1


class Answer(NamedTuple):
    point: list[Fraction] | None
    weights: dict[int, Fraction]  # With no point: the rows, by position, whose weighted sum is impossible.


def solve(rows: Sequence[tuple[Mapping[int, Fraction], int]], count: int) -> Answer:
    """`count` numbers x >= 0 such that each row (a, b) has the sum of a[i] x[i] >= b."""
    # Each row gives a basic variable by the others. The slack of row r is the variable count + r.
    table = {count + r: {**a, _CONSTANT: Fraction(-b)} for r, (a, b) in enumerate(rows)}
    while short := [name for name, row in table.items() if row[_CONSTANT] < 0]:
        row = table.pop(leaving := min(short))
        helpful = [name for name, slope in row.items() if name != _CONSTANT and slope > 0]
        if not helpful:
            weights = {**{name: -slope for name, slope in row.items()}, leaving: Fraction(1)}
            return Answer(None, {name - count: w for name, w in weights.items() if name >= count and w})
        pivot = row.pop(entering := min(helpful))
        row = {**{name: -slope / pivot for name, slope in row.items()}, leaving: 1 / pivot}
        for other in table.values():
            if factor := other.pop(entering, 0):
                for name, slope in row.items():
                    other[name] = other.get(name, 0) + factor * slope
        table[entering] = row
    return Answer([table[i][_CONSTANT] if i in table else Fraction(0) for i in range(count)], {})
