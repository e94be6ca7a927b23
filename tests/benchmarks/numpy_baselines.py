"""The workloads as a good NumPy user would write them: many seeds at once, no work repeated.

Each returns every seed's regret, so that a test can see that it does the same job as `hcb`.
"""

import math

import numpy as np

SEEDS = 256


def _index_learner(means, rounds, k, level):
    rng, arms = np.random.default_rng(0), len(means)
    counts, sums, spreads = np.zeros((3, SEEDS * arms))
    estimates, indices = np.full(SEEDS * arms, np.inf), np.empty(SEEDS * arms)
    table, offsets, truth = indices.reshape(SEEDS, arms), np.arange(SEEDS) * arms, np.tile(means, SEEDS)
    played = np.empty((k, SEEDS), np.intp)
    flat = played.reshape(-1)
    for t in range(rounds):
        np.multiply(spreads, math.sqrt(level(t)), out=indices)
        indices += estimates
        for i in range(k):  # Quicker than argpartition for so small a k.
            np.add(table.argmax(axis=1), offsets, out=played[i])
            if i < k - 1:
                indices[played[i]] = -np.inf
        counts[flat] = count = counts[flat] + 1
        sums[flat] = total = sums[flat] + (rng.random(k * SEEDS) < truth[flat])
        estimates[flat], spreads[flat] = total / count, 1 / np.sqrt(count)
    return rounds * np.sort(means)[-k:].sum() - counts.reshape(SEEDS, arms) @ means


def ucb1(problem, rounds):
    return _index_learner(problem.means, rounds, 1, lambda t: 2 * math.log(max(t, 1)))


def cucb(problem, rounds):
    return _index_learner(problem.means, rounds, problem.k, lambda t: math.log(rounds))


def linucb(problem, rounds):
    rng, dim, seeds = np.random.default_rng(0), len(problem.theta), np.arange(SEEDS)
    inverse, estimate, regret = np.tile(np.eye(dim), (SEEDS, 1, 1)), np.zeros((SEEDS, dim)), np.zeros(SEEDS)
    features = np.empty((SEEDS, problem.arms, dim))
    for _ in range(rounds):
        rng.random(out=features)
        features -= 0.5
        features *= 2 / math.sqrt(dim)
        gains = features @ inverse
        squares = np.einsum("sad,sad->sa", gains, features)
        guesses = (features @ estimate[:, :, None])[:, :, 0]
        played = seeds, (guesses + np.sqrt(squares)).argmax(axis=1)
        means = (features.reshape(-1, dim) @ problem.theta).reshape(SEEDS, -1)
        mean, gain = means[played], gains[played]
        regret += means[seeds, means.argmax(axis=1)] - mean
        step = gain / (1 + squares[played])[:, None]
        estimate += step * (mean + problem.noise * rng.standard_normal(SEEDS) - guesses[played])[:, None]
        inverse -= np.einsum("si,sj->sij", step, gain)
    return regret


def ovi(problem, rounds):
    """For rewards and transitions that all steps share. Seeds are the last axis, so that loops are long."""
    rng, seeds, steps = np.random.default_rng(0), np.arange(SEEDS), problem.steps
    states, actions = problem.rewards.shape
    log, rewards = math.log(3 * states * actions * steps * rounds**2), problem.rewards[:, :, None]
    truth, edges = problem.transitions.reshape(-1, states), problem.transitions.cumsum(axis=2)[..., :-1]
    sums = np.zeros((steps, states, actions, states, SEEDS))
    counts = np.zeros((steps, states, actions, SEEDS))
    shares, policy = np.full_like(counts, 1e30), np.zeros((steps, states, SEEDS), np.intp)  # 1 / N
    first_action, regret = np.arange(states)[:, None] * actions * SEEDS + seeds, np.zeros(SEEDS)
    for _ in range(rounds):
        upper = lower = value = np.zeros((states, SEEDS))
        for h in reversed(range(steps)):
            ahead = np.stack([upper, upper * upper, lower, (upper - lower) ** 2])
            moments = np.einsum("satn,mtn->msan", sums[h], ahead)
            moments *= shares[h]
            mean, square, low, spread = moments
            deviations = np.sqrt(np.maximum(square - mean * mean, 0)) + np.sqrt(spread)
            phi = np.sqrt(2 * log * shares[h]) * deviations + 3 * (steps - 1 - h) * log * shares[h]
            q = rewards + np.minimum(mean + phi, upper.max(axis=0))
            upper, policy[h] = q[:, 0], 0
            for action in range(1, actions):  # Quicker than argmax along so short an axis.
                np.putmask(policy[h], q[:, action] > upper, action)
                upper = np.maximum(upper, q[:, action])
            greedy = first_action + policy[h] * SEEDS
            lower = (rewards + np.maximum(low - phi, lower.min(axis=0))).take(greedy)
            value = (rewards.reshape(-1, 1) + truth @ value).take(greedy)
        regret += problem.optimal_value - value[0]
        state, draws = np.zeros(SEEDS, np.intp), rng.random((steps, SEEDS, 1))
        for h in range(steps):
            action = policy[h, state, seeds]
            arm, state = state * actions + action, (draws[h] >= edges[state, action]).sum(axis=1)
            sums[h].reshape(-1)[(arm * states + state) * SEEDS + seeds] += 1
            where = arm * SEEDS + seeds
            counts[h].reshape(-1)[where] = count = counts[h].take(where) + 1
            shares[h].reshape(-1)[where] = 1 / count
    return regret


def q_learning(problem, rounds):
    """For a problem whose episodes have no end. Its settings are the defaults."""
    rng, seeds, (states, actions) = np.random.default_rng(0), np.arange(SEEDS), problem.rewards.shape
    best = np.zeros((states, actions))
    for _ in range(300):
        best = problem.rewards + problem.discount * problem.transitions @ best.max(axis=1)
    gaps, edges = best.max(axis=1, keepdims=True) - best, problem.transitions.cumsum(axis=2)[..., :-1]
    q, state, regret = np.zeros((SEEDS, states, actions)), np.full(SEEDS, problem.start), np.zeros(SEEDS)
    for _ in range(rounds):
        draws, row = rng.random((SEEDS, actions + 2)), q[seeds, state]
        allowed = (row == row.max(axis=1, keepdims=True)) | (draws[:, -1:] < 0.1)
        action = (allowed * draws[:, :actions]).argmax(axis=1)
        entered = (draws[:, -2:-1] >= edges[state, action]).sum(axis=1)
        target = problem.rewards[state, action] + problem.discount * q[seeds, entered].max(axis=1)
        q[seeds, state, action] += 0.1 * (target - row[seeds, action])
        regret += gaps[state, action]
        state = entered
    return regret
