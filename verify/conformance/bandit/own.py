"""A user's own randomised reference for plain arms."""

from typing import Any

from verify.conformance.bandit.randomised import Tally, tie_with_best
from verify.conformance.decisions import Array, Game
from verify.conformance.own.draws import Sampled


class SampledArms(Sampled):
    """Its way of choosing among equal best means is not binding."""

    def join(self, game: Game) -> None:
        super().join(game)
        self.tally = Tally(game.spec)

    def ties(self, context: None, tie: float) -> Array:
        return tie_with_best(self.tally.m, tie)

    def update(self, context: None, action: int, feedback: Any) -> None:
        super().update(context, action, feedback)
        self.tally.update(context, action, feedback)
