"""Bandit learners with one slip each, on which the likely cause is measured.

The list was fixed before any formula could be fitted. Each slip has a pattern that a right cause matches, or
None if no single change to a formula describes it. They share nothing with the references or with hcb.
"""

# ruff: noqa: E501 (one slip a line)
import math

import numpy as np


def kl(p, q):
    p, q = min(max(p, 1e-12), 1 - 1e-12), min(max(q, 1e-12), 1 - 1e-12)
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))


def bisect(mean, level, steps=22):
    low, high = mean, 1.0
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (low, middle) if kl(mean, middle) > level else (middle, high)
    return low


class Arms:
    """Any of its parts may be replaced by a function of the learner."""

    def __init__(self, spec, rng, **parts):
        self.spec, self.rng, self.t, self.K = spec, rng, 0, spec.arms
        self.n, self.m, self.total, self.squares, self.log_w = np.zeros((5, spec.arms))
        vars(self).update({name: part.__get__(self) for name, part in parts.items()})

    def mean(self, arm, reward):
        return self.total[arm] / self.n[arm]

    def update(self, context, arm, reward):
        self.t += 1
        self.n[arm] += 1
        self.total[arm] += reward
        self.squares[arm] += reward**2
        self.m[arm] = self.mean(arm, reward)


class Index(Arms):
    def select(self, context):
        return int(self.n.argmin() if not self.n.all() else np.argmax(self.index()))

    def index(self):
        return self.m + np.sqrt(2 * math.log(self.t) / self.n)

    @property
    def v(self):
        return np.maximum(self.squares / self.n - self.m**2, 0)


class Drawing(Arms):
    def select(self, context):
        self.p = self.chances()
        return min(int((self.p.cumsum() < self.rng.random()).sum()), self.K - 1)


class Greedy(Drawing):
    def rate(self):
        return self.spec.epsilon

    def chances(self):
        return (1 - self.rate()) * (np.arange(self.K) == self.m.argmax()) + self.rate() / self.K


class Softmax(Drawing):
    def logits(self):
        return self.m / self.spec.temperature

    def chances(self):
        weights = np.exp(self.logits() - self.logits().max())
        return weights / weights.sum()


class Exp3(Drawing):
    def share(self):
        weights = np.exp(self.log_w - self.log_w.max())
        return weights / weights.sum()

    def chances(self):
        return (1 - self.spec.gamma) * self.share() + self.spec.gamma / self.K

    def gain(self, arm, reward):
        return self.spec.gamma * reward / (self.p[arm] * self.K)

    def update(self, context, arm, reward):
        self.log_w[arm] += self.gain(arm, reward)


class Thompson(Arms):
    def posterior(self):
        return 1 + self.total, 1 + self.n - self.total

    def select(self, context):
        return int(self.rng.beta(*self.posterior()).argmax())


class Rows:
    def __init__(self, spec, rng, **parts):
        self.spec, self.rng, self.t = spec, rng, 0
        self.V, self.b = spec.ridge * np.eye(spec.dim), np.zeros(spec.dim)
        vars(self).update({name: part.__get__(self) for name, part in parts.items()})

    def bonus(self, rows, inverse):
        return self.spec.alpha * np.sqrt((rows @ inverse * rows).sum(axis=1))

    def noise(self, rows, inverse):
        return self.spec.alpha * rows @ np.linalg.cholesky(inverse) @ self.rng.normal(size=len(self.b))

    def learn(self, x, reward):
        return self.V + np.outer(x, x), self.b + reward * x

    def select(self, rows):
        inverse = np.linalg.inv(self.V)
        return int((rows @ inverse @ self.b + self.bonus(rows, inverse)).argmax())

    def update(self, rows, row, reward):
        self.t += 1
        self.V, self.b = self.learn(rows[row], reward)


KINDS = {"epsilon-greedy": Greedy, "softmax": Softmax, "exp3": Exp3, "thompson": Thompson}
KINDS |= {"linucb": Rows, "lints": Rows}
RIGHT_PARTS = {
    "lints": {"bonus": Rows.noise},
    "kl-ucb": {"index": lambda s: [bisect(m, math.log(s.t) / n) for m, n in zip(s.m, s.n, strict=True)]},
}


def slipping(algorithm, parts=None, states=False):
    """With `states`, it has `probabilities`."""

    def make(spec, rng):
        made = KINDS.get(algorithm, Index)(spec, rng, **RIGHT_PARTS.get(algorithm, {}) | (parts or {}))
        if states:
            made.probabilities = lambda context: made.chances()
        return made

    return make


def _index(formula):
    return {"index": formula}


def _ucb_v(s, first=2, second=3, power=1):
    return s.m + np.sqrt(first * s.v * math.log(s.t) / s.n) + second * math.log(s.t) / s.n**power


def _kl(level, steps=22):
    return _index(lambda s: [bisect(m, level(s, n), steps) for m, n in zip(s.m, s.n, strict=True)])


# name: (algorithm, the parts that slip, whether it states its probabilities, what a right cause says)
SLIPS = {
    "log of the arm's count": ("ucb1", _index(lambda s: s.m + np.sqrt(2 * np.log(s.n) / s.n)), False, r"log\(n\)"),
    "no logarithm": ("ucb1", _index(lambda s: s.m + np.sqrt(2 * s.t / s.n)), False, r"sqrt\(t / n\)"),
    "log of the ratio": ("ucb1", _index(lambda s: s.m + np.sqrt(2 * np.log(s.t / s.n))), False, r"log\(t / n\)"),
    "root over the mean": ("ucb1", _index(lambda s: np.sqrt(s.m + 2 * math.log(s.t) / s.n)), False, r"sqrt\(m \+"),
    "cube root": ("ucb1", _index(lambda s: s.m + 2**0.5 * (math.log(s.t) / s.n) ** (1 / 3)), False, r"\*\* 0.33"),
    "log of t K": ("ucb1", _index(lambda s: s.m + np.sqrt(2 * math.log(s.t * s.K) / s.n)), False, r"t \* K"),
    "mean over all rounds": ("ucb1", {"mean": lambda s, a, r: s.total[a] / s.t}, False, r"total / t"),
    "mean over n + 1": ("ucb1", {"mean": lambda s, a, r: s.total[a] / (s.n[a] + 1)}, False, r"n \+ 1"),
    "last reward for mean": ("ucb1", {"mean": lambda s, a, r: r}, False, r"mean is `(r|m \+ \(r - m\))`"),
    "mean of two": ("ucb1", {"mean": lambda s, a, r: (s.m[a] + r) / 2}, False, r"/ 2|0\.5"),
    "bonus of the first arm": ("ucb1", _index(lambda s: s.m + np.sqrt(2 * math.log(s.t) / s.n[0])), False, "bonus is lost"),
    "log(2 / delta)": ("ucb", _index(lambda s: s.m + np.sqrt(math.log(2 / s.spec.delta) / s.n)), False, r"2 / delta|2 \* \(1 / delta"),
    "moss without max": ("moss", _index(lambda s: s.m + np.sqrt(abs(np.log(s.spec.rounds / (s.K * s.n))) / s.n)), False, "abs"),
    "moss bracket": ("moss", _index(lambda s: s.m + np.sqrt(np.maximum(np.log(s.spec.rounds / s.K * s.n), 0) / s.n)), False, r"T / K \* n"),
    "ucb-v lacks its 2": ("ucb-v", _index(lambda s: _ucb_v(s, first=1)), False, r"sqrt\(v \*"),
    "ucb-v has 7 / 3": ("ucb-v", _index(lambda s: _ucb_v(s, second=7 / 3)), False, r"2\.33|0\.77"),
    "ucb-v root of n": ("ucb-v", _index(lambda s: _ucb_v(s, power=0.5)), False, r"sqrt\(n\)"),
    "one bisection": ("kl-ucb", _kl(lambda s, n: math.log(s.t) / n, 1), False, "1 step"),
    "kl over n + 1": ("kl-ucb", _kl(lambda s, n: math.log(s.t) / (n + 1)), False, r"n \+ 1"),
    "kl not divided": ("kl-ucb", _kl(lambda s, n: math.log(s.t)), False, r"kl_bound\(m, log\(t\)\)"),
    "moment replaced": ("linucb", {"learn": lambda s, x, r: (s.V + np.outer(x, x), r * x)}, False, r"is `r \* x`"),
    "inner product": ("linucb", {"learn": lambda s, x, r: (s.V + x @ x, s.b + r * x)}, False, r"x @ x|dot"),
    "forgetting": ("linucb", {"learn": lambda s, x, r: (s.V + np.outer(x, x), 0.95 * s.b + r * x)}, False, r"0\.95"),
    "alpha squared": ("linucb", {"bonus": lambda s, *a: s.spec.alpha * Rows.bonus(s, *a)}, False, r"alpha \*\* 2"),
    "bonus grows": ("linucb", {"bonus": lambda s, *a: math.sqrt(math.log(s.t + 2)) * Rows.bonus(s, *a)}, False, None),
    "noise shrinks twice": ("lints", {"bonus": lambda s, *a: Rows.noise(s, *a) / math.sqrt(s.t + 1)}, False, r"/ sqrt\(t \+ 1\)"),
    "prior of 3 failures": ("thompson", {"posterior": lambda s: (1 + s.total, 3 + s.n - s.total)}, False, r"3 \+ failures|failures \+ 2\)"),
    "successes doubled": ("thompson", {"posterior": lambda s: (1 + 2 * s.total, 1 + s.n - s.total)}, False, r"2 \* successes"),
    "explores when it should not": ("epsilon-greedy", {"rate": lambda s: 1 - s.spec.epsilon}, False, r"90%|1 - epsilon"),
    "rate over root t": ("epsilon-greedy", {"rate": lambda s: 0.1 / math.sqrt(s.t + 1)}, True, r"epsilon / sqrt\(t \+ 1\)"),
    "step of 0.1": ("epsilon-greedy", {"mean": lambda s, a, r: s.m[a] + 0.1 * (r - s.m[a])}, False, r"/ 10|0\.1 \*|epsilon"),
    "softmax of the sums": ("softmax", {"logits": lambda s: s.total / s.spec.temperature}, True, "sum of rewards|total"),
    "softmax of squares": ("softmax", {"logits": lambda s: s.m**2 / s.spec.temperature}, False, r"m \*\* 2|temperature \* m"),
    "temperature 1% off": ("softmax", {"logits": lambda s: s.m / 0.101}, True, r"0\.101"),
    "divides by the share": ("exp3", {"gain": lambda s, a, r: 0.1 * r / (max(s.share()[a], 1e-12) * s.K)}, False, "share"),
    "stated share": ("exp3", {"gain": lambda s, a, r: 0.1 * r / (max(s.share()[a], 1e-12) * s.K)}, True, "share"),
    "rate 3% high": ("exp3", {"gain": lambda s, a, r: 1.03 * Exp3.gain(s, a, r)}, True, r"1\.03|0\.103"),
    "K - 1 in the rate": ("exp3", {"gain": lambda s, a, r: 0.1 * r / (s.p[a] * (s.K - 1))}, True, r"K - 1"),
    "implicit exploration": ("exp3", {"gain": lambda s, a, r: 0.1 * r / ((s.p[a] + 0.05) * s.K)}, True, r"p \+ 0\.05"),
}  # fmt: skip
