"""An anytime-valid test that a learner draws its actions as a randomised reference does.

In a round, let P be the reference's chance of some set of actions, such as "the least pulled". A bet with
stake s multiplies its wealth by exp(s hit) / (1 - P + P exp(s)), where hit says whether the learner's action
is in the set. For a right learner that has mean 1, whatever came before. So the average wealth over sets,
stakes and kinds of round ever reaches 1 / alpha with probability alpha at most, by Ville's inequality.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from verify.conformance.decisions import Array, Chances
from verify.conformance.matches import Match

NAME = "bets on its actions, against the reference's chances"
STAKES = np.array([sign * size for size in (0.06, 0.12, 0.25, 0.5, 1, 2, 4, 10) for sign in (1, -1)])
PERIODS = {"rounds 1 to 4": 0, "rounds 5 to 20": 4, "rounds 21 to 200": 20, "rounds after 200": 200}
ALL, LIKELIEST = "all rounds", "the reference's likeliest action"
RECENT = 30  # Rounds.


class Wealth:
    """The bets against one reference. `places` name the kinds of run, each of which has bets of its own."""

    def __init__(self, places: Iterable[str]) -> None:
        self.places, self.sets = [ALL, *PERIODS, *places], list[str]()
        self.logs: Array = np.zeros((len(self.places), 1, len(STAKES)))  # (places, sets, stakes)
        self.sums: Array = np.zeros((len(self.places), 1, 4))  # Of 1, hit, P and P (1 - P).

    def add(self, run: Match, chances: list[Chances], place: str, slack: float = 0.0) -> None:
        """The bets stay fair if each set's true chance is within `slack` of the one given."""
        if not chances:
            return
        p, actions = np.array([found.p for found in chances]), [found.action for found in chances]
        sets = _sets(run, p, np.eye(p.shape[1])[actions])
        self.sets, masks = list(sets), np.array([np.broadcast_to(mask, p.shape) for mask in sets.values()])
        hit, chance = masks[:, np.arange(len(p)), actions], np.minimum(np.einsum("stk,tk->st", masks, p), 1)
        allowed = np.clip(chance[..., None] + slack * np.sign(STAKES), 0, 1)
        gains = hit[..., None] * STAKES - np.log1p(allowed * np.expm1(STAKES))
        counts = np.stack([np.ones_like(chance), hit, chance, chance * (1 - chance)], axis=-1)
        rounds = np.zeros((len(self.places), len(p)))  # Which of them each place bets on.
        rounds[[0, self.places.index(place)]] = 1
        rounds[np.searchsorted(list(PERIODS.values()), np.arange(len(p)), "right"), np.arange(len(p))] = 1
        self.logs = self.logs + (rounds @ gains).swapaxes(0, 1)
        self.sums = self.sums + (rounds @ counts).swapaxes(0, 1)

    def log(self, place: str | None = None) -> float:
        """The log of the average wealth, over all bets or those of one place."""
        logs = self.logs if place is None else self.logs[self.places.index(place)]
        return float(logs.max() + np.log(np.exp(logs - logs.max()).mean()))

    def departures(self) -> dict[str, list[Any]]:
        """The sets whose bets won most, as a table. One place of each, the widest that shows it well."""
        best, rows = self.logs.max(axis=-1), []
        for at in np.argsort(-best.max(axis=0), kind="stable")[:4]:
            place = 0 if best[0, at] > 0.7 * best[:, at].max() else best[:, at].argmax()
            rounds, hits, expected, _ = self.sums[place, at]
            if best[place, at] > best.max() / 2:
                rows.append(
                    (self.sets[at], self.places[place], int(rounds), hits / rounds, expected / rounds)
                )
        names = "it plays", "in", "rounds", "learner's share", "reference's share"
        return {name: list(column) for name, column in zip(names, zip(*rows, strict=True), strict=True)}

    def detectable(self, alpha: float) -> str:
        """The shift in how often the likeliest action is played that these rounds show 9 times in 10.

        A shift of z standard deviations wins z^2 / 2 at the best stake, give or take z, and the nearest of
        STAKES wins 8 / 9 of that or more.
        """
        rounds, _, expected, variance = self.sums[0, self.sets.index(LIKELIEST)]
        needed = 9 / 8 * math.log(self.logs.size / alpha)
        z = 1.28 + math.sqrt(1.28**2 + 2 * needed)
        shift = max(z * math.sqrt(variance), needed) / rounds
        return (
            f"The reference plays its likeliest action in {expected / rounds:.0%} of rounds, and a learner "
            f"that is off by {100 * shift:.1f} percentage points would be caught about 9 times in 10."
        )


def _sets(run: Match, p: Array, played: Array) -> dict[str, Array]:
    """Sets of actions, each (rounds, actions). A round's may depend on its p, but not on its own action."""

    def top(values: Array) -> Array:
        return values >= values.max(axis=1, keepdims=True) - 1e-9

    def above(values: Array) -> Array:
        return values > (p * values).sum(axis=1, keepdims=True) + 1e-9

    def before(values: Array, rounds: int = 1) -> Array:
        return np.concatenate([np.zeros((rounds, p.shape[1])), values])[: len(p)]

    estimates, widths = run.game.summarise(run.history)
    excess, count = before((played - p).cumsum(axis=0)), p.shape[1]
    index, moments = np.arange(count), run.game.moments(run.history[: len(p)])
    return {
        LIKELIEST: top(p),
        "the reference's least likely action": top(-np.where(p > 0, p, 1)),
        "an action with a chance below 20%": p < 0.2,
        "an action with a chance below 2%": p < 0.02,
        "an action that the reference never plays": p < 1e-9,
        "the action with the best estimate": top(estimates),
        "the action with the worst estimate": top(-estimates),
        "an action with a better estimate than is usual": above(estimates),
        "the least explored action": top(widths),
        "the most explored action": top(-widths),
        "an action that is less explored than is usual": above(widths),
        "the same action as in the round before": before(played) > 0,
        "an action that it has so far played too often": excess > 1e-9,
        "an action that it has lately played too often": excess - before(excess, RECENT) > 1e-9,
        **{f"action {action}": index == action for action in range(4)},
        "the last action": index == count - 1,
        "the first or the last action against the odds": np.isin(index, (0, count - 1)) & ~top(p),
        "an action in the upper half": index >= count / 2,
        "an action in the last eighth": index >= 7 * count // 8,
        **{f"an unlikely action {name}": ~top(p) & when[:, None] for name, when in moments.items()},
    }
