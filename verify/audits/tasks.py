"""The work of an audit: one task for each selected claim."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from hcb.jit.cache import cache_folder
from verify.audits.judge import describe, judge, name_of
from verify.audits.selection import Entry, Selector, built_in, select
from verify.claims.results import Outcome, Record, Result
from verify.errors import UsageError
from verify.execution import neighbours
from verify.execution.loading import Named, load_learner
from verify.search.trial import Conditions, Profile


class Finished(Record):
    result: Result
    sources: dict[str, str]  # A digest of each of the user's modules that it may have run.


@dataclass(frozen=True)
class Task:
    entry: Entry
    conditions: Conditions
    stored: Result | None = None  # A baseline's result, whose witnesses are tried first.

    def __call__(self) -> Result:
        code, make, origin = self.entry.code, self.conditions.make, self.entry.origin
        origin = origin if make is None else origin.model_copy(update={"learner": name_of(make)})
        with contextlib.chdir(code.working_folder() if code else "."):
            return judge(self.entry.claim, origin, self.conditions, self.stored)

    def finish(self) -> Finished:
        with neighbours.recording() as sources:
            result = self()
        copies = str(cache_folder())  # Of files that were sent to a cluster, which the entry's code covers.
        return Finished(result=result, sources={k: v for k, v in sources.items() if not k.startswith(copies)})

    def failed(self, reason: str) -> Finished:
        outcome = Outcome("error", f"No result: {reason}.")
        return Finished(
            result=describe(self.entry.claim, self.entry.origin, self.conditions, outcome), sources={}
        )

    @property
    def is_from_files(self) -> bool:
        """Whether an edit to it would show. An object in memory may change from one audit to the next."""
        return self.entry.can_be_found and isinstance(self.conditions.make, Named | str | None)


def read_conditions(seed: int, profile: Profile, alpha: float) -> Conditions:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise UsageError(f"seed = {seed!r} must be a whole number from 0")
    if profile not in ("quick", "deep"):
        raise UsageError(f"profile = {profile!r} must be quick or deep")
    if not (isinstance(alpha, Real) and 1e-300 <= float(alpha) < 1):
        raise UsageError(f"alpha = {alpha!r} must lie between 1e-300 and 1")
    return Conditions(int(seed), profile, float(alpha))


def plan(
    selectors: Sequence[Selector] | None, conditions: Conditions, learners: Mapping[str, Any]
) -> list[Task]:
    """With learners and no selectors, the tasks are those learners' guarantees."""
    entries = list(built_in()) if selectors is None else select(selectors)
    if not entries:
        raise UsageError("no claims were given")
    tested = sorted({entry.claim.learner for entry in entries if entry.claim.learner})
    for algorithm, make in learners.items():
        if not (isinstance(make, str) or callable(make)):
            raise UsageError(f"the learner for {algorithm} must be a factory make(spec, rng), or its name")
        if algorithm not in tested:
            others = f"; there are guarantees of {', '.join(tested)}" if tested else ""
            raise UsageError(f"no selected claim is a guarantee of {algorithm!r}{others}")
    if learners and selectors is None:
        entries = [entry for entry in entries if entry.claim.learner in learners]
    makes = {name: load_learner(make) if isinstance(make, str) else make for name, make in learners.items()}
    return [Task(entry, replace(conditions, make=makes.get(entry.claim.learner or ""))) for entry in entries]
