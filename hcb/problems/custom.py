"""A user's own problem, and the environment that plays it."""

import copy
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from hcb.errors import InputError
from hcb.jit.store import store
from hcb.maths.arrays import Floats, Ints
from hcb.maths.stream import Stream
from hcb.problems.bandit import bandit_interface
from hcb.problems.linear import Rows, linear_fields, linear_interface
from hcb.protocol.inputs import MAX_MAGNITUDE, integer
from hcb.protocol.interface import REFUSAL, Interface, Rewards
from hcb.protocol.problem import Digest, Problem, shortened
from hcb.protocol.spec import MAX_DIM, Spec


class Custom(Problem):
    """The base of a problem of your own. Give it an attribute `arms`, and these methods.

    - `reward(t, arm, rng)`: draw the reward of playing `arm` in round t, which counts from 0.
    - `regret(t, arm)`: what that round adds to the regret. It is called after `reward`.
    - `features(t, rng)`, for a contextual problem only: the round's (arms, dim) array. Give it `dim` too.

    Each run plays a fresh copy of the object, so the methods may change its attributes. Draw all random
    numbers from `rng`. `hcb.compiled` makes the class fast.

    >>> import hcb
    >>> class Switch(hcb.Custom):
    ...     arms = 2
    ...     def reward(self, t, arm, rng):
    ...         return float(arm == (t >= 50))
    ...     def regret(self, t, arm):
    ...         return float(arm != (t >= 50))
    >>> bool(hcb.simulate("ucb1", Switch(), 100, 0).regret[-1] < 50)
    True
    """

    kind: ClassVar[str] = "custom"
    _draws: ClassVar[str] = "reward"  # The method that gives the feedback.
    optimal_value: float | None = None
    arms: int
    dim: int

    @property
    def family(self) -> str:
        return "linear" if callable(getattr(self, "features", None)) else "bandit"

    def to_dict(self) -> dict[str, Any]:
        """The class's name and the object's attributes. `make_problem` needs that class to be loaded."""
        name, file = _identity(type(self))
        return {"kind": "custom", "class": name, "file": file, "attributes": dict(vars(self))}

    def _record(self) -> dict[str, Any]:
        return Custom.to_dict(self) | {"attributes": shortened(vars(self))}

    def _rewards(self) -> Rewards:
        return "binary"  # No learner is refused in advance: the environment checks each reward.

    def _known(self) -> dict[str, Any]:
        for name in ("arms", "reward", "regret", *["dim"] * (self.family == "linear")):
            if not hasattr(self, name):
                raise InputError(f"the problem {type(self).__name__} has no `{name}`: see help(hcb.Custom)")
        known = {"arms": integer("arms", self.arms, 1)}
        return (
            known
            if self.family == "bandit"
            else known | linear_fields(integer("dim", self.dim, 1, MAX_DIM), 1.0)
        )

    def _interface(self, spec: Spec) -> Interface:
        return bandit_interface(spec.arms, None) if self.family == "bandit" else linear_interface(spec.dim)

    def _scores(self) -> tuple[int, ...]:
        return (int(self.arms),)

    def _player(self) -> type["Played"]:
        return CustomArms if self.family == "bandit" else CustomRows


def begin(problem: Any, spec: Spec, stream: Stream, accepted: Rewards) -> "Played":
    """The environment of one run, for a learner that takes the `accepted` rewards."""
    arrays = (value for value in vars(problem).values() if isinstance(value, np.ndarray))
    fresh = copy.deepcopy(problem, {id(array): array for array in arrays if not array.flags.writeable})
    played: type[Played] = problem._player()
    return played(fresh, spec, np.random.default_rng(stream), accepted)


def rebuild(keys: Mapping[str, Any]) -> Custom:
    """The inverse of `Custom.to_dict`. It imports nothing: of the loaded classes, it takes the newest."""
    found = [c for c in _subclasses(Custom) if _identity(c) == (keys.get("class"), keys.get("file"))]
    if not found or not isinstance(keys.get("attributes"), dict):
        raise InputError(f"kind custom needs a loaded class and its attributes; {keys.get('class')!r} is not")
    problem = object.__new__(found[-1])
    vars(problem).update(keys["attributes"])
    return problem


def _subclasses(base: type[Custom]) -> Iterator[type[Custom]]:
    for subclass in base.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _identity(problem: type[Custom]) -> tuple[str, str]:
    """A class's name, and the name of the file of its code. A module's name depends on how it is run."""
    code, name = getattr(getattr(problem, problem._draws, None), "__code__", None), problem.__qualname__
    return Digest(name) if "<locals>" in name else name, Path(code.co_filename).name if code else ""


class Played:
    """A run of a user's problem. It is compiled when the problem is, so it keeps to what can be."""

    def __init__(self, problem: Any, spec: Spec, rng: np.random.Generator, accepted: Rewards) -> None:
        self.problem, self.rng, self.arms, self.calling, self.round = problem, rng, spec.arms, "", 0
        self.binary, self.unit = accepted == "binary", accepted == "unit"
        self.outcome = np.zeros(1)
        self.phis, self.table = np.zeros((getattr(spec, "dim", 0), spec.arms)), np.zeros((4, spec.arms))
        self.entries = self.phis.reshape(-1)

    def pull(self, arm: int) -> float:
        self.calling = "reward"
        reward = float(self.problem.reward(self.round - 1, int(arm), self.rng))
        if not abs(reward) <= MAX_MAGNITUDE:
            raise InputError("it must be a finite number")
        if self.binary and reward != 0 and reward != 1:
            raise InputError(_BINARY)
        if self.unit and not 0 <= reward <= 1:
            raise InputError(_UNIT)
        self.calling = ""
        return reward

    def loss(self, action: int | Ints) -> float:
        self.calling = "regret"
        regret = float(self.problem.regret(self.round - 1, action))
        if not math.isfinite(regret):
            raise InputError("it must be a finite number")
        self.calling = ""
        return regret

    def fault(self, error: Exception) -> Exception:
        what = f"the problem's {self.calling} in round {self.round}"
        if isinstance(error, InputError):
            return InputError(f"{what}: {error}")
        return InputError(f"{what} failed with {type(error).__name__}: {error}")


_BINARY, _UNIT = (f"the learner {REFUSAL[kind]}" for kind in ("binary", "unit"))


class CustomArms(Played):
    def context(self, t: int, stream: Stream) -> None:
        self.round = t + 1

    def allows(self, context: None, arms: Ints) -> bool:
        return bool(0 <= arms[0] < self.arms)

    def feedback(self, context: None, arms: Ints, stream: Stream) -> Floats:
        self.outcome[0] = self.pull(arms[0])
        return self.outcome

    def regret(self, context: None, arms: Ints, violation: Floats) -> float:
        return self.loss(int(arms[0]))


class CustomRows(Played):
    def context(self, t: int, stream: Stream) -> Rows:
        self.calling, self.round = "features", t + 1
        features = np.asarray(self.problem.features(t, self.rng))
        if features.shape != self.phis.T.shape:
            raise InputError("they must have the shape (arms, dim)")
        store(self.entries, features.T)
        for entry in self.entries:
            if not abs(entry) <= MAX_MAGNITUDE:
                raise InputError("they must be finite numbers")
        self.calling = ""
        return Rows(self.phis, self.table)

    def allows(self, rows: Rows, arm: int) -> bool:
        return bool(0 <= arm < self.arms)

    def feedback(self, rows: Rows, arm: int, stream: Stream) -> float:
        return self.pull(arm)

    def regret(self, rows: Rows, arm: int, violation: Floats) -> float:
        return self.loss(int(arm))
