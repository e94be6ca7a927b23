"""A user's randomised reference, of which only `select` and `update` need be known."""

import contextlib
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from verify.conformance.decisions import SINGLE, Array, Game, Round
from verify.conformance.guard import Guarded, copy_of
from verify.conformance.own.scores import blamed
from verify.conformance.own.snapshot import Snapshot

TWINS = 15  # Each is the user's Python, and fewer twins over more rounds show more for the same time.
MAX_REDRAWS = 3000
MAGNIFIED = 100  # How much a reference's probabilities may magnify rounding, as a low temperature does.


class Sampled:
    """Twins, each with its own generator, draw an action each and are all told the learner's.

    That misleads a reference that notes what it drew, as EXP3 may note the draw's p. So with `copies`, every
    round starts from copies of one that drew as the learner did. They share its generators.

    One that `states` its probabilities needs no twins, and has `chances`. Each family says which actions tie.
    """

    must_draw: ClassVar[bool] = True  # False where a reference that plays alike from every rng is one too.

    def __init__(self, make: Callable[..., Any], copies: bool, states: bool, spec: Any) -> None:
        self.make, self.copies, self.spec, self.updates = make, copies, spec, 0
        self.states, self.count = states, 1 if states else TWINS
        if states:
            self.chances = lambda context: self.stated / self.stated.sum()

    def join(self, game: Game) -> None:
        seed = game.case["seed"]
        with blamed():
            self.guard = Guarded(self.make, game, seed, "reference", stream=7)
            others = [] if self.copies else [self.guard.build(seed, 7, i) for i in range(1, self.count)]
        self.twins = [self.guard.learner, *others]

    def ties(self, context: Any, tie: float) -> Array:
        raise NotImplementedError

    def begin(self, round: Round) -> None:
        self.context, self.guard.learner = round.context, self.twins[0]
        if self.states:
            with blamed():
                self.stated = self.guard.probabilities(round.context)
        if self.copies:
            self.original = Snapshot(self.twins[0])
            self.twins = [self.original.copy() for _ in range(self.count)]
        self.drawn = self.select(self.twins, round.context)

    def draw(self, context: Any, rng: np.random.Generator) -> Array:
        return self.drawn

    def doubt(self) -> float:
        return MAGNIFIED * SINGLE * (8 + self.updates)

    def select(self, twins: list[Any], context: Any) -> list[int]:
        with blamed():
            given = self.guard.call("select", lambda: [np.asarray(t.select(copy_of(context))) for t in twins])
            return [self.guard.valid(context, action) for action in given]

    def played(self, action: int) -> None:
        for _ in range(MAX_REDRAWS // self.count * self.copies):
            if action in self.drawn:
                self.twins = [self.twins[self.drawn.index(action)]]
                return
            self.twins = [self.original.copy() for _ in range(self.count)]
            self.drawn = self.select(self.twins, self.context)
        if self.copies:  # It all but never plays that, so any copy will do.
            self.twins = self.twins[:1]

    def update(self, context: Any, action: int, feedback: Any) -> None:
        self.updates += 1
        with blamed():
            self.guard.call(
                "update", lambda: [t.update(copy_of(context), action, feedback) for t in self.twins]
            )


def needs_copies(twins: Sampled, context: Any) -> bool:
    """Whether copies of one state draw apart, and keep a trace of what they drew."""
    with contextlib.suppress(Exception):  # What cannot be copied is left to twins.
        before = Snapshot(twins.twins[0])
        copies = [before.copy() for _ in range(4 * TWINS)]
        return len(set(twins.select(copies, context))) > 1 and len({Snapshot(c).state for c in copies}) > 1
    return False


def draws_in_update(twins: Sampled, round: Round) -> bool:
    """Whether copies of one state differ after the same update."""
    with contextlib.suppress(Exception):
        before = Snapshot(twins.twins[0])
        copies = [before.copy() for _ in range(TWINS)]
        twins.guard.call(
            "update", lambda: [c.update(copy_of(round.context), round.action, round.feedback) for c in copies]
        )
        return len({Snapshot(copy).state for copy in copies}) > 1
    return False
