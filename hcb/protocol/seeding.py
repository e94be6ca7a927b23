"""A run's random numbers: one stream for the problem, and a separate generator for the learner.

Seeding a NumPy generator takes longer than a thousand rounds, and most runs want only its first draws.
So these are computed directly, by NumPy's own rules. The tests hold them to NumPy.
"""

from typing import Any

import numpy as np

from hcb.jit.compiler import jit
from hcb.maths.stream import Stream, new_stream

_U = np.uint64
_LOW, _ONE, _QUARTER, _HALF, _TOP = map(_U, (2**32 - 1, 1, 16, 32, 63))
_INIT_A, _MULT_A, _INIT_B, _MULT_B = map(_U, (0x43B0D7E5, 0x931E8875, 0x8B51F9DD, 0x58F38DED))
_MIX_LEFT, _MIX_RIGHT = _U(0xCA01F9DD), _U(0x4973F715)
_TIMES_HIGH, _TIMES_LOW = _U(2549297995355413924), _U(4865540595714422341)


def split(rng: np.random.Generator | int) -> tuple[Stream, Any]:
    """The problem's stream, and the seed of the learner's generator."""
    if type(rng) is int and 0 <= rng < 2**63:
        first_draws(rng, -1, raw := np.zeros(12, _U))
    elif type(rng) is np.random.Generator and type(rng.bit_generator) is np.random.PCG64:
        raw = rng.bit_generator.random_raw(3)
    else:
        rng = np.random.default_rng(rng)
        return new_stream(rng), rng.integers(2**63, size=2).tolist()
    return raw[:1], [raw.item(1) >> 1, raw.item(2) >> 1]


class Unseeded:
    """Stands for `default_rng(seed)` in a built-in factory, which mostly draws nothing, or one stream."""

    def __init__(self, seed: list[int]) -> None:
        self.seed, self.used = seed, 0
        self.generator: np.random.Generator | None = None

    def integers(self, *limits: Any, **options: Any) -> Any:
        if self.used or self.generator or (limits, options) != ((2**64,), {"size": 1, "dtype": _U}):
            return self.__getattr__("integers")(*limits, **options)
        first_draws(self.seed[0], self.seed[1], raw := np.zeros(12, _U))
        self.used = 1
        return raw[:1].copy()

    def __getattr__(self, name: str) -> Any:
        self.generator = self.generator or np.random.Generator(np.random.PCG64(self.seed).advance(self.used))
        return getattr(self.generator, name)


@jit
def first_draws(a: int, b: int, room: Stream) -> None:
    """Put the first three outputs of PCG64([a, b]), or of PCG64(a) if b < 0, at the start of 12 zeros."""
    size, factor = 0, _INIT_A
    for seed in (a, b):
        if seed >= 0:
            room[size], room[size + 1] = _U(seed) & _LOW, _U(seed) >> _HALF
            size += 2 if seed >> 32 else 1
    for i in range(4):  # SeedSequence hashes those words into a pool of four,
        room[i], factor = _hash(room[i], factor, _MULT_A)
    for i in range(16):  # mixes each into the others,
        if i // 4 != i % 4:
            word, factor = _hash(room[i // 4], factor, _MULT_A)
            word = (_MIX_LEFT * room[i % 4] - _MIX_RIGHT * word) & _LOW
            room[i % 4] = word ^ word >> _QUARTER
    factor = _INIT_B
    for i in range(8):  # and expands the pool to PCG's start and increment, of 128 bits each.
        word, factor = _hash(room[i % 4], factor, _MULT_B)
        room[8 + i // 2] |= word << _U(i % 2 * 32)
    up_high, up_low = room[10] << _ONE | room[11] >> _TOP, room[11] << _ONE | _ONE
    low = up_low + room[9]
    high = up_high + room[8] + _U(low < up_low)
    for i in range(-1, 3):  # The first step is part of the seeding.
        high = high * _TIMES_LOW + low * _TIMES_HIGH + _high_product(low, _TIMES_LOW) + up_high
        low = low * _TIMES_LOW + up_low
        high += _U(low < up_low)
        word, turn = high ^ low, high >> _U(58)
        room[i if i > 0 else 0] = word >> turn | word << (_U(64) - turn & _TOP)


@jit
def _hash(word: Any, factor: Any, step: Any) -> Any:
    following = factor * step & _LOW
    word = (word ^ factor) * following & _LOW
    return word ^ word >> _QUARTER, following


@jit
def _high_product(a: Any, b: Any) -> Any:
    middle = (a >> _HALF) * (b & _LOW) + ((a & _LOW) * (b & _LOW) >> _HALF)
    return (
        (a >> _HALF) * (b >> _HALF)
        + (middle >> _HALF)
        + ((a & _LOW) * (b >> _HALF) + (middle & _LOW) >> _HALF)
    )
