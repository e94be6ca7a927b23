"""Small random edits of an instance, for the moves that no continuous optimiser makes."""

from random import Random
from typing import Any

from verify.search.instances.choices import NO_END, Choice, Script
from verify.search.instances.drawing import Instance


def neighbour(instance: Instance, random: Random) -> Script:
    """Its script with a few choices nudged, sent to an end, tied to another, or left to be drawn afresh."""
    script = instance.placed
    free = [
        (name, c)
        for name, cs in instance.choices.items()
        for c in cs
        if c.role != "opening" and c.low < c.high
    ]
    for name, choice in random.sample(free, min(len(free), random.choice([1, 1, 2, 3]))):
        move = random.random()
        if (
            type(choice.value) is bool
            or choice.is_seed
            or move < 0.25
            or (choice.role == "pick" and move < 0.6)
        ):
            value = None
        elif move < 0.4:
            value = random.choice([choice.low, longest(choice) if choice.role == "length" else choice.high])
            value = value if abs(value) < 1e300 else None
        elif move < 0.5:
            value = random.choice(free)[1].value
        else:
            value = _nudged(choice, random)
        script[name][choice.place] = value
    return script


def longest(size: Choice) -> Any:
    """The largest that the optimiser makes a length or a size, where each step of it costs time."""
    return (
        size.high
        if size.high - size.low <= 300
        else max(size.value, size.low + (60 if size.high >= NO_END else 300))
    )


def _nudged(choice: Choice, random: Random) -> Any:
    value, low, high, _, role = choice
    share = random.gauss(0, 1) * 10 ** -random.uniform(0, 3)
    if type(value) is int:
        step: Any = (
            value * int(share * 2**20) // 2**20
            if abs(share) * min(abs(value), 1e9) >= 1
            else random.choice([-1, 1])
        )
    else:
        step = share * (
            high - low if high - low <= 100 and random.random() < 0.5 else abs(value) or min(high - low, 1)
        )
    moved = min(max(value + step, low), longest(choice) if role == "length" else high)
    return value if type(moved) is float and abs(moved) > 1e308 else moved
