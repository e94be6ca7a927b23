"""EXP3: exponential weights for exploration and exploitation."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.one_arm import one_arm_interface
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, fill_softmax
from hcb.maths.stream import Stream, categorical, new_stream
from hcb.protocol.inputs import real
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec

MAX_WAITING = 10_000


def exp3(spec: Spec, rng: np.random.Generator, *, gamma: float = 0.1) -> Online:
    """EXP3, for bandits whose rewards in [0, 1] may be adversarial. With K arms, it draws one from

        p = (1 - gamma) w / sum(w) + gamma / K

    and multiplies that arm's w, at first 1, by exp(gamma reward / (p K)). `gamma` is in [0, 1].

    Feedback may come in order, up to 10,000 draws late, and p is then that of the draw. So each `select` is
    a draw that expects its `update`. An arm that was not drawn is updated with the present p.
    Source: Auer, Cesa-Bianchi, Freund and Schapire, "The Nonstochastic Multiarmed Bandit Problem".
    """
    waiting = Waiting(np.zeros(MAX_WAITING, np.int64), np.zeros(MAX_WAITING), np.zeros(2, np.int64))
    log_w, p, chosen = np.zeros(spec.arms), np.full(spec.arms, 1 / spec.arms), np.zeros(1, np.int64)
    kernel = Exp3(real("gamma", gamma, 0, 1), log_w, p, waiting, new_stream(rng), chosen)
    return Online(kernel, spec, one_arm_interface(spec), rewards="unit")


@jit
class Exp3(NamedTuple):
    gamma: float
    log_w: Floats  # It grows by 1 a round at most, where w would overflow.
    p: Floats
    waiting: "Waiting"
    stream: Stream
    chosen: Ints

    def select(self, context: None) -> Ints:
        arm = self.chosen[0] = categorical(self.stream, self.p)
        self.waiting.note_draw(arm, self.p[arm])
        return self.chosen

    def update(self, context: None, arms: Ints, rewards: Floats) -> None:
        arm, count = arms[0], len(self.p)
        self.log_w[arm] += self.gamma * rewards[0] / (self.waiting.answer_draw(arm, self.p[arm]) * count)
        fill_softmax(self.log_w, 1.0, self.p)
        for i in range(count):
            self.p[i] = (1 - self.gamma) * self.p[i] + self.gamma / count


@jit
class Waiting(NamedTuple):
    """The draws that still wait for feedback, in a ring. When it is full, the oldest is forgotten."""

    drawn: Ints
    chances: Floats
    ends: Ints  # The number of the oldest draw, and of the next one.

    def note_draw(self, arm: int, p: float) -> None:
        place = self.ends[1] % len(self.drawn)
        self.drawn[place], self.chances[place] = arm, p
        self.ends[1] += 1
        self.ends[0] = max(self.ends[0], self.ends[1] - len(self.drawn))

    def answer_draw(self, arm: int, otherwise: float) -> float:
        """The p of this arm's oldest draw. Draws before that one will get no feedback."""
        while self.ends[0] < self.ends[1]:
            place = self.ends[0] % len(self.drawn)
            self.ends[0] += 1
            if self.drawn[place] == arm:
                return float(self.chances[place])
        return otherwise
