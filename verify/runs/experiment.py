"""Play a learner on a problem many times."""

import os
from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray

import hcb
from hcb.problems.kinds import family_of
from hcb.protocol.inputs import integer, positive
from hcb.protocol.online import Factory
from hcb.protocol.spec import build_spec, chosen, parameters_of
from hcb.registry import ALGORITHMS, resolve
from verify.errors import UsageError
from verify.execution.loading import Named, load_learner
from verify.execution.tracebacks import explain
from verify.runs import problems
from verify.runs.result import Runs, plain
from verify.runs.schedule import play_all

ROUNDS, RUNS = 10_000, 20
GYM_ROUNDS = 400_000  # On FrozenLake with 20 steps, OVI's regret is flat for the first 60,000 episodes.
FEWEST_RUNS = 4
PLANNING = 2_400_000_000  # Visits to a (step, state, action) that a job takes by default: under a minute.
MAX_NUMBERS = 20_000_000  # In a result, so that its file can be read back.


def run(
    make: Factory | str,
    problem: hcb.Problem | str | os.PathLike[str],
    *,
    rounds: int | None = None,
    runs: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Callable[[float], object] | None = None,
    timeout: float | None = None,
) -> Runs:
    """Play a learner on a problem `runs` times, for `rounds` rounds each, and gather the losses.

    `make` is a factory `make(spec, rng)`, a built-in algorithm's name or `file.py:factory`. `problem` is a
    problem, a TOML, JSON or CSV file, `gym:ENV_ID` or `file.py:name`. The default is 20 runs of 10,000
    rounds, and differs for a large MDP. Run i depends only on `seed` and i, so two learners' runs pair up.
    `settings` sets the learner's parameters, fields of the spec, or an MDP's `steps` or `discount`.
    `jobs` is the number of processes, or None for all cores, and `scheduler` a Dask cluster's address.
    Neither changes the result.
    `progress` is told the share that is done. With `timeout`, a learner that spends so many seconds
    on a round raises `hcb.LearnerError`, or ends its process if it cannot be interrupted.

    >>> result = run("ucb1", hcb.Bandit([0.0, 1.0]), rounds=100, runs=2, settings={"c": 0})
    >>> result.regret[:, -1].tolist(), result.parameters
    ([1.0, 1.0], {'c': 0.0})
    """
    settings = dict(settings or {})
    loaded = problems.load(problem, settings)
    problem = loaded.problem
    learner = load_learner(make) if isinstance(make, str) else make
    name = str(learner) if isinstance(learner, str | Named) else getattr(make, "__name__", "a learner")
    if problems.is_from_gym(problem) and ALGORITHMS.get(name) == ["discounted"] != [problem.family]:
        raise hcb.InputError(f"{name} plays discounted problems: set a discount, as in --set discount=0.99")
    if not callable(factory := resolve(learner, problem)):
        raise UsageError(f"a learner is a name or a factory make(spec, rng), not {type(make).__name__}")
    rounds, runs = _size(problem, settings.get("rounds") if rounds is None else rounds, runs)
    parameters, checkpoints = parameters_of(factory), _checkpoints(rounds)
    spec = build_spec(problem._known(), rounds, settings, parameters)
    if runs * len(checkpoints) * (2 + len(getattr(spec, "thresholds", ()))) > MAX_NUMBERS:
        raise UsageError(f"the result of {runs:,} runs would pass the limit of {MAX_NUMBERS:,} numbers")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise UsageError(f"seed = {seed!r} must be a whole number from 0")

    play = partial(_play, learner, loaded, settings, checkpoints, seed)
    jobs = None if jobs is None else integer("jobs", jobs, 1)
    timeout, described = None if timeout is None else positive("timeout", timeout), problems.describe(problem)
    losses = np.array(play_all(play, runs, jobs, scheduler, progress, timeout, problems.size(problem)))
    return Runs(
        learner=name,
        problem=described,
        spec=plain(vars(spec)),
        parameters=plain(parameters | chosen(parameters, settings)),
        seed=int(seed),
        versions={package: version(package) for package in ("hcb-verify", "numpy", "numba")},
        optimal_value=plain(problem.optimal_value),
        estimated=bool(getattr(problem, "estimated", False)),
        checkpoints=checkpoints,
        regret=losses[..., 0],
        positive_regret=losses[..., 1],
        violation=losses[..., 2:],
    )


def _size(problem: hcb.Problem, rounds: int | None, runs: int | None) -> tuple[int, int]:
    """Fill in the defaults. They do not depend on the learner, so that two learners' results compare."""
    work = family_of(problem).planning(problem)
    if rounds is None:
        rounds = GYM_ROUNDS if problems.is_from_gym(problem) else ROUNDS
        if rounds * work * FEWEST_RUNS > PLANNING:
            rounds = int(float(f"{PLANNING / FEWEST_RUNS / work:.0e}"))
    rounds = integer("rounds", rounds, 1)
    if runs is None:
        runs = min(RUNS, max(FEWEST_RUNS, PLANNING // max(1, rounds * work)))
    return rounds, integer("runs", runs, 1)


def _checkpoints(rounds: int) -> NDArray[np.int64]:
    """Each hundredth of the horizon, and powers of 2 before the first, for a logarithmic axis."""
    hundredths = [-(-rounds * i // 100) for i in range(1, 101)]
    return np.union1d([2**power for power in range(hundredths[0].bit_length())], hundredths)


def _play(
    make: Factory | str,
    loaded: problems.Loaded,
    settings: Mapping[str, Any],
    checkpoints: NDArray[np.int64],
    seed: int,
    index: int,
    report: Callable[[float], object],
) -> NDArray[np.float64]:
    """One run's regret, positive regret and violations, with a row per checkpoint."""
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,)))
    rounds = int(checkpoints[-1])
    try:
        played = hcb.simulate(
            make if isinstance(make, str) else update_wrapper(partial(_build, make), make, (), ()),
            loaded.problem,
            rounds,
            rng,
            settings=settings,
            checkpoints=checkpoints,
            progress=lambda done: report(done / rounds),
        )
    except hcb.LearnerError as error:
        raise hcb.LearnerError(f"run {index}: {error}") from error
    except SystemExit as error:
        raise hcb.LearnerError(f"run {index}: the learner called exit({error.code!r})") from error
    return np.column_stack([played.regret, played.positive_regret, played.violation])


def _build(make: Factory, spec: hcb.Spec, rng: np.random.Generator, /, **parameters: Any) -> Any:
    try:
        return make(spec, rng, **parameters)
    except hcb.InputError as error:  # Most often it asked the spec for a field of another kind of problem.
        raise hcb.InputError(f"the learner does not fit this problem: {error}") from error
    except Exception as error:
        raise hcb.LearnerError(f"the factory raised {explain(error)}") from error
