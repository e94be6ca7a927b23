"""How the results of one run are moved.

Each inexact result moves by some last bits, away from 0 in one run and toward it in the next. The amount
hangs on the numbers alone, so what was tied stays tied.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hcb.maths.arrays import Floats
from verify.search.twins import Unsupported

WHOLE_UP_TO = 2.0**53
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which spreads a product's top bits.
_TERMS_PER_MOVE = 16  # A sum of n terms errs by n / 2 last bits at most: the least amplitude, 8, covers that.
_TIE = 32  # Numbers that are no more than so many moves apart count as equal.


@dataclass
class Tremor:
    amplitude: int = 1  # The largest move, in last bits.
    turn: int = 0
    most_work: int = 0
    work: int = 0  # About one for each microsecond.
    names: set[str] = field(default_factory=set)  # All that the claim's code mentions.
    blind: bool = False  # Whether some of it was computed where nothing could be moved.
    widened: bool = False  # Whether float32, or an integer that wrapped around, was given more room.
    out_of_range: bool = False  # Whether a float overflowed or underflowed.
    decided: bool = False  # Whether it chose among numbers that last bits could have put in another order.

    def start(self, amplitude: int, turn: int, most_work: int) -> None:
        vars(self).update(vars(Tremor(amplitude, turn, most_work)))

    @property
    def direction(self) -> int:
        return -1 if self.turn % 2 else 1

    @property
    def tie(self) -> float:
        """The relative distance within which two numbers are taken to be one."""
        return _TIE * self.amplitude * 2.0**-52

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.most_work:
            raise Unsupported

    def moved(self, x: float, key: object) -> float:
        if not x or not math.isfinite(x):
            return x
        steps = 1 + (hash((key, self.turn)) >> 16) % self.amplitude
        return x + math.copysign(math.ulp(x), x) * steps * self.direction

    def all_moved(self, xs: Floats, keys: NDArray[np.uint64], inexact: NDArray[np.bool_]) -> Floats:
        mixed = (keys ^ (keys >> np.uint64(29))) * _MIXER + np.uint64(self.turn)
        mixed = (mixed ^ (mixed >> np.uint64(32))) * _MIXER
        steps = 1 + (mixed >> np.uint64(40)) % np.uint64(self.amplitude)
        movable = inexact & (xs != 0) & np.isfinite(xs)
        return np.where(movable, xs + np.spacing(xs) * steps * self.direction, xs)

    def drift(self, xs: Floats, terms: int) -> float:
        """The relative error of a long sum. All its entries share one, so that a matrix keeps its rank."""
        key = int(np.bitwise_xor.reduce(bits(xs), axis=None))
        share = 0.5 + (hash((key, self.turn)) >> 16) % 2**20 / 2**21
        return self.direction * share * self.amplitude * terms / _TERMS_PER_MOVE * 2.0**-52

    def in_range(self, xs: Floats, suspect: NDArray[np.bool_]) -> Floats:
        """In every other run, what overflowed or underflowed is the last float before infinity or 0."""
        lost = suspect & (np.isinf(xs) | (xs == 0))
        if not lost.any():
            return xs
        self.out_of_range = True
        nearest = np.copysign(np.where(xs == 0, math.ulp(0.0), 1e308), xs)
        return np.where(lost, nearest, xs) if self.direction < 0 else xs


tremor = Tremor()


def bits(xs: object) -> NDArray[np.uint64]:
    return np.asarray(xs, float).view(np.uint64)


def is_short(xs: Floats) -> NDArray[np.bool_]:
    """Whole numbers, halves and the like. Rounding would hardly have given one."""
    has_few_bits = (bits(xs) & np.uint64(2**30 - 1)) == 0
    return np.asarray(has_few_bits | ((xs == np.rint(xs)) & (abs(xs) < WHOLE_UP_TO)))


def sum_error(a: Floats | float, b: Floats | float) -> Floats | float:
    """What a + b loses in floats, exactly (Knuth's two-sum)."""
    total = a + b
    share_of_b = total - a
    return (a - (total - share_of_b)) + (b - share_of_b)
