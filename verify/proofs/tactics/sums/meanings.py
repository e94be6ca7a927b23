"""What arithmetic is told at once of a sum or a product: its sign, and how it relates to others like it."""

from fractions import Fraction

from verify.proofs.kernel import facts
from verify.proofs.kernel.polynomials import is_reciprocal, normal, polynomial
from verify.proofs.kernel.terms import (
    ONE,
    SYMBOLS,
    ZERO,
    Term,
    at,
    both,
    function_of,
    le,
    lt,
    occurs,
    replaced,
    subterms,
    term,
    whole,
)
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.atoms.problem import Meaning, Problem
from verify.proofs.tactics.factoring import root_of
from verify.proofs.tactics.proof import Fact
from verify.proofs.tactics.relevance import has_totals
from verify.proofs.tactics.search import closed_parts

NEAR, SHORT = 3, 8  # Ranges whose ends differ by no more are related, and a range no longer is written out.
INDEX = whole("index#")


def of_a_total(atom: Term, problem: Problem) -> None:
    first, last, body = atom.parts
    length = polynomial(last - first + 1).value
    if length is not None and length <= SHORT:
        problem.define(atom, problem.script.use(linear, facts.written_out, atom))
        return
    if not linear(problem.script.goal.instead(le(first, last))):
        _given_its_range(facts.empty_range, problem, atom)
    if atom.head == "sum" and body is ONE:
        _given_its_range(facts.counting, problem, first, last)
    elif not (atom.head == "sum" and _collapse(atom, problem)):
        _sign(atom, problem)
        _relate(atom, problem)
        _below_its_series(atom, problem)


def _given_its_range(fact: Fact, problem: Problem, *arguments: Term) -> None:
    formula = problem.script.cite(fact, *arguments)
    problem.assume(problem.script.conclude(formula, linear) or formula)


def as_function(total: Term) -> Term:
    return Term("lambda", total.parts[-1:])


def _sign(atom: Term, problem: Problem) -> None:
    script, f, (first, last, _) = problem.script, as_function(atom), atom.parts
    shows = problem.plainly
    if atom.head == "product":
        if (law := script.use(shows, facts.logarithm_of_a_product, f, first, last)) or (
            law := script.use(shows, facts.factor_by_factor, f, f, first, last)
        ):
            problem.assume(law.parts[0])
        return
    for sign in (1, -1) if _may_have_a_sign(atom, problem) else ():
        signed = function_of(INDEX, sign * at(atom, INDEX))
        if bound := script.use(shows, facts.term_by_term, signed, first, last):
            problem.assume(bound)
            is_strict = shows(script.goal.instead(lt(0, sign * at(atom, first))))
            problem.offer(
                script.use(shows, facts.one_of_the_terms, signed, first, last),
                *([first] if is_strict else []),
            )
            return


def add_sums_of_squares(problem: Problem) -> None:
    """As they were written. The normal form multiplies them out, and loses their sign."""
    for total in closed_parts(*problem.formulas):
        body = total.parts[-1] if total.head == "sum" else ONE
        factors = body.parts if body.head == "*" else (body,)
        if any(u.head == "^" and u.parts[0].head == "+" and u.parts[1].value == 2 for u in factors):
            problem.assume(
                problem.script.use(problem.plainly, facts.term_by_term, as_function(total), *total.parts[:2])
            )


def _may_have_a_sign(atom: Term, problem: Problem) -> bool:
    """Not if a factor of its term is a sequence of which no hypothesis gives a bound."""
    (monomial,) = polynomial(atom.parts[-1]).coefficients
    bounds = [h for h in problem.goal.given if h.head in ("all", "every") and not has_totals(h)]
    bounded = {u.label for u in subterms(*bounds)}
    return all(u.label in bounded for u in monomial if u.head in SYMBOLS and monomial.count(u) % 2)


def _collapse(atom: Term, problem: Problem) -> bool:
    """The sum of [i = j] f(i) is f(j), if j is in the range."""
    (monomial,) = polynomial(at(atom, INDEX)).coefficients
    for factor in monomial:
        if factor.head == "if" and factor.parts[0].head == "==":
            left, right = factor.parts[0].parts
            slope = polynomial(right - left).by_power_of(INDEX)[-1].value
            if slope in (1, -1) and (index := root_of(right - left, INDEX)) and not occurs(INDEX, index):
                f = function_of(INDEX, replaced(normal(at(atom, INDEX)), {factor: ONE}))
                problem.cite(facts.collapse, f, *atom.parts[:2], index)
                return True
    return False


def _relate(atom: Term, problem: Problem) -> None:
    """To each earlier total whose terms are the same, or the same but for a shift or their order."""
    for other in [u for u in problem.atoms if u.head == atom.head and u is not atom]:
        if other.parts[-1] is atom.parts[-1]:
            _join(atom, other, problem)
        elif atom not in problem.derived and not problem.like(atom) and _reindex(atom, other, problem):
            return


def _reindex(atom: Term, other: Term, problem: Problem) -> bool:
    if abs(atom.size - other.size) > atom.size:
        return False
    (first, last, _), (start, end, _) = atom.parts, other.parts
    wanted = normal(at(other, INDEX))
    for by in dict.fromkeys(map(normal, (ONE, -ONE, start - first, end - last, term(2), term(-2)))):
        if by is not ZERO and normal(at(atom, INDEX - by)) is wanted:
            problem.define(atom, problem.script.use(linear, facts.shifted_index, atom, by))
            return True
    for about in dict.fromkeys(map(normal, (first + end, last + start))):
        if normal(at(atom, about - INDEX)) is wanted:
            problem.define(atom, problem.script.use(linear, facts.reversed_index, atom, about))
            return True
    return False


def _join(atom: Term, other: Term, problem: Problem) -> None:
    """Take terms off the longer of two totals, until it is the other."""
    early, late = (problem.value_of(u - v) for u, v in zip(atom.parts[:2], other.parts[:2], strict=True))
    if early is not None and late is not None:
        if max(abs(early), abs(late)) <= NEAR:
            for total, ahead, behind in ((atom, late, -early), (other, -late, early)):
                if ahead > 0 or behind > 0:
                    _given_its_range(facts.last_term if ahead > 0 else facts.first_term, problem, total)
    elif early == 0 or late == 0:
        for longer, shorter in ((atom, other), (other, atom)):
            middle = shorter.parts[1] if early == 0 else shorter.parts[0] - 1
            inside = both(le(longer.parts[0] - 1, middle), le(middle, longer.parts[1]))
            if linear(problem.script.goal.instead(inside)):
                _given_its_range(facts.split_range, problem, longer, middle)
                return


def _below_its_series(atom: Term, problem: Problem) -> None:
    """The sum of 1 / t^s is less than zeta(s)."""
    if atom.head != "sum" or atom.parts[0].value is None or not 1 <= atom.parts[0].value <= 1 + NEAR:
        return
    (monomial,) = polynomial(at(atom, INDEX)).coefficients
    exponents = [_decay(factor) for factor in monomial]
    if None not in exponents and (s := sum(filter(None, exponents), Fraction(0))) > 1:
        _given_its_range(facts.zeta_series, problem, term(s), atom.parts[1])


def _decay(factor: Term) -> Fraction | None:
    """s, if it is 1 / t^s."""
    base = factor.parts[0] if is_reciprocal(factor) else None
    if base is INDEX:
        return Fraction(1)
    return base.parts[1].value if base and base.head == "^" and base.parts[0] is INDEX else None


MEANINGS: dict[str, Meaning] = {"sum": of_a_total, "product": of_a_total}
