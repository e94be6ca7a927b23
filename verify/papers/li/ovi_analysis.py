"""OVI at any size, as an instance of the main theorem. The slides print none of these steps.

Its bonus is split into a constant part, from the variance of V*, and an excess, from the gap U - D between
its upper and lower values. The gap shrinks as the radii do, so the excess adds only a logarithmic term.
"""

from collections.abc import Callable
from functools import cache, partial

import sympy as sp

import verify
from verify.papers.derivation import Derivation, counts, sequences
from verify.papers.li import PAPER, theorem
from verify.papers.li.counting import delta, m
from verify.papers.li.evi_analysis import SIZES, squares_over_steps
from verify.papers.li.mdp_bounds import (
    NEXT,
    PHI,
    STATES,
    STEPS,
    UNIFORM,
    H,
    S,
    h,
    s,
    spread,
    square,
    u,
    variance,
)
from verify.papers.li.mdp_smoothness import flow, onward, q, visited
from verify.papers.li.notation import OVI_ANALYSIS
from verify.papers.li.set_bounds import L, N

step = partial(verify.symbolic, paper=PAPER, notation=OVI_ANALYSIS, role="step", source="Result (for MDPs)")

w = sp.Symbol("w", positive=True)
sigma, gamma = sp.symbols("sigma gamma", nonnegative=True)
p, hat, upper, lower, star = sequences("p phat U D V_opt", nonnegative=True)


def at_width(radius: sp.Expr, moments: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """A radius at these moments, with w for 1 / sqrt(N), and H for the H - h steps that are left."""
    return radius.subs({N: 1 / w**2, h: 0}).subs(moments)


def under(chances: sp.IndexedBase, term: sp.Expr) -> sp.Expr:
    return sp.Sum(chances[u] * term, NEXT)


@step(
    "cmab.ovi.sandwich.step",
    rests_on=["cmab.concentration1", "cmab.ovi.scores"],
    reading="The step of an induction from the last step to the first, for one seen pair.",
)
def sandwich() -> list[verify.Comparison]:
    """If `D <= V^* <= U` at the next step, the pair's true mean of `V^*` lies between OVI's two bounds."""
    phi = sp.Symbol("phi", nonnegative=True)
    verify.assume(verify.for_all((lower[u] <= star[u]) & (star[u] <= upper[u]), NEXT))
    verify.assume(abs(under(p, star[u]) - under(hat, star[u])) <= phi)
    return [
        verify.chain(under(hat, lower[u]) - phi, "<=", under(hat, star[u]) - phi, "<=", under(p, star[u])),
        verify.chain(under(p, star[u]), "<=", under(hat, star[u]) + phi, "<=", under(hat, upper[u]) + phi),
    ]


def triangle(size: Callable[[sp.Expr], sp.Expr], one: sp.Expr, other: sp.Expr) -> sp.Rel:
    return size(one + other) <= size(one) + size(other)


@step("cmab.minkowski", reading="Minkowski's inequality, for any weights `p`.")
def minkowski() -> verify.Comparison:
    """A root mean square obeys the triangle inequality."""
    a, b = sequences("a b")
    lemma = triangle(lambda term: sp.sqrt(under(p, term**2)), a[u], b[u])
    return verify.at_most(lemma.lhs, lemma.rhs)


@step(
    "cmab.ovi.deviation",
    rests_on=["cmab.ovi.sandwich.step", "cmab.minkowski"],
    reading="It holds for any number `c`, and is used at the true mean of `V^*`.",
)
def deviation() -> verify.Comparison:
    """Under `hat(p)`, the deviation of `U` is at most that of `V^*` about `c`, plus the size of the gap."""
    centre, average = sp.symbols("c Ubar", real=True)

    def size(term: sp.Expr) -> sp.Expr:
        return sp.sqrt(under(hat, term**2))

    return (
        Derivation(size(upper[u] - average))
        .given(sp.Eq(under(hat, 1), 1), sp.Eq(under(hat, upper[u]), average))
        .at_most(size(upper[u] - centre))
        .by(triangle(size, star[u] - centre, upper[u] - star[u]))
        .given(lower[u] <= star[u], star[u] <= upper[u], over=(NEXT,))
        .since(size(upper[u] - star[u]) <= size(upper[u] - lower[u]))
        .chain()
    )


(_f,) = sequences("f", nonnegative=True)
_moment, _slack = under(p, _f[u]), sp.sqrt(S * L) * H * w
MOMENT = (
    Derivation(under(hat, _f[u]))
    .by(under(hat, _f[u]) <= _moment + H * at_width(UNIFORM, {square: under(p, _f[u] ** 2) / H**2}))
    .given(_f[u] <= H**2, over=(NEXT,))
    .since(under(p, _f[u] ** 2) <= H**2 * _moment)
    .at_most(2 * (_moment + _slack**2))
)


@step(
    "cmab.ovi.moment",
    rests_on=["cmab.concentration2"],
    reading="The hypothesis is Concentration 2 at `x = f/H`. It is used with `f` the square of `V^* - c`, "
    "and of the gap.",
)
def moment() -> list[verify.Comparison]:
    """An empirical second moment is at most twice the true one plus a term in `1/N`."""
    return [MOMENT.chain(), verify.at_most(sp.sqrt(EMPIRICAL.subs(_true, sigma**2)), _empirical_root(sigma))]


def _empirical_root(root_mean_square: sp.Expr) -> sp.Expr:
    """A bound on the same under the empirical p."""
    return sp.sqrt(2) * (root_mean_square + _slack)


_true = sp.Symbol("true", nonnegative=True)
EMPIRICAL = MOMENT.bound.xreplace({_moment: _true})
BONUS = (
    Derivation(at_width(PHI, {}))
    .by(sp.sqrt(variance) <= _empirical_root(sigma) + sp.sqrt(spread))
    .by(sp.sqrt(spread) <= _empirical_root(gamma))
    .equals(2 * sp.sqrt(L) * (sigma + 2 * gamma) * w + (6 * sp.sqrt(S) + 3) * H * L * w**2)
)
DRIFT = at_width(UNIFORM, {square: gamma**2})  # Concentration 2 at x = U - V*, which is within the gap.


@step(
    "cmab.ovi.bonus",
    rests_on=["cmab.ovi.deviation", "cmab.ovi.moment"],
    reading="The variance and the spread are the two empirical moments in the bonus.",
)
def bonus() -> verify.Comparison:
    """OVI's bonus is at most `2 sqrt(L) (sigma + 2 gamma) w + (6 sqrt(S) + 3) H L w^2`."""
    return BONUS.chain()


def _rising(value: sp.Expr) -> sp.Expr:
    """It rises from 0 to H^2 as the value does from 0 to H, and its concavity measures variance."""
    return 2 * H * value - value**2


def _variance() -> Derivation:
    ahead = sequences("V_next", nonnegative=True)[0][h, s]
    drops = flow(lambda step, state: _rising(star[step, state])).conclusion
    return (
        Derivation(visited(onward(star[h + 1, u] ** 2) - ahead**2))
        .given(sp.Eq(ahead, onward(star[h + 1, u])), over=(STATES, STEPS))
        .equals(visited(_rising(ahead) - onward(_rising(star[h + 1, u]))))
        .given(ahead <= star[h, s], star[h, s] <= H, over=(STATES, STEPS))
        .at_most(drops.lhs)
        .by(drops)
        .at_most(sp.Sum(q[1, s] * H**2, STATES))
        .given(sp.Eq(sp.Sum(q[1, s], STATES), 1))
        .equals(H**2)
    )


@step(
    "cmab.ovi.variance.chain",
    rests_on=["cmab.mdp.flow"],
    reading="`p` and `q` are the rows and occupancies of any policy. Rewards are not negative, so `V^*` is "
    "at least `V_next`, its mean at the next step. The proof follows `2 H V^* - (V^*)^2` along an episode.",
)
def total_variance() -> verify.Comparison:
    """Under any policy, the sum of `q sigma^2` is at most `H^2`."""
    return _variance().chain()


_gap, _onward, _empirical_onward = sp.symbols("g gbar ghat", nonnegative=True)
_crude = 2 * at_width(PHI, {variance: H**2, spread: H**2}) + at_width(UNIFORM, {square: H**2})
_y = sp.sqrt(S * L) * w
WIDENING = (
    Derivation(_gap - _onward)
    .given(_gap <= H, _gap <= _empirical_onward + 2 * at_width(PHI, {variance: H**2, spread: H**2}))
    .given(_empirical_onward - _onward <= at_width(UNIFORM, {square: H**2}))
    .at_most(sp.Min(H, _crude))
    .at_most(H * sp.Min(1, 5 * sp.sqrt(2) * _y + 7 * _y**2))
    .at_most(10 * H * _y)
)


@step(
    "cmab.ovi.gap",
    rests_on=["cmab.ovi.scores", "cmab.concentration2"],
    reading="`g` is the gap `U - D` at a state whose action has been seen. `bar(g)` and `hat(g)` are the "
    "true and the empirical mean of the next step's gap. Every moment is at most `H^2`.",
)
def gap() -> verify.Comparison:
    """A seen pair widens the gap by at most `e = 10 H sqrt(S L) w`. An unseen one widens it by up to `H`."""
    return WIDENING.chain()


@step(
    "cmab.ovi.gap.step",
    rests_on=["cmab.minkowski"],
    reading="`q` and `q_next` are the chances of the states at this step and the next, under the policy. "
    "`g_next` is the next gap, and `bar(g)` its mean from a state.",
)
def gap_step() -> list[verify.Comparison]:
    """In root mean square, a step's gap is at most its widening plus the next step's gap."""
    following, row, g, e, ahead, later = sequences("q_next P g e gbar g_next", nonnegative=True)

    def size(term: sp.Expr) -> sp.Expr:
        return sp.sqrt(sp.Sum(q[s] * term**2, STATES))

    split = (
        Derivation(size(g[s])).by(g[s] <= e[s] + ahead[s], over=(STATES,)).by(triangle(size, e[s], ahead[s]))
    )
    jensen = (
        Derivation(sp.Sum(q[s] * ahead[s] ** 2, STATES))
        .given(sp.Eq(ahead[s], sp.Sum(row[s, u] * later[u], NEXT)), over=(STATES,))
        .given(sp.Eq(sp.Sum(row[s, u], NEXT), 1), over=(STATES,))
        .since(ahead[s] ** 2 <= sp.Sum(row[s, u] * later[u] ** 2, NEXT))
        .equals(sp.Sum(later[u] ** 2 * sp.Sum(q[s] * row[s, u], STATES), NEXT))
        .by(sp.Eq(sp.Sum(q[s] * row[s, u], STATES), following[u]), over=(NEXT,))
    )
    return [split.chain(), jensen.chain()]


_a, _b = sequences("a b", nonnegative=True)
(_k,) = counts("k")
_ALL_STEPS = (_k, 1, H)
GAPS = (
    Derivation(sp.Sum(_a[h + 1] ** 2, STEPS))
    .given(sp.Eq(_a[H + 1], 0))
    .given(_a[h] <= _b[h] + _a[h + 1], over=(STEPS,))
    .since(_a[h + 1] <= sp.Sum(_a[_k] - _a[_k + 1], (_k, h + 1, H)))
    .since(sp.Sum(_a[_k] - _a[_k + 1], (_k, h + 1, H)) <= sp.Sum(_b[_k], (_k, h + 1, H)))
    .since(sp.Sum(_b[_k], (_k, h + 1, H)) <= sp.Sum(_b[_k], _ALL_STEPS))
    .equals(H * sp.Sum(_b[_k], _ALL_STEPS) ** 2)
    .at_most(H**2 * sp.Sum(_b[_k] ** 2, _ALL_STEPS))
)


@step(
    "cmab.ovi.gap.episode",
    rests_on=["cmab.ovi.gap.step"],
    reading="`a_h` and `b_h` are the root mean squares of the gap and of its widening at step `h`.",
)
def gap_episode() -> verify.Comparison:
    """In an episode, the sum of `q gamma^2` is at most `H^2` times the sum of `q e^2`."""
    return GAPS.chain()


# The two radii in the theorem's form: 2 (F w + I w^2) + J w^2 + E w.
_FIRST, _SECOND = sp.expand(BONUS.bound), sp.expand(DRIFT)
F = _FIRST.coeff(w).subs(gamma, 0)
EXCESS = sp.factor(2 * (_FIRST.coeff(w) - F) + _SECOND.coeff(w))

_gaps, _widenings, _squares, _unseen = sp.symbols("Gamma W Q z", nonnegative=True)
TOTAL_EXCESS = (
    Derivation((EXCESS / gamma) ** 2 * _gaps)
    .by(_gaps <= GAPS.bound.xreplace({sp.Sum(_b[_k] ** 2, _ALL_STEPS): _widenings}))
    .by(_widenings <= (WIDENING.bound / w) ** 2 * _squares + H**2 * _unseen)
    .by(_squares <= theorem.SQUARES.bound, _unseen <= theorem.UNSEEN.bound)
)


@step(
    "cmab.ovi.constants",
    rests_on=[
        "cmab.ovi.bonus",
        "cmab.ovi.variance.chain",
        "cmab.ovi.gap",
        "cmab.ovi.gap.episode",
        "cmab.theorem.squares",
    ],
    reading="`Gamma`, `W`, `Q` and `z` are the mean sums of `q gamma^2`, `q e^2`, `q w^2` and `q z`, over "
    "the covered episodes and all arms. The last side is `Z`.",
)
def constants() -> list[verify.Comparison]:
    """OVI's radii have the theorem's form, with `F = 2 sqrt(L) sigma`, `G = 0` and an excess `E` in
    proportion to `gamma`, whose total `Z` grows only with `log(T)`.
    """
    form = (2 * F + EXCESS) * w + (2 * _FIRST.coeff(w, 2) + _SECOND.coeff(w, 2)) * w**2
    return [verify.equal(2 * BONUS.bound + DRIFT, form), TOTAL_EXCESS.chain()]


def _instance(radii: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Each of the two concentration conditions may fail with the chance delta."""
    return theorem.instance(SIZES | radii | {delta: 2 * delta})


@cache
def by_the_theorem() -> sp.Expr:
    return _instance(
        {
            theorem.F_bar: (F / sigma) ** 2 * _variance().bound,
            theorem.I_bar: _FIRST.coeff(w, 2),
            theorem.J_bar: _SECOND.coeff(w, 2),
            theorem.Z: TOTAL_EXCESS.bound.xreplace({m: SIZES[m]}),
        }
    )


@cache
def by_the_ranges() -> sp.Expr:
    """The theorem with each moment at its largest. The rate is worse, but small problems reach it sooner."""
    largest = {N: 1 / w**2, variance: (H - h) ** 2 / 4, spread: (H - h) ** 2, square: (H - h) ** 2}
    first, second = (sp.expand(radius.subs(largest)) for radius in (PHI, UNIFORM))
    f_bar, g_bar = (squares_over_steps(radius.coeff(w)).bound for radius in (first, second))
    i_bar, j_bar = (radius.coeff(w, 2).subs(h, 1) for radius in (first, second))
    return _instance({theorem.F_bar: f_bar, theorem.G_bar: g_bar, theorem.I_bar: i_bar, theorem.J_bar: j_bar})
