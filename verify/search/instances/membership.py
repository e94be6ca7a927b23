"""Whether a stored instance is still in its claim's domain, however the strategies now draw it.

The answer is yes only on evidence: the strategy's own limits hold the value, or some choices draw it.
"""

import contextlib
import copy
import itertools
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
from hypothesis.extra.numpy import ArrayStrategy
from hypothesis.internal.floats import sign_aware_lte
from hypothesis.strategies import SearchStrategy
from hypothesis.strategies._internal import collections, misc, numbers, strategies, strings

from verify.claims import encoding
from verify.search.instances.choices import Address, ChoiceRole, Dice
from verify.search.instances.drawers import unwrap
from verify.search.instances.drawing import Drawing, Instance, draw
from verify.strategies.domain import KnownDomain

ATTEMPTS = 1_500  # Draws in a search for the choices that give a value.
MOST_LEAVES = 1_000_000  # Numbers in all those draws together, so that a large value gets fewer.
_NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
Hints = Sequence[Any] | None  # The choices that once drew the value. With None, nothing is searched for.


def contains(strategy: SearchStrategy[Any], value: Any, hints: Hints = None) -> bool | None:
    """None if it cannot be told."""
    strategy = unwrap(strategy)
    try:
        answer = _by_limits(strategy, value, hints)
    except Exception:  # A user's filter or map need not accept what it never drew.
        answer = None
    if answer is None and hints is not None and find(strategy, encoding.encode(value), hints):
        return True
    return answer


def find(strategy: SearchStrategy[Any], data: Any, hints: Sequence[Any]) -> Instance | None:
    """An instance whose value "x" is encoded as `data`, from the old choices and the value's own parts.

    It climbs on the number of matching leaves, by moving old choices about and putting parts in their places.
    """
    parts: list[Any] = []
    with contextlib.suppress(encoding.Opaque):
        parts = [*itertools.islice(_parts(encoding.decode(data)), 500)]
    wanted, random = dict(_leaves(data)), Random(0)
    pool = [*hints, *(x for x in (*parts, *wanted.values()) if isinstance(x, int | float))] or [0]
    for plain in (False, True):
        best: _Guided | None = None
        leaves = 0
        for _ in range(ATTEMPTS // 2):
            guess = best.varied(random, pool, parts, wanted) if best else _Guided([*hints], {}, {}, plain)
            with contextlib.suppress(Exception):
                if found := guess.instance({"x": strategy}, {"x": guess.values}):
                    if encoding.describes(data, found.values["x"]):
                        return found
                    guess.leaves = dict(_leaves(encoding.encode(found.values["x"])))
                    guess.score = sum(wanted.get(path) == leaf for path, leaf in guess.leaves.items())
            if best is None or guess.score >= best.score or random.random() < 0.01:
                best = guess
            if (leaves := leaves + max(len(wanted), len(guess.leaves))) > MOST_LEAVES // 2:
                break
    return None


def _by_limits(strategy: Any, value: Any, hints: Hints) -> bool | None:
    def every(pairs: Iterable[tuple[Any, Any]]) -> bool | None:
        return next((a for a in (contains(s, item, hints) for s, item in pairs) if not a), True)

    match strategy:
        case KnownDomain():
            return bool(strategy.contains(value))
        case numbers.FloatStrategy():
            low, high = strategy.min_value, strategy.max_value
            return (
                type(value) in (float, int)
                and low <= value <= high
                and (bool(value) or sign_aware_lte(value, high))
            )
        case numbers.IntegersStrategy():
            ends = (value if end is None else end for end in (strategy.start, strategy.end))
            return type(value) is int and next(ends) <= value <= next(ends)
        case misc.BooleansStrategy():
            return type(value) is bool
        case strategies.SampledFromStrategy():
            return _is_sampled(strategy, value)
        case strategies.OneOfStrategy():
            answers = [contains(branch, value) for branch in strategy.element_strategies]
            return any(answers) or (None if None in answers else False)
        case strategies.FilteredStrategy():
            return bool(strategy.condition(value)) and contains(strategy.filtered_strategy, value, hints)
        case strategies.MappedStrategy():
            return _has_preimage(unwrap(strategy.mapped_strategy), strategy.pack, value, hints) or None
        case collections.TupleStrategy():
            fits = type(value) is tuple and len(value) == len(strategy.element_strategies)
            return fits and every(zip(strategy.element_strategies, value, strict=True))
        case strings.OneCharStringStrategy():
            return type(value) is str and len(value) == 1 and value in strategy.intervals
        case collections.ListStrategy() if not getattr(strategy, "tuple_suffixes", None):
            if type(value) is not (str if isinstance(strategy, strings.TextStrategy) else list):
                return False
            longest = len(value) if strategy.max_size is None else strategy.max_size
            distinct = all(len({*map(key, value)}) == len(value) for key in getattr(strategy, "keys", ()))
            fits = distinct and strategy.min_size <= len(value) <= longest
            return fits and every((strategy.element_strategy, item) for item in value)
        case collections.FixedDictStrategy():
            known = {**strategy.mapping, **(strategy.optional or {})}
            fits = isinstance(value, dict) and strategy.mapping.keys() <= value.keys() <= known.keys()
            return fits and every((known[key], item) for key, item in value.items())
        case ArrayStrategy():
            if not isinstance(value, np.ndarray) or (value.shape, value.dtype) != (
                strategy.shape,
                strategy.dtype,
            ):
                return False
            cells = np.unique(value).tolist()
            fills = [cell for cell in cells if not contains(strategy.element_strategy, cell, hints)]
            fits = len(fills) <= 1 and not (strategy.unique and len(cells) < value.size)
            return fits and every((strategy.fill, cell) for cell in fills)
    return None


def _is_sampled(strategy: Any, value: Any) -> bool | None:
    if isinstance(strategy.elements, range) and not strategy._transformations:
        return type(value) is int and value in strategy.elements
    data, scratch = encoding.encode(value), Drawing()
    options = (strategy._transform(element, data=scratch) for element in strategy.elements[:10_000])
    found = any(encoding.describes(data, option) for option in options)
    return found or (None if len(strategy.elements) > 10_000 else False)


def _has_preimage(inner: Any, pack: Callable[[Any], Any], value: Any, hints: Hints) -> bool:
    """A map that only changes the container, or one that is monotone in a single number."""
    data = encoding.encode(value)
    guesses: list[Callable[[Any], Any]] = [
        copy.deepcopy,
        list,
        tuple,
        np.ndarray.tolist,
        lambda d: [*d.items()],
    ]
    for guess in guesses:
        with contextlib.suppress(Exception):
            if encoding.describes(data, pack(guess(value))) and contains(inner, guess(value), hints):
                return True
    if hints is None or not isinstance(inner, numbers.FloatStrategy | numbers.IntegersStrategy):
        return False
    ((_, low, high, *_),) = (draw({"x": inner}) or Instance({}, {})).choices["x"]
    number: Callable[[int], Any] = _float_of_rank if type(low) is float else int
    ends = (_rank(low), _rank(high)) if type(low) is float else (low, high)
    for rising in (True, False):
        below, above = ends
        while below <= above:
            middle = (below + above) // 2
            try:
                image = pack(number(middle))
            except OverflowError:  # Turn back toward 0.
                below, above = (below, middle - 1) if middle > 0 else (middle + 1, above)
                continue
            if encoding.describes(data, image):
                return True
            below, above = (middle + 1, above) if (image < value) == rising else (below, middle - 1)
    return False


def _rank(x: float) -> int:
    """Neighbouring floats have neighbouring ranks."""
    return int(struct.unpack("q", struct.pack("d", abs(x)))[0]) * (-1 if x < 0 else 1)


def _float_of_rank(rank: int) -> float:
    return float(struct.unpack("d", struct.pack("q", abs(rank)))[0]) * (-1 if rank < 0 else 1)


class _Guided(Drawing):
    """Takes a whole part, or else a value, where one is placed, and otherwise the first hint that fits."""

    def __init__(
        self, hints: list[Any], values: dict[Address, Any], parts: dict[Address, Any], plain: bool
    ) -> None:
        super().__init__(plain=plain)
        self.hints, self.values, self.parts, self.plain = hints, values, parts, plain
        self.unused = [*hints]
        self.sites: list[tuple[Address, SearchStrategy[Any]]] = []
        self.leaves: dict[Any, Any] = {}
        self.score = -1

    def draw(self, strategy: SearchStrategy[Any], *_: Any, **__: Any) -> Any:
        self.sites.append((place := (*self.place, self.count), strategy))
        if place in self.parts and contains(strategy, self.parts[place]):
            self.count += 1
            return copy.deepcopy(self.parts[place])
        return super().draw(strategy)

    def choose(self, low: Any, high: Any, fresh: Callable[[Dice], Any], role: ChoiceRole = "number") -> Any:
        fitting = (i for i, hint in enumerate(self.unused) if type(hint) is type(low) and low <= hint <= high)
        if (i := next(fitting, None)) is not None:
            hint = self.unused.pop(i)
            self.queue = [] if (*self.place, self.count) in self.values else [hint]
        return super().choose(low, high, fresh, role)

    def varied(self, random: Random, pool: list[Any], parts: list[Any], wanted: dict[Any, Any]) -> "_Guided":
        hints, values, placed = [*self.hints], dict(self.values), dict(self.parts)
        move = random.randrange(6)
        if move == 0:  # Each choice that shows in a wrong leaf becomes that leaf's right value.
            right = {
                leaf: wanted[path] for path, leaf in self.leaves.items() if wanted.get(path, leaf) != leaf
            }
            values |= {c.place: right[c.value] for c in self.made if c.value in right}
        elif move == 1 and self.made:
            value, low, high, place, _ = random.choice(self.made)
            small = type(value) is not float and high - low < 200 and random.random() < 0.5
            values[place] = type(value)(random.randint(low, high)) if small else random.choice(pool)
        elif move in (2, 3) and parts:
            place, strategy = random.choice(self.sites)
            tried = random.sample(parts, min(len(parts), 30))
            placed[place] = next((part for part in tried if contains(strategy, part)), None)
        else:
            a, b, c = sorted(random.randint(0, len(hints)) for _ in range(3))
            hints[a:c] = hints[b:c] + hints[a:b]
            values, placed = ({}, {}) if move == 4 else (values, placed)
        return _Guided(hints, values, placed, self.plain)


def _parts(value: Any) -> Iterator[Any]:
    """The value and all that it is made of, with their lengths and shapes, the outermost first."""
    queue = [value]
    for part in queue:
        yield part
        if isinstance(part, np.ndarray):
            queue += [part.shape, part.tolist(), *(part if part.ndim > 1 else ())]
        elif isinstance(part, list | tuple | set | frozenset | dict):
            queue += [len(part), *(part.values() if isinstance(part, dict) else part)]
        elif hasattr(part, "to_dict"):
            queue += [field for field in vars(part).values() if isinstance(field, np.ndarray | float | int)]


def _leaves(data: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if path[-1:] == ("$repr",):
        for i, text in enumerate(_NUMBER.findall(data)):
            yield (*path, i), int(text) if text.lstrip("-").isdigit() else float(text)
    elif isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _leaves(item, (*path, key))
    else:
        yield path, data
