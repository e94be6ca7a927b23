"""Ask z3 whether some formulas can all hold."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from verify.proofs.kernel.arithmetic import smt_polynomial
from verify.proofs.kernel.terms import RELATIONS, SYMBOLS, Term, negation
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.budget import Budget

if TYPE_CHECKING:
    from verify.proofs.tactics.arithmetic.z3_session import Session

_SPELLINGS = {"==": "=", "!=": "distinct"}


class Answer(NamedTuple):
    """Neither, if the steps ran out."""

    core: list[Term] | None = None  # Some of the formulas, which contradict one another.
    model: dict[Term, Fraction] | None = None  # Values of the atoms that meet them all, to 30 digits.


class Solver:
    def __init__(self) -> None:
        self._session: Session | None = None

    @property
    def timed_out(self) -> bool:
        return self._session is not None and self._session.timed_out

    def check(self, formulas: Sequence[Term], algebra: Algebra, steps: int, budget: Budget) -> Answer:
        from verify.proofs.tactics.arithmetic.z3_session import Session  # Most claims need no z3.

        self._session = self._session or Session()
        relations = [relation for formula in formulas for relation in relations_in(formula)]
        atoms = sorted({atom for r in relations for atom in algebra.row(r).p.atoms()}, key=_turn)
        names = {atom: f"x{place}" for place, atom in enumerate(atoms)}
        texts = [_text(formula, algebra, names) for formula in formulas]
        core, values = self._session.solve(list(names.values()), texts, steps, budget)
        if core is not None:
            return Answer(core=[formulas[place] for place in core])
        return Answer() if values is None else Answer(model=dict(zip(atoms, values, strict=True)))


def _turn(atom: Term) -> tuple[bool, int, bytes]:
    """Taking small constants first, and the symbols before the functions of them, is usually best."""
    return atom.head in SYMBOLS or atom.size > 3, atom.size, atom.digest


def relations_in(formula: Term) -> list[Term]:
    """Those that are not under a quantifier."""
    if formula.head in RELATIONS:
        return [formula]
    parts = formula.parts if formula.head in ("and", "or", "implies") else ()
    return [relation for part in parts for relation in relations_in(part)]


def _text(formula: Term, algebra: Algebra, names: dict[Term, str]) -> str:
    if formula.head in RELATIONS:
        relation = _SPELLINGS.get(formula.head, formula.head)
        return f"({relation} 0 {smt_polynomial(algebra.row(formula).p, names)})"
    if formula.head == "implies":
        premise, conclusion = formula.parts
        return f"(or {_text(negation(premise), algebra, names)} {_text(conclusion, algebra, names)})"
    if formula.head in ("and", "or"):
        unit = "true" if formula.head == "and" else "false"
        return f"({formula.head} {unit} {' '.join(_text(part, algebra, names) for part in formula.parts)})"
    return "true"  # A quantifier is left out.
