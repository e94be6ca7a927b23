"""Q-learning: the next state is worth its largest Q."""

from verify.conformance.discounted.temporal import onward_formula, tabular_algorithm

ONWARD = onward_formula("max(Q_next)")
ALGORITHM = tabular_algorithm(ONWARD, kin=["sarsa", "expected-sarsa"])
