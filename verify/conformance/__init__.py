"""`check`: is a learner the algorithm that it claims to be?

A game (bandit.py, linear.py, tree.py, mdp.py) poses rounds and rules on each decision, by a reference
(references.py, planning.py) that follows the learner's own history. runs.py plays a game, examiner.py
turns runs into reports, and claims.py binds those to the engine as `always` claims.
"""
