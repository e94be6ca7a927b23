"""The choice of a free parameter that makes a bound least."""

import contextlib
from collections.abc import Iterator

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from verify.claims.comparison import Symbolic
from verify.claims.indexed import Extremum, ForAll
from verify.errors import UsageError
from verify.proofs.analysis.closing import closed
from verify.proofs.analysis.smoothness import (
    Hypotheses,
    all_follow,
    by_definition,
    differentiability,
    is_continuous,
    is_smooth,
)
from verify.proofs.deciding import example
from verify.proofs.deriving.asking import Given, answered, is_proved, scalar
from verify.proofs.deriving.ranges import End, Range
from verify.proofs.deriving.turning import Algebra, factored, rises, with_the_same_sign
from verify.proofs.orders import table
from verify.proofs.orders.constants import Constants, symbol_with
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.side_conditions import follows, is_defined, le, lt
from verify.proofs.orders.signs import ANY, NEGATIVE, NONNEGATIVE, POSITIVE

MAX_CANDIDATES, WORK_ON_A_CANDIDATE = 4, 1_500_000  # More would prove more, and delay each refusal.
_OPAQUE = (sp.Sum, sp.Product, Extremum, sp.Indexed, AppliedUndef)


def minimise(f: Expr | float, eta: sp.Symbol, given: Given = ()) -> tuple[Expr, Expr]:
    """The choice of `eta` that makes `f` least, and that least value.

    f: A sympy expression, such as a regret bound with a learning rate in it.
    eta: The free parameter. It ranges over its assumptions and `given`, where f is defined.
    given: A list of hypotheses, on `eta` or on the other symbols.

    The answer is proved for all values of the other symbols. If it cannot be, or if the least value is not
    attained, this raises `UsageError` with the reason.

    >>> import sympy as sp, verify
    >>> eta, T, K = sp.symbols("eta T K", positive=True)
    >>> verify.minimise(sp.log(K) / eta + eta * T / 2, eta, given=[K >= 2])
    (sqrt(2)*sqrt(log(K))/sqrt(T), sqrt(2)*sqrt(T)*sqrt(log(K)))
    """
    if not isinstance(eta, sp.Symbol):
        raise UsageError(f"minimise needs the sympy symbol to choose, as in minimise(f, eta), not {eta!r}")
    return answered("minimise", Symbolic("<=", scalar("minimise", f), eta, None), given, _minimum)


def _minimum(question: Symbolic) -> tuple[Expr, Expr]:
    eta = question.right
    if eta not in question.left.free_symbols:
        raise Unsettled(f"`{question.left}` does not depend on `{eta}`.")
    if eta.is_even or eta.is_odd or eta.is_prime or eta.is_composite or eta.is_real is False:
        raise Unsettled(f"`{eta}` must range over the reals or over the integers.")
    f, hypotheses, meanings = _in_real_symbols(question.left, eta, question.hypotheses)
    if example(hypotheses, f) is None:
        raise Unsettled("no point was found that meets the hypotheses, with f defined.")

    x = sp.Dummy(eta.name, real=True)  # It may leave the assumptions of eta, on its way to a root.
    f = f.xreplace({eta: x})
    span = _range(f, x, eta, [_put(relation, {eta: x}) for relation in hypotheses])
    best = _best(by_definition(f), span)
    if best is None:
        raise Unsettled(_why_not(f, span, {**meanings, x: eta}))
    if span.is_integer:
        best, value = _in_integers(f, best, span)
    else:
        value = Algebra(x, span.given).tidied(f, at=best)
    return best.xreplace(meanings), value.xreplace(meanings)


def _in_real_symbols(f: Expr, eta: sp.Symbol, given: Hypotheses) -> tuple[Expr, Hypotheses, dict[Expr, Expr]]:
    """f and the hypotheses without integrals, sums and sequences, and what each new symbol stands for."""
    f, _, conditions = closed(f, given)
    f = f.replace(lambda part: isinstance(part, sp.Sum) and part.has(eta), _with_factors_outside)
    hypotheses = [part for whole in (*given, *conditions) for part in sp.And.make_args(whole)]
    kept = [relation for relation in hypotheses if _is_of_use(relation, eta)]
    names = _names(sp.Tuple(f, *kept), eta, hypotheses)
    meanings = {name: part for part, name in names.items()}
    return f.xreplace(names), [_put(relation, names) for relation in kept], meanings


def _with_factors_outside(total: sp.Sum) -> Expr:
    indices = [index for index, _, _ in total.limits]
    terms = (
        term.as_independent(*indices, as_Add=False)
        for term in sp.Add.make_args(sp.expand_mul(total.function))
    )
    return sp.Add(*(outside * sp.Sum(inside, *total.limits) for outside, inside in terms))


def _is_of_use(hypothesis: sp.Basic, eta: sp.Symbol) -> bool:
    """Of a hypothesis on every index of a sequence, only the signs of the sums are kept."""
    return eta in hypothesis.free_symbols or not hypothesis.has(ForAll)


def _put(relation: sp.Basic, values: dict[Expr, Expr]) -> sp.Basic:
    """Without letting sympy decide it."""
    if relation.is_Relational:
        return relation.func(*(side.xreplace(values) for side in relation.args), evaluate=False)
    return relation.xreplace(values)


def _names(e: sp.Basic, eta: sp.Symbol, given: Hypotheses) -> dict[Expr, sp.Symbol]:
    """A real symbol of the same sign for each sum, term of a sequence, or symbol with no assumptions."""
    if e.is_Symbol:
        return {} if e.is_real or e == eta else {e: sp.Dummy(e.name, real=True)}
    if isinstance(e, _OPAQUE) and eta not in e.free_symbols:
        signs = ANY
        with contextlib.suppress(Unsettled):
            signs = Expansion(sp.Dummy(), Constants(given)).signs(e)
        return {e: symbol_with(POSITIVE if follows(lt(0, e), given) else signs, "S")}
    names: dict[Expr, sp.Symbol] = {}
    for part in () if hasattr(e, "limits") else e.args:
        names |= _names(part, eta, given)
    return names


def _range(f: Expr, x: sp.Symbol, eta: sp.Symbol, hypotheses: Hypotheses) -> Range:
    """Where f is defined too. A pole may open an end, and elsewhere stands in the way of a proof."""
    parts = [] if f.has(sp.Piecewise, *_OPAQUE) else list(sp.postorder_traversal(f))
    domain = [relation for part in parts for relation in table.domain(part) if relation.free_symbols]
    poles = [relation.lhs for relation in domain if relation.rel_op == "!=" and relation.has(x)]
    needed = [
        relation for relation in dict.fromkeys(domain) if relation.rel_op != "!=" or not relation.has(x)
    ]
    span = Range.of(x, eta, hypotheses)
    needed = [relation for relation in needed if not follows(relation, span.within(span.ends))]
    at_ends = [end for end in span.ends if any(pole.xreplace({x: end.place}) == 0 for pole in poles)]
    return Range.of(x, eta, [*hypotheses, *(end.opened().admits(x) for end in at_ends), *needed])


def _best(f: Expr, span: Range) -> Expr | None:
    """A point at which f is least. For an integer, f must also fall up to it and rise after it."""
    best = _at_an_end(f, span)
    if best is None:
        best = next((point for turn in _turns(f, span) if (point := _clamped(turn, span)) is not None), None)
    if best is not None and (not span.others or (not span.is_integer and span.admits(best))):
        return best
    return None if span.is_integer else _by_the_prover(f, span)


def _at_an_end(f: Expr, span: Range) -> Expr | None:
    """If f is monotone."""
    if not is_continuous(f, span.x, span.within(span.ends)):
        return None
    inner = Algebra(span.x, span.within([end.opened() for end in span.ends]))
    for side in (1, -1):
        ends = span.tightest(side)
        if ends and not any(end.is_open for end in ends) and rises(side * f, inner):
            return (sp.Max if side == 1 else sp.Min)(*(end.place for end in ends))
    return None


def _turns(f: Expr, span: Range) -> Iterator[Expr]:
    """Points up to which f falls and after which it rises, on an interval that holds the range too."""
    outer = Algebra(span.x, span.given)
    for ends in _intervals_around(span):
        inner = Algebra(span.x, span.within(ends))
        for g in _with_the_sign_of_the_slope(f, span, outer, inner):
            if rises(outer.meant(g), inner):
                roots = (outer.tidied(outer.meant(root)) for root in outer.roots(g))
                yield from (
                    root for root in roots if all_follow([end.admits(root) for end in ends], span.given)
                )


def _intervals_around(span: Range) -> list[tuple[End, ...]]:
    """Open intervals that hold all of the range but its ends. The root may lie beyond a closed end."""
    inside = tuple(end.opened() for side in (1, -1) for end in span.tightest(side))
    wide = tuple(end for end in dict.fromkeys(span.ends) if end.is_open)
    intervals = [inside, wide]
    if follows(le(0, span.x), span.within(span.ends)):
        intervals += [(End(sp.S.Zero, 1, True), *(end for end in wide if end.side == -1))]
    return list(dict.fromkeys([*intervals, ()]))


def _with_the_sign_of_the_slope(f: Expr, span: Range, outer: Algebra, inner: Algebra) -> Iterator[Expr]:
    """Named functions such that f falls where they are negative, and rises where they are positive."""
    x = span.x
    _, core = f.as_independent(x, as_Add=True)
    multiple, core = core.as_independent(x, as_Add=False)
    is_a_balance = isinstance(core, sp.Max) and len(core.args) == 2 and outer.signs(multiple) <= NONNEGATIVE
    for piece in core.args if is_a_balance else [f]:
        if not (is_smooth(piece, x, inner.given) and is_continuous(piece, x, span.within(span.ends))):
            return
    if not is_a_balance:
        slope = sp.Add(*(factored(term.diff(x)) for term in sp.Add.make_args(outer.named(f))))
        yield from dict.fromkeys(with_the_same_sign(slope, outer, inner))
        return
    for falling, rising in (core.args, core.args[::-1]):
        if rises(-falling, inner) and rises(rising, inner):
            yield outer.named(rising - falling)


def _clamped(turn: Expr, span: Range) -> Expr | None:
    """The point of the range that is nearest to it. None if that may be an open end."""
    best = turn
    for side, pick in ((1, sp.Max), (-1, sp.Min)):
        for end in span.tightest(side):
            if follows(end.admits(turn), span.given):
                continue
            if end.is_open:
                return None
            is_beyond = follows(le(0, side * (end.place - best)), span.given)
            best = end.place if is_beyond else pick(best, end.place)
    return best


def _by_the_prover(f: Expr, span: Range) -> Expr | None:
    """Any function at all may be least at a stationary point, a kink or an end."""
    hypotheses = (*span.within(span.ends), *span.others)
    candidates = [point for point in dict.fromkeys(_candidates(f, span)) if span.admits(point)]
    for point in candidates[:MAX_CANDIDATES]:
        value = f.xreplace({span.x: point})
        claim = Symbolic("<=", value, f, None, hypotheses=hypotheses)
        if is_defined(value, span.given) and is_proved(claim, WORK_ON_A_CANDIDATE):
            return point
    return None


def _candidates(f: Expr, span: Range) -> Iterator[Expr]:
    x, algebra = span.x, Algebra(span.x, span.given)
    pieces, ties = [f], []
    for kink in sorted(f.atoms(sp.Abs, sp.Max, sp.Min), key=sp.count_ops, reverse=True)[:2]:
        branches = (kink.args[0], -kink.args[0]) if isinstance(kink, sp.Abs) else kink.args
        pieces = [piece.xreplace({kink: branch}) for piece in pieces for branch in branches]
        ties.append(branches[0] - branches[1])
    slopes = [piece.diff(x) for piece in pieces]
    equations = [relation.lhs - relation.rhs for relation in span.others if relation.is_Relational]
    for g in (*slopes, *ties, *equations):
        for factor in sp.Mul.make_args(sp.factor(g) if g.is_polynomial(x) else g):
            if factor.has(x) and differentiability(factor, x) is not None:
                yield from map(algebra.meant, algebra.roots(algebra.named(factor)))
    yield from (end.place for end in span.ends if not end.is_open)


def _in_integers(f: Expr, best: Expr, span: Range) -> tuple[Expr, Expr]:
    """One of the two integers around the best real number. Both are in the range, whose ends are integers."""
    below, above = sp.floor(best), sp.ceiling(best)
    first, second = (f.xreplace({span.x: point}) for point in (below, above))
    if follows(le(first, second), span.given):
        return below, first
    if follows(le(second, first), span.given):
        return above, second
    return sp.Piecewise((below, le(first, second)), (above, True)), sp.Min(first, second, evaluate=False)


def _why_not(f: Expr, span: Range, meanings: dict[Expr, Expr]) -> str:
    eta = meanings[span.x]
    inner = Algebra(span.x, span.within([end.opened() for end in span.ends]))
    if is_smooth(f, span.x, inner.given):
        for signs, way in ((POSITIVE, "falls"), (NEGATIVE, "grows")):
            if inner.signs(f.diff(span.x)) == signs and not span.others:
                return (
                    f"the least value is not attained: f keeps falling as `{eta}` {way} towards an open end."
                )
    multiples = [
        term.as_independent(span.x, as_Add=False)[0] for term in sp.Add.make_args(f) if term.has(span.x)
    ]
    factors = [factor for multiple in multiples for factor in sp.Mul.make_args(multiple)]
    unsure = [
        f"`{factor.xreplace(meanings)}`" for factor in dict.fromkeys(factors) if len(inner.signs(factor)) > 1
    ]
    advice = f" The sign of {' and of '.join(unsure)} is not known: say it in given=." if unsure else ""
    if not span.ends:
        advice += f" If `{eta}` is positive, declare it so."
    return f"no `{eta}` is shown to be best for all values, and the least value may not be attained.{advice}"
