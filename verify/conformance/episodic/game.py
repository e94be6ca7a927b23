"""The game of episodic MDPs."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

import hcb
from hcb.problems import episodic
from hcb.protocol.interface import Slot
from verify.conformance.decisions import Array, Case, Decision, Game, Round, closeness, tolerance

MENUS = {
    "states": (2, 3, 4, 5),
    "actions": (2, 3, 4),
    "steps": (2, 1, 3, 4, 6),
    "delta": (0.5, 0.1, 0.01),
    "payouts": ("graded", "coarse", "scattered"),
    "starts": ("fixed", "drawn"),
}
# Both bonuses swamp the data until a pair has been tried some tens of times, so long runs are on small MDPs.
LONG_MENUS = MENUS | {
    "states": (2, 3, 3, 4),
    "actions": (2, 2, 3),
    "steps": (2, 3, 3, 4),
    "delta": (0.5, 0.9, 0.1),
    "payouts": ("graded", "graded", "graded", "graded", "coarse"),
    "starts": ("fixed", "fixed", "fixed", "drawn"),
}
MAX_PLANS = 100


class Step(NamedTuple):
    q: Array  # (states, actions): upper Q
    tied: Array  # (states, actions): whether each action is greedy, to within a tie
    slack: float  # How far rounding and ties may have moved this step's values.
    informed: bool  # Whether the data hold any pair's value below the best that could follow.
    data: Any = None
    bonus: Array = None


class MdpGame(Game):
    family = episodic.FAMILY
    tells_rewards = True
    branches = "ties", "near-ties", "clear choices", "data lower a value", "data change the best action"

    def __init__(self, case: Case, rng: np.random.Generator) -> None:
        self.case, self.rng = case, rng
        steps, states, actions = shape = case["steps"], case["states"], case["actions"]
        # In a graded MDP states differ much, actions little, and the best state is hard to reach. So the
        # bonus decides, and the actions keep overtaking each other.
        worth = rng.permuted(np.tile(np.linspace(0, 1, states) ** 2, (steps + 1, 1)), axis=1)
        rewards = {
            "graded": np.round(0.85 * worth[:-1, :, None] + rng.uniform(0, 0.12, shape), 3),
            "coarse": np.where(worth[:-1, :, None] == 1, 1.0, rng.choice([0, 0, 0.125], shape)),
            "scattered": np.round(rng.random(shape), 2),
            "meagre": np.broadcast_to(0.02 * np.arange(actions) / actions, shape),
        }[case["payouts"]]
        given = case.get("rewards", "unit")
        rewards = {"unit": rewards, "binary": np.round(rewards)}[given] if isinstance(given, str) else given
        weights = rng.gamma(2.0, size=(*shape, states)) * (1.15 - worth[1:, None, None, :])
        weights *= (rng.random(weights.shape) < 0.85) | (weights == weights.max(axis=-1, keepdims=True))
        self.ladders = weights.cumsum(axis=-1) / weights.sum(axis=-1, keepdims=True)
        self.start = int(rng.integers(states))
        fields = {name: case[name] for name in ("rounds", "delta", "states", "actions", "steps")}
        self.spec = hcb.Spec(**fields, rewards=np.array(rewards, float))
        self.action = Slot((steps, states), int, 0, actions - 1)
        self.q_shapes = (shape,)

    def pose(self, reference: Any) -> Round:
        return Round(
            self.start if self.case["starts"] == "fixed" else int(self.rng.integers(self.spec.states))
        )

    def answer(self, reference: Any, round: Round) -> Array:
        visited = [round.context]
        for h, chance in enumerate(self.rng.random(self.spec.steps)):
            ladder = self.ladders[h, visited[-1], round.action[h, visited[-1]]]
            visited.append(ladder[:-1].searchsorted(chance, side="right"))
        return np.array(visited)

    def read(self, context: int) -> tuple[tuple[int, ...], Any]:
        return self.action.shape, ...

    def any_action(self, context: int) -> Array:
        return np.zeros(self.action.shape, int)

    def judge(self, reference: Any, round: Round) -> Decision:
        """Some way of breaking ties must explain the policy, and some way the scores."""
        if hasattr(reference, "judge_policy"):  # It has one Q, however ties are broken.
            return cast(Decision, reference.judge_policy(round))
        plans = reference.plans(round.action, round.tie)
        plan = next(plans)
        decision = Decision(self._branches(plan, round.context))
        faults = [self._policy_fault(reference, plan, round), value_fault(plan, round.scores)]
        for _ in range(MAX_PLANS):
            if not any(faults):
                break
            if (other := next(plans, None)) is None:
                decision.fault, decision.table = faults[0] or faults[1], self._table(plan, round)
                break
            faults[0] = faults[0] and self._policy_fault(reference, other, round) and faults[0]
            faults[1] = faults[1] and value_fault(other, round.scores) and faults[1]
        else:
            decision = Decision(["too many ties to judge"], judged=False)
        return decision

    def row(self, round: Round) -> dict[str, Any]:
        taken = round.action[np.arange(self.spec.steps), round.feedback[:-1]]
        return {"states visited": round.feedback, "actions taken": taken}

    def _policy_fault(self, reference: Any, plan: list[Step], round: Round) -> str:
        start, policy, states = round.context, round.action, np.arange(self.spec.states)
        if all(step.tied[states, row].all() for step, row in zip(plan, policy, strict=True)):
            return ""
        value, best = reference.value(plan, policy)[start], plan[0].q[start].max()
        if abs(value - best) <= plan[0].slack:
            return ""
        greedy = [step.q.argmax(axis=1).tolist() for step in plan]
        return (
            f"the learner played the policy {policy.tolist()}, whose optimistic value from state {start} is "
            f"{value:.6g}. The reference allows any that reaches {best:.6g}, such as {greedy}"
        )

    def _branches(self, plan: list[Step], start: int) -> list[str]:
        q, rewards = plan[0].q[start], self.spec.rewards[0, start]
        happened = {
            "data lower a value": any(step.informed for step in plan),
            "data change the best action": rewards[q.argmax()] < rewards.max(),
        }
        top = np.sort(q)[:-3:-1]
        return [name for name in happened if happened[name]] + ([closeness(*top)] if len(top) == 2 else [])

    def _table(self, plan: list[Step], round: Round) -> dict[str, Any]:
        steps, states = np.indices(round.action.shape).reshape(2, -1)
        table = {"step": steps, "state": states, "action": round.action.ravel()}
        table["reference's Q"] = np.concatenate([step.q for step in plan])
        return table | ({} if round.scores is None else {"learner's value": round.scores.ravel()})


def judge_greedy(
    round: Round,
    values: Array,
    counts: Array,
    is_greedy: Callable[[int, int, int, float], bool],
    q: Array = None,
) -> Decision:
    """The policy must be greedy wherever the data say that it leads, and any scores must be `values`."""
    slack, reached = len(values) * float(tolerance(values.max(), tie=round.tie)), [round.context]
    steps, states = np.indices(values.shape).reshape(2, -1)
    table = {
        "step": steps,
        "state": states,
        "action": round.action.ravel(),
        "reference's value": values.ravel(),
    }
    table |= {} if q is None else {"reference's Q": q.reshape(len(steps), -1)}
    for h, actions in enumerate(round.action):
        for s in reached:
            if not is_greedy(h, s, int(actions[s]), slack):
                played = f"the learner's policy takes action {actions[s]} in state {s} at step {h}"
                scores = "" if q is None else f", with Q = {q[h, s, actions[s]]:.6g}"
                return Decision(
                    [], f"{played}{scores}. Another has the larger value {values[h, s]:.6g}", table
                )
        reached = np.flatnonzero(counts[h, reached, actions[reached]].any(axis=0)).tolist()
    if round.scores is not None and (wrong := abs(round.scores - values) > slack).any():
        h, s = np.argwhere(wrong)[-1]
        gave = f"upper_bounds gave state {s} at step {h} a value of {round.scores[h, s]:.6g}"
        return Decision([], f"{gave}. The reference gives {values[h, s]:.6g}", table)
    top: Array = [] if q is None else np.sort(q[0, round.context])[:-3:-1]
    return Decision([closeness(*top)] if len(top) == 2 else [])


def count_visits(counts: Array, policy: Array, visited: Array) -> None:
    for h, state in enumerate(visited[:-1]):
        counts[h, state, policy[h, state], visited[h + 1]] += 1


def value_fault(plan: list[Step], given: Array) -> str:
    for h, step in reversed(list(enumerate(plan if given is not None else []))):
        wanted = step.q.max(axis=1)
        if (wrong := abs(given[h] - wanted) > step.slack).any():
            s = wrong.argmax()
            return (
                f"upper_bounds gave state {s} at step {h} a value of {given[h, s]:.6g}. "
                f"The reference gives {wanted[s]:.6g}"
            )
    return ""
