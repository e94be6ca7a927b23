"""Learners and problems in the styles that people write them, with no thought for a compiler."""

import math
from dataclasses import dataclass

import numpy as np

import hcb

FLOOR = 1e-9


class Ucb1:
    def __init__(self, spec, rng, *, c=2**0.5):
        self.counts = np.zeros(spec.arms)
        self.sums = np.zeros(spec.arms)
        self.t = 0
        self.c = c

    def upper_bounds(self, context):
        with np.errstate(divide="ignore", invalid="ignore"):
            index = self.sums / self.counts + self.c * np.sqrt(np.log(max(self.t, 1)) / self.counts)
        return np.where(self.counts == 0, np.inf, index)

    def select(self, context):
        return int(np.argmax(self.upper_bounds(context)))

    def update(self, context, arm, reward):
        self.t += 1
        self.counts[arm] += 1
        self.sums[arm] += reward


class Thompson:
    def __init__(self, spec, rng):
        self.rng = rng
        self.wins = np.ones(spec.arms)
        self.losses = np.ones(spec.arms)

    def select(self, context):
        return np.argmax(self.rng.beta(self.wins, self.losses))

    def update(self, context, arm, reward):
        self.wins[arm] += reward
        self.losses[arm] += 1 - reward


class Exp3:
    """`p` first appears in select, and the weights start as integers."""

    GAMMA = 0.1

    def __init__(self, spec, rng):
        self.spec, self.rng, self.weights = spec, rng, np.ones(spec.arms, dtype=int)

    @property
    def arms(self):
        return self.spec.arms

    def select(self, context):
        self.p = (1 - self.GAMMA) * self.weights / self.weights.sum() + Exp3.GAMMA / self.arms
        return self.rng.choice(self.arms, p=self.p)

    def update(self, context, arm, reward):
        gains = np.zeros(self.arms, dtype=float)
        gains[arm] = reward / self.p[arm]
        self.weights = self.weights * np.exp(self.GAMMA * gains / self.arms)
        self.weights /= self.weights.max()


class ListGreedy:
    """No NumPy at all. The lists and `earned` start as integers."""

    def __init__(self, spec, rng, *, epsilon=0.1):
        self.rng, self.epsilon, self.notes = rng, epsilon, {"unused": object()}
        self.counts, self.values = [0] * spec.arms, [0] * spec.arms
        self.history, self.last, self.switches, self.earned = [], None, 0, 0

    def select(self, context):
        if self.rng.random() < self.epsilon:
            return self.rng.integers(len(self.counts))
        return max(range(len(self.counts)), key=lambda arm: self.values[arm])

    def update(self, context, arm, reward):
        self.counts[arm] += 1
        self.values[arm] += (reward - self.values[arm]) / self.counts[arm]
        if len(self.history) == 150:
            self.history = []
        self.history.append((arm, reward))
        self.switches += arm != self.last
        self.last = arm
        self.earned += reward / 3


def kl(p, q):
    p, q = np.clip(p, FLOOR, 1 - FLOOR), min(max(q, FLOOR), 1 - FLOOR)
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))


class Counting:
    def __init__(self, spec, rng):
        self.rng, self.n, self.total, self.t = rng, np.zeros(spec.arms, int), np.zeros(spec.arms), 0

    def select(self, context):
        scores = np.array([self._index(arm) for arm in range(len(self.n))])
        return self.rng.choice(np.flatnonzero(scores == scores.max()))

    def update(self, context, arm, reward):
        self.n[arm] += 1
        self.total[arm] += reward


class KlUcb(Counting):
    def _index(self, arm, steps=12):
        if self.n[arm] == 0:
            return float("inf")
        mean = low = self.total[arm] / self.n[arm]
        high = 1
        for _ in range(steps):
            middle = self.between(low, high)
            low, high = (low, middle) if self.n[arm] * kl(mean, middle) > math.log(self.t) else (middle, high)
        return low

    @staticmethod
    def between(a, b):
        return (a + b) / 2

    def update(self, context, arm, reward):
        super().update(context, arm, reward)
        self.t += 1


@dataclass
class Arm:
    pulls: int = 0
    mean: float = 0

    def observe(self, reward):
        self.pulls += 1
        self.mean += (reward - self.mean) / self.pulls


class Elimination:
    """Helper objects, a shrinking list, and powers of 2 with either sign."""

    def __init__(self, spec, rng):
        self.arms, self.active = [Arm() for _ in range(spec.arms)], list(range(spec.arms))
        self.phase, self.queue, self.rng, self.winner = 0, [], rng, None

    def select(self, context):
        if self.winner is not None:
            return self.winner
        if not self.queue:
            best = max([self.arms[a].mean for a in self.active])
            self.active = [a for a in self.active if self.arms[a].mean >= best - 2**-self.phase]
            self.phase += 1
            self.queue = self.active * 2**self.phase
            self.rng.shuffle(self.queue)
            if len(self.active) == 1:
                self.winner = self.active[0]
        return self.queue.pop()

    def update(self, context, arm, reward):
        self.arms[arm].observe(reward)


class TopK:
    def __init__(self, spec, rng):
        self.k, self.rng, self.n, self.total = spec.k, rng, np.zeros(spec.arms), np.zeros(spec.arms)

    def select(self, context):
        if self.rng.uniform() < 0.2:
            return self.rng.choice(len(self.n), size=self.k, replace=False)
        return np.argsort(-np.round(self.total / np.maximum(self.n, 1), 1))[: self.k]

    def update(self, context, arms, rewards):
        self.n[arms] += 1
        self.total[arms] += rewards


class LinUcb:
    def __init__(self, spec, rng, *, alpha=1.0):
        self.alpha, self.V, self.b = alpha, np.eye(spec.dim), np.zeros(spec.dim)

    def select(self, features):
        inverse = np.linalg.inv(self.V)
        widths = np.sqrt(np.einsum("ij,jk,ik->i", features, inverse, features))
        return int(np.argmax(features @ (inverse @ self.b) + self.alpha * widths))

    def update(self, features, row, reward):
        self.V += np.outer(features[row], features[row])
        self.b += reward * features[row]


class LinTs(LinUcb):
    def __init__(self, spec, rng):
        super().__init__(spec, rng)
        self.rng = rng

    def select(self, features):
        covariance = np.linalg.inv(self.V)
        return (features @ self.rng.multivariate_normal(covariance @ self.b, covariance)).argmax()


class LinTsByCholesky(LinUcb):
    def __init__(self, spec, rng):
        super().__init__(spec, rng)
        self.rng = rng

    def select(self, features):
        covariance = np.linalg.inv(self.V)
        noise = np.linalg.cholesky(covariance) @ self.rng.standard_normal(len(self.b))
        return np.argmax(features @ (covariance @ self.b + noise))


class LinLogDet(LinUcb):
    """The radius of Abbasi-Yadkori, Pal and Szepesvari."""

    def __init__(self, spec, rng):
        super().__init__(spec, rng)
        self.noise, self.delta = spec.noise, spec.delta

    def select(self, features):
        radius = self.noise * np.sqrt(np.linalg.slogdet(self.V)[1] - 2 * np.log(self.delta)) + 1
        widths = np.sqrt((features * np.linalg.solve(self.V, features.T).T).sum(axis=1))
        return np.argmax(features @ np.linalg.solve(self.V, self.b) + radius * widths)


class AnyLeaf:
    def __init__(self, spec, rng):
        self.rng, self.last = rng, np.zeros(len(spec.thresholds) + 1)

    def leaves(self, tree, *, first=0):
        return [node for node in range(first, len(tree.parents)) if not (tree.parents == node).any()]

    def select(self, tree):
        return self.rng.choice(self.leaves(tree))

    def upper_bounds(self, tree):
        return tree.features.sum(axis=1) + self.last[0]

    def update(self, tree, leaf, feedback):
        self.last = feedback


class QLearning:
    def __init__(self, spec, rng):
        self.rng, self.rewards = rng, spec.rewards
        self.q = np.ones((spec.steps + 1, spec.states, spec.actions))

    def select(self, start):
        return np.argmax(self.q[:-1] + self.rng.normal(0, 0.1, self.q[:-1].shape), axis=2)

    def update(self, start, policy, states):
        values = self.q.max(axis=2)
        for h, state in enumerate(states[:-1]):
            action = policy[h, state]
            target = self.rewards[h, state, action] + values[h + 1, states[h + 1]]
            self.q[h, state, action] += 0.1 * (target - self.q[h, state, action])


class Drift(hcb.Custom):
    def __init__(self, arms=3, speed=0.01):
        self.arms, self.speed, self.means = arms, speed, np.full(arms, 0.5)

    def reward(self, t, arm, rng):
        self.means = np.clip(self.means + self.speed * rng.standard_normal(self.arms), 0, 1)
        return rng.binomial(1, self.means[arm])

    def regret(self, t, arm):
        return self.means.max() - self.means[arm]


class Rotating(hcb.Custom):
    arms, dim = 4, 2

    def features(self, t, rng):
        offered = rng.uniform(-1, 1, size=(self.arms, self.dim))
        self.means = offered @ np.array([math.cos(t / 100), math.sin(t / 100)])
        return offered

    def reward(self, t, arm, rng):
        return rng.normal(self.means[arm], 0.1)

    def regret(self, t, arm):
        return self.means.max() - self.means[arm]
