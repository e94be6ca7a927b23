"""What the loop needs of a problem."""

import dataclasses
import hashlib
from collections.abc import Callable
from typing import Any, ClassVar, Protocol

import numpy as np

from hcb.maths.arrays import Floats
from hcb.maths.stream import Stream
from hcb.protocol.interface import Interface, Rewards
from hcb.protocol.spec import Spec

MAX_WRITTEN = 10_000  # Entries of a table or of a user's array that a result holds in full.


class Environment(Protocol):
    """A problem in one run. It knows the truth."""

    def context(self, t: int, stream: Stream, /) -> Any: ...
    def allows(self, context: Any, action: Any, /) -> bool: ...
    def feedback(self, context: Any, action: Any, stream: Stream, /) -> Any: ...
    def regret(self, context: Any, action: Any, violation: Floats, /) -> float:
        """This round's signed pseudo-regret. Adds each level's positive excess to `violation`."""


class Problem:
    """The type of all problems, for annotations and `isinstance`. For one of your own, see `hcb.Custom`.

    A built-in problem is frozen, and its arguments are the keys of a problem file.

    >>> import hcb
    >>> problem = hcb.Bandit([0.2, 0.5])
    >>> isinstance(problem, hcb.Problem), problem.optimal_value, problem.to_dict()
    (True, 0.5, {'kind': 'bandit', 'means': [0.2, 0.5]})
    """

    kind: ClassVar[str]

    @property
    def family(self) -> str:
        """The kind of problem whose algorithms play this one. A table with features is "linear"."""
        return self.kind

    @property
    def optimal_value(self) -> float | None:
        """The best mean reward of a round, or None where it varies. In an MDP, V* at the start."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The problem as a file would hold it."""
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        values = {field.name: getattr(self, field.name) for field in fields if field.init}
        return {"kind": self.kind, **{k: _plain(v) for k, v in values.items() if v is not None}}

    def _record(self) -> dict[str, Any]:
        """The problem as a result holds it: `to_dict`, perhaps with a `Digest` for what is too large."""
        return self.to_dict()

    def _rewards(self) -> Rewards:
        return "real"

    def _known(self) -> dict[str, Any]:
        """The spec's fields, beside `rounds` and `delta`, with their defaults."""
        raise NotImplementedError

    def _interface(self, spec: Spec) -> Interface:
        raise NotImplementedError

    def _scores(self) -> tuple[int, ...]:
        """The shape of a learner's upper bounds."""
        raise NotImplementedError

    def _environment(self) -> Environment:
        """A fresh environment for one run."""
        raise NotImplementedError

    def _settle(self, **checked: Any) -> None:
        """Replace what the constructor was given by its checked form."""
        vars(self).update(checked)


@dataclasses.dataclass(frozen=True)
class Family:
    """The problems that the same learners play. A table, or a user's own problem, joins one of these."""

    problem: type[Problem]  # The kind that the family is named after.
    adjustable: str = ""  # The key of its problems that a run's settings may replace.
    planning: Callable[[Any], int] = lambda problem: 0  # The entries that a planner visits in each round.

    @property
    def name(self) -> str:
        return self.problem.kind


class Digest(str):
    """Text that identifies a value, but from which the value cannot be built again."""


def shortened(attributes: dict[str, Any]) -> dict[str, Any]:
    """The attributes, with a digest in place of each large array or list."""
    return {
        key: _digest(value) if _entries(value) > MAX_WRITTEN else value for key, value in attributes.items()
    }


def _entries(value: Any) -> int:
    if isinstance(value, list | tuple) and value:
        return len(value) * _entries(value[0])
    return int(np.prod(value.shape)) if hasattr(value, "__array__") and hasattr(value, "shape") else 1


def _digest(value: Any) -> Digest:
    listed = isinstance(value, list | tuple)
    array = np.fromiter(value, object) if listed else np.ascontiguousarray(value)
    content = repr([_plain(item) for item in array]).encode() if array.dtype.hasobject else array.data
    return Digest(
        f"{' x '.join(map(str, array.shape))} entries, SHA-256 {hashlib.sha256(content).hexdigest()}"
    )


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value
