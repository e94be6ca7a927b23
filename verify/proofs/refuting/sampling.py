"""A quick look at a goal in floats, so that the search for a proof wastes no time on a false one."""

import numpy as np

from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import SYMBOLS, Term, negation, subterms
from verify.proofs.refuting.estimates import Block, Estimate, name_of

_SHAKE = 1e-11  # Far above rounding, so that what still fails fails clearly.
_DRAWN, _KEPT = 2000, 300


class Sampler:
    """It keeps a sample for each set of hypotheses."""

    def __init__(self) -> None:
        self._samples: dict[tuple[tuple[Term, ...], tuple[Term, ...]], Estimate | None] = {}

    def looks_false(self, goal: Goal) -> bool:
        """Whether floats clearly show a point that meets the hypotheses and breaks the claim."""
        symbols = (u for u in subterms(*goal.given, goal.claim) if u.head in SYMBOLS)
        key = goal.given, tuple(sorted(symbols, key=lambda u: u.digest))
        with np.errstate(all="ignore"):
            if key not in self._samples:
                self._samples[key] = _sample(*key)
            if (estimate := self._samples[key]) is None:
                return False
            return bool((estimate.violation(negation(goal.claim)) == 0).any()) and not estimate.is_coarse


def _sample(given: tuple[Term, ...], symbols: tuple[Term, ...]) -> Estimate | None:
    if any(x.parts for x in symbols):
        return None
    rng = np.random.default_rng(0)
    shape = len(symbols), _DRAWN
    signs = np.where(rng.random(shape) < 0.4 * rng.integers(2, size=_DRAWN), -1, 1)
    kinds = [rng.random(shape), rng.integers(7, size=shape) / 2, 10 ** rng.uniform(-1.5, 1.5, shape)]
    points = signs * np.choose(rng.integers(3, size=shape), kinds)
    for row, x in zip(points, symbols, strict=True):
        row[:] = np.ceil(row) if x.head == "whole" else row
    blocks = {name_of(x): Block(row) for row, x in enumerate(symbols)}
    estimate = Estimate(points, blocks, {}, _SHAKE)
    inside = sum(map(estimate.violation, given), np.zeros((1, _DRAWN)))[0] == 0
    if estimate.is_coarse or not inside.any():
        return None
    return Estimate(points[:, inside][:, :_KEPT], blocks, {}, _SHAKE)
