"""The leaves of a proof, which show that some hypotheses between polynomials contradict one another."""

from collections.abc import Sequence
from fractions import Fraction

from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import Polynomial, margin, polynomial, product, total
from verify.proofs.kernel.terms import Refused, Term

Summand = tuple[Term, ...]  # A weight, and then the hypotheses whose margins it multiplies.
Solved = tuple[Term, Term]  # An equation among the hypotheses, and the atom that it is solved for.


def contradiction(goal: Goal, summands: Sequence[Summand], solved: Sequence[Solved]) -> list[Goal]:
    """Each summand is at least 0 and one is more, yet their sum is 0."""
    signs = [
        _sign(weight, [goal.require(h, "<=", "<", "==") for h in factors]) for weight, *factors in summands
    ]
    if "<" not in signs:
        raise Refused("no summand is strictly positive")
    rest = total(product([polynomial(weight), *map(margin, factors)]) for weight, *factors in summands)
    for equation, atom in solved:
        rest = _eliminate(atom, margin(goal.require(equation, "==")), rest)
    if rest:
        raise Refused("the summands do not add up to 0")
    return []


def _sign(weight: Term, factors: list[Term]) -> str:
    """How 0 compares with the summand."""
    heads = {factor.head for factor in factors}
    if "==" in heads:
        return "=="
    if not _is_square(weight):
        raise Refused("a weight may be negative")
    return "<" if weight.value and heads <= {"<"} else "<="


def _is_square(weight: Term) -> bool:
    if weight.head == "*":
        return all(map(_is_square, weight.parts))
    if weight.head == "^":
        return weight.parts[1].value == 2
    return weight.value is not None and weight.value >= 0


def _eliminate(atom: Term, equation: Polynomial, p: Polynomial) -> Polynomial:
    """Given b + a atom = 0, p times a power of a, with -b / a for the atom. It is 0 exactly where p is."""
    coefficients = equation.by_power_of(atom)
    if len(coefficients) != 2:
        raise Refused("an equation is not linear in the atom that it is solved for")
    b, a = coefficients
    if not (a.value or b.value):  # Either shows that a is not 0.
        raise Refused("solving an equation may divide by 0")
    parts, minus_b = p.by_power_of(atom), b.scaled(Fraction(-1))
    return total(part * minus_b**k * a ** (len(parts) - 1 - k) for k, part in enumerate(parts))


def solver(goal: Goal, relations: Sequence[Term], script: str) -> list[Goal]:
    """A leaf that the kernel cannot check. Its script must be unsatisfiable, which is left to z3."""
    if script != in_smt_lib([goal.require(relation, "<=", "<", "==", "!=") for relation in relations]):
        raise Refused("the script for the solver does not state those hypotheses")
    return []


def in_smt_lib(relations: Sequence[Term]) -> str:
    """Each atom becomes a real variable."""
    margins = [margin(relation) for relation in relations]
    atoms = sorted({atom for gap in margins for atom in gap.atoms()}, key=lambda u: (u.size, u.digest))
    names = {atom: f"x{place}" for place, atom in enumerate(atoms)}
    lines = ["(set-logic QF_NRA)", *(f"(declare-const {name} Real)" for name in names.values())]
    for relation, gap in zip(relations, margins, strict=True):
        head = {"==": "=", "!=": "distinct"}.get(relation.head, relation.head)
        lines.append(f"(assert ({head} 0 {smt_polynomial(gap, names)}))")
    return "\n".join([*lines, "(check-sat)"])


def smt_polynomial(p: Polynomial, names: dict[Term, str]) -> str:
    summands = []
    for monomial, c in p.in_order():
        size = f"(/ {abs(c.numerator)} {c.denominator})"
        factors = " ".join(names[atom] for atom in monomial) or "1"
        summands.append(f"(* {size if c > 0 else f'(- {size})'} {factors})")
    return f"(+ 0 {' '.join(summands) or 0})"
