"""The largest ratio of two sides that the search for counterexamples finds, confirmed by intervals."""

import contextlib
import math
from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np
import sympy as sp

from verify.claims.comparison import Symbolic
from verify.proofs.kernel.intervals import Undefined
from verify.proofs.reading import statement
from verify.proofs.refuting.climbs import Tried
from verify.proofs.refuting.estimates import Estimate
from verify.proofs.refuting.points import Inside
from verify.proofs.refuting.search import Search

BITS, BITS_FOR_SUMS = 200, 72  # Of the intervals. More would tighten a long sum, and take longer.
BATCHES = 2  # So many of the best sizes are examined, each at these ranks until a point serves.
RANKS = (0, 1, 4, 16, 64, 256, 1024, 2048)
DIGITS = 9  # To which an irrational or long ratio is rounded down.


@np.errstate(all="ignore")
def largest_ratio(question: Symbolic, near: Fraction, thoroughly: bool) -> Fraction | None:
    """Of left to right, at a point where right is positive. Ratios are told apart best around `near`."""
    scale = near or Fraction(1)
    search = _searched(replace(question, right=sp.Rational(scale) * question.right), thoroughly)
    ratios = [ratio for batch in _best_batches(search) for ratio in _confirmed(batch, search, scale)]
    return _rounded_down(max(ratios)) if ratios else None


@np.errstate(all="ignore")
def likely_ratio(question: Symbolic) -> float:
    """The largest that a glance in floats shows, with no confirmation. NaN if it shows none."""
    search = _searched(question, thoroughly=False)
    for batch in _best_batches(search):
        estimate = Estimate(batch.best().points, batch.region.layout)
        left, right = (estimate(side).flat[0] for side in search.claim.parts)
        return float(left / right) if right > 0 else math.nan
    return math.nan


def _searched(question: Symbolic, thoroughly: bool) -> Search:
    search = Search(statement.read(replace(question, relation="<=")))
    search.enough = math.inf
    for batch in search.climbs() if thoroughly else search.glance():
        search.note(batch)
    return search


def _best_batches(search: Search) -> list[Tried]:
    inside = [batch for batch in search.seen.values() if batch.height >= -1]
    return sorted(inside, key=lambda batch: -batch.height)[:BATCHES]


def _confirmed(batch: Tried, search: Search, scale: Fraction) -> list[Fraction]:
    """At its best point that intervals can judge. The very best may have right = 0, or too long a sum."""
    ratios: list[Fraction] = []
    ranked = batch.best(int((batch.relative >= -1).sum()))
    for rank in RANKS:
        if rank < len(ranked.relative) and not ratios:
            # Where that is cheap the point is read in every way, since a jump may lie between two readings.
            for inside in islice(search.readings(ranked.picked([rank])), 1 if search.has_long_sums else None):
                with contextlib.suppress(Undefined):
                    ratios.append(_ratio_at(inside, search, scale))
    return ratios


def _ratio_at(inside: Inside, search: Search, scale: Fraction) -> Fraction:
    """A lower bound on it."""
    evaluation = search.examiner.evaluation(inside, BITS_FOR_SUMS if search.has_long_sums else BITS)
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
