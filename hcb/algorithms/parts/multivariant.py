"""The round that CUCB-MT, EVI and OVI share. Each gives it an oracle of its own."""

from typing import Any, NamedTuple

from hcb.algorithms.parts.estimates import Transitions, Vectors
from hcb.jit.compiler import jit


@jit
class CucbMt(NamedTuple):
    """It keeps a count and a mean vector per arm. All that is particular to a family is in the oracle.

    `oracle.solve` gives an action that is best under the best parameters in the confidence region, and its
    bounds. `oracle.trigger` hands `seen` the outcome of each arm that an action triggered.
    """

    seen: Vectors | Transitions
    oracle: Any

    def select(self, context: Any) -> Any:
        return self.oracle.solve(self.seen, context)[0]

    def bounds(self, context: Any) -> Any:
        return self.oracle.solve(self.seen, context)[1]

    def update(self, context: Any, action: Any, feedback: Any) -> None:
        self.oracle.trigger(self.seen, action, feedback)
