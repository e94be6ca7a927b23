"""What passes between a problem and a learner, and how it crosses from Python into compiled code."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, Literal

import numpy as np

from hcb.errors import InputError
from hcb.protocol.inputs import integer, integers, real, reals

Rewards = Literal["binary", "unit", "real"]
REWARDS = "binary", "unit", "real"  # Each includes those before it.
REFUSAL = {
    kind: f"accepts only rewards {words}, but this problem gives others"
    for kind, words in (("binary", "of 0 or 1"), ("unit", "in [0, 1]"))
}


def rewards_of(values: Any) -> Rewards:
    """The narrowest kind of rewards that includes all of `values`."""
    if np.all((values == 0) | (values == 1)):
        return "binary"
    return "unit" if np.all((values >= 0) & (values <= 1)) else "real"


def require_rewards(learner: str, accepted: Rewards, given: Rewards) -> None:
    if REWARDS.index(given) > REWARDS.index(accepted):
        raise InputError(f"{learner} {REFUSAL[accepted]}")


@dataclass(frozen=True)
class Slot:
    """The form of an action or of feedback."""

    shape: tuple[int, ...]
    dtype: type[int] | type[float]
    low: float = -math.inf
    high: float = math.inf
    boxed: bool = False  # A number to Python, and an array of one to compiled code.
    unpack: Callable[[Any], Any] | None = None  # Turns compiled code's array into what a learner sees.

    def read(self, key: str, given: Any) -> Any:
        """Check a value from Python, and give it the type that compiled code takes."""
        if isinstance(given, bool | np.bool_) and self.dtype is float:
            given = float(given)
        if not self.shape:
            number: Any = integer if self.dtype is int else real
            value = number(key, given, self.low, self.high)
            return np.array([value]) if self.boxed else value
        if isinstance(given, set | frozenset):
            given = sorted(given)
        convert = integers if self.dtype is int else reals
        array = convert(key, given, len(self.shape), low=self.low, high=self.high)
        if array.shape != self.shape:
            raise InputError(f"{key} has shape {array.shape}, not {self.shape}")
        return array.copy()

    def show(self, value: Any) -> Any:
        """A copy of compiled code's value, for Python to keep."""
        if self.unpack:
            return self.unpack(value)
        if self.shape:
            return np.array(value, self.dtype)
        return self.dtype(value[0] if self.boxed else value)


def _unchanged(context: Any) -> Any:
    return context


@dataclass(frozen=True)
class Interface:
    """The protocol of one family of problems, at the sizes of one spec."""

    family: str
    action: Slot
    feedback: Slot
    valid: Callable[[Any, Any], bool]  # Of a context and an action, both in compiled form.
    expects: str  # What a valid action is, for messages.
    read_context: Callable[[Any], Any] = lambda context: None
    show_context: Callable[[Any], Any] = _unchanged

    def __reduce__(self) -> Any:
        return vars(self)["recipe"]

    def read_action(self, context: Any, given: Any) -> Any:
        action = self.action.read("action", given)
        if not self.valid(context, action):
            raise InputError(f"action {np.asarray(given).tolist()} is not {self.expects}")
        return action


def shared(build: Callable[..., Interface]) -> Callable[..., Interface]:
    """Build an interface once for each size, and let it be pickled as that call."""

    @lru_cache
    @wraps(build)
    def cached(*sizes: int | None) -> Interface:
        interface = build(*sizes)
        vars(interface)["recipe"] = cached, sizes
        return interface

    return cached
