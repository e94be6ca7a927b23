"""Play a learner through a game, and go over a recorded run again."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from verify.conformance.algorithm import Maker
from verify.conformance.decisions import Chances, Decision, Game, Round, decide, is_randomised, tolerance
from verify.conformance.guard import Fault, Guarded, Hang


@dataclass
class Match:
    """One run of a learner in a game, and what the references made of it."""

    game: Game
    conventions: list[str]  # Those that explain it.
    history: list[Round] = field(default_factory=list)
    branches: Counter[str] = field(default_factory=Counter)
    chances: dict[str, list[Chances]] = field(default_factory=dict)  # By convention, if it is randomised.
    failure: Decision | None = None  # Of the last round in `history`.
    broken: Fault | None = None  # The failure, if it was a breach of the protocol.
    unjudged: int = 0  # Rounds in which the reference could not tell right from wrong.
    forgone: int = 0  # Rounds left unplayed, since the reference could no longer follow.

    @property
    def decided(self) -> list[Round]:
        return [round for round in self.history if not round.forced]


def play(
    make: Callable[..., Any],
    game: Game,
    conventions: Mapping[str, Maker],
    rounds: int,
    judged: bool = True,
    stream: int = 1,
) -> Match:
    """Play until the first failure. Unless `judged`, only a breach of the protocol is one.

    The learner's random numbers are those of the case's seed and `stream`.
    """
    run, seed = Match(game, list(conventions)), game.case["seed"]
    references = {name: start(maker, game) for name, maker in conventions.items()}
    opening, rng = game.opening(), drawing(game)
    life, length = _life(game.case, len(opening)), min(len(opening) + rounds, game.spec.rounds)
    try:
        learner = Guarded(make, game, seed, stream=stream)
        asks = _questions(learner, next(iter(references.values()), None), seed, rounds)
        for t in range(length):
            first = next(iter(references.values()), None)
            run.history.append(round := opening[t] if t < len(opening) else game.pose(first))
            round.tie, (round.restored, round.arrivals) = game.case["tolerance"], next(life)
            if round.restored:
                learner.restore()
            if not round.forced:
                _ask(learner, round, asks, t)
                if not _judge(run, references, round, rng, judged):
                    break
            round.feedback = game.answer(first, round)
            for late in _arriving(run.history, t):
                learner.update(late.context, late.action, late.feedback)
            learner.round += 1
            for reference in references.values():
                _tell(reference, run.history, t)
            if getattr(first, "lost", False) and (judged or is_randomised(first)):
                run.forgone = 0 if is_randomised(first) else length - t - 1
                break
    except Fault as fault:
        run.failure, run.broken = Decision(fault=str(fault)), fault
    return run


class Questions(NamedTuple):
    """What a learner is asked to show, beside its action."""

    scores_every: int = 0  # So many rounds, or never.
    probabilities: bool = False
    q_values: bool = False


def _questions(learner: Guarded, reference: Any, seed: int, rounds: int) -> Questions:
    """Some runs ask nothing, in case the learner is right only when it has been asked."""
    every = (1, 1, 3, 0)[seed % 4] * (1 + rounds // 400)
    if not every or reference is None:
        return Questions()
    if is_randomised(reference):
        compared = hasattr(reference, "judge_values") and learner.takes("q_values", 0)
        return Questions(0, learner.takes("probabilities", 1), compared)
    return Questions(every * (learner.has("upper_bounds") and not getattr(reference, "selects_first", False)))


def _ask(learner: Guarded, round: Round, asks: Questions, t: int) -> None:
    if asks.scores_every and t % asks.scores_every == 0:
        round.scores = learner.upper_bounds(round.context)
    if asks.probabilities:
        round.stated = learner.probabilities(round.context)
    round.action = learner.select(round.context)
    if asks.q_values:
        round.values = learner.q_values()


def _select_again(learner: Guarded, round: Round) -> Any:
    if round.stated is not None:  # It may estimate them with draws from its rng.
        learner.probabilities(round.context)
    return learner.select(round.context)


def start(maker: Maker, game: Game) -> Any:
    reference = maker(game.spec)
    if hasattr(reference, "join"):  # It needs more of the game than its spec, as a user's own does.
        reference.join(game)
    return reference


def drawing(game: Game) -> np.random.Generator:
    """The random numbers of a run's references."""
    return np.random.default_rng([game.case["seed"], 4])


def follow(maker: Maker, run: Match) -> Iterator[tuple[Any, Round]]:
    """Each round that the learner decided, with a reference that has seen what the learner had by then."""
    reference = start(maker, run.game)
    for t, round in enumerate(run.history):
        if not round.forced:
            _begin(reference, round)
            yield reference, round
        if round.feedback is not None:
            _tell(reference, run.history, t)


def plays_alike(make: Callable[..., Any], run: Match, stream: int) -> bool:
    """Whether a learner with another rng, told this run, plays it too, but for one convention's ties."""
    alike = [iter(chances) for chances in run.chances.values()]
    try:
        learner = Guarded(make, run.game, run.game.case["seed"], stream=stream)
        for t, round in enumerate(run.history):
            if round.restored:
                learner.restore()
            if not round.forced:
                both = [_select_again(learner, round), round.action]
                if not (alike := [chances for chances in alike if not np.ptp(next(chances).ties[both])]):
                    return False
            for late in _arriving(run.history, t):
                learner.update(late.context, late.action, late.feedback)
            learner.round += 1
    except Fault:
        return False
    return True


def _life(case: Mapping[str, Any], forced: int) -> Iterator[tuple[bool, range]]:
    """For each round, whether the learner is restored before it, and the rounds whose feedback follows it.

    Some batches leave feedback waiting. Otherwise a deterministic learner would play one action for a whole
    batch, and could credit it all to its latest action unnoticed.
    """
    yield from ((False, range(t, t + 1)) for t in range(forced))
    rng, longest, told, played = random.Random(case["seed"]), case["delay"] + 1, forced, forced
    while True:
        due = told + (longest if longest == 1 or rng.random() < 0.4 else rng.randint(1, longest))
        until = due if longest == 1 or rng.random() < 0.6 else rng.randint(told + 1, due)
        while told < until:
            played += 1
            restored = case["restore"] and rng.random() < max(0.02, 3 / (played - forced + 9))
            yield restored, range(told, told := until if played >= due else told)


def _arriving(history: list[Round], t: int) -> list[Round]:
    return [history[late] for late in history[t].arrivals]


def _begin(reference: Any, round: Round) -> None:
    if hasattr(reference, "begin"):  # It needs to see the round before it can judge it.
        reference.begin(round)


def _tell(reference: Any, history: list[Round], t: int) -> None:
    if not history[t].forced and hasattr(reference, "played"):
        reference.played(history[t].action)
    for late in _arriving(history, t):
        reference.update(late.context, late.action, late.feedback)


def _judge(
    run: Match, references: dict[str, Any], round: Round, rng: np.random.Generator, binding: bool
) -> bool:
    """Drop the conventions that this round rules out, if it is `binding`. False if that is all of them."""
    decisions = {}
    for name, reference in references.items():
        _begin(reference, round)
        if binding or is_randomised(reference):
            decisions[name] = decide(run.game, reference, round, rng)
    allowed = {name: decision for name, decision in decisions.items() if not (binding and decision.fault)}
    if not allowed:
        run.failure = next(iter(decisions.values()), None)
        return not run.failure
    for name in decisions.keys() - allowed.keys():
        del references[name]
    for name, decision in allowed.items():
        if decision.chances:
            run.chances.setdefault(name, []).append(decision.chances)
    run.conventions, first = list(references), next(iter(allowed.values()))
    round.chance = first.chances.p[first.chances.action] if first.chances else 0.0
    run.branches.update(first.branches)
    run.unjudged += not first.judged
    return True


def repeat(make: Callable[..., Any], runs: list[Match]) -> Match | None:
    """Give new learners these runs again, a round of each in turn. Returns the first that goes otherwise.

    Each has the global generators to itself, since a library may offer no way to seed it but through them.
    """
    learners, states = [_again(make, run) for run in runs], dict[int, Any]()
    for _ in range(2 * max(len(run.history) for run in runs) + 1):
        for i, learner in enumerate(learners):
            if i in states:
                random.setstate(states[i][0])
                np.random.set_state(states[i][1])  # noqa: NPY002
            if (changed := next(learner, None)) is not None:
                return changed
            states[i] = random.getstate(), np.random.get_state()  # noqa: NPY002
    return None


def _again(make: Callable[..., Any], run: Match) -> Iterator[Match | None]:
    """It pauses after the factory, each select and each update, for other learners to have their turn."""
    t = -1
    try:
        learner = Guarded(make, run.game, run.game.case["seed"])
        for t, round in enumerate(run.history):
            yield None
            if round.restored:
                learner.restore()
            if round.scores is not None:
                meant = run.game.read(round.context)[1]
                before, now = round.scores[meant], learner.upper_bounds(round.context)[meant]
                if ((now > before + tolerance(before)) | (now < before - tolerance(before))).any():
                    raise Fault(f"the learner's scores were {_show(now)}, not {_show(before)} as before")
            if not round.forced and not np.array_equal(action := _select_again(learner, round), round.action):
                raise Fault(f"the learner played {_show(action)}, not {_show(round.action)} as before")
            yield None
            for late in _arriving(run.history, t):
                learner.update(late.context, late.action, late.feedback)
            learner.round += 1
    except Fault as fault:
        broken = fault if isinstance(fault, Hang) else None
        yield replace(run, history=run.history[: t + 1], failure=Decision(fault=str(fault)), broken=broken)


def _show(values: Any) -> str:
    return str(np.round(values, 5).tolist())
