"""Departures that many algorithms share. A failure is put down to those that explain the learner's runs."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import hcb
from verify.conformance.algorithm import Maker

SCALES = {
    "the {} is lost": 0.0,
    "the {} is doubled": 2.0,
    "the {} is halved": 0.5,
    "the {} is sqrt(2) times too large": 2**0.5,
    "the {} is sqrt(2) times too small": 0.5**0.5,
}
LOGS = {"log10 is used for the natural log": math.log(10), "log2 is used for the natural log": math.log(2)}


class Forgetful:
    """A reference that misses every second update. It is also the usual control."""

    lost = False  # Its choices soon differ from the learner's, and that must not end the run.

    def __init__(self, make: Maker, spec: Any, kept: int = 1, clocked: int = 0) -> None:
        """Calls are `kept` if odd (1) or if even (0). If `clocked`, a missed round still counts toward t."""
        self.reference, self.calls, self.kept, self.clocked = make(spec), 0, kept, clocked

    def update(self, *round: Any) -> None:
        self.calls += 1
        if self.calls % 2 == self.kept:
            self.reference.update(*round)
        elif self.clocked and "t" in vars(self.reference):
            self.reference.t += 1

    def __getattr__(self, name: str) -> Any:
        return getattr(self.reference, name)


def forgetful(make: Maker) -> dict[str, list[Maker]]:
    ways = [partial(Forgetful, make, kept=kept, clocked=clocked) for kept in (1, 0) for clocked in (0, 1)]
    return {"every second update is dropped": list(ways)}


class Biased:
    """The control of a randomised reference: in a fifth of the rounds it plays the first action."""

    def __init__(self, make: Maker, spec: Any) -> None:
        self.reference = make(spec)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.reference, name)
        if name == "chances":
            return lambda context: 0.8 * (p := found(context)) + 0.2 * (np.arange(len(p)) == 0)
        if name == "draw":
            return lambda context, rng: (draws := found(context, rng)) * (rng.random(len(draws)) < 0.8)
        return found


def retuned(make: Maker, **changes: Callable[[Any], float]) -> Maker:
    """The reference with other values of some parameters, each a function of the spec."""
    return lambda spec: make(hcb.Spec(**vars(spec) | {key: change(spec) for key, change in changes.items()}))
