"""UCB1, whose bonus grows with the rounds seen."""

import math

from verify.conformance.algorithm import Fit
from verify.conformance.bandit.index import index_algorithm, index_formula
from verify.conformance.bandit.references import ucb

INDEX = index_formula("m + c * sqrt(log(t) / n)", "m + sqrt(c ** 2 * log(t) / n)")
OTHERS = {
    "the horizon is used in the logarithm": "m + c * sqrt(log(T) / n)",
    "it is ucb, with log(1 / delta) in the bonus": ucb.INDEX.text,
    "c is inside the square root": "m + sqrt(c * log(t) / n)",
}
# c is passed only if it is set. Many learners that are right have a c of their own, under the root.
ALGORITHM = index_algorithm(
    INDEX, OTHERS, clocked=True, parameters={"c": math.sqrt(2)}, limits={"c": (0, 1e6)}, fit=Fit("c")
)
