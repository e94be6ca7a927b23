"""Nonnegative weights under which some vectors add up to a target. Floats guide, and fractions decide."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar, cast

Key = TypeVar("Key", bound=Hashable)
Vector = Mapping[Key, Fraction | int]
EXACT_UP_TO = 40  # Vectors. With more, a solver in floats first picks those that matter.


def weights(vectors: Sequence[Vector[Key]], target: Vector[Key]) -> dict[int, Fraction] | None:
    """The weights that are not 0, by the place of their vector."""
    places = _usable(vectors, target)
    if len(places) > EXACT_UP_TO:
        places = [places[k] for k in _support([vectors[place] for place in places], target)]
    return _simplex({place: vectors[place] for place in places}, target)


def _usable(vectors: Sequence[Vector[Key]], target: Vector[Key]) -> list[int]:
    """A vector is of no use if it has an entry that nothing can cancel."""
    places = list(range(len(vectors)))
    while True:
        signs = {(key, c < 0) for key, c in target.items()}
        signs |= {(key, c > 0) for place in places for key, c in vectors[place].items()}
        kept = [place for place in places if all((key, c < 0) in signs for key, c in vectors[place].items())]
        if len(kept) == len(places):
            return places
        places = kept


def _support(vectors: Sequence[Vector[Key]], target: Vector[Key]) -> list[int]:
    from scipy.optimize import linprog  # It is slow to import, and checking a small proof needs none of it.
    from scipy.sparse import csc_array

    keys = {key: row for row, key in enumerate(target)}
    entries, rows, columns = [], [], []
    for column, vector in enumerate(vectors):
        size = max((abs(Fraction(c)) for c in vector.values()), default=Fraction(1))
        for key, c in vector.items():
            entries.append(float(c / size))
            rows.append(keys.setdefault(key, len(keys)))
            columns.append(column)
    matrix = csc_array((entries, (rows, columns)), shape=(len(keys), len(vectors)))
    wanted = [float(target.get(key, 0)) for key in keys]
    options: Any = {"maxiter": 5_000, "primal_feasibility_tolerance": 1e-9}
    found = linprog(
        [1.0] * len(vectors), A_eq=cast(Any, matrix), b_eq=wanted, method="highs-ds", options=options
    )
    if found.status != 0 or found.x is None:
        return []
    return [k for k, weight in enumerate(found.x) if weight != 0]


def _simplex(vectors: Mapping[int, Vector[Key]], target: Vector[Key]) -> dict[int, Fraction] | None:
    """The first phase of the simplex method, by Bland's rule. The key -1 holds a row's right side."""
    table: dict[Key, dict[int, Fraction]] = defaultdict(dict)
    for place, vector in {**vectors, -1: target}.items():
        for key, c in vector.items():
            table[key][place] = Fraction(-c if target.get(key, 0) < 0 else c)
    rows = list(table.values())
    basis = [-2 - place for place in range(len(rows))]  # Artificial variables, which must all reach 0.
    cost: dict[int, Fraction] = {}
    for row in rows:
        _subtract(cost, row, Fraction(-1))
    while cost.get(-1):
        entering = min((place for place, c in cost.items() if place >= 0 and c > 0), default=None)
        if entering is None:
            return None
        ratios = [
            (row.get(-1, 0) / row[entering], basis[k], k)
            for k, row in enumerate(rows)
            if row.get(entering, 0) > 0
        ]
        leaving = min(ratios)[2]
        pivot = {place: c / rows[leaving][entering] for place, c in rows[leaving].items()}
        for row in (*rows, cost):
            if entering in row:
                _subtract(row, pivot, row[entering])
        rows[leaving], basis[leaving] = pivot, entering
    return {place: row[-1] for place, row in zip(basis, rows, strict=True) if place >= 0 and -1 in row}


def _subtract(row: dict[int, Fraction], other: dict[int, Fraction], times: Fraction) -> None:
    for place, c in other.items():
        if rest := row.get(place, 0) - times * c:
            row[place] = rest
        else:
            row.pop(place, None)
