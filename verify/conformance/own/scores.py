"""A user's reference that shows the scores that it maximises."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from verify.conformance.decisions import Array, Game, Round
from verify.conformance.guard import Fault, Guarded, Hang
from verify.errors import UsageError


class Unfit(UsageError):
    """The reference broke the protocol."""


@dataclass(frozen=True)
class Manner:
    """How a reference must be called for its scores to explain its own play."""

    keeps: Literal["nothing", "a clock", "its choices"] = "nothing"  # In `select`.
    selects_first: bool = False  # Whether `select` changes its scores before it maximises them.
    constrained: bool = True  # On trees.


class Scored:
    """The user's reference, as a game expects one. Its faults are not the checked learner's.

    Its `select` is called once a round. If it keeps its choices there, it is `lost` once they are not the
    learner's.
    """

    manners: ClassVar[tuple[Manner, ...]] = Manner(), Manner("its choices"), Manner("its choices", True)

    def __init__(self, make: Callable[..., Any], manner: Manner, spec: Any, selects: bool = True) -> None:
        self.make, self.manner, self.spec, self.selects = make, manner, spec, selects
        self.selects_first, self.lost = manner.selects_first, False
        self.history: list[tuple[Any, ...]] = []

    def join(self, game: Game) -> None:
        self.game = game
        with blamed():
            self.guarded = Guarded(self.make, game, 0, "reference")
            self.selects = self.selects and self.guarded.has("select")

    def has_scores(self) -> bool:
        return self.guarded.has("upper_bounds")

    def upper_bounds(self, context: Any) -> Array:
        with blamed():
            return self.guarded.upper_bounds(context)

    def begin(self, round: Round) -> None:
        self.context = round.context
        if self.selects and self.selects_first:
            self._select()

    def played(self, action: Any) -> None:
        if not self.selects:
            return
        if not self.selects_first:
            self._select()
        if np.array_equal(np.unique(self.chosen), np.unique(action)):
            return
        if self.manner.keeps == "its choices":
            self.lost, self.selects = True, False
        elif self.manner.keeps == "nothing":
            self._forget_selects()

    def update(self, *round: Any) -> None:
        self.history.append(round)
        if not self.lost:  # It may have no record of an action that it did not choose.
            with blamed():
                self.guarded.update(*round)

    def _select(self) -> None:
        with blamed():
            self.chosen = self.guarded.select(self.context)

    def _forget_selects(self) -> None:
        """It needs no `select`, but may be misled by one that is answered with another action."""
        with blamed():
            self.guarded, self.selects = Guarded(self.make, self.game, 0, "reference"), False
            for round in self.history:
                self.guarded.update(*round)


@contextmanager
def blamed() -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise (UsageError if isinstance(fault, Hang) else Unfit)(str(fault)) from fault
