"""The rules. Each takes a goal and gives the goals that suffice for it, or raises Refused."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from verify.proofs.kernel import matrix_facts  # noqa: F401  It adds its facts to the table.
from verify.proofs.kernel.arithmetic import contradiction, solver
from verify.proofs.kernel.facts import FACTS
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import normal
from verify.proofs.kernel.terms import (
    FALSE,
    SYMBOLS,
    TRUE,
    Refused,
    Term,
    at,
    implies,
    is_whole,
    lt,
    negation,
    occurs,
    replaced,
    rewritten,
    within,
)

Argument: TypeAlias = "Term | str | Sequence[Argument]"


class Step(NamedTuple):
    rule: str
    arguments: tuple[Argument, ...]


def assumption(goal: Goal, hypothesis: Term) -> list[Goal]:
    """The claim is a hypothesis, up to the normal form."""
    if goal.require(hypothesis) is not goal.claim and normal(hypothesis) is not normal(goal.claim):
        raise Refused("that hypothesis is not the claim")
    return []


def cut(goal: Goal, formula: Term) -> list[Goal]:
    """Prove the formula, and then use it."""
    return [goal.instead(formula), goal.assuming(formula)]


def deny(goal: Goal) -> list[Goal]:
    """Suppose that the claim fails."""
    return [goal.assuming(negation(goal.claim)).instead(FALSE)]


def absurd(goal: Goal, hypothesis: Term) -> list[Goal]:
    """Anything follows, if the opposite of a hypothesis does."""
    return [goal.instead(negation(goal.require(hypothesis)))]


def whether(goal: Goal, formula: Term) -> list[Goal]:
    """The formula holds, or it does not."""
    return [goal.assuming(formula), goal.assuming(negation(formula))]


def cases(goal: Goal, hypothesis: Term) -> list[Goal]:
    """One goal for each way in which the hypothesis can hold."""
    return [goal.assuming(option) for option in options(goal.require(hypothesis, "or", "implies", "!="))]


def options(formula: Term) -> tuple[Term, ...]:
    if formula.head == "implies":
        return negation(formula.parts[0]), formula.parts[1]
    return (lt(*formula.parts), lt(*formula.parts[::-1])) if formula.head == "!=" else formula.parts


def detach(goal: Goal, hypothesis: Term) -> list[Goal]:
    """Prove the premise of an implication, and then use its conclusion."""
    premise, conclusion = goal.require(hypothesis, "implies").parts
    return [goal.instead(premise), goal.assuming(conclusion)]


def split(goal: Goal) -> list[Goal]:
    """Prove each part of an "and", or the conclusion of an implication from its premise."""
    if goal.claim.head == "implies":
        return [goal.assuming(goal.claim.parts[0]).instead(goal.claim.parts[1])]
    if goal.claim.head != "and":
        raise Refused("the claim has no parts to split")
    return [goal.instead(part) for part in goal.claim.parts]


def fix(goal: Goal, variable: Term) -> list[Goal]:
    """Prove a claim about all indices at one of which nothing else is known."""
    if goal.claim.head not in ("all", "every"):
        raise Refused("the claim is not about all indices")
    return [
        _forgetting(variable, goal.claim, goal)
        .assuming(_in_range(variable, goal.claim))
        .instead(at(goal.claim, variable))
    ]


def choose(goal: Goal, hypothesis: Term, variable: Term) -> list[Goal]:
    """Name an index that exists."""
    goal = _forgetting(variable, goal.require(hypothesis, "some", "any"), goal)
    return [goal.assuming(_in_range(variable, hypothesis), at(hypothesis, variable))]


def instance(goal: Goal, hypothesis: Term, index: Term) -> list[Goal]:
    """What holds at all indices holds at this one, if it is in the range."""
    return [goal.assuming(instance_of(goal.require(hypothesis, "all", "every"), index))]


def instance_of(quantifier: Term, index: Term) -> Term:
    return implies(_in_range(index, quantifier), at(quantifier, index))


def substitute(goal: Goal, equation: Term) -> list[Goal]:
    """Put the right side of an equation for its left, in the claim and in a copy of each hypothesis."""
    old, new = goal.require(equation, "==").parts
    copies = [replaced(hypothesis, {old: new}) for hypothesis in goal.given]
    return [goal.assuming(*copies).instead(replaced(goal.claim, {old: new}))]


def cite(goal: Goal, name: str, arguments: Sequence[Term]) -> list[Goal]:
    """Use an instance of a fact."""
    if name not in FACTS:
        raise Refused("there is no such fact")
    return [goal.assuming(FACTS[name](*arguments))]


def lemma(goal: Goal, formula: Term, values: Sequence[tuple[Term, Term]]) -> list[Goal]:
    """Prove a formula from no hypothesis, and use it with values for its variables and sequences."""
    return [Goal(formula), goal.assuming(specialised(formula, values))]


def specialised(formula: Term, values: Sequence[tuple[Term, Term]]) -> Term:
    """A sequence is named by any one of its terms, and its value is a function of the index."""
    meanings = {}
    for symbol, value in values:
        if symbol.head not in SYMBOLS or len(symbol.parts) > 1:
            raise Refused("only a variable or a sequence takes a value")
        if symbol.head == "whole" and (symbol.parts or not is_whole(value)):
            raise Refused("an integer is given a value that may not be one")
        meanings[symbol.head, symbol.label, len(symbol.parts)] = value

    def meaning(node: Term, _: int) -> Term | None:
        value = meanings.get((node.head, node.label, len(node.parts)))
        return at(value, rewritten(node.parts[0], meaning)) if value and node.parts else value

    return rewritten(formula, meaning)


def _in_range(index: Term, quantifier: Term) -> Term:
    return within(index, *quantifier.parts[:2]) if quantifier.head in ("all", "some") else TRUE


def _forgetting(variable: Term, quantifier: Term, goal: Goal) -> Goal:
    """The goal with no word of the variable, which is about to get a new meaning."""
    wanted = "whole" if quantifier.head in ("all", "some") else "real"
    if variable.head != wanted or variable.parts:
        raise Refused(f"the index must be a {wanted} variable")
    if occurs(variable, goal.claim, quantifier):
        raise Refused("the variable is in use already")
    return Goal(goal.claim, tuple(h for h in goal.given if not occurs(variable, h)))


_LOGIC = (
    assumption,
    cut,
    deny,
    absurd,
    whether,
    cases,
    detach,
    split,
    fix,
    choose,
    instance,
    substitute,
    cite,
    lemma,
)
RULES: dict[str, Callable[..., list[Goal]]] = {
    rule.__name__: rule for rule in (*_LOGIC, contradiction, solver)
}


def check(goals: Sequence[Goal], steps: Sequence[Step]) -> list[str]:
    """Apply each step to the first open goal. Raises Refused unless that closes them all.

    The answer lists the scripts that a solver has yet to find unsatisfiable.
    """
    waiting = list(reversed(goals))
    for place, (rule, arguments) in enumerate(steps, 1):
        if not waiting:
            raise Refused(f"step {place} comes after the last goal is closed")
        if rule not in RULES:
            raise Refused(f"step {place} names no rule")
        try:
            if any(u.loose for u in terms_in(arguments)):
                raise Refused("an index is loose in an argument")
            waiting += reversed(RULES[rule](waiting.pop(), *arguments))
        except Refused as refusal:
            raise Refused(f"step {place}, {rule}, fails: {refusal}") from None
        except RecursionError:
            raise Refused(f"step {place}, {rule}, nests too deeply") from None
        except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError):
            raise Refused(f"step {place}, {rule}, has arguments of the wrong kind or number") from None
    if waiting:
        raise Refused("the steps end before every goal is closed")
    return [str(arguments[-1]) for rule, arguments in steps if rule == "solver"]


def terms_in(argument: Argument) -> Iterator[Term]:
    if isinstance(argument, Term):
        yield argument
    elif not isinstance(argument, str):
        for part in argument:
            yield from terms_in(part)
