"""Make a counterexample easy to read: its sizes small, and its values round."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import lru_cache

import numpy as np

from hcb.maths.arrays import Floats
from verify.proofs.refuting.climbs import CLEAR, Tried, tried
from verify.proofs.refuting.draws import SIMPLE
from verify.proofs.refuting.points import snapped
from verify.proofs.refuting.search import SECOND, Found, Search

_ONE_ATTEMPT, _ROUNDING = SECOND // 25, SECOND // 2  # Work, on one smaller size and on all exact tests.
_ATTEMPTS = 10
_ALL_DIGITS = 14  # Numbers with so many digits are all equally hard to read.
_MOST_ONE_BY_ONE = 40  # More coordinates than these are rounded only a sequence at a time.


def simplified(search: Search, found: Found) -> Found:
    if found.at is None:
        return found
    found = _smaller(search, found, found.at)
    limit = search.examiner.work + _ROUNDING
    for _ in range(2):
        assert found.at is not None
        dimension = found.at.region.dimension
        tables = [block.span for _, block in found.at.region.slots if block.size > 1]
        singles = [slice(row, row + 1) for row in range(dimension if dimension <= _MOST_ONE_BY_ONE else 0)]
        variables = [block.span for _, block in found.at.region.slots if block.size == 1]
        for rows in [slice(None)] * (dimension > 1) + tables + (singles or variables):
            found = _rounder(search, found, rows, limit)
    return found


def _smaller(search: Search, found: Found, at: Tried) -> Found:
    """Halve the way to the least value of each size, as long as a climb there finds as clear a failure."""
    wanted, best, attempts = min(at.height, CLEAR) / 2, at, 0
    for place, size in enumerate(search.space.sizes if at.height > 0 else ()):
        too_small = max(size.low, 0) - 1
        while too_small + 1 < best.region.sizes[place] > 2 and attempts < _ATTEMPTS:
            sizes = list(best.region.sizes)
            sizes[place] = middle = int(too_small + sizes[place] + 1) // 2
            attempts += 1
            if search.space.allows(sizes):
                batch = search.climb(tuple(sizes), search.claim, _ONE_ATTEMPT, best)
                if batch.height > wanted:
                    best = batch.best()
                    continue
            too_small = middle
    return found if best is at else search.confirmed(best) or found


def _rounder(search: Search, found: Found, rows: slice, limit: int) -> Found:
    """With these coordinates as round as still fails, by a margin that ten digits show if the point does."""
    assert found.at is not None
    column, height = found.at.points[:, 0], found.at.height
    options = np.array(list(_options(column[rows]))).reshape(-1, len(column[rows])).T
    if not options.size or search.examiner.work > limit:
        return found
    points = np.repeat(column[:, None], options.shape[1], axis=1)
    points[rows] = options
    batch = tried(found.at.region, search.claim, found.at.region.drawer.clipped(points))
    likely = np.flatnonzero(batch.relative >= (min(1e-8, height / 2) if height > 0 else height - 1e-9))
    lengths = {place: _length(batch.points[:, place]) for place in likely.tolist()}
    simpler = sorted(
        (place for place in lengths if lengths[place] < _length(column)), key=lengths.__getitem__
    )
    for place in simpler[: 3 if search.space.has_sequences or search.has_long_sums else 30]:
        if search.examiner.work > limit:
            break
        if inside := search.shows(batch.picked([place]), holds=False):
            return Found(inside, batch.picked([place]))
    return found


def _options(values: Floats) -> Iterator[Floats]:
    if not np.isfinite(values).all():
        return
    yield from (np.full_like(values, simple) for simple in SIMPLE)
    sizes = abs(values[values != 0])
    if len(values) == 1 and len(sizes):
        power = int(np.log10(sizes[0]))
        yield from (
            np.sign(values) * float(f"1e{k}") for k in range(min(0, power - 1), max(0, power + 1) + 1)
        )
    scaled = [values / unit for unit in (sizes.max(), sizes.min(), sizes[0])] if len(sizes) > 1 else []
    for each in (values, *scaled):
        if len(values) > 1:
            yield from (np.sign(each), *(np.round(each * parts) / parts for parts in (1, 2, 10, 100)))
        for digits in range(1, 16 if len(values) == 1 else 7):
            for way in (ROUND_FLOOR, ROUND_CEILING):
                yield np.array([float(Context(digits, way).create_decimal(repr(x))) for x in each.tolist()])


def _length(column: Floats) -> float:
    return sum(map(_awkwardness, column.tolist()))


@lru_cache(maxsize=50_000)
def _awkwardness(value: float) -> float:
    """Its rank among the simple numbers, or else mostly the count of its digits."""
    if not abs(value) < np.inf:
        return np.inf
    fraction = snapped(value)
    if float(fraction) in SIMPLE[:-1]:
        return SIMPLE.index(float(fraction))
    written = Decimal(repr(float(fraction))).normalize()
    _, digits, _ = written.as_tuple()
    count = (
        min(len(digits), len(f"{abs(fraction.numerator)}{fraction.denominator}")) if digits != (1,) else 0.5
    )
    return len(SIMPLE) * (1 + min(count, _ALL_DIGITS)) + abs(written.adjusted()) / 40
