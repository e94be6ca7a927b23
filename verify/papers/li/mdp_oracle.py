"""What EVI and OVI should compute, from a run's record, in NumPy and SciPy. No code is shared with hcb.

Arrays have a leading axis for episodes, and hold what was known before each.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import LinearConstraint, milp

import hcb
import verify
from verify.papers.li import mdp_bounds

Array = NDArray[Any]
SINGLE_PRECISION = 1e-5  # A bound may equal V*, and the learner may have rounded it to float32.


class History(NamedTuple):
    spec: hcb.Spec
    policies: Array  # (episodes, steps, states)
    n: Array  # (episodes, steps, states, actions)
    p: Array  # (episodes, steps, states, actions, states): the empirical p, and 0 while unseen


def play(make: Any, mdp: hcb.Episodic, rounds: int, delta: float, rng: Any) -> Any:
    return hcb.simulate(make, mdp, rounds, rng, settings={"delta": delta}, record=True)


def exposed(run: hcb.Run, name: str) -> Array:
    if getattr(run, name) is None:
        verify.inconclusive(f"The learner has no {name}(context), which this claim is about.", applies=False)
    return np.asarray(getattr(run, name))


def history(run: Any) -> History:
    spec, states = run.spec, run.feedback[:-1]
    episode, step = np.ogrid[: spec.rounds - 1, : spec.steps]
    actions = run.actions[episode, step, states[:, :-1]]
    counts = np.zeros((spec.rounds, spec.steps, spec.states, spec.actions, spec.states))
    counts[episode + 1, step, states[:, :-1], actions, states[:, 1:]] = 1
    counts = counts.cumsum(axis=0)
    n = np.einsum("...x->...", counts)
    return History(spec, run.actions, n, counts / np.maximum(n, 1)[..., None])


def visits(run: Any) -> tuple[Array, Array]:
    """For each visit before the last step: its (step, state, action), and that arm's counts just after."""
    episode, step = np.ogrid[: run.spec.rounds, : run.spec.steps - 1]
    states = run.feedback[episode, step]
    arms = np.reshape(np.broadcast_arrays(step, states, run.actions[episode, step, states]), (3, -1))
    keys = np.ravel_multi_index(tuple(arms), run.spec.rewards.shape)
    order = keys.argsort(kind="stable")
    outcomes = run.feedback[:, 1:-1].ravel()[order, None] == np.arange(run.spec.states)
    totals, first = outcomes.cumsum(axis=0), keys[order].searchsorted(keys[order])
    return arms[:, order], totals - totals[first] + outcomes[first]


def tables(mdp: hcb.Episodic) -> tuple[Array, Array]:
    """Rewards and transitions, each with an axis for steps."""
    shape = mdp.steps, mdp.states, mdp.actions
    return np.broadcast_to(mdp.rewards, shape), np.broadcast_to(mdp.transitions, (*shape, mdp.states))


def following(values: Array) -> Array:
    """From values by (..., step, state), the next step's, shaped to weigh each (step, state, action)'s p."""
    shifted = np.concatenate([values[..., 1:, :], np.zeros_like(values[..., :1, :])], axis=-2)
    return shifted[..., None, None, :]


def mean(p: Array, values: Array) -> Array:
    return np.asarray(np.einsum("...x,...x->...", p, values))


def played(table: Array, policies: Array) -> Array:
    """The entries of a table over (..., state, action) at the policies' actions."""
    return np.take_along_axis(table, policies[..., None], axis=-1)[..., 0]


def bonus(spec: hcb.Spec, step: Any, n: Array, p: Array, upper: Array, lower: Array) -> Array:
    """OVI's phi at `step`, counted from 1. It is infinite for unseen pairs."""
    variance, spread = mean(p, (upper - mean(p, upper)[..., None]) ** 2), mean(p, (upper - lower) ** 2)
    return np.where(n > 0, mdp_bounds.phi(spec, step, np.maximum(n, 1), variance, spread), np.inf)


def bonuses(run: Any, seen: History) -> Array:
    """phi for every episode and arm, from the learner's own bounds."""
    steps = np.arange(1, run.spec.steps + 1)[:, None, None]
    return bonus(run.spec, steps, seen.n, seen.p, following(run.upper_bounds), following(run.lower_bounds))


def largest_mean(p: Array, upper: Array, moved: Array | float) -> Array:
    """The largest mean of `upper` once this much of p's mass has moved.

    It is the LP's dual: the least, over levels c, of E max(U, c) + (max U - c) moved.
    """
    best = upper.max(axis=-1)
    duals = [mean(p, np.maximum(upper, c[..., None])) + (best - c) * moved for c in np.moveaxis(upper, -1, 0)]
    return np.asarray(np.min(duals, axis=0))


def best_in_ball(spec: hcb.Spec, n: Array, p: Array, upper: Array, scale: float) -> Array:
    """The largest mean of `upper` within `scale` times eps of p, in L1."""
    moved = np.where(n > 0, np.minimum(scale * mdp_bounds.eps(spec, np.maximum(n, 1)) / 2, 1), 1)
    return np.where(n > 0, largest_mean(p, upper, moved), upper.max(axis=-1))


def evi(seen: History, scale: float) -> Array:
    """EVI's upper Q in every episode, with `scale` times its radius."""
    q = np.broadcast_to(seen.spec.rewards, seen.n.shape).copy()
    for h in reversed(range(seen.spec.steps - 1)):
        upper = q[:, h + 1].max(axis=-1)[:, None, None]
        q[:, h] += best_in_ball(seen.spec, seen.n[:, h], seen.p[:, h], upper, scale)
    return q


def ovi(seen: History, scale: float) -> tuple[Array, Array]:
    """OVI's upper Q, and its lower V at the actions played, with `scale` times its bonus."""
    high, low = np.broadcast_to(seen.spec.rewards, (2, *seen.n.shape)).copy()
    for h in reversed(range(seen.spec.steps - 1)):
        upper = high[:, h + 1].max(axis=-1)[:, None, None]
        lower = played(low[:, h + 1], seen.policies[:, h + 1])[:, None, None]
        p = seen.p[:, h]
        phi = scale * bonus(seen.spec, h + 1, seen.n[:, h], p, upper, lower)
        high[:, h] += np.minimum(mean(p, upper) + phi, upper.max(axis=-1))
        low[:, h] += np.maximum(mean(p, lower) - phi, lower.min(axis=-1))
    return high, played(low, seen.policies)


def mixture(p: Array, upper: Array, phi: Array) -> Array:
    """The mixture of p and the best next state whose mean of `upper` is min(p . U + phi, max U)."""
    room = upper.max(axis=-1) - mean(p, upper)
    share = np.divide(phi, room, out=np.ones_like(phi), where=phi < room)[..., None]
    return np.asarray((1 - share) * p + share * (np.arange(p.shape[-1]) == upper.argmax(axis=-1)[..., None]))


def evaluate(rewards: Array, p: Array, policies: Array) -> Array:
    """The values of each episode's policy. p may have an axis for episodes too."""
    values = np.zeros((len(policies), len(rewards) + 1, rewards.shape[1]))
    for h in reversed(range(len(rewards))):
        q = rewards[h] + mean(p[..., h, :, :, :], values[:, h + 1, None, None])
        values[:, h] = played(q, policies[:, h])
    return values[:, :-1]


def occupancy(p: Array, policies: Array, starts: Array) -> Array:
    """The occupancies of each episode's policy, from that episode's start state."""
    q, reached = np.eye(p.shape[2])[policies], np.eye(p.shape[1])[starts]
    for h in range(len(p)):
        q[:, h] *= reached[..., None]
        reached = np.tensordot(q[:, h], p[h])
    return np.asarray(q)


def maximum(gain: Any, bounded: Any, bounds: Any, fixed: Any, values: Any) -> float:
    """The largest gain . x over x >= 0, with bounded x <= bounds and fixed x = values."""
    lower, upper = np.r_[np.full(len(bounds), -np.inf), values], np.r_[bounds, values]
    rows = LinearConstraint(np.vstack([bounded, fixed]), lower, upper)
    solved: Any = milp(np.negative(gain), constraints=rows)  # It starts sooner than linprog.
    return -float(solved.fun)


def joint_maximum(rewards: Array, p: Array, radii: Array, start: Array) -> float:
    """The largest value over all policies, and all transitions within `radii` of p in L1, by one LP.

    Its unknowns are z, the chance of each (step, state, action, next state), and t >= |z - q p|, where
    the occupancy q is the sum of z over next states.
    """
    steps, states, actions = rewards.shape
    eye = np.eye(p.size)
    q = eye.reshape(-1, states, p.size).sum(axis=1)
    error = eye - p.reshape(-1, 1) * q.repeat(states, axis=0)
    within = np.block([[error, -eye], [-error, -eye], [-radii.reshape(-1, 1) * q, q]])
    z = eye.reshape(steps, states, actions, states, -1)
    flow = z.sum(axis=(2, 3))
    flow[1:] -= z[:-1].sum(axis=(1, 2))
    conserved = np.pad(flow.reshape(-1, p.size), ((0, 0), (0, p.size)))
    gain, inflow = np.pad(rewards.ravel() @ q, (0, p.size)), np.pad(start, (0, (steps - 1) * states))
    return maximum(gain, within, np.zeros(len(within)), conserved, inflow)
