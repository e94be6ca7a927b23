"""The five kinds of claim, as decorators."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from hypothesis.strategies import SearchStrategy

from verify.engine.plot import Plot
from verify.errors import UsageError

Kind = Literal["always", "with_probability", "in_expectation", "symbolic", "growth"]
Role = Literal["result", "step", "variant"]
Given = Mapping[str, SearchStrategy[Any]]
Decorator = Callable[[Callable[..., Any]], "Claim"]


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How far to search: `instances` drawn and, for a statistical claim, `samples` spread over them.

    A confirmation draws as many samples again, or more. `given` overrides arguments, as a control does.
    """

    instances: int | None = None
    samples: int | None = None
    given: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if any(n is not None and not (isinstance(n, int) and n > 0) for n in (self.instances, self.samples)):
            raise UsageError("a budget's instances and samples must be whole numbers from 1")


class Options(TypedDict, total=False):
    """What every kind of claim takes. docs/claims.md describes them."""

    paper: str
    source: str
    reading: str
    note: str
    formula: str
    role: Role
    rests_on: Sequence[str]
    repairs: str | None
    control: Mapping[str, Any] | None
    budget: Budget
    deep: Budget | None
    learner: str | None
    on_learner: Budget | None
    plot: Callable[[np.random.Generator], Plot] | None


@dataclass(frozen=True, eq=False)
class Claim:
    """What the decorators return. Calling it calls the function. Its public attribute is `id`."""

    id: str
    kind: Kind
    function: Callable[..., Any] = field(repr=False)
    given: Given = field(repr=False)
    terms: Mapping[str, Any] = field(repr=False)  # What is particular to the kind, such as `failure`.
    paper: str = ""
    source: str = ""
    reading: str = ""
    note: str = ""
    formula: str = ""
    role: Role = "result"
    rests_on: Sequence[str] = ()
    repairs: str | None = None
    control: Mapping[str, Any] | None = None
    budget: Budget = Budget()
    deep: Budget | None = None
    learner: str | None = None
    on_learner: Budget | None = None
    plot: Callable[[np.random.Generator], Plot] | None = None

    @property
    def statement(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)


def always(id: str, given: Given | None = None, **options: Unpack[Options]) -> Decorator:
    """The comparison holds on every instance."""
    return _decorator(id, "always", given, {}, options)


def with_probability(
    id: str, given: Given | None = None, *, failure: Callable[..., float] | float, **options: Unpack[Options]
) -> Decorator:
    """On every instance, one draw `function(rng, ...)` fails with probability `failure` at most."""
    return _decorator(id, "with_probability", given, {"failure": failure}, options)


def in_expectation(
    id: str,
    given: Given | None = None,
    *,
    within: Callable[..., tuple[float, float]] | tuple[float, float],
    **options: Unpack[Options],
) -> Decorator:
    """On every instance, the left side lies `within` a range, and its mean is at most the right side."""
    return _decorator(id, "in_expectation", given, {"within": within}, options)


def symbolic(id: str, **options: Unpack[Options]) -> Decorator:
    """The comparison of sympy expressions holds for all values that their symbols' assumptions allow."""
    return _decorator(id, "symbolic", None, {}, options)


def growth(
    id: str,
    given: Given | None = None,
    *,
    horizons: tuple[int, int],
    below: float | None = None,
    above: float | None = None,
    **options: Unpack[Options],
) -> Decorator:
    """Between two horizons, a regret grows with an exponent `below`, or `above`, a limit.

    `function(rng, horizons, ...)` returns one draw of the regret at each. The exponent is the median of
    log(R2 / R1) / log(T2 / T1) over draws, each on a fresh instance.
    """
    if (below is None) == (above is None):
        raise UsageError(f"claim {id}: give exactly one of below and above")
    if len(horizons) != 2 or not 0 < horizons[0] < horizons[1]:
        raise UsageError(f"claim {id}: horizons must be two positive numbers, the smaller first")
    return _decorator(
        id, "growth", given, {"horizons": tuple(horizons), "below": below, "above": above}, options
    )


def _decorator(
    id: str, kind: Kind, given: Given | None, terms: dict[str, Any], options: Options
) -> Decorator:
    if not (isinstance(id, str) and re.fullmatch(r"[a-z0-9.-]{1,200}", id)):
        raise UsageError(f"the id {id!r} must be 1 to 200 lower-case letters, digits, dots and hyphens")
    if unknown := options.keys() - Options.__annotations__.keys():
        raise UsageError(f"claim {id}: there is no option {unknown.pop()!r}")
    rests_on = options.get("rests_on") or ()
    options["rests_on"] = (rests_on,) if isinstance(rests_on, str) else tuple(rests_on)

    def decorate(function: Callable[..., Any]) -> Claim:
        claim = Claim(id, kind, function, dict(given or {}), terms, **options)
        _validate(claim)
        # A claim that is made in a loop, or whose name is used again, must still be found.
        getattr(function, "__globals__", {}).setdefault("__claims__", []).append(claim)
        return claim

    return decorate


def _validate(claim: Claim) -> None:
    def require(fine: object, rule: str) -> None:
        if not fine:
            raise UsageError(f"claim {claim.id}: {rule}")

    texts = (
        claim.paper,
        claim.source,
        claim.reading,
        claim.note,
        claim.formula,
        claim.repairs,
        *claim.rests_on,
    )
    require(all(isinstance(text, str | None) for text in texts), "its descriptions and ids must be text")
    require(claim.role in ("result", "step", "variant"), "role must be result, step or variant")
    budgets = [budget for budget in (claim.budget, claim.deep, claim.on_learner) if budget is not None]
    require(all(isinstance(budget, Budget) for budget in budgets), "a budget must be a verify.Budget")
    require(isinstance(claim.control, Mapping | None), "control must be a dict of keyword arguments")
    for name, strategy in claim.given.items():
        require(isinstance(strategy, SearchStrategy), f"given[{name!r}] must be a Hypothesis strategy")
    names = {*claim.given, *claim.budget.given, *(["horizons"] if claim.kind == "growth" else [])}
    leading = [] if claim.kind in ("always", "symbolic") else ["rng"]
    extras = [
        (),
        claim.control or (),
        ["make"] if claim.learner else (),
        *(budget.given for budget in budgets),
    ]
    for extra in extras:
        try:
            inspect.signature(claim.function).bind(*leading, **dict.fromkeys([*names, *extra]))
        except TypeError as error:
            call = ", ".join([*leading, *sorted({*names, *extra})])
            require(False, f"its function cannot be called with ({call}): {error}")
