"""Notice a claim that seeds generators of its own, and run it with those seeds drawn afresh.

Such a claim repeats its draws, so one unlucky seed would pass for a failure rate of 1. But a fixed seed may
also just build the instance. Nothing tells the two apart, so a refutation must survive both readings.
This file holds every use of NumPy's private names, through which all of its ways of seeding pass.
"""

import copy
import functools
import operator
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from types import FrameType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from hcb import simulation
from hcb.protocol.seeding import split
from verify.claims.assumptions import Discard
from verify.search.instances.drawing import Instance
from verify.search.rounding.inputs import is_rounded
from verify.search.trial import Trial
from verify.search.twins import Twin
from verify.statistics.dependence import GENERATORS
from verify.statistics.sampling import position

ADVICE = "Take all randomness from rng."
_SEEDERS = {"seed", "manual_seed", "set_seed", "PRNGKey"}  # In libraries whose seeds we cannot change.
_READERS = {"load", "loadtxt", "genfromtxt", "fromfile", "open", "read_csv", "read_text"}
_FEW = 4  # No more round numbers than these are settings, and not a sample.


class Habits(NamedTuple):
    uses_rng: bool
    seeds_itself: bool
    reads_stored_numbers: bool  # Where its draws never varied: numbers that could be noise, drawn once.


def habits(trial: Trial, instance: Instance, varied: bool) -> Habits:
    """From up to two calls. `varied` says whether the claim's draws on this instance have differed."""
    calls: list[set[str]] = []

    @contextmanager
    def noting(rng: np.random.Generator, arguments: dict[str, Any]) -> Iterator[None]:
        calls.append(seeds := set[str]())
        with _intercepted(seeds.add, None), _profiled(None if varied else seeds.add):
            yield

    twin, uses_rng = _within(trial, noting, varied), False
    for call in range(2):
        before = position(rng := np.random.default_rng(trial.seed("habits", call)))
        with suppress(Discard):
            twin.call(instance, rng)
        uses_rng |= position(rng) != before
        if uses_rng and not calls[-1]:  # It set no seed that a second call could repeat.
            break
    holds_generator = any(isinstance(value, GENERATORS) for value in instance.values.values())
    if varied and (holds_generator or any("seed" in name.lower() for name in instance.values)):
        return Habits(uses_rng, False, False)  # The claim says that the seed is part of the instance.
    seeds_itself = bool(calls[0] & calls[-1]) or (holds_generator and not uses_rng)
    return Habits(
        uses_rng, seeds_itself, not varied and _Thawed(trial.claim.function, varied).has_stored_numbers
    )


def reseeded(trial: Trial, varied: bool) -> Trial:
    """The same claim, but each call mixes a number from `rng` into every seed that it uses."""

    @contextmanager
    def salting(rng: np.random.Generator, arguments: dict[str, Any]) -> Iterator[None]:
        salt = int(rng.integers(2**32))
        for name, value in arguments.items():
            if isinstance(value, GENERATORS):
                seed = int(rng.integers(2**32))
                make: Any = np.random.default_rng if isinstance(value, np.random.Generator) else type(value)
                arguments[name] = make(seed)
        with _intercepted(lambda seed: None, salt):
            yield

    return _within(trial, salting, varied)


def _within(trial: Trial, context: Callable[..., Any], varied: bool) -> Trial:
    """A trial whose function runs inside `context(rng, arguments)`. Its strategies do not."""
    own = trial.claim.function
    hides_seeds = _Thawed(own, varied).has_thawed

    @functools.wraps(own)
    def function(rng: np.random.Generator, **arguments: Any) -> Any:
        with context(rng, arguments):
            return (_Thawed(own, varied).function if hides_seeds else own)(rng, **arguments)

    twin = copy.copy(trial)
    twin.claim = replace(trial.claim, function=function)
    return twin


class _Thawed(Twin):
    """The claim with its seeds in view: numba code that sets one runs as Python, and caches start empty.

    Where the draws have `varied`, what a cache holds is taken to be part of the instance.
    """

    def __init__(self, function: Callable[..., Any], varied: bool) -> None:
        super().__init__(function)
        self._varied, self.has_thawed, self.has_stored_numbers = varied, False, False
        self.function = function
        with suppress(Exception):  # What cannot be copied is left as it is.
            self.function = self(function)
            self.look_into_own_modules()
        self.has_stored_numbers |= bool(self.names & _READERS)

    def literal(self, number: float) -> float:
        return number

    def data(self, value: Any) -> Any:
        is_table = isinstance(value, np.ndarray) and value.size > _FEW
        self.has_stored_numbers |= is_table or any(
            is_rounded(x) for x in np.ravel(value)[:_FEW] if isinstance(x, float)
        )
        return value

    def container(self, value: Any) -> Any:
        items = value.values() if type(value) is dict else value
        if all(isinstance(item, int | float) for item in items):
            self.data(np.array(list(items), object))
            return value
        return super().container(value)

    def wrapper(self, value: Any) -> Any:
        thawed = super().wrapper(value)
        is_compiled = hasattr(value, "py_func")
        if is_compiled and self.names & _SEEDERS:
            self.has_thawed = True
            return thawed
        if hasattr(value, "cache_info") and not self._varied:
            self.has_thawed = True
            return thawed
        return value

    def foreign(self, value: Any) -> Any:
        self.has_stored_numbers |= isinstance(value, GENERATORS)
        return value


@contextmanager
def _intercepted(note: Callable[[str], object], salt: int | None) -> Iterator[None]:
    """Pass each seed to `note` and, given a `salt`, change it. Equal seeds stay equal."""
    sequences: Any = sys.modules["numpy.random.bit_generator"]
    to_words, seed_python = sequences._coerce_to_uint32_array, random.Random.seed
    parts: list[str] = []
    nested = False

    def words(entropy: Any) -> Any:
        """A SeedSequence converts its entropy and then its spawn key. The pair is the seed."""
        nonlocal nested
        if nested:
            return to_words(entropy)
        nested = True
        try:
            found = to_words(entropy)
        finally:
            nested = False
        parts.append(found.tobytes().hex())
        if len(parts) == 2:
            note(f"{parts.pop()} {parts.pop()}")
        return found if salt is None else np.append(found, np.uint32(salt))

    class SeedOrPosition(int):
        """RandomState reads both alike, and then compares only a seed with the largest that it allows."""

        def __gt__(self, most: int) -> bool:
            if most == 2**32 - 1:
                note(f"legacy {self}")
                if salt is not None:
                    raise TypeError  # It then reads the seed as an array, to which the salt can be added.
            return int(self) > most

    def legacy(given: Any) -> int:
        try:
            return SeedOrPosition(operator.index(given))
        except TypeError:
            note(f"legacy {given!r}")
            raise

    twister = sys.modules["numpy.random._mt19937"]
    salted = SimpleNamespace(**vars(np) | {"asarray": lambda seed: np.append(seed, salt or 0)})

    def python(self: random.Random, a: Any = None, version: int = 2) -> None:
        if a is not None:
            note(f"python {a!r}")
        seed_python(self, a if a is None or salt is None else f"{a!r} {salt}", version)

    with ExitStack() as stack:
        for owner, name, stand_in in (
            (sequences, "_coerce_to_uint32_array", words),
            (twister, "operator", SimpleNamespace(index=legacy)),
            (twister, "np", np if salt is None else salted),
            (simulation, "split", lambda rng: split(np.random.default_rng(rng))),  # Its shortcut skips NumPy.
            (random.Random, "seed", python),
            (random, "seed", functools.partial(python, vars(random)["_inst"])),
        ):
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, stand_in)
        yield


@contextmanager
def _profiled(note: Callable[[str], object] | None) -> Iterator[None]:
    """Pass to `note` each call, with a whole number, of a function whose name says that it seeds."""

    def watch(frame: FrameType, event: str, _: object) -> None:
        if note and event == "call" and frame.f_code.co_name in _SEEDERS:
            seeds = [
                value for name, value in frame.f_locals.items() if type(value) is int and name != "version"
            ]
            if seeds:
                note(f"{frame.f_code.co_name} {seeds}")

    if note is None or sys.getprofile():
        yield
        return
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(None)
