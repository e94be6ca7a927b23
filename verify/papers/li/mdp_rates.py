"""How OVI's regret grows, and the statements about rates that no experiment can settle."""

from typing import Any

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.derivation import order_of
from verify.papers.li import PAPER, ovi_analysis
from verify.papers.li.counting import T, delta
from verify.papers.li.mdp_bounds import LARGER_LOG, A, H, S
from verify.papers.li.mdp_instances import fork
from verify.papers.li.notation import MDPS, OVI_ANALYSIS
from verify.papers.li.set_bounds import L

SLIDE = "Result (for MDPs)"


def _evi_against_ovi(rng: np.random.Generator) -> verify.Plot:
    river, episodes = hcb.Episodic.river_swim(4, 6), np.geomspace(10, 1e5, 25).astype(int)
    curves = {
        label: [hcb.simulate(name, river, episodes[-1], rng, checkpoints=episodes).regret for _ in range(3)]
        for label, name in {"EVI": "evi", "OVI": "ovi", "Random play": "random"}.items()
    }
    title = "Another instance than the test's: RiverSwim with 4 states and 6 steps"
    return verify.Plot(title, episodes, curves, x_label="Episodes", y_label="Regret", log=True)


@verify.growth(
    "cmab.ovi.regret",
    given={"steps": st.just(2)},
    horizons=(1000, 30_000),
    below=0.75,
    paper=PAPER,
    notation=MDPS,
    source=SLIDE,
    reading="Two states and two actions, of which one is likelier by a gap to reach the state that pays. "
    "Regret is the worst over both orders of the actions and gaps `1/2, 1/4, ...` down to `1/sqrt(T)`, "
    "with `delta = 1/T` at each horizon.",
    note="On one instance, regret goes from linear to logarithmic. Only the worst case shows `sqrt(T)`, "
    "and at short horizons the logarithmic term holds its exponent below `1/2`.",
    formula=r"\log(R_{T_2} / R_{T_1}) \,/\, \log(T_2 / T_1) < 3/4",
    rests_on=["cmab.ovi.sandwich", "cmab.ovi.dimensions"],
    control={"make": "random"},
    control_statement="The same for a learner that plays at random.",
    learner="ovi",
    on_learner=verify.Budget(samples=12, given={"horizons": (50, 1000)}),
    plot=_evi_against_ovi,
)
def regret(rng: Any, horizons: tuple[int, int], steps: int, make: Any = "ovi") -> Any:
    """OVI's worst-case regret grows sublinearly, with an exponent below `3/4`."""
    gaps = 0.5 ** np.arange(1, int(np.log2(horizons[-1]) / 2) + 1)
    mdps = [fork(gap, right, steps) for gap in gaps for right in (0, 1)]
    return [max(hcb.simulate(make, mdp, rounds, rng).regret[-1] for mdp in mdps) for rounds in horizons]


@verify.growth(
    "cmab.ovi.gap-dependent",
    given={"states": st.just(3), "steps": st.integers(3, 4)},
    horizons=(30_000, 300_000),
    below=0.25,
    paper=PAPER,
    notation=MDPS,
    source=SLIDE,
    reading="The slide states no gap-dependent bound. We take it to mean that regret on a fixed instance is "
    "logarithmic in the end. The instances are small RiverSwims, with `delta = 1/T` at each horizon.",
    note="A small exponent over these horizons is what a logarithm would show. It does not identify one.",
    formula=r"\log(R_{T_2} / R_{T_1}) \,/\, \log(T_2 / T_1) < 1/4",
    rests_on=["cmab.ovi.sandwich"],
    control={"make": "random"},
    control_statement="The same for a learner that plays at random.",
)
def gap_dependent(rng: Any, horizons: tuple[int, int], states: int, steps: int, make: str = "ovi") -> Any:
    """On a fixed instance, OVI's regret grows late on with an exponent below `1/4`."""
    river = hcb.Episodic.river_swim(states, steps)
    return [hcb.simulate(make, river, rounds, rng).regret[-1] for rounds in horizons]


@verify.symbolic(
    "cmab.lower-bound",
    paper=PAPER,
    notation=MDPS,
    source=SLIDE,
    reading="A minimax bound for transitions that depend on the step. The slide cites it without a proof.",
    formula=r"\inf_{\text{learners}} \sup_{\text{MDPs}} E\,R_T = \Omega(\sqrt{H^3 SAT})",
)
def lower_bound() -> Any:
    """Every learner has regret of order `sqrt(H^3 S A T)` on some MDP."""
    verify.inconclusive("No finite experiment covers all learners, and there is no proof here to check.")


@verify.symbolic(
    "cmab.ovi.log-saving",
    paper=PAPER,
    notation=MDPS,
    source=SLIDE,
    reading="A comparison with the bound of Zanette and Brunskill, which the slides do not state.",
    formula=r"\text{their leading term} \,/\, \text{OVI's} = \Theta(\log^{5/2}(SAHT))",
)
def log_saving() -> Any:
    """OVI's leading term is smaller by `log(S A H T)^(5/2)` than that of Zanette and Brunskill."""
    verify.inconclusive("It compares two proofs that the slides omit, and no finite experiment can test it.")


@verify.symbolic(
    "cmab.ovi.dimensions",
    paper=PAPER,
    notation=OVI_ANALYSIS,
    source=SLIDE,
    reading="The constants of cmab.ovi.constants and `delta = 1/T` go into the main theorem. `L` is then of "
    "order `log(S A H T)`.",
    note="The first term is the slide's. The second has the slide's powers of `H`, `S` and `A`, but its "
    "logarithm squared: see cmab.ovi.second-log.",
    formula=r"\text{the bound} = O\left(\sqrt{H^3 SAT \log(SAHT)} + H^3 S^2 A \log^2(SAHT)\right)",
    rests_on=["cmab.theorem.chain", "cmab.ovi.constants", "cmab.mdp.smoothness"],
    control={"power": 2},
    control_statement="The same with `H^2` in place of `H^3` under the root.",
)
def dimensions(power: int = 3) -> Any:
    """The main theorem gives OVI the rate `sqrt(H^3 S A T log(S A H T))`, plus a term `H^3 S^2 A` times a
    squared logarithm.
    """
    log = sp.log(S * A * H * T)
    stated = sp.sqrt(H**power * S * A * T * log) + H**3 * S**2 * A * log**2
    bound = ovi_analysis.by_the_theorem().subs(delta, 1 / T)
    order = order_of(bound, H, S, A, T, L)
    with_logarithms = order.subs(L, LARGER_LOG.subs(delta, 1 / T))
    return [verify.big_o(bound, order, H, S, A, T, L), verify.big_o(with_logarithms, stated, H, S, A, T)]


@verify.symbolic(
    "cmab.ovi.second-log",
    paper=PAPER,
    notation=MDPS,
    source=SLIDE,
    reading="The power of the logarithm in the second term of the stated order.",
    formula=r"R_T = O\left(\sqrt{H^3 SAT \log(SAHT)} + H^3 S^2 A \log^{3/2}(SAHT)\right)",
    rests_on=["cmab.ovi.dimensions"],
)
def second_log() -> Any:
    """The second term of OVI's regret has the logarithm to the power `3/2`."""
    verify.inconclusive(
        "Our analysis reaches the power 2, the slides omit theirs, and no experiment can tell."
    )
