"""SARSA: the next state is worth Q at the action that it draws there."""

from verify.conformance.discounted.temporal import onward_formula, tabular_algorithm

ONWARD = onward_formula("Q_next[a_next]")
ALGORITHM = tabular_algorithm(ONWARD, kin=["q-learning", "expected-sarsa"])
