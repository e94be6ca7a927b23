"""The workloads in the fastest Python library that has each. They are spared the cost of counting regret."""

import importlib
import random
from unittest import mock

import numpy as np
import scipy.special


def river(problem, rounds):
    policy = importlib.import_module("river.bandit").UCB(delta=1, seed=0)
    means, draw = problem.means.tolist(), random.Random(0).random
    arms = range(len(means))
    for _ in range(rounds):
        arm = policy.pull(arms)
        policy.update(arm, float(draw() < means[arm]))


def smpybandits(problem, rounds):
    # It imports this function by a name that SciPy has dropped.
    with mock.patch.object(scipy.special, "btdtri", scipy.special.betaincinv, create=True):
        policy = importlib.import_module("SMPyBandits.Policies").UCB(len(problem.means))
    means, draw = problem.means.tolist(), random.Random(0).random
    policy.startGame()
    with np.errstate(all="ignore"):  # It divides by the counts of unseen arms.
        for _ in range(rounds):
            for arm in policy.choiceMultiple(problem.k):
                policy.getReward(arm, float(draw() < means[arm]))


def coba(problem, rounds):
    learner = importlib.import_module("coba").LinUCBLearner(alpha=1, features=["a"])
    rng, dim = np.random.default_rng(0), len(problem.theta)
    offers = rng.uniform(-1, 1, (rounds, problem.arms, dim)) / np.sqrt(dim)
    for actions, noise in zip(offers.tolist(), rng.normal(0, problem.noise, rounds), strict=True):
        action, chance = learner.predict(None, actions)
        learner.learn(None, action, problem.theta @ action + noise, chance)


def rlberry(problem, rounds):
    """UCBVI, which has a cheaper bonus than OVI, and one model for all steps."""
    env = importlib.import_module("rlberry.envs.finite_mdp").FiniteMDP(
        np.array(problem.rewards), np.array(problem.transitions), initial_state_distribution=0
    )
    agent = importlib.import_module("rlberry_scool.agents").UCBVIAgent(env, horizon=problem.steps, seeder=0)
    agent.set_writer(None)
    agent.fit(rounds)
