"""Tell a counterexample from a rounding error.

Tolerances scale with the two sides, so they cannot see terms that cancelled or overflowed inside one. So a
failure is computed again with 200 digits, rounding up and then down, and must be the same both times. It
must also stand clear of the noise that small changes to its instance bring out.
"""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from verify.claims import encoding
from verify.claims.assumptions import Discard, Undecided
from verify.claims.comparison import Numeric
from verify.search.instances.drawing import Instance
from verify.search.rounding.library import home_of
from verify.search.rounding.numbers import Unsupported, run
from verify.search.rounding.twin import Twin
from verify.search.trial import Trial
from verify.search.vector import opened

Leading = Callable[[], tuple[Any, ...]]  # The function's first arguments, such as a Generator in one state.
_FINE, _COARSE = (1e-15, 1e-12, 1e-9), (1e-6, 1e-4)  # Relative steps. The coarse ones move a float32 too.
_TURNS = (
    10  # Runs where a library computed in floats. Its errors take few values, so two may agree by chance.
)


def is_rounding(trial: Trial, instance: Instance, found: Numeric, leading: Leading = tuple) -> bool:
    """Whether the failure `found` is no counterexample."""
    settled = Recheck(trial, leading).settle(instance, found)
    return settled is None or not settled.fails


@dataclass
class Recheck:
    trial: Trial
    leading: Leading = tuple
    work: int = field(default=0, init=False)  # About one for each operation with 200 digits.
    _part: int | None = field(default=None, init=False)
    _integer_arrays: bool = field(default=True, init=False)

    def settle(self, instance: Instance, found: Numeric) -> Numeric | None:
        """The comparison as it truly stands, given that it fails in floats. None if rounding hides that."""
        if found.atol == found.rtol == 0:
            return found
        if not found.failing:
            return self._settle(instance, found)
        try:  # Each of a list is judged alone, or a rounding error in one could hide a failure in another.
            for part in found.failing[:5]:
                self._part = part
                own = found if part == found.failing[0] else self._in_floats(instance)
                settled = self._settle(instance, own) if own is not None and own.fails else None
                if settled is not None and settled.fails:
                    return settled
            return settled if found.inequality is None else found.inequality
        finally:
            self._part = None

    def _settle(self, instance: Instance, found: Numeric) -> Numeric | None:
        sides: list[Numeric] = []
        has_leaked = False
        for turn in range(_TURNS):
            try:
                precise = self.precisely(instance, turn % 2 == 0, turn // 2)
            except Unsupported:
                break
            except Discard:  # Only rounding let the instance meet the assumptions.
                return self._excused(instance, found, None)
            if precise is not None:
                if not precise.fails:
                    return self._excused(instance, found, precise)
                if sides and not (_fail_alike(sides[0], precise) or _tied(found, *sides, precise)):
                    return self._excused(instance, found, None)
                sides.append(precise)
            has_leaked |= run.leaked
            if turn and not has_leaked:
                break
        # Runs that fail otherwise than the floats do are believed only if they agree closely.
        is_steady = len(sides) > 1 and (_tied(found, *sides) or _tied(*sides, tolerance=1e-6))
        if sides and (has_leaked or len(sides) == 1) and not (is_steady or _fail_alike(sides[0], found)):
            return self._excused(instance, found, None)
        if len(sides) < 2 or has_leaked or _computed_far_out(instance):
            # The widest step carries thresholds past a draw's random numbers, and such jumps look like noise.
            coarse = _COARSE[:1] if len(sides) > 1 and self.leading is not tuple else _COARSE
            stands = self._stands_in_floats(instance, found, coarse)
            return found if stands else self._excused(instance, found, None)
        steps = (1e-14, 1e-13, 1e-12) if sides[0].excess < 1e-5 else (1e-13,)
        noise, _ = self._noise(instance, sides[0], steps, partial(self.precisely, upward=True))
        if noise > sides[0].excess / 10:  # The strategy itself rounded, as in weights that do not sum to 1.
            return self._excused(instance, found, None)
        if all(agree(getattr(found, side), getattr(sides[0], side), 1e-6) for side in ("left", "right")):
            return found
        return replace(sides[0], details={"Computed with": "200 digits", **sides[0].details})  # type: ignore[dict-item]

    def without_floats(self, instance: Instance) -> Numeric | None:
        """The comparison where floats overflowed or raised, if two runs with 200 digits are clear on it."""
        up, down = self.both_ways(instance) or (None, None)
        if up is None or down is None or run.singular:
            return None
        if up.fails and down.fails:
            return up if _fail_alike(up, down) and not run.leaked else None
        return down if up.fails else up

    def is_beyond(self, instance: Instance) -> bool:
        """Whether neither more digits nor small changes can be tried on it."""
        with contextlib.suppress(Unsupported, Discard):
            self.precisely(instance, True)
            return False
        return not any(self._rays(opened(self.trial, instance), _COARSE[:1]))

    def both_ways(self, instance: Instance) -> tuple[Numeric, Numeric] | None:
        with contextlib.suppress(Unsupported, Discard):
            up, down = (self.precisely(instance, upward) for upward in (True, False))
            return None if up is None or down is None else (up, down)
        return None

    def precisely(self, instance: Instance, upward: bool, turn: int = 0) -> Numeric | None:
        """None if the code raises on such numbers. Raises Unsupported if it would on any instance."""
        trial, current = self.trial, self.trial.current
        run.start(upward, self._integer_arrays, turn)

        def function(*leading: Any, **fixed: Any) -> Any:
            twin = Twin(home_of(trial.claim.function).partition(".")[0])
            with np.errstate(all="ignore"):
                return self._chosen(
                    twin(trial.claim.function), *twin(leading), **twin(fixed | instance.values)
                )

        try:
            return trial.compare(Instance({}, {}), *self.leading(), function=function)
        except (IndexError, TypeError, Unsupported) as error:
            if self._integer_arrays and run.lifted_integers:  # It may have indexed with one.
                self._integer_arrays = False
                return self.precisely(instance, upward, turn)
            raise Unsupported from error
        except (Exception, Undecided):
            return None
        finally:
            self.work, trial.current = self.work + max(run.work, run.operations), current

    def _chosen(self, function: Callable[..., Any], /, *leading: Any, **arguments: Any) -> Any:
        returned = function(*leading, **arguments)
        return returned if self._part is None else returned[self._part]

    def _excused(self, instance: Instance, found: Numeric, truth: Numeric | None) -> Numeric | None:
        """A claim that is not repeatable may have passed by luck."""
        again = self._in_floats(instance)
        if truth is None and found.excess < 1e-3 * abs(found.right):  # It does show that the sides are close.
            truth = replace(found, left=found.right, difference=None)
        return (
            truth if again is not None and (again.left, again.right) == (found.left, found.right) else found
        )

    def _in_floats(self, instance: Instance) -> Numeric | None:
        self.work += 5
        with contextlib.suppress(Exception, Discard, Undecided):
            function = partial(self._chosen, self.trial.claim.function)
            return self.trial.compare(instance, *self.leading(), function=function)
        return None

    def _stands_in_floats(self, instance: Instance, found: Numeric, steps: tuple[float, ...]) -> bool:
        """Evidence that a failure is real, where more digits cannot be had."""
        far = any(c.is_far and c.role == "number" for choices in instance.choices.values() for c in choices)
        if far or found.excess == math.inf or 0 in (found.left, found.right):
            events: set[str] = set()
            with np.errstate(over="call", under="call", call=lambda event, _: events.add(event)):
                self._in_floats(instance)
            if "overflow" in events or (events and found.excess == math.inf):
                return False
        fine, _ = self._noise(instance, found, _FINE, self._in_floats)
        if fine > found.excess / 30:
            return False
        coarse, spread = self._noise(instance, found, steps, self._in_floats)
        if far:  # Out there a term may vanish beside another. Then a side is 0, or nothing moves.
            return bool(found.left and found.right and 0 < spread < found.excess / 2 < math.inf)
        return coarse <= found.excess / 10 or spread <= found.excess / 4

    def _noise(
        self, instance: Instance, found: Numeric, steps: tuple[float, ...], compare: Callable[[Instance], Any]
    ) -> tuple[float, float]:
        """The largest third difference of the excess along rays out of the instance, and its largest change.

        A ray leaves out the instance itself, so a jump or a single failing point there is no noise.
        """
        roughness, spread = 0.0, 0.0
        # A seeded problem has round numbers, on which only a slight failure could be rounding.
        slight = found.excess < 1e-3 * max(1, abs(found.right))
        for ray in self._rays(opened(self.trial, instance) if slight else instance, steps):
            with contextlib.suppress(Unsupported, Discard):
                results = [None if near is None else compare(near) for near in ray]
                gaps = [r.excess for r in results if r is not None and r.size and math.isfinite(r.excess)]
                spread = max([spread, *(abs(gap - found.excess) for gap in gaps)])
                if len(gaps) == 4:
                    roughness = max(roughness, abs(gaps[0] - 3 * gaps[1] + 3 * gaps[2] - gaps[3]))
                if roughness > found.excess:
                    break
        return roughness, spread

    def _rays(self, instance: Instance, steps: tuple[float, ...]) -> Iterator[list[Instance | None]]:
        random = Random(0)
        numbers = [
            (name, c)
            for name, choices in instance.choices.items()
            for c in choices
            if c.role == "number" and c.value and c.low < c.high and not (c.is_seed or "seed" in name)
            if type(c.value) is float or abs(c.value) > 10**7  # A smaller integer may be a size or a seed.
        ]
        for step in steps if numbers else ():
            direction = [random.uniform(0.5, 1.5) * random.choice([-1, 1]) for _ in numbers]
            for sign in (1, -1):
                scripts = [instance.placed for _ in range(4)]
                for (name, (value, low, high, place, _)), share in zip(numbers, direction, strict=True):
                    if type(value) is float:
                        move = max(step * min(abs(value), high - low), 4 * math.ulp(value)) * share * sign
                    else:
                        move = (1 + abs(value) // int(abs(1 / step / share))) * (sign if share > 0 else -sign)
                    move = move if low <= value + 4 * move <= high else -move
                    for k, script in enumerate(scripts, 1):
                        script[name][place] = min(max(value + k * move, low), high)
                yield [self._redrawn(script) for script in scripts]

    def _redrawn(self, script: Any) -> Instance | None:
        with contextlib.suppress(Exception):
            return self.trial.redraw(script)
        return None


def _computed_far_out(instance: Instance) -> bool:
    """Whether a strategy did arithmetic of its own on a huge float. More digits come too late for that."""
    far = [c.value for cs in instance.choices.values() for c in cs if type(c.value) is float and c.is_far]
    text = str(encoding.encode(instance.values)) if far else ""
    return any(repr(abs(value)) not in text for value in far)


def _fail_alike(up: Numeric, down: Numeric) -> bool:
    """Each side must agree too: an equality that errs one way and then the other has the same excess."""
    close = partial(math.isclose, rel_tol=1e-15, abs_tol=up.excess / 10)
    return agree(up.excess, down.excess) and close(up.left, down.left) and close(up.right, down.right)


def _tied(first: Numeric, *others: Numeric, tolerance: float = 1e-3) -> bool:
    """Whether all fail by as much. Their sides may differ, as last bits pick the worst of tied elements."""
    return all(agree(first.excess, other.excess, tolerance) for other in others)


def agree(a: float, b: float, tolerance: float = 0.1) -> bool:
    return math.isclose(a, b, rel_tol=tolerance)
