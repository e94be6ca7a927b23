"""Replace a goal by another: equals for equals, a claim that implies it, or cases."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from verify.proofs.kernel import facts, rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import normal
from verify.proofs.kernel.terms import (
    FALSE,
    RELATIONS,
    TOTALS,
    Term,
    add,
    at,
    eq,
    function_of,
    implies,
    negation,
    occurs,
    real,
    replaced,
    times,
    within,
)
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.proof import Proof, Script, Tactic, apply, by
from verify.proofs.tactics.search import Search

# Given a number, it adds to the script an equation with that left side, and gives the equation.
Rewrite = Callable[[Term, Script, Search], Term | None]
X, Y = real("x#"), real("y#")


def via(goal: Goal, claim: Term, search: Search, given: Sequence[Term] | None = None) -> Proof | None:
    """Prove another claim, from which the goal's follows easily. `given` narrows the hypotheses for it."""
    other = Goal(claim, goal.given if given is None else tuple(given))
    if claim is goal.claim or search.looks_false(other) or not (rest := search.follows(goal.assuming(claim))):
        return None
    proof = search.prove(other)
    return proof and by(rules.cut, claim, then=[proof, rest])


def in_general(
    script: Script, premise: Term, conclusion: Term, values: dict[Term, Term], search: Search
) -> Term | None:
    """Draw a conclusion that is easier to see with variables in place of the values."""
    theorem = implies(premise, conclusion)
    if (proof := search.follows(Goal(theorem))) is None:
        return None
    return script.conclude(script.lemma(theorem, proof, list(values.items())), linear)


def whether(goal: Goal, formula: Term, search: Search, then: Tactic, otherwise: Tactic) -> Proof | None:
    """A case that cannot arise is closed at once."""
    proofs = []
    for case, tactic in ((formula, then), (negation(formula), otherwise)):
        impossible = search.follows(goal.assuming(case).instead(FALSE))
        if (proof := impossible or tactic(goal.assuming(case))) is None:
            return None
        proofs.append(proof)
    return by(rules.whether, formula, then=proofs)


def substituting(goal: Goal, old: Term, new: Term, search: Search) -> Proof | None:
    """Put `new` for `old` everywhere, if they are easily seen to be equal, and prove what comes of it."""
    script, equation = Script(goal), eq(old, new)
    if not script.have(equation, search.follows):
        return None
    changed = (replaced(h, {old: new}) for h in goal.given if h is not equation)
    proof = search.prove(Goal(replaced(goal.claim, {old: new})).assuming(*changed))
    uses = (equation, *(hypothesis for hypothesis in goal.given if occurs(old, hypothesis)))
    return proof and script.then(replace(by(rules.substitute, equation, then=[proof]), uses=uses))


def restating(goal: Goal, rewrite: Rewrite, search: Search, hypotheses_too: bool = False) -> Proof | None:
    """Rewrite both sides of the claim, and prove what comes of it."""
    script = Script(goal)
    claim = restated(goal.claim, script, search, rewrite)
    given = list(goal.given)
    for place, hypothesis in enumerate(given if hypotheses_too else ()):
        if script.have(other := restated(hypothesis, script, search, rewrite), glue(hypothesis, other)):
            given[place] = other
    if normal(claim) is normal(goal.claim) and given == list(goal.given):
        return None
    if not script.have(claim, lambda _: search.prove(Goal(claim, tuple(given)))):
        return None
    return script.finish(glue(claim, goal.claim))


def restated(relation: Term, script: Script, search: Search, rewrite: Rewrite) -> Term:
    if relation.head not in RELATIONS:
        return relation
    return relation.with_parts(*(rewritten(side, script, search, rewrite) for side in relation.parts))


def glue(known: Term, wanted: Term) -> Tactic:
    """The tactic from one relation to another whose sides the goal knows to be equal to its own."""
    pairs = [pair for u, v in zip(known.parts, wanted.parts, strict=False) for pair in ((u, v), (v, u))]
    equations = [eq(u, v) for u, v in pairs if u.sort == v.sort == "n"]
    return lambda goal: linear(goal, [h for h in (known, *equations) if h in goal.given])


def rewritten(u: Term, script: Script, search: Search, rewrite: Rewrite) -> Term:
    """From the outside in, and under binders. If the answer v is not u, the script then has u = v."""
    if u.sort != "n":
        return u
    equation = rewrite(u, script, search) or _in_its_parts(u, script, search, rewrite)
    if equation is None or equation.parts[1] is u:
        return u
    v = equation.parts[1]
    w = rewritten(v, script, search, rewrite)
    links = [equation] if w is v else [equation, eq(v, w)]
    return w if script.have(eq(u, w), lambda goal: linear(goal, links)) else u


def _in_its_parts(u: Term, script: Script, search: Search, rewrite: Rewrite) -> Term | None:
    if u.head in TOTALS:
        return each_term(u, script, search, lambda body, inner: rewritten(body, inner, search, rewrite))
    parts = [rewritten(part, script, search, rewrite) for part in u.parts]
    if parts == list(u.parts):
        return None
    equation = script.use(
        lambda goal: linear(goal, _equations(goal)), facts.congruence, u, u.with_parts(*parts)
    )
    flat = {"+": add, "*": times}.get(u.head, u.with_parts)(*parts)
    return (
        eq(u, flat) if equation and script.have(eq(u, flat), lambda goal: linear(goal, [equation])) else None
    )


def _equations(goal: Goal) -> list[Term]:
    return [part for part in (goal.claim, *goal.claim.parts) if part in goal.given]


def each_term(
    total: Term, script: Script, search: Search, change: Callable[[Term, Script], Term]
) -> Term | None:
    """The equation between a total and one over new terms. `change` tells its script that they are equal."""
    index = search.index(total, script.goal)
    inner = Script(script.goal.assuming(within(index, *total.parts[:2])))
    old = at(total, index)
    if (new := change(old, inner)) is old:
        return None
    proof = by(rules.fix, index, then=[inner.then(by(rules.assumption, eq(old, new)))])
    return script.use(lambda _: proof, facts.equal_terms, total, function_of(index, new))


def for_each(index: Term, tactic: Tactic) -> Tactic:
    """The tactic for a claim about all indices, at this new variable."""
    return lambda goal: apply(rules.fix, goal, index, each=tactic)
