"""EVI at any size: as an instance of the main theorem, by a sharper bound of its own, and its rate."""

from functools import cache, partial

import sympy as sp

import verify
from verify.papers.derivation import Derivation, sequences
from verify.papers.li import PAPER, theorem
from verify.papers.li.counting import T, delta, i, m, with_failure
from verify.papers.li.mdp_bounds import L1_RADIUS, NEXT, STEPS, A, H, S, h, u
from verify.papers.li.notation import COUNTING, MAIN_THEOREM
from verify.papers.li.set_analysis import ARM_REGRET
from verify.papers.li.set_bounds import L, N

SLIDE = "Offline solver: Extended value iteration"
step = partial(verify.symbolic, paper=PAPER, notation=MAIN_THEOREM | COUNTING, role="step", source=SLIDE)

PAIRS = (i, 1, S * A)  # The arms of one step.
SIZES = {m: S * A * H, theorem.d: S, theorem.w_bar: H, theorem.r_max: H}


def within_ball(span: sp.Expr) -> sp.Expr:
    """How far the mean of weights with this span can move inside the L1 ball, times sqrt(N)."""
    return span / 2 * L1_RADIUS * sp.sqrt(N)


F, G = within_ball(H - h), within_ball(2 * (H - h))


@step(
    "cmab.evi.radii",
    rests_on=["cmab.l1.coverage", "cmab.mdp.span"],
    reading="`p` is the true row or any in the region. The weights of the first condition are next values, "
    "and span `H - h`. Those of the second are differences of two such, and span twice that. The hypotheses "
    "are the `L_1` radius, and cmab.mdp.span.",
)
def radii() -> list[verify.Comparison]:
    """EVI meets both concentration conditions with `F = (H - h) sqrt(2 S L)/2`, `G = 2 F`, `I = J = 0`."""
    p, hat, v, star = sequences("p phat v v_best", nonnegative=True)
    distance = sp.Sum(abs(p[u] - hat[u]), NEXT)

    def condition(weight: sp.Expr, span: sp.Expr) -> verify.Comparison:
        error = abs(sp.Sum((p[u] - hat[u]) * weight, NEXT))
        steps = Derivation(error).given(h <= H).by(error <= span / 2 * distance).by(distance <= L1_RADIUS)
        return steps.equals(within_ball(span) / sp.sqrt(N)).chain()

    return [condition(v[u], H - h), condition(v[u] - star[u], 2 * (H - h))]


@cache
def squares_over_steps(constant: sp.Expr) -> Derivation:
    """The sum of q F^2, for an F that depends only on the step. Each step's occupancies sum to 1."""
    (q,) = sequences("q", nonnegative=True)
    fixed, by_step = (constant**2).as_independent(h, as_Add=False)
    return (
        Derivation(sp.Sum(sp.Sum(q[h, i] * constant**2, PAIRS), STEPS))
        .given(sp.Eq(sp.Sum(q[h, i], PAIRS), 1), over=(STEPS,))
        .equals(sp.Sum(constant**2, STEPS))
        .equals(fixed * sp.factor(sp.summation(sp.expand(by_step), STEPS)))
    )


@step("cmab.evi.constants", rests_on=["cmab.evi.radii"], reading="`i` is a state and an action.")
def constants() -> list[verify.Comparison]:
    """On EVI, `bar(F)` and `bar(G)` have order `H^3 S L`."""
    return [squares_over_steps(constant).chain() for constant in (F, G)]


@cache
def by_the_theorem(bound: sp.Expr = theorem.THEOREM.bound) -> sp.Expr:
    f_bar, g_bar = (squares_over_steps(constant).bound for constant in (F, G))
    return theorem.instance(SIZES | {theorem.F_bar: f_bar, theorem.G_bar: g_bar}, bound)


_unseen, _widths, _visits = sequences("z W n", nonnegative=True)
_radius = L1_RADIUS * sp.sqrt(N)
COVERED = (
    Derivation(sp.Sum((H - h) * sp.Sum(_unseen[h, i] + _radius * _widths[h, i], PAIRS), STEPS))
    .by(_unseen[h, i] <= 1, _widths[h, i] <= 2 * sp.sqrt(_visits[h, i]), over=(PAIRS, STEPS))
    .equals(sp.Sum((H - h) * (S * A + 2 * _radius * sp.Sum(sp.sqrt(_visits[h, i]), PAIRS)), STEPS))
    .given(sp.Sum(_visits[h, i], PAIRS) <= T, over=(STEPS,))
    .since(sp.Sum(sp.sqrt(_visits[h, i]), PAIRS) <= sp.sqrt(S * A * T))
    .equals(H * (H - 1) / 2 * (S * A + 2 * _radius * sp.sqrt(S * A * T)))
)
FAILURE = with_failure(sp.S.Zero, delta, H * T)
REGRET = COVERED.bound + FAILURE
# With two steps and one start, the first actions are UCB's arms, and half the L1 radius is its radius.
ACTION_REGRET = ARM_REGRET.xreplace({L: within_ball(sp.S.One) ** 2})


@step(
    "cmab.evi.chain",
    rests_on=["cmab.evi.optimism", "cmab.mdp.smoothness", "cmab.mdp.bound1.sharp", "cmab.counting.mean"],
    reading="By optimism and Bound 1, a covered episode loses at most `H - h` times `z + epsilon` at each "
    "arm that it visits. In the mean, arm `i` of step `h` is visited `n` times, `z` of them unseen, and its "
    "widths sum to `W`.",
)
def covered() -> verify.Comparison:
    """EVI's covered episodes lose at most `(H (H - 1)/2) (S A + 2 sqrt(2 S^2 A T L))` in the mean."""
    return COVERED.chain()
