"""Stand-ins for the built-ins that take a key. They are pasted into the caller, whose key may use `self`."""

from typing import Any

from hcb.jit.classes.callback import InPython
from hcb.jit.classes.exact import first_largest, first_least


def ranking(keys: list[Any], reverse: bool) -> list[int]:
    """Python runs this. numba's sort is not stable, and puts NaN elsewhere."""
    return sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)


_ranking: Any = InPython(ranking)


def largest_by(items: Any, key: Any) -> Any:
    items = list(items)
    return items[first_largest([key(item) for item in items])]


def least_by(items: Any, key: Any) -> Any:
    items = list(items)
    return items[first_least([key(item) for item in items])]


def sorted_by(items: Any, key: Any, reverse: bool = False) -> Any:
    items = list(items)
    return [items[i] for i in _ranking([key(item) for item in items], reverse)]


def sort_by(items: Any, key: Any, reverse: bool = False) -> None:
    items[:] = [items[i] for i in _ranking([key(item) for item in items], reverse)]


def sort(items: Any, reverse: bool = False) -> None:
    items[:] = [items[i] for i in _ranking(items, reverse)]
