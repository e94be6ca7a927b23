"""What `jit` writes in LLVM's terms by itself. The oracle is Python, or numba with none of our steps."""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

from hcb.jit.compiler import jit
from hcb.jit.store import store

CUBE = np.arange(24.0).reshape(2, 3, 4) ** 1.5
LAST, CORNER = -1, (-1, 0, -2)


def _read(cube, i, j):
    plain = cube[i, j, 3] + 2 * cube[i][j][1] + 3 * cube[i, j][2] + cube[i].size + cube[i].T[3, j]
    return plain, cube[-1, j, -2], cube[0, -1, -1], cube[LAST][LAST][LAST], cube[CORNER], len(cube[i])


@pytest.mark.parametrize("cube", [CUBE, CUBE.astype(np.int32), np.asfortranarray(CUBE), CUBE[:, ::-1]])
def test_elements_and_rows_are_numpy_s(cube):
    compiled = jit(_read)
    for i, j in product(range(2), range(3)):
        assert compiled(cube, i, j) == _read(cube, i, j)


def _write(cube, flags, i):
    cube[i, 1, 2], cube[0, -1, -1], cube[i][0][1] = 7.9, True, i
    cube[CORNER] += 3
    flags[i] = not flags[0]


@pytest.mark.parametrize("dtype", [float, np.int64, np.uint8])
def test_a_written_number_takes_the_array_s_type(dtype):
    ours, theirs = ((CUBE.astype(dtype), np.zeros(2, bool)) for _ in range(2))
    jit(_write)(*ours, 1)
    _write(*theirs, 1)
    np.testing.assert_equal(ours, theirs)


def test_a_slice_is_clipped_as_in_python():
    @jit
    def copy(row, start, stop, out):
        store(out, row[start:stop])
        return len(row[start:stop]), row[start:].size, len(row[:stop])

    row, out = np.arange(1.0, 5), np.zeros(4)
    for start, stop in product(range(-6, 7), repeat=2):
        sizes = copy(row, start, stop, out)
        assert sizes == (len(row[start:stop]), len(row[start:]), len(row[:stop]))
        assert out[: sizes[0]].tolist() == row[start:stop].tolist()


def _ranges(start, stop, step):
    digest = 0
    for i in range(stop):
        digest = 3 * digest + i + 1
    for i in range(start, stop):
        digest = 3 * digest + i + 1
    for i in range(start, stop, step):
        digest = 3 * digest + i + 1
    for place, i in enumerate(range(start, stop)):
        digest = 3 * digest + place * i
    return digest


def test_ranges_are_python_s():
    compiled = jit(_ranges)
    for ends in product(range(-3, 4), range(-3, 4), (-2, -1, 1, 2)):
        assert compiled(*ends) == _ranges(*ends)


def test_an_exception_passes_through_the_callers():
    inner = jit(_ranges)
    middle = jit(lambda step: inner(0, 3, step=step) + 1)
    with pytest.raises(ValueError, match="must not be zero"):
        jit(lambda step: 2 * middle(step))(0)


def test_a_constant_power_rounds_as_numba_s():
    def powers(x):
        return x**0, x**1, x**2, x**3, x**4, x**7, x**-2

    ours, theirs = jit(powers), numba.njit(powers)
    for x in np.random.default_rng(0).normal(size=200):
        assert ours(x) == theirs(x)


def test_a_second_signature_sees_a_changed_global(monkeypatch):
    shifted = jit(lambda x: x + LAST)
    assert shifted(1) == 0
    monkeypatch.setitem(globals(), "LAST", 5)
    assert shifted(1.0) == 6


class Held(NamedTuple):
    row: np.ndarray
    inner: tuple[float, bool]


@pytest.mark.parametrize(
    "wrong",
    [
        (Held(np.ones(2, np.float32), (2.0, True)), 1),
        (Held([1.0, 1.0], (2.0, True)), 1),
        (Held(np.ones(2), (2.0,)), 1),
        (Held(np.ones(2), None), 1),
        (Held(np.ones(2), (None, True)), 1),
        (Held(np.ones(2), (2.0, True)), None),
        ((np.ones(2),), 1),
        (Held(np.ones(2), (2.0, True)),),
    ],
)
def test_the_machine_code_checks_its_arguments_by_itself(wrong):
    """A compiled class calls it without numba's dispatcher."""
    right = Held(np.ones(2), (2.0, True)), 1
    entry = _weighted.compile(tuple(map(numba.typeof, right)))
    with pytest.raises(TypeError):
        entry(*wrong)
    assert entry(*right) == 3


@jit
def _weighted(held, i):
    return held.row[i] * held.inner[0] + held.inner[1]


CHECKED = """
import pathlib, sys, numpy as np, pytest, hcb, hcb.registry
from hcb.jit.compiler import jit

for index in (-1, 2):
    with pytest.raises(IndexError):
        jit(lambda row, i: row[i])(np.zeros(2), index)
problems, played = [hcb.load_problem(path) for path in pathlib.Path(sys.argv[1]).glob("*.toml")], set()
problems.append(hcb.Hierarchical([-1, -1], [[1.0], [0.5]], [1.0], [[1.0]], [0.6], noise=0.1, safe=1))
for name in hcb.registry.NAMES:
    for problem in problems:
        try:
            hcb.simulate(name, problem, 600, 0, record=True)
            played.add(name)
        except hcb.InputError:
            pass
assert played == set(hcb.registry.NAMES), set(hcb.registry.NAMES) - played
"""


@pytest.mark.thorough
def test_no_built_in_index_is_negative_or_past_the_end():
    examples = Path(__file__).parents[2] / "examples/problems"
    variables = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    subprocess.run([sys.executable, "-c", CHECKED, examples], env=variables, check=True)
