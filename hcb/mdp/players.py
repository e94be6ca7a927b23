"""For each kind of problem in this folder, the algorithms that play it."""

from hcb.mdp.episodic import Episodic
from hcb.mdp.evi import evi
from hcb.mdp.ovi import ovi
from hcb.mdp.random_play import random_policy
from hcb.online import Factory
from hcb.problem import Problem

PLAYERS: dict[type[Problem], dict[str, Factory]] = {
    Episodic: {"evi": evi, "ovi": ovi, "random": random_policy},
}
