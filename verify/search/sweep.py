"""Move each scalar argument away from a witness, to find where the claim starts to fail."""

import contextlib
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from verify.claims import encoding
from verify.search.instances import drawing
from verify.search.instances.choices import Choice
from verify.search.instances.drawing import Instance
from verify.search.instances.ranges import shown
from verify.search.trial import Trial

Fails = Callable[[Instance], bool | None]  # None if it cannot be told, as outside the assumptions.
Probe = Callable[[Any], bool | None]


def boundaries(trial: Trial, instance: Instance, fails: Fails, evaluations: int) -> list[dict[str, Any]]:
    """On each side of each scalar argument, the nearest change of verdict found, the others held fixed."""
    scalars = {name: drawn for name in instance.values if (drawn := _scalar(trial, instance, name))}
    found = []
    for name, (choice, at) in scalars.items():

        def probe(x: Any, name: str = name, at: Callable[[Any], Instance | None] = at) -> bool | None:
            return None if (moved := at(x)) is None else fails(moved)

        for end in (choice.low, choice.high):
            if pair := _edge(probe, choice.value, end, evaluations // (2 * len(scalars))):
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


def _edge(probe: Probe, start: Any, end: Any, evaluations: int) -> tuple[Any, Any] | None:
    """Step toward `end` until the claim holds, then halve the gap. Returns where it holds, and fails."""
    failing, holding, steps = start, None, _outward(start, end, min(evaluations // 2, 24))
    for x in steps:
        evaluations -= 1
        if (answer := probe(x)) is False:
            holding = x
            break
        failing = x if answer else failing
    if holding is None:
        return None
    near = failing  # The claim does not hold here, though it may be outside the assumptions.
    for _ in range(evaluations):
        if (x := _between(near, holding)) is None:
            break
        if (answer := probe(x)) is False:
            holding = x
        else:
            near, failing = x, x if answer else failing
    return holding, failing


def _outward(start: Any, end: Any, count: int) -> list[Any]:
    """Points at distances that grow geometrically, faster once they are large, and end at `end`."""
    end = type(start)(min(max(end, -(10**308)), 10**308)) if type(start) is float else end
    distance, sign = abs(end - start), 1 if end > start else -1
    step = 1 if type(start) is int else min(abs(start) or 1.0, distance) / 16
    step, points = max(step, abs(start) // 16 if type(start) is int else 0), list[Any]()
    while 0 < step < distance and len(points) < count - 1:
        points.append(start + sign * step)
        step *= 2 if len(points) < 10 else 4 ** (len(points) - 9)
    return [*points, end] if distance and count else []


def _between(a: Any, b: Any) -> Any:
    """A round number near the middle, in logarithm if they are far apart. None once they are close enough."""
    low, high = sorted((a, b))
    if type(a) is int:
        middle = math.isqrt(low * high) if low > 0 and high > 16 * low else (low + high) // 2
        return None if high - low <= 1 else middle
    if high - low <= 1e-6 * max(abs(low), abs(high)):
        return None
    far_apart = (low > 0 and high > 16 * low) or (high < 0 and low < 16 * high)
    middle = (
        math.copysign(math.sqrt(abs(low)) * math.sqrt(abs(high)), low) if far_apart else low / 2 + high / 2
    )
    rounder = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(x for x in rounder if abs(x - middle) <= min(middle - low, high - middle) / 4)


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
