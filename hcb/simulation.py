"""The one loop. It runs compiled if the learner and the problem both are, and otherwise interpreted."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hcb.errors import InputError, LearnerError
from hcb.jit import is_compiled
from hcb.jit.compiler import jit
from hcb.jit.store import store
from hcb.maths.arrays import Floats, Ints
from hcb.maths.stream import Stream
from hcb.problems.custom import Custom, begin
from hcb.protocol.inputs import integers
from hcb.protocol.interface import require_rewards
from hcb.protocol.online import BOUNDS, COST_UPPER, Factory, Guest, Online
from hcb.protocol.problem import Environment, Problem
from hcb.protocol.seeding import Unseeded, split
from hcb.protocol.spec import Spec, build_spec, chosen, parameters_of
from hcb.registry import resolve

MAX_RECORDED = 200_000_000  # Numbers in one run's record.
_LONG = 10_000  # Rounds.
_NO_RECORD = (np.zeros((0, 0)),) * 3


@dataclass(frozen=True, eq=False)
class Run:
    """What `simulate` returns.

    `spec` is what the learner was told, with its parameters, and `learner` is as it stands at the end.
    The losses are cumulative, with a row for each of the `checkpoints`: `regret` is the signed
    pseudo-regret, `positive_regret` sums each round's positive part, and `violation` has a column for each
    level of constraint. The other fields are None unless the run was recorded, and have a row per round.
    The bounds are those that the learner exposes, as they stood before the round's action.

    >>> import hcb
    >>> run = hcb.simulate("ucb1", hcb.Bandit([0.0, 1.0]), 4, 0, record=True)
    >>> run.actions.tolist(), run.regret.tolist()
    ([0, 1, 1, 1], [1.0, 1.0, 1.0, 1.0])
    """

    spec: Spec
    learner: Any
    checkpoints: Ints
    regret: Floats
    positive_regret: Floats
    violation: Floats
    actions: NDArray[Any] | None = None
    feedback: NDArray[Any] | None = None
    upper_bounds: Floats | None = None
    lower_bounds: Floats | None = None
    cost_bounds: Floats | None = None  # (rounds, 2, nodes): lower, then upper.


def play(
    environment: Environment,
    learner: Any,
    stream: Stream,
    checkpoints: Ints,
    losses: Floats,
    record: tuple[Floats, Floats, Floats],
    start: int,
    stop: int,
    mark: int,
) -> int:
    """Play rounds `start` to `stop`; `mark` is the next checkpoint. Returns the first round not played.

    `losses` has a row per checkpoint: regret, positive regret, then each level's violation. The last row
    holds the running totals. The arrays of `record` have a row per round, or none.
    """
    (actions, outcomes, scores), totals = record, losses[-1]
    violation = totals[2:]
    for t in range(start, stop):
        context = environment.context(t, stream)
        if len(scores):
            store(scores[t], learner.bounds(context))
        action = learner.select(context)
        if not environment.allows(context, action):  # Compiled code has no bounds checks.
            return t
        feedback = environment.feedback(context, action, stream)
        regret = environment.regret(context, action, violation)
        totals[0] += regret
        totals[1] += 0.0 if regret < 0 else regret
        if len(actions):
            store(actions[t], action)
            store(outcomes[t], feedback)
        learner.update(context, action, feedback)
        if t + 1 == checkpoints[mark]:
            store(losses[mark], totals)
            mark += 1
    return stop


_play_compiled: Callable[..., int] = jit(play)


def simulate(
    make: Factory | str,
    problem: Problem,
    rounds: int,
    rng: np.random.Generator | int,
    *,
    settings: Mapping[str, Any] | None = None,
    checkpoints: ArrayLike | None = None,
    record: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Run:
    """Play the learner `make(spec, rng)`, or a built-in algorithm by name, on `problem` for `rounds` rounds.

    `rng` is a generator or a seed. `settings` sets the learner's parameters, which are the keyword-only
    arguments of `make`, and fields of the spec; `delta` defaults to 1 / rounds. `checkpoints` are the rounds
    after which the losses are noted, and the last round always is one. They default to the powers of 2, or
    to every round with `record`, which also keeps the actions, feedback and bounds. `progress` is called
    now and then with the number of rounds played.

    >>> import hcb
    >>> run = simulate("ucb1", hcb.Bandit([0.0, 1.0]), 1000, 0, checkpoints=[10])
    >>> run.checkpoints.tolist(), run.regret.tolist()
    ([10, 1000], [2.0, 12.0])
    """
    require_problem(problem)
    factory, known, settings = resolve(make, problem), problem._known(), settings or {}
    parameters, named = parameters_of(factory), isinstance(make, str)
    spec = build_spec(known, rounds, settings, parameters)
    if (rounds := spec.rounds) >= _LONG:  # NumPy's own seeding then costs little, and needs no compiling.
        rng = np.random.default_rng(rng)
    interface, scores, (stream, seed) = problem._interface(spec), problem._scores(), split(rng)
    own = Unseeded(seed) if named and rounds < _LONG else np.random.default_rng(seed)
    learner: Any = factory(spec, own, **chosen(parameters, settings)) if settings else factory(spec, own)

    custom = isinstance(problem, Custom)
    built_in = type(learner) is Online and learner._fits(spec, known, interface)
    fast = (built_in or _is_fast(learner)) and (not custom or _is_fast(problem))
    if built_in:
        kernel, exposes, accepted = learner._kernel, learner._exposes, learner._rewards
        if accepted != "real":
            require_rewards(str(make) if named else "this learner", accepted, problem._rewards())
    else:
        kernel = Guest(learner, interface, scores)
        exposes, accepted = kernel.exposes, "real"
    environment = begin(problem, spec, stream, accepted) if custom else problem._environment()

    tables = _NO_RECORD
    if record:
        shapes = interface.action.shape, interface.feedback.shape, (COST_UPPER + 1, *scores)
        tables = _new_record(rounds, shapes)
    marks = _checkpoints(rounds, checkpoints, record)
    losses = np.zeros((len(marks), 2 + len(known.get("thresholds", ()))))
    given: tuple[Any, ...] = environment, kernel, stream, marks, losses, tables
    if built_in and not custom:
        batch = 1 + 2**17 // (math.prod(scores) * known.get("dim", 1) ** 2)  # By a round's rough work.
        if rounds <= batch and not progress:
            played = _play_compiled(*given, 0, rounds, 0)
        else:
            played = _in_batches(partial(_play_compiled, *given), marks, progress, batch, 2**20)
    else:
        with _users_loop(given, fast) as loop:
            played = _in_batches(loop, marks, progress, 1, 2**14 if fast else 64)
    if played < rounds:
        raise LearnerError(f"invalid action in round {played + 1}: it is not {interface.expects}")

    run = object.__new__(Run)  # A frozen dataclass takes longer to fill than a hundred rounds to play.
    fields = run.__dict__
    fields["spec"], fields["learner"], fields["checkpoints"] = spec, learner, marks
    fields["regret"], fields["positive_regret"], fields["violation"] = (
        losses[:, 0],
        losses[:, 1],
        losses[:, 2:],
    )
    if record:
        actions, feedback, bounds = (a.reshape(-1, *shape) for a, shape in zip(tables, shapes, strict=True))
        fields.update({name: bounds[:, BOUNDS[name]] for name in exposes})
        fields["actions"] = actions.astype(interface.action.dtype)
        fields["feedback"] = feedback.astype(interface.feedback.dtype)
    return run


def require_problem(problem: object) -> None:
    if not isinstance(problem, Problem) or not hasattr(problem, "kind"):
        found = f"the class {problem.__name__}" if isinstance(problem, type) else type(problem).__name__
        raise InputError(f"expected a problem, such as an hcb.Bandit or an hcb.Custom, not {found}")


def _is_fast(item: object) -> bool:
    return is_compiled(type(item)) and not numba.config.DISABLE_JIT


@contextmanager
def _users_loop(given: tuple[Any, ...], fast: bool) -> Iterator[Callable[..., int]]:
    """The loop, where a user's code takes part. An exception is blamed on the side that was being called."""
    try:
        if fast:
            from hcb.protocol.supervisor import Supervisor  # It takes a while to import.

            with closing(Supervisor(play, given)) as loop:
                yield loop
        else:
            yield partial(play, *given)
    except Exception as error:
        for side in given[:2]:
            if getattr(side, "calling", ""):
                raise side.fault(error) from error
        raise


def _in_batches(loop: Callable[..., int], marks: Ints, progress: Any, batch: int, most: int) -> int:
    """Return to Python often, for Ctrl-C and `progress`. The size of a batch changes no result."""
    played, mark, rounds = 0, 0, marks.item(-1)
    while True:
        stop, began = min(rounds, played + batch), time.perf_counter()
        played = loop(played, stop, mark)
        if progress:
            progress(played)
        if played < stop or played == rounds:
            return played
        batch = min(most, 4 * batch) if time.perf_counter() - began < 0.05 else (batch + 1) // 2
        mark = int(marks.searchsorted(played + 1))


def _new_record(rounds: int, shapes: tuple[tuple[int, ...], ...]) -> Any:
    widths = [math.prod(shape) for shape in shapes]
    if rounds * sum(widths) > MAX_RECORDED:
        raise InputError(f"a record of {rounds:,} rounds passes the limit of {MAX_RECORDED:,} numbers")
    return np.empty((rounds, widths[0])), np.empty((rounds, widths[1])), np.full((rounds, widths[2]), np.nan)


def _checkpoints(rounds: int, given: Any, record: bool) -> Ints:
    if given is None:
        return np.arange(1, rounds + 1) if record else _powers(rounds).copy()
    if (
        type(given) is list
        and 0 < len(given) < 100
        and all(type(t) is int and 0 < t <= rounds for t in given)
    ):
        return np.array(sorted({*given, rounds}))
    marks = integers("checkpoints", given, 1, low=1, high=rounds)
    if marks[-1] == rounds and (marks[:-1] < marks[1:]).all():
        return marks.copy()
    marks = np.append(marks, [rounds, rounds + 1])
    marks.sort()
    return marks[:-1][marks[:-1] < marks[1:]]  # np.unique hashes, which takes longer than the run.


@lru_cache
def _powers(rounds: int) -> Ints:
    return np.array([1 << power for power in range((rounds - 1).bit_length())] + [rounds])
