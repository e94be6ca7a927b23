"""A proof as tactics build it, and the list of steps that the kernel gets from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from verify.proofs.kernel import rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.rules import Argument, Step
from verify.proofs.kernel.terms import Term, at, conjuncts, occurs

Fact = Callable[..., Term]


@dataclass(frozen=True, eq=False)
class Node:
    step: Step
    children: tuple[Proof, ...] = ()
    uses: tuple[Term, ...] = ()  # The hypotheses that the step needs.
    adds: tuple[Term, ...] | None = None  # If all that it does is to add hypotheses for its last child.


class Later:
    """A proof that is known to exist. It is worked out only if the finished proof needs it."""

    def __init__(self, work: Callable[[], Proof]) -> None:
        self._work = work

    @cached_property
    def node(self) -> Node:
        return _forced(self._work())


Proof = Node | Later
Tactic = Callable[[Goal], Proof | None]


def by(rule: Callable[..., list[Goal]], *arguments: Argument, then: Sequence[Proof] = ()) -> Node:
    """A step, with a proof of each goal that it leaves."""
    uses = tuple(u for u in rules.terms_in(arguments) if u.sort == "f")
    return Node(Step(rule.__name__, arguments), tuple(then), () if rule is rules.whether else uses)


def apply(rule: Callable[..., list[Goal]], goal: Goal, *arguments: Argument, each: Tactic) -> Proof | None:
    """The rule, if one tactic proves all the goals that it leaves."""
    proofs = []
    for subgoal in rule(goal, *arguments):
        if (proof := each(subgoal)) is None:
            return None
        proofs.append(proof)
    return by(rule, *arguments, then=proofs)


@lru_cache(maxsize=20_000)
def stated(fact: Fact, *arguments: Term) -> Term:
    return fact(*arguments)


class Script:
    """Steps that each add hypotheses to a goal. Those that the proof does not come to use are dropped."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self._moves: list[Node] = []

    def copy(self) -> Script:
        other = Script(self.goal)
        other._moves = list(self._moves)
        return other

    def cite(self, fact: Fact, *arguments: Term) -> Term:
        return self._add(Step("cite", (fact.__name__, arguments)), stated(fact, *arguments))

    def cut(self, formula: Term, proof: Proof) -> Term:
        return self._add(Step("cut", (formula,)), formula, (proof,))

    def have(self, formula: Term, tactic: Tactic) -> bool:
        """Add the formula, if the tactic proves it."""
        if all(part in self.goal.given for part in conjuncts(formula)):
            return True
        proof = tactic(self.goal.instead(formula))
        if proof is not None:
            self.cut(formula, proof)
        return proof is not None

    def conclude(self, hypothesis: Term, tactic: Tactic) -> Term | None:
        """The conclusion of an implication, if the tactic proves its premise. Any other formula as it is."""
        if hypothesis.head != "implies":
            return hypothesis
        premise, conclusion = hypothesis.parts
        if (proof := tactic(self.goal.instead(premise))) is None:
            return None
        return self._add(Step("detach", (hypothesis,)), conclusion, (proof,), (hypothesis,))

    def use(self, tactic: Tactic, fact: Fact, *arguments: Term) -> Term | None:
        """What a fact concludes, if the tactic proves its premise."""
        return self.conclude(self.cite(fact, *arguments), tactic)

    def instance(self, hypothesis: Term, index: Term) -> Term:
        formula = rules.instance_of(hypothesis, index)
        return self._add(Step("instance", (hypothesis, index)), formula, (), (hypothesis,))

    def choose(self, hypothesis: Term, variable: Term) -> Term:
        (chosen,) = rules.choose(Goal(self.goal.claim, (hypothesis,)), hypothesis, variable)
        self._moves.append(Node(Step("choose", (hypothesis, variable)), (), (hypothesis,), chosen.given[1:]))
        self.goal = self.goal.assuming(*chosen.given)
        return at(hypothesis, variable)

    def lemma(self, formula: Term, proof: Proof, values: Sequence[tuple[Term, Term]]) -> Term:
        return self._add(
            Step("lemma", (formula, tuple(values))), rules.specialised(formula, values), (proof,)
        )

    def then(self, proof: Proof) -> Proof:
        for move in reversed(self._moves):
            proof = Node(move.step, (*move.children, proof), move.uses, move.adds)
        return proof

    def finish(self, tactic: Tactic) -> Proof | None:
        proof = tactic(self.goal)
        return None if proof is None else self.then(proof)

    def _add(
        self, step: Step, formula: Term, sides: tuple[Proof, ...] = (), uses: tuple[Term, ...] = ()
    ) -> Term:
        if any(part not in self.goal.given for part in conjuncts(formula)):
            self._moves.append(Node(step, sides, uses, conjuncts(formula)))
            self.goal = self.goal.assuming(formula)
        return formula


def finished(proof: Proof, known: frozenset[Term]) -> tuple[list[Step], set[Term]]:
    """Its steps in order, less those that add nothing that is used, and the hypotheses that it uses."""
    moves, node = [], _forced(proof)
    while node.adds is not None:
        if not known.issuperset(node.adds):
            known = _surviving(node, known)
            moves.append((node, known))
            known = known.union(node.adds)
        node = _forced(node.children[-1])
    steps, uses = _with_children(node, node.children, known)
    for move, before in reversed(moves):
        if (new := set(move.adds or ()) - before) & uses:
            earlier, needs = _with_children(move, move.children[:-1], before)
            steps, uses = earlier + steps, (uses - new) | needs
    return steps, uses


def _with_children(
    node: Node, children: Sequence[Proof], known: frozenset[Term]
) -> tuple[list[Step], set[Term]]:
    steps, uses = [node.step], set(node.uses)
    on_its_own = node.step.rule == "lemma"
    for child in children:
        more, needs = finished(child, frozenset() if on_its_own else _surviving(node, known))
        steps += more
        uses |= set() if on_its_own else _surviving(node, frozenset(needs))
    return steps, uses


def _surviving(node: Node, hypotheses: frozenset[Term]) -> frozenset[Term]:
    """A step that gives a variable a new meaning forgets what was known of it."""
    variable = node.step.arguments[-1] if node.step.rule in ("fix", "choose") else None
    return (
        frozenset(h for h in hypotheses if not occurs(variable, h))
        if isinstance(variable, Term)
        else hypotheses
    )


def _forced(proof: Proof) -> Node:
    return proof.node if isinstance(proof, Later) else proof
