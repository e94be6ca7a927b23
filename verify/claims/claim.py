"""A claim, its kind, and the options that every kind takes."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, Literal, TypedDict, TypeVar

import numpy as np
from hypothesis.strategies import SearchStrategy

from verify.claims.plot import Plot
from verify.claims.results import Outcome, Witness
from verify.errors import UsageError

F = TypeVar("F", bound=Callable[..., Any])
TrialT = TypeVar("TrialT")  # A claim made ready to run. What that takes is the search's business.
Role = Literal["result", "step", "variant"]
Given = Mapping[str, SearchStrategy[Any]]
Decorator = Callable[[Callable[..., Any]], "Claim"]


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How far to search: `instances` drawn and, for a statistical claim, `samples` spread over them.

    A confirmation draws as many samples again, or more. `given` overrides arguments with values or
    strategies, as a control does. A number that is left out keeps the default of the claim's kind.

    >>> import verify
    >>> deep = verify.Budget(instances=50, given={"rounds": 100_000})
    """

    instances: int | None = None
    samples: int | None = None
    given: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if any(n is not None and not (isinstance(n, int) and n > 0) for n in (self.instances, self.samples)):
            raise UsageError("a budget's instances and samples must be whole numbers from 1")


@dataclass(frozen=True)
class Kind(Generic[TrialT]):
    """How claims of one form are tested. Each file in verify/kinds defines one, beside its decorator."""

    name: str  # Its decorator's, which saved audits record.
    search: Callable[[TrialT, Witness | None], Outcome]  # It tries the stored witness first.
    replay: Callable[[TrialT, Witness], Witness | str]  # The witness anew, or why it no longer refutes.
    instances: int = 1  # The default budget.
    samples: int = 0
    deepening: int = 5  # What the deep profile multiplies the budget by.
    leading: tuple[str, ...] = ()  # The function's positional arguments, such as "rng".
    supplied: tuple[str, ...] = ()  # Keyword arguments that the kind itself passes, such as "horizons".
    refutes: bool = True  # False if its witness is only evidence, as for a rate.


class Options(TypedDict, total=False):
    """Options of every kind of claim:

    control: A false twin, as arguments to override with values or strategies: `{"scale": 0.5}`. Unless
        the same search refutes the twin, the verdict is inconclusive.
    control_statement: That twin in words, for the report: "The same with half the radius."
    budget: How far to search, as `verify.Budget(instances=, samples=)`. The default suits a function
        that takes microseconds, so lower it for one that simulates.
    deep: The `verify.Budget` under the deep profile. By default, a multiple of `budget`.
    paper: The work that makes the claim. The report groups by it.
    source: The place in that work, such as "Theorem 2". Results that share one make one theorem.
    reading: How you read the statement, where it leaves room.
    note: A remark on the verdict.
    formula: The statement in LaTeX, which the report typesets.
    notation: What the symbols mean, as {LaTeX: definition}. The report lists them once for each paper.
    role: "result" (the default), "step" of a proof, or "variant" that the source does not claim.
    rests_on: The ids of the steps of its proof. The report shows which of them break.
    repairs: The id of the false claim that this one mends.
    learner: The algorithm that it is a guarantee of, such as "ucb1". An audit that is given a learner
        for that algorithm passes its factory as the argument `make`.
    on_learner: The `verify.Budget` when such a learner stands in.
    plot: A function of `rng` that returns a `verify.Plot`, for the report.
    """

    paper: str
    source: str
    reading: str
    note: str
    formula: str
    notation: Mapping[str, str] | None
    role: Role
    rests_on: Sequence[str]
    repairs: str | None
    control: Mapping[str, Any] | None
    control_statement: str
    budget: Budget
    deep: Budget | None
    learner: str | None
    on_learner: Budget | None
    plot: Callable[[np.random.Generator], Plot] | None


@dataclass(frozen=True, eq=False)
class Claim:
    """What `always` and the other decorators return. Pass it to `verify.audit` for a verdict.

    Calling it calls the decorated function. Its public attributes are `id`, `statement` (the docstring),
    and the options that describe it: `paper`, `source`, `reading`, `note`, `formula`, `role`, `rests_on`,
    `repairs` and `learner`.

    >>> import verify
    >>> (claim,) = verify.find_claims("hcb.thm2")
    >>> claim.source
    'Theorem 2'
    """

    id: str
    kind: Kind[Any] = field(repr=False)
    function: Callable[..., Any] = field(repr=False)
    given: Given = field(repr=False)
    terms: Mapping[str, Any] = field(repr=False)  # What is particular to the kind, such as `failure`.
    module: str = field(default="", repr=False)  # Where it was declared.
    paper: str = ""
    source: str = ""
    reading: str = ""
    note: str = ""
    formula: str = ""
    notation: Mapping[str, str] | None = None
    role: Role = "result"
    rests_on: Sequence[str] = ()
    repairs: str | None = None
    control: Mapping[str, Any] | None = None
    control_statement: str = ""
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


def takes_options(decorator: F) -> F:
    """Show the shared options in a kind's `help()` and signature, where editors and shells look."""
    signature, keyword = inspect.signature(decorator), inspect.Parameter.KEYWORD_ONLY
    own = [parameter for parameter in signature.parameters.values() if parameter.name != "options"]
    shared = [
        inspect.Parameter(name, keyword, default=getattr(Claim, name)) for name in Options.__annotations__
    ]
    vars(decorator)["__signature__"] = signature.replace(parameters=[*own, *shared])
    decorator.__doc__ = "\n\n".join(inspect.cleandoc(part.__doc__ or "") for part in (decorator, Options))
    return decorator


def declare(
    id: str, kind: Kind[Any], given: Given | None, terms: dict[str, Any], options: Options
) -> Decorator:
    """The decorator that makes a function a claim of this kind."""
    if not (isinstance(id, str) and re.fullmatch(r"[a-z0-9.-]{1,200}", id)):
        raise UsageError(f"the id {id!r} must be 1 to 200 lower-case letters, digits, dots and hyphens")
    if unknown := options.keys() - Options.__annotations__.keys():
        raise UsageError(f"claim {id}: there is no option {unknown.pop()!r}")
    rests_on = options.get("rests_on") or ()
    options["rests_on"] = (rests_on,) if isinstance(rests_on, str) else tuple(rests_on)

    def decorate(function: Callable[..., Any]) -> Claim:
        home = _declaring_module(function)
        claim = Claim(id, kind, function, dict(given or {}), terms, home.get("__name__", ""), **options)
        _validate(claim)
        # A claim that is made in a loop, or whose name is used again, must still be found.
        home.setdefault("__claims__", []).append(claim)
        return claim

    return decorate


def _declaring_module(function: Callable[..., Any]) -> dict[str, Any]:
    """The globals of the function, beneath any decorators of its own and `functools.partial`."""
    function = inspect.unwrap(function)
    return (
        _declaring_module(function.func)
        if isinstance(function, partial)
        else getattr(function, "__globals__", {})
    )


def _validate(claim: Claim) -> None:
    def require(fine: object, rule: str) -> None:
        if not fine:
            raise UsageError(f"claim {claim.id}: {rule}")

    require(
        isinstance(claim.notation, Mapping | None), "notation must be a dict of symbols and their meanings"
    )
    texts = (
        claim.control_statement,
        *(text for entry in (claim.notation or {}).items() for text in entry),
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
    names = {*claim.given, *claim.budget.given, *claim.kind.supplied}
    leading = claim.kind.leading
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
