"""MABWiser's UCB1 and LinUCB as learners.

hcb check examples/libraries/mabwiser_learners.py:Ucb1 --as ucb1 --set warm_start=1
hcb check examples/libraries/mabwiser_learners.py:LinUcb --as linucb --set blocks=1 --set ridge=1
"""

import numpy as np
from mabwiser.mab import MAB, LearningPolicy


class Ucb1:
    def __init__(self, spec, rng):
        self.model = MAB(list(range(spec.arms)), LearningPolicy.UCB1(1), seed=int(rng.integers(2**31)))
        self.model.fit([], [])

    def select(self, context):
        return self.model.predict()

    def update(self, context, arm, reward):
        self.model.partial_fit([arm], [reward])

    def upper_bounds(self, context):
        return list(self.model.predict_expectations().values())


class LinUcb:
    """One model per arm. With blocks=1, row 0 starts with the context that all the arms share."""

    def __init__(self, spec, rng):
        self.policy = LearningPolicy.LinUCB(alpha=spec.alpha, l2_lambda=spec.ridge)
        self.seed, self.model = int(rng.integers(2**31)), None

    def shared(self, features):
        arms, dim = features.shape
        if self.model is None:  # Only a context shows the number of arms.
            self.model = MAB(list(range(arms)), self.policy, seed=self.seed)
            self.model.fit([], [], np.zeros((0, dim // arms)))
        return features[:1, : dim // arms]

    def select(self, features):
        context = self.shared(features)
        return self.model.predict(context)

    def update(self, features, arm, reward):
        context = self.shared(features)
        self.model.partial_fit([arm], [reward], context)
