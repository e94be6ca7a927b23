"""The two adapters between compiled and ordinary Python learners."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from hcb.errors import InputError, LearnerError
from hcb.maths.arrays import Floats
from hcb.protocol.interface import Interface, Rewards, require_rewards, rewards_of
from hcb.protocol.spec import Spec, describes

# The rows of a kernel's `bounds`. A kernel has the first one, two or four.
UPPER, LOWER, COST_LOWER, COST_UPPER = range(4)
BOUNDS: dict[str, Any] = {
    "upper_bounds": UPPER,
    "lower_bounds": LOWER,
    "cost_bounds": slice(COST_LOWER, COST_UPPER + 1),
}
_NAMES = tuple(BOUNDS)


class Learner(Protocol):
    """What `simulate` plays. `upper_bounds`, `lower_bounds` and `cost_bounds` are optional extras."""

    def select(self, context: Any, /) -> Any: ...
    def update(self, context: Any, action: Any, feedback: Any, /) -> Any: ...


Factory = Callable[..., Learner]  # make(spec, rng, **parameters)


class Online:
    """A built-in algorithm as an ordinary object: it checks what comes in, and copies what goes out.

    The `kernel` is the algorithm itself, a compiled NamedTuple with `select`, `update` and `bounds`.
    """

    def __init__(
        self, kernel: Any, spec: Spec, interface: Interface, exposes: int = 0, rewards: Rewards = "real"
    ) -> None:
        """`exposes` counts the names in BOUNDS that the kernel's `bounds` fills. It accepts `rewards`."""
        self._kernel, self._spec, self._interface, self._rewards = kernel, spec, interface, rewards
        self._exposes = _NAMES[:exposes]

    def select(self, context: Any = None) -> Any:
        return self._interface.action.show(self._kernel.select(self._interface.read_context(context)))

    def update(self, context: Any, action: Any, feedback: Any) -> None:
        context = self._interface.read_context(context)
        action = self._interface.read_action(context, action)
        feedback = self._interface.feedback.read("feedback", feedback)
        if self._rewards != "real":
            require_rewards("this learner", self._rewards, rewards_of(feedback))
        self._kernel.update(context, action, feedback)

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_exposes", ()):
            return lambda context=None: self._bounds(context)[BOUNDS[name]].copy()
        if name == "q_values" and hasattr(self._kernel, name):
            return self._kernel.q_values
        if name == "fallbacks" and hasattr(self._kernel, name):
            return int(self._kernel.fallbacks[0])
        raise AttributeError(f"this learner has no {name!r}")

    def _fits(self, spec: Spec, known: Mapping[str, Any], interface: Interface) -> bool:
        """Whether the kernel was built for such a problem, and so can run on it without checks."""
        same = self._interface is interface or all(
            getattr(self._interface, part) == getattr(interface, part)
            for part in ("family", "action", "feedback")
        )
        return same and (self._spec is spec or describes(self._spec, known))

    def _bounds(self, context: Any) -> Any:
        return self._kernel.bounds(self._interface.read_context(context))


class Guest:
    """A user's learner as a kernel. It gets copies, so that it cannot change the problem."""

    def __init__(self, learner: Any, interface: Interface, scores: tuple[int, ...]) -> None:
        self.learner, self.interface, self.round = learner, interface, 1
        self.table = np.empty((COST_UPPER + 1, *scores))  # A round's tree may fill only part of it.
        self.exposes = [name for name in BOUNDS if callable(getattr(learner, name, None))]

    def select(self, context: Any) -> Any:
        action = self._call("select", context)
        try:
            return self.interface.read_action(context, action)
        except InputError as error:
            raise LearnerError(f"invalid action in round {self.round}: {error}") from None

    def update(self, context: Any, action: Any, feedback: Any) -> None:
        self._call(
            "update", context, self.interface.action.show(action), self.interface.feedback.show(feedback)
        )
        self.round += 1

    def bounds(self, context: Any) -> Floats:
        self.table.fill(np.nan)
        table = self.table[:, : len(context.parents)] if hasattr(context, "parents") else self.table
        for name in self.exposes:
            room, values = table[BOUNDS[name]], self._call(name, context)
            try:
                values = np.asarray(values).astype(float, copy=False)
            except (TypeError, ValueError):
                values = None
            if values is None or values.squeeze().shape != room.squeeze().shape:
                raise LearnerError(f"{name} must return numbers of shape {room.shape}")
            room[...] = values.reshape(room.shape)
        return self.table

    def _call(self, method: str, context: Any, *arguments: Any) -> Any:
        try:
            return getattr(self.learner, method)(self.interface.show_context(context), *arguments)
        except Exception as error:
            message = f"{method} raised {type(error).__name__} in round {self.round}: {error}"
            raise LearnerError(message) from error
