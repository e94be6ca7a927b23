"""A claim, its kind, and the options that every kind takes."""

import inspect
import re
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any, Generic, Literal, TypedDict, TypeVar, get_args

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
        for name in ("instances", "samples"):
            if (count := getattr(self, name)) is None:
                continue
            if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < 1:
                raise UsageError("a budget's instances and samples must be whole numbers from 1")
            object.__setattr__(self, name, int(count))
        if not _is_by_name(self.given):
            raise UsageError("a budget's given must be a dict of keyword arguments")


@dataclass(frozen=True)
class Paper:
    """A work's `title`, and the `reading` of it on which all your verdicts rest, for the option `paper`.

    The report states that reading once, above the verdicts.

    >>> import verify
    >>> PAPER = verify.Paper("A. Author, A Bandit", reading="We take all logarithms to be natural.")
    """

    title: str
    reading: str = ""

    def __post_init__(self) -> None:
        if not _is_text(self.title, self.reading):
            raise UsageError("a paper's title and reading must be text")


def _is_by_name(value: object) -> bool:
    return isinstance(value, Mapping) and all(isinstance(name, str) for name in value)


def _is_text(*values: object) -> bool:
    return all(isinstance(value, str) for value in values)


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
    paper: The work that makes the claim, as its title or a `verify.Paper`. The report groups by it.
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

    paper: str | Paper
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
    budget: Budget | None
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
    facts: Mapping[str, int] = field(default_factory=dict, repr=False)  # Added to any result's evidence.
    paper: str = ""
    paper_reading: str = ""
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
    if not (given is None or _is_by_name(given)):
        raise UsageError(
            f'claim {id}: given must name a strategy for each argument, as {{"x": st.floats(0, 1)}}'
        )
    chosen = _read_options(id, options)

    def decorate(function: Callable[..., Any]) -> Claim:
        if not callable(function):
            raise UsageError(f"claim {id}: it must decorate a function, not {type(function).__name__}")
        home = _declaring_module(function)
        claim = Claim(id, kind, function, dict(given or {}), terms, home.get("__name__", ""), **chosen)
        _validate(claim)
        # A claim that is made in a loop, or whose name is used again, must still be found.
        home.setdefault("__claims__", []).append(claim)
        return claim

    return decorate


_Rule = tuple[Callable[[Any], bool], str]  # A test, and what passes it.
_TEXT: _Rule = _is_text, "text"
_BUDGET: _Rule = lambda value: isinstance(value, Budget), "a verify.Budget"
_RULES: dict[str, _Rule] = {  # Any other option is text.
    "notation": (
        lambda value: _is_by_name(value) and _is_text(*value.values()),
        "a dict of symbols and their meanings",
    ),
    "role": (lambda value: _is_text(value) and value in get_args(Role), "result, step or variant"),
    "rests_on": (lambda value: isinstance(value, tuple) and _is_text(*value), "a list of ids, as text"),
    "control": (_is_by_name, "a dict of keyword arguments"),
    "budget": _BUDGET,
    "deep": _BUDGET,
    "on_learner": _BUDGET,
    "plot": (callable, "a function of rng that returns a verify.Plot"),
}


def _read_options(id: str, options: Options) -> dict[str, Any]:
    """An option that is None keeps its default."""
    chosen: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if isinstance(paper := chosen.get("paper"), Paper):
        chosen |= {"paper": paper.title, "paper_reading": paper.reading}
    if isinstance(steps := chosen.get("rests_on"), Iterable):
        chosen["rests_on"] = (steps,) if isinstance(steps, str) else tuple(steps)
    for name, value in chosen.items():
        is_fine, wanted = _RULES.get(name, _TEXT)
        if not is_fine(value):
            raise UsageError(f"claim {id}: {name} must be {wanted}, not {reprlib.repr(value)}")
    return chosen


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

    budgets = [budget for budget in (claim.budget, claim.deep, claim.on_learner) if budget is not None]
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
