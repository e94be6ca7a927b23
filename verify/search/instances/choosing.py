"""Hypothesis's primitive draws, each made from a script or by our dice, and kept."""

import math
from collections.abc import Callable
from random import Random
from types import SimpleNamespace
from typing import Any

from hypothesis.internal.conjecture.data import ConjectureData

from verify.search.instances.choices import NO_END, Address, Choice, ChoiceRole, Dice, as_choice, simplest

MOST_CHOICES = 200_000  # An instance that needs more is dropped.
TOO_LATE = (
    "st.data(), st.randoms() and st.functions() draw while the claim runs, so no witness could hold their "
    "values: use st.composite, or draw a seed"
)
_UNUSED = Random(0)


class Choosing(ConjectureData):
    # All that is asked of Hypothesis's source of choices before its records are set up.
    provider: Any = SimpleNamespace(avoid_realization=False, span_start=lambda label: None)

    def __init__(self, dice: Dice | None = None) -> None:
        self.dice = dice
        self.script: dict[Address, Any] = {}
        self.queue: list[Any] = []  # The rest of a script that is in order, last first.
        self.made: list[Choice] = []
        self.place: Address = ()
        self.count, self.finished = 0, False

    def __getattr__(self, name: str) -> Any:
        """Hypothesis's own records take longer to set up than most draws, and few strategies use them."""
        if "depth" not in vars(self):
            self.depth = -1
            super().__init__(random=_UNUSED)
        return object.__getattribute__(self, name)

    def choose(self, low: Any, high: Any, fresh: Callable[[Dice], Any], role: ChoiceRole = "number") -> Any:
        if self.finished:
            raise TypeError(TOO_LATE)
        place, dice = (*self.place, self.count), self.dice
        value: Any = self.queue.pop() if self.queue else self.script.get(place)
        if type(value) is not type(low) or not low <= value <= high:
            value = fresh(dice) if dice else simplest(low, high)
        value = low if value <= low else high if value >= high else value  # An end of -0.0 keeps its sign.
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
        return length if length <= MOST_CHOICES else self.mark_invalid()

    def _letters(self, alphabet: int, shortest: int, longest: int) -> list[int]:
        size = self.draw_length(shortest, longest, 5_000) if alphabet else 0
        return [
            self.choose(0, alphabet - 1, lambda d: d.integer(0, alphabet - 1), "pick") for _ in range(size)
        ]
