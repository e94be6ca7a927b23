"""What a result says of a counterexample: the point, both sides there, and where the claim starts to fail."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypedDict

import numpy as np
import sympy as sp
from mpmath import mpf

from verify.claims.comparison import Numeric
from verify.optimising.edges import Edge, edge
from verify.proofs.kernel.evaluation import PRECISIONS
from verify.proofs.kernel.intervals import Intervals, Value
from verify.proofs.kernel.terms import SYMBOLS, Term, real, replaced, subterms, term
from verify.proofs.printing import text
from verify.proofs.refuting.climbs import Tried, tried
from verify.proofs.refuting.estimates import name_of
from verify.proofs.refuting.points import Inside
from verify.proofs.refuting.search import Search
from verify.proofs.refuting.unknowns import Unknown, names_in

SCALE = "Both sides are shown divided by"
_LONGEST = 10**20  # A term of a recurrence with a larger denominator is shown by its first digits.
_MOST_BOUNDARIES, _EVALUATIONS = 8, 50


class Boundary(TypedDict):
    argument: str
    holds_at: float
    fails_at: float
    text: str


def failure(search: Search, inside: Inside) -> Numeric:
    comparison = search.statement.comparison
    (left, right, difference), scale = _sides(search, inside)

    def details() -> dict[str, object]:
        given = comparison.details() if callable(comparison.details) else comparison.details
        shown = {"Left": f"`{comparison.left}`", "Right": f"`{comparison.right}`"}
        if inside.box:
            shown["At"] = ", ".join(f"{name} = {value}" for name, value in _named_values(search, inside))
        if scale:
            shown[SCALE] = f"10^{scale}"
        return {**shown, **(given or {})}

    is_strict = comparison.relation in ("<", ">") and not search.examiner.is_tolerant
    return Numeric(
        comparison.relation, left, right, details=details, difference=difference, fails_at_tie=is_strict
    )


def in_order(search: Search, entries: Sequence[Term]) -> list[Term]:
    """The sizes, the other variables, and then each sequence by its indices."""

    def place(x: Term) -> tuple[bool, bool, str, list[Fraction]]:
        is_size = search.space.unknowns[name_of(x)].is_size
        return bool(x.parts), not is_size, str(x.label), [index.value or Fraction(0) for index in x.parts]

    return sorted(entries, key=place)


def value_of(search: Search, inside: Inside, x: Term) -> sp.Expr:
    """An irrational value is given by the formula that it was solved with, or else by 15 digits."""
    value = inside.box[x]
    if isinstance(value, Fraction):
        is_long = x.parts and name_of(x) in search.space.solved and value.denominator > _LONGEST
        return sp.Float(sp.Rational(value), 15) if is_long else sp.Rational(value)
    digits = sp.Float(sp.Rational(value[0]), 15)
    exact = {y: term(v) for y, v in inside.point.items() if y is x or isinstance(inside.box[y], Fraction)}
    for move in (move for stage in search.space.stages for move in stage.moves if move.target is x):
        if not names_in(formula := replaced(move.value, exact)):
            closed = sp.sympify(text(formula))
            if closed.is_number and abs(closed.evalf(40) - sp.Rational(value[0])) <= 1e-30 * abs(digits):
                return closed
    return digits


def boundaries(search: Search, at: Tried) -> Iterator[Boundary]:
    """For each variable and direction, a nearby place where the claim holds, all else being equal."""
    slots = [slot for slot in at.region.slots if not slot.block.shape]
    free = [(unknown, block) for unknown, block in slots if name_of(unknown.use) not in search.space.solved]
    others = ", with the other symbols as in the witness" if len(search.space.unknowns) > 1 else ""
    for unknown, block in free[:_MOST_BOUNDARIES]:
        name = text(unknown.use)
        for end in (unknown.low, unknown.high):
            if pair := _boundary(search, at, unknown, block.start, end):
                fails_at, holds_at = (int(x) if x % 1 == 0 and abs(x) < 2**53 else float(x) for x in pair)
                sentence = f"It fails at `{name} = {fails_at}` and holds at `{name} = {holds_at}`{others}."
                yield Boundary(argument=name, holds_at=holds_at, fails_at=fails_at, text=sentence)


def _boundary(
    search: Search, at: Tried, unknown: Unknown, row: int, end: float
) -> tuple[float, float] | None:
    region, column = at.region, at.points[:, 0]
    kept = np.ones(len(column), bool)
    for name in search.space.solved:
        kept[region.layout.blocks[name].span] = False
    doubt = 1e-5 if search.has_long_sums else 0.0  # The intervals of a long sum are that wide.

    def moved(value: float) -> Tried | None:
        wanted = column.copy()
        wanted[row] = value
        point = tried(region, search.claim, wanted[:, None])
        return point if (point.points[kept, 0] == wanted[kept]).all() and point.height >= -1 else None

    def fails(value: float) -> bool | None:
        if (point := moved(value)) is None:
            return None
        at_most = region.scores(search.claim, point.points, caution=-1).relative[0]
        return True if point.height > doubt else False if at_most < 1e-9 * (doubt == 0) - doubt else None

    def is_confirmed(value: float, holds: bool) -> bool:
        point = moved(value)
        return bool(point and search.shows(point, holds))

    start = float(column[row])
    found: Edge[int] | Edge[float] | None
    if unknown.is_whole:
        found = edge(fails, int(start), int(unknown.clipped(np.array(end))), _EVALUATIONS)
    else:
        found = edge(fails, start, end, _EVALUATIONS)
    if found and is_confirmed(found.fails_at, False) and is_confirmed(found.holds_at, True):
        return found.fails_at, found.holds_at
    return None


def _named_values(search: Search, inside: Inside) -> Iterator[tuple[str, object]]:
    """A matrix is shown whole, if all of it was read."""
    evaluation, entries = search.examiner.evaluation(inside, PRECISIONS[0]), dict(inside.box)
    matrices = {}
    for m in (unknown.use for unknown in search.space.unknowns.values() if unknown.use.sort == "m"):
        if not all(x in entries for x in subterms(*m.shape) if x.head in SYMBOLS):
            continue
        rows, columns = (range(int(evaluation.exactly(size))) for size in m.shape)
        places = [[real(str(m.label), i, j) for j in columns] for i in rows]
        if all(x in entries for row in places for x in row):
            matrices[str(m.label)] = (
                f"Matrix({[[value_of(search, inside, x) for x in row] for row in places]})"
            )
    for x in in_order(search, list(entries)):
        if len(x.parts) != 2 or x.label not in matrices:
            yield _written(search, x), value_of(search, inside, x)
    yield from sorted(matrices.items())


def _written(search: Search, x: Term) -> str:
    is_call = x.parts and search.statement.written(x).is_Function
    return f"{x.label}({', '.join(map(text, x.parts))})" if is_call else text(x)


def _sides(search: Search, inside: Inside) -> tuple[list[float], int]:
    """Left, right and their difference, after division by a power of 10 if floats could not hold them."""
    statement, least = search.statement, 0 if search.has_long_sums or search.space.has_sequences else 1
    evaluations = (search.examiner.evaluation(inside, bits) for bits in PRECISIONS[least:])
    evaluation = next(each for each in evaluations if each.truth(statement.claim) is False)
    arithmetic, mp = evaluation.arithmetic, evaluation.arithmetic.mp
    sides = statement.left, statement.right, statement.left - statement.right
    left, right, gap = (_known_digits(arithmetic, evaluation(side)) for side in sides)
    digits = int(mp.log10(max(abs(left), abs(right)) or 1))
    unit = mp.mpf(10) ** (scale := digits if abs(digits) > 300 else 0)
    difference = float(gap / unit) or math.ulp(0) * int(mp.sign(gap))
    return [float(left / unit), float(right / unit), difference], scale


def _known_digits(arithmetic: Intervals, value: Value) -> mpf:
    """The middle of its interval. That of a long sum is wide, so only the digits that it fixes are kept."""
    (low, high), mp = arithmetic.ends(value), arithmetic.mp
    middle = (low + high) / 2
    if high - low <= abs(middle) * 1e-17 or low <= 0 <= high:
        return middle
    return mp.mpf(mp.nstr(middle, max(1, int(mp.log10(abs(middle) / (high - low))) + 1)))
