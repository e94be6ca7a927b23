"""Time and memory at ten times the usual size, the cold start, a second worker, and a long regression."""

import os
import resource
import subprocess
import sys
import time
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy as sp

import verify
from hcb.algorithms.linucb import fill_intervals
from hcb.jit.compiler import jit
from hcb.maths.ridge import new_ridges, observe

from .workloads import PROBLEMS, river_swim, tree

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SIZES = {  # The job at a factor of 1 or 10, and the most that its memory should grow.
    "Rounds: HC-UCB, 200,000": (lambda x: ("hc-ucb", tree(2), 200_000 * x, 1), 1),
    "Runs: UCB1, 20 of 100,000 rounds": (lambda x: ("ucb1", PROBLEMS["ucb1"](), 100_000, 20 * x), 10),
    "Nodes: HC-UCB, 60": (lambda x: ("hc-ucb", tree(20 * x), 100_000, 1), 10),
    "States: OVI, 6": (lambda x: ("ovi", river_swim(6 * x), 100_000, 1), 100),  # S^2 transitions.
}


def cost(name, problem, rounds, runs):
    verify.run(name, problem, rounds=10, runs=1)
    began = time.process_time()
    verify.run(name, problem, rounds=rounds, runs=runs)
    seconds = time.process_time() - began
    tracemalloc.start()  # It sees all: compiled code cannot allocate.
    verify.run(name, problem, rounds=rounds, runs=runs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1000


@pytest.mark.parametrize("row", SIZES)
def test_ten_times_the_size(figures, row):
    job, larger = SIZES[row]
    (seconds, memory), (seconds10, memory10) = cost(*job(1)), cost(*job(10))
    figures.note("Scale", row, {"s": seconds, "s, x 10": seconds10, "kB": memory, "kB, x 10": memory10})
    # Garbage that awaits collection varies by tens of kB. One byte a round would add 1,800.
    assert memory10 < larger * memory + 100


def cpu_seconds(script, cache):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    variables = os.environ | {"HCB_CACHE_DIR": str(cache)}
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=variables, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


@pytest.mark.parametrize("names", [["ucb1"], ["hc-ucb"], ["ucb1", "linucb", "hc-ucb", "ovi"]], ids=", ".join)
def test_cold_compile(figures, tmp_path, names):
    games = [(name, PROBLEMS[name]().to_dict()) for name in names]
    script = f"import hcb\nfor name, keys in {games}: hcb.simulate(name, hcb.make_problem(keys), 10, 0)"
    cold, warm = cpu_seconds(script, tmp_path), cpu_seconds(script, tmp_path)
    figures.note("Start", ", ".join(names), {"cold": cold, "warm": warm, "warm / cold": warm / cold})
    assert any((tmp_path / "compiled").glob("play-*"))


@pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="it needs two cores")
def test_two_workers(figures, tmp_path):
    def wall_seconds(commands, jobs, runs, rounds=2 * 10**6):
        command = [sys.executable, "-m", "verify", "run", "hc-ucb", "examples/problems/hierarchical.toml"]
        command += [f"--rounds={rounds}", f"--runs={runs}", f"--jobs={jobs}"]
        began, outs = time.perf_counter(), [f"--out={tmp_path / f'{i}.json'}" for i in range(commands)]
        processes = [subprocess.Popen([*command, out], cwd=ROOT, stdout=subprocess.DEVNULL) for out in outs]
        assert [process.wait() for process in processes] == [0] * commands
        return time.perf_counter() - began

    wall_seconds(1, 1, 1, rounds=10)
    one, two, apart = wall_seconds(1, 1, 48), wall_seconds(1, 2, 48), wall_seconds(2, 1, 24)
    values = {"1 worker, s": one, "2 workers, s": two, "speed-up": one / two, "baseline's": one / apart}
    figures.note("Workers", "HC-UCB, 48 runs of 2,000,000 rounds", values)


@jit
def _cycle(ridges, phis, ys, rounds):
    for t in range(rounds):
        observe(ridges, 0, phis, t % len(ys), ys[t % len(ys)])


@pytest.mark.parametrize("penalty", [1.0, 1e-6])
def test_the_ridge_stays_accurate(figures, penalty):
    """The features repeat, so that the exact V is a multiple of one cycle's."""
    rng, rounds, dim, cycle = np.random.default_rng(0), 10**8, 4, 100
    axes = np.linalg.qr(rng.normal(size=(dim, dim)))[0]
    phis = axes * [1, 1e-2, 1e-4, 1e-7] @ rng.normal(size=(dim, cycle))
    ys, ridges = rng.normal(size=dim) @ phis + rng.normal(0, 0.1, cycle), new_ridges(1, dim, penalty)
    _cycle(ridges, phis, ys, rounds)

    def exact(array):
        return sp.Matrix([[Fraction(x) for x in row] for row in array])

    gram = sp.Rational(penalty) * sp.eye(dim) + rounds // cycle * exact(phis) * exact(phis).T
    probes = np.hstack([axes, phis[:, :4]])
    gains = gram.solve(exact(probes))
    widths = np.sqrt(np.array((exact(probes).T * gains).diagonal(), float)[0])
    estimates = np.array(rounds // cycle * exact([ys]) * exact(phis).T * gains, float)[0]

    low, high, mean = np.zeros((3, len(widths)))
    fill_intervals(ridges, 0, 1.0, probes, low, high)
    fill_intervals(ridges, 0, 0.0, probes, mean, mean)
    errors = float(abs((high - low) / 2 / widths - 1).max()), float((abs(mean - estimates) / widths).max())
    values = {
        "condition of V": f"{(widths.max() / widths[:dim].min()) ** 2:.0e}",
        "width": errors[0],
        "estimate": errors[1],
    }
    figures.note("Accuracy", f"1e8 rounds, d = {dim}, ridge = {penalty:g}", values)
    assert max(errors) < 1e-4  # Where `hcb check` starts to call two scores different.
