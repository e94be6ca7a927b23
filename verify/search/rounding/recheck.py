"""Tell a counterexample from a rounding error.

Tolerances scale with the two sides, so they cannot see terms that cancelled or overflowed inside one. So a
failure is computed again in two other ways: in floats whose last bits are shaken, which works at any size,
and with 200 digits, which can also show what the sides truly are.
"""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from verify.claims import encoding
from verify.claims.assumptions import Discard, Undecided
from verify.claims.comparison import Numeric
from verify.search.instances.drawing import Instance
from verify.search.rounding.precise.numbers import MOST_WORK, arithmetic
from verify.search.rounding.precise.twin import PreciseTwin
from verify.search.rounding.shaken.tremor import Tremor, tremor
from verify.search.rounding.shaken.twin import ShakenTwin
from verify.search.trial import Trial
from verify.search.twins import Twin, Unsupported

Leading = Callable[[], tuple[Any, ...]]  # The function's first arguments, such as a Generator in one state.

# Amplitudes of shaking, in last bits. Two hard runs settle most failures. A failure that is close to the
# rounding around it needs gentle ones, and many, since their errors take few values and may agree by chance.
_HARD, _GENTLE, _GENTLE_TURNS = 2**14, 8, 8
_LEAKY_TURNS = 10  # Runs with 200 digits where a library computed in floats, for the same reason.
_NUDGED_TURNS = 4
_SHAKEN_WORK = 3_000_000  # Past this a shaken run would take seconds.
_SECOND_OPINION = 2_000  # The work that 200 digits may take on a failure that shaking did not move.
_SLIGHT = 1e-3  # A failure beyond this share of its sides, and of 1, is never put down to rounding unseen.
_BLIND = 1e-4  # The share that code which we cannot shake is allowed to err by: 1,000 last bits of a float32.
_MOST_PARTS = 5  # Of a list's failing comparisons, so many are examined.


class Precise(NamedTuple):
    """A comparison with 200 digits, rounding up and then down."""

    up: Numeric
    down: Numeric
    leaked: bool  # Whether some of it was computed in floats after all.
    singular: bool  # Whether it divided by 0, or left a function's domain.


class Shaken(NamedTuple):
    found: Numeric | None  # None if the code raised, or discarded the instance.
    tremor: Tremor


def is_rounding(trial: Trial, instance: Instance, found: Numeric, leading: Leading = tuple) -> bool:
    """Whether the failure `found` is no counterexample, or cannot be shown to be one."""
    settled = Recheck(trial, leading).settle(instance, found)
    return settled is None or not settled.fails


@dataclass
class Recheck:
    trial: Trial
    leading: Leading = tuple
    work: int = field(default=0, init=False)  # About one for each operation with 200 digits.
    unsettled: int = field(default=0, init=False)  # Failures that were neither confirmed nor explained.
    _part: int | None = field(default=None, init=False)
    _integer_arrays: bool = field(default=True, init=False)
    _uncompiles: bool = field(default=True, init=False)

    def settle(self, instance: Instance, found: Numeric) -> Numeric | None:
        """The comparison as it truly stands, given that it fails in floats. None if rounding hides that."""
        if found.atol == found.rtol == 0:
            return found
        if not found.failing:
            return self._settle(instance, found)
        try:  # Each of a list is judged alone, or a rounding error in one could hide a failure in another.
            for part in found.failing[:_MOST_PARTS]:
                self._part = part
                own = found if part == found.failing[0] else self._in_floats(instance)
                settled = self._settle(instance, own) if own is not None and own.fails else None
                if settled is not None and settled.fails:
                    return replace(settled, failing=(part,), parts=found.parts)
            return settled if found.inequality is None else found.inequality
        finally:
            self._part = None

    def without_floats(self, instance: Instance) -> Numeric | None:
        """The comparison where floats overflowed or raised, if two runs with 200 digits are clear on it."""
        runs = self.both_ways(instance)
        if runs is None or runs.singular:
            return None
        if runs.up.fails and runs.down.fails:
            return runs.up if _fail_alike(runs.up, runs.down) and not runs.leaked else None
        return runs.down if runs.up.fails else runs.up

    def both_ways(self, instance: Instance) -> Precise | None:
        with contextlib.suppress(Unsupported, Discard):
            up, down = self._precisely(instance, 0), self._precisely(instance, 1)
            if up is not None and down is not None:
                return Precise(up, down, arithmetic.leaked, arithmetic.singular)
        return None

    def otherwise(self, instance: Instance) -> Numeric | None:
        """The comparison with other rounding errors than those of floats: with fewer, where that can be."""
        with contextlib.suppress(Unsupported, Discard):
            return self._precisely(instance, 0, most_work=_SECOND_OPINION)
        return self._shaken(instance, _GENTLE, 0).found

    def _settle(self, instance: Instance, found: Numeric) -> Numeric | None:
        hard = [self._shaken(instance, _HARD, 0)]
        if _stands(found, hard):
            hard.append(self._shaken(instance, _HARD, 1))
        if _computed_far_out(instance) and not _moves_a_little(found, hard):
            return self._excused(instance, found, None)
        if _stands(found, hard) and not hard[0].tremor.blind and self._is_seconded(instance, found):
            return found

        try:
            runs, leaked = self._precise_failures(instance, found)
        except _Explained as explained:
            return self._excused(instance, found, explained.truth)
        is_as_in_floats = bool(runs) and _same_sides(found, runs[0])
        if len(runs) < 2 or leaked or (is_as_in_floats and hard[0].tremor.widened):
            return self._by_shaking(instance, found, hard)
        if is_as_in_floats:
            return found
        details: Any = runs[0].details
        return replace(runs[0], details={"Computed with": "200 digits", **details})

    def _is_seconded(self, instance: Instance, found: Numeric) -> bool:
        """Whether a short run with 200 digits has nothing to say against the floats."""
        try:
            precise = self._precisely(instance, 0, most_work=_SECOND_OPINION)
        except Unsupported:
            return True
        except Discard:
            return False
        return precise is not None and precise.fails and _same_sides(found, precise)

    def _precise_failures(self, instance: Instance, found: Numeric) -> tuple[list[Numeric], bool]:
        """The runs with 200 digits, and whether floats took part. Raises _Explained unless all fail alike."""
        runs: list[Numeric] = []
        leaked = False

        def run(turn: int, nudging: bool = False) -> None:
            precise = self._precisely(instance, turn, nudging)
            if precise is not None and not precise.fails:
                raise _Explained(precise)
            if precise is not None:
                if runs and not (_fail_alike(runs[0], precise) or _tied(found, *runs, precise)):
                    raise _Explained(None)
                runs.append(precise)

        try:
            for turn in range(_LEAKY_TURNS):
                run(turn)
                leaked |= arithmetic.leaked
                if turn and not leaked:
                    break
            # Runs that fail otherwise than the floats do are believed only if they agree closely.
            is_steady = len(runs) > 1 and (_tied(found, *runs) or _tied(*runs, tolerance=1e-6))
            if runs and (leaked or len(runs) == 1) and not (is_steady or _fail_alike(runs[0], found)):
                raise _Explained(None)
            for turn in range(_NUDGED_TURNS if arithmetic.met_rounded else 0):
                run(turn, nudging=True)
        except Discard:  # Only rounding let the instance meet the assumptions.
            raise _Explained(None) from None
        except Unsupported:
            pass
        return runs, leaked

    def _by_shaking(self, instance: Instance, found: Numeric, hard: list[Shaken]) -> Numeric | None:
        """Where more digits cannot be had."""
        roomy = hard[0].found
        if roomy is not None and hard[0].tremor.widened and not _stands(found, hard):
            both = [hard[0], self._shaken(instance, _HARD, 1)]
            if _stands(roomy, both) and not any(run.tremor.blind or run.tremor.out_of_range for run in both):
                return replace(roomy, details={"Computed with": "64-bit floats, in place of narrower types"})
        is_slight, runs = found.excess < _SLIGHT * _scale(found), hard
        if not _stands(found, hard):
            runs = []
            for turn in range(_GENTLE_TURNS):
                runs.append(self._shaken(instance, _GENTLE, turn))
                if is_slight and runs[-1].found is not None and not _stands(found, runs[-1:]):
                    return self._excused(instance, found, None)
        ended = [run for run in runs if run.found is not None]
        if len(ended) < len(runs) and any(run.tremor.out_of_range for run in runs):
            is_real = False
        elif not _stands(found, ended):
            if _holds_with_room(ended):
                return self._excused(instance, found, ended[0].found)
            is_real = _fails_whatever_the_ties(found, ended)
        elif 2 * len(ended) < len(runs) or any(run.tremor.blind for run in runs):
            is_real = found.excess > _BLIND * _scale(found)
        else:
            is_real = True
        if is_real:
            return found
        self.unsettled += not instance.is_far
        return self._excused(instance, found, None)

    def _excused(self, instance: Instance, found: Numeric, truth: Numeric | None) -> Numeric | None:
        """A claim that is not repeatable may have passed by luck."""
        again = self._in_floats(instance)
        if again is None or (again.left, again.right) != (found.left, found.right):
            return found
        if truth is None and 0 < found.excess < _SLIGHT * abs(found.right):  # The sides are close, at least.
            return replace(found, left=found.right, difference=None, fails_at_tie=False)
        return truth

    def _precisely(
        self, instance: Instance, turn: int, nudging: bool = False, most_work: int = MOST_WORK
    ) -> Numeric | None:
        """None if the code raises on such numbers. Raises Unsupported if it would on any instance."""
        drawn = {abs(choice.value) for choices in instance.choices.values() for choice in choices}
        arithmetic.start(turn, self._integer_arrays, most_work, drawn, nudging)
        try:
            return self._on_twin(instance, PreciseTwin(self.trial.claim.function))
        except (IndexError, TypeError, Unsupported) as error:
            if self._integer_arrays and arithmetic.lifted_integers and not isinstance(error, Unsupported):
                self._integer_arrays = False  # It may have indexed with one.
                return self._precisely(instance, turn, nudging, most_work)
            raise Unsupported from error
        except (Exception, Undecided):
            return None
        finally:
            self.work += max(arithmetic.work, arithmetic.operations)

    def _shaken(self, instance: Instance, amplitude: int, turn: int) -> Shaken:
        tremor.start(amplitude, turn, _SHAKEN_WORK)
        twin, found = ShakenTwin(self.trial.claim.function, self._uncompiles), None
        try:
            found = self._on_twin(instance, twin)
        except (Exception, Unsupported, Discard, Undecided):
            if twin.has_uncompiled:
                self._uncompiles = False
                return self._shaken(instance, amplitude, turn)
        self.work += 20 + tremor.work // 10
        return Shaken(found, replace(tremor))

    def _on_twin(self, instance: Instance, twin: Twin) -> Numeric:
        current, function = self.trial.current, partial(twin.run, **instance.values)
        try:
            return self.trial.compare(Instance({}, {}), *self.leading(), function=function, part=self._part)
        finally:
            self.trial.current = current

    def _in_floats(self, instance: Instance) -> Numeric | None:
        self.work += 5
        with contextlib.suppress(Exception, Discard, Undecided):
            return self.trial.compare(instance, *self.leading(), part=self._part)
        return None


class _Explained(Exception):
    """Rounding made the failure. `truth` is the comparison without it, if that is known."""

    def __init__(self, truth: Numeric | None) -> None:
        self.truth = truth


def _stands(found: Numeric, runs: list[Shaken]) -> bool:
    """Whether each run fails by as much as the floats do."""
    return all(
        run.found is not None and run.found.fails and agree(run.found.excess, found.excess) for run in runs
    )


def _holds_with_room(runs: list[Shaken]) -> bool:
    """Whether it is the narrow type of a number that made the failure."""
    return all(run.tremor.widened and run.found is not None and not run.found.fails for run in runs)


def _fails_whatever_the_ties(found: Numeric, runs: list[Shaken]) -> bool:
    """A learner that breaks one tie otherwise plays another run. It is enough that each such run fails."""
    least = _SLIGHT * _scale(found)
    return 2 * len(runs) >= _GENTLE_TURNS and all(
        run.tremor.decided and run.found is not None and least < run.found.excess < 1000 * found.excess
        for run in runs
    )


def _moves_a_little(found: Numeric, runs: list[Shaken]) -> bool:
    """Far out, a term may have vanished beside another. Then a side is 0, or nothing moves it."""
    moves = any(run.found is not None and run.found.excess != found.excess for run in runs)
    return moves and bool(found.left and found.right) and _stands(found, runs)


def _computed_far_out(instance: Instance) -> bool:
    """Whether a strategy did arithmetic of its own on a huge float. More digits come too late for that."""
    far = [c.value for cs in instance.choices.values() for c in cs if type(c.value) is float and c.is_far]
    text = str(encoding.encode(instance.values)) if far else ""
    return any(repr(abs(value)) not in text for value in far)


def _scale(found: Numeric) -> float:
    return max(abs(side) for side in (1.0, found.left, found.right) if math.isfinite(side))


def _same_sides(a: Numeric, b: Numeric) -> bool:
    return agree(a.left, b.left, 1e-6) and agree(a.right, b.right, 1e-6)


def _fail_alike(up: Numeric, down: Numeric) -> bool:
    """Each side must agree too: an equality that errs one way and then the other has the same excess."""
    close = partial(math.isclose, rel_tol=1e-15, abs_tol=up.excess / 10)
    return agree(up.excess, down.excess) and close(up.left, down.left) and close(up.right, down.right)


def _tied(first: Numeric, *others: Numeric, tolerance: float = 1e-3) -> bool:
    """Whether all fail by as much. Their sides may differ, as last bits pick the worst of tied elements."""
    return all(agree(first.excess, other.excess, tolerance) for other in others)


def agree(a: float, b: float, tolerance: float = 0.1) -> bool:
    return math.isclose(a, b, rel_tol=tolerance)
