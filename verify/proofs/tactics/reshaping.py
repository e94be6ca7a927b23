"""Methods that put a claim about numbers more simply: by cases, by powers or by logarithms."""

import math
from fractions import Fraction
from functools import partial

from verify.proofs.kernel import facts, rules
from verify.proofs.kernel.functions import exp, floor, log
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import MAX_POWER, MAX_ROOT, margin, polynomial
from verify.proofs.kernel.terms import (
    FALSE,
    ONE,
    TOTALS,
    ZERO,
    Term,
    add,
    at,
    both,
    call,
    eq,
    function_of,
    is_whole,
    le,
    lt,
    occurs,
    replaced,
    subterms,
    term,
    times,
)
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.atoms.problem import is_constant
from verify.proofs.tactics.factoring import as_product, cancelled, prime_powers, root_of
from verify.proofs.tactics.proof import Proof, Script, by
from verify.proofs.tactics.relevance import has_sequences, has_totals
from verify.proofs.tactics.rewriting import X, Y, in_general, restating, substituting, via, whether
from verify.proofs.tactics.search import Search, closed_parts


def kinks(goal: Goal, search: Search) -> Proof | None:
    """One case for each value that an absolute value, a maximum, a minimum or a Piecewise can take."""
    kinked = [u for u in closed_parts(goal.claim) if u.head in ("abs", "max", "min", "if")]
    if not kinked:
        return None
    kink = kinked[0]
    condition, then, otherwise = _branches(kink)
    return whether(
        goal,
        condition,
        search,
        lambda case: substituting(case, kink, then, search),
        lambda case: substituting(case, kink, otherwise, search),
    )


def _branches(kink: Term) -> tuple[Term, Term, Term]:
    first, *others = kink.parts
    if kink.head == "if":
        return first, others[0], others[1]
    if kink.head == "abs":
        return le(0, first), first, -first
    wins = (le(other, first) if kink.head == "max" else le(first, other) for other in others)
    return both(*wins), first, others[0] if len(others) == 1 else call(kink.head, *others)


def alternatives(goal: Goal, search: Search) -> Proof | None:
    """One case for each option of a hypothesis."""
    choice = next((h for h in goal.given if h.head == "or"), None)
    if choice is None:
        return None
    rest = Goal(goal.claim, tuple(h for h in goal.given if h is not choice))
    proofs = []
    for case in (rest.assuming(option) for option in choice.parts):
        if (proof := search.follows(case.instead(FALSE)) or search.prove(case)) is None:
            return None
        proofs.append(proof)
    return by(rules.cases, choice, then=proofs)


def sign_of_a_base(goal: Goal, search: Search) -> Proof | None:
    """b^e is an exponential only if b is positive. Otherwise it is 0, 1, or |b|^e with a sign."""
    for power in (u for u in closed_parts(goal.claim) if u.head == "^" and not is_algebraic(u)):
        base = power.parts[0]
        if (sign := search.sign(base, goal)) < 0:
            return _by_parity(power, goal, search)
        if sign == 0 and not search.holds(eq(base, 0), goal):
            return whether(goal, lt(0, base), search, search.prove, partial(_not_positive, power, search))
    return None


def _not_positive(power: Term, search: Search, goal: Goal) -> Proof | None:
    base, exponent = power.parts

    def at_zero(case: Goal) -> Proof | None:
        return whether(
            case,
            eq(exponent, 0),
            search,
            lambda zero: substituting(zero, power, ONE, search),
            lambda other: substituting(other, power, ZERO, search),
        )

    return whether(goal, lt(base, 0), search, search.prove, at_zero)


def _by_parity(power: Term, goal: Goal, search: Search) -> Proof | None:
    base, exponent = power.parts
    size = (-base) ** exponent
    return whether(
        goal,
        eq(exponent, 2 * floor(exponent / 2)),
        search,
        lambda even: substituting(even, power, size, search),
        lambda odd: substituting(odd, power, -size, search),
    )


def is_algebraic(u: Term) -> bool:
    exponent = u.parts[1].value if u.head == "^" else None
    return exponent is not None and exponent.denominator <= MAX_ROOT and abs(exponent.numerator) <= MAX_POWER


def sides(claim: Term) -> tuple[Term, Term]:
    """The two sides, with each term on the side where it has a plus sign."""
    left, right = claim.parts
    summands = (right - left).parts if (right - left).head == "+" else (right - left,)
    spread = [u for summand in summands for u in _spread(summand)]
    return add(*(-u for u in spread if _coefficient(u) < 0)), add(*(u for u in spread if _coefficient(u) > 0))


def _spread(u: Term) -> list[Term]:
    """A number times a sum, as its terms."""
    if u.head == "*" and len(u.parts) == 2 and u.parts[0].value is not None and u.parts[1].head == "+":
        return [inner for part in u.parts[1].parts for inner in _spread(u.parts[0] * part)]
    return [u]


def _coefficient(u: Term) -> Fraction:
    number = (u.parts[0] if u.head == "*" else u).value
    return Fraction(1) if number is None else number


def _factors(u: Term) -> tuple[Term, ...]:
    return u.parts if u.head == "*" else (u,)


def squaring(goal: Goal, search: Search) -> Proof | None:
    """Raise both sides to a power, to free what stands under a root."""
    if goal.claim.head not in ("<=", "<"):
        return None
    left, right = sides(goal.claim)
    roots = [
        u for side in (left, right) for u in _factors(side) if is_algebraic(u) and _has_a_function(u.parts[0])
    ]
    degree = max((_coefficient(root.parts[1]).denominator for root in roots), default=1)
    if degree == 1 or not search.holds(le(0, right), goal):
        return None
    raised = (times(*(_raised(u, degree) for u in _factors(side))) for side in (left, right))
    return via(goal, goal.claim.with_parts(*raised), search)


def _raised(u: Term, degree: int) -> Term:
    return u.parts[0] ** (u.parts[1] * degree) if is_algebraic(u) else u**degree


def _has_a_function(u: Term) -> bool:
    plain = ("+", "*", "number", "real", "whole")
    return any(part.head not in plain and not is_algebraic(part) for part in subterms(u))


def taking_logarithms(goal: Goal, search: Search) -> Proof | None:
    if goal.claim.head not in ("<=", "<", "=="):
        return None
    left, right = sides(goal.claim)
    factors = [u for side in (left, right) for u in _factors(side) if not is_constant(u)]
    if (
        left is ZERO
        or not any(map(_is_simpler_in_logarithms, factors))
        or not search.holds(lt(0, right), goal)
    ):
        return None

    def in_logarithms(case: Goal) -> Proof | None:
        script = Script(case)
        claim = goal.claim.with_parts(log(left), log(right))
        if not script.have(claim, lambda other: restating(other, split_logarithm, search)):
            return None
        script.have(lt(0, right), search.follows)
        both_positive = both(lt(0, X), lt(0, Y), claim.with_parts(log(X), log(Y)))
        compared = in_general(script, both_positive, claim.with_parts(X, Y), {X: left, Y: right}, search)
        return compared and script.finish(lambda rest: linear(rest, [compared]))

    return whether(goal, lt(0, left), search, in_logarithms, search.follows)


def _is_simpler_in_logarithms(factor: Term) -> bool:
    if is_algebraic(factor):
        return factor.parts[0].head == "log" or _is_simpler_in_logarithms(factor.parts[0])
    return factor.head in ("exp", "gamma", "factorial", "product", "^")


def splitting_logarithms(goal: Goal, search: Search) -> Proof | None:
    return restating(goal, split_logarithm, search)


def split_logarithm(u: Term, script: Script, search: Search) -> Term | None:
    """log(a b^c) = log |a| + c log |b|, where the signs of a and b are known."""
    if u.head != "log":
        return None
    (x,) = u.parts
    if x.head == "product":
        index = search.index(x, script.goal)
        law = script.use(
            search.follows, facts.logarithm_of_a_product, function_of(index, at(x, index)), *x.parts[:2]
        )
        return law and law.parts[1]
    parts = _logarithm_apart(x, script.goal, search)
    return eq(u, parts) if parts and parts is not u and script.have(eq(u, parts), search.follows) else None


def _logarithm_apart(x: Term, goal: Goal, search: Search) -> Term | None:
    if x.head == "exp":
        return x.parts[0]
    if x.head == "^" and search.holds(lt(0, x.parts[0]), goal):
        return x.parts[1] * log(x.parts[0])
    if x.head == "*" and all(search.holds(lt(0, factor), goal) for factor in x.parts):
        return add(*map(log, x.parts))
    number, factors = as_product(x)
    signs = [search.sign(factor, goal) for factor, _ in factors]
    if not number or not all(signs) or (abs(number) == 1 and [count for _, count in factors] == [1]):
        return None
    numbers = (count * log(prime) for prime, count in prime_powers(abs(number)))
    return add(
        *numbers, *(count * log(sign * factor) for sign, (factor, count) in zip(signs, factors, strict=True))
    )


def exponentiating(goal: Goal, search: Search) -> Proof | None:
    """Free a sum that stands under a logarithm."""
    if goal.claim.head not in ("<=", "<"):
        return None
    gap = margin(goal.claim)
    for logarithm in (atom for atom in gap.atoms() if atom.head == "log" and has_totals(atom)):
        rest, slope, *higher = (part.as_term() for part in gap.by_power_of(logarithm))
        if not higher and (sign := search.sign(slope, goal)):
            smaller, larger = (_exponential(cancelled(-rest / slope)), logarithm.parts[0])[::sign]
            return _through_logarithms(smaller, larger, goal, search)
    return None


def _through_logarithms(smaller: Term, larger: Term, goal: Goal, search: Search) -> Proof | None:
    script, freed = Script(goal), goal.claim.with_parts(smaller, larger)
    in_logarithms = freed.with_parts(log(smaller), log(larger))
    rest = search.follows(goal.assuming(in_logarithms))
    if not (rest and script.have(lt(0, smaller), search.follows)):
        return None
    if not script.have(freed, lambda _: search.prove(goal.instead(freed))):
        return None
    premise, conclusion = both(lt(0, X), freed.with_parts(X, Y)), freed.with_parts(log(X), log(Y))
    return in_general(script, premise, conclusion, {X: smaller, Y: larger}, search) and script.then(rest)


def _exponential(u: Term) -> Term:
    """With x^c for exp(c log x)."""
    powers, rest = [], []
    for monomial, c in polynomial(u).in_order():
        if len(monomial) == 1 and monomial[0].head == "log":
            powers.append(monomial[0].parts[0] ** c)
        else:
            rest.append(times(c, *monomial))
    return times(*powers, exp(add(*rest)) if rest else ONE)


def linearising_a_logarithm(goal: Goal, search: Search) -> Proof | None:
    """log(S) <= S - 1, for a sum S that is near 1, such as a mean of exponential weights."""
    logarithms = [u for u in closed_parts(goal.claim) if u.head == "log" and u.parts[0].head == "sum"]
    return via(goal, replaced(goal.claim, {u: u.parts[0] - 1 for u in logarithms}), search)


def both_ways(goal: Goal, search: Search) -> Proof | None:
    if goal.claim.head != "==":
        return None
    script, halves = Script(goal), [le(*goal.claim.parts), le(*goal.claim.parts[::-1])]
    if not all(script.have(half, lambda other: search.prove(goal.instead(other.claim))) for half in halves):
        return None
    return script.finish(lambda rest: linear(rest, halves))


def first_value_apart(goal: Goal, search: Search) -> Proof | None:
    """Some arguments work only from the second or third value of an integer on."""
    parts = subterms(goal.claim)
    counts = [u for u in parts if u.head == "whole" and not u.parts]
    if not counts or has_sequences(goal.claim) or any(u.sort == "m" for u in parts):
        return None
    ends = [u.parts[1] for u in parts if u.head in TOTALS]
    n = min(counts, key=lambda count: not occurs(count, *ends))
    if (least := bound(n, goal, search)) is None:
        return None
    return whether(
        goal, le(least + 1, n), search, search.prove, lambda case: substituting(case, n, least, search)
    )


def edges(x: Term, goal: Goal) -> list[Term]:
    """The values of x at which a hypothesis that is linear in it starts or stops holding."""
    relations = (h for h in goal.given if h.head in ("<=", "<", "!="))
    roots = (root_of(h.parts[1] - h.parts[0], x) for h in relations if x in margin(h).atoms())
    return list(dict.fromkeys(root for root in roots if root and not occurs(x, root)))


def bound(n: Term, goal: Goal, search: Search, way: int = 1) -> Term | None:
    """The greatest integer that the hypotheses evidently put below n or, for way -1, the least above it."""
    best = None
    for edge in edges(n, goal):
        edge = edge if edge.value is None else term(way * math.floor(way * edge.value))
        for value in (edge, edge + way) if is_whole(edge) else ():
            better = best is None or search.holds(le(way * best, way * value), goal)
            if better and search.holds(le(way * value, way * n), goal):
                best = value
    return best
