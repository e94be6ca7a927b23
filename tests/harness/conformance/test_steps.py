"""Learners that act at every step: from actions alone, from their tables, and against a user's reference."""

import itertools
import runpy
from pathlib import Path

import numpy as np
import pytest

import hcb
import verify
from verify.conformance.algorithm import find, sample
from verify.conformance.matches import play
from verify.conformance.settings import with_settings

CASES = runpy.run_path(str(Path(__file__).with_name("steppers.py")))
stepper, Stepper = CASES["stepper"], CASES["Stepper"]
REPORTED = [
    ("q-learning", "terminal Q from the next episode", "one episode leaks into the next"),
    ("q-learning", "truncation ends the value", "truncation is taken for termination"),
    ("sarsa", "wrong operator", "an operator is wrong: the target is `r + (discount - V)`"),
]


def test_the_game_keeps_to_the_rules_of_an_episode():
    algorithm = with_settings(find("q-learning"), {})
    for seed in range(12):
        case = sample(algorithm.protocol.menus, seed)
        history = play(stepper("q-learning"), algorithm.setup(case), algorithm.conventions, 80).history
        played_in, elapsed = {round.context for round in history}, 0
        for round, following in itertools.pairwise(history):
            state, _, terminated, truncated = round.feedback
            assert not (terminated and state in played_in)
            assert truncated == (elapsed + 1 == case["limit"])
            assert terminated or truncated or following.context == state
            elapsed = 0 if terminated or truncated else elapsed + 1


@pytest.mark.usefixtures("no_causes", "brief")
@pytest.mark.parametrize(("algorithm", "twist", "cause"), REPORTED)
def test_actions_alone_show_a_reported_fault_and_pass_its_twin(algorithm, twist, cause):
    result = verify.check(stepper(algorithm, twist), algorithm)[-1]
    assert (result.verdict, result.evidence["rounds_with_scores"]) == ("refuted", 0)
    verify.check(stepper(algorithm), algorithm).require()


@pytest.mark.thorough
@pytest.mark.parametrize(("algorithm", "twist", "cause"), REPORTED)
def test_a_table_shows_the_entry_the_transition_and_the_cause(algorithm, twist, cause):
    result = verify.check(stepper(algorithm, twist, "q_values"), algorithm)[-1]
    assert "q_values gave Q(" in result.reason
    assert "That follows action" in result.reason
    assert cause in result.reason
    assert len(result.witness.details["history"]["round"]) <= 5


@pytest.mark.thorough
@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize(
    ("algorithm", "twist", "shows"),
    [
        ("sarsa", "", "q_values"),
        ("sarsa", "deferred", "q_values"),
        ("sarsa", "float32", "q_values"),
        ("sarsa", "", "probabilities"),
        ("q-learning", "deferred", "q_values"),
        ("expected-sarsa", "first tie", "probabilities"),
    ],
)
def test_what_a_right_learner_shows_passes(algorithm, twist, shows):
    audit = verify.check(stepper(algorithm, twist, shows), algorithm)
    audit.require()
    assert audit[-1].evidence["rounds_with_scores"] > 0


@pytest.mark.usefixtures("brief")
def test_a_terminal_row_is_not_compared():
    class Scribbles(Stepper):
        def update(self, state, action, step):
            super().update(state, action, step)
            self.ended = {*getattr(self, "ended", ()), *[step[0]] * step[2]}

        def q_values(self):
            return [
                [np.nan] * len(row) if s in getattr(self, "ended", ()) else row
                for s, row in enumerate(self.q)
            ]

    verify.check(lambda spec, rng: Scribbles(spec, rng, "q-learning", ""), "q-learning").require()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"delay": 2}, "cannot set delay"), ({"discount": 1}, "at most"), ({"limit": 0.5}, "whole")],
)
def test_bad_settings(settings, message):
    with pytest.raises(verify.UsageError, match=message):
        verify.check("sarsa", "sarsa", settings=settings)


@pytest.mark.thorough
@pytest.mark.usefixtures("brief", "no_causes")
@pytest.mark.parametrize("shows", ["", "q_values", "probabilities"])
def test_an_own_reference(shows):
    reference = stepper("q-learning", "step 1 / n", shows)
    verify.check(stepper("q-learning", "step 1 / n", shows), reference).require()
    assert verify.check(stepper("q-learning", "", shows), reference)[-1].verdict == "refuted"


class DoubleQ:
    def __init__(self, spec, rng):
        self.spec, self.rng, self.tables = spec, rng, np.zeros((2, spec.states, spec.actions))

    def select(self, state):
        explores = self.rng.random() < 0.1
        return (
            self.rng.integers(self.spec.actions) if explores else self.tables[:, state].sum(axis=0).argmax()
        )

    def update(self, state, action, step):
        one, other = self.tables[:: self.rng.choice([1, -1])]
        onward = 0 if step[2] else other[step[0], one[step[0]].argmax()]
        one[state, action] += 0.5 * (step[1] + self.spec.discount * onward - one[state, action])


@pytest.mark.thorough
def test_double_q_learning_cannot_be_followed():
    with pytest.raises(verify.UsageError, match="draws in update cannot be followed"):
        verify.check(DoubleQ, DoubleQ)


@pytest.mark.thorough
@pytest.mark.usefixtures("brief", "no_causes")
def test_ucb_q():
    verify.check(stepper("ucb-q", "random ties"), "ucb-q", settings={"c": 0.05}).require()
    assert (
        verify.check(stepper("ucb-q", "last to first"), "ucb-q", settings={"c": 0.05})[-1].verdict
        == "refuted"
    )


@pytest.mark.thorough
@pytest.mark.usefixtures("brief")
def test_a_compiled_class_is_checked():
    @hcb.compiled
    class Greedy:
        def __init__(self, spec, rng):
            self.q = np.zeros((spec.states, spec.actions))

        def select(self, state):
            return np.argmax(self.q[state])

        def update(self, state, action, step):
            self.q[state, action] += 0.1 * (step[1] - self.q[state, action])

    verify.check(Greedy, "q-learning", settings={"epsilon": 0, "discount": 0}).require()


@pytest.mark.slow
@pytest.mark.usefixtures("no_causes")
@pytest.mark.parametrize(("shows", "share"), [("", 0.9), ("q_values", 1)])
def test_the_share_of_faults_that_are_caught(shows, share):
    missed = [
        (algorithm, twist)
        for algorithm, twist, settings in CASES["FAULTS"]
        if verify.check(stepper(algorithm, twist, shows), algorithm, settings=settings)[-1].verdict
        != "refuted"
    ]
    print(f"Missed: {missed}")
    assert len(missed) <= (1 - share) * len(CASES["FAULTS"])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shows", ["", "q_values"])
@pytest.mark.parametrize(("algorithm", "twist", "settings"), CASES["RIGHT"], ids=str)
def test_a_right_learner_passes(algorithm, twist, settings, shows, seed):
    verify.check(stepper(algorithm, twist, shows), algorithm, settings=settings, seed=seed).require()
