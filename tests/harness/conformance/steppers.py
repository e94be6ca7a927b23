"""Learners that act at every step, and UCB-Q. A `twist` is a fault, or another way to be right.

They share nothing with the references or with hcb. The faults were listed before the check could judge any.
"""

import math
import random

import numpy as np

# (algorithm, twist, settings)
FAULTS = [
    ("q-learning", "truncation ends the value", {}),
    ("q-learning", "terminal Q from the next episode", {}),
    ("q-learning", "bootstraps on termination", {"initial": 1}),
    ("q-learning", "truncation wins", {"initial": 1}),
    ("q-learning", "no update at the end", {}),
    ("q-learning", "no update on truncation", {}),
    ("q-learning", "bootstraps from the reset state", {}),
    ("q-learning", "terminal reward replaces Q", {}),
    ("q-learning", "max of the same state", {}),
    ("q-learning", "same action next", {}),
    ("q-learning", "argmax for max", {}),
    ("q-learning", "max starts at 0", {}),
    ("q-learning", "no discount", {}),
    ("q-learning", "discount 0.99", {}),
    ("q-learning", "discounts the reward too", {}),
    ("q-learning", "discounts the old value too", {}),
    ("q-learning", "old value not subtracted", {}),
    ("q-learning", "step 1 / n", {}),
    ("q-learning", "step 0.105", {}),
    ("q-learning", "weights swapped", {}),
    ("q-learning", "clips rewards", {}),
    ("q-learning", "integer rewards", {}),
    ("q-learning", "state 0 is falsy", {}),
    ("q-learning", "rows are one list", {}),
    ("q-learning", "updates the greedy action", {}),
    ("q-learning", "starts at 1", {}),
    ("q-learning", "epsilon decays", {}),
    ("q-learning", "explores among the others", {}),
    ("q-learning", "never the last action", {}),
    ("q-learning", "forgets at 1000", {}),
    ("q-learning", "expected-sarsa", {}),
    ("q-learning", "sarsa", {}),
    ("sarsa", "wrong operator", {}),
    ("sarsa", "truncation ends the value", {}),
    ("sarsa", "q-learning", {}),
    ("sarsa", "expected-sarsa", {}),
    ("sarsa", "draws again", {}),
    ("sarsa", "keeps its action after truncation", {}),
    ("sarsa", "next action from the old state", {}),
    ("sarsa", "bootstraps from the reset state", {}),
    ("sarsa", "same action next", {}),
    ("sarsa", "no update at the end", {}),
    ("expected-sarsa", "q-learning", {}),
    ("expected-sarsa", "uniform mean", {}),
    ("expected-sarsa", "greedy share lacks epsilon / A", {}),
    ("expected-sarsa", "epsilon not divided", {}),
    ("expected-sarsa", "each tie gets the greedy share", {}),
    ("expected-sarsa", "policy of the old state", {}),
    ("expected-sarsa", "truncation ends the value", {}),
    ("ucb-q", "step 1 / n", {"c": 0.05}),
    ("ucb-q", "step H / (H + n)", {"c": 0.05}),
    ("ucb-q", "H^2", {"c": 0.05}),
    ("ucb-q", "V not capped", {"c": 0.05}),
    ("ucb-q", "Q capped", {"c": 0.05}),
    ("ucb-q", "last to first", {"c": 0.05}),
    ("ucb-q", "counts shared by steps", {"c": 0.05}),
    ("ucb-q", "counts the episodes", {"c": 0.05}),
    ("ucb-q", "T H for T", {"c": 0.05}),
    ("ucb-q", "starts at 0", {"c": 0.05}),
    ("ucb-q", "step 1 / n", {}),
    ("ucb-q", "H^2", {}),
    ("ucb-q", "V not capped", {}),
    ("ucb-q", "Q capped", {}),
]
RIGHT = [
    ("q-learning", "", {}),
    ("q-learning", "float32", {"step_size": 0.5, "initial": 5}),
    ("q-learning", "first tie", {"epsilon": 0.3, "restore": 1}),
    ("q-learning", "python's random", {"rewards": "unit"}),
    ("q-learning", "zero rows end the value", {}),
    ("q-learning", "deferred", {}),
    ("sarsa", "", {}),
    ("sarsa", "float32", {"step_size": 1, "discount": 0.999}),
    ("sarsa", "deferred", {"initial": -2}),
    ("sarsa", "first tie", {"restore": 1, "limit": 1}),
    ("expected-sarsa", "", {"epsilon": 0}),
    ("expected-sarsa", "float32", {}),
    ("expected-sarsa", "first tie", {"rewards": "binary", "states": 2}),
    ("ucb-q", "", {}),
    ("ucb-q", "float32", {"c": 0.05}),
    ("ucb-q", "random ties", {"c": 0.1, "delay": 3, "restore": 1}),
]


class Stepper:
    def __init__(self, spec, rng, algorithm, twist):
        self.spec, self.rng, self.twist = spec, rng, twist
        self.rule = twist if twist in ("q-learning", "sarsa", "expected-sarsa") else algorithm
        self.own, shape = random.Random(int(rng.integers(2**32))), (spec.states, spec.actions)
        self.q = np.full(
            shape, 1 if twist == "starts at 1" else spec.initial, "f4" if twist == "float32" else "f8"
        )
        self.n, self.t, self.planned, self.waiting, self.ended_in = np.zeros(shape), 0, None, None, None

    def chances(self, state):
        row, twist, epsilon = self.q[state], self.twist, self.spec.epsilon
        epsilon *= 0.999**self.t if twist == "epsilon decays" else 1
        greedy = np.arange(len(row)) == row.argmax() if twist == "first tie" else row == row.max()
        explored = np.ones(len(row))
        if twist in ("explores among the others", "never the last action"):
            explored[row.argmax() if "others" in twist else -1] = 0
        return (1 - epsilon) * greedy / greedy.sum() + epsilon * explored / explored.sum()

    def draw(self, state):
        uniform = self.own.random() if self.twist == "python's random" else self.rng.random()
        return min(int((self.chances(state).cumsum() < uniform).sum()), self.spec.actions - 1)

    def select(self, state):
        waiting, self.waiting = self.waiting, None
        if waiting and self.rule != "sarsa" and self.twist == "deferred":
            self.learn(*waiting, None)
            waiting = None
        action = self.draw(state) if self.planned is None else self.planned
        if waiting:
            self.learn(*waiting[:2], (state, *waiting[2][1:]), action)
        return action

    def update(self, state, action, step):
        following, reward, terminated, truncated = step
        twist, self.t, self.planned = self.twist, self.t + 1, None
        if twist == "terminal Q from the next episode":
            if self.ended_in is not None:
                self.q[self.ended_in] = reward
            self.ended_in = following if terminated else None
        if (twist == "no update at the end" and (terminated or truncated)) or (
            twist == "no update on truncation" and truncated and not terminated
        ):
            return
        if (twist == "deferred" and (self.rule != "sarsa" or not (terminated or truncated))) or (
            twist == "bootstraps from the reset state" and truncated and not terminated
        ):
            self.waiting = state, action, step
        else:
            at = state if twist == "next action from the old state" else following
            drawn = self.draw(at) if self.rule == "sarsa" else None
            self.learn(state, action, step, drawn)
            kept = not truncated or twist == "keeps its action after truncation"
            self.planned = drawn if kept and not terminated and twist != "draws again" else None
        if twist == "forgets at 1000" and self.t == 1000:
            self.q[:] = 0

    def onward(self, state, action, following, drawn):
        row, twist, epsilon = self.q[following], self.twist, self.spec.epsilon
        if twist == "same action next":
            return row[action]
        if self.rule == "sarsa":
            return row[drawn]
        if self.rule == "q-learning":
            others = {"max of the same state": self.q[state].max(), "argmax for max": row.argmax()}
            return (others | {"max starts at 0": max(0, *row)}).get(twist, row.max())
        weights = self.chances(state if twist == "policy of the old state" else following)
        first, ties = np.arange(len(row)) == row.argmax(), row == row.max()
        others = {
            "uniform mean": np.ones(len(row)) / len(row),
            "greedy share lacks epsilon / A": np.where(first, 1 - epsilon, epsilon / len(row)),
            "epsilon not divided": (1 - epsilon) * first + epsilon,
            "each tie gets the greedy share": (1 - epsilon) * ties + epsilon / len(row),
        }
        return others.get(twist, weights).astype(row.dtype) @ row

    def learn(self, state, action, step, drawn):
        following, reward, terminated, truncated = step
        twist, q = self.twist, self.q
        action = q[state].argmax() if twist == "updates the greedy action" else action
        self.n[state, action] += 1
        reward = {"clips rewards": min(max(reward, -1), 1), "integer rewards": int(reward)}.get(twist, reward)
        discount = {"no discount": 1, "discount 0.99": 0.99}.get(twist, self.spec.discount)
        rates = {"step 1 / n": 1 / self.n[state, action], "step 0.105": 0.105, "weights swapped": 0.9}
        rate = rates.get(twist, self.spec.step_size)
        ends = {
            "truncation ends the value": terminated or truncated,
            "truncation wins": terminated and not truncated,
            "state 0 is falsy": terminated or not following,
            "bootstraps on termination": False,
            "zero rows end the value": False,
            "terminal Q from the next episode": False,
        }.get(twist, terminated)
        onward, old = 0 if ends else self.onward(state, action, following, drawn), q[state, action]
        change = {
            "wrong operator": (reward if ends else reward + discount - onward) - old,
            "discounts the reward too": discount * (reward + onward) - old,
            "discounts the old value too": reward + discount * (onward - old),
            "old value not subtracted": reward + discount * onward,
        }.get(twist, reward + discount * onward - old)
        q[state, action] = (
            reward if terminated and twist == "terminal reward replaces Q" else old + rate * change
        )
        if twist == "rows are one list":
            q[:] = q[state]


class UcbQ:
    def __init__(self, spec, rng, algorithm, twist):
        self.spec, self.rng, self.twist, self.t = spec, rng, twist, 0
        start = 0 if twist == "starts at 0" else spec.steps
        self.q = np.full(spec.rewards.shape, start, "f4" if twist == "float32" else "f8")
        self.n = np.zeros(spec.rewards.shape)
        rounds = spec.rounds * (spec.steps if twist == "T H for T" else 1)
        self.log = math.log(self.q.size * rounds / spec.delta)

    def select(self, start):
        return (self.q + 1e-9 * self.rng.random(self.q.shape) * (self.twist == "random ties")).argmax(axis=2)

    def update(self, start, policy, visited):
        twist, horizon, self.t = self.twist, self.spec.steps, self.t + 1
        for h in range(horizon)[:: -1 if twist == "last to first" else 1]:
            entry = h, visited[h], policy[h][visited[h]]
            counted = (0, *entry[1:]) if twist == "counts shared by steps" else entry
            self.n[counted] += 1
            n = self.t if twist == "counts the episodes" else self.n[counted]
            value = self.q[h + 1, visited[h + 1]].max() if h + 1 < horizon else 0
            value = value if twist == "V not capped" else min(value, horizon)
            bonus = self.spec.c * math.sqrt(horizon ** (2 if twist == "H^2" else 3) * self.log / n)
            rates = {"step 1 / n": 1 / n, "step H / (H + n)": horizon / (horizon + n)}
            rate = rates.get(twist, (horizon + 1) / (horizon + n))
            new = (1 - rate) * self.q[entry] + rate * (self.spec.rewards[entry] + value + bonus)
            self.q[entry] = min(new, horizon) if twist == "Q capped" else new


class ShowsValues(Stepper):
    def q_values(self):
        return self.q


class ShowsChances(Stepper):
    def probabilities(self, state):
        return self.chances(state)


def stepper(algorithm, twist="", shows=""):
    """It `shows` its actions alone, or also "q_values" or "probabilities"."""
    kinds = {"": Stepper, "q_values": ShowsValues, "probabilities": ShowsChances}
    kind = UcbQ if algorithm == "ucb-q" else kinds[shows]
    return lambda spec, rng: kind(spec, rng, algorithm, twist)
