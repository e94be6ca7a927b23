"""Search for a proof of a statement, and have the kernel check it."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from verify.claims.results import Certificate
from verify.proofs import narration
from verify.proofs.checking import CheckedBy, checked
from verify.proofs.kernel import certificates
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.rules import Step
from verify.proofs.kernel.terms import RELATIONS, Term, subterms
from verify.proofs.printing import Printer
from verify.proofs.reading.statement import Statement
from verify.proofs.tactics.arithmetic.leaves import Uncertified
from verify.proofs.tactics.budget import Budget, Exhausted
from verify.proofs.tactics.generalising import MANY_TERMS, TOO_MANY_TERMS, generalising, size
from verify.proofs.tactics.methods import METHODS
from verify.proofs.tactics.proof import Proof, Script, finished
from verify.proofs.tactics.relevance import has_totals
from verify.proofs.tactics.search import DOES_NOT_APPLY, PATIENT, QUICK, Search
from verify.proofs.tactics.sums import lemmas

# The effort of arithmetic, and how many methods may nest. Most lemmas need little of either.
PASSES = ((QUICK, 1), (QUICK, 2), (PATIENT, 0), (QUICK, 4), (PATIENT, 2), (PATIENT, 4))
WORK_ON_A_STATEMENT, WORK_ON_A_CONDITION = 8_000_000, 500_000
WORK_BEFORE_DOUBT = 300_000  # Most true lines are proved with less.


@dataclass(frozen=True)
class Proved:
    goal: Goal  # The statement's, less the conditions of definedness that its hypotheses imply.
    steps: tuple[Step, ...]
    checked_by: CheckedBy
    conditions: tuple[str, ...]  # Those that are left, and so were assumed.
    outline: list[narration.Line]

    @property
    def sentences(self) -> tuple[str, ...]:
        return tuple(narration.sentences(self.outline))

    @property
    def methods(self) -> tuple[str, ...]:
        return narration.methods(self.steps)


@dataclass(frozen=True)
class Stuck:
    goal: str
    out_of_time: bool  # Whether a clock, and not the count of work, ended a part of the search.
    suspects: list[dict[Term, Fraction]]


def prove(
    statement: Statement, work: int = WORK_ON_A_STATEMENT, is_false: Callable[[], bool] = lambda: False
) -> Proved | Stuck:
    """`is_false` is asked only if a proof is slow to come."""
    search, printer = Search(METHODS, Budget(work), statement.indices), Printer(statement.indices)
    search.budget.review_after(WORK_BEFORE_DOUBT, is_false)
    with contextlib.suppress(Exhausted, *DOES_NOT_APPLY):
        goal, script, assumed = _with_conditions(statement, search)
        for proof in _attempts(script.goal, search):
            if proof and (found := _checked(goal, script.then(proof))):
                outline = narration.outline(goal, found[0], statement.indices, lemmas.NAMES)
                return Proved(goal, *found, tuple(map(printer, assumed)), outline)
    return Stuck(_last_goal(search, statement, printer), search.solver.timed_out, search.suspects)


def _attempts(goal: Goal, search: Search) -> Iterator[Proof | None]:
    if size(goal) > MANY_TERMS:
        with search.allowing(2, QUICK):
            yield generalising(goal, search)
    if size(goal) > TOO_MANY_TERMS:
        return
    if has_totals(goal.claim):
        with search.allowing(1, QUICK):
            yield search.skim(goal)
    for effort, depth in PASSES:
        with search.allowing(depth, effort):
            yield search.prove(goal)


@lru_cache(maxsize=4096)
def follows(goal: Goal) -> bool:
    """Whether a side condition is easily shown. The kernel checks that too."""
    search = Search(METHODS, Budget(WORK_ON_A_CONDITION), {})
    with contextlib.suppress(Exhausted, *DOES_NOT_APPLY):
        proof = search.follows(goal)
        return proof is not None and _checked(goal, proof) is not None
    return False


def certificate(proofs: Sequence[Proved]) -> Certificate:
    steps = [step for proof in proofs for step in proof.steps]
    goals = [proof.goal for proof in proofs]
    return Certificate(statement=certificates.write_goals(goals), proof=certificates.write_steps(steps))


def _with_conditions(statement: Statement, search: Search) -> tuple[Goal, Script, list[Term]]:
    """Each condition of definedness is proved from what comes before it, or else becomes a hypothesis."""
    stated = Goal(statement.claim).assuming(*statement.ranges, *statement.hypotheses)
    known, assumed, proved = stated, [], []
    for condition in statement.conditions:
        if proof := search.follows(known.instead(condition)):
            proved.append((condition, proof))
        else:
            assumed.append(condition)
            known = known.assuming(condition)
    script = Script(known)
    for condition, proof in proved:
        if condition.head in RELATIONS or has_totals(condition):  # The others would only be in the way.
            script.cut(condition, proof)
    return known, script, assumed


def _checked(goal: Goal, proof: Proof) -> tuple[tuple[Step, ...], CheckedBy] | None:
    try:
        steps = tuple(finished(proof, frozenset(goal.given))[0])
        return steps, checked([goal], steps)
    except (Uncertified, *DOES_NOT_APPLY):
        return None


def _last_goal(search: Search, statement: Statement, printer: Printer) -> str:
    """The goal that resisted, with the hypotheses that the search had added on the way to it."""
    stuck = search.stuck or statement.goal
    added = [h for h in stuck.given if h not in statement.goal.given]
    for u in subterms(stuck.claim, *added):
        if "#" in str(u.label):
            printer.introduce(u, [stuck.claim, *stuck.given])
    return printer.goal(Goal(stuck.claim, tuple(added[-6:])))
