"""Move each scalar argument away from a witness, to find where the claim starts to fail."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from verify.claims import encoding
from verify.optimising.edges import edge
from verify.search.instances import drawing
from verify.search.instances.choices import Choice
from verify.search.instances.drawing import Instance
from verify.search.instances.words import shown
from verify.search.trial import Trial

Fails = Callable[[Instance], bool | None]  # None if it cannot be told, as outside the assumptions.


def boundaries(trial: Trial, instance: Instance, fails: Fails, evaluations: int) -> list[dict[str, Any]]:
    """On each side of each scalar argument, the nearest change of verdict found, the others held fixed."""
    scalars = {name: drawn for name in instance.values if (drawn := _scalar(trial, instance, name))}
    found = []
    for name, (choice, at) in scalars.items():

        def probe(x: Any, name: str = name, at: Callable[[Any], Instance | None] = at) -> bool | None:
            return None if (moved := at(x)) is None else fails(moved)

        for end in (choice.low, choice.high):
            if pair := edge(probe, choice.value, end, evaluations // (2 * len(scalars))):
                holds_at, fails_at = (encoding.encode(at(x).values[name]) for x in pair)  # type: ignore[union-attr]
                found.append(
                    {
                        "argument": name,
                        "holds_at": holds_at,
                        "fails_at": fails_at,
                        "text": _text(name, holds_at, fails_at),
                    }
                )
    return found


def _scalar(
    trial: Trial, instance: Instance, name: str
) -> tuple[Choice, Callable[[Any], Instance | None]] | None:
    """The one choice that gives the argument, and the instance at any value of it. Options get sorted."""
    value, given = instance.values[name], {name: trial.given[name]}
    choices = (instance.choices or (drawing.draw(given, {name: [value]}) or instance).choices).get(name, [])
    if not _is_number(value) or not choices or choices[0].is_seed or "seed" in name:
        return None
    if len(choices) > 1 and [c.role for c in choices] != ["pick", "number"]:  # The second is within one_of.
        return None
    choice, prefix = choices[-1], [c.value for c in choices[:-1]]
    order: Sequence[Any] = ()

    def at(x: Any) -> Instance | None:
        with contextlib.suppress(Exception):
            drawn = drawing.draw(given, {name: [*prefix, order[x] if order else x]})
            if drawn is not None and _is_number(drawn.values[name]):
                return Instance(
                    instance.values | drawn.values, instance.choices and instance.choices | drawn.choices
                )
        return None

    if choice.role == "pick" or (type(choice.value) is int and choice.high - choice.low < 300):
        options = {
            moved.values[name]: x for x in range(choice.low, choice.high + 1)[:300] if (moved := at(x))
        }
        if value not in options:
            return None
        order = [options[option] for option in sorted(options)]
        choice = Choice(sorted(options).index(value), 0, len(order) - 1)
    start = at(choice.value)
    return (choice, at) if start is not None and start.values[name] == value else None


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)


def _text(name: str, holds_at: Any, fails_at: Any) -> str:
    if isinstance(holds_at, dict) or isinstance(fails_at, dict):
        holds_at, fails_at = encoding.decode([holds_at, fails_at])
    digits = next((n for n in range(4, 17) if shown(holds_at, n) != shown(fails_at, n)), 17)
    return (
        f"With the other arguments as in the witness, it holds at {name} = {shown(holds_at, digits)} "
        f"and fails at {name} = {shown(fails_at, digits)}."
    )
