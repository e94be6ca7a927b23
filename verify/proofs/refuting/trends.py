"""Follow a claim toward each edge of what a search can cover, to see whether its margin is still closing."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hcb.maths.arrays import Floats
from verify.proofs.kernel.functions import exp
from verify.proofs.kernel.intervals import Undefined
from verify.proofs.kernel.terms import both, replaced
from verify.proofs.printing import text
from verify.proofs.refuting.climbs import Tried, tried
from verify.proofs.refuting.draws import Slot
from verify.proofs.refuting.estimates import ROUNDING, Estimate, name_of
from verify.proofs.refuting.exact import Exact
from verify.proofs.refuting.regions import Sizes
from verify.proofs.refuting.search import SECOND, Search
from verify.proofs.refuting.unknowns import LARGEST

_DECADES = (
    100,
    10,
    3,
)  # A path has three points, so many powers of 10 apart. The farthest that works counts.
_FAR_LENGTHS = ((100, 1000, 10_000), (25, 100, 400), (16, 36, 81), (8, 16, 32), (3, 6, 12))
_MOST_TERMS, _FAR_WORK = 10_500, SECOND // 2  # Of one table, and of all the far sizes.
_BEYOND_FLOATS = (10**3, 10**5, 10**10, 10**100)  # Logarithms.
SUMMED_ROUNDING = 1e-9  # What rounding can come to over ten thousand terms.
_SETTLED = 1e-6  # A margin that changes by a smaller share has stopped closing.


class Path(NamedTuple):
    """Three points on the way to an edge, each `step` times as far out as the one before."""

    edge: str  # Such as "`n` grows".
    step: float
    batches: list[Tried]  # A point in each, or in each one point for every path of a bundle.


def toward_the_ends(search: Search) -> Iterator[Path]:
    for base in _bases(search):
        for edge, ways in _ways(search, base):
            if path := _toward_an_end(search, base, edge, ways):
                yield path


def is_closing(search: Search, path: Path) -> bool:
    margins = np.array([_log_margins(search, batch) for batch in path.batches])
    return any(_closes(column, path.step) for column in margins.T if np.isfinite(column).all())


def fails_beyond_floats(search: Search) -> str | None:
    """A value of one variable, too large or small to be written out, at which intervals show a failure."""
    if search.space.has_sequences or search.has_long_sums or search.space.solved:
        return None
    given = both(*search.statement.ranges, *search.statement.hypotheses)
    for base in _bases(search):
        box = {x.use: Fraction(base.points[block.start, 0]) for x, block in base.region.slots}
        for (x, _), sign, toward in _ends(base.region.slots):
            for logarithm in _BEYOND_FLOATS if toward in (0, math.inf) else ():
                value = sign * exp(logarithm if toward else -logarithm)
                evaluation = Exact({**box, **search.examiner.floats}, search.examiner.functions)
                holds, is_inside = (
                    evaluation.truth(replaced(u, {x.use: value})) for u in (search.claim, given)
                )
                if holds is False and is_inside is not False:
                    return f"{text(x.use)} = {text(value)}"
    return None


def _closes(logarithms: Floats, step: float) -> bool:
    """A margin is safe if it grows, converges to something, or shrinks as a plain power and so never ends."""
    first, second, last = map(float, logarithms)
    if last >= second - _SETTLED:
        return False
    pace = math.pow(step, -0.4)  # A slower decay cannot be told from a logarithm's.
    if last < math.log(0.1) and last - second < math.log(pace):
        return abs((last - second) - (second - first)) > max(_SETTLED, pace / 5)
    if second - last > 1:
        return True
    earlier, later = math.exp(min(first - last, 700)) - math.exp(second - last), math.exp(second - last) - 1
    return later > pace * earlier or later * pace / (1 - pace) > 0.5


def _log_margins(search: Search, batch: Tried) -> Floats:
    """Of the ratio of the sides less 1 or, where their signs differ, of their difference. NaN at a tie."""
    estimate, claim = Estimate(batch.points, batch.region.layout, ROUNDING), search.claim
    left, right = (estimate(side)[0] + np.zeros(len(batch.relative)) for side in claim.parts)
    noise = estimate.gap(claim).noise[0]
    unit = np.where(np.sign(left) * np.sign(right) > 0, np.minimum(abs(left), abs(right)), 1)
    is_clear = (batch.relative >= -1) & (noise < 1e-7 * (right - left) if not search.has_long_sums else True)
    margins = np.where(
        is_clear & (noise < 0.01 * (right - left)), np.log(right - left) - np.log(unit), np.nan
    )
    if _is_plain(search):
        margins = np.array([_exact_log_margin(search, batch)])
    return np.asarray(margins)


def _exact_log_margin(search: Search, point: Tried) -> float:
    if not (inside := search.shows(point, holds=True)):
        return math.nan
    evaluation = search.examiner.evaluation(inside, search.examiner.precisions[-1])
    left, right = search.claim.parts
    try:
        ends = [evaluation.arithmetic.ends(evaluation(u))[0] for u in (left, right, right - left)]
    except Undefined:
        return math.nan
    unit = min(map(abs, ends[:2])) if ends[0] * ends[1] > 0 else 1
    return float(evaluation.arithmetic.mp.log(ends[2] / unit)) if ends[2] > 0 else math.nan


def _is_plain(search: Search) -> bool:
    """Whether intervals are cheap, so that they can stand in where floats overflow or cancel."""
    return not (search.space.has_sequences or search.has_long_sums)


def _bases(search: Search) -> list[Tried]:
    """The roundest point that is clearly inside, another, and the one that came nearest to failing."""
    batches = [batch for batch in search.seen.values() if batch.height >= -1]
    if not batches or (best := search.best()) is None:
        return []
    batch = batches[min(2, len(batches) - 1)]
    is_inside = batch.relative >= -1
    is_tame = is_inside & (abs(np.log10(abs(batch.points))) < 2).all(axis=0) & (batch.relative < -1e-6)
    places = np.flatnonzero(is_tame if is_tame.any() else is_inside)
    return [batch.picked([place]) for place in {places[0], places[len(places) // 2]}] + [best] * _is_plain(
        search
    )


def _ends(slots: Sequence[Slot]) -> Iterator[tuple[Slot, int, float]]:
    """Each symbol, a side, and what it may go to on that side: infinity, 0 or an end of its range."""
    for slot in slots:
        x = slot.unknown
        for sign, end in ((1, x.high), (-1, x.low)):
            if x.is_index:
                continue
            if abs(end) >= LARGEST:
                yield slot, sign, math.inf
            elif abs(end) > 2 / LARGEST and not (x.is_whole or slot.block.shape):
                yield slot, -sign, float(f"{end:.11g}")
            if sign * end > 0 and x.low <= 2 / LARGEST and x.high >= -2 / LARGEST and not x.is_whole:
                yield slot, sign, 0.0


def _ways(search: Search, base: Tried) -> Iterator[tuple[str, list[tuple[Slot, int, float]]]]:
    """Each symbol alone, and then all together."""
    ends = list(_ends([s for s in base.region.slots if name_of(s.unknown.use) not in search.space.solved]))
    for slot, sign, toward in ends:
        name = name_of(slot.unknown.use)[0]
        way = f"goes to {toward:g}" if toward < math.inf else "grows" if sign > 0 else "falls"
        yield f"`{name}` {way}", [(slot, sign, toward)]
    for toward, way in ((math.inf, "grow"), (0.0, "go to 0")):
        if len(together := [end for end in ends if end[1:] == (1, toward)]) > 1:
            yield f"the symbols {way} together", together


def _toward_an_end(
    search: Search, base: Tried, edge: str, ways: list[tuple[Slot, int, float]]
) -> Path | None:
    for decades in _DECADES:
        points = np.repeat(base.points, 3, axis=1)
        for (_, block), sign, toward in ways:
            distances = 10.0 ** (decades * np.arange(1, 4) * (1 if toward == math.inf else -1))
            values = points[block.span]
            shape = values / (abs(values).max() or 1) * sign if block.shape else sign
            points[block.span] = shape * distances + (0 if toward == math.inf else toward)
            if toward not in (0, math.inf) and decades > 3:
                points[block.span] = np.nan
        batch = tried(base.region, search.claim, base.region.drawer.clipped(points))
        each = [batch.picked([place]) for place in range(3)]
        if all(np.isfinite(_log_margins(search, point)).all() or point.height > 0 for point in each):
            return Path(edge, 10.0**decades, each)
    return None


def toward_large_sizes(search: Search) -> Iterator[Path]:
    """Sequences that are powers of their index, much longer than a climb can afford."""
    ways = list(search.space.ways())
    for grows, others in ways:
        batches: list[Tried] = []
        for lengths in _FAR_LENGTHS[::-1]:
            ladder = [tuple(int(n) for n in np.where(grows, length, others(length))) for length in lengths]
            if not all(map(search.space.allows, ladder)):
                continue
            if not _is_affordable(search, ladder, batches, _FAR_WORK // len(ways)):
                break
            regions = [search.region(sizes) for sizes in ladder]
            batches = [tried(region, search.claim, region.drawer.trends()) for region in regions]
            step = lengths[1] / lengths[0]
        names = [f"`{text(size.use)}`" for size, does in zip(search.space.sizes, grows, strict=True) if does]
        if batches:
            yield Path(f"{' and '.join(names)} grow{'s' * (len(names) == 1)}", step, batches)


def _is_affordable(search: Search, ladder: list[Sizes], below: list[Tried], work: int) -> bool:
    """Judged by how the tables and the work grew on the ladder below."""
    if not below:
        return search.region(ladder[-1]).terms <= _MOST_TERMS
    middle, top = (batch.region for batch in below[1:])
    further = math.log(max(ladder[-1]) / max(top.sizes)) / math.log(max(top.sizes) / max(middle.sizes))
    costs = [_cost(search, batch) for batch in below[1:]]
    terms = top.terms * (top.terms / middle.terms) ** further
    return bool(terms <= _MOST_TERMS and costs[1] * (costs[1] / costs[0]) ** further * 3 <= work)


def _cost(search: Search, batch: Tried) -> int:
    before = batch.region.layout.work
    tried(batch.region, search.claim, batch.region.drawer.trends())
    return batch.region.layout.work - before
