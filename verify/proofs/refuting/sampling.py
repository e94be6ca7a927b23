"""A quick look at a goal in floats, so that the search for a proof wastes no time on a false one."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from hcb.maths.arrays import Floats
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import SYMBOLS, Term, negation, subterms
from verify.proofs.refuting.estimates import Estimate, Mask, Name, name_of
from verify.proofs.refuting.regions import Region, Sizes, Space
from verify.proofs.refuting.unknowns import names_in, sizes_of

_SHAKE = 1e-11  # Far above rounding, so that what still fails fails clearly.
_DRAWN, _KEPT = 400, 200  # Points, shared among the sizes.
_MOST_TERMS = 100
_WIDEST_RATIO = 1e7


class Sampler:
    """It keeps a sample for each set of hypotheses."""

    def __init__(self) -> None:
        self._samples: dict[tuple[object, ...], list[Estimate]] = {}

    def looks_false(self, goal: Goal) -> bool:
        """Whether floats clearly show a point that meets the hypotheses and breaks the claim."""
        uses = (u for u in subterms(goal.claim) if u.head in (*SYMBOLS, "matrix"))
        key = goal.given, frozenset((u.head, name_of(u), u.shape) for u in uses), _sizes_in(goal.claim)
        with np.errstate(all="ignore"):
            if key not in self._samples:
                self._samples[key] = list(_samples(goal))
            return any(_shows(negation(goal.claim), estimate) for estimate in self._samples[key])


def _sizes_in(claim: Term) -> frozenset[Name]:
    return names_in(*(size for u in subterms(claim) for size in sizes_of(u)))


def _shows(formula: Term, estimate: Estimate) -> bool:
    estimate.layout.is_coarse = False
    return bool((estimate.violation(formula) == 0).any()) and not estimate.layout.is_coarse


def _samples(goal: Goal) -> Iterator[Estimate]:
    """A table gives a value to every term of its sequence, so a sample serves other claims too."""
    space = Space(goal.claim, goal.given, {})
    chosen = _telling_sizes(space)
    for region in (Region(space, each, is_wild=False) for each in chosen):
        if region.terms > _MOST_TERMS:
            return
        points = region.repaired(region.sample(_DRAWN // len(chosen)))
        is_inside = region.outside(Estimate(points, region.layout, _SHAKE)) == 0
        if region.layout.solved:
            is_inside &= _is_of_one_scale(points)
        if is_inside.any() and not region.layout.is_coarse:
            kept = points[:, is_inside][:, :_KEPT]
            yield Estimate(kept, region.layout, _SHAKE)


def _telling_sizes(space: Space) -> list[Sizes]:
    """The smallest, at which ranges are empty or have one term, and one at which each has a few more."""
    smallest, more = space.small_sizes[:1], 2 if len(space.sizes) == 1 else 1
    larger = (sizes for sizes in space.small_sizes if (np.subtract(sizes, smallest[0]) >= more).all())
    return list(dict.fromkeys([*smallest, *islice(chain(larger, space.small_sizes[2:]), 1)]))


def _is_of_one_scale(points: Floats) -> Mask:
    """The root of an equation is off by the rounding of its largest term, which can swamp a small one."""
    sizes = abs(points)
    return np.asarray(((sizes == 0) | (sizes * _WIDEST_RATIO >= sizes.max(axis=0))).all(axis=0))
