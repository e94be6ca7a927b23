"""The slides' symbols. The same letter means different things in a bandit, an MDP and a coverage problem."""

BANDITS = {
    "T, R_T": "The number of rounds or episodes, and the regret over them.",
    "m, K": "The number of arms, and the most that are played or triggered in one round.",
    r"\mu_i, \hat\mu_i, N_i, \Delta_i": "Arm `i`'s mean, its empirical mean over `N_i` observations, and its "
    "gap to the best mean.",
    r"\hat\mu_i \pm \sqrt{\log(1/\delta) / N_i}": "The upper and lower confidence bounds, UCB and LCB.",
}
COUNTING = {
    "x, z, w": "In the analyses, `x` is 1 if an arm is triggered in a round, and `z` is 1 while it is "
    "unseen. Its width `w` is `1/sqrt(N)` after `N` observations, and 0 before the first.",
}
TRIGGERING = BANDITS | {
    r"r(S; \mu), S^*, S_t": "The mean reward of the set `S` under the means `mu`, the best set, and the set "
    "played in round `t`.",
    r"U_i, p_i(S, \mu)": "An upper bound on `mu_i`, and the probability that `S` triggers arm `i`.",
    r"B, r_{\max}": "The constant of the smoothness condition, and the largest reward.",
}
MDPS = {
    "T, R_T": BANDITS["T, R_T"],
    "S, A, H": "In an MDP, the numbers of states, actions and steps. The steps are `h = 1, ..., H`.",
    r"p, \hat p, \tilde p, N": "The true transition probabilities of a state, action and step, their "
    "estimate from `N` visits, and others that lie in the confidence region `C`.",
    r"q(s, a, h; p, \pi)": "The probability that the policy `pi` is in state `s` and plays `a` at step `h`.",
    r"V^*, \bar V, \underline V": "The optimal values, and a learner's upper and lower bounds on them. `U` "
    "and `D` are those two bounds at the next step.",
    r"\text{EVI}, \text{OVI}": "Extended and optimistic value iteration. `phi` is OVI's bonus.",
}
MAIN_THEOREM = MDPS | {
    r"m, d, \bar w, \alpha": "In the main theorem, the number of arms, the dimension of an arm's outcome, "
    "the largest weight, and the oracle's approximation ratio.",
    "F, I, G, J": "The two concentration conditions have the radii `F/sqrt(N) + I/N` and `G/sqrt(N) + J/N`.",
    r"\bar F, \bar G, \bar I, \bar J": "Bounds on `sum_i q_i F_i^2`, `sum_i q_i G_i^2`, `I` and `J`.",
    "E, Z": "`E/sqrt(N)` is a further part of the radii, which may depend on the history. `Z` bounds the "
    "mean of `sum_t sum_i q_i E_i^2`.",
}
OVI_ANALYSIS = {
    **MAIN_THEOREM,
    **COUNTING,
    r"\sigma^2, \gamma^2": "In OVI's analysis, the variance of `V^*` after a pair, and the mean of `(U - "
    "D)^2` there, both under the true `p`. `L = log(3 S^2 A H T/delta)` is at least the logarithm in either "
    "radius.",
}
COVERAGE = {
    "T, R_T": BANDITS["T, R_T"],
    "U, V, K": "In a coverage problem, the numbers of sources, of targets, and of sources chosen in a round.",
    r"p_u, \hat p_u": "The probabilities `p_(u v)` that source `u` reaches each target `v`, and their "
    "estimate from `N_u` observations.",
    r"r(S) = \sum_v (1 - \prod_{u \in S} (1 - p_{uv}))": "The mean number of targets that the sources in "
    "`S` cover.",
    r"\text{PMC}, \text{PMC-GD}": "Probabilistic maximum coverage, with independent edges, and its form for "
    "the distribution of goods, in which a source reaches one target at most.",
    r"b_u = \sqrt{2 (V + 1) L / N_u}": "The radius of source `u`, with `L = log(U T/delta)`.",
}
