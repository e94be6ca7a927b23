"""Look for a counterexample to a statement: at small sizes first, and then up to 200 terms."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import chain, islice, takewhile, tee
from typing import NamedTuple

import numpy as np

from verify.proofs.kernel.terms import RELATIONS, TOTALS, Term, call, le, subterms
from verify.proofs.reading.statement import Statement
from verify.proofs.refuting.climbs import CLEAR, Tried, ascend, swarm, tried
from verify.proofs.refuting.estimates import name_of
from verify.proofs.refuting.points import Examiner, Inside, decimal, snapped, source_in
from verify.proofs.refuting.regions import UNDEFINED, Region, Sizes, Space
from verify.proofs.refuting.unknowns import LARGEST, names_in

SECOND = 200_000_000  # The work that takes about that long.
MOST_TERMS = 260  # Of one table, in the climbs.
RUNGS = (6, 11, 16, 25, 50, 100, 200)
# The shares of work. More of it finds finer failures, and makes giving up slower.
_QUICK, _CONFIRMING = SECOND // 6, 2 * SECOND
_SMALL_SIZES, _LARGE_SIZES, _EVERY_SIZE = SECOND, 2 * SECOND, SECOND // 4
_ONE_RUNG = 2 * SECOND // 3
_FEW_SIZES, _MANY_SIZES = 12, 40  # How many of the smallest are tried at first, and in all.
_FEW_POINTS = 24  # The least sample of a size, however costly it is.
_FIRST_BATCHES = 3
_MOST_FEATURES = 8
_TIE = -1e-15  # The score of sides that are all but equal.


class Found(NamedTuple):
    """A counterexample. `at` is the same point in floats, if the search came upon it there."""

    inside: Inside
    at: Tried | None = None


class Search:
    """Use it with NumPy's warnings turned off. Another seed gives an independent search."""

    def __init__(self, statement: Statement, seed: int = 0) -> None:
        self.statement, self.claim = statement, statement.claim
        floats = {x: float(number.value) for x, number in statement.inexact.items()}
        self.space = Space(self.claim, (*statement.ranges, *statement.hypotheses), floats)
        self.examiner = Examiner(statement, self.space)
        self.region: Callable[[Sizes], Region] = cache(lambda sizes: Region(self.space, sizes, seed))
        self.seen: dict[Sizes, Tried] = {}  # The samples, and the ends of the climbs.
        self.enough = CLEAR
        parts = subterms(self.claim, *statement.hypotheses)
        self.has_long_sums = not self.space.sizes and any(u.head in TOTALS for u in parts)
        self._glance = self.glance()

    def first_look(self) -> Found | None:
        """A failure that floats show plainly, in the first batches of the quick search."""
        failing = (batch for batch in islice(self._glanced(), _FIRST_BATCHES) if batch.height > 0)
        return next(filter(None, map(self.confirmed, failing)), None)

    def quick(self) -> Found | None:
        return self._first(self._glanced())

    def thorough(self) -> Found | None:
        return self._first(self.climbs())

    def example(self) -> Inside | None:
        """A point that meets the hypotheses, at which both sides are defined and real."""
        for batch in self._toward_the_hypotheses():
            order = np.argsort(-np.minimum(batch.relative, -1), kind="stable")
            for place in [*order[:8], *order[8:600:60]][: 3 if batch.region.terms > 50 else None]:
                if inside := next(self.readings(batch.picked([place])), None):
                    return inside
        return None

    def at(self, values: Mapping[tuple[str, tuple[Fraction, ...]], Fraction], fill: bool) -> Inside | None:
        """A point from elsewhere, by names and indices. `fill` makes up the values that it lacks."""

        def source(entry: Term) -> Fraction:
            key = str(entry.label), tuple(index.value or Fraction(0) for index in entry.parts)
            if key in values or not (fill or name_of(entry) in self.space.solved):
                return values[key]
            return snapped(float(self.space.unknowns[name_of(entry)].folded(np.ones(1))[0]))

        return self.examiner.examine(source)

    def located(self, inside: Inside) -> Found:
        """A counterexample that comes from elsewhere, with its place in floats if it has only variables."""
        if self.space.has_sequences or any(abs(value) > LARGEST for value in inside.point.values()):
            return Found(inside)
        region = self.region(())
        column = [[float(inside.point.get(unknown.use, 1))] for unknown, _ in region.slots]
        return Found(inside, tried(region, self.claim, np.array(column).reshape(-1, 1)))

    def readings(self, point: Tried, claim: Term | None = None) -> Iterator[Inside]:
        """The point as fractions, in each way that meets the hypotheses: rounded first, then as it is."""
        column = point.points[:, 0]
        ways: list[Callable[[float], Fraction]] = [snapped, decimal]
        if self.claim.head == "<":  # A tie is a failure, and no climb ends exactly on one.
            ways.append(lambda value: Fraction(value).limit_denominator(100))
        values = column[np.isfinite(column)].tolist()
        for convert in {tuple(map(convert, values)): convert for convert in ways}.values():
            if inside := self.examiner.examine(source_in(point.region, column, convert), claim):
                yield inside

    def shows(self, point: Tried, holds: bool) -> Inside | None:
        """The point as fractions, if intervals show that the claim holds there, or that it fails."""
        return next((inside for inside in self.readings(point) if inside.holds is holds), None)

    def confirmed(self, batch: Tried, claim: Term | None = None) -> Found | None:
        """The first of its suspects at which intervals show a failure. If all hold, it scores them so."""
        limit, is_cleared = (
            min(self.examiner.work + _CONFIRMING // 4, _CONFIRMING),
            not self.examiner.is_tolerant,
        )
        for number, place in enumerate(self._suspects(batch)):
            point = batch.picked([place])
            is_owed = number < 2 and point.height > 0 and self.examiner.work < 2 * _CONFIRMING
            if self.examiner.work > limit and not is_owed:
                is_cleared &= number > 0
                break
            answers = []
            for inside in self.readings(point, claim):
                if inside.holds is False:
                    return Found(inside, point)
                answers.append(inside.holds)
            is_cleared &= point.height <= 0 or any(answers)
        if is_cleared:  # Floats were misled, as they are by an equation that is nearly singular.
            batch.relative[batch.relative > 0] = batch.absolute[batch.absolute > 0] = _TIE
        return None

    def climbs(self) -> Iterator[Tried]:
        """Each batch is to be noted before the next is asked for."""
        if not self.space.sizes:
            yield from self._climbs_without_sizes()
            return
        small = [sizes for sizes in self.space.small_sizes[:_MANY_SIZES] if self._is_small(sizes)]
        for sizes in small:
            yield self.climb(sizes, self.claim, min(_ONE_RUNG // 3, _SMALL_SIZES // len(small)))
        ladders = [self.rungs(ladder, MOST_TERMS) for ladder in self.space.ladders(RUNGS)]
        share = min(_ONE_RUNG, _LARGE_SIZES // max(1, sum(map(len, ladders))))
        for height in range(len(RUNGS)):
            for ladder in (ladder for ladder in ladders if height < len(ladder)):
                below = self.seen[ladder[height - 1]] if height else self.best()
                yield self.climb(ladder[height], self.claim, share, below)
        yield from self._every_size()

    def climb(self, sizes: Sizes, claim: Term, work: int, hint: Tried | None = None) -> Tried:
        """A sample, random climbs from it, and an ascent. `hint` is a good point of another size."""
        region = self.region(sizes)
        begun, is_large = region.layout.work, region.dimension > 40
        points = region.sample(_FEW_POINTS)
        if hint is not None:
            points = np.hstack([points, region.carried(hint.region, hint.best().points[:, 0])])
        found = tried(region, claim, points)
        each = (region.layout.work - begun) // points.shape[1]  # No more than this is the work on a point.
        if each * _FEW_POINTS < work // 2:
            found = found.joined(tried(region, claim, region.sample(60 if is_large else 300)))
        until = begun + work // (3 if is_large else 2)
        found = found.joined(swarm(found, claim, 6 if is_large else 12, 40, until, self.enough))
        if each * region.dimension > 10 * work:
            return found
        return found.joined(ascend(found, claim, begun + work, self.enough))

    def rungs(self, ladder: list[Sizes], most_terms: int) -> list[Sizes]:
        """As far up as its tables stay this small."""
        return list(takewhile(lambda sizes: self.region(sizes).terms <= most_terms, ladder))

    def best(self) -> Tried | None:
        """The point that came nearest to failing, at the smallest size of those that came about as near."""
        top = max((batch.height for batch in self.seen.values()), default=UNDEFINED)
        near = [batch for batch in self.seen.values() if batch.height >= max(-1, top - 1e-4)]
        return min(near, key=lambda batch: batch.region.dimension).best() if near else None

    def note(self, batch: Tried) -> None:
        sizes = batch.region.sizes
        self.seen[sizes] = self.seen[sizes].joined(batch) if sizes in self.seen else batch

    def _first(self, batches: Iterable[Tried]) -> Found | None:
        for batch in batches:
            found = self.confirmed(batch)
            self.note(batch)
            if found:
                return found
        return None

    def _glanced(self) -> Iterator[Tried]:
        """The same batches for every caller, each made when it is first needed."""
        self._glance, batches = tee(self._glance)
        return batches

    def glance(self) -> Iterator[Tried]:
        if not self.space.sizes:
            yield from self._glance_without_sizes()
            return
        work = 0
        for sizes in chain(filter(self._is_small, self.space.small_sizes[:_FEW_SIZES]), self._one_large()):
            region = self.region(sizes)
            yield tried(region, self.claim, region.sample(200 if region.dimension <= 40 else 60))
            if (work := work + region.layout.work) >= _QUICK:
                return

    def _one_large(self) -> Iterator[Sizes]:
        for ladder in self.space.ladders(RUNGS)[:1]:
            yield from self.rungs(ladder, 100)[-1:]

    def _glance_without_sizes(self) -> Iterator[Tried]:
        if not self.space.small_sizes:
            return
        region = self.region(())
        count = 200 if self.has_long_sums or region.dimension > 20 else 3000
        yield (start := tried(region, self.claim, region.sample(count if region.dimension else 1)))
        yield swarm(start, self.claim, 24, 10, region.layout.work + _QUICK // 3, self.enough)

    def _climbs_without_sizes(self) -> Iterator[Tried]:
        region = self.region(())
        if not region.dimension:
            return
        count, chains = (400, 12) if self.has_long_sums or region.dimension > 20 else (3000, 48)
        for _ in range(2):
            until = region.layout.work + _ONE_RUNG
            yield (start := tried(region, self.claim, region.sample(count)))
            yield (ends := swarm(start, self.claim, chains, 45, until, self.enough))
            yield ascend(ends, self.claim, until + _ONE_RUNG // 4, self.enough)
        for feature in list(_features(self.claim))[:_MOST_FEATURES]:
            until = region.layout.work + _ONE_RUNG // 4
            ends = swarm(tried(region, feature, start.points), feature, 12, 25, until, enough=np.inf)
            yield (there := tried(region, self.claim, ends.points))
            yield swarm(there, self.claim, 12, 10, until + _ONE_RUNG // 8, self.enough)

    def _every_size(self) -> Iterator[Tried]:
        """A few plain sequences at each size between the rungs."""
        ways = list(self.space.ways())[: 1 + len(self.space.sizes)]
        for grows, others in ways:
            work = 0
            for length in range(RUNGS[0], RUNGS[-1]):
                sizes = tuple(int(n) for n in np.where(grows, length, others(length)))
                if sizes in self.seen or not self.space.allows(sizes):
                    continue
                region = self.region(sizes)
                if region.terms > MOST_TERMS or work > _EVERY_SIZE // len(ways):
                    break
                yield tried(region, self.claim, region.drawer.trends())
                work += region.layout.work

    def _toward_the_hypotheses(self) -> Iterator[Tried]:
        """Batches that have a point inside, as far as floats can tell, and at last those that do not."""
        yield from (batch for batch in self._glanced() if batch.height >= -1)
        yield from islice((batch for batch in self._glanced() if batch.height < -1), 2)
        defined = le(call("abs", self.claim.parts[0] - self.claim.parts[1]), -1)  # It fails wherever it can.
        candidates = [*self.space.small_sizes[:6], *self.space.small_sizes[6:200:20]]
        for sizes in self.rungs(candidates, 10 * MOST_TERMS):
            if (batch := self.climb(sizes, defined, _SMALL_SIZES // len(candidates))).height >= -1:
                yield batch

    def _is_small(self, sizes: Sizes) -> bool:
        smallest = self.space.small_sizes[0]
        return sizes == smallest or (
            max(sizes) <= max(smallest) + 5 and self.region(sizes).terms <= MOST_TERMS
        )

    def _suspects(self, batch: Tried) -> list[int]:
        scores, is_cheap = batch.relative, not (self.has_long_sums or self.space.has_sequences)
        failing = np.flatnonzero(scores > 0)
        plain = failing[scores[failing] > 1e-6][:2]  # The roundest points come first in a sample.
        best = failing[np.argsort(-scores[failing], kind="stable")]
        suspects = list(dict.fromkeys([*plain, *best[:2], *best[:: max(1, len(best) // 4)]]))
        # Floats lose a small difference between large terms, so some of the roundest points are examined.
        is_unsure = (abs(scores) < 1e-9) | (abs(batch.absolute) < 1e-15) | (scores == UNDEFINED)
        is_strict = self.claim.head == "<"
        unsure = np.flatnonzero(is_unsure[: None if is_strict else 48])
        if batch.region.dimension > (40 if is_strict else 8):
            return suspects
        return [*suspects, *unsure[: 12 if is_cheap else 4 if is_strict else 1]]


def _features(claim: Term) -> Iterator[Term]:
    """Relations whose failure leads into a narrow branch, toward a pole or onto a peak."""
    for u in subterms(claim):
        if u.head == "if":
            for relation in (r for r in subterms(u.parts[0]) if r.head in RELATIONS and not r.loose):
                yield le(0, call("abs", relation.parts[0] - relation.parts[1]))
        if u.head in ("max", "min") and not u.loose:
            yield le(0, call("abs", u.parts[0] - u.parts[-1]))
        if u.loose or not u.parts or u.parts[0].head == "real" or not names_in(u.parts[0]):
            continue
        if u.head == "exp":
            yield le(u.parts[0], 0)
        if u.head in ("abs", "log", "^"):
            yield le(0, call("abs", u.parts[0]))
