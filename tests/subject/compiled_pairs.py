"""Small learners written as text, and what they do with and without `hcb.compiled`."""

import contextlib
import math
import textwrap
import warnings
from unittest import mock

import numpy as np

import hcb
from hcb.protocol.supervisor import Supervisor

BANDIT = hcb.Bandit([0.2, 0.8, 0.5, 0.4, 0.3])
SOURCE = """\
class Mine:
    def __init__(self, spec, rng):
        self.rng, self.t, self.n, self.s, self.log = rng, 0, np.zeros(5), np.zeros(5), []
{start}
    def select(self, context):
{select}
    def update(self, context, arm, reward):
        self.t += 1
        self.n[arm] += 1
        self.s[arm] += reward
{update}
"""


def learner(select="return self.t % 5", start="", update="", **names):
    """A class called Mine, with these statements in its methods and these globals."""
    parts = {"select": select, "start": start, "update": update}
    source = SOURCE.format(**{key: textwrap.indent(text, " " * 8) for key, text in parts.items()})
    space = {"np": np, "math": math, **names}
    exec(compile(source, "mine.py", "exec"), space)
    return space["Mine"]


def outcome(make, rounds, problem=BANDIT):
    """The actions and the learner's log, or the error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            run = hcb.simulate(make, problem, rounds, 0, record=True)
    except (hcb.InputError, hcb.LearnerError) as error:
        return f"{type(error).__name__}: {error}"
    return run.actions.tolist(), run.learner.log


@contextlib.contextmanager
def rounds_in_python():
    """Gives a list of the stretches of rounds that are left to Python.

    It also stops the replays, so that a missing rule shows as a wrong run and not as their error.
    """
    stretches, plainly = [], Supervisor._plainly

    def counted(self, start, stop):
        stretches.append(stop - start)
        return plainly(self, start, stop)

    with mock.patch.multiple(Supervisor, _plainly=counted, _next_replay=lambda self: self.end):
        yield stretches


def assert_same_outcome(plain, rounds=60):
    np.testing.assert_equal(outcome(hcb.compiled(plain), rounds), outcome(plain, rounds))
