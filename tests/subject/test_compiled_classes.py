"""`hcb.compiled` plays the plain class's run. The plain class, in Python, is the oracle."""

import cProfile
import functools
import importlib.util
import os
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hcb
from hcb.jit import is_compiled
from hcb.protocol.spec import parameters_of

from .compiled_pairs import rounds_in_python

_spec = importlib.util.spec_from_file_location("plain_classes", Path(__file__).with_name("plain_classes.py"))
plain = sys.modules["plain_classes"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(plain)

BANDIT = hcb.Bandit(np.linspace(0.1, 0.9, 10))
LINEAR = hcb.Linear(np.full(8, 1 / 3), 0.1, arms=16)
TREE = hcb.Hierarchical([-1, -1, 0, 1], np.eye(4), [0, 0, 1, 0.5], np.zeros((2, 4)), [1, 1], 0.1)
thorough = pytest.mark.thorough


def assert_same(a, b):
    for field in ("actions", "feedback", "regret"):
        np.testing.assert_array_equal(getattr(a, field), getattr(b, field))


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("Ucb1", BANDIT),
        ("Thompson", BANDIT),
        *(
            pytest.param(name, BANDIT, marks=thorough)
            for name in ("Exp3", "ListGreedy", "KlUcb", "Elimination")
        ),
        pytest.param("TopK", hcb.Bandit(np.linspace(0.1, 0.9, 20), k=3), marks=thorough),
        *(
            pytest.param(name, LINEAR, marks=thorough)
            for name in ("LinUcb", "LinTs", "LinTsByCholesky", "LinLogDet")
        ),
        pytest.param("AnyLeaf", TREE, marks=thorough),
        pytest.param("QLearning", hcb.Episodic.river_swim(3, 4), marks=thorough),
    ],
)
def test_a_learner_plays_the_same_run_and_ends_in_the_same_state(name, problem):
    kind = getattr(plain, name)
    slow, fast = (hcb.simulate(make, problem, 400, 1, record=True) for make in (kind, hcb.compiled(kind)))
    assert_same(slow, fast)
    np.testing.assert_allclose(np.array(fast.upper_bounds, float), np.array(slow.upper_bounds, float))
    for key, value in vars(slow.learner).items():
        if isinstance(value, np.random.Generator):
            assert value.random() == getattr(fast.learner, key).random()
        elif isinstance(value, np.ndarray):
            np.testing.assert_allclose(getattr(fast.learner, key), value)
        elif isinstance(value, int | float | list):
            assert getattr(fast.learner, key) == value


@thorough
def test_the_example_of_the_log_determinant_plays_the_same_run():
    examples = Path(__file__).parents[2] / "examples"
    kind = runpy.run_path(examples / "log_det_radius.py")["LogDet"]
    problem = hcb.load_problem(examples / "problems/hierarchical.toml")
    with rounds_in_python() as count:
        slow, fast = (hcb.simulate(make, problem, 400, 1, record=True) for make in (kind, hcb.compiled(kind)))
    assert_same(slow, fast)
    np.testing.assert_array_equal(fast.cost_bounds, slow.cost_bounds)
    assert count == []


@thorough
@pytest.mark.parametrize(
    ("name", "make"), [("Drift", "exp3"), ("Drift", plain.Thompson), ("Rotating", "linucb")]
)
def test_a_problem_plays_the_same_run(name, make):
    kind, quick = getattr(plain, name), make if isinstance(make, str) else hcb.compiled(make)
    slow = hcb.simulate(make, kind(), 300, 2, record=True)
    assert_same(slow, hcb.simulate(quick, hcb.compiled(kind)(), 300, 2, record=True))


def learner(select, start="pass"):
    """A class called Mine, with these statements in `select` and in `__init__`."""
    source = (
        "class Mine:\n"
        f" def __init__(self, spec, rng): self.rng, self.n, self.t = rng, np.zeros(3), 0; {start}\n"
        " def update(self, context, arm, reward): self.t += 1\n"
        " def select(self, context):\n"
        f"  {select}\n"
    )
    exec(compile(source, "mine.py", "exec"), names := {"np": np, "ARM": 1})
    return hcb.compiled(names["Mine"])


def test_classes_of_one_name_and_changed_globals_are_told_apart():
    first, second = learner("return ARM"), learner("return ARM + 1")
    assert [hcb.simulate(make, BANDIT, 1, 0, record=True).actions[0] for make in (first, second)] == [1, 2]
    first.select.__globals__["ARM"] = 5
    assert hcb.simulate(first, BANDIT, 1, 0, record=True).actions[0] == 5


@pytest.mark.parametrize(
    ("select", "message"),
    [
        ("self.n[self.t] = 1; return 0", "select raised IndexError in round 4"),
        *(
            pytest.param(*case, marks=thorough)
            for case in [
                ("self.n[np.array([0, -self.t])] = 1.0; return 0", "IndexError in round 5"),
                ("return int(self.n[np.array([self.t])][0])", "IndexError in round 4"),
                ("return [0, 1][self.t]", "IndexError in round 3"),
                ("return 4 * self.t", "invalid action in round 4"),
                ("return self.t / 2", "invalid action in round 2"),
                ("return 2 ** (1 - self.t)", "invalid action in round 3"),
                ("return self.rng.choice(3, p=self.n)", "ValueError in round 1: [Pp]robabilities"),
                ("return int(np.linalg.inv(np.diag(self.n))[0, 0])", "LinAlgError in round 1"),
            ]
        ),
    ],
)
def test_a_fault_at_run_time_is_an_error(select, message):
    with pytest.raises(hcb.LearnerError, match=message):
        hcb.simulate(learner(select), BANDIT, 10, 0)


@pytest.mark.parametrize(
    ("select", "start", "reason"),
    [
        ("return self.seen[0]", "self.seen = {0: 0}", "`seen` is a dict.*Write an array"),
        *(
            pytest.param(*case, marks=thorough)
            for case in [
                ("return self.missing", "pass", "no attribute `missing`"),
                ("return sum(arm for arm in range(2))", "pass", "list comprehension"),
                ("return self.last[0]", "import collections as c; self.last = c.deque()", "Write a list"),
                ("return next(self.turns)", "self.turns = (t for t in range(9))", "keep a counter"),
                ("return ARMS['best']", "global ARMS; ARMS = {'best': 1}", "Write an array"),
                ("yield 0", "pass", "return a list"),
                ("return len({1, self.t})", "pass", "sets"),
                ("return int(hasattr(self, 't'))", "pass", "hasattr"),
                ("self.t = self.n; return 0", "pass", "`t` is now int64 and now array"),
                ("xs = [0, 0]; xs[0] = 0.5; return int(2 * xs[0])", "pass", "this list holds int64"),
                ("return self.peek()", "self.peek = lambda: self.t", "`peek` is a function"),
                ("return int(open('x').read())", "pass", ""),
            ]
        ),
    ],
)
def test_what_cannot_be_compiled_is_named_with_its_line(select, start, reason):
    with pytest.raises(hcb.InputError, match=f"^cannot compile mine.py, line 5, in Mine.select: .*{reason}"):
        hcb.simulate(learner(select, start), BANDIT, 10, 0)


@thorough
def test_draws_and_sums_are_numpy_s_to_the_bit():
    calls = (
        "r.random(), r.uniform(1, 3), r.normal(v, 2.0)[4], r.normal(size=(2, 2))[1, 1], r.beta(0.5, v)[3], "
        "r.gamma(v)[2], r.exponential(2), r.binomial(900, 0.3), r.integers(2**40), r.integers(-3, 4), "
        "r.choice(v), r.choice(v, p=v / v.sum()), r.dirichlet(v)[0], r.permutation(5)[2], v[:9].mean()"
    )
    select = f"r = self.rng; v = r.random(1 + 9 * (self.t + 1)); self.log.append(({calls})); return 0"
    fast = learner(select, "self.log = []")
    logs = [hcb.simulate(make, BANDIT, 40, 0).learner.log for make in (fast, fast.__bases__[0])]
    assert logs[0] == logs[1]


def test_the_class_keeps_its_parameters_and_the_plain_one_stays_plain():
    fast = hcb.compiled(plain.Ucb1)
    assert parameters_of(functools.partial(fast, c=1.0)) == {"c": 1.0}
    assert is_compiled(functools.partial(fast, c=1.0))
    assert not is_compiled(plain.Ucb1)
    run = hcb.simulate(fast, BANDIT, 50, 0, settings={"c": 0}, record=True)
    assert_same(run, hcb.simulate("ucb1", BANDIT, 50, 0, settings={"c": 0}, record=True))
    copy = pickle.loads(pickle.dumps(run.learner))
    assert (is_compiled(type(copy)), copy.t) == (True, 50)
    with pytest.raises(hcb.InputError, match="takes a class"):
        hcb.compiled(lambda spec, rng: None)


SCRIPT = """
import sys, hcb
helper = __import__(sys.argv[1])
@hcb.compiled
class Mine:
    def __init__(self, spec, rng): self.t = 0
    def select(self, context): return helper.arm()
    def update(self, context, arm, reward): self.t += 0.5
run = hcb.simulate(Mine, hcb.Bandit([0, 0.5, 1]), 3, 0)
print(run.regret[-1], run.learner.t)
"""


@thorough
def test_the_cache_serves_the_next_process_but_never_after_an_edit(tmp_path):
    def play(helper="helper"):
        variables = os.environ | {"HCB_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        printed = subprocess.check_output(
            [sys.executable, "-c", SCRIPT, helper], cwd=tmp_path, env=variables, text=True
        )
        return printed.strip(), {path: path.stat().st_mtime_ns for path in (tmp_path / "compiled").iterdir()}

    (tmp_path / "helper.py").write_text("def arm(): return 0")
    first = play()
    assert first[0] == "3.0 1.5"
    (tmp_path / "helper.py").rename(tmp_path / "moved.py")
    assert play("moved") == first
    (tmp_path / "helper.py").write_text("def arm(): return 1")
    assert play()[0] == "1.5 1.5"


def test_only_a_compiled_class_leaves_python():
    """Compiled code runs a translation, so the profiler sees no call of the method itself."""

    def calls(make):
        with cProfile.Profile() as profile:
            hcb.simulate(make, BANDIT, 7, 0)
        return sum(
            entry.callcount for entry in profile.getstats() if entry.code is plain.Thompson.select.__code__
        )

    hcb.simulate(fast := hcb.compiled(plain.Thompson), BANDIT, 1, 0)
    assert (calls(plain.Thompson), calls(fast)) == (7, 0)


def test_super_starts_from_the_class_that_it_names():
    class First:
        def __init__(self, spec, rng): ...

        def select(self, context):
            return 0

        def update(self, context, arm, reward): ...

    class Second(First):
        def select(self, context):
            return super().select(context) + 1

    class Third(Second):
        def select(self, context):
            return 2 * super().select(context) + super(Second, self).select(context)

    run = hcb.simulate(hcb.compiled(Third), hcb.Bandit([0.5] * 4), 3, 0, record=True)
    assert run.actions.tolist() == [2, 2, 2]
