"""An instance as a point in a box, for an optimiser to move."""

import math
from typing import Any

import numpy as np

from hcb.maths.arrays import Floats
from verify.search.instances.choices import Choice, simplest
from verify.search.instances.drawing import Instance
from verify.search.trial import Trial

_FARTHEST = 1e12  # How far an unbounded number may be moved, unless it starts further out.


def opened(trial: Trial, instance: Instance) -> Instance:
    """The same instance, with a choice for each number of its seeded problems."""
    closed = [
        (name, c) for name, cs in instance.choices.items() for c in cs if c.role == "opening" and not c.value
    ]
    if not closed:
        return instance
    script = instance.placed
    for name, choice in closed:
        script[name][choice.place] = True
    return trial.redraw(script) or instance


def sizes(trial: Trial, instance: Instance) -> list[tuple[str, Choice]]:
    """Its lengths, and the integers that decide how many choices follow, as in `n = draw(integers())`."""
    found, tested = [], 0
    for name, choices in instance.choices.items():
        for choice in choices:
            value, low, high, place, role = choice
            if role == "length":
                found.append((name, choice))
            elif (
                role == "number" and type(value) is int and low < high and not choice.is_seed and tested < 12
            ):
                script, tested = instance.placed, tested + 1
                script[name][place] = value - 1 if value > low else value + 1
                other = trial.redraw(script)
                if other is not None and len(other.choices[name]) != len(choices):
                    found.append((name, choice))
    return found


class Coordinates:
    """The numbers of an instance, its sizes and options held fixed. A step of 0.3 is a large one.

    A coordinate is linear in its number on a narrow range, and logarithmic on one that spans decades.
    """

    def __init__(self, trial: Trial, instance: Instance) -> None:
        self.trial, instance = trial, opened(trial, instance)
        held = {(name, choice.place) for name, choice in sizes(trial, instance)}
        self.script = instance.placed
        self.numbers = [
            (name, c)
            for name, choices in instance.choices.items()
            for c in choices
            if c.role == "number" and type(c.value) is not bool and c.low < c.high and abs(c.value) < 1e300
            if not (c.is_seed or (name, c.place) in held or (type(c.value) is int and "seed" in name))
        ]
        self.is_real = np.array([type(c.value) is float for _, c in self.numbers], bool)
        self._whole = np.flatnonzero(~self.is_real).tolist()
        self._places = {name: [c.place for own, c in self.numbers if own == name] for name in self.script}
        value, self._low, self._high = np.array([_ends(c) for _, c in self.numbers], float).reshape(-1, 3).T
        self._is_wide = (self._high - self._low > 1e3) | ((self._low > 0) & (self._high > 200 * self._low))
        # A wide range is measured by asinh(x / knee), which is linear inside the knee.
        self._knee = np.where(self._low > 0, np.maximum(self._low, 1e-100), 1.0)
        width = self._stretched(self._high) - self._stretched(self._low)
        self._unit = np.maximum(
            np.where(self._is_wide & (self._low < 0), np.minimum(width, 6), width), 1e-300
        )
        self.start, self.low, self.high = (
            self._stretched(x) / self._unit for x in (value, self._low, self._high)
        )
        middle = (self.low + self.high) / 2
        self.centre = np.where(
            self._high - self._low < _FARTHEST / 2,
            middle,
            np.clip(0, self.low, self.high) + (self.low >= 0) * 0.05,
        )
        self.centre = np.clip(self.centre, self.low, self.high)

    def instance(self, point: Floats) -> Instance | None:
        x = point * self._unit
        if self._is_wide.any():
            x = np.where(self._is_wide, self._knee * np.sinh(x * self._is_wide), x)
        x = np.where(point <= self.low, self._low, np.where(point >= self.high, self._high, x))
        values = np.minimum(np.maximum(x, self._low), self._high).tolist()
        for i in self._whole:
            choice = self.numbers[i][1]
            values[i] = min(max(round(values[i]), choice.low), choice.high)
        remaining = iter(values)
        for name, places in self._places.items():
            self.script[name].update(zip(places, remaining, strict=False))
        return self.trial.redraw(self.script)

    def _stretched(self, x: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.where(self._is_wide, np.minimum(np.arcsinh(x / self._knee), 700), x)


def _ends(choice: Choice) -> tuple[Any, Any, Any]:
    value, low, high, *_ = choice
    if high - low >= 1e300:
        base = simplest(low, high)
        reach = max(_FARTHEST, abs(value - base), abs(base))
        low, high = max(low, base - math.ceil(reach)), min(high, base + math.ceil(reach))
    return value, low, high
