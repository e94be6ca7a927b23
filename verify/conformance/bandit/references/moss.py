"""MOSS, whose bonus ends once an arm has had its share of the horizon."""

from verify.conformance.bandit.index import index_algorithm, index_formula

INDEX = index_formula("m + sqrt(maximum(log(T / (K * n)), 0) / n)")
OTHERS = {
    "the round t is used for the horizon": "m + sqrt(maximum(log(t / (K * n)), 0) / n)",
    "the logarithm lacks its K": "m + sqrt(maximum(log(T / n), 0) / n)",
}
ALGORITHM = index_algorithm(INDEX, OTHERS)
