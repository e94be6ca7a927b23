import math
import operator
from functools import reduce

import numpy as np
import pytest
import sympy as sp
from sympy.logic.boolalg import ITE
from sympy.matrices.expressions.matexpr import MatrixElement

from verify.claims.indexed import MaxOver, MinOver
from verify.latex.meaning import display
from verify.latex.tex.document import Document
from verify.latex.tex.files import Files

PREAMBLE = r"""% hcb let T, K, n, d \in \mathbb{N}; a, b, c > 0; x, y \in \mathbb{R}; r_t, q_t \ge 0
% hcb let u, v \in \mathbb{R}^d; V \in \mathbb{R}^{d \times d}
% hcb grow T, K
"""


@pytest.fixture(scope="session")
def displays():
    """The marked displays of a paper's text, by id."""

    def displays(text, **others):
        files = Files("p.tex", {"p.tex": text} | {f"{name}.tex": each for name, each in others.items()})
        return {each.id: each for each in Document(files).displays}

    return displays


@pytest.fixture(scope="session")
def read(displays):
    """The reading of one display, which begins on line 5 of p.tex if nothing is put before it."""

    def read(formula, *before):
        lines = "".join(f"{line}\n" if line.startswith("\\") else f"% hcb {line}\n" for line in before)
        is_whole = formula.startswith((r"\begin", "$$", r"\["))
        body = formula if is_whole else rf"\begin{{align}}{formula}\end{{align}}"
        return display.read(displays(f"{PREAMBLE}{lines}% hcb check it\n{body}")["it"])

    return read


@pytest.fixture(scope="session")
def value_of():
    """A formula's value in floats. It owes nothing to the reader, nor to sympy's `doit`."""
    return _value


def _value(formula, values):
    if formula.is_Number or formula.is_NumberSymbol:
        return float(formula)
    if formula in (sp.true, sp.false):
        return bool(formula)
    if isinstance(formula, sp.Symbol | sp.MatrixSymbol):
        return values[formula.name]
    if isinstance(formula, sp.Indexed):
        return values[formula.base.name][tuple(round(_value(i, values)) for i in formula.indices)]
    if isinstance(formula, sp.Piecewise):
        return next(_value(then, values) for then, test in formula.args if _value(test, values))
    if type(formula) in _TOTALS:
        ((index, *ends),) = formula.limits
        first, last = (round(_value(end, values)) for end in ends)
        terms = [_value(formula.function, values | {index.name: i}) for i in range(first, last + 1)]
        return _TOTALS[type(formula)](terms)
    return _OPERATIONS[type(formula)](*(_value(part, values) for part in formula.args))


def _matrix_product(*factors):
    return reduce(lambda a, b: a @ b if np.ndim(a) and np.ndim(b) else a * b, factors)


_TOTALS = {sp.Sum: sum, sp.Product: math.prod, MaxOver: max, MinOver: min}
_OPERATIONS = {
    **dict.fromkeys([sp.Add, sp.MatAdd], lambda *terms: sum(terms)),
    sp.Mul: lambda *factors: math.prod(factors),
    sp.Pow: math.pow,
    sp.exp: math.exp,
    sp.log: math.log,
    sp.Abs: abs,
    sp.Max: max,
    sp.Min: min,
    sp.floor: math.floor,
    sp.ceiling: math.ceil,
    sp.factorial: lambda n: math.factorial(round(n)),
    sp.binomial: lambda n, k: math.comb(round(n), round(k)),
    sp.Lt: operator.lt,
    sp.Le: operator.le,
    sp.Gt: operator.gt,
    sp.Ge: operator.ge,
    sp.Eq: operator.eq,
    sp.Ne: operator.ne,
    sp.Not: operator.not_,
    sp.Or: lambda *parts: any(parts),
    ITE: lambda test, then, otherwise: then if test else otherwise,
    sp.And: lambda *parts: all(parts),
    sp.MatMul: _matrix_product,
    sp.Transpose: np.transpose,
    **dict.fromkeys([sp.Inverse, sp.MatPow], lambda m, k: np.linalg.matrix_power(m, round(k))),
    sp.Identity: lambda size: np.eye(round(size)),
    sp.Trace: np.trace,
    sp.Determinant: np.linalg.det,
    MatrixElement: lambda m, i, j: m[round(i), round(j)],
}
