"""What a search covered, beside what its strategies declare."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, NotRequired, TypedDict

import numpy as np
from hypothesis.strategies import SearchStrategy

from verify.search.instances.words import declared, span

_NUMBERS, _COLLECTIONS = {int, float}, (list, tuple, str, bytes, set, frozenset, dict)
_LISTED = 8  # Up to so many options, or items of a tuple, are named.
_FIELDS = 16  # A dictionary or an object with more is measured only by their number.
_DEEPEST = 3  # Of fields within fields.
Extremes = dict[str, list[float]]  # The least and the most, by what was measured, such as "means entries ".


class SearchedRange(TypedDict):
    declared: str
    searched: str
    low: NotRequired[float]
    high: NotRequired[float]


class SearchedRanges:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._ends: dict[str, Extremes] = defaultdict(dict)
        self._options: dict[str, set[str | bool | None]] = defaultdict(set)

    def add(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            self._counts[name] += 1
            if isinstance(value, str | bool | None) and len(self._options[name]) <= _LISTED:
                self._options[name].add(value)
            _measure(self._ends[name], "", value, 0)

    def summary(self, given: Mapping[str, SearchStrategy[Any]]) -> dict[str, SearchedRange]:
        return {name: self._range(name, strategy) for name, strategy in given.items()}

    def _range(self, name: str, strategy: SearchStrategy[Any]) -> SearchedRange:
        ends, options, count = dict(self._ends[name]), self._options[name], self._counts[name]
        listed = sorted(map(repr, options)) if len(options) <= _LISTED else []
        if listed and any(isinstance(option, str) for option in options):
            del ends["length "]
        spans = [f"{measure}{span(*pair)}" for measure, pair in ends.items()]  # type: ignore[arg-type]
        searched = ", ".join(listed + spans) or f"{count:,} draw{'s' * (count != 1)}"
        found = SearchedRange(declared=declared(strategy), searched=searched)
        pair = ends.get("") or ends.get("entries ") or ends.get("length ")
        if pair and all(abs(end) < math.inf for end in pair):
            found["low"], found["high"] = pair
        return found


def _measure(ends: Extremes, label: str, value: Any, depth: int) -> None:
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) in _NUMBERS:
        _widen(ends, label, value, value)
    elif isinstance(value, np.ndarray):
        _widen(ends, f"{label}size ", value.size, value.size)
        if value.size and value.dtype.kind in "iuf":
            _widen(ends, f"{label}entries ", value.item(value.argmin()), value.item(value.argmax()))
    elif isinstance(value, Fraction):
        _measure(ends, label, float(value) if abs(value) < 1e308 else int(value), depth)
    elif depth < _DEEPEST and (fields := _fields(value)) is not None:
        for key, field in fields:
            if len(ends) < 8 * _FIELDS:
                _measure(ends, f"{label}{key} ", field, depth + 1)
    elif isinstance(value, _COLLECTIONS):
        _widen(ends, f"{label}length ", len(value), len(value))
        if value and _NUMBERS.issuperset(map(type, value)):
            _widen(ends, f"{label}entries ", min(value), max(value))  # type: ignore[arg-type]


def _fields(value: Any) -> Iterable[tuple[str, Any]] | None:
    """The named parts of a record, such as a problem, a dataclass or a composite's tuple."""
    if isinstance(value, tuple):
        if hasattr(value, "_asdict"):
            return dict(value._asdict()).items()
        is_record = len(value) <= _LISTED and not _NUMBERS.issuperset(map(type, value))
        return [(f"item {i}:", item) for i, item in enumerate(value, 1)] if is_record else None
    if callable(value):
        return None
    fields = value if type(value) is dict else getattr(value, "__dict__", None)
    if fields is None or len(fields) > _FIELDS or not all(type(key) is str for key in fields):
        return None
    return [(key, field) for key, field in fields.items() if key.isidentifier() and key[0] != "_"]


def _widen(ends: Extremes, measure: str, low: float, high: float) -> None:
    if low == low and high == high:  # Neither is NaN.
        pair = ends.setdefault(measure, [low, high])
        if low < pair[0] or high > pair[1]:
            pair[:] = min(pair[0], low), max(pair[1], high)
