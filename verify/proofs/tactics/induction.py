"""Induction on an integer, with each running sum, product or maximum as a variable."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from verify.proofs.kernel import facts, rules
from verify.proofs.kernel.functions import gamma, unfolded
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import margin, normal, polynomial
from verify.proofs.kernel.terms import (
    RELATIONS,
    SYMBOLS,
    TOTALS,
    ZERO,
    Term,
    abstracted,
    at,
    call,
    eq,
    function_of,
    occurs,
    replaced,
    rewritten,
    subterms,
    whole,
)
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.factoring import cancelled, tidy
from verify.proofs.tactics.proof import Proof, Script, apply
from verify.proofs.tactics.relevance import has_sequences, has_totals
from verify.proofs.tactics.reshaping import bound
from verify.proofs.tactics.rewriting import Rewrite, for_each, glue, restated, via
from verify.proofs.tactics.search import Search, closed_parts, fresh
from verify.proofs.tactics.sums.writing_out import written_out


class Plan(NamedTuple):
    n: Term
    start: Term  # The value from which n is reached.
    way: int  # 1 if that is by counting up, and -1 if down.
    claim: Term  # What is shown at each value of n.
    moving: Term  # The variable in it that stands for n.

    def at(self, count: Term) -> Term:
        """Counting down is counting up in -n."""
        return replaced(self.claim, {self.moving: self.way * count})


def on_a_range(goal: Goal, search: Search) -> Proof | None:
    """On the length of a sum, or on the index of a sequence that a recurrence gives."""
    parts = subterms(goal.claim)
    places = [u.parts[1] for u in parts if u.head in TOTALS]
    recurring = {place for h in goal.given if h.head == "all" for place in _recurring(h)}
    entries = [u for u in parts if u.head in SYMBOLS]
    places += [index for u in entries for k, index in enumerate(u.parts) if (u.label, k) in recurring]
    return _induction(places, goal, search)


def from_any_stage(goal: Goal, search: Search) -> Proof | None:
    """A claim about stage 1 of a recurrence that runs back from stage H + 1 is one about every stage h."""
    for hypothesis in (u for u in subterms(*goal.given) if u.head == "all"):
        first, last, _ = hypothesis.parts
        names = {name for name, _ in _recurring(hypothesis)} if _is_shifted(hypothesis) else set()
        starts = [
            u for u in subterms(goal.claim) if u.head in SYMBOLS and u.label in names and first in u.parts
        ]
        if starts and last.head == "whole" and not last.loose and first.value is not None:
            h = fresh("whole", "h", goal)
            staged = Term(
                "all", (first, last + 1, abstracted(h, _at_stage(goal.claim, h, first, last, starts)))
            )
            script = Script(goal)
            if script.have(staged, search.prove) and script.conclude(
                script.instance(staged, first), search.follows
            ):
                return script.finish(search.follows)
    return None


def _is_shifted(quantifier: Term) -> bool:
    """Whether its own index is the one that the recurrence moves."""
    stage = whole("stage#")
    return occurs(stage + 1, normal(at(quantifier, stage)))


def _at_stage(claim: Term, h: Term, first: Term, last: Term, starts: list[Term]) -> Term:
    """Sums over all stages start at h, and the number of stages becomes the number that are left."""

    def staged(u: Term, _: int) -> Term | None:
        if u in starts:
            return u.with_parts(
                *(h if place == u.parts.index(first) else i for place, i in enumerate(u.parts))
            )
        if u.head in TOTALS and u.parts[:2] == (first, last):
            return u.with_parts(h, *u.parts[1:])
        return u if u.head in SYMBOLS and u.parts else last + first - h if u is last else None

    return rewritten(claim, staged)


def on_an_exponent(goal: Goal, search: Search) -> Proof | None:
    """Or on the argument of a factorial."""
    parts = subterms(normal(goal.claim))
    if any(u.head in TOTALS for u in parts):
        return None
    return _induction([u.parts[-1] for u in parts if u.head in ("^", "gamma")], goal, search)


def _recurring(hypothesis: Term) -> list[tuple[object, int]]:
    """Each sequence in it that has a shifted index, and which subscript that is."""
    entries = (u for u in subterms(hypothesis) if u.head in SYMBOLS)
    subscripts = ((u.label, k, index) for u in entries for k, index in enumerate(u.parts))
    return [(name, k) for name, k, index in subscripts if index.loose and index.head == "+"]


def _induction(places: list[Term], goal: Goal, search: Search) -> Proof | None:
    if goal.claim.head not in ("<=", "<", "=="):
        return None
    counts = [u for u in closed_parts(*places) if u.head == "whole" and not u.parts]
    plans = (plan for n in counts[::-1] for plan in _plans(n, goal, search))
    return next(filter(None, (_follow(plan, goal, search) for plan in plans)), None)


def _plans(n: Term, goal: Goal, search: Search) -> Iterator[Plan]:
    if _is_fixed_range(n, goal):
        return
    moving = fresh("whole", "m", goal, n)
    # A function of n alone inside a sum, such as log n, may be meant as a constant.
    bodies = [u.parts[-1] for u in subterms(goal.claim) if u.head in TOTALS]
    constants = [u for u in closed_parts(*bodies) if u.head == "log" and occurs(n, u)]
    claims = [replaced(goal.claim, {**{u: u for u in kept}, n: moving}) for kept in (constants, [])]
    for way in (1, -1):
        if (start := bound(n, goal, search, way)) is not None and not any(
            u.head in TOTALS for u in subterms(start)
        ):
            for claim in dict.fromkeys(claims):
                yield Plan(n, start, way, _for_all_states(claim, n, goal, search), moving)


def _is_fixed_range(n: Term, goal: Goal) -> bool:
    """Whether n is the size of a matrix, or counts states, so that a hypothesis has whole sums up to it."""
    totals = (u for h in goal.given if h.head == "all" for u in subterms(h) if u.head in TOTALS)
    sizes = (size for u in subterms(goal.claim) if u.sort == "m" for size in u.shape)
    return occurs(n, *sizes) or any(u.parts[1] is n for u in totals)


def _for_all_states(claim: Term, n: Term, goal: Goal, search: Search) -> Term:
    """The step may need the claim at other values of an index that the hypotheses only confine to a range."""
    indices = [
        index for u in closed_parts(claim) if u.head in SYMBOLS and len(u.parts) > 1 for index in u.parts
    ]
    for s in dict.fromkeys(indices):
        if s.head == "whole" and not s.parts and s is not n and occurs(s, *goal.given):
            first, last = bound(s, goal, search), bound(s, goal, search, -1)
            if first and last and not occurs(n, first, last):
                claim = Term("all", (first, last, abstracted(s, claim)))
    return claim


def _follow(plan: Plan, goal: Goal, search: Search) -> Proof | None:
    first, last = plan.way * plan.start, plan.way * plan.n
    if search.looks_false(goal.instead(plan.at(first))):
        return None
    script, k = Script(goal), fresh("whole", "k", goal, plan.claim)
    theorem = script.cite(facts.induction, function_of(k, plan.at(k)), first, last)
    start, step = theorem.parts[0].parts

    def in_the_step(at_k: Goal) -> Proof | None:
        return apply(rules.split, at_k, each=lambda inner: _step(plan, k, inner, search))

    if not script.have(step, for_each(k, in_the_step)):
        return None
    if not script.have(start, lambda _: search.prove(goal.instead(start))):
        return None
    everywhere = script.conclude(theorem, linear)
    reached = everywhere and script.conclude(script.instance(everywhere, last), search.follows)
    if reached is None:
        return None
    rest = linear(goal.assuming(reached), [reached]) or search.follows(goal.assuming(reached))
    return rest and script.then(rest)


def _step(plan: Plan, k: Term, goal: Goal, search: Search) -> Proof | None:
    """From the claim at k to the claim at k + 1."""
    before = plan.at(k)
    script = _with_lasting_hypotheses(plan, k, goal, search)
    quantified = (h for h in goal.given if h.head == "all" and has_sequences(h))
    needs_n = occurs(plan.n, goal.claim, *quantified)
    others = (h for h in script.goal.given if h is not before)
    given = [h for h in others if not occurs(plan.n, h) or (needs_n and _may_help(h, plan.n))]
    step = Goal(goal.claim, (*given, before))
    proof = _peeled(step, k, search) if goal.claim.head in RELATIONS else search.prove(step)
    return proof and script.then(proof)


def _with_lasting_hypotheses(plan: Plan, k: Term, goal: Goal, search: Search) -> Script:
    """Those on n that hold all the way to it, as said of k and of k + 1."""
    script, known = Script(goal), tuple(h for h in goal.given if h is not plan.at(k))
    on_n = [h for h in known if h.head in RELATIONS and occurs(plan.n, h) and not occurs(k, h)]
    for hypothesis, value in product(on_n, (k, k + 1)):
        if not (has_totals(hypothesis) or has_sequences(hypothesis)):
            lasting = replaced(hypothesis, {plan.n: plan.way * value})
            script.have(lasting, lambda moved: search.follows(Goal(moved.claim, known)))
    return script


def _peeled(goal: Goal, k: Term, search: Search) -> Proof | None:
    """Write the claim through the totals of the last hypothesis, which is the claim one step earlier."""
    *given, before = goal.given
    script, peel = Script(goal), _peeling(k, before)
    now, following = (restated(claim, script, search, peel) for claim in (before, goal.claim))
    if not script.have(now, glue(before, now)):
        return None
    step = Goal(following, (*given, now))
    gains = (via(step, gain, search, given) for gain in _gains(now, following, step, search))
    proof = next(filter(None, gains), None) or search.prove(step)
    if proof is None:
        return None
    script.cut(following, proof)
    return script.finish(glue(following, goal.claim))


def _may_help(hypothesis: Term, n: Term) -> bool:
    """Of the hypotheses on n, those on its range do, and those on the whole sums do not."""
    return hypothesis.head == "all" or not any(
        u.head in TOTALS and occurs(n, u) for u in subterms(hypothesis)
    )


def _gains(now: Term, following: Term, goal: Goal, search: Search) -> Iterator[Term]:
    """The next margin less a multiple of this one, chosen so that a running total drops out."""
    old, new = margin(now), margin(following)
    running = [
        atom for atom in old.atoms()[::-1] if atom.head in TOTALS or (atom.head in SYMBOLS and atom.parts)
    ]
    head = "==" if now.head == "==" else "<="
    for atom in running[:2]:
        before, after = old.by_power_of(atom), new.by_power_of(atom)
        if len(before) == len(after) == 2:
            ratio = tidy(after[1].as_term() / before[1].as_term())
            if head == "==" or search.holds(now.with_parts(ZERO, ratio), goal):
                yield Term(head, (ZERO, cancelled(new.as_term() - ratio * old.as_term())))
    if not running:
        yield Term(head, (ZERO, (new - old).as_term()))


def _peeling(k: Term, claim: Term) -> Rewrite:
    """Take terms and factors off whatever goes further in k than its like does in the claim."""
    parts = subterms(normal(claim))

    def is_ahead(u: Term, others: list[Term]) -> bool:
        offsets = [offset for other in others if (offset := _offset(other, k)) is not None]
        own = _offset(u, k)
        return own is not None and bool(offsets) and own >= min(offsets) + 1

    def peel(u: Term, script: Script, search: Search) -> Term | None:
        if equation := written_out(u, script, search):
            return equation
        if u.head in TOTALS and is_ahead(u.parts[1], [v.parts[1] for v in parts if v.head in TOTALS]):
            return _last_term(u, script, search)
        if u.head == "^" and is_ahead(u.parts[1], [v.parts[1] for v in parts if v.head == "^"]):
            base, exponent = u.parts
            return _equal(u, base * base ** (exponent - 1), script, search) if not occurs(k, base) else None
        spelled = (u.head == "factorial" and unfolded(u)) or u
        if spelled.head == "gamma" and is_ahead(
            spelled.parts[0], [v.parts[0] for v in parts if v.head == "gamma"]
        ):
            lower = spelled.parts[0] - 1
            return _equal(u, lower * gamma(lower), script, search)
        return None

    return peel


def _last_term(total: Term, script: Script, search: Search) -> Term | None:
    if total.head in ("sum", "product"):
        return script.use(search.follows, facts.last_term, total)
    first, last, body = total.parts
    parts = total.with_parts(first, last - 1, body), at(total, last)
    return _equal(total, call(total.head.removesuffix("_over"), *parts), script, search)


def _equal(u: Term, v: Term, script: Script, search: Search) -> Term | None:
    return eq(u, v) if script.have(eq(u, v), search.follows) else None


def _offset(u: Term, k: Term) -> Fraction | None:
    """The constant term of k + ..."""
    parts = polynomial(u).by_power_of(k)
    return parts[0].coefficients.get((), Fraction(0)) if len(parts) == 2 and parts[1].value == 1 else None
