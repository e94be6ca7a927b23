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
from verify.proofs.refuting.points import Inside
from verify.proofs.refuting.search import Search

BITS = 100  # Of the intervals. More would tighten a long sum, and take longer.
BATCHES = 2  # So many of the best sizes are examined, each at these ranks until a point serves.
RANKS = (0, 1, 4, 16, 64, 256, 1024, 2048)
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
        best = sorted(search.seen.values(), key=lambda batch: -batch.height)[:BATCHES]
        ratios = [ratio for batch in best for ratio in _confirmed(batch, search, scale)]
    return _rounded_down(max(ratios)) if ratios else None


def _confirmed(batch: Tried, search: Search, scale: Fraction) -> list[Fraction]:
    """At its best point that intervals can judge. The very best may have right = 0, or too long a sum."""
    ratios: list[Fraction] = []

    def note(inside: Inside) -> bool:
        with contextlib.suppress(Undefined):
            ratios.append(_ratio_at(inside, search, scale))
        return False  # So the point is read in every way: a jump may lie between two readings.

    ranked = batch.best(int((batch.relative >= -1).sum()))
    for rank in RANKS:
        if rank < len(ranked.relative) and not ratios:
            search.examined(ranked.picked([rank]), note)
    return ratios


def _ratio_at(inside: Inside, search: Search, scale: Fraction) -> Fraction:
    """A lower bound on it."""
    evaluation = search.examiner.evaluation(inside, BITS)
    lefts, scaled = (evaluation.arithmetic.fractions(evaluation(side)) for side in search.claim.parts)
    rights = [end / scale for end in scaled]
    if min(rights) <= 0:
        raise Undefined
    return min(left / right for left in lefts for right in rights)


def _rounded_down(ratio: Fraction) -> Fraction:
    if ratio.denominator < 10**DIGITS:
        return ratio
    unit = Fraction(10) ** (magnitude(ratio) - DIGITS)
    return ratio // unit * unit


def magnitude(number: Fraction) -> int:
    """The power of 10 of its first digit, to within 1. It is not 0."""
    return math.floor(math.log10(abs(number.numerator)) - math.log10(number.denominator))
