"""Draw the common strategies: faster than Hypothesis does, and with a choice for each length and cell."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from random import Random
from typing import Any

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.extra.numpy import ArrayStrategy
from hypothesis.strategies import SearchStrategy
from hypothesis.strategies._internal import collections, core, flatmapped, lazy, misc, numbers, strategies

from verify.search.instances.choices import Address, as_choice, simplest
from verify.search.instances.choosing import Choosing
from verify.strategies.domain import KnownDomain

_LARGEST_ARRAY = 512  # Past this many cells, Hypothesis fills most of them with one value.
_unwrap: Callable[[Any], Any] = lazy.unwrap_strategies


def unwrap(strategy: Any) -> Any:
    """The strategy that a lazy one stands for. Hypothesis takes as long over this as most draws do."""
    inner = strategy.wrapped_strategy if type(strategy) is lazy.LazyStrategy else strategy
    return inner if type(inner) in DRAWERS else _unwrap(inner)


def by_hypothesis(data: Choosing, strategy: SearchStrategy[Any]) -> Any:
    strategies.check_strategy(strategy)
    return data.mark_invalid() if strategy.is_empty else strategy.do_draw(data)


def _directly(data: Choosing, strategy: SearchStrategy[Any]) -> Any:
    return strategy.do_draw(data)


def _sampled(data: Choosing, strategy: Any) -> Any:
    if strategy._transformations:
        return strategy.do_draw(data)
    return _pick(data, strategy.elements)


def _one_of(data: Choosing, strategy: Any) -> Any:
    branches = strategy.element_strategies
    return data.draw(_pick(data, branches)) if len(branches) > 1 else by_hypothesis(data, strategy)


def _pick(data: Choosing, options: Sequence[Any]) -> Any:
    last = len(options) - 1
    return options[data.choose(0, last, lambda dice: dice.integer(0, last), "pick")]


def _list(data: Choosing, strategy: Any) -> list[Any]:
    elements = strategy.element_strategy
    length = 0 if elements.is_empty else data.draw_length(strategy.min_size, strategy.max_size, 200)
    return _several(data, elements, length)


def _array(data: Choosing, strategy: Any) -> Any:
    elements, fill, size = strategy.element_strategy, strategy.fill, strategy.array_size
    own_fill = unwrap(fill) is not unwrap(elements) and not fill.is_empty
    if own_fill or strategy.unique or strategy.dtype.kind not in "biuf" or not 0 < size <= _LARGEST_ARRAY:
        return by_hypothesis(data, strategy)
    if data.dice and not (data.script or data.queue or fill.is_empty) and data.dice.random.random() < 0.6:
        cells = _mostly_equal(data, elements, size, data.dice.random)
    else:
        cells = _several(data, elements, size)
    array = np.array(cells, strategy.dtype)
    if array.tolist() != cells:  # Hypothesis explains which element the dtype cannot hold.
        for i, cell in enumerate(cells):
            strategy.set_element(cell, array, i)
    return array.reshape(strategy.shape).copy()


def _mostly_equal(data: Choosing, elements: SearchStrategy[Any], size: int, random: Random) -> list[Any]:
    """Sparse and constant arrays, which independent cells would never give."""
    share, start = min(0.9, (random.expovariate(1) - 0.1) * max(10, size**0.5) / size), len(data.made)
    fill, depth = data.draw(elements), len(data.place) + 1
    cells, choices = [], data.made[start:]
    del data.made[start:]
    for i in range(size):
        if random.random() < share:
            data.count = i
            cells.append(data.draw(elements))
        else:
            data.made += [as_choice((*c[:3], (*data.place, i, *c[3][depth:]), c[4])) for c in choices]
            cells.append(fill)
    return cells


def _several(data: Choosing, elements: Any, count: int) -> list[Any]:
    """A search spends most of its time here, so floats that are all fresh or all placed go a faster way."""
    elements, dice = unwrap(elements), data.dice
    plain = type(elements) is numbers.FloatStrategy and elements.smallest_nonzero_magnitude < 1e-320
    if plain and count and not data.queue:
        low, high, places = elements.min_value, elements.max_value, _places(data.place, data.count, count)
        values: list[Any] = [*map(data.script.get, places)]
        values = dice.reals(low, high, count) if dice and not data.script else values
        if {*map(type, values)} == {float} and low <= min(values) and max(values) <= high:
            if 0 in (low, high):  # An end of -0.0 keeps its sign.
                values = [value or simplest(low, high) for value in values]
            data.made += map(as_choice, zip(values, repeat(low), repeat(high), places, repeat("number")))
            return values
    return [data.draw(elements) for _ in range(count)]


@lru_cache(maxsize=32)
def _places(outer: Address, first: int, count: int) -> list[Address]:
    return [(*outer, i, 0) for i in range(first, first + count)]


def _retried(data: Choosing, attempt: Callable[[], Any]) -> Any:
    """Three tries, as in Hypothesis. A refused one leaves no choices, so every choice bears on the value."""
    start, script = len(data.made), data.script
    try:
        for _ in range(3 if data.dice else 1):
            try:
                return attempt()
            except UnsatisfiedAssumption:
                del data.made[start:]
                data.count, data.script = 0, {}
    finally:
        data.script = script
    raise UnsatisfiedAssumption


def _filtered(data: Choosing, strategy: Any) -> Any:
    def attempt() -> Any:
        if strategy.condition(value := data.draw(strategy.filtered_strategy)):
            return value
        raise UnsatisfiedAssumption

    return _retried(data, attempt)


def _dictionary(data: Choosing, strategy: Any) -> Any:
    if strategy.optional:
        return by_hypothesis(data, strategy)
    return type(strategy.mapping)([(key, data.draw(values)) for key, values in strategy.mapping.items()])


def _built(data: Choosing, strategy: Any) -> Any:
    if not (strategy.args or strategy.kwargs):
        return by_hypothesis(data, strategy)
    arguments = [*map(data.draw, strategy.args)]
    return strategy.target(*arguments, **{name: data.draw(own) for name, own in strategy.kwargs.items()})


def _member(data: Choosing, domain: KnownDomain[Any]) -> Any:
    """A seeded sample. Once opened, each of its numbers is a choice, which starts at the sample's."""
    member = domain.sample(data.draw)
    data.count = 1000  # The sample's draws vary in number, and must not displace what follows.
    if not (domain.split and domain.join and data.choose(False, True, lambda _: False, "opening")):
        return member
    arrays, script = domain.split(member), data.script
    starts = np.clip(np.concatenate([array.ravel() for array in arrays]), domain.low, 1).tolist()
    data.script = {(*data.place, data.count + i, 0): x for i, x in enumerate(starts)} | script
    moved = np.array(_several(data, _UNITS[domain.low], len(starts)))
    data.script = script
    parts = np.split(moved, np.cumsum([array.size for array in arrays])[:-1])
    return domain.join(
        member, *(part.reshape(array.shape) for part, array in zip(parts, arrays, strict=True))
    )


_UNITS = {low: numbers.FloatStrategy(min_value=low, max_value=1.0, allow_nan=False) for low in (0.0, -1.0)}
DRAWERS: Mapping[type, Callable[[Choosing, Any], Any]] = {
    numbers.FloatStrategy: _directly,
    numbers.IntegersStrategy: lambda data, strategy: data.draw_integer(strategy.start, strategy.end),
    core.CompositeStrategy: _directly,
    core.BuildsStrategy: _built,
    core.PermutationStrategy: _directly,
    misc.BooleansStrategy: _directly,
    misc.JustStrategy: _directly,
    flatmapped.FlatMapStrategy: lambda data, strategy: data.draw(strategy.expand(data.draw(strategy.base))),
    strategies.OneOfStrategy: _one_of,
    strategies.SampledFromStrategy: _sampled,
    strategies.MappedStrategy: lambda data, s: _retried(data, lambda: s.pack(data.draw(s.mapped_strategy))),
    strategies.FilteredStrategy: _filtered,
    collections.TupleStrategy: lambda data, strategy: tuple(map(data.draw, strategy.element_strategies)),
    collections.ListStrategy: _list,
    collections.FixedDictStrategy: _dictionary,
    ArrayStrategy: _array,
    KnownDomain: _member,
}
