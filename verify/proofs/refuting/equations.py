"""Move a point that nearly meets some equations onto them exactly.

A root is a fraction where it can be, and the kernel then checks the equation like any other hypothesis.
Otherwise it is a tiny interval on which the difference of the sides is continuous and changes sign.
"""

from collections import ChainMap, Counter
from collections.abc import Collection, Iterator, Mapping, MutableMapping, Sequence
from fractions import Fraction

from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from verify.proofs.kernel.evaluation import PRECISIONS
from verify.proofs.kernel.intervals import Undefined
from verify.proofs.kernel.terms import Term
from verify.proofs.refuting.estimates import Name, name_of
from verify.proofs.refuting.exact import Exact, Functions

Enclosed = Fraction | tuple[Fraction, Fraction]

_BITS = PRECISIONS[1]  # Each equation of a recurrence may cost a bit or two of them.
_LONGEST_FRACTION = 4000  # In bits.
_SECANT_STEPS, _NEWTON_STEPS = 40, 5
_MOST_UNKNOWNS = 60  # Of a system that has to be solved as a whole.
_PROBE = Fraction(1, 2**40)


class Solver:
    """It changes `box` in place. Its methods raise Undefined where they find no solution."""

    def __init__(self, box: MutableMapping[Term, Enclosed], functions: Functions) -> None:
        self.box, self.functions = box, functions
        self.bracketed: set[Term] = set()  # The equations that have a root in an interval of the box.
        self._pinned: set[Term] = set()  # What those read. It must never change again.
        self._evaluations: list[Exact] = []

    @property
    def operations(self) -> int:
        """How many exact ones it has made."""
        return sum(len(evaluation.known) for evaluation in self._evaluations)

    def solve(self, formulas: Sequence[Term], names: Collection[Name]) -> None:
        """For the symbols with these names. A formula is an equation, or one for each index of a range."""
        evaluation = self._at({})
        equations = list(dict.fromkeys(e for formula in formulas for e in _instances(formula, evaluation)))
        if all(map(evaluation.truth, equations)):
            return
        movable = {equation: self._movable(equation, names) for equation in equations}
        steps, core = self._peeled(movable)
        if core:
            self._solve_together({equation: movable[equation] for equation in core})
        for equation, x in steps:
            if not self._at({}).truth(equation):
                self._solve_for(equation, x)

    def _peeled(self, movable: Mapping[Term, list[Term]]) -> tuple[list[tuple[Term, Term]], list[Term]]:
        """Equations in an order in which each has an entry that none before it reads, and the others."""
        uses = Counter(x for entries in movable.values() for x in entries)
        steps: list[tuple[Term, Term]] = []
        core, peeled = list(movable), -1
        while core and len(steps) > peeled:
            peeled, waiting, core = len(steps), core[::-1], []
            for equation in waiting:
                if own := [x for x in movable[equation] if uses[x] == 1]:
                    steps.append((equation, max(own, key=lambda x: self._merit(equation, x))))
                    uses.subtract(movable[equation])
                else:
                    core.append(equation)
        return steps[::-1], core

    def _merit(self, equation: Term, x: Term) -> tuple[bool, bool, Fraction]:
        """One that the equation defines is best. A large one is least likely to change its sign."""
        is_defined = any(side.label == x.label for side in equation.parts)
        return x.head == "real", is_defined, abs(self._at({}).middle(x))

    def _solve_for(self, equation: Term, x: Term) -> None:
        """By the secant method, which is exact at once on an equation that is linear in x."""
        gap, before = _gap(equation), self._at({}).middle(x)
        now, gap_before = before + (abs(before) or 1) * _PROBE, self._at({}).middle(gap)
        slope = Fraction(0)
        for _ in range(_SECANT_STEPS):
            gap_now = self._at({x: now}).middle(gap)
            if gap_now == gap_before:
                break
            slope = (gap_now - gap_before) / (now - before)
            before, now, gap_before = now, _shortened(now - gap_now / slope), gap_now
            if abs(now - before) <= abs(now) / 2**_BITS or self._at({x: now}).truth(equation):
                break
        for root in (now.limit_denominator(10**6), now):
            if self._at({x: root}).truth(equation):
                self.box[x] = root
                return
        self._bracket(equation, x, now, slope)

    def _bracket(self, equation: Term, x: Term, root: Fraction, slope: Fraction) -> None:
        if x.head == "whole" or not slope:
            raise Undefined
        gap = _gap(equation)
        radius = 2 * max(map(abs, self._range(gap, {x: root}))) / abs(slope) + abs(root) / 2 ** (_BITS - 10)
        low, high = _shortened(root - radius), _shortened(root + radius)
        below, above = sorted(self._range(gap, {x: end}) for end in (low, high))
        across = self._at({x: (low, high)})
        across(gap)  # It is defined all across, and each condition in it has one answer there.
        if across.may_jump or not below[1] < 0 < above[0]:
            raise Undefined
        self.box[x] = low, high
        self.bracketed.add(equation)
        self._pinned |= across.read.keys()

    def _solve_together(self, movable: Mapping[Term, list[Term]]) -> None:
        """By Newton's method in fractions. It ends exactly on equations that are piecewise linear."""
        entries = list(dict.fromkeys(x for row in movable.values() for x in row))
        for _ in range(_NEWTON_STEPS if len(entries) <= _MOST_UNKNOWNS else 0):
            here = self._at({})
            if all(map(here.truth, movable)):
                return
            nearby = {x: self._at({x: here.exactly(x) + _PROBE}) for x in entries}
            rows = []
            for equation, own in movable.items():
                gap = here.exactly(_gap(equation))
                rises = [nearby[x].exactly(_gap(equation)) - gap if x in own else 0 for x in entries]
                rows.append([QQ(*Fraction(value).as_integer_ratio()) for value in (*rises, gap * _PROBE)])
            reduced, pivots = DomainMatrix(rows, (len(rows), len(entries) + 1), QQ).rref()
            for row, pivot in zip(reduced.to_list(), pivots, strict=False):
                if pivot < len(entries):
                    step = Fraction(int(row[-1].numerator), int(row[-1].denominator))
                    self.box[entries[pivot]] = _shortened(here.exactly(entries[pivot]) - step)
        raise Undefined

    def _at(self, changes: dict[Term, Enclosed]) -> Exact:
        self._evaluations.append(Exact(ChainMap(changes, self.box), self.functions, _BITS))
        return self._evaluations[-1]

    def _movable(self, equation: Term, names: Collection[Name]) -> list[Term]:
        evaluation = self._at({})
        evaluation(_gap(equation))
        return [x for x in evaluation.read if name_of(x) in names and x not in self._pinned]

    def _range(self, u: Term, changes: dict[Term, Enclosed]) -> tuple[Fraction, Fraction]:
        evaluation = self._at(changes)
        return evaluation.arithmetic.fractions(evaluation(u))


def _instances(formula: Term, evaluation: Exact) -> Iterator[Term]:
    if formula.head != "all":
        yield formula
        return
    for instance in evaluation.instances(formula):
        yield from _instances(instance, evaluation)


def _gap(equation: Term) -> Term:
    return equation.parts[0] - equation.parts[1]


def _shortened(value: Fraction) -> Fraction:
    """A recurrence can double the digits at every step."""
    if max(abs(value.numerator), value.denominator).bit_length() <= _LONGEST_FRACTION:
        return value
    unit = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - _BITS - 20)
    return round(value / unit) * unit
