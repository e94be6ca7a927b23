"""The numbers that a strategy asks for while it draws, and how fresh ones are spread over their ranges."""

import math
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, Literal, NamedTuple

MAX_SEED = 2**32 - 1  # An integer from 0 to this is taken for a seed.
NO_END = 2**1400  # Where an integer, or a length, stops if its strategy does not say.
_LARGE_FLOAT, _SMALL_FLOAT, _LARGE_INTEGER, _LONG = 1e12, 1e-9, 2**63, 60

Address = tuple[int, ...]  # Which draw of which draw it is, so that a longer list leaves later choices alone.
# For each argument, the values of its choices: in the order of drawing, or by place. None is left open.
Script = Mapping[str, Sequence[Any] | dict[Address, Any]]
# A "pick" is among unordered options. An "opening" is whether a seeded problem's numbers follow it.
ChoiceRole = Literal["number", "length", "pick", "opening"]


class Choice(NamedTuple):
    value: Any  # A bool, an int or a float, in [low, high].
    low: Any
    high: Any
    place: Address = ()
    role: ChoiceRole = "number"

    @property
    def is_seed(self) -> bool:
        return type(self.value) is int and self.low == 0 and self.high in (MAX_SEED, MAX_SEED + 1, 2**31 - 1)

    @property
    def is_far(self) -> bool:
        """Whether it lies so far out that code may overflow or hang there through no fault of the claim."""
        if self.role == "length":
            return bool(self.value > self.low + _LONG)
        if type(self.value) is not float:
            return bool(abs(self.value - simplest(self.low, self.high)) > _LARGE_INTEGER)
        distance = abs(self.value - simplest(self.low, self.high))
        is_end = self.value in (self.low, self.high) and distance < 1
        return self.high - self.low >= 1e308 and not (
            is_end or _SMALL_FLOAT <= distance <= _LARGE_FLOAT or not distance
        )


as_choice = partial(tuple.__new__, Choice)  # From all five fields, at half the cost of Choice().


def simplest(low: Any, high: Any) -> Any:
    """The number nearest 0. An end of -0.0 keeps its sign."""
    return low if low >= 0 else high if high <= 0 else type(low)(0)


class Dice:
    """Fresh choices for one instance: generic values mixed with corners, ties and small magnitudes.

    With `far`, some instances also go out to the ends of ranges that have no bounds.
    """

    def __init__(self, random: Random, far: bool) -> None:
        self.random, self.corners = random, (0.0, 0.15, 0.15, 0.5)[int(4 * random.random())]
        self.far = far and random.random() < 0.1
        self.height = random.random() if self.far else 0.0  # Shared, so that two far numbers can be alike.
        self.earlier: list[Any] = []

    def boolean(self, p: float) -> bool:
        if self.far and 0.6 < p < 1:  # It is likely to be asking whether a set goes on.
            p = 1 - (1 - p) * 0.1**self.height
        return self.random.random() < p

    def length(self, low: int, high: int, most: int) -> int:
        """Mostly short. `most` is how far past `low` it may go if there is no `high`."""
        random = self.random
        if high - low <= 10:
            return high if random.random() < 0.2 else self.uniform(low, high)
        reach = min(high - low, 10_000) if high < NO_END else most * self.far
        if reach and random.random() < (0.3 if self.far else 0.2 if reach <= 300 else 0.03):
            return low + min(reach, int((1.5 * reach) ** random.random() ** 0.5))
        return min(low + int(random.expovariate(1 / (max(5, low) + 0.5))), high)

    def uniform(self, low: int, high: int) -> int:
        if high - low < 2**20:
            return low + int(self.random.random() * (high - low + 1))
        return self.random.randint(low, high)

    def integer(self, low: int, high: int) -> int:
        random, base = self.random, simplest(low, high)
        if high - low >= NO_END and not self.far and NO_END in (high - max(low, 0), min(high, 0) - low):
            low, high = max(low, base - _LARGE_INTEGER), min(high, base + _LARGE_INTEGER)
        if high - low > 3 and random.random() < self.corners:
            return int(self._corner(low, high, [low, high, low, high, low + 1, high - 1, base]))
        if high - low > 30 and random.random() < (0.9 if high - low >= _LARGE_INTEGER else 0.3):
            reach = random.choice([side for side in (low - base, high - base) if side])
            bits = math.log2(abs(reach))
            bits = random.random() * (bits if bits < 63 or random.random() < 0.5 else 63)
            distance = int(2**bits - 0.5) if bits < 53 else random.getrandbits(int(bits) + 1)
            return int(base + (distance if reach > 0 else -distance))
        return self.uniform(low, high)

    def real(self, low: float, high: float) -> float:
        random, bounded = self.random, high - low < 1e308
        corner = random.random() < self.corners
        if bounded and not corner and random.random() < 0.7:
            return low + (high - low) * random.random()
        base = simplest(low, high)
        if low == high or not math.isfinite(base):
            return low
        if corner:
            ends = [low, high] * 2 if bounded else []
            near = round(random.uniform(low, high), random.getrandbits(1)) if bounded else base + 2.0
            return float(self._corner(low, high, [*ends, base, 1.0, -1.0, 0.5, near]))
        if not bounded:  # Any real number is meant, but not NaN or infinity.
            sign = random.choice([s for s, end in ((-1, low), (1, high)) if end != base])
            return float(min(max(base + sign * self._magnitude(), -sys.float_info.max), sys.float_info.max))
        if low > 0 and high > 10 * low and (high < 1e100 * low or random.random() < 0.3):
            return math.exp(random.uniform(math.log(low), math.log(high)))
        start = random.choice([base, base, low, high])
        decades = 4 if high - low <= 100 else 4 + math.log10(high - low)  # A wide range has small values too.
        return float(start + (random.uniform(low, high) - start) * 10 ** -random.uniform(0, decades))

    def reals(self, low: float, high: float, count: int) -> list[float]:
        for _ in range(count):
            self.earlier.append(self.real(low, high))
        return self.earlier[-count:]

    def _magnitude(self) -> float:
        random = self.random
        if not self.far or random.random() < 0.3:
            return float(10 ** (random.uniform(-1, 2) if random.random() < 0.5 else random.uniform(-9, 12)))
        height = self.height if random.random() < 0.5 else random.random()
        if random.random() < 0.2:
            return float(10 ** (-9 - 300 * height))
        return random.uniform(1, 10) * 10.0 ** min(308, 12 + int(320 * height**2))

    def _corner(self, low: Any, high: Any, corners: list[Any]) -> Any:
        ties = [value for value in self.earlier[-6:] if type(value) is type(low)]
        return self.random.choice([value for value in corners + ties[-3:] if low <= value <= high])
