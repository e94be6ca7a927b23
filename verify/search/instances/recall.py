"""Get a stored witness's instance back, unless the claim's domain has narrowed and left it out."""

import contextlib
from typing import Any

import hypothesis
import numpy as np

from verify.claims import encoding
from verify.claims.claim import Given
from verify.claims.results import Witness
from verify.errors import UsageError
from verify.search.instances.drawing import Drawing, Instance, tables_in_cache
from verify.search.instances.membership import contains, find

DRAWN_WITH = f"hypothesis {hypothesis.__version__}, numpy {np.__version__}"


class Stale(Exception):
    """A stored witness lies outside the claim's domain, for the reason given."""


def recall(given: Given, witness: Witness) -> Instance:
    """It has choices if the stored ones draw it as they stand."""
    if witness.instance.keys() != given.keys():
        raise Stale("the claim now has other arguments")
    script, values = _decoded(witness.choices), dict[str, Any]()
    reseeded, near = set(), dict[str, Any]()
    for plain in (False, True):
        with contextlib.suppress(Exception):  # To a changed strategy, old choices may mean anything.
            drawn = Drawing(plain=plain).instance(given, script) or Instance({}, {})
            same = {k: v for k, v in drawn.values.items() if encoding.describes(witness.instance[k], v)}
            if len(same) == len(given) and not plain:
                return drawn
            values |= same
            others = ((k, v) for k, v in drawn.values.items() if k not in values)
            near |= {k: v for k, v in others if encoding.nearly_describes(witness.instance[k], v)}
            for name, choices in drawn.choices.items():
                if drawn.script[name] == script.get(name) and any(choice.is_seed for choice in choices):
                    reseeded.add(name)
    # Another NumPy may make other arrays of a seed. Choices that all still fit are then the evidence.
    other_numpy = not witness.drawn_with.endswith(f"numpy {np.__version__}")
    with tables_in_cache():
        for name in sorted(given.keys() - values.keys()):
            data, hints = witness.instance[name], script.get(name, [])
            if name in near and not _has_limits(given[name], data):
                values[name] = near[name]
            else:
                values[name] = _member(name, given[name], data, hints, other_numpy and name in reseeded)
    return Instance({name: values[name] for name in given}, {})


def _has_limits(strategy: Any, data: Any) -> bool:
    """Whether the strategy's own limits tell if it covers the value, with no search."""
    with contextlib.suppress(encoding.Opaque):
        return contains(strategy, _decoded(data)) is not None
    return False


def _member(name: str, strategy: Any, data: Any, hints: list[Any], trusted: bool) -> Any:
    try:
        value = _decoded(data)
    except encoding.Opaque as opaque:
        if found := find(strategy, data, hints):
            return found.values["x"]
        raise Stale(
            f"no choices were found from which the claim's strategy draws {name} = {opaque}"
        ) from None
    answer = contains(strategy, value, hints)
    if answer or (answer is None and trusted):
        return value
    if answer is None:
        raise Stale(f"no choices were found from which the claim's strategy draws its {name}")
    raise Stale(f"the claim's strategy no longer covers its {name}")


def _decoded(data: Any) -> Any:
    try:
        return encoding.decode(data)
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"the witness's instance is damaged: {error}") from None
