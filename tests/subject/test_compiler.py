"""What `jit` promises. These fail first if a release of numba changes the private API that it uses."""

import inspect
import subprocess
import sys
import types
from typing import NamedTuple

import numba
import numpy as np
import pytest

import hcb
from hcb.algorithms import cucb
from hcb.jit.compiler import jit, vectorised
from hcb.jit.simd import LANES, load, put, sqrt, zeros


def test_an_edited_copy_of_a_learner_runs_its_own_code():
    source, copy = inspect.getsource(cucb.Cucb), types.ModuleType("edited")
    vars(copy).update(vars(cucb), __name__="edited")
    edit = "        self.chosen[0] = 0\n        return self.chosen\n        if not still_top"
    exec(source.replace("        if not still_top", edit), vars(copy))

    def edited(spec, rng):
        learner = hcb.algorithm("cucb")(spec, rng)
        learner._kernel = copy.Cucb(*learner._kernel)
        return learner

    problem = hcb.Bandit([0, 1])
    before, changed, after = (
        hcb.simulate(make, problem, 100, 0).regret[-1] for make in ("cucb", edited, "cucb")
    )
    assert changed == 100  # It always plays the arm that pays nothing.
    assert before == after < 10


@jit
class Pair(NamedTuple):
    left: np.ndarray
    right: np.ndarray

    def pick_side(self, first):
        return self.left if first else self.right


@jit
def _last_of(pair, first):
    return pair.pick_side(first)[-1]


def test_a_method_returns_an_array_to_python_and_to_compiled_code():
    pair = Pair(np.array([1.0, 2.0]), np.array([3.0, 4.0]))
    assert pair.pick_side(True) is pair.left
    assert (_last_of(pair, True), _last_of(pair, False)) == (2, 4)


def test_a_function_that_was_inlined_can_still_be_called():
    inner = jit(lambda x: x + 1)
    assert jit(lambda x: 2 * inner(x))(1) == 4
    assert inner(1) == 2


@jit
class Single(NamedTuple):
    x: int

    def pick_side(self):
        return self.x


def test_methods_of_one_name_may_take_different_arguments():
    assert (
        jit(lambda pair, single: pair.pick_side(True)[0] + single.pick_side())(
            Pair(*np.ones((2, 1))), Single(2)
        )
        == 3
    )


FIELDS = """
import collections, numba, hcb, hcb.registry
from hcb.jit import compiler
for name in ("ucb1", "hc-ucb", "evi"):
    hcb.algorithm(name)
names = sorted({name for kind in compiler._methods for name in dir(kind) if callable(getattr(kind, name))})
names = [name for name in names if not name.startswith("_") and name not in ("count", "index")]
assert {"regret", "select", "context", "bounds"} <= set(names)
total = numba.njit(eval("lambda mine: " + " + ".join(f"mine.{name}" for name in names)))
assert total(collections.namedtuple("Mine", names)(*[1.0] * len(names))) == len(names)
"""


def test_a_user_s_tuple_may_have_fields_named_like_our_methods():
    """In a fresh process, since anything compiled before the import would hide a clash."""
    subprocess.run([sys.executable, "-c", FIELDS], check=True)


def test_compiled_code_cannot_allocate():
    with pytest.raises(numba.NumbaError, match="NRT"):
        jit(lambda n: np.empty(n)[0])(3)


def test_other_users_of_numba_are_unaffected():
    assert numba.njit(lambda pair: pair.left + pair.right)(Pair(np.ones(2), np.ones(2))).tolist() == [2, 2]


def test_a_vectorised_sum_is_not_reordered():
    @vectorised
    def total(values):
        result = 0.0
        for value in values:
            result += value
        return result

    values = np.random.default_rng(0).normal(size=1000)
    assert jit(lambda values: total(values))(values) == np.cumsum(values)[-1]


@jit
def _formula(row, out):
    for start in range(0, len(row), LANES):
        x = load(row, start)
        put(out, start, sqrt(x * x + 0.1 * x + zeros()) - 0.3)


@pytest.mark.parametrize("size", [1, LANES - 1, LANES, LANES + 1, 3 * LANES])
def test_lanes_round_as_floats_do_and_stop_at_the_end_of_the_row(size):
    row, out = np.random.default_rng(size).random(size), np.full(size + LANES, 7.0)
    _formula(row, out[:size])
    assert out.tolist() == [*(np.sqrt(row * row + 0.1 * row) - 0.3), *[7] * LANES]
