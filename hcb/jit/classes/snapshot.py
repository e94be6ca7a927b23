"""A copy of all that a run can change, to go back to or to compare with."""

import contextlib
import itertools
import math
import random
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from hcb.jit.classes.reach import SCALARS, Reach, is_object

_TOLERANCE = 1e-9  # Relative. Sums that are ordered otherwise stay far within it.
_NUDGE = 2.0**-44  # Relative. Enough to round every result afresh, and far within the tolerance.


class Snapshot:
    """The `roots`, by name, with the attributes that the code mentions, and the global generators."""

    def __init__(self, roots: dict[str, Any], reach: Reach) -> None:
        self.values: dict[str, Any] = {}  # By a path such as "learner.arms[2].mean".
        self._reach = reach
        self._contents: list[tuple[Any, Any]] = []  # Each array and list, with its copy.
        self._generators: list[tuple[np.random.Generator, Any]] = []
        self._objects: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._global_draws = random.getstate(), np.random.get_state()  # noqa: NPY002
        for name, value in roots.items():
            self._copy(name, value)

    @cached_property
    def size(self) -> int:
        """How many numbers its arrays hold."""
        return sum(copy.size for _, copy in self._contents if isinstance(copy, np.ndarray))

    def restore(self) -> None:
        """Put everything back, in place."""
        for container, copy in self._contents:
            container[slice(None) if isinstance(container, list) else ...] = copy
        for generator, state in self._generators:
            generator.bit_generator.state = state
        for item, held in self._objects.values():
            for name in self._reach.own_names(item) - held.keys():
                with contextlib.suppress(AttributeError):  # A slot that is still empty.
                    object.__delattr__(item, name)
            for name, value in held.items():
                if name in self._reach.assigned and getattr(item, name) is not value:
                    object.__setattr__(item, name, value)
        random.setstate(self._global_draws[0])
        np.random.set_state(self._global_draws[1])  # noqa: NPY002

    def nudge(self, seed: int) -> None:
        """Change the last digits in the arrays of floats. Equal numbers stay equal."""
        for array, copy in self._contents:
            if isinstance(array, np.ndarray) and array.dtype == np.float64:
                array[...] = copy * (
                    1 + _NUDGE * np.sin(seed + 1000 * seed * np.frexp(np.nan_to_num(copy))[0])
                )

    def difference(self, other: "Snapshot", prefixes: tuple[str, ...] = ("",)) -> str | None:
        """The first path, of those with one of these beginnings, at which the two differ."""
        paths = (path for path in self.values | other.values if path.startswith(prefixes))
        return next((p for p in paths if not _agree(self.values.get(p), other.values.get(p))), None)

    def _copy(self, path: str, value: Any) -> None:
        if isinstance(value, SCALARS):
            self.values[path] = value
        elif isinstance(value, np.ndarray):
            self.values[path] = value.copy() if value.flags.writeable else value
            if value.flags.writeable:
                self._contents.append((value, self.values[path]))
        elif isinstance(value, list | tuple | range):
            self._copy_items(path, value)
        elif isinstance(value, np.random.Generator):
            self._generators.append((value, value.bit_generator.state))
            self.values[path] = repr(self._generators[-1][1])
        elif id(value) not in self._objects and is_object(value):
            held = {
                name: getattr(value, name) for name in self._reach.own_names(value) if hasattr(value, name)
            }
            self._objects[id(value)] = value, held
            for name in sorted(held):
                self._copy(f"{path}.{name}", held[name])

    def _copy_items(self, path: str, items: Any) -> None:
        if isinstance(items, list):
            self._contents.append((items, items[:]))
        tuples = set(map(type, items)) == {tuple}
        if _all_scalars(itertools.chain.from_iterable(items) if tuples else items):  # A history may be long.
            self.values[path] = list(items)
        else:
            for i, item in enumerate(items):
                self._copy(f"{path}[{i}]", item)


def _all_scalars(items: Iterable[Any]) -> bool:
    return all(issubclass(kind, SCALARS) for kind in set(map(type, items)))


def _agree(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return a is b or (a.shape == b.shape and (a.tobytes() == b.tobytes() or _close(a, b)))
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return False
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return a == b or (len(a) == len(b) and all(map(_agree, a, b)))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=_TOLERANCE) or (math.isnan(a) and math.isnan(b))
    return bool(a == b)


def _close(a: Any, b: Any) -> bool:
    if a.dtype.kind != "f" or b.dtype.kind != "f":
        return np.array_equal(a, b)
    scale = np.abs(a[np.isfinite(a)]).max(initial=0)
    return np.allclose(a, b, rtol=0, atol=_TOLERANCE * scale, equal_nan=True)
