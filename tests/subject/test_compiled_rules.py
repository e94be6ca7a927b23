"""Where numba's answer is not Python's. The plain class, in Python, is the oracle."""

import enum
import functools
import signal
from dataclasses import dataclass

import numba
import numpy as np
import pytest

import hcb
from hcb.jit.classes import calls

from .compiled_pairs import BANDIT, assert_same_outcome, learner, outcome, rounds_in_python

thorough = pytest.mark.thorough
DRAWS = """\
v, m = self.rng.random(9), self.rng.random((9, 9))
x, k, p = v[0], self.t, m @ m.T + np.eye(9)
"""


def bump(array):
    array[0] += 1
    return 2


def logging(expressions, before):
    """A learner that notes these numbers in each round."""
    lines = [f"self.log.append(float({expression}))" for expression in expressions.split("; ")]
    return learner(update=before + "\n".join(lines), bump=bump)


@pytest.mark.parametrize(
    ("expressions", "before"),
    [
        pytest.param(
            "q[3]; m[2, 1]; m[1, 2]; ((q + 1) * bump(q))[0]; max(r); min(range(5), key=lambda a: r[a]);"
            " sorted(range(40), key=lambda a: a % 3, reverse=True)[k]",
            "q, m, k, r = self.n + 1, np.arange(9.0).reshape(3, 3), self.t, (self.s / self.n)[::-1]\n"
            "q[1:] += q[:-1]\nm -= m[0]\nm += m.T\n",
            id="overlap and NaN",
        ),
        pytest.param(
            "np.exp(x); np.log(v)[3]; np.exp(m)[3, 4]; np.tanh(v[::2])[2]; np.log(k); x**3; x**2; x**0.5;"
            " (v**2)[1]; (v**0.5)[2]; (v**x)[3]; (0.9**m)[4, 1]; 0.9**k; np.logaddexp(m, v)[2, 1];"
            " (v % 0.3)[1]; x // 0.07; math.log2(x); math.floor(x * 9); round(x, 3); m.sum(); v.std();"
            " m.sum(axis=1)[2]; m.sum(axis=0)[2]; (m[:, :1] * v)[2, 3]; (np.arange(9) // 2)[5]; sorted(v)[2]",
            DRAWS,
            id="last digits",
            marks=thorough,
        ),
        pytest.param(
            "v @ v; (m @ v)[2]; (v @ m)[2]; (m.T @ m)[2, 3]; (m @ c)[1, 2, 3]; (c @ v)[1, 2]; m.dot(v)[3];"
            " (c @ m[:2, :, None])[1, 2, 0]; m[:, 1] @ v; np.linalg.inv(p)[2, 3]; np.linalg.inv(c)[1, 2, 3];"
            " np.linalg.solve(p, v)[1]; np.linalg.solve(p, m.T)[1, 2]; np.linalg.slogdet(p).logabsdet;"
            " np.linalg.det(p); np.linalg.cholesky(p)[4, 2]; np.linalg.norm(v); np.einsum('i,j', v, v)[1, 2];"
            " np.einsum('ij,jk,ik->i', m, p, m)[8]; self.rng.multivariate_normal(v, p)[3];"
            " self.rng.multivariate_normal(v, p, method='cholesky')[3]",
            DRAWS + "c = np.stack((p, p + 1))\n",
            id="linear algebra",
            marks=thorough,
        ),
        pytest.param(
            "(f * 0.1)[1]; f[0] * 0.1; f[0] * x; f[1] * reward; (f + v)[2]; np.exp(f)[1]; f.sum();"
            " f[0] > 0.1; (u + 200)[3]; (u * u // 3)[4]; (u / 3)[2]; u[1] + 1; (-u)[1]; u.sum(); i[1] * k;"
            " max(i[1], 1); (b + b)[1]; (~b).sum(); b[0] + b[1]; ~b[0]; ~(reward > 0);"
            " (reward > 0) + (reward < 2)",
            DRAWS + "f, u, b = v.astype(np.float32), (v * 250).astype(np.uint8), v > 0.5\n"
            "i = u.astype(np.int32)\n",
            id="booleans and small types",
            marks=thorough,
        ),
    ],
)
def test_compiled_code_gives_python_s_numbers_to_the_bit(expressions, before):
    with rounds_in_python() as count:
        assert_same_outcome(logging(expressions, before), rounds=20)
    assert count == []


# Each is a learner's select, its start and its update. Until round 20, nothing is unusual.
LEFT_TO_PYTHON = {
    "division by zero": ("return 7 // (20 - self.t) % 5",),
    "a new dtype": (
        "return self.q[0] * 2 % 5",
        "self.q = np.ones(5, int)",
        "self.q[0] += 1.5\nif self.t == 20: self.q = self.q / 2",
    ),
    "an unbound local": ("if self.t != 20: arm = 1\nreturn arm",),
    "a long integer": ("return self.x % 5", "self.x = 1", "self.x = self.x * 9 + 1"),
    "shapes": ("self.s *= np.ones(5 if self.t < 20 else 3)\nreturn 0",),
    "a short mask": ("return len(self.n[np.zeros(5 if self.t < 20 else 4, bool)])",),
    "the domain of log": ("return int(math.log(abs(20 - self.t)))",),
    "a float divided by zero": ("return int(1 / (20.0 - self.t) > 1)",),
    "a float that overflows": ("return int(2.0 ** (self.t * 52) < 0)",),
    "a small integer that wraps": (
        "return self.c[0] * 6 % 5",
        "self.c = np.zeros(1, np.int8)",
        "self.c += 1",
    ),
    "NaN as an integer": ("self.c[0] = self.n[0] * 0 / (20 - self.t)\nreturn 0", "self.c = np.zeros(1, int)"),
    "a singular matrix": (
        "return int(np.linalg.inv(np.array([[1.0, 2.0], [2.0, 24.0 - self.t]]))[0, 0] > 1)",
    ),
    "an array of integers": (
        "if self.t < 20: return 0\nq = np.full(2, self.x)\nq[0] = 0.5\nreturn int(2 * q[0])",
        "self.x = 0",
        "if self.t == 40: self.x = 0.5",
    ),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[thorough] * (i > 1)) for i, name in enumerate(LEFT_TO_PYTHON)]
)
def test_python_plays_the_rounds_that_are_in_doubt(name):
    plain = learner(*LEFT_TO_PYTHON[name])
    with rounds_in_python() as count:
        assert_same_outcome(plain, rounds=15)
        assert count == []
        assert_same_outcome(plain, rounds=80)
    assert count


@thorough
def test_a_run_that_python_must_play_says_so():
    plain = learner(*LEFT_TO_PYTHON["a long integer"])
    with pytest.warns(UserWarning, match="leaves 10,001 rounds to Python.*`x` is an integer of more than 64"):
        hcb.simulate(hcb.compiled(plain), BANDIT, 10_001, 0)


@thorough
def test_the_quick_inverse_is_numpy_s_but_for_the_last_digits():
    numbers = "np.linalg.inv(p)[2, 3]; np.linalg.solve(p, v)[1]; np.linalg.solve(p, m)[8, 0];"
    plain = logging(f"{numbers} np.einsum('ij,ij->i', m, p)[1]", DRAWS)
    with rounds_in_python() as count:
        logs = [outcome(make, 50)[1] for make in (hcb.compiled(plain), plain)]
    np.testing.assert_allclose(*logs, rtol=0, atol=1e-13)
    assert count == []


@thorough
@pytest.mark.parametrize("shared", [np.zeros(5), [0.0] * 5], ids=["array", "list"])
def test_an_attribute_that_is_also_a_global_is_refused_if_it_may_change(shared):
    parts = "return int(Q[0] + self.q[1]) % 5", "self.q = Q"
    refusal = outcome(hcb.compiled(learner(*parts, "self.q[0] += 1", Q=shared)), 20)
    assert refusal.startswith("InputError: cannot compile mine.py, line")
    if isinstance(shared, np.ndarray):
        assert_same_outcome(learner(*parts, Q=shared))


@dataclass(slots=True)
class Slotted:
    arm: int


def _ufunc(arm):
    return numba.vectorize(["int64(int64)"])(lambda t: arm)


@thorough
@pytest.mark.parametrize(
    ("select", "constant"),
    [
        ("return X(self.t)", _ufunc),
        ("return X(0)", lambda arm: functools.partial(max, arm)),
        ("return X.arm", Slotted),
        ("return X.BEST.value", lambda arm: enum.Enum("Arm", {"BEST": arm})),
        ("return np.zeros(1, X).itemsize", lambda arm: np.dtype(f"i{arm}")),
    ],
    ids=["numba ufunc", "partial", "slot", "enum", "dtype"],
)
def test_an_edited_constant_of_any_type_takes_effect(select, constant):
    for arm in (1, 2):
        with rounds_in_python():
            assert outcome(hcb.compiled(learner(select, X=constant(arm))), 3)[0] == [arm] * 3


def test_a_difference_that_no_rule_foresees_is_an_error(monkeypatch, tmp_path):
    """A faulty rule for max is put in."""
    select = "if self.t < 30: return 1\nreturn int(max(self.n) > 0) + ARM"
    assert_same_outcome(learner(select, ARM=0))
    monkeypatch.setitem(calls._BUILT_IN, "max", lambda operation: operation.editor.given(np.nan))
    monkeypatch.setenv("HCB_CACHE_DIR", str(tmp_path))  # Nothing may keep the faulty code.
    refusal = outcome(hcb.compiled(learner(select, ARM=1)), 60)
    assert refusal.startswith(
        "InputError: cannot compile mine.py, line 5, in Mine: after 40 rounds, `learner."
    )


@thorough
def test_a_tie_in_the_last_digit_is_no_error():
    """Every score is 1, but for rounding, and the two einsums round differently."""
    start = "self.x = rng.normal(size=(5, 30)); self.x /= np.linalg.norm(self.x, axis=1)[:, None]"
    plain = learner("return np.argmax(np.einsum('ij,ij->i', self.x, self.x))", start)
    runs = [
        [hcb.simulate(make, BANDIT, 8, seed).regret[-1] for seed in range(12)]
        for make in (plain, hcb.compiled(plain))
    ]
    assert runs[0] != runs[1]


@thorough
def test_a_replay_leaves_no_trace(capsys):
    update = "self.log.append(self.rng.random() + np.random.rand())\nif self.t == 3: print('at', self.t)"
    plain, logs = learner(update=update), []
    for make in (plain, hcb.compiled(plain)):
        np.random.seed(0)  # noqa: NPY002
        logs.append(outcome(make, 200))
    assert logs[0] == logs[1]
    assert capsys.readouterr().out == "at 3\nat 3\n"


@thorough
def test_a_timer_ends_a_compiled_loop_that_has_no_end():
    def ring(*_):
        raise RuntimeError("time is up")

    fast = hcb.compiled(learner("while self.t == 2: self.s[0] += 1\nreturn 0"))
    hcb.simulate(fast, BANDIT, 1, 0)
    usual = signal.signal(signal.SIGVTALRM, ring)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
    try:
        with pytest.raises(RuntimeError, match="time is up"):
            hcb.simulate(fast, BANDIT, 3, 0)
    finally:
        signal.signal(signal.SIGVTALRM, usual)
