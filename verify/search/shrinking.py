"""Make a witness small and round, by editing its choices."""

import marshal
import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from verify.search.instances.choices import MAX_SEED, Choice, Script, simplest
from verify.search.instances.drawing import Instance

T = TypeVar("T")


def shrink(
    instance: Instance,
    evidence: T,
    redraw: Callable[[Script], Instance | None],
    confirm: Callable[[Instance], T | None],
    attempts: int,
) -> tuple[Instance, T]:
    """The simplest instance found for which `confirm` gives evidence, in at most `attempts` calls of it."""
    edited: set[int] = set()
    tried: set[int] = set()
    improved = True
    while improved:
        improved = False
        for edits in (_shorter, _all_rounded, _to_simplest, _deletions, _simpler, _reseeded):
            for name in instance.choices:
                position = 0
                while position < len(instance.choices[name]):
                    for values in edits(instance.choices[name], position):
                        if len(tried) == attempts or len(edited) == 5 * attempts + 100:
                            return instance, evidence
                        if (key := hash((name, instance.key, marshal.dumps(values, 2)))) in edited:
                            continue
                        edited.add(key)
                        candidate = redraw({**instance.script, name: values})
                        if (
                            candidate is None
                            or candidate.key in tried
                            or not _is_simpler(candidate, instance)
                        ):
                            continue
                        tried.add(candidate.key)
                        if (found := confirm(candidate)) is not None:
                            instance, evidence, improved = candidate, found, True
                            position -= edits is _shorter
                            break
                    position += 1
    return instance, evidence


def _is_simpler(new: Instance, old: Instance) -> bool:
    """It has fewer choices, or the first that differs is simpler."""
    ours, theirs = ([c for choices in each.choices.values() for c in choices] for each in (new, old))
    if len(ours) != len(theirs):
        return len(ours) < len(theirs)
    pairs = ((_complexity(a), _complexity(b)) for a, b in zip(ours, theirs, strict=True) if a != b)
    return next((a < b for a, b in pairs if a != b), False)


def _complexity(choice: Choice) -> tuple[float, ...]:
    value = choice.value
    if not isinstance(value, float):
        return abs(value - simplest(choice.low, choice.high)), value < 0
    if value == 0 or math.isinf(value):
        return (abs(value),)
    digits = next(n for n in range(1, 18) if float(f"{value:.{n}g}") == value)
    return digits, abs(math.floor(math.log10(abs(value)))), abs(value), value < 0


def _with(choices: list[Choice], position: int, values: list[Any]) -> Iterator[dict[Any, Any]]:
    choice = choices[position]
    for value in dict.fromkeys(values):
        if choice.low <= value <= choice.high and _complexity(Choice(value, *choice[1:])) < _complexity(
            choice
        ):
            yield {c.place: c.value for c in choices} | {choice.place: value}


def _shorter(choices: list[Choice], position: int) -> Iterator[dict[Any, Any]]:
    value, low, _, _, role = choices[position]
    cuts = [value - low, (value - low) // 2, (value - low) // 8, 1] if role == "length" else []
    return _with(choices, position, [value - cut for cut in cuts])


def _all_rounded(choices: list[Choice], position: int) -> Iterator[dict[Any, Any]]:
    """The optimiser leaves more long floats than there are attempts to round one by one."""
    if position == 0 and sum(type(choice.value) is float for choice in choices) > 2:
        for digits in (0, 1, 2, 3, 4, 6):
            yield {
                place: min(max(round(value, digits), low), high) if type(value) is float else value
                for value, low, high, place, _ in choices
            }


def _to_simplest(choices: list[Choice], position: int) -> Iterator[dict[Any, Any]]:
    value, low, high, *_ = choices[position]
    return _with(choices, position, [simplest(low, high), *([1.0] if isinstance(value, float) else [])])


def _deletions(choices: list[Choice], position: int) -> Iterator[list[Any]]:
    """A list is its length and then its elements. A set has a choice to go on before each element."""
    value, low, _, place, role = choices[position]
    if role == "length" and low < value <= 50:
        for index in range(1, value):
            element = (*place[:-1], index)
            yield [
                c.value - 1 if c.place == place else c.value
                for c in choices
                if c.place[: len(place)] != element
            ]
    elif any(choice.value is True for choice in choices[position : position + 2]):
        for length in (2, 3, 4):
            yield [choice.value for choice in choices[:position] + choices[position + length :]]


def _reseeded(choices: list[Choice], position: int) -> Iterator[dict[Any, Any]]:
    """A smaller size changes every array that a later seed builds, so try it with several seeds."""
    value, low, high, *_ = choices[position]
    if type(value) is int and value > low >= 0 and high < MAX_SEED:
        seeds = [later.place for later in choices[position + 1 :] if later.is_seed]
        for script in _with(choices, position, [value - 1] if seeds else []):
            for seed in range(8):
                yield script | dict.fromkeys(seeds, seed)


def _simpler(choices: list[Choice], position: int) -> Iterator[dict[Any, Any]]:
    value, low, high, *_ = choices[position]
    if isinstance(value, float) and math.isfinite(value) and value:
        exponent = math.floor(math.log10(abs(value)))
        power = 10.0**exponent
        rough = [0.5, 0.1, 2.0, 0.01, 10.0, math.copysign(power, value), value + power / 2, value - power / 2]
        rough += [
            math.copysign(10.0 ** int(exponent * share), value) for share in (0.5, 0.9) if abs(exponent) > 9
        ]
        finer = [float(f"{value:.{digits}g}") for digits in (1, 2, 3, 4, 6, 9)]
        return _with(choices, position, [*(float(f"{near:.1g}") for near in rough), *finer])
    if type(value) is int:
        base = simplest(low, high)
        sign, far = (1 if value > base else -1), abs(value - base)
        steps = {1, 2, far // 2, far - max(1, far // 8)} | ({far - 1} if far <= 1000 else set())
        tens = [sign * 10**power for power in range(1, 7) if 10**power <= far]
        roots = [base + sign * (far >> far.bit_length() // k) for k in (2, 8, 32) if far > 2**32]
        candidates = [*tens, *roots, *(base + sign * step for step in steps)]
        candidates = [round(n, 1 - int(math.log10(abs(n)))) if abs(n) > 1000 else n for n in candidates]
        return _with(choices, position, sorted(candidates, key=abs))
    return iter(())
