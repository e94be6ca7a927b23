"""The order of an expression, from above and from below."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp
from sympy import Expr

from verify.errors import UsageError
from verify.proofs.deriving.asking import Given, answered, scalar
from verify.proofs.orders import arguments, paths
from verify.proofs.orders.antiderivatives import is_exp_log
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.magnitudes import Magnitudes
from verify.proofs.orders.obstacles import NotReal, Unsettled
from verify.proofs.orders.posynomial import Posynomial, quotient, written
from verify.proofs.orders.question import Question
from verify.proofs.orders.series import growth_at
from verify.proofs.orders.statement import BigO


def order_of(f: Expr | float, *growing: sp.Symbol, given: Given = ()) -> Expr:
    """A sum g of products of powers and logarithms, with f = O(g) and g = O(f), and with no needless term.

    f: A sympy expression, which may hold sums.
    growing: The symbols that grow, in any proportion. The others go into the constants.
    given: A list of hypotheses, such as `[T >= K]`.

    All of that is proved. If it cannot be, this raises `UsageError` with the reason.

    >>> import sympy as sp, verify
    >>> t, T, K = sp.symbols("t T K", positive=True, integer=True)
    >>> regret = K + sp.Sum(2 * sp.sqrt(K / t), (t, 1, T))
    >>> verify.order_of(regret, T, K) == K + sp.sqrt(K * T)
    True
    >>> verify.order_of(regret, T, K, given=[T >= K])
    sqrt(K)*sqrt(T)
    """
    if not growing or not all(isinstance(symbol, sp.Symbol) for symbol in growing):
        raise UsageError("order_of needs the sympy symbols that grow: order_of(f, T, K, given=[T >= K])")
    claim = BigO("O", scalar("order_of", f), sp.S.One, None, growing=tuple(dict.fromkeys(growing)))
    return answered("order_of", claim, given, _order)


def _order(claim: BigO) -> Expr:
    question = Question.of(claim, claim.hypotheses)
    if paths.is_empty(question) or not any(paths.inside(question)):
        raise Unsettled(
            "no large point was found that meets the hypotheses, with f real. "
            "The symbols that are not listed as growing stay fixed."
        )
    obstacles: list[Unsettled] = []
    for guess in _guesses(question, obstacles):
        try:
            _require_same_order(question, guess)
            return _as_powers(_without_needless_terms(question, guess)).xreplace(question.variables)
        except Unsettled as obstacle:
            obstacles.append(obstacle)
    raise obstacles[0] if obstacles else Unsettled("its order is not found among powers and logarithms.")


def _guesses(question: Question, obstacles: list[Unsettled]) -> Iterator[Expr]:
    """The tidiest first. What stops a way of guessing is added to the obstacles."""
    seen = set()
    for guess in (_by_series, _by_magnitudes, _multiplied_out, _term_by_term):
        try:
            found = guess(question)
        except NotReal:
            raise
        except Unsettled as obstacle:
            obstacles.append(obstacle)
            continue
        for form in () if found is None else (_tidied(found, question), found):
            if form not in seen and _is_an_order(form, question):
                seen.add(form)
                yield form


def _is_an_order(g: Expr, question: Question) -> bool:
    """Whether it is made of powers and logarithms of the question's own symbols."""
    return is_exp_log(g) and g.free_symbols <= {*question.variables, *question.fixed}


def _by_series(question: Question) -> Expr | None:
    held = [x for x in question.variables if x in question.f.free_symbols] or list(question.variables)[:1]
    if len(held) > 1:
        return None
    size = Expansion(held[0], question.constants()).of(question.f).size
    return sp.S.Zero if size is None else growth_at(size, held[0])


def _by_magnitudes(question: Question) -> Expr:
    scope = question.magnitudes()
    upper = scope.of(question.f).upper
    above, below = _leading(upper.above, scope), _leading(upper.below, scope)
    if len(below) == 1:
        return written(*(quotient(term, *below) for term in above))
    # A common factor may cancel, as in (T^2 + K^2) / (T + K).
    options = {quotient(term, divisor) for term in above for divisor in below}
    small = [term for term in options if scope.dominance.at_most(scope.of(written(term)).upper, upper)]
    if small and scope.dominance.at_most(upper, scope.of(written(*small)).upper):
        return written(*_leading(frozenset(small), scope))
    raise Unsettled(
        f"f is at most of the order `{written(*above) / written(*below)}`, which is no sum of products. "
        "Say in given= which term of that divisor is the largest."
    )


def _multiplied_out(question: Question) -> Expr | None:
    if not arguments.can_multiply_out(question.f):
        return None
    return _by_magnitudes(replace(question, f=sp.expand(question.f)))


def _term_by_term(question: Question) -> Expr | None:
    """Its own terms without their constants, which serves where it may be 0, as with T log(T / K)."""
    if not arguments.can_multiply_out(question.f):
        return None
    terms = sp.Add.make_args(sp.expand_mul(question.f, deep=False))
    found = sp.Add(*{term.as_independent(*question.variables, as_Add=False)[1] for term in terms})
    factors = (
        factor.as_base_exp()[0] for term in sp.Add.make_args(found) for factor in sp.Mul.make_args(term)
    )
    return found if all(base.is_Atom or isinstance(base, sp.log) for base in factors) else None


def _leading(terms: Posynomial, scope: Magnitudes) -> Posynomial:
    """Without those that the others are known to bound. Of two with one order, the shorter stays."""
    for term in sorted(terms, key=lambda term: (-sp.count_ops(written(term)), term)):
        if len(terms) > 1 and scope.dominance.reason(term, terms - {term}):
            terms -= {term}
    return terms


def _tidied(g: Expr, question: Question) -> Expr:
    """Inside log(1 + r), only the order of r matters."""
    tidier = {}
    for logarithm in g.atoms(sp.log):
        if logarithm.args[0].is_Add:
            with contextlib.suppress(Unsettled):
                tidier[logarithm] = sp.log(1 + _by_magnitudes(replace(question, f=logarithm.args[0] - 1)))
    return g.xreplace(tidier)


def _as_powers(g: Expr) -> Expr:
    """With 2^n for exp(n log 2), and each exponent over one denominator."""

    def rewritten(power: Expr) -> Expr:
        base, exponent = power.as_base_exp()
        logarithms = [part for part in sp.Mul.make_args(exponent) if isinstance(part, sp.log)]
        if base is sp.E and logarithms:
            base, exponent = logarithms[0].args[0], exponent / logarithms[0]
        return base ** sp.together(exponent)

    return g.replace(lambda part: isinstance(part, sp.Pow | sp.exp), rewritten)


def _require_same_order(question: Question, g: Expr) -> None:
    f = question.f
    try:
        arguments.prove(replace(question, g=g))
    except Unsettled as obstacle:
        raise Unsettled(f"f is not shown to be `O({g})`: {obstacle}.") from None
    if not any(arguments.is_proved(replace(question, f=g, g=size)) for size in (f, -f)):
        fixed = ", ".join(f"`{symbol}`" for symbol in question.fixed)
        advice = f" A hypothesis on {fixed} may be missing from given=." if fixed else ""
        raise Unsettled(f"f is `O({g})`, but it may be far smaller than that, or 0.{advice}")


def _without_needless_terms(question: Question, g: Expr) -> Expr:
    """Each term that stays outgrows the others along some path."""
    for term in sorted(sp.Add.make_args(g), key=sp.count_ops, reverse=True):
        against_the_rest = replace(question, f=term, g=g - term)
        if g != term and arguments.is_proved(against_the_rest):
            g -= term
    for term in g.args if g.is_Add else ():
        against_the_rest = replace(question, f=term, g=g - term)
        if not any(paths.fails(against_the_rest, path) for path in paths.inside(against_the_rest)):
            raise Unsettled(f"f has the order `{g}`, but it is not known whether `{term}` can be dropped.")
    return g
