"""Hypotheses that must contradict one another, with what is known of each atom in them."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from verify.proofs.kernel import facts
from verify.proofs.kernel.evaluation import Evaluation
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.intervals import Undefined
from verify.proofs.kernel.polynomials import margin, polynomial
from verify.proofs.kernel.terms import BINDERS, FALSE, SYMBOLS, Term, conjuncts, eq, subterms, term
from verify.proofs.tactics.arithmetic.algebra import Algebra, Values
from verify.proofs.tactics.arithmetic.equations import absorb
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.arithmetic.solver import relations_in
from verify.proofs.tactics.proof import Fact, Proof, Script, Tactic
from verify.proofs.tactics.relevance import about_terms, has_totals, is_new_variable
from verify.proofs.tactics.search import Search

COST_OF_AN_ATOM, COST_OF_A_FORMULA = 500, 250
_CONDITIONAL = ("log", "^")  # Their meaning rests on a side condition.


Addition = Callable[[], None]  # It adds one fact to a problem.
Reserve = Callable[[Values], Iterator[Addition]]  # Those of some further facts that a guess breaks.


class Point(NamedTuple):
    """A point (u, exp(u)) of the graph of exp. A logarithm is the u of one."""

    u: Term
    is_log: bool


class Problem:
    def __init__(
        self, goal: Goal, side: tuple[Term, ...], search: Search, meanings: Mapping[str, "Meaning"]
    ) -> None:
        """`side` are the hypotheses from which to prove side conditions."""
        self.script, self.algebra, self.search = Script(goal), Algebra(), search
        self.formulas: dict[Term, None] = {}  # What the solver is told.
        self.atoms: dict[Term, None] = {}
        self.points: list[Point] = []
        self.derived: set[Term] = set()  # The atoms, and the u of the points, that a law gives from others.
        self.offered: dict[Term, None] = {}  # Formulas about all indices, which may be used at some.
        self.wanted: dict[Term, list[Term]] = {}  # For some of those, indices at which to use them.
        self.reserves: list[Reserve] = []
        self.goal, self.side, self._meanings = goal, side, meanings
        ground = [formula for formula in goal.given if relations_in(formula) or formula.head == "or"]
        for equation in (formula for formula in ground if formula.head == "=="):
            absorb(equation, self.script, self.algebra)
        self.meet(*(side for formula in ground for r in relations_in(formula) for side in r.parts))
        self.formulas |= dict.fromkeys(ground)

    def assume(self, formula: Term | None) -> None:
        """Tell the solver of a formula that the script has."""
        for part in conjuncts(formula) if formula else ():
            if part.head == "all":
                self.offer(part)
            elif part not in self.formulas:
                self.search.budget.spend(COST_OF_A_FORMULA)
                self.formulas[part] = None
                self.meet(*(side for relation in relations_in(part) for side in relation.parts))
                if part.head == "==":
                    absorb(part, self.script, self.algebra)

    def offer(self, formula: Term | None, *indices: Term) -> None:
        if formula is not None:
            self.offered[formula] = None
            self.wanted.setdefault(formula, []).extend(indices)

    def within(self, bounds: Term, with_totals: bool) -> "Problem":
        """A problem about a new index. It knows the other indices, and no hypothesis on a whole sum."""
        known = Goal(FALSE, self.side).assuming(*filter(_is_about_indices, self.script.goal.given), bounds)
        kept = tuple(h for h in known.given if not has_totals(h) or (with_totals and h.head == "all"))
        return Problem(Goal(FALSE, kept), kept, self.search, self._meanings)

    def plainly(self, goal: Goal) -> Proof | None:
        """The tactic for a claim about indices or terms."""
        side = set(self.side)
        kept = tuple(h for h in goal.given if h in side or _is_about_indices(h))
        return self.search.follows(about_terms(Goal(goal.claim, kept)))

    def cite(self, fact: Fact, *arguments: Term) -> None:
        self.assume(self.script.cite(fact, *arguments))

    def define(self, atom: Term, equation: Term | None) -> None:
        """Let an equation that the script has give the atom's value, if it can."""
        if equation is not None:
            self.atoms[atom] = None
            self.meet(*equation.parts)
            if not self.algebra.solve(equation, atom):
                self.assume(equation)

    def meet(self, *numbers: Term) -> None:
        """Say what is known of each atom in them, the smallest first."""
        atoms = {atom for number in numbers for atom in polynomial(number).atoms()}
        for atom in sorted(atoms, key=_rank):
            if atom not in self.atoms:
                self.search.budget.spend(COST_OF_AN_ATOM)
                self.meet(*arguments_of(atom))
                self._explain(atom)

    def showing(self, atom: Term) -> Tactic:
        """The tactic for the side conditions of this atom. It uses no hypothesis that waits for them."""

        def tactic(goal: Goal) -> Proof | None:
            earlier = (h for h in self.side if all(_rank(u) < _rank(atom) for u in _conditional_atoms(h)))
            return linear(goal) or self.search.follows(Goal(goal.claim, tuple(earlier)))

        return tactic

    def identically(self, goal: Goal) -> Proof | None:
        """The tactic for an equation that holds once the solved atoms are gone."""
        return linear(goal, (), self.algebra)

    def value_of(self, u: Term) -> Fraction | None:
        """What it is, if the equations leave a plain number."""
        first, second = self.algebra.generic(u)
        return first if first == second else None

    def like(self, atom: Term) -> list[Term]:
        """The other values of the same function or sequence."""
        return [other for other in self.atoms if other is not atom and kind_of(other) == kind_of(atom)]

    def _explain(self, atom: Term) -> None:
        if atom in self.atoms:
            return
        self.atoms[atom] = None
        if (value := _exact_value(atom)) is not None:
            self.define(atom, self.script.cite(facts.evaluation, eq(atom, value)))
        elif twin := self._twin(atom):
            self.derived.add(atom)
            self.define(atom, self.script.use(self.identically, facts.congruence, atom, twin))
        elif meaning := self._meanings.get(atom.head):
            meaning(atom, self)

    def _twin(self, atom: Term) -> Term | None:
        """The same function at arguments that are equal, but simpler or met before."""
        if atom.head == "^" and atom.parts[1].value == -1:
            return None
        own = arguments_of(atom)
        plain = [u if (value := self.value_of(u)) is None else term(value) for u in own]
        if plain != list(own):
            return atom.with_parts(*plain, *atom.parts[len(own) :])
        values = [*map(self.algebra.generic, own)]
        others = (u for u in self.like(atom) if u not in self.derived)
        twins = (u for u in others if [*map(self.algebra.generic, arguments_of(u))] == values)
        return next(twins, None)


Meaning = Callable[[Term, Problem], None]


def arguments_of(atom: Term) -> tuple[Term, ...]:
    """Its parts that are numbers, but for the body of a binder."""
    parts = atom.parts[:-1] if atom.head in BINDERS else atom.parts
    return parts if all(part.sort == "n" for part in parts) else ()


def is_constant(u: Term) -> bool:
    return not any(part.head in SYMBOLS or part.sort == "m" for part in subterms(u))


def _is_about_indices(formula: Term) -> bool:
    """Whether it says that an index which the proof has named lies in its range."""
    return formula.head == "<=" and any(map(is_new_variable, formula.parts))


@lru_cache(maxsize=50_000)
def kind_of(atom: Term) -> tuple[object, ...]:
    return atom.head, atom.label, len(atom.parts), atom.parts[len(arguments_of(atom)) :]


def _rank(atom: Term) -> tuple[int, bytes]:
    return atom.size, atom.digest


def _conditional_atoms(formula: Term) -> list[Term]:
    atoms = (atom for relation in relations_in(formula) for atom in margin(relation).atoms())
    return [u for u in subterms(*atoms) if u.head in _CONDITIONAL and not u.loose and _needs_a_condition(u)]


def _needs_a_condition(u: Term) -> bool:
    exponent = u.parts[1].value if u.head == "^" else None
    return exponent is None or exponent < 0 or exponent.denominator > 1


def _exact_value(atom: Term) -> Fraction | None:
    if not is_constant(atom):
        return None
    try:
        value = Evaluation({})(atom)
    except Undefined:
        return None
    return value if isinstance(value, Fraction) else None
