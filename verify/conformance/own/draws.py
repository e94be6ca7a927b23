"""A user's randomised reference, of which only `select` and `update` are known."""

import contextlib
import io
import pickle
import random
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

import hcb
from verify.conformance.bandit.randomised import Tally, first_equal, tie_with_best
from verify.conformance.decisions import Array, Game
from verify.conformance.guard import Guarded, copy_of
from verify.conformance.own.scores import blamed

TWINS = 15  # Each is the user's Python, and fewer twins over more rounds show more for the same time.
MAX_REDRAWS = 3000
_SHARED = np.random.Generator, np.random.RandomState, random.Random, type, FunctionType, ModuleType, hcb.Spec


class Sampled:
    """Twins, each with its own generator, draw an action each and are all told the learner's.

    That misleads a reference that notes what it drew, as EXP3 may note the draw's p. So with `copies`, every
    round starts from copies of one that drew as the learner did. They share its generators.
    """

    def __init__(self, make: Callable[..., Any], copies: bool, spec: Any) -> None:
        self.make, self.copies = make, copies

    def join(self, game: Game) -> None:
        seed, self.tally = game.case["seed"], Tally(game.spec) if game.kind == "bandit" else None
        with blamed():
            self.guard = Guarded(self.make, game, seed, "reference", stream=7)
            others = [] if self.copies else [self.guard.build(seed, 7, i) for i in range(1, TWINS)]
        self.twins = [self.guard.learner, *others]

    def ties(self, context: Any, tie: float) -> Array:
        """Its way of choosing among equal best means, or equal rows, is not binding."""
        return tie_with_best(self.tally.m, tie) if self.tally else first_equal(context)

    def draw(self, context: Any, rng: np.random.Generator) -> Array:
        if self.copies:
            self.context, self.original = context, Snapshot(self.twins[0])
            self.twins = [self.original.copy() for _ in range(TWINS)]
        self.drawn = self.select(self.twins, context)
        return self.drawn

    def select(self, twins: list[Any], context: Any) -> list[int]:
        with blamed():
            given = self.guard.call("select", lambda: [np.asarray(t.select(copy_of(context))) for t in twins])
            return [self.guard.valid(context, action) for action in given]

    def played(self, action: int) -> None:
        for _ in range(MAX_REDRAWS // TWINS * self.copies):
            if action in self.drawn:
                self.twins = [self.twins[self.drawn.index(action)]]
                return
            self.twins = [self.original.copy() for _ in range(TWINS)]
            self.drawn = self.select(self.twins, self.context)
        if self.copies:  # It all but never plays that, so any copy will do.
            self.twins = self.twins[:1]

    def update(self, context: Any, action: int, reward: float) -> None:
        if self.tally:
            self.tally.update(context, action, reward)
        with blamed():
            self.guard.call(
                "update", lambda: [t.update(copy_of(context), action, reward) for t in self.twins]
            )


class Snapshot:
    """An object's state, apart from its generators and code."""

    def __init__(self, learner: Any) -> None:
        self.shared: list[Any] = []
        pickler = _Pickler(buffer := io.BytesIO())
        pickler.shared = self.shared
        pickler.dump(learner)
        self.state = buffer.getvalue()

    def copy(self) -> Any:
        unpickler = _Unpickler(io.BytesIO(self.state))
        unpickler.shared = self.shared
        return unpickler.load()


class _Pickler(pickle.Pickler):
    shared: list[Any]

    def persistent_id(self, item: Any) -> int | None:
        if not isinstance(item, _SHARED):
            return None
        self.shared.append(item)
        return len(self.shared) - 1


class _Unpickler(pickle.Unpickler):
    shared: list[Any]

    def persistent_load(self, key: int) -> Any:
        return self.shared[key]


def needs_copies(twins: Sampled, context: Any) -> bool:
    """Whether copies of one state draw apart, and keep a trace of what they drew."""
    with contextlib.suppress(Exception):  # What cannot be copied is left to twins.
        before = Snapshot(twins.twins[0])
        copies = [before.copy() for _ in range(4 * TWINS)]
        return len(set(twins.select(copies, context))) > 1 and len({Snapshot(c).state for c in copies}) > 1
    return False
