"""UCB, whose bonus holds at the confidence level delta."""

from verify.conformance.bandit.index import index_algorithm, index_formula

INDEX = index_formula("m + sqrt(log(1 / delta) / n)")
OTHERS = {
    "the horizon is used in the logarithm": "m + sqrt(log(T) / n)",
    "it is ucb1, with 2 log t in the bonus": "m + sqrt(2 * log(t) / n)",
}
ALGORITHM = index_algorithm(INDEX, OTHERS)
