"""For each kind of problem in this folder, the algorithms that play it."""

from hcb.online import Factory
from hcb.problem import Problem

PLAYERS: dict[type[Problem], dict[str, Factory]] = {}
