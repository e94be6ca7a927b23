"""Rounds per CPU second, against baselines that are timed in the same run."""

import shutil
from functools import partial
from importlib.util import find_spec

import numpy as np
import pytest

import hcb
import verify

from . import c_baselines, numpy_baselines
from . import library_baselines as libraries
from .loops import plain
from .turns import race, seconds
from .workloads import PROBLEMS, river_swim

pytestmark = pytest.mark.benchmark

TITLES = {
    "ucb1": "UCB1, 10 arms",
    "cucb": "Top 3 of 20",
    "linucb": "LinUCB, d = 8, 16 fresh arms",
    "ovi": "OVI, RiverSwim S = 6, H = 10",
    "hc-ucb": "HC-UCB, d = 3, 6 nodes",
    "q-learning": "Q-learning, RiverSwim S = 16",
}
ROUNDS = {
    "ucb1": 3_000_000,
    "cucb": 2_000_000,
    "linucb": 300_000,
    "ovi": 100_000,
    "hc-ucb": 300_000,
    "q-learning": 2_000_000,
}
NUMPY_ROUNDS = {"ucb1": 3000, "cucb": 1000, "linucb": 200, "ovi": 40, "q-learning": 2000}
LIBRARIES = [  # The algorithm, the library's module, the baseline, and its rounds.
    ("ucb1", "river", libraries.river, 10_000),
    ("cucb", "SMPyBandits", libraries.smpybandits, 3000),
    ("linucb", "coba", libraries.coba, 200),
    ("ovi", "rlberry_scool", libraries.rlberry, 200),
    ("q-learning", "mushroom_rl", libraries.mushroom, 4000),
    ("q-learning", "table_rl", libraries.table, 4000),
]


@pytest.fixture
def speeds(short):
    def measure(ours, theirs):
        """Each side is (play, rounds, runs). Gives both speeds, and their ratio."""

        def per_round(play, rounds, runs):
            play(10)  # Imports and compilation.
            return lambda: seconds(play, rounds) / (rounds * runs)

        found = race(per_round(*ours), per_round(*theirs), turns=3 if short else 5)
        return 1 / found.first, 1 / found.second, 1 / found.ratio

    return measure


@pytest.fixture
def against(speeds, record, figures):
    def measure(name, title, baseline, runs=1, rounds=None):
        problem = PROBLEMS[name]()

        def play(rounds):
            verify.run(name, problem, rounds=rounds, runs=runs, jobs=1)

        ours = play, rounds or ROUNDS[name], runs
        values = dict(zip(["hcb", "baseline", "ratio"], speeds(ours, baseline), strict=True))
        figures.note("Speed", f"{TITLES[name]}, against {title}", record(partial(play, ours[1]), values))

    return measure


def numpy_baseline(name):
    return (
        partial(getattr(numpy_baselines, name.replace("-", "_")), PROBLEMS[name]()),
        NUMPY_ROUNDS[name],
        numpy_baselines.SEEDS,
    )


def assert_same_job(name, problem, rounds, theirs):
    ours = verify.run(name, problem, rounds=rounds, runs=len(theirs), jobs=1).regret[:, -1]
    assert abs(ours.mean() - theirs.mean()) < 5 * np.sqrt((ours.var() + theirs.var()) / len(ours))


@pytest.mark.parametrize("name", NUMPY_ROUNDS)
def test_against_numpy(against, name):
    baseline = numpy_baseline(name)
    problem = river_swim(2, steps=3) if name == "ovi" else PROBLEMS[name]()  # Small enough to be learned.
    rounds = 2000 if name in ("ovi", "q-learning") else 300
    assert_same_job(name, problem, rounds, baseline[0].func(problem, rounds))
    against(name, "NumPy", baseline)


def test_hc_ucb(against):
    """No library has it, so its nearest relative is the yardstick."""
    against("hc-ucb", "NumPy's LinUCB above", numpy_baseline("linucb"))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("name", "module", "baseline", "rounds"), LIBRARIES, ids=[row[1] for row in LIBRARIES]
)
def test_against_a_library(against, name, module, baseline, rounds):
    if find_spec(module) is None:
        pytest.skip(f"{module} is not installed")
    title = module.removesuffix("_scool").replace("_", "-")
    against(name, title, (partial(baseline, PROBLEMS[name]()), rounds, 1))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    if not shutil.which("gcc"):
        pytest.skip("gcc is not installed")
    return c_baselines.build(tmp_path_factory.mktemp("c"))


@pytest.mark.parametrize(("name", "rounds"), [("ucb1", 2_000_000), ("linucb", 20_000)])
def test_against_c(against, library, name, rounds):
    problem, runs = PROBLEMS[name](), c_baselines.RUNS
    baseline = partial(getattr(c_baselines, name), library, problem)
    assert_same_job(name, problem, 5000, baseline(5000))
    against(name, "C", (baseline, rounds, runs), runs, rounds)


@pytest.mark.parametrize(
    ("title", "name", "workload", "rounds"),
    [
        ("UCB1", "Ucb1", "ucb1", 500_000),
        ("Thompson sampling", "Thompson", "ucb1", 300_000),
        ("LinUCB, by inv and einsum", "LinUcb", "linucb", 100_000),
        ("The log-determinant radius, by slogdet and solve", "LinLogDet", "linucb", 100_000),
        ("Linear Thompson sampling, by inv and cholesky", "LinTsByCholesky", "linucb", 100_000),
        ("Linear Thompson sampling, by multivariate_normal", "LinTs", "linucb", 20_000),
    ],
)
def test_a_compiled_class(speeds, record, figures, title, name, workload, rounds):
    kind, problem = plain(name), PROBLEMS[workload]()
    fast, slow = (partial(hcb.simulate, make, problem, rng=0) for make in (hcb.compiled(kind), kind))
    np.testing.assert_array_equal(fast(500).regret, slow(500).regret)
    values = dict(
        zip(["compiled", "plain", "ratio"], speeds((fast, rounds, 1), (slow, 2000, 1)), strict=True)
    )
    figures.note("Classes", title, record(partial(fast, rounds), values))
