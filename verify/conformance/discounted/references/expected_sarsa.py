"""Expected SARSA: the next state is worth the mean of Q under its own policy, however that breaks ties."""

from verify.conformance.discounted.temporal import onward_formula, tabular_algorithm

ONWARD = onward_formula(
    "(1 - epsilon) * max(Q_next) + epsilon * mean(Q_next)",
    "(1 - epsilon) * max(Q_next) + epsilon / A * sum(Q_next)",
)
ALGORITHM = tabular_algorithm(ONWARD, kin=["q-learning", "sarsa"])
