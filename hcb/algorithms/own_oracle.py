"""CUCB-MT with a user's own joint oracle."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hcb.algorithms.parts.estimates import Vectors, new_vectors, observe_vectors
from hcb.algorithms.parts.multivariant import CucbMt
from hcb.errors import InputError
from hcb.maths.arrays import Floats, Ints
from hcb.problems.multivariant import UNOBSERVED, multivariant_interface
from hcb.protocol.online import Factory, Learner
from hcb.protocol.spec import Spec

Oracle = Callable[[Floats, Floats, Spec], ArrayLike]


def cucb_mt_with(oracle: Oracle) -> Factory:
    """The factory of CUCB-MT with your own joint oracle, for an `hcb.Multivariant` problem.

    The learner keeps each arm's count N and mean outcome. In each round it plays `oracle(counts, means,
    spec)`, and then updates every arm that was triggered. `counts` is (arms,), and `means` is (arms, dim),
    with zeros while an arm is unseen. The oracle owns the confidence region: it returns an action that is
    best, or nearly so, under the best means in that region.

    >>> import hcb
    >>> make = hcb.cucb_mt_with(lambda counts, means, spec: [means[:, 0].argmax()])
    >>> learner = make(hcb.Spec(arms=2, dim=2, k=1), None)
    >>> learner.update(None, [1], [[-1, -1], [1, 0]])  # Only arm 1 was triggered.
    >>> int(learner.select(None)[0])
    1
    """
    if not callable(oracle):
        raise InputError(f"the oracle must be a function of counts, means and spec, not {oracle!r}")

    def cucb_mt(spec: Spec, rng: np.random.Generator) -> Learner:
        if not all(hasattr(spec, size) for size in ("arms", "dim", "k")):
            raise InputError("CUCB-MT with your own oracle plays an hcb.Multivariant problem")
        return CucbMt(new_vectors(spec.arms, spec.dim), OwnOracle(oracle, spec))

    return cucb_mt


@dataclass(frozen=True)
class OwnOracle:
    oracle: Oracle
    spec: Spec

    def solve(self, seen: Vectors, context: None) -> tuple[ArrayLike, None]:
        return self.oracle(seen.counts.copy(), seen.means.copy(), self.spec), None

    def trigger(self, seen: Vectors, action: Ints, feedback: ArrayLike) -> None:
        slot = multivariant_interface(self.spec.arms, self.spec.dim, self.spec.k).feedback
        outcomes = slot.read("feedback", feedback)
        triggered = np.flatnonzero(outcomes[:, 0] != UNOBSERVED)
        observe_vectors(seen, triggered, outcomes[triggered])
