"""Two things that the kernel has no term for, restated with plain matrices."""

import sympy as sp

from verify.proofs.reading.expressions import Unreadable

Parts = list[sp.Basic]  # The sides of a comparison, and then its hypotheses.


def without_roots(parts: Parts) -> Parts:
    """A positive definite V whose root is taken is the square of a positive definite matrix, sqrt(V)."""
    everything = sp.Tuple(*parts)
    stated = [part for hypothesis in parts[2:] for part in _conjuncts(hypothesis)]
    halves = [power for power in everything.atoms(sp.MatPow) if power.exp.is_Rational and power.exp.q == 2]
    meanings: dict[sp.Basic, sp.Basic] = {}
    for power in halves:
        base = power.base.arg if isinstance(power.base, sp.Transpose) else power.base
        if isinstance(base, sp.MatrixSymbol) and sp.Q.positive_definite(base) in stated:
            root = sp.MatrixSymbol(f"sqrt({base.name})", *base.shape)
            meanings[power], meanings[base] = sp.MatPow(root, power.exp.p), sp.MatPow(root, 2)
    roots = [
        sp.Q.positive_definite(power.base) for power in meanings.values() if isinstance(power, sp.MatPow)
    ]
    return [*everything.xreplace(meanings), *sorted(set(roots), key=str)]


def with_matrices_for_letters(parts: Parts) -> Parts:
    """In an equation, symbols that do not commute stand for any square matrices of one size."""
    symbols = sp.Tuple(*parts).atoms(sp.Symbol)
    if all(symbol.is_commutative for symbol in symbols):
        return parts
    name = "size"
    while name in map(str, symbols):
        name += "_"
    size = sp.Symbol(name, integer=True, positive=True)

    def as_matrix(u: sp.Expr) -> sp.Expr:
        if u.is_commutative:
            return u * sp.Identity(size)
        if u.is_Symbol:
            return sp.MatrixSymbol(u.name, size, size)
        if u.is_Pow and u.exp.is_integer:
            return sp.MatPow(as_matrix(u.base), u.exp)
        if u.is_Add or u.is_Mul:
            return (sp.MatAdd if u.is_Add else sp.MatMul)(*map(as_matrix, u.args))
        raise Unreadable(u)

    def as_hypothesis(hypothesis: sp.Basic) -> sp.Basic:
        is_about_letters = (
            isinstance(hypothesis, sp.Eq) and not (hypothesis.lhs - hypothesis.rhs).is_commutative
        )
        return sp.Eq(*map(as_matrix, hypothesis.args)) if is_about_letters else hypothesis

    return [*map(as_matrix, parts[:2]), *map(as_hypothesis, parts[2:])]


def _conjuncts(hypothesis: sp.Basic) -> tuple[sp.Basic, ...]:
    return tuple(hypothesis.args) if isinstance(hypothesis, sp.And) else (hypothesis,)
