"""How large the ratio of two sides gets."""

import contextlib
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import numpy as np

from verify.proofs.kernel.evaluation import PRECISIONS
from verify.proofs.kernel.intervals import Undefined
from verify.proofs.reading.statement import Statement
from verify.proofs.refuting.exact import Point
from verify.proofs.refuting.search import Search

_EXAMINED = 3  # The best points of each size, of which the best few sizes are taken.


class Ratio(NamedTuple):
    low: Fraction  # Intervals show that the ratio is at least this, at the point.
    point: Point


@np.errstate(all="ignore")
def largest_ratio(statement: Statement) -> Ratio | None:
    """Of the lesser side of an inequality to its greater side, where that is positive."""
    search = Search(statement)
    search.enough = np.inf
    for batch in chain(search.glance(), search.climbs()):
        search.note(batch)
    left, right = statement.claim.parts
    ratios = []
    for batch in sorted(search.seen.values(), key=lambda batch: -batch.height)[:_EXAMINED]:
        order = np.argsort(-np.where(batch.relative < 1, batch.relative, -0.999), kind="stable")
        for place in [*order[:_EXAMINED], *np.flatnonzero(batch.relative >= -1)[:1], batch.relative.argmax()]:
            if inside := search.examined(batch.picked([place]), lambda _: True):
                evaluation = search.examiner.evaluation(inside, PRECISIONS[0])
                with contextlib.suppress(Undefined):
                    if evaluation.arithmetic.ends(evaluation(right))[0] > 0:
                        ratios.append(
                            Ratio(evaluation.arithmetic.fractions(evaluation(left / right))[0], inside.point)
                        )
    return max(ratios, key=lambda ratio: ratio.low, default=None)
