"""`check`: is a learner the algorithm that it claims to be?

Each family of problems has a folder. Its game poses rounds and judges each decision, by a reference that
follows the learner's own history. A stored witness rebuilds its history from the game's draws, so those must
not change. matches.py plays a game, checker.py turns matches into reports, and claims.py binds those to the
engine as claims of the kind in kind.py.
"""
