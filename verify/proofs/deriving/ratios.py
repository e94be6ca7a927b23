"""The largest ratio of two sides that the search for counterexamples finds, confirmed by intervals."""

import contextlib
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import sympy as sp

from verify.claims.comparison import Symbolic
from verify.proofs.kernel.intervals import Undefined
from verify.proofs.reading import statement
from verify.proofs.refuting.climbs import Tried
from verify.proofs.refuting.search import Search

BITS = 200  # Of the intervals. The search is drawn to points at which digits cancel.
BATCHES, POINTS = 3, 2  # So many of the best points of so many of the best batches are confirmed.
DIGITS = 9  # To which an irrational or long ratio is rounded down.


def largest_ratio(question: Symbolic, near: Fraction, thoroughly: bool) -> Fraction | None:
    """Of left to right, at a point where right is positive. Ratios are told apart best around `near`."""
    scale = near or Fraction(1)
    search = Search(
        statement.read(replace(question, relation="<=", right=sp.Rational(scale) * question.right))
    )
    search.enough = math.inf
    with np.errstate(all="ignore"):
        for batch in search.climbs() if thoroughly else search.glance():
            search.note(batch)
        inside = [batch for batch in search.seen.values() if batch.height >= -1]
        best = sorted(inside, key=lambda batch: -batch.height)[:BATCHES]
        leaders = [batch.best(POINTS) for batch in best]
        points = [batch.picked([place]) for batch in leaders for place in range(len(batch.relative))]
        ratios = [ratio for point in points if (ratio := _ratio_at(point, search, scale)) is not None]
    return _rounded_down(max(ratios)) if ratios else None


def _ratio_at(point: Tried, search: Search, scale: Fraction) -> Fraction | None:
    """A lower bound on it."""
    inside = search.examined(point, lambda _: True)
    if inside is None:
        return None
    evaluation = search.examiner.evaluation(inside, BITS)
    with contextlib.suppress(Undefined):
        lefts, scaled = (evaluation.arithmetic.fractions(evaluation(side)) for side in search.claim.parts)
        rights = [end / scale for end in scaled]
        if min(rights) > 0:
            return min(left / right for left in lefts for right in rights)
    return None


def _rounded_down(ratio: Fraction) -> Fraction:
    if ratio.denominator < 10**DIGITS:
        return ratio
    unit = Fraction(10) ** (magnitude(ratio) - DIGITS)
    return ratio // unit * unit


def magnitude(number: Fraction) -> int:
    """The power of 10 of its first digit, to within 1. It is not 0."""
    return math.floor(math.log10(abs(number.numerator)) - math.log10(number.denominator))
