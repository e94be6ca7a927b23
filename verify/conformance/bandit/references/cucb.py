"""Top-k CUCB: the k arms whose UCB indices are largest."""

from verify.conformance.bandit.game import TOP_K_MENUS
from verify.conformance.bandit.index import index_algorithm
from verify.conformance.bandit.references.ucb import INDEX, OTHERS

ALGORITHM = index_algorithm(INDEX, OTHERS, menus=TOP_K_MENUS)
