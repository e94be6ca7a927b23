"""Random numbers for compiled code: SplitMix64 (Steele, Lea and Flood), seeded by a NumPy generator.

Its state is a counter, so a draw inlines to a few instructions and a batch of draws vectorises.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hcb.arrays import Floats
from hcb.compiler import compiled

Stream = NDArray[np.uint64]
_STEP = np.uint64(0x9E3779B97F4A7C15)


def new_stream(rng: np.random.Generator) -> Stream:
    return rng.integers(2**64, size=1, dtype=np.uint64)


@compiled
def _mix(z: np.uint64) -> float:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@compiled
def uniform(stream: Stream) -> float:
    """A draw from [0, 1)."""
    stream[0] += _STEP
    return _mix(stream[0])


@compiled
def fill_uniform(stream: Stream, out: Floats, half_width: float) -> None:
    """Fill `out` with draws from [-half_width, half_width)."""
    counter = stream[0]
    for i in range(len(out)):
        counter += _STEP
        out[i] = (2 * _mix(counter) - 1) * half_width
    stream[0] = counter


@compiled
def below(stream: Stream, limit: int) -> int:
    """A draw from range(limit)."""
    return int(uniform(stream) * limit)


@compiled
def normal(stream: Stream) -> float:
    """A standard normal draw, by Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(stream) - 1, 2 * uniform(stream) - 1
        square = x * x + y * y
        if 0 < square < 1:
            return x * math.sqrt(-2 * math.log(square) / square)
