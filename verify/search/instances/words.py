"""What a strategy declares, in words and numbers."""

import dis
import inspect
import itertools
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache, partial
from random import Random
from types import CodeType
from typing import Any

import numpy as np
from hypothesis.extra.numpy import ArrayStrategy
from hypothesis.strategies import SearchStrategy
from hypothesis.strategies._internal import collections, core, flatmapped, misc, numbers, strategies, strings

from verify.search.instances.choices import MAX_SEED, Dice
from verify.search.instances.drawers import unwrap
from verify.search.instances.drawing import Drawing, tables_in_cache
from verify.strategies.domain import KnownDomain

# The strategies that stood in one place. There are several where an earlier draw sets a later one.
Variants = Sequence[Any]

_LISTED = 12  # Up to so many options are named. More are counted.
_ENUMERATED = 1_000  # A map from up to so many whole numbers is tried on each.
_LOOKS = 20  # Draws that show what a composite asks for.
_DEEPEST = 6  # A recursive strategy is described to this depth.


@lru_cache(maxsize=64)
def declared(strategy: SearchStrategy[Any]) -> str:
    try:
        with tables_in_cache():
            return _words([strategy], 0)
    except Exception:  # An invalid strategy is the search's to report.
        return "an invalid strategy"


def shown(number: float, digits: int = 4) -> str:
    if isinstance(number, int):
        return f"{number:,}" if abs(number) < 10**12 else f"{Decimal(number):.{digits}g}"
    return f"{number + 0:.{digits}g}"


def span(low: float, high: float, digits: int = 4) -> str:
    return shown(low, digits) if low == high else f"{shown(low, digits)} to {shown(high, digits)}"


def _words(variants: Variants, depth: int) -> str:
    if depth > _DEEPEST:
        return "further values of the same kinds"
    by_type: dict[type, dict[int, Any]] = {}
    for strategy in map(unwrap, variants):
        by_type.setdefault(type(strategy), {})[id(strategy)] = strategy
    phrases = []
    for kind, alike in by_type.items():
        describe = next((_DESCRIBERS[base] for base in kind.__mro__ if base in _DESCRIBERS), _by_samples)
        phrases.append(describe(list(alike.values()), depth + 1))
    return _either(phrases)


def _floats(variants: Variants, depth: int) -> str:
    low, high = min(s.min_value for s in variants), max(s.max_value for s in variants)
    above, below = _is_just_past(low, -math.inf), _is_just_past(high, math.inf)
    low, high = (
        math.nextafter(low, -math.inf) if above else low,
        math.nextafter(high, math.inf) if below else high,
    )
    text = _from_to("real numbers", *(end if abs(end) < 1.79e308 else None for end in (low, high)))
    left_out = " and ".join(shown(end, 6) for end, is_open in ((low, above), (high, below)) if is_open)
    return (
        text
        + (f", without {left_out}" if left_out else "")
        + _if_dependent(variants, "min_value", "max_value")
    )


def _is_just_past(end: float, way: float) -> bool:
    """Whether it is the float next to a round number, which is how Hypothesis leaves that number out."""
    neighbour = math.nextafter(end, way)
    return math.isfinite(neighbour) and len(repr(neighbour)) < 9 and (len(repr(end)) > 16 or neighbour == 0)


def _integers(variants: Variants, depth: int) -> str:
    if all((s.start, s.end) == (0, MAX_SEED) for s in variants):
        return f"seeds from 0 to {MAX_SEED:,}"
    starts, ends = [s.start for s in variants], [s.end for s in variants]
    text = _from_to(
        "whole numbers", None if None in starts else min(starts), None if None in ends else max(ends)
    )
    return text + _if_dependent(variants, "start", "end")


def _options(variants: Variants, depth: int) -> str:
    if any(strategy._transformations for strategy in variants):
        return _by_samples(variants, depth)
    if len(variants) == 1 and isinstance(steps := variants[0].elements, range) and len(steps) > _LISTED:
        return f"whole numbers from {span(steps[0], steps[-1])}, in steps of {shown(steps.step)}"
    return _among([option for strategy in variants for option in strategy.elements])


def _among(options: Sequence[Any]) -> str:
    are_numbers = all(isinstance(option, int | float) for option in options)
    names = list(dict.fromkeys(map(_name, sorted(options) if are_numbers else options)))
    if len(names) <= _LISTED:
        return f"{'one of' if len(names) > 1 else 'exactly'} {', '.join(names)}"
    if are_numbers:
        return f"one of {len(names):,} numbers from {span(min(options), max(options), 6)}"
    return f"one of {len(names):,} given values"


def _name(option: object) -> str:
    if isinstance(option, np.ndarray | np.generic):
        option = option.tolist()
    if isinstance(option, int | float | str | None):
        return repr(option)
    if isinstance(option, list | tuple) and len(option) <= _LISTED:
        return f"[{', '.join(map(_name, option))}]"
    if isinstance(option, dict) and len(option) <= _LISTED:
        return f"[{', '.join(f'{key} = {_name(item)}' for key, item in option.items())}]"
    return _title(option) or f"a given {'function' if callable(option) else type(option).__name__}"


def _branches(variants: Variants, depth: int) -> str:
    branches = [branch for strategy in variants for branch in strategy.element_strategies]
    return (
        _either(_words([branch], depth) for branch in branches)
        if len(variants) == 1
        else _words(branches, depth)
    )


def _lists(variants: Variants, depth: int) -> str:
    shortest, longest = (
        min(s.min_size for s in variants),
        max(math.inf if s.max_size is None else s.max_size for s in variants),
    )
    length = span(shortest, longest) if longest < 10**10 else f"{shortest:,} or more"
    if isinstance(variants[0], strings.TextStrategy):
        return f"text of {length} characters"
    distinct = " distinct" if hasattr(variants[0], "keys") else ""
    return f"lists of {length}{distinct} items ({_words([s.element_strategy for s in variants], depth)})"


def _arrays(variants: Variants, depth: int) -> str:
    axes = itertools.zip_longest(*(strategy.shape for strategy in variants), fillvalue=1)
    shape = " by ".join(span(min(sizes), max(sizes)) for sizes in axes) or "1"
    return f"arrays of {shape} entries ({_words([s.element_strategy for s in variants], depth)})"


def _tuples(variants: Variants, depth: int) -> str:
    items = ((f"item {i}", item) for s in variants for i, item in enumerate(s.element_strategies, 1))
    return f"tuples ({_parts(items, depth)})"


def _dictionaries(variants: Variants, depth: int) -> str:
    items = [(str(key), item) for s in variants for key, item in s.mapping.items()]
    items += [(f"{key}, if present", item) for s in variants for key, item in (s.optional or {}).items()]
    return f"dictionaries ({_parts(items, depth)})"


def _filtered(variants: Variants, depth: int) -> str:
    suffix = ", where they meet a condition"
    return _words([strategy.filtered_strategy for strategy in variants], depth).removesuffix(suffix) + suffix


def _mapped(variants: Variants, depth: int) -> str:
    inner, pack = _words([s.mapped_strategy for s in variants], depth), variants[0].pack
    if (images := _images(variants[0])) and len(variants) == 1:
        return _among(images)
    if pack is np.random.default_rng:
        return "a seed"
    if pack is int or pack is round:
        return f"{inner}, as whole numbers"
    if pack in (list, tuple, float, np.array, np.asarray) or _is_hypothesis_code(pack):
        return inner
    return f"{_made_by(pack)} ({inner})"


def _images(strategy: Any) -> list[float] | None:
    """Every value of a map from a few whole numbers to numbers."""
    inner = unwrap(strategy.mapped_strategy)
    if not isinstance(inner, numbers.IntegersStrategy) or inner.start is None or inner.end is None:
        return None
    with suppress(Exception):
        if inner.end - inner.start < _ENUMERATED:
            images = [strategy.pack(n) for n in range(inner.start, inner.end + 1)]
            return images if all(isinstance(image, int | float) for image in images) else None
    return None


def _built(variants: Variants, depth: int) -> str:
    target, names = variants[0].target, list[str]()
    with suppress(TypeError, ValueError):
        names = list(inspect.signature(target).parameters)
    places = (f"argument {i}" for i in itertools.count(len(names) + 1))
    names += itertools.islice(places, max(len(s.args) for s in variants))
    items = [item for s in variants for item in (*zip(names, s.args, strict=False), *s.kwargs.items())]
    return f"{_made_by(target)} ({_parts(items, depth)})" if items else _by_samples(variants, depth)


def _composite(variants: Variants, depth: int) -> str:
    """It declares its ranges only as it runs, so we watch what it asks for."""
    asked = [item for watcher in _watched(variants) for item in watcher.asked]
    definition = variants[0].definition
    return f"{_made_by(definition)} ({_parts(asked, depth)})" if asked else _by_samples(variants, depth)


def _flat_mapped(variants: Variants, depth: int) -> str:
    later = [watcher.asked[-1][1] for watcher in _watched(variants) if len(watcher.asked) > 1]
    first = _words([strategy.base for strategy in variants], depth)
    return f"{_words(later, depth)}, set by a first draw ({first})" if later else _by_samples(variants, depth)


def _by_samples(variants: Variants, depth: int) -> str:
    """For a strategy that declares nothing that we can read. What was searched says the rest."""
    values = [watcher.value for watcher in _watched(variants) if watcher.finished]
    if values and all(isinstance(value, int | float) for value in values):
        return f"numbers, which in a sample ran from {span(min(values), max(values), 6)}"
    kinds = sorted({type(value).__name__ for value in values})
    return f"values of type {' or '.join(kinds)}" if kinds else "values that are seldom drawn"


def _domains(variants: Variants, depth: int) -> str:
    texts = sorted({domain.text for domain in variants}, key=lambda text: (len(text), text))
    return _either(texts) if len(texts) <= 2 else f"from {texts[0]}, up to {texts[-1]}"


class _Watcher(Drawing):
    """One draw of a strategy, with those that it draws from directly, and their names in its code."""

    def __init__(self, strategy: SearchStrategy[Any], random: Random) -> None:
        super().__init__(Dice(random, False))
        self.asked: list[tuple[str, Any]] = []
        self.value: Any = None
        with suppress(Exception):
            instance = self.instance({"x": strategy}, {})
            self.value = instance and instance.values["x"]

    def draw(self, strategy: SearchStrategy[Any], *_: Any, **__: Any) -> Any:
        if len(self.place) == 1:
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals.get("__name__", "").startswith("hypothesis"):
                frame = frame.f_back
            self.asked.append((_assigned(frame.f_code, frame.f_lasti), strategy))
        return super().draw(strategy)


def _watched(variants: Variants) -> list[_Watcher]:
    random = Random(0)
    return [_Watcher(strategy, random) for strategy in itertools.islice(itertools.cycle(variants), _LOOKS)]


@lru_cache(maxsize=256)
def _assigned(code: CodeType, offset: int) -> str:
    """The variable that takes the result of the call at this offset, or else a name for that call."""
    following = next((step for step in dis.get_instructions(code) if step.offset > offset), None)
    if following and following.opname in ("STORE_FAST", "STORE_DEREF"):
        return str(following.argval)
    return f"{_UNNAMED}{code.co_firstlineno} {offset}"


_UNNAMED = "\0"


def _parts(items: Iterable[tuple[str, Any]], depth: int) -> str:
    by_name: dict[str, list[Any]] = {}
    for name, strategy in items:
        by_name.setdefault(name, []).append(strategy)
    labels = ("" if name.startswith(_UNNAMED) else f"{name}: " for name in by_name)
    phrases = (label + _words(alike, depth) for label, alike in zip(labels, by_name.values(), strict=True))
    return "; ".join(dict.fromkeys(phrases))


def _made_by(function: Callable[..., Any]) -> str:
    title = _title(function)
    return f"{title}, made from" if title else "values computed from"


def _title(value: object) -> str | None:
    name = getattr(value.func if isinstance(value, partial) else value, "__name__", "")
    return name.replace("_", " ").strip() if name.isidentifier() else None


def _is_hypothesis_code(function: object) -> bool:
    return (getattr(function, "__module__", None) or "").startswith("hypothesis")


def _either(phrases: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(phrases))
    return ("; or " if any("," in phrase for phrase in distinct) else " or ").join(distinct)


def _if_dependent(variants: Variants, *ends: str) -> str:
    differ = len({tuple(getattr(strategy, end) for end in ends) for strategy in variants}) > 1
    return ", within ends that other draws set" if differ else ""


def _from_to(kind: str, low: float | None, high: float | None) -> str:
    if low is not None and low == high:
        return f"exactly {shown(low, 6)}"
    start = "" if low is None else f" from {shown(low, 6)}"
    end = "" if high is None else f" {'to' if start else 'up to'} {shown(high, 6)}"
    return f"{kind}{start}{end}" if start or end else f"all {kind}"


_DESCRIBERS: dict[type, Callable[[Variants, int], str]] = {
    numbers.FloatStrategy: _floats,
    numbers.IntegersStrategy: _integers,
    misc.BooleansStrategy: lambda variants, depth: "true or false",
    strategies.SampledFromStrategy: _options,
    strategies.OneOfStrategy: _branches,
    strategies.FilteredStrategy: _filtered,
    strategies.MappedStrategy: _mapped,
    collections.ListStrategy: _lists,
    collections.TupleStrategy: _tuples,
    collections.FixedDictStrategy: _dictionaries,
    core.BuildsStrategy: _built,
    core.CompositeStrategy: _composite,
    core.PermutationStrategy: lambda variants, depth: (
        f"orders of {max(len(s.values) for s in variants)} items"
    ),
    flatmapped.FlatMapStrategy: _flat_mapped,
    ArrayStrategy: _arrays,
    KnownDomain: _domains,
}
