"""Textbook learners that show only their actions. Each takes a `twist`: a fault, or another way to be right.

They are written from the formulas, and share nothing with the references or with hcb.
"""

import math

import numpy as np


def best(scores, twist, rng):
    scores = np.asarray(scores)
    if twist == "last tie":
        return len(scores) - 1 - int(scores[::-1].argmax())
    if twist in ("random ties", "global random"):
        near = np.flatnonzero(scores >= scores.max() - 5e-5)
        return int((np.random.default_rng() if twist == "global random" else rng).choice(near))
    return int(scores.argmax())


class Index:
    clock = 0

    def __init__(self, spec, rng, algorithm, twist=""):
        self.spec, self.rng, self.algorithm, self.twist = spec, rng, algorithm, twist
        self.real = np.float32 if twist == "float32" else float
        self.n, self.s, self.t = np.zeros(spec.arms, self.real), np.zeros(spec.arms, self.real), 0
        if twist == "shared clock, reset":
            Index.clock = 0

    def scores(self):
        twist, n = self.twist, np.maximum(self.n, 1)
        t = Index.clock if twist.startswith("shared clock") else self.t
        t += {"t + 1": 1, "t + 2": 2, "t + 1 at times": t % 2, "t + 1 by size": self.spec.arms % 2}.get(
            twist, 0
        )
        t = self.spec.rounds if twist == "horizon" else max(t, 1)
        log = math.log10 if twist == "log10" else math.log
        level = self.real(2 * log(t) if self.algorithm == "ucb1" else log(1 / self.spec.delta))
        level = math.log(self.spec.rounds) if twist == "delta ignored" else level
        mean = self.s / n / (n if twist == "mean divided twice" else 1)
        bonus = np.sqrt(level / (n + (twist == "n + 1")))
        if twist == "counts swapped":
            bonus = np.sqrt(2 * np.log(n) / t)
        bonus = {"bonus lost": mean, "no root": bonus**2, "bonus 2% large": 1.02 * bonus}.get(twist, bonus)
        scores = np.where(self.n > 0, mean + bonus, 0 if twist == "cold" else np.inf)
        return {"clipped": np.minimum(scores, 1), "nan": scores * np.nan}.get(twist, scores)

    def select(self, context):
        scores, chosen = self.scores(), []
        for _ in range(getattr(self.spec, "k", 1)):
            chosen.append(best(scores, self.twist, self.rng))
            scores[chosen[-1]] = -np.inf
        if self.algorithm != "cucb":
            return chosen[0]
        return set(chosen) if self.twist == "sets" else chosen

    def update(self, context, arms, rewards):
        self.t += 1
        Index.clock += 1
        pairs = list(zip(np.atleast_1d(arms), np.atleast_1d(rewards), strict=True))
        for arm, reward in pairs[: 1 if self.twist == "one arm updated" else None]:
            self.n[arm] += self.twist != "first pull not counted" or self.n[arm] > 0
            self.s[arm] += round(reward) if self.twist == "rewards rounded" else reward
            if self.twist == "halved at 256" and self.n[arm] == 256:
                self.n[arm], self.s[arm] = 128, self.s[arm] / 2


class Ridge:
    def __init__(self, spec, twist):
        self.twist, self.real = twist, np.float32 if "float32" in twist else float
        ridge = {"ridge ignored": 1, "inverse starts wrong": 1 / spec.ridge}.get(twist, spec.ridge)
        self.v = (ridge * np.eye(spec.dim)).astype(self.real)
        self.inverse, self.b = (np.eye(spec.dim) / ridge).astype(self.real), np.zeros(spec.dim, self.real)

    def add(self, x, y):
        x = x.astype(self.real)
        self.v += np.outer(x, x)
        self.b += self.real(np.clip(y, 0, 1) if self.twist == "feedback clipped" else y) * x
        gain = self.inverse @ x
        self.inverse -= np.outer(gain, gain) / (1 + x @ gain)
        if self.twist == "diagonal":
            self.inverse = np.diag(1 / self.v.diagonal())

    def predict(self, rows):
        rows = rows.astype(self.real)
        if "batch" in self.twist:
            theta, solved = np.linalg.solve(self.v, self.b), np.linalg.solve(self.v, rows.T).T
        else:
            theta, solved = self.inverse @ self.b, rows @ self.inverse
        square = np.maximum((solved * rows).sum(axis=1), 0)
        return rows @ theta, square if self.twist == "no root" else np.sqrt(square)


class LinUcb:
    def __init__(self, spec, rng, algorithm, twist=""):
        self.spec, self.rng, self.twist, self.ridge, self.t = spec, rng, twist, Ridge(spec, twist), 0

    def scores(self, features):
        estimate, width = self.ridge.predict(features)
        alpha = self.spec.alpha
        alpha = {"alpha inside": alpha**0.5, "bonus 2% large": 1.02 * alpha}.get(self.twist, alpha)
        scores = estimate + (estimate if self.twist == "bonus lost" else alpha * width)
        return {"first dim arms": scores[: self.spec.dim], "nan": scores * np.nan}.get(self.twist, scores)

    def select(self, features):
        return best(self.scores(features), self.twist, self.rng)

    def update(self, features, row, reward):
        self.t += 1
        if not (self.twist == "stops at 1000" and self.t > 1000):
            self.ridge.add(features[row], reward)
        features[:] = 0  # What a learner is handed is its own to spoil.


class HcUcb:
    def __init__(self, spec, rng, algorithm, twist=""):
        self.spec, self.rng, self.twist, self.t, self.calls, self.first = spec, rng, twist, 0, 0, None
        self.ridges = [Ridge(spec, twist) for _ in range(len(spec.thresholds) + 1)]

    def bounds(self, r, rows):
        spec, twist = self.spec, self.twist
        log = math.log10 if twist == "log10" else math.log
        gamma = spec.dim * log(1 + self.t / (spec.ridge * spec.dim))
        if twist == "log-det":
            gamma = np.linalg.slogdet(self.ridges[r].v)[1] - spec.dim * math.log(spec.ridge)
        events = {"no union": 1, "union over H": len(spec.thresholds)}.get(twist, len(self.ridges))
        beta = spec.noise * math.sqrt(max(2 * log(events / spec.delta) + gamma, 0))
        beta += 0 if twist == "no prior term" else math.sqrt(spec.ridge) * spec.norm_bound
        estimate, width = self.ridges[r].predict(rows)
        return estimate, (2 if twist == "doubled" else 1) * beta * width

    def scores(self, tree):
        return np.add(*self.bounds(0, tree.features))

    def path(self, tree, node):
        return [] if node < 0 else [*self.path(tree, tree.parents[node]), node]

    def select(self, tree):
        twist, levels = self.twist, len(self.spec.thresholds)
        paths = [path for n in range(len(tree.parents)) if len(path := self.path(tree, n)) == levels]
        nodes, limits = np.array(paths).T, self.spec.thresholds[:: -1 if twist == "reversed" else 1]
        excess = []
        for h in range(levels):
            estimate, bonus = self.bounds(h + 1, tree.features[nodes[h]])
            if twist == "leaf's width" and h < levels - 1:
                bonus = self.bounds(h + 1, tree.features[nodes[-1]])[1]
            excess.append(estimate + (bonus if twist == "pessimistic" else -bonus) - limits[h])
        if twist in ("last level unchecked", "no constraints"):
            excess = [np.full(len(paths), -1.0), *excess[: -1 if twist != "no constraints" else 0]]
        worst, scores = np.max(excess, axis=0), self.scores(tree)[nodes[-1]]
        admissible = worst <= {"strict": -5e-5, "generous": 5e-5, "margin": 0.01}.get(twist, 0)
        if admissible.any():
            scores = np.where(admissible, scores, -np.inf)
        elif twist != "fallback by reward":
            scores = -np.maximum(excess, 0).sum(axis=0) if twist == "fallback by sum" else -worst
        return nodes[-1][best(scores, twist, self.rng)]

    def update(self, tree, leaf, feedback):
        self.calls += 1
        if self.twist == "every second update" and self.calls % 2 == 0:
            return
        self.t += 1
        for ridge, node, y in zip(self.ridges, [leaf, *self.path(tree, leaf)], feedback, strict=True):
            ridge.add(tree.features[leaf if self.twist == "costs at the leaf" else node], y)


class Planner:
    def __init__(self, spec, rng, algorithm, twist=""):
        self.spec, self.rng, self.algorithm, self.twist = spec, rng, algorithm, twist
        self.real = np.float32 if twist == "float32" else float
        self.counts = np.zeros((spec.steps, spec.states, spec.actions, spec.states), self.real)
        size = spec.states * spec.actions * spec.steps * (1 if twist == "no T" else spec.rounds)
        size *= 3 if algorithm == "ovi" and twist != "no 3" else 1
        self.log = (math.log10 if twist == "log10" else math.log)(size / spec.delta)

    def evi(self, p, n, up, low, left):
        states = 1 if self.twist == "no S" else len(up)
        moving = np.sqrt(2 * states * self.log / n) / (1 if self.twist == "doubled" else 2)
        p, order = p.copy(), np.argsort(up)
        for state in order[-2::-1] if self.twist == "best first" else order[:-1]:
            taken = np.minimum(p[..., state], moving)
            p[..., state] -= taken
            p[..., order[-1]] += taken
            moving -= taken
        return self.mean(p, up), 0 * n

    def ovi(self, p, n, up, low, left):
        twist = self.twist
        sd = np.sqrt(np.maximum(p @ up**2 - (p @ up) ** 2, 0)) * (twist != "no sd")
        gap = np.sqrt(p @ (up - low) ** 2) * (twist != "no gap term")
        phi = np.sqrt(2 * self.log / n) * (sd + gap) + 3 * (left + (twist == "H - h + 1")) * self.log / n
        phi *= 2 if twist == "doubled" else 1
        high = np.minimum(self.mean(p, up) + phi, left if twist == "capped by steps" else up.max())
        return high, np.maximum(p @ low + (0 if twist == "lower lacks phi" else -phi), low.min())

    def mean(self, p, values):
        return p[..., -1] * values[-1] if self.twist == "one successor" else p @ values

    def solve(self):
        spec, states = self.spec, np.arange(self.spec.states)
        up = low = np.zeros(spec.states, self.real)
        policy, values = [], []
        for h in reversed(range(spec.steps)):
            counts = self.counts.sum(axis=0) if self.twist == "steps pooled" else self.counts[h]
            n = counts.sum(axis=-1)
            r = spec.rewards[0 if self.twist == "first rewards" else h].astype(self.real)
            m = np.maximum(n, 1)
            high, floor = getattr(self, self.algorithm)(counts / m[..., None], m, up, low, spec.steps - 1 - h)
            q = np.where(n > 0, r + high, spec.steps if self.twist == "starts at H" else r + up.max())
            policy.insert(0, [best(row, self.twist, self.rng) for row in q])
            up, low = q.max(axis=1), (r + np.where(n > 0, floor, low.min()))[states, policy[0]]
            values.insert(0, up)
        return policy, values

    def scores(self, start):
        return self.solve()[1]

    def select(self, start):
        policy = self.solve()[0]
        if self.twist == "idle elsewhere":
            policy[0] = [action if state == start else 0 for state, action in enumerate(policy[0])]
        if self.twist == "idle at the end":
            policy[-1] = [0] * self.spec.states
        return policy

    def update(self, start, policy, visited):
        for h in range(self.spec.steps):
            self.counts[h, visited[h], policy[h][visited[h]], visited[h + 1]] += 1


def learner(algorithm, twist="", scores=False):
    kind = {"linucb": LinUcb, "hc-ucb": HcUcb, "evi": Planner, "ovi": Planner}.get(algorithm, Index)

    def make(spec, rng):
        made = kind(spec, rng, algorithm, twist)
        if scores:
            made.upper_bounds = (lambda context: made.scores()) if kind is Index else made.scores
        return made

    return make
