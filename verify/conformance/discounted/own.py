"""A user's own reference for discounted MDPs."""

import numpy as np

from verify.conformance.decisions import Array, Decision, Game, Round, tolerance
from verify.conformance.discounted.temporal import Step, judge_table
from verify.conformance.own.draws import Sampled
from verify.conformance.own.scores import blamed


class SampledSteps(Sampled):
    """Its way of choosing among equal values is not binding. Without `q_values`, only untried actions tie.

    With them, rewards are steered as if it were Q-learning, and the learner's table is compared with its own.
    """

    must_draw = False

    def join(self, game: Game) -> None:
        super().join(game)
        self.tried = np.zeros((game.spec.states, game.spec.actions), bool)
        self.latest: tuple[int, int, Step] | None = None
        self.q: Array = None
        if self.guard.takes("q_values", 0):
            self.if_paid = self._if_paid
            if not self.copies:  # Otherwise its table depends on what it has just drawn.
                self.judge_values = self._judge_values

    def begin(self, round: Round) -> None:
        super().begin(round)
        if hasattr(self, "if_paid"):
            with blamed():  # With copies, this is the table from which they drew.
                self.q = self.guard.q_values()

    def ties(self, context: int, tie: float) -> Array:
        tied = ~self.tried[context]
        if self.q is not None:
            tied = self.q[context] >= (best := self.q[context].max()) - tolerance(best, tie=tie)
        return np.where(tied, tied.argmax(), np.arange(len(tied)))

    def update(self, context: int, action: int, feedback: Step) -> None:
        super().update(context, action, feedback)
        self.tried[context, action], self.latest = True, (context, action, feedback)

    def _judge_values(self, round: Round) -> Decision:
        return judge_table(self.q, self.q, round, self.latest)

    def _if_paid(self, round: Round, step: Step) -> tuple[Array, Array, float, float]:
        row, rate = self.q[round.context], self.spec.step_size
        target = step[1] + (0 if step[2] else self.spec.discount * self.q[step[0]].max())
        return row, row, row[round.action] + rate * (target - row[round.action]), rate
