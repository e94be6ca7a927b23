"""A discounted MDP in compiled form, and what passes between it and a learner."""

import reprlib
from typing import Any, NamedTuple

import numpy as np

from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints
from hcb.maths.stream import Stream
from hcb.problems.episodic_environment import SparseRows, draw
from hcb.protocol.inputs import integer, real, switch
from hcb.protocol.interface import Interface, Slot, shared
from hcb.protocol.spec import Spec

NEXT_STATE, REWARD, TERMINATED, TRUNCATED = range(4)  # Compiled code holds a step's feedback in one array.


def discounted_interface(spec: Spec) -> Interface:
    """The context is the state, and feedback is (next_state, reward, terminated, truncated)."""
    return _interface(spec.states, spec.actions)


@shared
def _interface(states: int, actions: int) -> Interface:
    return Interface(
        "discounted",
        Slot((), int, 0, actions - 1),
        _StepSlot((4,), float, 0, states - 1, unpack=_as_tuple),
        lambda state, action: True,  # The slot's range is all that there is to check.
        f"an action below {actions}",
        read_context=lambda state: integer("the state", state, 0, states - 1),
    )


class _StepSlot(Slot):
    """Its range is that of the next state."""

    def read(self, key: str, given: Any) -> Floats:
        try:
            state, reward, terminated, truncated = given
        except (TypeError, ValueError):
            form = "(next_state, reward, terminated, truncated)"
            raise InputError(f"{key} must be {form}, not {reprlib.repr(given)}") from None
        numbers = integer("next_state", state, 0, int(self.high)), real("reward", reward)
        return np.array([*numbers, switch("terminated", terminated), switch("truncated", truncated)], float)


def _as_tuple(step: Floats) -> tuple[int, float, bool, bool]:
    return int(step[NEXT_STATE]), float(step[REWARD]), bool(step[TERMINATED]), bool(step[TRUNCATED])


@jit
class DiscountedEnvironment(NamedTuple):
    start: SparseRows
    transitions: SparseRows  # For each state and action, a distribution over the rows of `outcomes`.
    outcomes: Floats  # (outcomes, 3): the next state, the reward, and whether it terminates
    gaps: Floats  # V* - Q*, as (states, actions)
    limit: int  # Or 0.
    elapsed: Ints  # The steps of this episode.
    step: Floats  # The latest feedback.

    def context(self, t: int, stream: Stream) -> int:
        return int(self.step[NEXT_STATE]) if self.elapsed[0] else draw(self.start, 0, stream)

    def allows(self, state: int, action: int) -> bool:
        return 0 <= action < self.gaps.shape[1]

    def feedback(self, state: int, action: int, stream: Stream) -> Floats:
        outcome = draw(self.transitions, state * self.gaps.shape[1] + action, stream)
        for part in range(TRUNCATED):
            self.step[part] = self.outcomes[outcome, part]
        self.elapsed[0] += 1
        self.step[TRUNCATED] = self.elapsed[0] == self.limit
        if self.step[TERMINATED] or self.step[TRUNCATED]:
            self.elapsed[0] = 0
        return self.step

    def regret(self, state: int, action: int, violation: Floats) -> float:
        return self.gaps[state, action]  # type: ignore[no-any-return]
