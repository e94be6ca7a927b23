"""A claim, or its control, made ready to run: its strategies, budget and random numbers."""

import contextvars
import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping, Sized
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any, Literal

from hypothesis import strategies as st
from hypothesis.errors import UnsatisfiedAssumption

from hcb.jit import is_compiled
from verify.claims import encoding
from verify.claims.assumptions import Discard
from verify.claims.chains import links_in
from verify.claims.claim import Budget, Claim
from verify.claims.comparison import Comparison, Numeric, worst
from verify.claims.results import Origin, Statistics, Witness
from verify.errors import UsageError
from verify.execution.watchdog import within
from verify.proofs.verdicts import to_numbers
from verify.search.instances import drawing
from verify.search.instances.choices import Script
from verify.search.instances.copies import MUTABLE, copied, has_state, is_frozen
from verify.search.instances.drawing import Instance
from verify.search.instances.mutation import neighbour
from verify.search.instances.ranges import SearchedRange, SearchedRanges
from verify.search.instances.recall import DRAWN_WITH, Stale, recall

Profile = Literal["quick", "deep"]
Focus = Callable[[list[Comparison]], list[Comparison]]  # Of what a claim returns, the part that is judged.
PATIENCE = {"quick": 60, "deep": 900}  # Seconds for one call of a claim's function.
_REMEMBERED = 20_000  # Instances that are known not to be tried twice. Memory is flat beyond that.


@dataclass(frozen=True)
class Conditions:
    """All that a result depends on, beside the code."""

    seed: int = 0
    profile: Profile = "quick"
    alpha: float = 1e-8
    make: Any = None  # A user's learner, in place of the claim's algorithm.


class Chained(BaseException):
    """The claim returned a chain, whose links are to be judged one at a time."""


def unchained(comparisons: list[Comparison]) -> list[Comparison]:
    links = links_in(comparisons)
    if len(links) > len(comparisons):
        raise Chained
    return links


class Trial:
    def __init__(self, claim: Claim, origin: Origin, conditions: Conditions, control: bool) -> None:
        self.claim, self.origin, self.conditions, self.is_control = claim, origin, conditions, control
        self.instances = claim.budget.instances or claim.kind.instances
        self.samples = claim.budget.samples or claim.kind.samples
        self.given = dict(claim.given)
        self.fixed: dict[str, Any] = {
            name: claim.terms[name] for name in claim.kind.supplied if name in claim.terms
        }
        self._override(claim.budget.given)
        is_slow = conditions.make is not None and not is_compiled(conditions.make)
        if is_slow:
            self._spend(claim.on_learner or Budget())
        if conditions.make is not None:
            self.given.pop("make", None)
            self.fixed["make"] = conditions.make
        if conditions.profile == "deep":
            factor = claim.kind.deepening
            self.instances, self.samples = factor * self.instances, factor * self.samples
            if claim.deep and not is_slow:
                self._spend(claim.deep)
        if control:
            self._override(claim.control or {})
        self.focus: Focus = unchained
        self.current: Mapping[str, Any] = {}  # The instance in hand, for an error's message.
        self.rejected = 0  # Draws that the strategies' own filters refused.
        self._seen: set[int] = set()
        self._patience = PATIENCE[conditions.profile]
        self._ranges = SearchedRanges()
        self._signatures: dict[str, list[Mapping[str, inspect.Parameter]]] = {}
        self._counted: Instance | None = None  # A statistical claim calls one instance many times over.
        self._mutable: list[str] = []  # Which of its arguments a call could change.
        self._recalled: tuple[Instance, Witness] | None = None

    def focused(self, focus: Focus, share: float = 1.0) -> "Trial":
        """A fresh trial of a part of what the claim returns, with that share of alpha."""
        conditions = replace(self.conditions, alpha=share * self.conditions.alpha)
        trial = Trial(self.claim, self.origin, conditions, self.is_control)
        trial.instances, trial.samples, trial.focus, trial._ranges = (
            self.instances,
            self.samples,
            focus,
            self._ranges,
        )
        return trial

    def seed(self, *purpose: object) -> int:
        """Independent random numbers for each purpose. It fits the 53 bits that every JSON reader keeps."""
        key = repr((self.conditions.seed, self.claim.id, self.is_control, *purpose))
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:8]) >> 11

    def independent_draws(self, attempts: int, far: bool = False) -> Iterator[Instance]:
        random = Random(self.seed("instances"))
        for _ in range(attempts):
            if instance := self.redraw({}, random, far):
                yield instance
            else:
                self.rejected += 1

    def distinct_draws(self, met: Sized, wanted: int, far: bool = False) -> Iterator[Instance]:
        """Fresh instances, until `met` holds `wanted`. Those that the caller cannot use cost no budget."""
        drawn, repeats = 0, 0
        self._seen.clear()
        for instance in self.independent_draws(10 * self.instances, far):
            drawn += 1
            repeats = 0 if self.is_new(instance) else repeats + 1
            if repeats > 200 + 3 * len(self._seen):  # The strategies have nothing more to offer.
                break
            if not repeats:
                yield instance
            if len(met) >= wanted:
                break
        if 3 * len(self._seen) < min(drawn, 3 * _REMEMBERED):  # What the filters let through was all drawn.
            self.rejected = 0

    def is_new(self, instance: Instance) -> bool:
        """Whether the search in hand has yet to meet it. From now on it has."""
        new = instance.key not in self._seen
        if len(self._seen) < _REMEMBERED:
            self._seen.add(instance.key)
        return new

    def candidates(
        self, met: Sized, leaders: Callable[[], list[Instance]], far: bool = False
    ) -> Iterator[Instance]:
        """Distinct instances: fresh ones, and for the last quarter of the budget neighbours of the `leaders`.

        `met` holds those that the caller could use so far. The others cost no budget, up to 10 times it.
        """
        climbs, random = self.instances // 4, Random(self.seed("neighbours"))
        yield from self.distinct_draws(met, self.instances - climbs, far)
        for _ in range(2 * climbs if met else 0):
            if len(met) >= self.instances:
                break
            near = self.redraw(neighbour(random.choice(leaders()), random), random)
            if near is not None and self.is_new(near):
                yield near

    def redraw(self, script: Script, random: Random | None = None, far: bool = False) -> Instance | None:
        self.current = {}
        return within(self._patience, partial(drawing.draw, self.given, script, random, far))

    def recall(self, witness: Witness) -> Instance | None:
        """The witness's instance, if the claim's domain can be shown to hold it still."""
        try:
            return self.restore(witness)
        except (Stale, UsageError, TimeoutError):
            return None

    def restore(self, witness: Witness) -> Instance:
        """The witness's instance, for a replay. Raises Stale if the claim no longer covers it."""
        self.current = {}
        instance = within(self._patience, partial(recall, self.given, witness))
        self._recalled = None if instance.choices else (instance, witness)
        return instance

    def ranges(self) -> dict[str, SearchedRange]:
        """For each argument, what was declared, and what the calls so far have covered."""
        return self._ranges.summary(self.given)

    def call(self, instance: Instance, *leading: Any, function: Callable[..., Any] | None = None) -> Any:
        """The claim's function on an instance. It gets copies or new objects, since it may change them."""
        values, is_new = instance.values, instance is not self._counted
        mutable = [k for k, v in values.items() if not is_frozen(v)] if is_new else self._mutable
        if mutable:
            values = self._untouched(instance, mutable)
        self.current = instance.values
        # In a context of its own, so that its np.seterr does not reach our arithmetic.
        run = contextvars.copy_context().run
        try:
            call = partial(run, function or self.claim.function, *leading, **self.fixed, **values)
            returned = within(self._patience, call)
        except UnsatisfiedAssumption:
            raise Discard from None
        if is_new:
            self._counted, self._mutable = instance, mutable
            self._ranges.add(instance.values)
        return returned

    def compare(
        self,
        instance: Instance,
        *leading: Any,
        function: Callable[..., Any] | None = None,
        part: int | None = None,
    ) -> Numeric:
        """The worst comparison in focus, or that `part` of them. Its size is 0 if it compared nothing."""
        returned = self.call(instance, *leading, function=function)
        if type(returned) is Numeric and self.focus is unchained:
            return returned
        parts = self.focus(comparisons_in(returned))
        parts = parts if part is None else [parts[part]]
        return within(self._patience, lambda: worst([to_numbers(comparison) for comparison in parts]))

    def term(self, name: str, values: Mapping[str, Any]) -> Any:
        """`failure` or `within`: a constant, or a function of any of the claim's arguments."""
        term, self.current = self.claim.terms[name], values
        if not callable(term):
            return term
        if name not in self._signatures:
            self._signatures[name] = [inspect.signature(f).parameters for f in (self.claim.function, term)]
        own, wanted = self._signatures[name]
        known = {
            **{p.name: p.default for p in own.values() if p.default is not p.empty},
            **self.fixed,
            **values,
        }
        takes_all = any(p.kind is p.VAR_KEYWORD for p in wanted.values())
        arguments = {key: value for key, value in known.items() if takes_all or key in wanted}
        return within(self._patience, partial(term, **arguments))

    def witness(self, instance: Instance, found: Numeric, statistics: Statistics | None = None) -> Witness:
        details = found.details() if callable(found.details) else found.details
        stored = self._stored(instance)  # Its old choices may be all that can draw it again.
        return Witness(
            claim=self.claim.id,
            origin=self.origin,
            statement=self.claim.statement,
            control=self.is_control,
            profile=self.conditions.profile,
            instance=encoding.encode(instance.values),
            relation=found.relation,
            left=encoding.encode(found.left),
            right=encoding.encode(found.right),
            index=None if found.index is None else list(found.index),
            details=encoding.for_reading(details or {}),
            statistics=statistics,
            choices=stored.choices if stored else encoding.encode(instance.script),
            drawn_with=stored.drawn_with if stored else DRAWN_WITH,
        )

    def _stored(self, instance: Instance) -> Witness | None:
        return self._recalled[1] if self._recalled and self._recalled[0] is instance else None

    def _untouched(self, instance: Instance, mutable: list[str]) -> dict[str, Any]:
        values = instance.values
        if any(has_state(values[name]) for name in mutable):
            if stored := self._stored(instance):
                values = recall(self.given, stored).values
            elif instance.choices:
                values = (self.redraw(instance.script) or instance).values
        return values | {name: copied(values[name]) for name in mutable if isinstance(values[name], MUTABLE)}

    def _spend(self, budget: Budget) -> None:
        self.instances, self.samples = budget.instances or self.instances, budget.samples or self.samples
        self._override(budget.given)

    def _override(self, overrides: Mapping[str, Any]) -> None:
        for name, value in overrides.items():
            if isinstance(value, st.SearchStrategy) or name in self.given:
                self.given[name] = value if isinstance(value, st.SearchStrategy) else st.just(value)
                self.fixed.pop(name, None)
            else:
                self.fixed[name] = value


def comparisons_in(returned: Any) -> list[Comparison]:
    found = list(returned) if isinstance(returned, list | tuple) else [returned]
    for item in found:
        if not isinstance(item, Comparison):
            raise TypeError(f"the claim returned {type(item).__name__}, not at_most, equal or big_o")
    return found


def too_few(met: int, discarded: int, wanted: int) -> bool:
    """Whether the assumptions left too little of the search for its silence to mean anything."""
    return met == 0 or (met < wanted / 20 and discarded > 20 * met and met + discarded >= wanted)
