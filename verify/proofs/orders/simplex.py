"""Solve linear inequalities exactly, by the simplex method with the least-index rule, which cannot cycle."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

_CONSTANT = -1
Line = dict[int, Fraction]  # A basic variable, as a constant and a multiple of each of the others.


class Answer(NamedTuple):
    point: list[Fraction] | None
    weights: dict[int, Fraction]  # With no point: the rows, by position, whose weighted sum is impossible.


def solve(rows: Sequence[tuple[Mapping[int, Fraction], int]], count: int) -> Answer:
    """`count` numbers x >= 0 such that each row (a, b) has the sum of a[i] x[i] >= b."""
    # The slack of row r is the variable count + r.
    table = {count + r: {**a, _CONSTANT: Fraction(-b)} for r, (a, b) in enumerate(rows)}
    while negative := [name for name, line in table.items() if line[_CONSTANT] < 0]:
        leaving = min(negative)
        line = table[leaving]
        helpful = [name for name, slope in line.items() if name != _CONSTANT and slope > 0]
        if not helpful:
            weights = {name: -slope for name, slope in line.items()} | {leaving: Fraction(1)}
            return Answer(None, {name - count: w for name, w in weights.items() if name >= count and w})
        _exchange(table, leaving, min(helpful))
    return Answer([table[i][_CONSTANT] if i in table else Fraction(0) for i in range(count)], {})


def _exchange(table: dict[int, Line], leaving: int, entering: int) -> None:
    line = table.pop(leaving)
    pivot = line.pop(entering)
    solved = {name: -slope / pivot for name, slope in line.items()} | {leaving: 1 / pivot}
    for other in table.values():
        if multiple := other.pop(entering, 0):
            for name, slope in solved.items():
                other[name] = other.get(name, 0) + multiple * slope
    table[entering] = solved
