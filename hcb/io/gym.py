"""A Gymnasium toy-text environment as an episodic or a discounted problem."""

import hashlib
import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hcb.errors import InputError
from hcb.maths.arrays import Floats
from hcb.problems.discounted import Discounted, Outcomes
from hcb.problems.episodic import Episodic
from hcb.protocol.inputs import MAX_ENTRIES, integers, reals

DEFAULT_STEPS = 100  # For an environment with no time limit of its own.


@dataclass(frozen=True, eq=False)
class GymEpisodic(Episodic):
    """An episodic problem whose rewards, values and regret are in the units of `source`.

    Learners are shown the rewards mapped into [0, 1]. Every episode has the same number of steps, so
    that map changes no policy's rank.
    """

    source: str

    def __post_init__(self) -> None:
        rewards = reals("rewards", self.rewards, 2)
        self._settle(rewards=_within_unit_interval(rewards))
        super().__post_init__()
        self._settle(rewards=rewards)

    def to_dict(self) -> dict[str, Any]:
        """The source, with a digest in place of the table, which can hold millions of numbers."""
        digest = _digest(self.start, self.rewards, self.transitions)
        return {"kind": self.kind, "source": self.source, "steps": self.steps, "table_sha256": digest}

    def _known(self) -> dict[str, Any]:
        known = super()._known()
        return known | {"rewards": _within_unit_interval(known["rewards"])}


@dataclass(frozen=True, eq=False, kw_only=True)
class GymDiscounted(Discounted):
    """Each outcome has its own reward and flag, so `rewards` holds means and no state is `terminal`."""

    source: str
    outcomes: Outcomes = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The source, with a digest in place of the table."""
        keys = {
            "kind": self.kind,
            "source": self.source,
            "discount": self.discount.tolist(),
            "limit": self.limit,
        }
        return keys | {"table_sha256": _digest(self.start, *self.outcomes)}

    def restrict(self, kept: ArrayLike) -> Discounted:
        kept = integers("kept", kept, 1, high=self.actions - 1)
        pairs = (np.arange(self.states)[:, None] * self.actions + kept).ravel()
        renumbered, rows = (pairs[:, None] == self.outcomes.pair).nonzero()
        outcomes = Outcomes(renumbered, *(column[rows] for column in self.outcomes[1:]))
        return replace(super().restrict(kept), outcomes=outcomes)  # type: ignore[call-arg]

    def _continuing(self) -> Floats:
        return _chances(self.outcomes, self.transitions.shape, ~self.outcomes.terminated)

    def _outcomes(self) -> Outcomes:
        return self.outcomes


def load_environment(name: str, steps: int | None, discount: float | None) -> GymEpisodic | GymDiscounted:
    """Read `env.P` and `env.initial_state_distrib`. `steps` defaults to the environment's time limit."""
    if steps is not None and discount is not None:
        raise InputError(f"gym:{name} is episodic with steps, and discounted with discount: set only one")
    try:
        import gymnasium
    except ImportError:
        advice = 'in a checkout of this project, run pip install ".[gym]"'
        raise InputError(f"gym:{name} needs Gymnasium: {advice}") from None
    try:
        with warnings.catch_warnings(action="ignore"):  # Gymnasium warns of an old id, and then raises.
            env = gymnasium.make(name)
    except Exception as error:  # Making an environment runs its own code, which may raise anything.
        raise InputError(f"cannot make gym:{name}: {error}") from error
    with env:
        game: Any = env.unwrapped
        if not (hasattr(game, "P") and hasattr(game, "initial_state_distrib")):
            raise InputError(
                f"gym:{name} has no transition table (P and initial_state_distrib), "
                "as FrozenLake, CliffWalking and Taxi have"
            )
        if getattr(game, "fickle_passenger", False):
            raise InputError(f"gym:{name} has a fickle passenger, whom its transition table leaves out")
    name = getattr(env.spec, "id", name)  # With its version, which the user may have left out.
    limit, start = getattr(env.spec, "max_episode_steps", None), game.initial_state_distrib
    try:
        if discount is None:
            steps = (limit or DEFAULT_STEPS) if steps is None else steps
            return GymEpisodic(steps, np.append(start, 0), *_with_a_resting_state(game.P), f"gym:{name}")
        outcomes, shape = _read_table(game.P), (len(game.P), len(game.P[0]), len(game.P))
        tables = _mean_rewards(outcomes, shape), _chances(outcomes, shape)
        return GymDiscounted(*tables, discount, start, limit=limit, source=f"gym:{name}", outcomes=outcomes)
    except InputError as error:
        raise InputError(f"gym:{name}: {error}") from None
    except (LookupError, TypeError, ValueError) as error:
        form = "P[state][action] must list (probability, next state, reward, terminated)"
        raise InputError(f"gym:{name}: {form}, but reading it gave {error!r}") from None


def _read_table(table: Any, rest: int | None = None) -> Outcomes:
    """If there is a `rest`, every outcome that terminates leads to that state."""
    states, actions = len(table), len(table[0])
    if (entries := (states + 1) ** 2 * actions) > MAX_ENTRIES:
        raise InputError(f"transitions has {entries:,} entries; the limit is {MAX_ENTRIES:,}")
    rows = []
    for state, action in np.ndindex(states, actions):
        for chance, following, reward, terminated in table[state][action]:
            if terminated and rest is not None:
                following = rest
            elif not 0 <= following < states:
                raise InputError(f"P[{state}][{action}] leads to state {following}, which P lacks")
            if chance < 0:
                raise InputError(f"P[{state}][{action}] has the probability {chance}")
            if chance:
                rows.append(
                    (state * actions + action, float(chance), following, float(reward), bool(terminated))
                )
    return Outcomes(*map(np.array, zip(*rows, strict=True)))


def _with_a_resting_state(table: Any) -> tuple[Floats, Floats]:
    """Mean rewards and transitions, with one more state, where an episode rests once it has ended.

    The table's own terminal states cannot serve: in CliffWalking and Taxi they move on, and pay.
    """
    rest = len(table)
    outcomes, shape = _read_table(table, rest), (rest + 1, len(table[0]), rest + 1)
    transitions = _chances(outcomes, shape)
    transitions[rest, :, rest] = 1
    return _mean_rewards(outcomes, shape), transitions


def _mean_rewards(outcomes: Outcomes, shape: tuple[int, ...]) -> Floats:
    means = np.zeros(shape[:2])
    np.add.at(means.reshape(-1), outcomes.pair, outcomes.chance * outcomes.reward)
    return means


def _chances(outcomes: Outcomes, shape: tuple[int, ...], counted: Any = True) -> Floats:
    """Of each next state, by the outcomes that are `counted`."""
    chances = np.zeros(shape)
    np.add.at(chances.reshape(-1, shape[2]), (outcomes.pair, outcomes.next_state), outcomes.chance * counted)
    return chances


def _digest(*tables: Any) -> str:
    rounded = (np.round(np.asarray(table, float), 12).astype("<f8") for table in tables)
    return hashlib.sha256(b"".join(table.tobytes() for table in rounded)).hexdigest()


def _within_unit_interval(rewards: Floats) -> Floats:
    """Shift and shrink, as far as is needed."""
    low = min(0.0, float(rewards.min()))
    return (rewards - low) / max(1.0, float(rewards.max()) - low)
