"""Index policies: each arm's score is a function of its own rewards and the round."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from verify.conformance.algorithm import Algorithm, Fit, Maker, Menus, Stage
from verify.conformance.bandit.game import MENUS, BanditGame
from verify.conformance.decisions import Array
from verify.conformance.formula import Formula
from verify.conformance.variants import forgetful


class Arms(NamedTuple):
    m: Array  # Means.
    v: Array  # Variances, divided by n.
    n: Array  # Counts, at least 1.
    t: int  # The rounds seen, at least 1.


Rule = Callable[[Arms, Any], Array]
MEAN = Formula(
    "an arm's mean",
    "m + (r - m) / n",
    spellings=["total / n", "(m * (n - 1) + r) / n"],
    others={"total": "the sum of its rewards", "t": "the rounds seen"},
    equal={"total": "m * (n - 1) + r"},
)


def index_formula(text: str, *spellings: str, **options: Any) -> Formula:
    """In the names of `Arms`."""
    return Formula("the index", text, spellings, dict.fromkeys(("t", "T", "K"), ""), **options)


def rule_of(formula: Formula) -> Rule:
    return lambda a, spec: formula(spec, m=a.m, v=a.v, n=a.n, t=a.t)


class Index:
    """An unseen arm's index is infinite. `scale` multiplies the others' bonuses.

    t runs `ahead` of the rounds seen or, if `eager`, of the rounds played. They differ under a delay.
    """

    def __init__(self, spec: Any, index: Rule, ahead: int = 0, eager: bool = False, scale: float = 1) -> None:
        self.spec, self.index, self.t, self.eager, self.scale = spec, index, ahead, eager, scale
        self.counts, self.sums, self.squares, self.means = np.zeros((4, spec.arms))
        self.waiting = 0

    def played(self, arms: Any) -> None:
        self.waiting += self.eager

    def update(self, context: None, arms: Any, rewards: Any) -> None:
        self.t, self.waiting = self.t + 1, max(self.waiting - 1, 0)
        self.counts[arms] += 1
        self.sums[arms] += rewards
        self.squares[arms] += rewards**2
        self.means[arms] = self.mean(self.means[arms], rewards, self.counts[arms], self.sums[arms], self.t)

    def mean(self, before: Array, reward: Array, n: Array, total: Array, t: int) -> Array:
        return MEAN(self.spec, m=before, r=reward, n=n, total=total, t=t)

    def upper_bounds(self, context: None) -> Array:
        return self.scores(self.counts, self.means, self.squares, self.t + self.waiting)

    def if_paid(self, arm: int, rewards: Array) -> tuple[Array, Array]:
        """The next round's scores of the arms as they are, and of this one after each of these rewards."""
        n = self.counts[arm] + rewards**0
        m = self.mean(self.means[arm] + 0 * rewards, rewards, n, self.sums[arm] + rewards, self.t + 1)
        columns = (self.counts, n), (self.means, m), (self.squares, self.squares[arm] + rewards**2)
        counts, means, squares = map(np.concatenate, columns)
        scores = self.scores(counts, means, squares, self.t + self.waiting + 1)
        return scores[: self.spec.arms], scores[self.spec.arms :]

    def scores(self, counts: Array, m: Array, squares: Array, t: int) -> Array:
        n = np.maximum(counts, 1)
        index = self.index(Arms(m, np.maximum(squares / n - m**2, 0), n, max(t, 1)), self.spec)
        return np.where(counts > 0, index if self.scale == 1 else m + self.scale * (index - m), np.inf)


def index_algorithm(
    formula: Formula,
    others: dict[str, str],
    clocked: bool = False,
    menus: Menus = MENUS,
    kind: type[Index] = Index,
    **fields: Any,
) -> Algorithm:
    """`others` are wrong indices beside the usual ones. If `clocked`, the index depends on t."""
    index = rule_of(formula)
    fields["formulas"] = formula, MEAN
    aheads = {"t, the rounds seen": 0, "t + 1, the current round": 1} if clocked else {"": 0}
    makers = {name: partial(kind, index=index, ahead=ahead) for name, ahead in aheads.items()}
    late = {f"{name}, with those that await feedback": partial(makers[name], eager=True) for name in aheads}
    few = {"arms": menus["arms"][:1], "payouts": ("close",)}
    stages = {
        "decisions": Stage("short runs", 70, 50, menus),
        "long-runs": Stage("long runs too", 3, 1500, {**menus, "payouts": ("close", "coins", "close")}),
        "constant-rewards": Stage("runs with constant rewards", 8, 120, {**menus, "payouts": ("constant",)}),
        "many-arms": Stage("runs with many arms", 1, 500, {**menus, "arms": (300,), "payouts": ("close",)}),
        "longest-run": Stage("a still longer run", 1, 6000, {**menus, **few}),
    }
    fields.setdefault("fit", Fit(None, scaled=lambda maker, factor: partial(maker, scale=factor)))  # type: ignore[call-arg]
    wrong = {name: rule_of(formula.respelled(text)) for name, text in others.items()}
    variants = _variants(index, wrong, [partial(kind, ahead=ahead) for ahead in (0, 1)])
    return Algorithm(BanditGame, stages, makers, variants, late if clocked else {}, **fields)


def _variants(index: Rule, others: dict[str, Rule], kinds: list[Any]) -> dict[str, list[Maker]]:
    def bonus(a: Arms, spec: Any) -> Array:
        return index(a, spec) - a.m

    formulas: dict[str, Rule] = {
        "the index is clipped at 1": lambda a, spec: np.minimum(index(a, spec), 1),
        "the square root is dropped from the bonus": lambda a, spec: a.m + bonus(a, spec) ** 2,
        "the mean is divided by the count twice": lambda a, spec: a.m / a.n + bonus(a, spec),
        "the sum of rewards is used for their mean": lambda a, spec: a.m * a.n + bonus(a, spec),
        "the bonus divides by n + 1": lambda a, spec: index(a._replace(n=a.n + 1), spec),
        "the count is outside the square root": lambda a, spec: index(a._replace(n=a.n**2), spec),
        "the bonus is subtracted": lambda a, spec: a.m - bonus(a, spec),
        "the bonus is lost": lambda a, spec: a.m,
        "the count and the round are swapped": lambda a, spec: a.m + np.sqrt(2 * np.log(a.n) / a.t),
        **others,
    }
    found: dict[str, list[Maker]] = {
        name: [partial(kind, index=formula) for kind in kinds] for name, formula in formulas.items()
    }
    found["the bonus is lost"].append(partial(Index, index=lambda a, spec: 2 * a.m))
    found["an arm's first pull is not counted"] = [partial(_Uncounted, index=index)]
    found["an arm's first reward is dropped"] = [partial(_Unpaid, index=index, ahead=a) for a in (0, 1)]
    cold = "an unpulled arm scores 0 (for a learner that needs a warm start, set warm_start=1)"
    for name, unseen in ((cold, 0), ("the index is clipped at 1", 1)):
        found.setdefault(name, []).extend(partial(_Cold, index=index, ahead=a, unseen=unseen) for a in (0, 1))
    return found | forgetful(partial(Index, index=index))


class _Unpaid(Index):
    def update(self, context: None, arms: Any, rewards: Any) -> None:
        super().update(context, arms, rewards * (self.counts[arms] > 0))


class _Uncounted(Index):
    """Every arm stays unseen, so the learner keeps to its first choice."""

    def upper_bounds(self, context: None) -> Array:
        return np.where((self.counts > 0) | (self.t == 0), np.inf, -np.inf)


class _Cold(Index):
    def __init__(self, spec: Any, index: Rule, ahead: int, unseen: int) -> None:
        super().__init__(spec, index, ahead)
        self.unseen = unseen

    def upper_bounds(self, context: None) -> Array:
        scores = super().upper_bounds(context)
        return np.minimum(scores, 1) if self.unseen else np.where(self.counts > 0, scores, 0.0)
