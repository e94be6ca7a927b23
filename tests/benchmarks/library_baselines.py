"""The workloads in the fastest Python library that has each. They are spared the cost of counting regret."""

import bisect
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


def _steps(problem, rounds, act, learn):
    rewards, edges = problem.rewards.tolist(), problem.transitions.cumsum(axis=2)[..., :-1].tolist()
    state, draw = 0, random.Random(0).random
    for _ in range(rounds):
        action = int(act(state))
        entered = bisect.bisect(edges[state][action], draw())
        learn(state, action, rewards[state][action], entered)
        state = entered


def mushroom(problem, rounds):
    from mushroom_rl.algorithms.value import QLearning
    from mushroom_rl.core import MDPInfo
    from mushroom_rl.policy import EpsGreedy
    from mushroom_rl.utils.parameters import Parameter
    from mushroom_rl.utils.spaces import Discrete

    info = MDPInfo(*map(Discrete, problem.rewards.shape), problem.discount, np.inf)
    agent, boxed = QLearning(info, EpsGreedy(Parameter(0.1)), Parameter(0.1)), np.arange(99)[:, None]

    def learn(state, action, reward, entered):
        agent.fit([(boxed[state], boxed[action], reward, boxed[entered], False, False)])

    _steps(problem, rounds, lambda state: agent.draw_action(boxed[state])[0], learn)


def table(problem, rounds):
    import table_rl

    (states, actions), step = problem.rewards.shape, table_rl.step_size_schedulers.ConstantStepSize(0.1)
    explorer = table_rl.explorers.ConstantEpsilonGreedy(0.1, actions)
    agent = table_rl.learners.QLearning(states, actions, step, explorer, discount=problem.discount)

    def learn(state, action, reward, entered):
        agent.observe(entered, reward, False, False, True)

    _steps(problem, rounds, lambda state: agent.act(state, True), learn)
