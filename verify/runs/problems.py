"""The problem of a run: found by its name, carried to workers, and described in the result."""

import dataclasses
import hashlib
import io
import os
import pickle
from collections.abc import Mapping
from typing import Any

import cloudpickle
import numpy as np

import hcb
from hcb.jit.classes.reach import Reach
from hcb.problems.kinds import family_of
from hcb.simulation import require_problem
from verify.errors import UsageError
from verify.execution.loading import Code, Named, load_code
from verify.runs.result import plain


@dataclasses.dataclass(frozen=True)
class Loaded:
    """A problem, and the user's code that it came from. A worker loads that code before the problem."""

    problem: hcb.Problem
    code: Code | None = None

    def __reduce__(self) -> Any:
        if self.code is None or not isinstance(self.problem, hcb.Custom):
            return Loaded, (self.problem,)
        return _revive, (self.code, self.code.module().__name__, cloudpickle.dumps(self.problem))


def _revive(code: Code, name_then: str, pickled: bytes) -> Loaded:
    name_now = code.module().__name__  # It depends on the folder, which differs on another machine.

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return super().find_class(name_now if module == name_then else module, name)

    return Loaded(Unpickler(io.BytesIO(pickled)).load(), code)


def load(source: hcb.Problem | str | os.PathLike[str], settings: Mapping[str, Any]) -> Loaded:
    """The settings may replace an episode's `steps`, or a `discount`."""
    problem: Any = source
    code, (place, _, name) = None, str(source).rpartition(":") if isinstance(source, str) else ("", "", "")
    if place.lower().endswith(".py"):
        try:
            problem = Named(str(source), code := load_code(place)).target()
        except AttributeError:
            raise UsageError(f"{place} has nothing called {name!r}") from None
    elif isinstance(source, str | os.PathLike):
        # On other kinds of problem, `discount` may be a parameter of the learner.
        discount = settings.get("discount") if is_from_gym(source) else None
        problem = hcb.load_problem(source, steps=settings.get("steps"), discount=discount)
    require_problem(problem)
    key = family_of(problem).adjustable
    if key in settings and not np.array_equal(settings[key], getattr(problem, key)):
        problem = dataclasses.replace(problem, **{key: settings[key]})
    return Loaded(problem, code)


def is_from_gym(source: object) -> bool:
    """Of a problem, or of its name."""
    return str(getattr(source, "source", source if isinstance(source, str) else "")).startswith("gym:")


def describe(problem: hcb.Problem) -> dict[str, Any]:
    """What a result keeps of a problem. Two problems that could play differently differ here."""
    if not isinstance(problem, hcb.Custom | hcb.Table):
        return problem.to_dict()
    record: dict[str, Any] = plain(problem._record())
    if isinstance(problem, hcb.Custom):
        code = Reach([problem], ["arms", "dim", "features", problem._draws, "regret"]).code
        record["code"] = hashlib.sha256(repr(code).encode()).hexdigest()[:16]
        del record["file"]
    return record


def size(problem: hcb.Problem) -> int:
    """About how many bytes it takes to send."""
    return sum(getattr(value, "nbytes", 0) for value in vars(problem).values())
