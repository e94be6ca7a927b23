"""A user's class in the compiled loop."""

import copyreg
import sys
from functools import cache
from typing import Any, TypeVar

import numpy as np

from hcb.errors import InputError
from hcb.maths.arrays import Floats
from hcb.protocol.interface import Slot
from hcb.protocol.online import BOUNDS, COST_LOWER, LOWER, UPPER, Guest

T = TypeVar("T", bound=type)


def compiled(plain: T) -> T:
    """A version of the class `plain`, a learner or an `hcb.Custom` problem, that plays in the compiled loop.

    The run is the same as the plain class's, with the same random numbers. `__init__` runs in Python and may
    do anything. The other methods may use numbers, NumPy arrays, lists, the generator, helper functions and
    helper objects. If they cannot be compiled, the first run raises InputError with the line at fault.

    >>> import hcb
    >>> @hcb.compiled
    ... class RoundRobin:
    ...     def __init__(self, spec, rng):
    ...         self.arms, self.t = spec.arms, 0
    ...     def select(self, context):
    ...         return self.t % self.arms
    ...     def update(self, context, arm, reward):
    ...         self.t += 1
    >>> float(hcb.simulate(RoundRobin, hcb.Bandit([0.0, 1.0]), 1_000_000, 0).regret[-1])
    500000.0
    """
    if not isinstance(plain, type):
        raise InputError(f"hcb.compiled takes a class, not {plain!r}: apply it to the class that this builds")
    if "_hcb_compiled" in vars(plain):
        return plain
    names = {name: getattr(plain, name) for name in ("__module__", "__qualname__", "__doc__")}
    members = {**names, "__slots__": (), "_hcb_compiled": True, "__reduce_ex__": _reduce}
    return type(plain)(plain.__name__, (plain,), members)


def _reduce(self: Any, protocol: int) -> Any:
    """After `Fast = compiled(Plain)`, pickle finds only Plain under the name that they share."""
    fast: type[Any] = next(kind for kind in type(self).__mro__ if "_hcb_compiled" in vars(kind))
    recipe, plain = super(fast, self).__reduce_ex__(max(protocol, 2)), fast.__bases__[0]
    named = getattr(sys.modules.get(plain.__module__), plain.__qualname__, None) is plain
    renamed = named and type(self) is fast and recipe[0] is copyreg.__newobj__  # type: ignore[attr-defined]
    return (_new, (plain,), *recipe[2:]) if renamed else recipe


def _new(plain: type) -> Any:
    return object.__new__(_shared(plain))


_shared = cache(compiled)


class Host:
    """Does for a compiled learner what `Guest` does for a plain one, and is compiled with it.

    The attributes that hold functions fit it to the problem. Their docstrings serve as messages.
    Its errors need none, since Python plays that round again.
    """

    def __init__(self, guest: Guest, record: bool, played: int) -> None:
        self.learner, self.round, interface = guest.learner, played + 1, guest.interface
        slot = interface.action
        self.action, self.low, self.high = (
            np.zeros(slot.shape or 1, slot.dtype),
            float(slot.low),
            float(slot.high),
        )
        self.whole, self.read = slot.dtype is int, _array if slot.shape else _boxed if slot.boxed else _number
        self.show_context = interface.show_context
        self.show_action, self.show_feedback = _shown(slot), _shown(interface.feedback)
        self.table, exposes = guest.table.copy(), guest.exposes if record else []
        self.room = _tree_room if interface.family == "hierarchical" else _whole_room
        self.upper, self.lower, self.costs = (
            fill if name in exposes else _nothing
            for name, fill in zip(BOUNDS, (_upper, _lower, _costs), strict=True)
        )

    def select(self, context: Any) -> Any:
        """a learner without select(context)"""
        return self.read(self, self.learner.select(self.show_context(context)))

    def update(self, context: Any, action: Any, feedback: Any) -> None:
        """a learner without update(context, action, feedback)"""
        action, feedback = self.show_action(action), self.show_feedback(feedback)
        self.learner.update(self.show_context(context), action, feedback)
        self.round += 1

    def bounds(self, context: Any) -> Floats:
        self.table.fill(np.nan)
        self.upper(self, context)
        self.lower(self, context)
        self.costs(self, context)
        return self.table


def _put(host: Host, place: int, given: Any) -> None:
    """a select whose action is not made of numbers, or of too many"""
    value = float(given)
    if not (host.low <= value <= host.high and abs(value) < 2.0**53) or (host.whole and value != int(value)):
        raise ValueError
    host.action.flat[place] = value


def _number(host: Host, given: Any) -> Any:
    _put(host, 0, given)
    return host.action[0]


def _boxed(host: Host, given: Any) -> Any:
    _put(host, 0, given)
    return host.action


def _array(host: Host, given: Any) -> Any:
    """a select whose action is not an array or a list of numbers"""
    values = np.asarray(given)
    if values.shape != host.action.shape:
        raise ValueError
    for place, value in enumerate(values.flat):
        _put(host, place, value)
    return host.action


def _shown(slot: Slot) -> Any:
    return slot.unpack or (_copy if slot.shape else _first if slot.boxed else _itself)


def _copy(value: Any) -> Any:
    return value.copy()


def _first(value: Any) -> Any:
    return value[0]


def _itself(value: Any) -> Any:
    return value


def _whole_room(table: Floats, context: Any) -> Floats:
    return table


def _tree_room(table: Floats, tree: Any) -> Floats:
    return table[:, : len(tree.parents)]


def _nothing(host: Host, context: Any) -> None:
    pass


def _upper(host: Host, context: Any) -> None:
    _fill(host.room(host.table, context)[UPPER], host.learner.upper_bounds(host.show_context(context)))


def _lower(host: Host, context: Any) -> None:
    _fill(host.room(host.table, context)[LOWER], host.learner.lower_bounds(host.show_context(context)))


def _costs(host: Host, context: Any) -> None:
    _fill(host.room(host.table, context)[COST_LOWER:], host.learner.cost_bounds(host.show_context(context)))


def _fill(room: Floats, given: Any) -> None:
    """bounds that are not an array or a list of numbers"""
    values = np.asarray(given)
    if values.size != room.size or (values.ndim == room.ndim and values.shape != room.shape):
        raise ValueError
    for place, value in enumerate(values.flat):
        room.flat[place] = value
