"""A user's own multivariant bandit with triggering, and the environment that plays it."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from hcb.errors import InputError
from hcb.maths.arrays import Floats, Ints
from hcb.maths.stream import Stream
from hcb.problems.custom import Custom, Played
from hcb.protocol.inputs import integer, reals
from hcb.protocol.interface import Interface, Slot, shared
from hcb.protocol.spec import MAX_DIM, Spec

UNOBSERVED = -1.0


class Multivariant(Custom):
    """The base of a problem of your own in which an action triggers arms, and each of those shows a vector.

    Give it `arms`, `dim` and `k`. An action is `k` whole numbers from 0, which mean what you like: a set, a
    list or a policy. An arm's outcome is `dim` numbers in [0, 1]. It needs these methods.

    - `outcomes(t, action, rng)`: draw round t's outcomes, as a dict from each triggered arm to its vector.
    - `regret(t, action)`: what that round adds to the regret. It is called after `outcomes`.

    A learner's feedback is an (arms, dim) array, with -1 in the rows of the other arms. Runs are interpreted.
    `hcb.cucb_mt_with` makes a learner for it.

    >>> import hcb
    >>> class Dice(hcb.Multivariant):
    ...     arms, dim, k = 2, 3, 1
    ...     def outcomes(self, t, action, rng):
    ...         return {action[0]: rng.multinomial(1, [0.5, 0.3, 0.2])}
    ...     def regret(self, t, action):
    ...         return 0.0
    >>> least_seen = hcb.cucb_mt_with(lambda counts, means, spec: [counts.argmin()])
    >>> hcb.simulate(least_seen, Dice(), 4, 0, record=True).actions.tolist()
    [[0], [1], [0], [1]]
    """

    _draws: ClassVar[str] = "outcomes"
    k: int

    @property
    def family(self) -> str:
        return "multivariant"

    def _known(self) -> dict[str, Any]:
        for name in ("arms", "dim", "k", "outcomes", "regret"):
            if not hasattr(self, name):
                kind = type(self).__name__
                raise InputError(f"the problem {kind} has no `{name}`: see help(hcb.Multivariant)")
        return {
            "arms": integer("arms", self.arms, 1),
            "dim": integer("dim", self.dim, 1, MAX_DIM),
            "k": integer("k", self.k, 1),
        }

    def _interface(self, spec: Spec) -> Interface:
        return multivariant_interface(spec.arms, spec.dim, spec.k)

    def _player(self) -> type[Played]:
        return TriggeredArms


@shared
def multivariant_interface(arms: int, dim: int, k: int) -> Interface:
    action, feedback = Slot((k,), int, 0), Slot((arms, dim), float, UNOBSERVED, 1)
    return Interface("multivariant", action, feedback, lambda *_: True, f"{k} whole numbers from 0")


class TriggeredArms(Played):
    def context(self, t: int, stream: Stream) -> None:
        self.round = t + 1

    def allows(self, context: None, action: Ints) -> bool:
        return True  # Only the problem knows what an action means, and it may raise.

    def feedback(self, context: None, action: Ints, stream: Stream) -> Floats:
        self.calling = "outcomes"
        drawn = self.problem.outcomes(self.round - 1, action.copy(), self.rng)
        if not isinstance(drawn, Mapping):
            raise InputError(f"it must be a dict from arms to vectors, not {type(drawn).__name__}")
        table = np.full((self.arms, self.problem.dim), UNOBSERVED)
        for arm, outcome in drawn.items():
            vector = reals(f"arm {arm}'s outcome", np.asarray(outcome) * 1.0, 0, 1, low=0, high=1)
            if vector.size != table.shape[1]:
                raise InputError(f"arm {arm}'s outcome must have dim = {table.shape[1]} entries")
            table[integer("an arm", arm, 0, self.arms - 1)] = vector
        self.calling = ""
        return table

    def regret(self, context: None, action: Ints, violation: Floats) -> float:
        return self.loss(action.copy())
