"""What a search covered, beside what its strategies declare."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy
from hypothesis.strategies._internal import numbers, strategies

import hcb
from verify.search.instances.drawers import unwrap
from verify.search.instances.drawing import tables_in_cache

_NUMBERS, _COLLECTIONS = {int, float}, (list, tuple, str, bytes, set, frozenset, dict)
_LISTED = 8  # Up to this many options or fields are named.


class Ranges:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.ends: dict[str, dict[str, list[Any]]] = defaultdict(dict)  # By argument and measure.
        self.options: dict[str, set[Any]] = defaultdict(set)

    def add(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            self.counts[name] += 1
            if isinstance(value, str | bool | None) and len(self.options[name]) <= _LISTED:
                self.options[name].add(value)
            fields = vars(value) if isinstance(value, hcb.Problem) else value
            if type(value) is tuple and not _NUMBERS.issuperset(map(type, value)):  # Such as a composite's.
                fields = {f"item{i}": item for i, item in enumerate(value[:_LISTED])}
            if (
                type(fields) is dict
                and len(fields) <= _LISTED + 2
                and all(type(key) is str for key in fields)
            ):
                for key, field in fields.items():
                    if key.isidentifier() and key[0] != "_" and len(self.ends[name]) < 4 * _LISTED:
                        self._measure(self.ends[name], f"{key} ", field)
            else:
                self._measure(self.ends[name], "", value)

    def summary(self, given: Mapping[str, SearchStrategy[Any]]) -> dict[str, dict[str, Any]]:
        return {name: {"declared": _declared(given[name]), **self._searched(name)} for name in given}

    def _measure(self, ends: dict[str, list[Any]], label: str, value: Any) -> None:
        value = value.item() if isinstance(value, np.generic) else value
        if type(value) in _NUMBERS:
            _widen(ends, label, value, value)
        elif isinstance(value, np.ndarray):
            _widen(ends, f"{label}size ", value.size, value.size)
            if value.size and value.dtype.kind in "iuf":
                _widen(ends, f"{label}entries ", value.item(value.argmin()), value.item(value.argmax()))
        elif isinstance(value, _COLLECTIONS):
            _widen(ends, f"{label}length ", len(value), len(value))
            if value and _NUMBERS.issuperset(map(type, value)):
                _widen(ends, f"{label}entries ", min(value), max(value))

    def _searched(self, name: str) -> dict[str, Any]:
        ends, options, count = dict(self.ends[name]), self.options[name], self.counts[name]
        listed = sorted(map(repr, options)) if len(options) <= _LISTED else []
        if listed and any(isinstance(option, str) for option in options):
            del ends["length "]
        spans = [f"{measure}{_span(*pair)}" for measure, pair in ends.items()]
        text = ", ".join(listed + spans) or f"{count:,} draw{'s' * (count != 1)}"
        pair = ends.get("") or ends.get("entries ") or ends.get("length ")
        finite = pair and all(abs(end) < math.inf for end in pair)
        return {
            "searched": _brief(text, 400),
            **({"low": pair[0], "high": pair[1]} if pair and finite else {}),
        }


def _widen(ends: dict[str, list[Any]], measure: str, low: Any, high: Any) -> None:
    if low == low and high == high:
        pair = ends.setdefault(measure, [low, high])
        if low < pair[0] or high > pair[1]:
            pair[:] = min(pair[0], low), max(pair[1], high)


def shown(number: Any, digits: int = 4) -> str:
    if isinstance(number, int):
        return f"{number:,}" if abs(number) < 10**12 else f"{Decimal(number):.{digits}g}"
    return f"{number:.{digits}g}"


def _span(low: Any, high: Any) -> str:
    return shown(low) if low == high else f"{shown(low)} to {shown(high)}"


def _declared(strategy: SearchStrategy[Any]) -> str:
    try:
        with tables_in_cache():
            text = _in_words(unwrap(strategy)) or repr(strategy)
    except Exception:  # An invalid strategy is the search's to report.
        return "an invalid strategy"
    return _brief(" ".join(re.sub(r" at 0x[0-9a-f]+", "", text).split()), 200)


def _in_words(strategy: Any) -> str | None:
    match strategy:
        case numbers.FloatStrategy(min_value=low, max_value=high):
            return _from_to("real numbers", *(end if abs(end) < 1.79e308 else None for end in (low, high)))
        case numbers.IntegersStrategy(start=low, end=high):
            return _from_to("whole numbers", low, high)
        case strategies.SampledFromStrategy(elements=options, _transformations=()):
            if len(options) <= 2 * _LISTED and all(isinstance(x, int | float | str | None) for x in options):
                listed = list(dict.fromkeys(map(repr, options)))
                return f"{'one of' if len(listed) > 1 else 'exactly'} {', '.join(listed)}"
        case strategies.OneOfStrategy(element_strategies=branches):
            return " or ".join(map(_declared, branches))
    return None


def _from_to(kind: str, low: Any, high: Any) -> str:
    start = "" if low is None else f" from {shown(low, 6)}"
    end = "" if high is None else f" {'to' if start else 'up to'} {shown(high, 6)}"
    return f"{kind}{start}{end}" if start or end else f"all {kind}"


def _brief(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 3]}..."
