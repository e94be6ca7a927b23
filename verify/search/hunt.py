"""One search for a counterexample to an `always` claim: what it has met, and the ways in which it looks."""

import contextlib
import heapq
import math
import re
from collections.abc import Callable
from typing import Any

from numpy.linalg import LinAlgError

from verify.claims.assumptions import Discard, Undecided, assume
from verify.claims.comparison import Numeric
from verify.search.instances.drawing import Instance
from verify.search.optimiser import LEADERS, maximise
from verify.search.rounding.recheck import Recheck
from verify.search.trial import Trial

_POINTS, _BLIND = 2_000, 8  # How many sides, and how many instances that showed nothing, are kept.
_DOMAIN = re.compile("math domain|expected a (pos|nonneg|number in)")  # As versions of `math` put it.


class Counterexample(Exception):
    """It ends the search. Its arguments are the instance and its comparison."""


class Halt(Exception):
    """It ends a way of searching that has become too slow to go on."""


class Hunt:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.recheck = trial, Recheck(trial)
        self.met = self.discarded = self.rounding = self.telling = 0
        self.sampled = 0, 0  # How many of the sampled instances were met, and how many discarded.
        self.tightness: float | None = None  # Sides that are both 0 have no ratio.
        self.points: list[tuple[float, float]] = []
        self.leaders: dict[Any, list[tuple[float, int, Instance]]] = {ratio: [], difference: []}
        self.blind: dict[bool, list[tuple[Instance, Numeric]]] = {False: [], True: []}  # By being infinite.
        self.has_inequality = False
        self.stays_near = False  # Once a call has hung or run out of memory, far instances are left out.
        self.error: tuple[Exception, Instance] | None = None  # The first that was put down to a far instance.
        self._stride = 1

    def __len__(self) -> int:
        return self.met

    def compare(self, instance: Instance, is_new: bool = True) -> Numeric | None:
        """The comparison as it truly stands, or None if rounding hides that."""
        try:
            found = self.trial.compare(instance)
        except (ArithmeticError, ValueError) as error:  # It may be overflow, or the root of a rounding error.
            numerical = isinstance(error, ArithmeticError | LinAlgError) or _DOMAIN.match(str(error))
            if not numerical or instance.is_far or (settled := self.recheck.without_floats(instance)) is None:
                raise
        else:
            if not found.size:
                raise Discard
            if not found.fails:
                return found
            settled = self.recheck.settle(instance, found)
        self.rounding += is_new and (settled is None or not settled.fails)
        return settled

    def hidden_failure(self, instance: Instance, found: Numeric) -> Numeric | None:
        """Where both sides overflowed or underflowed, more digits may show a failure that floats cannot."""
        if (
            found.left == found.right
            and found.rtol
            and (math.isinf(found.left) or found.left == found.atol == 0)
        ):
            precise = self.recheck.without_floats(instance)
            return precise if precise is not None and precise.fails else None
        return None

    def visit(self, instance: Instance, is_new: bool = True, forgiving: bool = False) -> Numeric | None:
        """Test an instance and count it. An error ends the search, unless it is `forgiving` or far out."""
        try:
            assume(not (self.stays_near and instance.is_far))
            found = self.compare(instance, is_new)
        except Discard:
            self.discarded += is_new
            return None
        except Exception as error:
            if not (forgiving or instance.is_far):
                raise
            self.discarded, self.error = self.discarded + is_new, self.error or (error, instance)
            if isinstance(error, TimeoutError | MemoryError):
                self.stays_near = True
                raise Halt from None
            return None
        self.met += is_new
        if found is not None and found.fails:
            raise Counterexample(instance, found)
        if found is not None and is_new:
            self._record(instance, found)
        return found

    def _record(self, instance: Instance, found: Numeric) -> None:
        if self.met % self._stride == 0:
            self.points.append((found.left, found.right))
            if len(self.points) == _POINTS:
                self.points, self._stride = self.points[::2], 2 * self._stride
        self.has_inequality |= found.relation != "==" or found.inequality is not None
        if found.telling:
            self.telling += 1
            if found.closeness >= 0:
                self.tightness = max(self.tightness or 0.0, min(found.closeness, 1.0))
        elif len(kept := self.blind[math.isinf(found.left) or math.isinf(found.right)]) < _BLIND:
            kept.append((instance, found))
        for measure, leaders in self.leaders.items():
            keep = heapq.heappush if len(leaders) < LEADERS else heapq.heappushpop
            keep(leaders, (measure(found), self.met, instance))


def ratio(found: Numeric) -> float:
    """The closeness, and below 0 the difference where the signs of the sides leave no ratio."""
    found = found if found.inequality is None else found.inequality
    if not found.telling:
        return 3.0 if found.fails else -1.0
    return found.closeness or math.atan(found.excess) / 2


def difference(found: Numeric) -> float:
    found = found if found.inequality is None else found.inequality
    return math.asinh(found.excess) if found.telling or found.fails else -1e3  # 0 = 0 is no progress.


def budget(trial: Trial) -> tuple[int, int]:
    """How many instances to sample, and how many evaluations the optimiser gets.

    It has a quarter of the instances, and up to five more for each where the budget is not a lowered one.
    The deep profile gives it the larger part of a lowered one.
    """
    instances = trial.instances
    own = instances * 3 // 5 if trial.conditions.profile == "deep" and instances <= 1000 else instances // 4
    return instances - own, own + min(5 * instances, 10 * max(0, instances - 1000))


def sample(hunt: Hunt) -> None:
    """Corners and generic draws from the whole of each range."""
    trial = hunt.trial
    for instance in trial.distinct_draws(hunt, budget(trial)[0], far=True):
        with contextlib.suppress(Halt):
            hunt.visit(instance)
        if hunt.recheck.work > 100 * trial.instances + 200_000:
            break
    hunt.sampled = hunt.met, hunt.discarded + trial.rejected


def recheck_overflows(hunt: Hunt) -> None:
    for instance, found in hunt.blind[True] + hunt.blind[False]:
        if (precise := hunt.hidden_failure(instance, found)) is not None:
            raise Counterexample(instance, precise)


def optimise(hunt: Hunt) -> None:
    """Climb the ratio of the two sides, and then their difference, from the instances that came closest."""
    trial, (samples, evaluations) = hunt.trial, budget(hunt.trial)
    if hunt.met < samples and not (hunt.discarded or hunt.rounding or trial.rejected):
        return  # Every instance has been tried.
    if not hunt.has_inequality:  # An identity that holds has no margin to climb.
        evaluations = min(evaluations, trial.instances - samples)
    last = evaluations // 5 if evaluations > 500 else 0
    for measure, share in ((ratio, evaluations - last), (difference, last)):
        leaders, work = sorted(hunt.leaders[measure], reverse=True), hunt.recheck.work

        def score(instance: Instance, measure: Any = measure, work: int = work) -> float:
            found = hunt.visit(instance, trial.is_new(instance), forgiving=True)
            if hunt.recheck.work > work + 50 * trial.instances:
                raise Halt
            return -math.inf if found is None else measure(found)

        with contextlib.suppress(Halt):
            starts, scores = [instance for *_, instance in leaders], [value for value, *_ in leaders]
            maximise(trial, score, starts, share, measure.__name__, scores)


def strongest(hunt: Hunt, failures: list[tuple[Instance, Numeric]]) -> tuple[Instance, Numeric]:
    """The counterexample with the largest ratio that the optimiser reaches from these."""
    trial, records = hunt.trial, sorted(failures, key=lambda failure: _strength(failure[1]))
    known = len(records)

    def score(instance: Instance) -> float:
        try:
            found = trial.compare(instance)
        except TimeoutError:
            raise Halt from None
        except (Exception, Discard, Undecided):
            return -math.inf
        if not found.fails or math.isinf(found.excess):
            return min(ratio(found), 1.0)
        if _strength(found) > _strength(records[-1][1]):
            records.append((instance, found))
            if len(records) > 100:
                del records[known:-1:2]
        return 1 + _strength(found)

    starts = [instance for instance, _ in records if instance.choices]
    floats = sum(type(c.value) is float for start in starts[:1] for cs in start.choices.values() for c in cs)
    with contextlib.suppress(Halt):
        maximise(trial, score, starts, min(budget(trial)[1] // 4, 150 + 60 * floats), "strongest")
    # The last records may have climbed on rounding errors, so step back in growing strides.
    for back in (1, 2, 4, 8, 16, 32, 64):
        if back <= len(records) - known:
            instance, found = records[-back]
            if (settled := hunt.recheck.settle(instance, found)) is not None and settled.fails:
                return max((instance, settled), records[known - 1], key=lambda record: _strength(record[1]))
    return records[known - 1]


def _strength(found: Numeric) -> float:
    """Below 1 it follows the ratio of the sides. Where their signs leave no ratio, it follows the excess."""
    size = max(abs(found.left), abs(found.right))
    return found.excess / size if found.excess < size else 1 + math.asinh(found.excess) / 1e3


WAYS: list[Callable[[Hunt], None]] = [sample, recheck_overflows, optimise]  # Each raises what it finds.
