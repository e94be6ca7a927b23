"""Draw instances from Hypothesis strategies. Only this folder uses its private API.

Hypothesis's own generator also draws on constants from whichever modules are imported, so a seed does not
fix its examples. Here each choice is ours, and is kept, so that an instance can be drawn again and varied.
"""

import marshal
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any

import platformdirs
from hypothesis import configuration
from hypothesis.control import BuildContext
from hypothesis.errors import StopTest, UnsatisfiedAssumption
from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.strategies import DataObject, SearchStrategy

from verify.claims.assumptions import Discard
from verify.claims.claim import Given
from verify.search.instances.choices import NO_END, Choice, Dice, Place, Role, Script, as_choice, simplest
from verify.search.instances.drawers import DRAWERS, by_hypothesis, unwrap

_MOST_CHOICES, _DEEPEST = 200_000, 100  # An instance that needs more is dropped.
_UNUSED, _VALUE = Random(0), itemgetter(0)
_TABLES = Path(os.environ.get("HCB_CACHE_DIR") or platformdirs.user_cache_dir("hcb-verify"), "hypothesis")
_TOO_LATE = (
    "st.data(), st.randoms() and st.functions() draw while the claim runs, so no witness could hold their "
    "values: use st.composite, or draw a seed"
)


@dataclass(frozen=True)
class Instance:
    values: dict[str, Any]
    choices: dict[str, list[Choice]]  # Empty for a stored instance that its choices no longer draw.

    @property
    def script(self) -> dict[str, list[Any]]:
        return {name: [*map(_VALUE, choices)] for name, choices in self.choices.items()}

    @property
    def placed(self) -> dict[str, dict[Place, Any]]:
        """Its script by place, which is the form to edit."""
        return {name: {c[3]: c[0] for c in choices} for name, choices in self.choices.items()}

    @cached_property
    def key(self) -> int:
        """A hash of its choices. Python's own would take -1 for -2."""
        return hash(marshal.dumps(self.script, 2))

    @property
    def is_far(self) -> bool:
        return any(choice.is_far for choices in self.choices.values() for choice in choices)


def draw(
    given: Given, script: Script | None = None, random: Random | None = None, far: bool = False
) -> Instance | None:
    """Follow `script` where it fits. Other choices are `random` or, without it, the simplest."""
    return Drawing(Dice(random, far) if random else None).instance(given, script or {})


@contextmanager
def tables_in_cache() -> Iterator[None]:
    """Hypothesis would save its Unicode tables in a .hypothesis folder in the user's own."""
    home = vars(configuration).get("__hypothesis_home_directory")
    vars(configuration)["__hypothesis_home_directory"] = _TABLES
    try:
        yield
    finally:
        vars(configuration)["__hypothesis_home_directory"] = home


class Drawing(ConjectureData):
    """What strategies draw from. `plain` leaves all to Hypothesis, as the choices of older witnesses do."""

    # All that is asked of Hypothesis's source of choices before its records are set up.
    provider: Any = SimpleNamespace(avoid_realization=False, span_start=lambda label: None)

    def __init__(self, dice: Dice | None = None, plain: bool = False) -> None:
        self.dice, self.drawers = dice, {} if plain else DRAWERS
        self.script: dict[Place, Any] = {}
        self.queue: list[Any] = []  # The rest of a script that is in order, last first.
        self.made: list[Choice] = []
        self.place: Place = ()
        self.count, self.finished = 0, False

    def __getattr__(self, name: str) -> Any:
        """Hypothesis's own records take longer to set up than most draws, and few strategies use them."""
        if "depth" not in vars(self):
            self.depth = -1
            super().__init__(random=_UNUSED)
        return object.__getattribute__(self, name)

    def instance(self, given: Given, script: Script) -> Instance | None:
        values, choices = {}, {}
        try:
            with BuildContext(self, wrapped_test=draw), tables_in_cache():
                for name in sorted(given):
                    own, self.made, self.count = script.get(name, ()), [], 0
                    self.script, self.queue = (own, []) if isinstance(own, dict) else ({}, [*own][::-1])
                    values[name], choices[name] = self.draw(given[name]), self.made
        except (StopTest, UnsatisfiedAssumption, Discard):
            return None
        except Exception:
            if any(choice.is_far for choice in self.made):  # It is the strategy's code that overflowed.
                return None
            raise
        if any(isinstance(value, DataObject) for value in values.values()):
            raise TypeError(_TOO_LATE)
        self.finished = True
        return Instance({name: values[name] for name in given}, choices)

    def draw(self, strategy: SearchStrategy[Any], *_: Any, **__: Any) -> Any:
        outer, count = self.place, self.count
        if len(outer) > _DEEPEST or len(self.made) > _MOST_CHOICES:
            self.mark_invalid()
        strategy = unwrap(strategy)
        self.place, self.count = (*outer, count), 0
        try:
            drawer: Callable[[Drawing, Any], Any] = self.drawers.get(type(strategy), by_hypothesis)
            return drawer(self, strategy)
        finally:
            self.place, self.count = outer, count + 1

    def choose(self, low: Any, high: Any, fresh: Callable[[Dice], Any], role: Role = "number") -> Any:
        if self.finished:
            raise TypeError(_TOO_LATE)
        place, dice = (*self.place, self.count), self.dice
        value: Any = self.queue.pop() if self.queue else self.script.get(place)
        if type(value) is not type(low) or not low <= value <= high:
            value = fresh(dice) if dice else simplest(low, high)
            value = low if value < low else high if value > high else value
        if dice and role == "number":
            dice.earlier.append(value)
        self.made.append(as_choice((value, low, high, place, role)))
        self.count += 1
        return value

    def draw_boolean(self, p: float = 0.5, *, forced: bool | None = None, **_: Any) -> Any:
        return self.choose(p >= 1, p > 0, lambda dice: dice.boolean(p)) if forced is None else forced

    def draw_integer(
        self, min_value: Any = None, max_value: Any = None, *, forced: Any = None, **_: Any
    ) -> Any:
        low = min(max_value or 0, 0) - NO_END if min_value is None else int(min_value)
        high = max(low, 0) + NO_END if max_value is None else int(max_value)
        return self.choose(low, high, lambda dice: dice.integer(low, high)) if forced is None else forced

    def draw_float(self, min_value: float = -math.inf, max_value: float = math.inf, **limits: Any) -> Any:
        low, high, tiny = float(min_value), float(max_value), limits.get("smallest_nonzero_magnitude", 0.0)
        if limits.get("forced") is not None:
            return limits["forced"]
        value = self.choose(low, high, lambda dice: dice.real(low, high))
        return math.copysign(tiny, value) if 0 < abs(value) < tiny else value

    def draw_string(self, intervals: Any, *, min_size: int = 0, max_size: int = NO_END, **_: Any) -> str:
        return "".join(chr(intervals[i]) for i in self._letters(len(intervals), min_size, max_size))

    def draw_bytes(self, min_size: int = 0, max_size: int = NO_END, **_: Any) -> bytes:
        return bytes(self._letters(256, min_size, max_size))

    def draw_length(self, low: int, high: float | None, most: int) -> Any:
        end = NO_END if high is None or high >= 10**10 else int(high)  # Hypothesis writes 10**10 for no end.
        length = self.choose(low, end, lambda dice: dice.length(low, end, most), "length")
        return length if length <= _MOST_CHOICES else self.mark_invalid()

    def _letters(self, alphabet: int, shortest: int, longest: int) -> list[int]:
        size = self.draw_length(shortest, longest, 5_000) if alphabet else 0
        return [
            self.choose(0, alphabet - 1, lambda d: d.integer(0, alphabet - 1), "pick") for _ in range(size)
        ]
