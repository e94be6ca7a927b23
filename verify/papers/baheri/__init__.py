"""A. Baheri, Hierarchical Upper Confidence Bounds for Constrained Online Learning."""

import verify

PAPER = verify.Paper(
    "A. Baheri, Hierarchical Upper Confidence Bounds for Constrained Online Learning",
    reading="As printed, the mean reward and costs do not depend on the action, so every regret is 0. All "
    "verdicts on regret and constraints rest on our reading, in which each action has known features. The "
    "paper may instead mean one parameter for each action, which the variants hcb.per-action.regret and "
    "hcb.per-action.thm2 test. The counterexamples to its orders of regret are for our reading only.",
)

# The paper's symbols as we read them, for the claims about its bandit.
NOTATION = {
    "T, d, H": "The number of rounds, the dimension of the features, and the number of levels in the tree.",
    r"\phi": "The known features of a node, of norm at most 1. `phi_t` belongs to the leaf played in round "
    "`t`. A witness lists each node's features and its parent, with -1 for none.",
    r"\theta, \theta_h, S": "A leaf's mean reward is `theta * phi`, and the mean cost `c^((h))` of a node at "
    "level `h` is `theta_h * phi`. `S` bounds their norms. A witness calls them theta, cost_thetas and "
    "norm_bound.",
    r"\tau^{(h)}": "The threshold at level `h`. A path is feasible if no level's mean cost is above it.",
    r"\lambda, \sigma, \delta": "The ridge penalty, the sub-Gaussian scale of the noise, and the allowed "
    "probability of failure. A witness calls them ridge, noise and delta.",
    r"V_t = \lambda I + \sum_s \phi_s \phi_s^\top": "The sum is over the rounds seen so far. The reward and "
    "each cost have such a matrix, and a ridge estimate `hat(theta)_t`.",
    r"w = \|\phi\|_{V_t^{-1}}": "The width of a node.",
    r"\Gamma_t = d\log(1 + t / (\lambda d))": "The bound on the log-determinant after `t` rounds.",
    r"\beta_t = \sqrt{\lambda} S + \sigma\sqrt{2\log((H + 1) / \delta) + \Gamma_t}": "The radius of the "
    "confidence sets after `t` rounds.",
    r"\text{HC-UCB}": "Of the paths whose every node has a cost estimate minus `beta_t w` within its "
    "threshold, it plays the one whose leaf has the largest reward estimate plus `beta_t w`.",
    "R_T, R_T^+": "The sum over `T` rounds of `r_t`, the best feasible path's mean reward minus that of the "
    "path played. `R_T^+` sums only the positive parts.",
    r"B_T = \sqrt{(4\beta_T^2 + 1/2)\, T\, \Gamma_T}": "Our explicit bound on `R_T^+`.",
}
