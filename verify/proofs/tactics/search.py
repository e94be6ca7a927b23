"""The state of one search for a proof. Each tactic is given it, to prove the goals that it needs."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from verify.proofs.kernel import rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import FALSE, RELATIONS, Refused, Term, lt, occurs, subterms
from verify.proofs.refuting.sampling import Sampler
from verify.proofs.tactics.arithmetic.linear import is_plain_option, linear, or_from
from verify.proofs.tactics.arithmetic.solver import Solver
from verify.proofs.tactics.budget import Budget, Exhausted
from verify.proofs.tactics.proof import Proof, Script, Tactic, apply
from verify.proofs.tactics.relevance import has_sequences, has_totals

Method = Callable[[Goal, "Search"], Proof | None]
COST_OF_A_METHOD, COST_OF_A_SAMPLE, COST_OF_A_HYPOTHESIS = 300, 1_000, 20
MAX_NESTED_CONDITIONS = 12
# The kernel refuses a polynomial that is too large, or the derivative of a kink. The others come of a goal
# that has degenerated, as by a division by 0. Either way the next method gets its turn.
DOES_NOT_APPLY = (Refused, ArithmeticError, LookupError, ValueError, RecursionError)


class Effort(NamedTuple):
    """How hard arithmetic tries."""

    rounds: int  # Of adding the facts that the solver's latest guess breaks.
    steps: int  # The solver's, in each round.
    numerical: bool  # Whether bounds at numerical points come before those of high degree.


SIDE_CONDITION, QUICK, PATIENT = Effort(5, 50_000, False), Effort(9, 50_000, False), Effort(30, 400_000, True)


class Methods(NamedTuple):
    conditions: Sequence[Method]  # For side conditions.
    cheap: Sequence[Method]  # They cost less than a sample that would show the goal to be false.
    direct: Sequence[Method]  # They settle a goal or put it more simply, and cannot go on doing so.
    nesting: Sequence[Method]  # They could apply to their own results for ever, so only a few may nest.


class Search:
    def __init__(self, methods: Methods, budget: Budget, indices: Mapping[Term, str]) -> None:
        self.methods, self.budget, self.indices = methods, budget, indices
        self.solver, self.sampler = Solver(), Sampler()
        self.effort, self.depth = SIDE_CONDITION, 0
        self.suspects: list[dict[Term, Fraction]] = []  # The solver's guesses at a counterexample.
        self.explained: frozenset[Term] = frozenset()  # Numbers of matrices whose facts the goal has.
        self.kept: dict[tuple[Goal, type], object] = {}  # What a method has prepared, for later passes.
        self.stuck: Goal | None = None  # The first goal that a method led to, and that resisted.
        self._path: list[Goal] = []
        self._follows: dict[Goal, Proof | None] = {}
        self._tried: dict[tuple[Goal, Effort, bool], tuple[int, Proof | None]] = {}
        self._nested_conditions, self.is_skimming = 0, False
        self._false: set[Goal] = set()

    def index(self, binder: Term, goal: Goal) -> Term:
        """A new variable for the index of a sum or a quantifier, under the name that the author gave it."""
        return fresh("whole", self.indices.get(binder.parts[1], "i"), goal, binder)

    def prove(self, goal: Goal) -> Proof | None:
        if goal.claim.head not in RELATIONS and goal.claim is not FALSE:
            return self.unpacked(goal, self.prove)
        only_cheaply = self.is_skimming and has_totals(goal.claim)
        attempt = goal, self.effort, only_cheaply
        depth, proof = self._tried.get(attempt, (-1, None))
        if proof or depth >= self.depth or goal in self._false:
            return proof
        self._tried[attempt] = self.depth, None
        self._path.append(goal)
        try:
            proof = self._first(self.methods.cheap, goal)
            if proof is None and not only_cheaply:
                proof = self._at_length(goal)
        finally:
            self._path.pop()
        self._tried[attempt] = self.depth, proof
        return proof

    def skim(self, goal: Goal) -> Proof | None:
        """A proof in which every claim about sums yields to the cheap methods."""
        self.is_skimming = True
        try:
            return self.prove(goal)
        finally:
            self.is_skimming = False

    def follows(self, goal: Goal) -> Proof | None:
        """A proof of a side condition, if it is easy."""
        if goal not in self._follows:
            self._follows[goal] = None
            self.budget.spend(COST_OF_A_HYPOTHESIS * (3 + len(goal.given)))
            try:
                self._follows[goal] = linear(goal) or self._easily(goal)
            except Exhausted:
                del self._follows[goal]
                raise
        return self._follows[goal]

    def holds(self, formula: Term, goal: Goal) -> bool:
        return self.follows(goal.instead(formula)) is not None

    def sign(self, u: Term, goal: Goal) -> int:
        """1 or -1 if it is easily seen to be positive or negative. Otherwise 0."""
        return 1 if self.holds(lt(0, u), goal) else -self.holds(lt(u, 0), goal)

    def looks_false(self, goal: Goal) -> bool:
        """Whether floats show the goal to fail somewhere, so that proving it would be wasted effort."""
        if any(u.head == "inverse" for u in subterms(goal.claim)):
            return False  # Near a singular matrix, floats show anything.
        if any(map(_has_a_moving_size, (goal.claim, *goal.given))):
            return False
        is_costly = any(map(has_sequences, (goal.claim, *goal.given)))
        self.budget.spend(COST_OF_A_SAMPLE * (10 if is_costly else 1))
        return self.sampler.looks_false(goal)

    def unpacked(self, goal: Goal, tactic: Tactic) -> Proof | None:
        """Take the claim's outermost connective apart, and leave what comes of it to the tactic."""
        claim = goal.claim
        if proof := linear(goal):
            return proof
        if claim.head == "and":
            script = Script(goal)
            return script.finish(linear) if all(script.have(part, tactic) for part in claim.parts) else None
        if claim.head == "implies":
            return apply(rules.split, goal, each=tactic)
        if claim.head in ("all", "every"):
            index = self.index(claim, goal) if claim.head == "all" else fresh("real", "x", goal)
            return apply(rules.fix, goal, index, each=tactic)
        for option in claim.parts if claim.head == "or" else ():
            if is_plain_option(option) and (proof := tactic(goal.instead(option))):
                return or_from(option, proof)
        return self._first(self.methods.conditions, goal)

    @contextlib.contextmanager
    def allowing(self, depth: int, effort: Effort | None = None) -> Iterator[None]:
        before = self.depth, self.effort
        self.depth, self.effort = depth, effort or self.effort
        try:
            yield
        finally:
            self.depth, self.effort = before

    def _at_length(self, goal: Goal) -> Proof | None:
        if self.looks_false(goal):
            self._false.add(goal)
            return None
        proof = self._first(self.methods.direct, goal)
        if proof is None and self.depth > 0:
            with self.allowing(self.depth - 1):
                proof = self._first(self.methods.nesting, goal)
        if proof is None and len(self._path) == 2 and self.stuck is None and not self.is_skimming:
            self.stuck = goal
        return proof

    def _easily(self, goal: Goal) -> Proof | None:
        if self._nested_conditions == MAX_NESTED_CONDITIONS:
            return None
        self._nested_conditions += 1
        try:
            with self.allowing(0, SIDE_CONDITION):
                if goal.claim.head not in RELATIONS and goal.claim is not FALSE:
                    return self.unpacked(goal, self.follows)
                if not any(map(has_sequences, (goal.claim, *goal.given))) and self.looks_false(goal):
                    return None
                return self._first(self.methods.conditions, goal)
        finally:
            self._nested_conditions -= 1

    def _first(self, methods: Sequence[Method], goal: Goal) -> Proof | None:
        starting = len(self._path) == 1 and not self.is_skimming and methods is not self.methods.conditions
        for method in methods:
            self.budget.spend(COST_OF_A_METHOD)
            # No one way to start may spend all.
            share = self.budget.left // 2 if starting else self.budget.left
            with self.budget.at_most(share), contextlib.suppress(*DOES_NOT_APPLY):
                if proof := method(goal, self):
                    return proof
        return None


def fresh(head: str, wish: str, goal: Goal, *others: Term) -> Term:
    """The first variable of that name that is not in use. Like goals get the same one, and so share work."""
    candidates = (Term(head, label=f"{wish.partition('#')[0]}#{number}") for number in count(1))
    return next(x for x in candidates if not occurs(x, goal.claim, *goal.given, *others))


@lru_cache(maxsize=20_000)
def _has_a_moving_size(formula: Term) -> bool:
    """Whether the size of a matrix in it depends on an index, so that no sample has one shape."""
    return any(size.loose for u in subterms(formula) for size in u.shape)


def closed_parts(*terms: Term) -> list[Term]:
    """Their subterms in which no index is loose, each after its own parts."""
    return [u for u in subterms(*terms) if not u.loose]
