"""Call a user's code, so that whatever goes wrong in it becomes a `Fault`."""

import contextlib
import copy
import inspect
from collections.abc import Callable, Collection
from typing import Any

import cloudpickle
import numpy as np

import hcb
from hcb.protocol.spec import parameters_of
from verify.conformance.decisions import Array, Game, Round
from verify.execution.tracebacks import explain
from verify.execution.watchdog import Hung, Interrupted, announce, within

FIRST_PATIENCE = 30.0  # Seconds for a learner's first call of each method, which may compile it.
PATIENCE = 10.0
ROUNDING = 1e-4  # In a sum of probabilities, as of a thousand in float32.


class Fault(Exception):
    """The code broke the protocol. The message completes "In round 3, ..."."""


class Hang(Fault):
    """A fault that is too slow to provoke twice."""


class Guarded:
    """A learner that gets copies of everything, and whose answers are checked."""

    def __init__(
        self, make: Callable[..., Any], game: Game, seed: int, who: str = "learner", stream: int = 1
    ) -> None:
        self.make, self.game, self.who, self.round, self.called = make, game, who, 1, set[str]()
        self.seed = [seed, stream]
        self.learner = self.build(*self.seed)

    def build(self, *seed: int) -> Any:
        spec, rng = hcb.Spec(**vars(self.game.spec)), np.random.default_rng(seed)
        return self.call("factory", lambda: self.make(spec, rng))

    def restore(self) -> None:
        """Go on with a new learner, as after a restart."""
        if self.has("save") and self.has("load"):
            state = self.call("save", lambda: self.learner.save())
            self.learner = self.build(*self.seed, self.round)
            self.call("load", lambda: self.learner.load(state))
        else:
            trip = "pickle round trip (it has no save and load)"
            self.learner = self.call(trip, lambda: cloudpickle.loads(cloudpickle.dumps(self.learner)))

    def has(self, method: str) -> bool:
        return bool(self.call("__getattr__", lambda: callable(getattr(self.learner, method, None))))

    def takes(self, method: str, arguments: int) -> bool:
        """A method of that name with other arguments is the learner's own business."""
        if not self.has(method):
            return False
        try:
            inspect.signature(getattr(self.learner, method)).bind(*range(arguments))
        except TypeError:
            return False
        except ValueError:  # An extension type that does not state its signature.
            pass
        return True

    def select(self, context: Any) -> Any:
        def read() -> Any:
            given = self.learner.select(copy_of(context))
            return given if isinstance(given, list | tuple | set | frozenset) else np.asarray(given)

        return self.valid(context, self.call("select", read))

    def valid(self, context: Any, given: Any) -> Any:
        try:
            if getattr(given, "shape", None) == ():
                given = given.item()
            action = self.game.action.read("action", given)
        except hcb.InputError as error:
            raise Fault(f"the {self.who}'s select returned an invalid action: {error}") from None
        if objection := self.game.objection(Round(context, action)):
            raise Fault(f"the {self.who}'s select returned an invalid action: {objection}")
        return action

    def update(self, context: Any, action: Any, feedback: Any) -> None:
        self.call("update", lambda: self.learner.update(copy_of(context), copy_of(action), copy_of(feedback)))

    def upper_bounds(self, context: Any) -> Array:
        shape, meant = self.game.read(context)
        scores = self.numbers("upper_bounds", [context], shape, *self.game.q_shapes)
        scores = scores if scores.shape == shape else scores.max(axis=-1)
        if np.isnan(scores[meant]).any():
            raise Fault(f"the {self.who}'s upper_bounds returned NaN")
        return scores

    def probabilities(self, context: Any) -> Array:
        p = self.numbers("probabilities", [context], self.game.read(context)[0])
        if not (p.min() >= -ROUNDING and abs(p.sum() - 1) <= max(ROUNDING, self.game.case["tolerance"])):
            shown = np.round(p[:10], 6).tolist()
            raise Fault(f"the {self.who}'s probabilities, {shown}, must be at least 0 and sum to 1")
        return np.maximum(p, 0)

    def q_values(self) -> Array:
        return self.numbers("q_values", [], (self.game.spec.states, self.game.spec.actions))

    def numbers(self, method: str, arguments: list[Any], *shapes: tuple[int, ...]) -> Array:
        given = self.call(method, lambda: np.array(getattr(self.learner, method)(*map(copy_of, arguments))))
        for shape in shapes:
            if given.dtype.kind in "iufO" and given.squeeze().shape == tuple(n for n in shape if n != 1):
                with contextlib.suppress(TypeError, ValueError):
                    return given.astype(float).reshape(shape)
        found = f"{given.dtype} of shape {given.shape}"
        raise Fault(f"the {self.who}'s {method} must return numbers of shape {shapes[0]}, not {found}")

    def call(self, method: str, work: Callable[[], Any]) -> Any:
        patience, name = PATIENCE if method in self.called else FIRST_PATIENCE, f"the {self.who}'s {method}"
        self.called.add(method)
        announce(patience, self.round, name)
        try:
            return within(patience, work)
        except Hung:
            raise Hang(f"{name} gave no answer within {patience:g} seconds") from None
        except (Fault, Interrupted):
            raise
        except BaseException as error:  # SystemExit, its own KeyboardInterrupt, and pytest's outcomes too.
            raise Fault(f"{name} raised {explain(error)}") from error
        finally:
            announce()


def bind(make: Callable[..., Any], names: Collection[str]) -> Callable[..., Any]:
    """The factory, given from the spec those of these parameters that it declares."""
    declared = [name for name in parameters_of(make) if name in names]
    return lambda spec, rng: make(
        spec, rng, **{name: getattr(spec, name) for name in declared if hasattr(spec, name)}
    )


def copy_of(value: Any) -> Any:
    if isinstance(value, hcb.Tree):
        return hcb.Tree(value.features.copy(), value.parents.copy())
    return copy.copy(value)
