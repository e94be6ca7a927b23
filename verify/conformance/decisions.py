"""What all games share: a round's record, a decision on it, and what counts as a tie."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

import hcb
from hcb.protocol.interface import Rewards, Slot
from hcb.protocol.problem import Family

Case = Mapping[str, Any]  # One run's sizes, parameters and seed.
Array = Any
TIE = 1e-4
SINGLE = 2.0**-24  # The relative rounding error of one float32 operation.


@dataclass
class Round:
    context: Any
    action: Any = None
    feedback: Any = None
    scores: Array = None  # The learner's, if it was asked.
    stated: Array = None  # So are its probabilities,
    values: Array = None  # and its Q after `select`.
    live: Array = None  # The states whose Q means something.
    blur: float = 0.0  # The relative error that float32 may have gathered by this round.
    forced: bool = False  # Part of a warm start: the learner is told of it, and did not choose it.
    tie: float = TIE
    restored: bool = False  # Whether the learner was saved and loaded just before it.
    arrivals: range = range(0)  # The rounds whose feedback comes when this one ends.
    chance: float = 0.0  # Of the action, under a randomised reference.


class Chances(NamedTuple):
    """A right learner's `action` has the distribution `p`. Actions that tie count as the first of them."""

    p: Array
    action: int
    ties: Array  # For each action, that first one.
    draws: int = 0  # If `p` is the share of so many draws, with the action as one of them.


@dataclass
class Decision:
    branches: list[str] = field(default_factory=list)
    fault: str = ""
    table: Mapping[str, Any] = field(default_factory=dict)  # The round's options, as columns.
    judged: bool = True  # False where the reference cannot tell a right action from a wrong one.
    error: float = 1.0  # With a fault, how far off the learner is, from 0 to 1.
    chances: Chances | None = None  # Under a randomised reference.


class Game(ABC):
    """One run's problem, and all that a check knows of its family.

    It may consult the reference, so as to pose decisions that are nearly tied.
    """

    family: ClassVar[Family]
    branches: ClassVar[tuple[str, ...]] = ()  # The kinds of decision that a check should meet.
    rewards: ClassVar[Rewards] = "real"  # Unless a setting says otherwise.
    tells_rewards: ClassVar[bool] = False  # Whether the spec has their table, which a setting may then give.
    case: Case
    spec: hcb.Spec
    action: Slot
    q_shapes: tuple[tuple[int, ...], ...] = ()  # Those of a Q that `upper_bounds` may give for its maximum.

    @abstractmethod
    def __init__(self, case: Case, rng: np.random.Generator) -> None: ...

    def opening(self) -> list[Round]:
        """The rounds of a warm start."""
        return []

    @abstractmethod
    def pose(self, reference: Any) -> Round: ...

    @abstractmethod
    def answer(self, reference: Any, round: Round) -> Any: ...

    @abstractmethod
    def read(self, context: Any) -> tuple[tuple[int, ...], Any]:
        """The shape of `upper_bounds`, and an index of the entries that mean something."""

    def any_action(self, context: Any) -> Any:
        return 0

    def objection(self, round: Round) -> str:
        """Why an action of the right form is still not one, if it is not."""
        return ""

    def judge(self, reference: Any, round: Round) -> Decision:
        """For deterministic algorithms."""
        raise NotImplementedError

    @abstractmethod
    def row(self, round: Round) -> dict[str, Any]:
        """A played round, as a row of a table."""

    def summarise(self, history: list[Round]) -> tuple[Array, Array]:
        """For randomised algorithms: each action's estimate and width before each round that was decided."""
        raise NotImplementedError

    def moments(self, history: list[Round]) -> dict[str, Array]:
        """Kinds of round on which to bet apart, each as whether every decided round is one."""
        return {}


def decide(game: Game, reference: Any, round: Round, rng: np.random.Generator) -> Decision:
    """A randomised reference cannot fault one action, but only the numbers that the learner shows."""
    if not is_randomised(reference):
        return game.judge(reference, round)
    chances, decision = chances_of(reference, round, rng), Decision()
    if round.values is not None:
        decision = reference.judge_values(round)
    if round.stated is not None and hasattr(reference, "chances") and not decision.fault:
        decision = judge_stated(chances, round, reference.doubt() if hasattr(reference, "doubt") else 0.0)
    decision.chances = chances
    return decision


def is_randomised(reference: Any) -> bool:
    return hasattr(reference, "ties")


def tolerance(scores: Array, blur: float = 0.0, tie: float = TIE) -> Array:
    """How far from each score another may be, and tie with it. Nothing finite ties with infinity."""
    size = np.where(np.isfinite(scores), np.abs(scores), 0.0)
    return tie * (1 + size) + (blur and blur * (1 + size.max()))


def near_gap(rng: np.random.Generator, score: float, tie: float) -> float:
    """A lead, or a deficit, that is just too large to be a tie."""
    return (-8, -3, -3, 3, 3, 8)[int(6 * rng.random())] * tie * (1 + abs(score))


def chances_of(reference: Any, round: Round, rng: np.random.Generator, tie: float | None = None) -> Chances:
    """If the reference can only draw, the action joins its draws. A right one is then any of them alike."""
    first = reference.ties(round.context, tie or round.tie)
    if hasattr(reference, "chances"):
        p: Array = np.bincount(first, reference.chances(round.context), len(first))
        return Chances(p, first[round.action], first)
    draws = np.append(reference.draw(round.context, rng), round.action).astype(int)
    p = np.bincount(first[draws], minlength=len(first)) / len(draws)
    return Chances(p, first[round.action], first, len(draws))


def judge_stated(wanted: Chances, round: Round, doubt: float) -> Decision:
    """Tied actions may share their chance in any way. Rounding may move each by the share `doubt` of it."""
    given = np.bincount(wanted.ties, round.stated, len(wanted.p))
    errors = abs(given - wanted.p)
    wrong = ~(errors <= round.tie + doubt * wanted.p)
    if not wrong.any():
        return Decision()
    at = (errors * wrong).argmax()
    tied = np.flatnonzero(wanted.ties == at).tolist()
    which = f"action {at}" if len(tied) == 1 else f"the tied actions {tied}"
    fault = f"probabilities gave {which} a chance of {given[at]:.6g}. The reference gives {wanted.p[at]:.6g}"
    shared = wanted.p[wanted.ties] / np.bincount(wanted.ties)[wanted.ties]
    table = {"action": range(len(given)), "reference's chance": shared, "learner's chance": round.stated}
    return Decision(fault=fault, table=table, error=float(np.fmin(errors[at], 1)))


def totals_before(history: list[Round], values: Array) -> Array:
    """For each round that the learner decided, the sum of the earlier rounds' values."""
    totals = np.concatenate([0 * values[:1], values[:-1].cumsum(axis=0)])
    return totals[[not round.forced for round in history]]


def judge_top(wanted: Array, round: Round, noun: str, doubt: Array = None) -> Decision:
    """The action must be the best option, or the best k. Rounding may move each score by its `doubt`."""
    chosen, slack = np.atleast_1d(round.action), tolerance(wanted, round.blur, round.tie)
    if doubt is not None:
        slack += doubt + doubt[chosen].max()
    ranked, k = np.sort(wanted)[::-1], len(chosen)
    others = np.ones(len(wanted), bool)
    others[chosen] = False
    decision = Decision([closeness(ranked[k - 1], ranked[k])] if k < len(wanted) else [])
    weakest = chosen[wanted[chosen].argmin()]
    if (others & (wanted - slack > wanted[weakest])).any():
        allowed = np.flatnonzero(wanted >= ranked[k - 1] - tolerance(ranked[k - 1], tie=round.tie)).tolist()
        decision.fault = (
            f"the learner played {noun} {weakest}, which scores {wanted[weakest]:.6g}, and left out one that "
            f"scores {wanted[others].max():.6g}. The reference allows {one_of(noun, allowed, k)}"
        )
    elif round.scores is not None:
        decision.fault = score_fault(wanted, round.scores, slack, noun, k)
    if decision.fault:
        decision.table = {noun: range(len(wanted)), **score_columns(wanted, round.scores)}
    return decision


def score_fault(wanted: Array, given: Array, slack: Array, noun: str, k: int = 1) -> str:
    """Any lead may stand for infinity. While k options have one, the other scores decide nothing."""
    first = wanted == np.inf
    wrong = np.isfinite(wanted) & ((given > wanted + slack) | (given < wanted - slack)) & (first.sum() < k)
    if first.any():
        wrong |= first & (given <= given[np.isfinite(wanted)].max(initial=-np.inf))
    if not wrong.any():
        return ""
    at = wrong.argmax()
    return f"upper_bounds gave {noun} {at} a score of {given[at]:.6g}. The reference gives {wanted[at]:.6g}"


def score_columns(wanted: Array, given: Array) -> dict[str, Any]:
    return {"reference's score": wanted} | ({} if given is None else {"learner's score": given})


def closeness(best: float, second: float) -> str:
    if best == np.inf:
        return "first pulls"
    lead = 0.0 if best == second else (best - second) / (TIE * (1 + abs(second if best == -np.inf else best)))
    return "ties" if lead <= 1 else "near-ties" if lead <= 30 else "clear choices"


def one_of(noun: str, allowed: list[int], k: int = 1) -> str:
    if len(allowed) == 1:
        return f"only {noun} {allowed[0]}"
    listed = str(allowed) if len(allowed) <= 20 else f"{str(allowed[:10])[:-1]}, ..., {allowed[-1]}]"
    return f"any {noun} of {listed}" if k == 1 else f"the best {k} of {listed}"
